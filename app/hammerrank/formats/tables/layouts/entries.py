"""Cells that hold a name with its rank or score, as `Oak:2` does."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.body import Body, Chunk
from hammerrank.formats.tables.cells import is_missing
from hammerrank.formats.tables.columns import Column, rows_of, share, with_blanks_alike, without_repeats
from hammerrank.formats.tables.layout import SOME, Finder, Layout, Shape
from hammerrank.formats.tables.readers.numbers import gathered, sort_keys
from hammerrank.formats.tables.readers.places import item_ids
from hammerrank.formats.tables.recognition.grid import Grid
from hammerrank.formats.tables.recognition.proposal import Proposal, Table

_BETWEEN = re.compile(r"(?<=[\d)]) ?[;,|>\n]")
_ENTRY = re.compile(r"(.*[^\s:=(]) ?(?:[:=] ?(-?\d+(?:\.\d+)?)|\((\d+(?:\.\d+)?)\))")
_CLOCK = re.compile(r"[ T]\d\d?:\d\d(:\d\d)?$")
_CELLS_TO_JUDGE, _ROWS_TO_JUDGE = 20, 200


def entries_in(cell: str) -> list[tuple[str, str]]:
    """Returns each name and number in `Oak:2`, `Oak (2)` or `Oak=2; Elm=1`, and none for another cell."""
    found = [_ENTRY.fullmatch(part.strip()) for part in _BETWEEN.split(cell) if part.strip()]
    return [(entry[1], entry[2] or entry[3]) for entry in found if entry] if all(found) else []


def holds_entries(cells: Sequence[str]) -> bool:
    """Whether a row has several, as a vote does and a header does not."""
    return sum(len(entries_in(cell)) for cell in cells) > 1


def find_entries(table: Table) -> Iterator[Proposal]:
    """Names come once in a row, and from row to row with other numbers, unlike `Rocky (1976)`."""
    if not (held := list(filter(_is_of_entries, table.columns))):
        return
    rows, grid = _entries_by_row(held), _grid(held)
    entries = set(chain.from_iterable(rows))
    names = {name for name, _ in entries}
    come_once = without_repeats([name for name, _ in row] for row in rows) >= 0.9
    if len(entries) < 1.5 * len(names) or not come_once or len(grid.rows) < len(rows) / 2:
        return
    has_words = any(map(str.isalpha, "".join(names)))  # otherwise 2:1 may be a result, or a time of day
    is_certain = table.is_asked_for or (grid.has_ranks() and (has_words or grid.values.shape[1] > 2))
    if is_certain or has_words:
        title = held[0].heading if len(held) == 1 else ""
        yield table.propose(is_certain, title, entry=with_blanks_alike(held, table.columns))


def _is_of_entries(column: Column) -> bool:
    cells = list(islice(column.answers, _CELLS_TO_JUDGE))
    return share(map(entries_in, cells)) >= 0.8 and not all(map(_CLOCK.search, cells))


def _entries_by_row(columns: Sequence[Column]) -> list[list[tuple[str, str]]]:
    return [list(chain.from_iterable(map(entries_in, row))) for row in rows_of(columns, _ROWS_TO_JUDGE)]


def _grid(columns: Sequence[Column]) -> Grid:
    rows = _entries_by_row(columns)
    names = {name for row in rows for name, _ in row}
    return Grid.of_rows([[float(number) for _, number in row] for row in rows], len(names))


def _read(body: Body) -> Iterator[Batch]:
    columns, ids, keys = body.reading.having("entry"), item_ids(body.collector), sort_keys(body)

    def parsed(cell: str) -> list[tuple[int, float]]:
        if not (entries := entries_in(cell)) and not is_missing(cell):
            message = f"{quoted(cell)} is not a name with its rank or score, as 'Oak:2' is."
            raise InvalidInput("invalid_cell", message)
        return [(ids[name], keys[number]) for name, number in entries]

    def votes_of(chunk: Chunk) -> Votes:
        cells = chunk.read(parsed, columns, object).ravel()
        owners = (np.arange(len(cells)) // len(columns)).repeat(list(map(len, cells)))
        items, numbers = np.array(list(chain.from_iterable(cells)), np.float64).reshape(-1, 2).T
        return gathered(owners, numbers, items.astype(np.int64), len(chunk.rows))

    return body.batches(votes_of)


LAYOUT = Layout(
    [Shape("the cells under {entry} give names with their ranks or scores", entry=SOME)],
    [Finder(find_entries, "question")],
    _read,
    {"purpose": "poll"},
    grid=lambda reading: _grid(reading.having("entry")),
    is_implied_by=lambda options: options.cells,
)
