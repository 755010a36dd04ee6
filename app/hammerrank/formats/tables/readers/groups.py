"""Layouts in which a vote spans rows: a row for each judge and item, or a column for each judge."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.votes import Votes
from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import ROWS_PER_BATCH
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.option_values import spelled
from hammerrank.formats.phrases import joined, quoted
from hammerrank.formats.tables.body import Body, Chunk, voter_id
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.readers.numbers import gathered
from hammerrank.formats.tables.rows import ListedRows, NumberedRow
from hammerrank.formats.tables.table_reading import with_role
from hammerrank.formats.tables.words import folded
from hammerrank.formats.ways import Unclear, Way


class Groups:
    """Numbers the rows that agree in some columns, in the order in which they first come."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns, self._keys = columns, Lookup(folded)
        self._numbers: dict[tuple[str, ...], int] = defaultdict(count().__next__)
        self.first_rows: list[NumberedRow] = []

    def numbers_in(self, chunk: Chunk) -> Ints:
        chunk, known = replace(chunk, labels={}), len(self._numbers)
        keys = [chunk.read(self._keys, [column], object).ravel().tolist() for column in self._columns]
        groups = zip(*keys, strict=True) if keys else [()] * len(chunk.rows)
        numbers = np.fromiter(map(self._numbers.__getitem__, groups), np.int64)
        if keys and (blank := self._numbers.get(("",) * len(keys))) is not None:
            row = int((numbers == blank).argmax())
            raise chunk.refusal(row, "invalid_row", f"{quoted(self._columns[0].name)} is blank.")
        firsts = np.maximum.accumulate(numbers).searchsorted(np.arange(known, len(self._numbers)))
        self.first_rows += chunk.rows.take(firsts).numbered()
        return numbers


def read_by_group(
    body: Body,
    entries_of: Callable[[Chunk], tuple[Floats, Ints]],
    kept: Callable[[Ints, Floats, Ints], Ints] | None = None,
) -> Iterator[Batch]:
    """Reads the rows that share a voter and a round as one vote, wherever they stand.

    `entries_of` gives each row's sort keys and items. `kept` chooses among all, given each one's vote too.
    """
    reading, collector = body.reading, body.collector
    groups, parts, tag_values = Groups(reading.having("voter", "round")), [], []
    for chunk in body.chunks():
        parts.append((groups.numbers_in(chunk), *entries_of(chunk)))
        if reading.tags:
            tag_values.append((chunk.lines, body.tag_values_in(chunk)))
    if not parts:
        return
    owners, keys, items = map(np.concatenate, zip(*parts, strict=True))
    del parts
    entries = owners.repeat(keys.shape[1]), keys.ravel(), items.ravel()
    chosen = kept(*entries) if kept else slice(None)
    votes = gathered(entries[0][chosen], entries[1][chosen], entries[2][chosen], len(groups.first_rows))
    tags = _tags_by_vote(body, owners, tag_values) if reading.tags else None
    for start in range(0, len(votes), ROWS_PER_BATCH):
        chunk = Chunk(ListedRows.of(groups.first_rows[start : start + ROWS_PER_BATCH]), collector)
        batch = body.with_extras(votes.take(start + np.arange(len(chunk.rows))), chunk)
        batch = replace(batch, tags=tags and tags[start : start + ROWS_PER_BATCH])
        yield collector.batch(
            batch, chunk.lines, f"The vote that starts at {collector.unit.lower()} {{}}".format
        )


def _tags_by_vote(
    body: Body, owners: Ints, chunks: Sequence[tuple[Sequence[int], list[list[str]]]]
) -> list[str | None]:
    """Returns each vote's tags. Any of its rows may give a value, and those that do must agree."""
    lines, by_vote = np.concatenate([lines for lines, _ in chunks]), []
    for position, (name, column) in enumerate(body.reading.tags.items()):
        values = np.concatenate([np.array(values[position], object) for _, values in chunks])
        rows, chosen = np.flatnonzero(values != ""), np.full(owners.max() + 1, "", object)
        chosen[owners[rows[::-1]]] = values[rows[::-1]]
        if len(others := rows[chosen[owners[rows]] != values[rows]]):
            both = joined([chosen[owners[others[0]]], values[others[0]]])
            message = f"One vote has both {both} under {quoted(name)}, so that cannot be its tag."
            options = body.reading.options
            as_a_tag = {"tags": spelled([*options.tags, (str(column.index + 1), name)])}
            way = Way("they are separate votes", with_role(options, column, "round") | as_a_tag)
            raise body.collector.located(Unclear("invalid_tag", message, [way]), int(lines[others[0]]))
        by_vote.append(chosen.tolist())
    return body.tags.encoded(by_vote)


def by_column(votes: Votes, judges: Sequence[Column], body: Body) -> Batch:
    """Makes a batch of a vote for each column, whose heading is its voter."""
    body.collector.unit = "Column"
    batch = Batch(votes, [voter_id(judge.heading) for judge in judges])
    names = {judge.index + 1: f" ({quoted(judge.heading)})" if judge.heading else "" for judge in judges}
    return body.collector.batch(batch, list(names), lambda number: f"Column {number}{names[number]}")
