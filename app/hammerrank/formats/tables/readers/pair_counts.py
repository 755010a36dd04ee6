"""How often each item beat each other one, in a row for each pair or in a matrix."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import ROWS_PER_BATCH, VoteCollector, weighted
from hammerrank.formats.items import NO_ITEM
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.body import Body
from hammerrank.formats.tables.cells import is_missing, value_of
from hammerrank.formats.tables.columns import Column, answers_in
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.words import SHARE

COUNTS = ("wins", "shares", "percentages")


class Pairs(NamedTuple):
    lines: Ints
    sides: Ints
    """Two items in each row."""
    counts: Floats
    """In each row, the first item's wins, the second's, and ties. NaN where the file has none."""
    segments: Ints
    """The same number for rows with the same tags."""
    times: Ints

    def take(self, rows: Ints) -> "Pairs":
        return Pairs._make(column[rows] for column in self)

    def reverses(self) -> Ints:
        """Returns the row of the same segment that has each pair the other way round, or -1."""
        size = int(self.sides.max(initial=0)) + 1
        keys, wanted = (self.segments * size**2 + self.sides @ order for order in ([size, 1], [1, size]))
        order = np.argsort(keys)
        rows = order[np.minimum(np.searchsorted(keys, wanted, sorter=order), len(keys) - 1)]
        return np.where(keys[rows] == wanted, rows, -1)


def share_in(cell: str) -> float | None:
    value = value_of(cell.strip().removesuffix("%"))
    return value / 100 if value and cell.strip().endswith("%") else value


def are_shares(columns: Sequence[Column]) -> str | None:
    """`shares` or `percentages`, if the cells are not counts."""
    cells = answers_in(columns)
    values = [value for cell in cells if (value := share_in(cell)) is not None]
    if values and max(values) <= 1 and (any(value % 0.5 for value in values) or any("%" in c for c in cells)):
        return "shares"
    is_named = any(column.says(SHARE) or "%" in column.heading for column in columns[:2])
    if values and max(values) <= 100 and (is_named or any(value % 0.5 for value in values)):
        return "shares" if max(values) <= 1 else "percentages"
    return None


def with_kind_of_counts(reading: TableReading) -> TableReading:
    return replace(reading, cells=reading.cells or are_shares(reading.having("wins", "opponent")) or "wins")


def amounts_of(body: Body) -> Lookup[float]:
    def share(cell: str) -> float:
        value = share_in(cell)
        if value is None or not 0 <= value <= (100 if body.reading.cells == "percentages" else 1):
            raise InvalidInput("invalid_cell", f"{quoted(cell)} is not a share of the wins.")
        return value / 100 if body.reading.cells == "percentages" and "%" not in cell else value

    amount = body.collector.weight if body.reading.cells == "wins" else share
    return Lookup(lambda cell: math.nan if is_missing(cell) or _is_crossed_out(cell) else amount(cell))


def _is_crossed_out(cell: str) -> bool:
    return cell.strip() in ("x", "X", "×")


def pair_batches(parts: list[Pairs], body: Body, tags: Sequence[str] = ()) -> Iterator[Batch]:
    collector = body.collector
    if not parts:
        return
    pairs = Pairs(*map(np.concatenate, zip(*parts, strict=True)))
    first, second = pairs.sides.T
    pairs = pairs.take(np.flatnonzero((first != second) & (first != NO_ITEM) & (second != NO_ITEM)))
    pairs = _each_count_once(pairs, collector)
    if body.reading.cells != "wins":
        collector.has_counts = False
        collector.defaults |= {"min_votes": 0, "smoothing": 5}  # both `auto`s go by the number of votes
        collector.note("The cells are shares, so each pair counts as one vote, and there are no intervals.")
        wins, losses, ties = pairs.counts.T
        alone = np.isnan(losses) & (pairs.reverses() < 0)
        losses[alone] = np.maximum(1 - wins - np.nan_to_num(ties), 0)[alone]
    for start in range(0, len(pairs.lines), ROWS_PER_BATCH):
        some = np.arange(start, min(start + ROWS_PER_BATCH, len(pairs.lines)))
        lines, sides, counts, segments, times = pairs.take(some)
        rows, outcomes = np.nonzero(counts > 0)
        items = np.where((outcomes == 1)[:, None], sides[rows, ::-1], sides[rows])
        places = np.column_stack([np.zeros_like(outcomes), outcomes != 2])
        votes = Votes(items.ravel(), places.ravel(), np.full(len(rows), 2), np.ones_like(rows))
        batch = Batch(
            weighted(votes, counts[rows, outcomes]),
            tags=[tags[one] or None for one in segments[rows].tolist()] if body.reading.tags else None,
            times=times[rows] if body.reading.time else None,
        )
        yield collector.batch(batch, lines[rows].tolist())


def _each_count_once(pairs: Pairs, collector: VoteCollector) -> Pairs:
    """Drops the losses and ties that come twice where a file lists each pair from both sides."""
    reverses = pairs.reverses()
    if (reverses < 0).any() or np.isnan(pairs.counts[:, 1:]).all():
        return pairs
    counts, mirrored = pairs.counts, pairs.counts[reverses][:, [1, 0, 2]]
    if ((counts == mirrored) | np.isnan(counts) | np.isnan(mirrored)).all():
        collector.note("Each pair is listed from both sides, and was counted once.")
        counts[:, 1] = 0
        counts[pairs.sides[:, 0] > pairs.sides[:, 1], 2] = 0
    return pairs
