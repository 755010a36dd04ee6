"""A row for each item, and a column of ranks or scores for each judge."""

from collections.abc import Iterator, Sequence

import numpy as np

from hammerrank.formats.batch import Batch
from hammerrank.formats.tables.body import Body, Chunk
from hammerrank.formats.tables.columns import Column, overlap
from hammerrank.formats.tables.layout import ONE, SOME, Finder, Layout, Shape
from hammerrank.formats.tables.readers.groups import by_column
from hammerrank.formats.tables.readers.numbers import ordered, sort_keys
from hammerrank.formats.tables.recognition.grid import Grid
from hammerrank.formats.tables.recognition.proposal import Proposal, Table
from hammerrank.formats.tables.words import ITEM, RANK, TOTAL, VOTER

_MOST_LISTS = 30


def _find(table: Table) -> list[Proposal]:
    if len(tables := list(_side_by_side(table))) > 1:
        return tables
    rows = len(table.columns[0].cells)
    names = [c for c in table.columns if c.is_text and len(c.answers) == c.answers.total() == rows]
    numeric = list(filter(_may_be_a_judge, table.columns))
    if (
        rows < 2
        or not names
        or not numeric
        or (table.header.sheet.is_longer_than_sample and not table.is_asked_for)
    ):
        return []
    name = max(names, key=lambda column: column.says(ITEM))
    if table.is_asked_for or (len(numeric) > 1 and all(column.says(VOTER) for column in numeric)):
        return [table.propose(name=[name], judge=numeric)]
    return _unnamed_judges(table, name, names, numeric)


def _unnamed_judges(table: Table, name: Column, names: list[Column], numeric: list[Column]) -> list[Proposal]:
    """Where no heading says that a column is a judge, its numbers must be a ranking."""
    judges = list(filter(_holds_places, numeric))
    if len(judges) < 2 or len(name.cells) < 3:
        return []
    down, across, counters = _down(judges), Grid.of(judges), _counters(judges, name)
    is_strict = down.share(Grid.strict) * len(judges) >= max(len(counters) + 1, len(judges) / 3)
    if not is_strict or not down.has_ranks():
        return []
    if across.has_ranks() and across.share(Grid.perfect) >= down.share(Grid.perfect):
        names_voters = name.may_be_bookkeeping or name.is_named(VOTER)
        if names_voters or across.share(Grid.perfect) > down.share(Grid.perfect):
            return []
        return [table.propose(name.is_named(ITEM), name=[name], judge=judges)]
    is_named_once = len(names) == 1 or [column for column in names if column.says(ITEM)] == [name]
    are_most = len(numeric) - len(judges) <= (len(judges) - 1) // 2
    is_certain = are_most and is_named_once and _is_headed_alike(counters, judges)
    return [table.propose(is_certain, name=[name], judge=judges)]


def _down(judges: Sequence[Column]) -> Grid:
    return Grid(np.array([judge.values for judge in judges]), len(judges[0].cells))


def _counters(judges: list[Column], name: Column) -> list[Column]:
    """A column that only numbers the rows looks just like a judge who agrees with their order."""
    is_long = len(name.cells) > 5
    return [j for j in judges if j.counts_rows(2) and (is_long or j.index < name.index < judges[1].index)]


def _is_headed_alike(counters: list[Column], judges: list[Column]) -> bool:
    """Whether a lone counter shares a word with another judge."""
    if len(counters) != 1:
        return True
    other = judges[1] if counters[0] is judges[0] else judges[0]
    return counters[0].says(set(other.words))


def _side_by_side(table: Table) -> Iterator[Proposal]:
    """Where names come again in another column and order, a row is no longer about one item."""
    lists = list(filter(_is_a_list, table.columns))[:_MOST_LISTS]
    starts = [c for c in lists if any(_lists_again(c, other) for other in lists)]
    for name, end in zip(starts, [*(c.index for c in starts[1:]), len(table.header.columns)], strict=False):
        numeric = [c for c in table.columns if name.index < c.index < end and _may_be_a_judge(c)]
        if judges := [column for column in numeric if _holds_places(column) or column.says(VOTER)]:
            yield table.propose(False, name=[name], judge=judges)


def _is_a_list(column: Column) -> bool:
    is_filled = 2 * column.answers.total() > len(column.cells)  # unlike a column of a few remarks
    return column.is_text and is_filled and 1 < len(column.answers) >= 0.95 * column.answers.total()


def _lists_again(column: Column, other: Column) -> bool:
    """pandas numbers a heading that comes again, as `Player.1`."""
    first, second = ([word for word in c.words if not word.isdigit()] for c in (column, other))
    is_alike = first == second or max(overlap(column, other), overlap(other, column)) >= 0.5
    return is_alike and column.cells != other.cells


def _may_be_a_judge(column: Column) -> bool:
    is_sum = any(map(TOTAL.fullmatch, column.words)) or column.says({"overall", "final", "consensus"})
    is_summary = is_sum or column.is_named(RANK) or column.may_be_bookkeeping
    return column.is_numeric and bool(column.label) and not is_summary


def _holds_places(column: Column) -> bool:
    given = column.numbers
    return 1 <= given.min() < given.max() <= len(column.cells) and not (given % 0.5).any()


def _read(body: Body) -> Iterator[Batch]:
    judges, name = body.reading.having("judge"), body.reading.having("name")
    ids, keys = body.collector.items.find, sort_keys(body)
    parts = []
    for chunk in body.chunks():
        # Beside a longer table, the last rows have neither a name nor a rank.
        is_used = chunk.read(bool, [*name, *judges]).sum(axis=1) > 0
        used = Chunk(chunk.rows.where(is_used), chunk.collector, chunk.labels)
        parts.append((used.read(keys, judges, np.float64), used.read(ids, name)))
    if parts:
        ranks, items = map(np.concatenate, zip(*parts, strict=True))
        yield by_column(ordered(ranks.T, items.T), judges, body)


LAYOUT = Layout(
    [Shape("each of {judge} is one judge's ranking of {name}", name=ONE, judge=SOME)],
    [Finder(_find, needs_header=False)],
    _read,
    grid=lambda reading: _down(reading.having("judge")),
    extras=frozenset({"question"}),
    unasked=(),
)
