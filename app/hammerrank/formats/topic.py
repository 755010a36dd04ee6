"""Reads every question of one file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import BinaryIO

import numpy as np

from hammerrank.errors import InvalidInput
from hammerrank.formats.detect import Tables, open_file
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.options import ReadOptions
from hammerrank.formats.phrases import quoted
from hammerrank.formats.reading import Reading
from hammerrank.formats.tables.body_rows import body_rows
from hammerrank.formats.tables.choice import choose, proposals_in, question_titles, read_rows_as
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import UNTITLED
from hammerrank.formats.tables.recognition.details import completed
from hammerrank.formats.tables.recognition.proposal import Proposal
from hammerrank.formats.tables.rows import ListedRows, NumberedRow, Rows
from hammerrank.formats.tables.sheets import Sheet
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.trials import with_suggestions
from hammerrank.formats.ways import Unclear
from hammerrank.option_names import option

_ROWS_AT_ONCE = 1_000


def read_topic(source: BinaryIO, options: ReadOptions | None = None) -> list[Reading]:
    """A reading for each value of a `question` column, or for each ranking question of a survey.

    Each has a title in its `defaults` and numbers its own items. All are read before this returns.
    """
    options = options or ReadOptions()
    try:
        return _read_questions(source, options)
    except Unclear as error:
        raise with_suggestions(error, options, partial(_read_questions, source)) from None


def _read_questions(source: BinaryIO, options: ReadOptions) -> list[Reading]:
    collector = Reading(options)
    if options.question is not None:
        raise InvalidInput(
            "invalid_setting", f"A topic takes every question. Leave out {option('question')}."
        )
    found = open_file(source, collector)
    proposals = proposals_in(found.sheets, collector) if isinstance(found, Tables) else []
    if not isinstance(found, Tables) or not proposals:
        batches = list(found.read(collector) if isinstance(found, Tables) else found)
        collector.defaults.setdefault("title", UNTITLED)
        return [collector.start(batches)]
    certain = [proposal for proposal in proposals if not proposal.doubt] or [
        Proposal(choose(proposals, collector))
    ]
    for proposal in proposals:
        if proposal.doubt:
            collector.note(f"{quoted(proposal.name)} was left out, since it may hold no rankings.")
    readings: list[Reading] = []
    read = {column for proposal in certain for column in proposal.reading.roles}
    for proposal in certain:
        title = _title_of(proposal, len(found.sheets) > 1, len(certain) > 1)
        readings += _questions(replace(proposal.reading, title=title), found.sheets, collector, read)
    return [reading for reading in readings if reading.rows]


def _title_of(proposal: Proposal, has_other_sheets: bool, has_other_questions: bool) -> str:
    sheet_name = proposal.reading.header.sheet.name if has_other_sheets else ""
    return proposal.reading.title or sheet_name or (proposal.name if has_other_questions else UNTITLED)


def _questions(
    proposed: TableReading, sheets: Sequence[Sheet], shared: Reading, read: set[Column]
) -> Iterator[Reading]:
    try:
        reading = completed(proposed, shared.options)
    except InvalidInput as error:
        raise error.reworded(f"{quoted(proposed.title)}: {error.message}") from None

    def read_whole(question: TableReading, rows: Iterable[Rows], collector: Reading) -> Reading:
        return collector.start(list(read_rows_as(question, rows, sheets, collector, read)))

    collector = shared.for_another_question()
    if not (column := reading.one("question")):
        yield read_whole(reading, body_rows(reading, collector), collector)
        return
    rows_by_title: dict[str, list[NumberedRow]] = defaultdict(list)
    # Rows share their cells' strings, which repeat, so that a large file fits in memory.
    title_of, kept = question_titles(column), Lookup(str)
    used = sorted(column.index for column in reading.columns_read)
    for rows in (part for block in body_rows(reading, collector) for part in block.cut(_ROWS_AT_ONCE)):
        table = np.full((len(rows), used[-1] + 1), "", object)
        for index in used:
            texts, codes = rows.cells([index])
            table[:, index] = np.array([kept[text] for text in texts], object)[codes]
        for line, row in zip(rows.lines.tolist(), table.tolist(), strict=True):
            rows_by_title[title_of[row[column.index]]].append((line, row))
    for title, own in rows_by_title.items():
        question = reading.for_one_question(title)
        yield read_whole(question, [ListedRows.of(own)], collector.for_another_question())
