"""A column for each judge, with names from the best down."""

from collections.abc import Iterator

import numpy as np

from hammerrank.formats.batch import Batch
from hammerrank.formats.tables.body import Body
from hammerrank.formats.tables.columns import Column, overlap, rows_of, share
from hammerrank.formats.tables.layout import SOME, Finder, Layout, Shape
from hammerrank.formats.tables.readers.groups import by_column
from hammerrank.formats.tables.readers.numbers import ordered
from hammerrank.formats.tables.readers.places import PADDING, item_ids
from hammerrank.formats.tables.recognition.proposal import Proposal, Table
from hammerrank.formats.tables.words import SCORE

_FEW_COLUMNS = 8


def _find(table: Table) -> list[Proposal]:
    """Each column lists the same names once, and the rows are no rankings, since they repeat names."""
    lists = [c for c in table.columns if c.is_text and 2 < len(c.answers) >= 0.95 * c.answers.total()]
    if table.is_asked_for:
        return [table.propose(list=lists)] if lists else []
    lists = [c for c in lists if any(overlap(c, one) >= 0.5 for one in lists[:_FEW_COLUMNS] if one is not c)]
    if len(lists) < 2 or not _are_lists(lists):
        return []
    numbers = [column for column in table.columns if column.is_numeric]
    has_only_a_counter = len(numbers) == 1 and numbers[0].counts_rows(2) and not numbers[0].says(SCORE)
    return [table.propose(has_only_a_counter or 2 < len(lists) == len(table.columns), list=lists)]


def _are_lists(columns: list[Column]) -> bool:
    rows = rows_of(columns)
    is_headed = all(column.heading and column.heading not in columns[0].answers for column in columns)
    has_repeats = any(len(set(row)) < len(row) for row in rows)
    return is_headed and has_repeats and share(len(set(row)) == 1 for row in rows) < 0.6


def _read(body: Body) -> Iterator[Batch]:
    judges = body.reading.having("list")
    ids = item_ids(body.collector, PADDING)
    if parts := [chunk.read(ids, judges) for chunk in body.chunks()]:
        items = np.concatenate(parts).T
        yield by_column(ordered(np.indices(items.shape, np.float64)[1], items), judges, body)


LAYOUT = Layout(
    [Shape("each of {list} is one judge's ranking, from the top down", list=SOME)],
    [Finder(_find, "fallback")],
    _read,
    cells=(),
    extras=frozenset({"question"}),
    unasked=(),
)
