"""Cells that are ranks or scores, and the votes that they make."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from hammerrank.engine.arrays import Floats, Ints, ranges
from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.body import Body
from hammerrank.formats.tables.cells import as_no_answer, is_missing, is_unplaced, is_worded_as_rank, value_of
from hammerrank.formats.ways import RANKS_OR_SCORES, Unclear
from hammerrank.option_names import option

BEST_KEY, NEITHER_KEY, WORST_KEY = range(3)
"""The sort keys of the items on a best-worst screen."""


def number_in(cell: str) -> float:
    """Returns the cell's number, or NaN for no answer."""
    value = value_of(cell)
    if value is None and not is_missing(cell):
        message = f"{quoted(cell.strip())} is not a rank or a score."
        raise Unclear("invalid_cell", message, [as_no_answer([cell.strip()])])
    return math.nan if value is None else value


def rank_in(cell: str) -> float:
    if (value := number_in(cell)) < 0:
        raise InvalidInput("invalid_cell", f"A rank cannot be {quoted(cell.strip())}.")
    return value or math.nan


def _plain_rank(items: int, cell: str) -> float:
    """Reads a cell that leaves no doubt that it is a rank."""
    value = number_in(cell)
    if math.isnan(value) or (value.is_integer() and 1 <= value <= items) or is_worded_as_rank(cell):
        return value
    reason = f"{quoted(cell.strip())} is not a place among {items} items"
    raise Unclear("ambiguous_cells", f"The cells may be scores: {reason}.", RANKS_OR_SCORES)


def sort_keys(body: Body, items: int | None = None) -> Lookup[float]:
    """Maps each cell to a number that is lowest for the best item. Proposed ranks are at most `items`."""
    key_of = _key_function(body, items)

    def key_unless_unplaced(cell: str) -> float:
        if not is_unplaced(cell):
            return key_of(cell)
        body.collector.note(f"{quoted(cell.strip())} is no place, so the item was left out of that vote.")
        return math.nan

    return Lookup(key_unless_unplaced)


def _key_function(body: Body, items: int | None) -> Callable[[str], float]:
    cells, collector = body.reading.cells, body.collector
    if cells == "scores":
        collector.note("The cells were read as scores: the highest is best.")
        return lambda cell: -number_in(cell)
    if cells == "ranks-from-0":
        collector.note("The cells were read as ranks that start at 0, which is best.")
        return number_in
    if collector.options.cells or collector.options.scale:
        return rank_in
    collector.note(
        f"The cells were read as ranks: 1 was read as best. "
        f"For the opposite, add {option('cells', 'scores')}."
    )
    return partial(_plain_rank, items) if items else rank_in


def ordered(keys: Floats, ids: Ints) -> Votes:
    """Makes a vote of each row's items, from its lowest key up and without those that have none."""
    (rows, width), order = keys.shape, np.argsort(keys, axis=1, kind="stable")
    lengths = width - np.bincount(np.flatnonzero(np.isnan(keys)) // width, minlength=rows)
    firsts = np.arange(rows) * width
    cells = order.take(ranges(firsts, lengths)) + firsts.repeat(lengths)
    places = np.cumsum(np.diff(keys.take(cells), prepend=np.nan) != 0)
    return Votes(np.broadcast_to(ids, keys.shape).take(cells), places, lengths, np.ones(rows, np.int64))


def gathered(owners: Ints, keys: Floats, items: Ints, count: int) -> Votes:
    """Makes `count` votes of entries that come in any order, each with the number of its vote."""
    order = np.lexsort((keys, owners))
    order = order[~np.isnan(keys[order])]
    places = np.cumsum(np.diff(keys[order], prepend=np.nan) != 0)
    return Votes(items[order], places, np.bincount(owners[order], minlength=count), np.ones(count, np.int64))
