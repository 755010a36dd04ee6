"""The rows under a table's header, a chunk at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hammerrank.engine.arrays import Ints
from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.intake import ROWS_PER_BATCH, Intake, weighted
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import count_of, quoted
from hammerrank.formats.spreadsheet import from_spreadsheet_text
from hammerrank.formats.tables.cells import is_missing, is_totals
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header
from hammerrank.formats.tables.sheets import NumberedRow
from hammerrank.formats.tables.table_reading import TableReading, relabelling
from hammerrank.formats.tables.tags_and_times import is_own_export, tag_names
from hammerrank.formats.tables.words import folded
from hammerrank.formats.tag_reader import TagReader

_CELLS_PER_BATCH = 200_000
_TRIAL_CODES = frozenset({"1", "2", "8", "9", "12", "17", "40"})
"""Qualtrics' Status for a preview, a test or spam, when it is exported as a number."""


@dataclass(frozen=True)
class Chunk:
    """Rows of the body, none shorter than the header."""

    lines: Sequence[int]
    rows: Sequence[list[str]]
    intake: Intake
    relabelled: Lookup[str] | None

    def cells(self, *columns: Column) -> list[str]:
        """These columns' cells, row after row."""
        picked: Iterable[Any] = map(itemgetter(*(column.index for column in columns)), self.rows)
        cells = picked if len(columns) == 1 else chain.from_iterable(picked)
        return list(cells if self.relabelled is None else map(self.relabelled.__getitem__, cells))

    def read(self, lookup: Lookup[Any], columns: Sequence[Column], dtype: type = np.int64) -> NDArray[Any]:
        """What each of these cells stands for, with a row for each row."""
        width = len(columns)
        values = self.intake.look_up(lookup, self.cells(*columns), lambda at: self.lines[at // width], dtype)
        return values.reshape(len(self.rows), width)

    def refusal(self, row: int, code: str, message: str) -> InvalidInput:
        return self.intake.located(InvalidInput(code, message), self.lines[row])


class Body:
    """What a reader is given: a reading, and the rows to apply it to."""

    def __init__(self, reading: TableReading, intake: Intake, rows: Iterable[NumberedRow]) -> None:
        self.reading, self.intake, self._rows = reading, intake, iter(rows)
        self._weights = Lookup(intake.weight)
        self.tags = TagReader(list(reading.tags), intake, as_stored=is_own_export(reading.header))
        intake.tag_names = tag_names(reading.tags, reading.header, intake.options)
        if reading.time:
            column, times = reading.time
            rows_again = partial(body_rows, reading, Intake(intake.options))
            times.look_ahead(column.cells, lambda: (cells[column.index] for _, cells in rows_again()))

    def chunks(self) -> Iterator[Chunk]:
        size = max(1, min(ROWS_PER_BATCH, _CELLS_PER_BATCH // len(self.reading.header.columns)))
        labels = relabelling(self.reading.no_answer, self.reading.scale)
        while rows := list(islice(self._rows, size)):
            lines, cells = zip(*rows, strict=True)
            relabelled = Lookup(lambda cell: labels.get(folded(cell), cell)) if labels else None
            yield Chunk(lines, cells, self.intake, relabelled)

    def batches(self, votes_of: Callable[[Chunk], Votes]) -> Iterator[Batch]:
        """For a layout with a vote in each row."""
        for chunk in self.chunks():
            yield self.intake.batch(self.with_extras(votes_of(chunk), chunk), chunk.lines)

    def with_extras(self, votes: Votes, chunk: Chunk) -> Batch:
        """Gives each vote the weight, voter, tags and time of its row."""
        voters = None
        if weight := self.reading.one("weight"):
            votes = weighted(votes, chunk.read(self._weights, [weight], np.float64).ravel())
        if voter := self.reading.one("voter"):
            voters = list(map(Lookup(voter_id).__getitem__, chunk.cells(voter)))
        return Batch(votes, voters, None, self.tags_in(chunk), self.times_in(chunk))

    def tag_values_in(self, chunk: Chunk) -> list[list[str]]:
        """For each tag. The labels of a scale are for the votes, and do not apply here."""
        cells: Iterable[list[str]] = map(replace(chunk, relabelled=None).cells, self.reading.tags.values())
        if is_own_export(self.reading.header):
            cells = (list(map(Lookup(from_spreadsheet_text).__getitem__, column)) for column in cells)
        return self.tags.values(list(cells), chunk.lines)

    def tags_in(self, chunk: Chunk) -> list[str | None] | None:
        return self.tags.encoded(self.tag_values_in(chunk)) if self.reading.tags else None

    def times_in(self, chunk: Chunk) -> Ints | None:
        if not self.reading.time:
            return None
        column, times = self.reading.time
        return times.read(chunk.cells(column), chunk.lines, self.intake)


def voter_id(cell: str) -> str | None:
    return None if is_missing(cell) else cell.strip()


def body_rows(reading: TableReading, intake: Intake) -> Iterator[NumberedRow]:
    """Without blank rows, repeated headers, trial responses and a last row of totals."""
    header = reading.header
    rows = _full_rows(reading, intake)
    if status := _qualtrics_status(header):
        rows = _without_trials(rows, status, intake)
    last = next(rows, None)
    for row in rows:
        if last:
            yield last
        last = row
    if (
        last
        and is_totals(last[1])
        and not any(is_totals(cells) for line, cells in header.body if line < last[0])
    ):
        intake.note(f"{intake.unit} {last[0]} holds totals, and was skipped.")
    elif last:
        yield last


def _full_rows(reading: TableReading, intake: Intake) -> Iterator[NumberedRow]:
    header = reading.header
    width, last_heading_line = len(header.columns), header.rows[-1][0] if header.height else 0
    headings = [cells for _, cells in header.rows]
    items = reading.having("item") if header.sheet.is_text else []
    last_item, early_votes = max((column.index for column in items), default=-1), 0
    narrow = None if _qualtrics_status(header) else header.sheet.rows_with_only
    for line, row in (
        narrow([column.index for column in reading.columns_read]) if narrow else header.sheet.rows()
    ):
        if line <= last_heading_line:
            continue
        if not (row and row[0].strip()) and not "".join(row).strip():
            intake.blank_rows += 1
        elif row in headings:
            intake.note("The header comes again further down, where it was skipped.")
        else:
            if len(row) < width:
                early_votes += len(row) <= last_item
                row = row + [""] * (width - len(row))
            elif len(row) > width:
                row = _trimmed(row, width, line, intake) if header.sheet.is_text else row[:width]
            yield line, row
    if early_votes:
        intake.note(
            f"{quoted(header.columns[last_item].label)} has no cell in {count_of(early_votes, 'vote')}, "
            "which may predate it, as when it was written in. They leave it unranked."
        )


def _trimmed(row: list[str], width: int, line: int, intake: Intake) -> list[str]:
    if extra := "".join(row[width:]).strip():
        message = (
            f"{quoted(extra)} is past the header's last column. Quote any cell that holds the separator."
        )
        raise intake.located(InvalidInput("invalid_row", message), line)
    return row[:width]


def _qualtrics_status(header: Header) -> list[Column]:
    """The columns that tell a trial from a real response. The first header row may be all that is left."""
    names = {folded(name): column for column in header.columns for name in (column.heading, column.code)}
    is_qualtrics = (
        any(column.code for column in header.columns) or {"startdate", "responseid"} <= names.keys()
    )
    return [names[name] for name in ("status", "distributionchannel") if is_qualtrics and name in names]


def _without_trials(
    rows: Iterable[NumberedRow], status: list[Column], intake: Intake
) -> Iterator[NumberedRow]:
    is_trial = Lookup(
        lambda cell: (
            cell.strip() in _TRIAL_CODES or not {"preview", "test", "spam"}.isdisjoint(folded(cell).split())
        )
    )
    skipped = 0
    for line, row in rows:
        if any(is_trial[row[column.index]] for column in status):
            skipped += 1
        else:
            yield line, row
    if skipped:
        intake.note(f"Skipped {count_of(skipped, 'response')} that Qualtrics marks as preview, test or spam.")
