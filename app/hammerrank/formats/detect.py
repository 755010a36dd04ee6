"""Tells from a file's content whether it is a table, lists, JSON or a ballot format."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import BinaryIO

from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import Row, VoteCollector
from hammerrank.formats.json_votes import is_json, read_json
from hammerrank.formats.lists.doubts import NotLists, refuse_table
from hammerrank.formats.lists.reader import EXPORT_MARK, ends_in_count, may_have_counts, read_lists
from hammerrank.formats.lists.shape import lines_to_skip, read_headerless
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.options import BALLOT_LAYOUTS, CONTAINERS, LIST_SEPARATORS, TABLE_LAYOUTS
from hammerrank.formats.packed import GZIP, PARQUET, ZIP, start_of, unpacked
from hammerrank.formats.tables.choice import no_ranking, proposals_in, read_chosen, sheets_called
from hammerrank.formats.tables.recognition import propose_headerless
from hammerrank.formats.tables.sheets import Sheet, delimited_sheet
from hammerrank.formats.text import TextFile
from hammerrank.option_names import option

_BALLOT_FORMATS = {name: import_module(f"hammerrank.formats.ballots.{name}") for name in BALLOT_LAYOUTS}
_MARKUP = re.compile(r"\s*(```|<[?!]|<(html|svg|table)\b|<\w[^<>]*(xmlns|>\s*\n))", re.IGNORECASE)
"""Not every tag, since a CIVS header may start with a name such as `<b>Ann</b>`."""
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as xlsx or CSV",
    b"%PDF-": "a PDF. Export the votes as xlsx or CSV",
}


@dataclass(frozen=True)
class Tables:
    """Rows of cells, whose layout is still to be found."""

    sheets: list[Sheet]
    as_lists: Callable[[], Iterator[Batch]] | None = None
    """For rows that may have no header."""
    starts_with_count: bool = False
    """Whether the first line ends as `A, B * 40` does, which a header seldom would."""

    def read(self, collector: VoteCollector) -> Iterator[Batch]:
        proposals = proposals_in(self.sheets, collector)
        is_settled = collector.options.states_a_table or any(not one.doubt for one in proposals)
        if proposals and (is_settled or not self.starts_with_count):
            return read_chosen(proposals, self.sheets, collector)
        reason = None
        if self.as_lists and not collector.options.states_a_table:
            try:
                if len(self.sheets) == 1:
                    refuse_table(self.sheets[0].sample)
                return self.as_lists()
            except NotLists as error:
                reason = error.message
            if len(self.sheets) == 1 and (proposals := propose_headerless(self.sheets[0], collector.options)):
                return read_chosen(proposals, self.sheets, collector)
        raise no_ranking(self.sheets, collector, reason)


def read_any(source: BinaryIO, collector: VoteCollector) -> Iterator[Batch]:
    found = open_file(source, collector)
    return found.read(collector) if isinstance(found, Tables) else found


def open_file(source: BinaryIO, collector: VoteCollector) -> Tables | Iterator[Batch]:
    """Returns batches if the file has a syntax that says how to read it, and otherwise its tables."""
    given, source = source, unpacked(source, collector.options.max_bytes)
    magic = start_of(source)
    if source is not given and magic.startswith((GZIP, ZIP, PARQUET)):
        raise InvalidInput(
            "unknown_layout", "The compressed file holds one that is no text. Unpack it first."
        )
    for start, advice in _UNSUPPORTED.items():
        if magic.startswith(start):
            raise InvalidInput("unknown_layout", f"The file is {advice}.")
    if magic.startswith(PARQUET):
        from hammerrank.formats.tables.parquet import parquet_sheet

        collector.unit, collector.encoding = "Row", "parquet"
        return Tables([parquet_sheet(source, collector.options.max_bytes)])
    if magic.startswith(ZIP) or collector.options.format == "xlsx":
        return _open_workbook(source, collector)
    text = TextFile(source, collector.options.encoding)
    collector.encoding = text.encoding
    if not (collector.options.encoding or text.encoding.startswith("utf-8")):
        collector.note(
            f"The text is not UTF-8, and was taken for {text.encoding}. "
            f"If names look wrong, give its {option('encoding')}."
        )
    return _open_text(text, collector)


def _open_text(text: TextFile, collector: VoteCollector) -> Tables | Iterator[Batch]:
    wanted, head = collector.options.format, text.head
    if not head.strip():
        raise InvalidInput("empty_file", "The file is empty.")
    if head.startswith(EXPORT_MARK):
        return read_lists(text.blocks(), "\t", collector)
    if wanted in ("lists", *LIST_SEPARATORS):
        return read_headerless(text, collector)
    if wanted == "auto" and not collector.options.states_a_table:
        if _MARKUP.match(head):
            message = "The file starts with a code fence or markup. Save only the votes, as plain text."
            raise InvalidInput("unknown_layout", message)
        wanted = next((name for name, module in _BALLOT_FORMATS.items() if module.recognises(head)), wanted)
    if wanted in _BALLOT_FORMATS:
        collector.layout = wanted
        batches: Iterator[Batch] = _BALLOT_FORMATS[wanted].read(text, collector)
        return batches
    if wanted in ("json", "jsonl") or (wanted not in CONTAINERS and is_json(head)):
        found = read_json(text, collector)
        return Tables(found) if isinstance(found, list) else found
    starts_with_count = may_have_counts(head) and ends_in_count(head.partition("\n")[0])
    as_lists = partial(read_headerless, text, collector)
    return Tables([delimited_sheet(text, wanted)], as_lists, starts_with_count)


def _open_workbook(source: BinaryIO, collector: VoteCollector) -> Tables | Iterator[Batch]:
    from hammerrank.formats.tables.workbook import read_sheets

    collector.unit, wanted = "Row", collector.options.format
    if wanted not in ("auto", "lists", *CONTAINERS, *TABLE_LAYOUTS):
        message = f"The file is a workbook, not {wanted}. Leave out {option('format')}."
        raise InvalidInput("unknown_layout", message)
    sheets = read_sheets(source, collector)
    as_lists = partial(read_sheet_as_lists, sheets, collector)
    return as_lists() if wanted == "lists" else Tables(sheets, as_lists)


def read_sheet_as_lists(sheets: list[Sheet], collector: VoteCollector) -> Iterator[Batch]:
    [sheet] = sheets if len(sheets) == 1 else sheets_called(collector.options.question or "", sheets)
    skip = sheet.sample[0][0] if sheet.starts_with_header else lines_to_skip(sheet.sample, collector)
    ids = Lookup(collector.items.find_unless_blank)
    rows = (row for row in sheet.rows() if row[0] > skip)
    return collector.parse(rows, lambda cells: Row([ids[cell] for cell in cells]))
