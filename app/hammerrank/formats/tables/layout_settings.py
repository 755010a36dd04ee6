"""What a table shows of its purpose, and of the items that its votes leave out."""

import re
from typing import Any

from hammerrank.formats.tables.table_reading import TableReading

_SPOILT_MARK = re.compile(r"\W*(over|under)[ -]?vote\W*", re.IGNORECASE)


def layout_settings(reading: TableReading) -> dict[str, Any]:
    if reading.header.exported_weights in reading.having("weight"):
        return {}  # our own export, whose heading says
    if is_from_civs_or_elekto(reading):
        return {"purpose": "election", "unranked": "ignore"}
    if _is_cast_vote_record(reading):
        return {"purpose": "election", "unranked": "last"}
    defaults = dict(reading.layout.defaults)
    return defaults | {"unranked": "ignore"} if reading.layout.offers_some else defaults


def is_from_civs_or_elekto(reading: TableReading) -> bool:
    """Both write a column for each candidate and no other, and "No opinion" where a form leaves a blank."""
    items = reading.having("item")
    headed = [column for column in reading.header.columns if column.heading]
    if len(items) < len(headed) or any(column.title for column in items):
        return False
    return any("No opinion" in column.cells for column in items)


def _is_cast_vote_record(reading: TableReading) -> bool:
    """Voting machines mark a place with two names or with none as an overvote or an undervote."""
    cells = {cell for column in reading.having("place") for cell in column.cells}
    return any(_SPOILT_MARK.fullmatch(cell) for cell in cells)
