"""A column whose cells name both sides, as `Oak vs Elm` does, is read as two columns."""

import re
from functools import partial
from itertools import islice

from hammerrank.errors import InvalidInput
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.cells import is_missing
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.ways import Unclear, Way

_MARKS = {
    "vs": (r"(?i)[\s_-](?:vs\.?|versus|gegen|contre)[\s_-]|\sv\.?\s",),
    "dash": (r"\s[-–—]\s", "[–—]", "-"),
    **{mark: (re.escape(mark),) for mark in ">;|,/_"},
    "space": (r"\s+",),
}
"""By the option `separator`, from the one least likely to be part of a name."""


def _names(cell: str, mark: str) -> list[str]:
    names = [name.strip() for name in re.split(mark, cell.strip())]
    return names if len(names) == 2 and all(names) else []


def mark_in(column: Column, separator: str | None = None) -> str | None:
    """Returns the first mark that splits nearly every cell in two."""
    marks = _MARKS.get(separator, ()) if separator else [m for some in _MARKS.values() for m in some]
    most_misses = len(column.answers) // 10
    for mark in marks if column.answers else ():
        misses = (cell for cell in column.answers if not _names(cell, mark))
        if len(list(islice(misses, most_misses + 1))) <= most_misses:
            return mark
    return None


def _name(mark: str, side: int, cell: str) -> str:
    if is_missing(cell):
        return ""
    if not (names := _names(cell, mark)):
        raise InvalidInput("invalid_cell", f"{quoted(cell)} does not name two sides as the other rows do.")
    return names[side]


def halves(column: Column, separator: str | None = None) -> tuple[Column, Column]:
    if not (mark := mark_in(column, separator)):
        message = f"The cells under {quoted(column.name)} do not each name two sides, as Oak vs Elm does."
        fitting = [name for name in _MARKS if mark_in(column, name)]
        ways = [Way(f"{quoted(name)} parts them", {"separator": name}) for name in fitting]
        raise Unclear("invalid_cell", message, ways)

    def half(side: int) -> Column:
        name = f"side {side + 1}"
        cells = tuple((_names(cell, mark) or ["", ""])[side] for cell in column.cells)
        return Column(column.index, name, "", name, cells, part=partial(_name, mark, side))

    return half(0), half(1)
