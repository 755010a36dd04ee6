"""What a caller can say about a file.

Each option is declared once, as a field of `ReadOptions`. The commands' flags, the library's keywords, the
HTTP parameters and the upload form's fields are all made from `OPTIONS`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, get_origin, get_type_hints

from hammerrank.formats.option_values import (
    Labels,
    Pairs,
    as_encoding,
    as_flag,
    as_labels,
    as_meanings,
    as_row_number,
    as_tags,
    as_text,
    as_zone,
    refusal,
)
from hammerrank.formats.tables.layouts import TABLE_LAYOUTS as TABLE_LAYOUTS
from hammerrank.names import DEFAULT_MAX_ITEMS, MAX_NAME_LENGTH

DEFAULT_MAX_WEIGHT = 1_000_000

LIST_SEPARATORS = {"tabs": "\t", "arrows": ">", "semicolons": ";", "commas": ",", "spaces": " "}
BALLOT_LAYOUTS = ("votekit", "preflib", "cvotes", "debian", "abif", "blt")
"""The modules of `ballots`, those with the plainest signs first."""
CONTAINERS = ("csv", "tsv", "xlsx")
"""These say how cells are stored; the layout is still recognised from them."""

FORMATS = (
    *("auto", "plain", "lists", *LIST_SEPARATORS, "json", "jsonl"),
    *BALLOT_LAYOUTS,
    *CONTAINERS,
    *TABLE_LAYOUTS,
)
CELLS = {
    "ranks": "Ranks: 1 is best",
    "scores": "Scores: the highest is best",
    "ranks-from-0": "Ranks: 0 is best",
    "wins": "Numbers of wins",
    "shares": "Shares of wins, from 0 to 1",
    "percentages": "Percentages of wins",
    "names": "The numbers are names",
    "positions": "Positions among the items shown",
    "others": "The items shown leave out the two picked",
}
SEPARATORS = {
    ">": "Arrows",
    ";": "Semicolons",
    ",": "Commas",
    "|": "Bars",
    "space": "Spaces",
    "brackets": "A list in brackets",
    "vs": "The word vs",
    "dash": "Dashes",
    "/": "Slashes",
    "_": "Underscores",
}
TIMES = {
    "auto": "As the file shows",
    "day-first": "Day first",
    "month-first": "Month first",
    "none": "Keep no times",
}
OUTCOMES = ("first", "second", "tie")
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
    "weight": "How much the row's one voter counts, as in a weighted survey",
    "count": "How many people cast the row's vote",
    "time": "When the vote was cast",
    "tag": "Kept with the vote, to compare segments such as regions",
    "round": "With the voter, tells which rows make one vote, as a round or a race does",
    "valid": "Marks the rows that do not count, as false does under Valid, or true under Rejected",
    "question": "The question that the row answers",
    "ignored": "Not read",
}
EXTRA_ROLES = frozenset({"voter", "weight", "count", "time", "tag", "round", "valid", "question", "ignored"})
"""If only these are stated, the other columns are still recognised."""


class Option(NamedTuple):
    """How one reading option is offered and checked."""

    label: str
    """What the upload form calls it."""
    help: str
    placeholder: str = ""
    """What a command's help writes for its value."""
    parse: Callable[[str, object], object] = as_text
    """Given the option's name and a caller's value, returns the value that `ReadOptions` holds."""
    choices: Mapping[str, str] | None = None
    """Each value that is allowed, with the words for it in a menu."""
    given_as: type = str
    """What a command or a URL gives: `str`, `int` or `bool`."""

    @property
    def is_flag(self) -> bool:
        return self.given_as is bool


def _as_roles(name: str, value: object) -> Pairs:
    usage = f"takes COLUMN=ROLE, with commas between, not {{}}. The roles are {', '.join(ROLES)}."
    return as_meanings(name, value, ROLES, usage)


def _as_outcomes(name: str, value: object) -> Pairs:
    usage = "takes LABEL=first, LABEL=second or LABEL=tie, with commas between, not {}."
    return as_meanings(name, value, OUTCOMES, usage)


class SavedReading(TypedDict):
    """What was stated about one file, as JSON. Columns go by keys that are made of their headings."""

    layout: str
    columns: list[str]
    vote_columns: list[str]
    """A later file must have these for the reading to fit it."""
    roles: list[tuple[str, str]]
    tags: list[tuple[str, str]]
    options: dict[str, Any]


