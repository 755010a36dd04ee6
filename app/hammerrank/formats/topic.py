"""Reads every question of one file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import BinaryIO

from hammerrank.errors import InvalidInput
from hammerrank.formats.detect import Tables, open_file
from hammerrank.formats.intake import Intake
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.options import ReadOptions
from hammerrank.formats.phrases import quoted
from hammerrank.formats.reading import Reading
from hammerrank.formats.tables.body import body_rows
from hammerrank.formats.tables.choice import choose, proposals_in, question_titles, read_rows_as
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import UNTITLED
from hammerrank.formats.tables.recognition.details import completed
from hammerrank.formats.tables.recognition.proposal import Proposal
from hammerrank.formats.tables.sheets import NumberedRow, Sheet
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.option_names import option


def read_topic(source: BinaryIO, options: ReadOptions | None = None) -> list[Reading]:
    """A reading for each value of a `question` column, or for each ranking question of a survey.

    Each has a title in its `defaults` and numbers its own items. All are read before this returns.
    """
    intake = Intake(options or ReadOptions())
    if intake.options.question is not None:
        raise InvalidInput(
            "invalid_setting", f"A topic takes every question. Leave out {option('question')}."
        )
    found = open_file(source, intake)
    proposals = proposals_in(found.sheets, intake) if isinstance(found, Tables) else []
    if not isinstance(found, Tables) or not proposals:
        batches = list(found.read(intake) if isinstance(found, Tables) else found)
        intake.defaults.setdefault("title", UNTITLED)
        return [Reading(intake, iter(batches))]
    certain = [proposal for proposal in proposals if not proposal.doubt] or [
        Proposal(choose(proposals, intake))
    ]
    for proposal in proposals:
        if proposal.doubt:
            intake.note(f"{quoted(proposal.name)} was left out, since it may hold no rankings.")
    readings: list[Reading] = []
    read = {column for proposal in certain for column in proposal.reading.roles}
    for proposal in certain:
        title = proposal.reading.title or proposal.reading.header.sheet.name * (len(found.sheets) > 1)
        title = title or (proposal.name if len(certain) > 1 else UNTITLED)
        readings += _questions(replace(proposal.reading, title=title), found.sheets, intake, read)
    return [reading for reading in readings if reading.rows]


def _questions(
    proposed: TableReading, sheets: Sequence[Sheet], shared: Intake, read: set[Column]
) -> Iterator[Reading]:
    try:
        reading = completed(proposed, shared.options)
    except InvalidInput as error:
        raise type(error)(error.code, f"{quoted(proposed.title)}: {error.message}") from None
    intake = shared.for_another_question()
    if not (column := reading.one("question")):
        yield _read(reading, body_rows(reading, intake), sheets, intake, read)
        return
    rows_by_title: dict[str, list[NumberedRow]] = defaultdict(list)
    # Rows share their cells' strings, which repeat, so that a large file fits in memory.
    title_of, kept, used = question_titles(column), Lookup(str), {c.index for c in reading.columns_read}
    for line, cells in body_rows(reading, intake):
        row = [kept[cell] if index in used else "" for index, cell in enumerate(cells)]
        rows_by_title[title_of[cells[column.index]]].append((line, row))
    for title, rows in rows_by_title.items():
        yield _read(replace(reading, title=title), rows, sheets, intake.for_another_question(), read)


def _read(
    reading: TableReading,
    rows: Iterable[NumberedRow],
    sheets: Sequence[Sheet],
    intake: Intake,
    read: set[Column],
) -> Reading:
    return Reading(intake, iter(list(read_rows_as(reading, rows, sheets, intake, read))))
