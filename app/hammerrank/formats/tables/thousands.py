"""Tells whether `1.234` in a table is a fraction, or a whole number with a mark between its thousands."""

import re

from hammerrank.formats.collector import VoteCollector, require_plain_weights
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.cells import is_number, value_of
from hammerrank.formats.tables.columns import Column, answers_in
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.names import plain_forms

_MARKED = re.compile(r"\s*[1-9]\d{0,2}(?:([.,'’ \u00a0\u202f])\d{3})(?:\1\d{3})*\s*")
_ALIKE_ROLES = (("wins", "tie", "opponent"), ("score", "judge", "item"))


def columns_with_thousands(reading: TableReading) -> frozenset[Column]:
    """Returns the columns whose other numbers are whole, and reach the hundreds but not a thousand."""
    if reading.header.exported_weights:
        return frozenset()
    found: set[Column] = set()
    for roles in _ALIKE_ROLES:
        cells = map(plain_forms, answers_in(reading.having(*roles)))
        others = [value_of(cell) or 0 for cell in cells if is_number(cell) and not _MARKED.fullmatch(cell)]
        if (
            all(number >= 0 and number % 1 == 0 for number in others)
            and 100 <= max(others, default=0) < 1_000
        ):
            found.update(reading.having(*roles))
    return frozenset(found)


def require_plain_counts(reading: TableReading) -> None:
    """Refuses weights and wins in which `1.234` could be either."""
    counts = set(reading.having("weight", "count", "wins", "opponent")) - columns_with_thousands(reading)
    # A spreadsheet that took 1.234 for a fraction may have written it as 1.234E+00.
    require_plain_weights([re.sub(r"[eE]\+?0+$", "", cell) for cell in sorted(answers_in(counts))])


def without_thousands_marks(cells: list[str], collector: VoteCollector) -> list[str]:
    plain = []
    for cell in cells:
        if marked := _MARKED.fullmatch(plain_forms(cell)):
            collector.note(
                f"{quoted(marked[1])} was read as a mark between thousands, since the other numbers are "
                "whole and in the hundreds. For a fraction, write four decimals."
            )
            cell = marked[0].replace(marked[1], "")
        plain.append(cell)
    return plain