@dataclass(frozen=True)
class ReadOptions:
    """An option may be given as text, as a Python value such as a list or a dictionary, or as None."""

    columns: Annotated[
        Pairs,
        Option(
            "Roles of columns",
            f"As in judge=voter,2-5=item: a heading, number or range, and one of {', '.join(ROLES)}",
            "COLUMN=ROLE,…",
            _as_roles,
        ),
    ] = ()
    cells: Annotated[
        str | None,
        Option(
            "Numbers in cells", "What the numbers are; low ranks and high scores win", "KIND", choices=CELLS
        ),
    ] = None
    separator: Annotated[
        str | None,
        Option(
            "Between the names in a cell",
            "What separates the names in a cell that holds a ranking or both sides",
            "MARK",
            choices=SEPARATORS,
        ),
    ] = None
    no_answer: Annotated[
        Labels,
        Option(
            "No answer",
            'Labels that mean no answer, as in Blank,"Sorry, no idea"; or - for none',
            "LABEL,…",
            as_labels,
        ),
    ] = ()
    scale: Annotated[
        Labels,
        Option(
            "Labels for ranks",
            "Labels that stand for ranks, best first, with commas between",
            "LABEL,…",
            as_labels,
        ),
    ] = ()
    outcomes: Annotated[
        Pairs,
        Option(
            "Labels for who won",
            "What a winner's labels mean, as in L=first,R=second,s=tie",
            "LABEL=OUTCOME,…",
            _as_outcomes,
        ),
    ] = ()
    tags: Annotated[
        Pairs,
        Option(
            "Columns to keep as tags",
            "Headings or numbers of the columns to keep with each vote, as in region,7=age",
            "COLUMN,…",
            as_tags,
        ),
    ] = ()
    times: Annotated[
        str | None, Option("Dates such as 03/04/2027", "How to read 03/04/2027", "HOW", choices=TIMES)
    ] = None
    """Without it no time is read."""
    timezone: Annotated[
        str | None,
        Option("Time zone", "The zone of times that name none, such as Europe/Paris", "ZONE", as_zone),
    ] = None
    header: Annotated[
        int | None,
        Option("Header row", "The header's row, or 0 if there is none", "ROW", as_row_number, given_as=int),
    ] = None
    sheet: Annotated[str | None, Option("Sheet", "A sheet's number, or part of its name", "NAME")] = None
    question: Annotated[
        str | None, Option("Which question", "A question's number, or part of its title", "TEXT")
    ] = None
    encoding: Annotated[
        str | None,
        Option(
            "Text encoding",
            "Such as windows-1250 or shift_jis, if names come out wrong",
            "NAME",
            as_encoding,
        ),
    ] = None
    format: Annotated[
        str,
        Option(
            "Layout",
            "The layout, if it is not to be recognised from the content",
            "LAYOUT",
            choices={layout: layout for layout in FORMATS},
        ),
    ] = "auto"
    """Only `plain`, which is `rank`'s standard input, needs no seekable source."""
    exact_names: Annotated[
        bool,
        Option(
            "Keep apart names that differ only in case",
            "Keep apart names that differ only in case",
            parse=as_flag,
            given_as=bool,
        ),
    ] = False

    earlier: tuple[tuple[int, SavedReading], ...] = ()
    """Imports' ids with their readings. The first that fits the file supplies what the options leave open."""
    needed_tags: tuple[str, ...] = ()
    """Those that a selection names. Each is one of `tags`, or a column that is kept as well."""
    control: tuple[str, ...] = ()
    """What a ranking of battles allows for: `side`, or two columns of numbers as `A:B`."""
    prompts: Literal["tag", "column", "none"] = "tag"
    """How prompts are kept. A `column` cannot be stored, but is far quicker where every row has its own."""
    max_items: int = DEFAULT_MAX_ITEMS
    max_weight: int = DEFAULT_MAX_WEIGHT
    max_name_length: int = MAX_NAME_LENGTH
    max_bytes: int = 200_000_000
    """The most that a workbook, or any other compressed file, may unpack to."""

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            given = getattr(self, name)
            value = getattr(ReadOptions, name) if given is None else option.parse(name, given)
            if given is not None and option.choices and value not in option.choices:
                raise refusal(name, f"must be one of {', '.join(option.choices)}, not {value!r}.")
            object.__setattr__(self, name, value)  # as the class is frozen

    @property
    def states_a_table(self) -> bool:
        return bool(self.format in TABLE_LAYOUTS or self.columns or self.header)

    @property
    def wants_tags(self) -> bool:
        return bool(self.tags or self.needed_tags)

    @property
    def wants_times(self) -> bool:
        return self.times not in (None, "none")


OPTIONS: dict[str, Option] = {
    name: hint.__metadata__[0]
    for name, hint in get_type_hints(ReadOptions, include_extras=True).items()
    if get_origin(hint) is Annotated
}
"""The fields of `ReadOptions` that a user gives. The program sets the others."""
