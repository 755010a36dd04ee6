"""The rows under a table's header, a chunk at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hammerrank.engine.arrays import Ints
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import ROW_VOTER
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch, with_row_voters
from hammerrank.formats.collector import VoteCollector, weighted
from hammerrank.formats.export import CSV_ONE_VOTER_HEADING
from hammerrank.formats.extras.tag_reader import TagReader, as_prompts
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.spreadsheet import from_spreadsheet_text
from hammerrank.formats.tables.body_rows import body_rows
from hammerrank.formats.tables.cells import are_plain_answers, is_missing
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.id_keys import id_keys
from hammerrank.formats.tables.layout_settings import layout_settings
from hammerrank.formats.tables.rows import Cells, Rows
from hammerrank.formats.tables.table_reading import TableReading, relabelling
from hammerrank.formats.tables.tags_and_times import tag_names
from hammerrank.formats.tables.thousands import columns_with_thousands, without_thousands_marks
from hammerrank.formats.tables.words import folded
from hammerrank.names import plain_forms

Meaning = Lookup[Any] | Callable[[str], object]
"""Interprets a cell. A `Lookup` remembers from one chunk to the next."""

_CELLS_PER_BATCH = 200_000


@dataclass(frozen=True)
class Chunk:
    """Rows of the body, read by column."""

    rows: Rows
    collector: VoteCollector
    labels: Mapping[str, str] = field(default_factory=dict)
    """What a cell is read as, by its folded text."""
    with_thousands: frozenset[Column] = frozenset()
    """The columns in which `1.234` is a whole number."""
    _read: dict[tuple[Column, ...], Cells] = field(default_factory=dict, init=False)

    @cached_property
    def lines(self) -> list[int]:
        lines: list[int] = self.rows.lines.tolist()
        return lines

    def cells(self, *columns: Column) -> list[str]:
        """These columns' cells, row after row."""
        return self.coded(*columns).listed()

    def read(self, meaning: Meaning, columns: Sequence[Column], dtype: type = int) -> NDArray[Any]:
        """What each of these cells stands for, with a row for each row."""
        lookup = meaning if isinstance(meaning, Lookup) else Lookup(meaning)
        (texts, codes), width = self.coded(*columns), len(columns)
        values = self.collector.look_up(
            lookup, texts, lambda code: self.lines[(codes == code).argmax() // width], dtype
        )
        return values.take(codes).reshape(len(self.rows), width)

    def coded(self, *columns: Column) -> Cells:
        if columns not in self._read:
            is_shared = any(column.part for column in columns)
            texts, codes = self._parts(columns) if is_shared else self.rows.cells([c.index for c in columns])
            if self.labels:
                texts = [self.labels.get(folded(text), text) for text in texts]
            if self.with_thousands.issuperset(columns):
                texts = without_thousands_marks(texts, self.collector)
            self._read[columns] = Cells(texts, codes)
        return self._read[columns]

    def _parts(self, columns: Sequence[Column]) -> Cells:
        parts = [self.read(column.part or str, [replace(column, part=None)], object) for column in columns]
        texts, codes = np.unique(np.hstack(parts).ravel(), return_inverse=True)
        return Cells(texts.tolist(), codes)

    def refusal(self, row: int, code: str, message: str) -> InvalidInput:
        return self.collector.located(InvalidInput(code, message), self.lines[row])


class Body:
    """What a reader is given: a reading, and the rows to apply it to."""

    def __init__(self, reading: TableReading, collector: VoteCollector, blocks: Iterable[Rows]) -> None:
        self.reading, self.collector, self._blocks = reading, collector, blocks
        self._weights = Lookup(collector.weight)
        collector.is_export = reading.header.exported_weights is not None
        self.tags = TagReader(list(reading.tags), collector, as_stored=collector.is_export)
        collector.tag_names = tag_names(reading.tags, reading.header, collector.options)
        if reading.time:
            column, times = reading.time
            times.look_ahead(column.cells, partial(self._read_ahead, column))

    def _read_ahead(self, column: Column) -> Iterator[str]:
        for rows in body_rows(self.reading, VoteCollector(self.collector.options)):
            yield from rows.cells([column.index]).listed()

    def chunks(self) -> Iterator[Chunk]:
        size = max(1, _CELLS_PER_BATCH // len(self.reading.columns_read))
        labels = relabelling(self.reading.options)
        with_thousands = columns_with_thousands(self.reading)
        for block in self._blocks:
            for rows in block.cut(size):
                yield Chunk(rows, self.collector, labels, with_thousands)

    def batches(self, *readers: Callable[[Chunk], Votes], by_one_voter: bool = False) -> Iterator[Batch]:
        """Yields the vote that each reader takes from each row. `by_one_voter` makes those one person's."""
        for chunk in self.chunks():
            for votes_of in readers:
                batch = self.with_extras(votes_of(chunk), chunk)
                if by_one_voter and not self.reading.one("voter") and len(readers) > 1:
                    batch = replace(batch, voters=[f"row {line}" for line in chunk.lines])
                yield self.collector.batch(batch, chunk.lines)

    def with_extras(self, votes: Votes, chunk: Chunk) -> Batch:
        """Gives each vote the weight, voter, tags and time of its row."""
        voters, voter_keys = None, None
        if weight := self.reading.weight:
            counts = votes.weights / votes.unit  # of a cell such as `A > B * 40`
            weights = counts * chunk.read(self._weights, [weight], np.float64).ravel()
            votes = weighted(replace(votes, unit=1), weights)
        voter = self.reading.one("voter")
        if voter and self._are_keys_enough(chunk):
            voter_keys = id_keys(chunk.rows, voter.index, _voter_ids)
        elif voter:
            texts, codes = chunk.coded(voter)
            ids = _voter_ids(texts)
            if self.collector.is_export and voter.heading == CSV_ONE_VOTER_HEADING:
                ids = [ROW_VOTER if mark else None for mark in ids]
            voters = np.array(ids, object)[codes].tolist()
        if self.reading.has_sampling_weights:
            voters = with_row_voters(votes, voters)
        prompts = id_keys(chunk.rows, self.reading.prompt.index, as_prompts) if self.reading.prompt else None
        tags, times = self.tags_in(chunk), self.times_in(chunk)
        return Batch(votes, voters, tags=tags, times=times, prompts=prompts, voter_keys=voter_keys)

    def _are_keys_enough(self, chunk: Chunk) -> bool:
        if self.collector.needs_voter_ids or self.reading.layout.name != "battles":
            return False
        may_change_ids = self.collector.is_export or self.reading.has_sampling_weights or chunk.labels
        return not may_change_ids

    def tag_values_in(self, chunk: Chunk) -> list[list[str]]:
        """Returns each tag's values. The labels of a scale are for the votes, and do not apply here."""
        cells: Iterable[list[str]] = map(replace(chunk, labels={}).cells, self.reading.tags.values())
        if self.collector.is_export:
            cells = (list(map(Lookup(from_spreadsheet_text).__getitem__, column)) for column in cells)
        return self.tags.values(list(cells), chunk.lines)

    def tags_in(self, chunk: Chunk) -> list[str | None] | None:
        return self.tags.encoded(self.tag_values_in(chunk)) if self.reading.tags else None

    def times_in(self, chunk: Chunk) -> Ints | None:
        if not self.reading.time:
            return None
        column, times = self.reading.time
        return times.read(chunk.cells(column), chunk.lines, self.collector)


def apply_reading(reading: TableReading, rows: Iterable[Rows], collector: VoteCollector) -> Iterator[Batch]:
    collector.layout = reading.layout.name
    collector.defaults |= layout_settings(reading)
    collector.set_title(reading.title)
    return reading.layout.read(Body(reading, collector, rows))


def _voter_ids(cells: list[str]) -> list[str | None]:
    return [cell or None for cell in cells] if are_plain_answers(cells) else list(map(voter_id, cells))


def voter_id(cell: str) -> str | None:
    """Returns the cell's id in plain forms, since East Asian keyboards may type it in full width."""
    return None if is_missing(cell) else plain_forms(cell).strip()
