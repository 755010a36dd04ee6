"""Chooses the rows from which a table's layout is recognised.

A long table may be sorted, or pasted together, so its first rows alone would mislead.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from hammerrank.errors import InvalidInput
from hammerrank.formats.tables.rows import NumberedRow, Rows, one_by_one

SAMPLE_ROWS, SAMPLE_CELLS, FEWEST_SAMPLE_ROWS = 5_000, 200_000, 50
_ROWS_PER_RUN = 1_000
"""The sample gets at least one run from further down for so many rows. Few gaps cut few votes in two."""


class Sample(NamedTuple):
    rows: list[NumberedRow]
    """In the table's order, trimmed, and with none that is blank."""
    is_whole: bool


def sample_of(blocks: Callable[[], Iterator[Rows]], starts_with_header: bool) -> Sample:
    """Returns a short table whole. Of a long one, half is its start and the rest is spread to its end."""
    first = _first_rows(blocks(), starts_with_header)
    fewest_runs = len(first.rows) // _ROWS_PER_RUN
    if first.is_whole or not fewest_runs:
        return first
    start = first.rows[: len(first.rows) // 2]
    later = dict(_runs(blocks(), fewest_runs, length=len(start) // (2 * fewest_runs)))
    rest = [_trimmed(row) for row in sorted(later.items()) if row[0] > start[-1][0] and _is_filled(row)]
    return Sample(start + rest, is_whole=False)


def _first_rows(blocks: Iterator[Rows], starts_with_header: bool) -> Sample:
    rows: list[NumberedRow] = []
    cells = 0
    with suppress(InvalidInput):  # raised again when the rows are read, if they are a table
        for row in one_by_one(blocks):
            if _is_filled(row) or (starts_with_header and not rows):
                rows.append(_trimmed(row))
                cells += len(row[1])
            if len(rows) >= SAMPLE_ROWS or (cells >= SAMPLE_CELLS and len(rows) > FEWEST_SAMPLE_ROWS):
                return Sample(rows, is_whole=False)
    return Sample(rows, is_whole=True)


def _runs(blocks: Iterator[Rows], fewest: int, length: int) -> Iterator[NumberedRow]:
    """Yields under twice `fewest` runs at even steps, and then the last rows, which may be in one of them."""
    runs: list[list[NumberedRow]] = []
    step, passed, last = 2 * length, 0, None
    with suppress(InvalidInput):
        for block in filter(None, blocks):
            while (at := len(runs) * step - passed) < len(block):
                runs.append(list(block.take(slice(at, at + length)).numbered()))
                if len(runs) == 2 * fewest:
                    runs, step = runs[::2], 2 * step
            passed, last = passed + len(block), block
    for run in runs:
        yield from run
    if last:
        yield from last.take(slice(-length, None)).numbered()


def _is_filled(row: NumberedRow) -> bool:
    return bool("".join(row[1]).strip())


def _trimmed(row: NumberedRow) -> NumberedRow:
    line, cells = row
    return line, list(map(str.strip, cells))
