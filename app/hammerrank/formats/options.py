"""What a caller can say about a file."""

from dataclasses import dataclass

from hammerrank.engine.rules import require_choice
from hammerrank.errors import InvalidInput
from hammerrank.names import DEFAULT_MAX_ITEMS, MAX_NAME_LENGTH

DEFAULT_MAX_WEIGHT = 1_000_000

LIST_SEPARATORS = {"tabs": "\t", "arrows": ">", "semicolons": ";", "commas": ","}
TABLE_LAYOUTS = ("item-columns", "place-columns", "ranking-cells", "battles")
CONTAINERS = ("csv", "tsv", "xlsx")
"""These say how cells are stored; the layout is still recognised from them."""

FORMATS = (
    *("auto", "plain", "lists", *LIST_SEPARATORS, "json", "jsonl", "preflib", "abif", "blt"),
    *("cvotes", "debian"),
    *CONTAINERS,
    *TABLE_LAYOUTS,
)
CELLS = ("ranks", "scores")


@dataclass(frozen=True)
class ReadOptions:
    format: str = "auto"
    """One of `FORMATS`. Only `plain`, which is `rank`'s standard input, needs no seekable source."""
    question: str | None = None
    """Any unique part of a question's title, where a file holds several."""
    cells: str | None = None
    """`ranks`, where low wins, or `scores`, where high wins."""
    encoding: str | None = None
    exact_names: bool = False
    max_items: int = DEFAULT_MAX_ITEMS
    max_weight: int = DEFAULT_MAX_WEIGHT
    max_name_length: int = MAX_NAME_LENGTH
    max_bytes: int = 200_000_000
    """The most that a workbook may unzip to."""

    def __post_init__(self) -> None:
        require_choice("--format", self.format, FORMATS)
        if self.cells is not None:
            require_choice("--cells", self.cells, CELLS)
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                message = f"--encoding {self.encoding!r} is not known. Try utf-8, utf-16 or windows-1252."
                raise InvalidInput("invalid_setting", message) from None
