"""Finds columns of ranks under numbers, which may be items' ids or else places."""

from collections.abc import Sequence

import numpy as np

from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header
from hammerrank.formats.tables.recognition.grid import Grid
from hammerrank.formats.tables.recognition.proposal import Proposal, are_adjacent, only_if
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.words import VOTER, is_bookkeeping, is_named

_ENOUGH_ROWS = 10


def under_numbers(columns: Sequence[Column]) -> list[Column]:
    """If a heading beside them shows that their row is the header, and no vote."""
    numbered = [c for c in columns if c.heading.isdecimal() and (c.is_numeric or not c.answers)]
    is_header = any(
        c.heading[:1].isalpha() and (c.is_numeric or is_bookkeeping(c.heading) or is_named(c.heading, VOTER))
        for c in columns
        if c.heading not in c.answers and not any(map(str.isdigit, c.heading))
    )
    are_distinct = len({column.heading for column in numbered}) == len(numbered) > 2
    return numbered if is_header and are_distinct and are_adjacent(numbered) else []


def find_numbered_items(header: Header, columns: Sequence[Column], forced: bool) -> list[Proposal]:
    if not (items := under_numbers(columns)) or not (grid := Grid.of(items)).has_ranks():
        return []
    as_items = TableReading.of(header, item=items)
    is_blank = np.isnan(grid.values)
    has_gaps = (is_blank[:, :-1] & ~is_blank[:, 1:]).any(axis=1).mean() > 0.5  # places fill from the left
    numbers = [float(column.heading) for column in items]
    may_be_places = numbers[0] <= 1 and (np.diff(numbers) == 1).all() and not has_gaps
    is_certain = not may_be_places and len(grid.rows) >= _ENOUGH_ROWS and grid.share(Grid.strict) >= 0.9
    proposals = [only_if("the headings are items, and the cells their ranks", as_items, is_certain)]
    if may_be_places:
        as_places = TableReading.of(header, place=items)
        proposals.append(only_if("the headings are places, and the cells items", as_places))
    return proposals
