"""A table's first rows with the role proposed for each column, for someone to confirm or change."""

from contextlib import suppress
from typing import BinaryIO

from typing_extensions import TypedDict

from hammerrank.errors import InvalidInput
from hammerrank.formats.collector import VoteCollector
from hammerrank.formats.detect import Tables, open_file
from hammerrank.formats.options import ReadOptions
from hammerrank.formats.tables.choice import choose, proposals_in
from hammerrank.formats.tables.header import likeliest_header
from hammerrank.formats.tables.recognition.details import completed
from hammerrank.formats.tables.recognition.proposal import Proposal
from hammerrank.formats.tables.table_reading import Roles, TableReading

_ROWS, _CELL_LENGTH = 8, 80


class PreviewColumn(TypedDict):
    number: int
    """From 1, as the option `columns` takes it."""
    heading: str
    role: str


class PreviewRow(TypedDict):
    number: int
    cells: list[str]


class Preview(TypedDict):
    sheets: list[str]
    """Empty unless the file is a workbook."""
    questions: list[str]
    """What the option `question` can choose among."""
    layout: str | None
    """Null if nothing is proposed. The file may still be lists."""
    is_certain: bool
    """If not, reading the file is refused with the doubt, unless `options` are given."""
    options: dict[str, str | int]
    """The options that state the proposed reading. They leave out whatever the cells leave in doubt."""
    columns: list[PreviewColumn]
    rows: list[PreviewRow]


def _roles(reading: TableReading) -> Roles:
    time = {reading.time[0]: "time"} if reading.time else {}
    return time | dict.fromkeys(reading.tags.values(), "tag") | reading.roles


def preview_table(source: BinaryIO, options: ReadOptions | None = None) -> Preview | None:
    """Returns None for a file that is no table. A doubt, or a column that is missing, raises nothing."""
    collector = VoteCollector(options or ReadOptions())
    found = open_file(source, collector)
    if not isinstance(found, Tables):
        return None
    proposals: list[Proposal] = []
    reading, is_certain = None, False
    with suppress(InvalidInput):
        proposals = proposals_in(found.sheets, collector)
        if proposals:
            reading = min(proposals, key=lambda proposal: bool(proposal.doubt)).reading
            reading = choose(proposals, collector)
            reading, is_certain = completed(reading, collector.options), True
    header = reading.header if reading else likeliest_header(found.sheets[0], collector.options.header)
    if header is None:
        return None
    roles, width = _roles(reading) if reading else {}, len(header.columns)
    return {
        "sheets": [sheet.name for sheet in found.sheets if sheet.name],
        "questions": [proposal.name for proposal in proposals],
        "layout": reading.layout.name if reading else None,
        "is_certain": is_certain,
        "options": reading.as_options() if reading else {},
        "columns": [
            {"number": column.index + 1, "heading": column.heading, "role": roles.get(column, "ignored")}
            for column in header.columns
        ],
        "rows": [
            {"number": line, "cells": [cell[:_CELL_LENGTH] for cell in (cells + [""] * width)[:width]]}
            for line, cells in header.body[:_ROWS]
        ],
    }
