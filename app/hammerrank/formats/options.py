"""What a caller can say about a file."""

from dataclasses import dataclass

from hammerrank.errors import InvalidInput
from hammerrank.names import DEFAULT_MAX_ITEMS, MAX_NAME_LENGTH, nearest_name
from hammerrank.option_names import option

DEFAULT_MAX_WEIGHT = 1_000_000

LIST_SEPARATORS = {"tabs": "\t", "arrows": ">", "semicolons": ";", "commas": ",", "spaces": " "}
BALLOT_LAYOUTS = ("preflib", "abif", "blt", "cvotes", "debian")
"""The keys of `BALLOT_FORMATS`, whose readers a plain `rank` should not wait to import."""
TABLE_LAYOUTS = (
    *("item-columns", "place-columns", "ranking-cells", "bubbles", "slots", "entries", "battles"),
    *("best-worst", "screen-columns", "screen-rows"),
    *("pair-counts", "pair-matrix", "item-rows", "judge-columns", "list-columns"),
)
CONTAINERS = ("csv", "tsv", "xlsx")
"""These say how cells are stored; the layout is still recognised from them."""

FORMATS = (
    *("auto", "plain", "lists", *LIST_SEPARATORS, "json", "jsonl", "votekit"),
    *BALLOT_LAYOUTS,
    *CONTAINERS,
    *TABLE_LAYOUTS,
)
CELLS = ("ranks", "scores", "ranks-from-0", "wins", "shares", "percentages", "names", "positions", "others")
SEPARATORS = (">", ";", ",", "|", "space", "brackets", "vs", "dash", "/", "_")
TIMES = ("auto", "day-first", "month-first", "none")
ROLES = {
    "item": "The heading is an item, and each cell its rank or score",
    "place": "Each cell names the item in this place",
    "ranking": "Each cell holds a whole ranking",
    "entry": "Each cell holds a name with its rank or score, as Oak:2",
    "mark": "The heading is an item and a place, and each cell 1 or 0",
    "name": "Each cell names the item that its row is about",
    "rank": "The place of the row's item; the lowest is best",
    "score": "The score of the row's item or of one side; the highest is best",
    "judge": "The heading is a judge, and each cell their rank or score for the row's item",
    "list": "The heading is a judge, and the cells their ranking from the top down",
    "side": "One of the two items that met",
    "sides": "Both items that met, as Oak vs Elm",
    "winner": "The item or side that won",
    "loser": "The item or side that lost",
    "won": "1 if the first side won, 0 if the second did, and 0.5 for a tie",
    "set": "Both scores in one set, as 6:4; the side with more sets won",
    "wins": "How often a side won",
    "tie": "Whether, or how often, the sides tied",
    "opponent": "The heading is an item, and each cell how often the row's item beat it",
    "shown": "One of the items that were offered",
    "best": "The item picked as best, or 1 if the row's item was",
    "worst": "The item picked as worst, or 1 if the row's item was",
    "pick": "The heading is an item, and a cell marks it as the best or the worst of a screen",
    "chosen": "1 if the row of a design matrix was chosen",
    "voter": "Who cast the vote",
    "weight": "How much the row counts",
    "time": "When the vote was cast",
    "tag": "Kept with the vote, to compare segments such as regions",
    "round": "With the voter, tells which rows make one vote, as a round or a race does",
    "question": "The question that the row answers",
    "ignored": "Not read",
}
EXTRA_ROLES = frozenset({"voter", "weight", "time", "tag", "round", "question", "ignored"})
"""If only these are stated, the other columns are still recognised."""

STATED_OPTIONS = (
    *("format", "question", "sheet", "header", "columns", "cells", "separator", "no_answer", "scale"),
    *("outcomes", "tags", "times", "timezone", "encoding", "exact_names"),
)
"""The fields of `ReadOptions` that a user gives. The others are limits."""


@dataclass(frozen=True)
class ReadOptions:
    format: str = "auto"
    """One of `FORMATS`. Only `plain`, which is `rank`'s standard input, needs no seekable source."""
    question: str | None = None
    """Any unique part of a question's title, where a file holds several."""
    sheet: str | None = None
    header: int | None = None
    """The number of the header's first row, or 0 if there is none."""
    columns: str | None = None
    """As `judge=voter,2-5=item`: a heading, number or range, and one of `ROLES`."""
    cells: str | None = None
    """One of `CELLS`, such as `ranks`, where low wins, or `scores`, where high wins."""
    separator: str | None = None
    """One of `SEPARATORS`, for cells that each hold a ranking or both sides."""
    no_answer: str | None = None
    """Labels that mean no answer, with commas between."""
    scale: str | None = None
    """Labels that stand for ranks, best first, with commas between."""
    outcomes: str | None = None
    """What a winner's labels mean, as `L=first,R=second,s=tie`."""
    tags: str | None = None
    """The columns to keep as tags, as `region,7=age`: a heading or number, and perhaps a name for it."""
    times: str | None = None
    """One of `TIMES`. Without it no time is read."""
    timezone: str | None = None
    """Of times that name none, such as `Europe/Paris`."""
    encoding: str | None = None
    exact_names: bool = False
    needed_tags: tuple[str, ...] = ()
    """Those that a selection names. Each is one of `tags`, or a column that is kept as well."""
    max_items: int = DEFAULT_MAX_ITEMS
    max_weight: int = DEFAULT_MAX_WEIGHT
    max_name_length: int = MAX_NAME_LENGTH
    max_bytes: int = 200_000_000
    """The most that a workbook may unzip to."""

    def __post_init__(self) -> None:
        menus = {"format": FORMATS, "cells": CELLS, "separator": SEPARATORS, "times": TIMES}
        for name, choices in menus.items():
            if (value := getattr(self, name)) is not None and value not in choices:
                message = f"{option(name)} must be one of {', '.join(choices)}, not {value!r}."
                raise InvalidInput("invalid_setting", message)
        if self.header is not None and (type(self.header) is not int or self.header < 0):
            raise InvalidInput("invalid_setting", f"{option('header')} is a row's number, or 0 for none.")
        if self.timezone is not None and not is_zone(self.timezone):
            raise _unknown_zone(self.timezone)
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                message = (
                    f"{option('encoding')} {self.encoding!r} is not known. Try utf-8, utf-16 or windows-1252."
                )
                raise InvalidInput("invalid_setting", message) from None

    @property
    def states_a_table(self) -> bool:
        return bool(self.format in TABLE_LAYOUTS or self.columns or self.header)

    @property
    def wants_tags(self) -> bool:
        return bool(self.tags or self.needed_tags)

    @property
    def wants_times(self) -> bool:
        return self.times not in (None, "none")


def _unknown_zone(name: str) -> InvalidInput:
    from zoneinfo import available_timezones

    nearest = nearest_name(name, sorted(available_timezones()))
    advice = f"The nearest is {option('timezone', nearest)}." if nearest else "Give one such as Europe/Paris."
    return InvalidInput("invalid_setting", f"There is no time zone {name[:40]!r}. {advice}")


def is_zone(name: str) -> bool:
    from zoneinfo import ZoneInfo

    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return False
    return True
