"""Excel workbooks (xlsx)."""

import zlib
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.intake import Intake, Row
from hammerrank.formats.list_shape import lines_to_skip
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.options import CONTAINERS, TABLE_LAYOUTS
from hammerrank.formats.phrases import some_of
from hammerrank.formats.tables.choice import read_table
from hammerrank.formats.tables.sheets import Sheet
from hammerrank.formats.tables.xlsx import Attributes, Package

_TRUE = ("1", "true")


def read_workbook(source: BinaryIO, intake: Intake) -> Iterator[Batch]:
    intake.unit = "Row"
    wanted = intake.options.format
    if wanted not in ("auto", "lists", *CONTAINERS, *TABLE_LAYOUTS):
        raise InvalidInput("unknown_layout", f"The file is a workbook, not {wanted}. Leave out --format.")
    sheets = read_sheets(source, intake)
    return (wanted != "lists" and read_table(sheets, intake)) or _read_lists(sheets, intake)


def read_sheets(source: BinaryIO, intake: Intake) -> list[Sheet]:
    """The visible sheets that have anything in them."""
    try:
        sheets = list(_visible_sheets(Package(source, intake.options.max_bytes), intake))
    except InvalidInput:
        raise
    except (ValueError, LookupError, OSError, EOFError, RuntimeError, BadZipFile, ExpatError, zlib.error):
        message = "The file cannot be opened as an xlsx workbook. Save it again as xlsx or CSV."
        raise InvalidInput("invalid_file", message) from None
    if not sheets:
        raise InvalidInput("empty_file", "The workbook has no visible sheet with anything in it.")
    return sheets


def _visible_sheets(package: Package, intake: Intake) -> Iterator[Sheet]:
    # Imported here, so that a text file does not wait for openpyxl.
    from openpyxl.utils.datetime import MAC_EPOCH

    from hammerrank.formats.tables.worksheet import Book, Worksheet

    main = dict(package.relations("").values())["officeDocument"]
    relations, book, parts = package.relations(main), Book(package), {}

    def start(tag: str, attributes: Attributes) -> None:
        if tag == "sheet" and attributes.get("state", "visible") == "visible":
            kind, part = relations[{key.rpartition(":")[2]: id for key, id in attributes.items()}["id"]]
            if kind == "worksheet":
                parts[attributes["name"]] = part
        elif tag == "workbookPr" and attributes.get("date1904") in _TRUE:
            book.epoch = MAC_EPOCH
        elif tag == "calcPr":
            book.is_uncalculated = attributes.get("fullCalcOnLoad") in _TRUE

    package.parse(main, start)
    book.read_shared_parts(dict(relations.values()))
    for name, part in parts.items():
        worksheet = Worksheet(book, name, part)
        intake.notes += worksheet.notes
        if (sheet := Sheet(name, partial(iter, worksheet.rows))).sample:
            yield sheet


def _read_lists(sheets: list[Sheet], intake: Intake) -> Iterator[Batch]:
    wanted = (intake.options.question or "").casefold()
    named = [sheet for sheet in sheets if wanted == sheet.name.casefold()]
    matching = named or [sheet for sheet in sheets if wanted in sheet.name.casefold()]
    if len(matching) != 1:
        message = (
            f"The workbook has the sheets {some_of([s.name for s in sheets])}. Choose one with --question."
        )
        raise InvalidInput("ambiguous_question", message)
    skip = lines_to_skip(matching[0].sample, intake)
    ids = Lookup(intake.items.find_unless_blank)
    rows = (row for row in matching[0].rows() if row[0] > skip)
    return intake.parse(rows, lambda cells: Row([ids[cell] for cell in cells]))
