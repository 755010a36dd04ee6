"""Tells the columns of a ranking from the ids, ages and other numbers that stand among them."""

from collections.abc import Iterator

import numpy as np

from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.recognition.grid import Grid
from hammerrank.formats.tables.words import is_weight, may_be_bookkeeping

FEWEST_ROWS_TO_SPLIT = 5

_MOST_STRAYS, _MOST_TRIALS = 6, 60


def is_aside(column: Column) -> bool:
    return may_be_bookkeeping(column.label) or column.label.endswith("?") or column.has_stamps


def without_bookkeeping(columns: list[Column]) -> list[Column]:
    columns = _without_ids([c for c in columns if c.answers or not is_aside(c)])
    columns = [column for column in columns if not column.counts_rows(max(len(columns), 3))]
    columns = _in_range(columns)
    for column in [column for column in columns if may_be_bookkeeping(column.label)][:_MOST_TRIALS]:
        if len(columns) > 2 and not _takes_part(column, columns):
            columns = [other for other in columns if other is not column]
    return columns


def _without_ids(columns: list[Column]) -> list[Column]:
    """A column headed `Email` or `Voter ID` stays only if the ranks have gaps without it."""
    ids = {column for column in columns if column.is_bookkeeping}
    rest = [column for column in columns if column not in ids]
    small = [c for c in columns if c in ids and c.answers and c.highest <= len(columns)][:_MOST_TRIALS]
    trials = [[c for c in columns if c not in ids or c in kept] for kept in (small, *([c] for c in small))]
    best = max([rest, *trials], key=_orderliness) if small else rest
    return best if best is rest or _orderliness(best) >= 1 else rest


def _in_range(columns: list[Column]) -> list[Column]:
    """Without ages, codes and measures, if the rest then hold ranks or small scores."""
    kept, size = columns, 0
    while size != len(kept):
        size = len(kept)
        kept = [
            c for c in kept if not len(c.numbers) or np.isin(c.numbers, np.arange(size + 1)).mean() >= 0.8
        ]
    are_outside = all(
        len(c.numbers) >= FEWEST_ROWS_TO_SPLIT or not np.isin(c.numbers, np.arange(size + 2)).any()
        for c in columns
        if c not in kept
    )
    if are_outside and (len(kept) > 3 or 1 < len(kept) >= len(columns) / 2) and Grid.of(kept).has_ranks():
        return kept
    small = [column for column in columns if column.highest <= max(len(columns), 10)]
    is_far = all(np.median(c.numbers) > max(2 * len(columns), 10) for c in columns if c not in small)
    return small if is_far and 1 < len(small) >= 2 * len(columns) / 3 else columns


def _takes_part(column: Column, columns: list[Column]) -> bool:
    """Whether the rows are better rankings with this column than without it."""
    others = [other for other in columns if other is not column]
    with_it, without_it = _orderliness(columns), _orderliness(others)
    if with_it != without_it and max(with_it, without_it) >= 1:
        return with_it > without_it
    highest = max([len(columns), *(other.highest for other in others)])
    return column.highest <= highest and not (is_weight(column.label) and column is columns[0])


def _orderliness(columns: list[Column]) -> float:
    """2 if every row is 1 to k, 1 if every row is that with ties, and less otherwise."""
    if len(columns) < 2:
        return 0
    grid = Grid.of(columns)
    return grid.share(Grid.perfect) + grid.share(Grid.orderly)


def without_strays(columns: list[Column]) -> list[Column]:
    """The rest, if leaving out a few columns makes nearly every row 1 to k."""
    values, kept = Grid.of(columns).values[:100], list(range(len(columns)))
    for _ in range(min(_MOST_STRAYS, len(columns) - 2) if len(columns) <= _MOST_TRIALS else 0):
        trials = ([at for at in kept if at != stray] for stray in kept)
        kept = min(trials, key=lambda trial: _misfits(Grid(values[:, trial], len(trial))))
        if _is_clean_ranking(rest := [columns[at] for at in kept], 0.95):
            return rest
    return []


def _misfits(grid: Grid) -> int:
    """How many numbers are repeats, or lie outside 1 to k in a row of k."""
    rows = np.sort(grid.values, axis=1)
    given = ~np.isnan(rows)
    fits = (rows >= 1) & (rows <= given.sum(axis=1, keepdims=True)) & (np.diff(rows, prepend=0) > 0)
    return int(given.sum() - fits.sum())


def stand_apart(kept: list[Column], columns: list[Column]) -> bool:
    """Whether each other column spoils most rankings, unlike an item that is tied now and then."""
    for other in [column for column in columns if column not in kept and column.answers][:_MOST_TRIALS]:
        values = Grid.of([*kept, other]).values
        if Grid(values[~np.isnan(values[:, -1])], len(kept) + 1).share(Grid.perfect) > 0.3:
            return False
    return True


def rankings_within(columns: list[Column]) -> Iterator[list[Column]]:
    """Runs of columns that are clean rankings by themselves, where the whole is not."""
    values = Grid.of(columns).values[:30]
    counts, sums = (
        np.pad(part.cumsum(axis=1), ((0, 0), (1, 0))) for part in (values > 0, np.nan_to_num(values))
    )
    start = 0
    while start < len(columns) - 1:
        sizes = counts[:, start:] - counts[:, [start]]
        adds_up = (sums[:, start:] - sums[:, [start]] == sizes * (sizes + 1) / 2).mean(axis=0) > 0.8
        ends = np.flatnonzero(adds_up & (sizes.max(axis=0) > 1))[::-1][:_MOST_STRAYS]
        runs = (columns[start : start + size] for size in ends.tolist() if columns[start].answers)
        if run := next((run for run in runs if run[-1].answers and _is_clean_ranking(run, 0.85)), []):
            yield run
        start += len(run) or 1


def _is_clean_ranking(columns: list[Column], share: float) -> bool:
    grid = Grid.of(columns)
    is_varied = sum(len(column.answers) > 1 for column in columns) > 1
    compares = len(grid.rows) >= max(FEWEST_ROWS_TO_SPLIT, len(grid.values) / 2)
    return is_varied and compares and grid.share(Grid.perfect) >= share
