"""Recognises a file's layout from its content."""

import re
from collections.abc import Callable, Iterator
from typing import BinaryIO

from hammerrank.errors import InvalidInput
from hammerrank.formats.ballots import BALLOT_FORMATS
from hammerrank.formats.batch import Batch
from hammerrank.formats.intake import Intake
from hammerrank.formats.json_votes import is_json, read_json
from hammerrank.formats.list_doubts import refuse_headed
from hammerrank.formats.list_shape import read_headerless
from hammerrank.formats.lists import EXPORT_MARK, read_lists
from hammerrank.formats.options import CONTAINERS, LIST_SEPARATORS, TABLE_LAYOUTS
from hammerrank.formats.tables.choice import read_table
from hammerrank.formats.tables.sheets import delimited_sheet
from hammerrank.formats.tables.workbook import read_workbook
from hammerrank.formats.text import TextFile

Reader = Callable[[TextFile, Intake], Iterator[Batch]]

_READERS: dict[str, Reader] = {
    **{name: layout.read for name, layout in BALLOT_FORMATS.items()},
    "json": read_json,
    "jsonl": read_json,
    **dict.fromkeys(["lists", *LIST_SEPARATORS], read_headerless),
}
_RECOGNISERS = {name: layout.recognises for name, layout in BALLOT_FORMATS.items()} | {"json": is_json}

_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"%PDF-": "a PDF. Export the votes as xlsx or CSV",
    b"PAR1": "a Parquet file. Save it as CSV or JSON Lines",
}


def read_any(source: BinaryIO, intake: Intake) -> Iterator[Batch]:
    source.seek(0)
    magic = source.read(8)
    source.seek(0)
    for start, advice in _UNSUPPORTED.items():
        if magic.startswith(start):
            raise InvalidInput("unknown_layout", f"The file is {advice}.")
    if magic.startswith(b"PK\x03\x04") or intake.options.format == "xlsx":
        return read_workbook(source, intake)
    text = TextFile(source, intake.options.encoding)
    intake.encoding = text.encoding
    return _read_text(text, intake)


def _read_text(text: TextFile, intake: Intake) -> Iterator[Batch]:
    wanted, head = intake.options.format, text.head
    if not head.strip():
        raise InvalidInput("empty_file", "The file is empty.")
    if head.startswith(EXPORT_MARK):
        return read_lists(text.blocks(), "\t", intake)
    if wanted in _READERS:
        return _READERS[wanted](text, intake)
    if wanted not in (*CONTAINERS, *TABLE_LAYOUTS):
        if re.match(r"\s*(```|<[?!]|<html)", head, re.IGNORECASE):
            message = "The file starts with a code fence or markup. Save only the votes, as plain text."
            raise InvalidInput("unknown_layout", message)
        for layout, recognises in _RECOGNISERS.items():
            if recognises(head):
                return _READERS[layout](text, intake)
    elif wanted == "battles" and is_json(head):
        return read_json(text, intake)
    sheet = delimited_sheet(text, wanted)
    if batches := read_table([sheet], intake):
        return batches
    refuse_headed(sheet.sample)
    return read_headerless(text, intake)
