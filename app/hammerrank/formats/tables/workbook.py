"""Excel workbooks (xlsx)."""

import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from hammerrank.errors import InvalidInput
from hammerrank.formats.collector import VoteCollector
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.choice import sheets_called
from hammerrank.formats.tables.sheets import Sheet, listed_sheet
from hammerrank.formats.tables.xlsx import Attributes, Package
from hammerrank.formats.ways import Unclear, Way

if TYPE_CHECKING:
    from hammerrank.formats.tables.worksheet import Worksheet

_TRUE = ("1", "true")


def read_sheets(source: BinaryIO, collector: VoteCollector) -> list[Sheet]:
    """The visible sheets that have anything in them, or the one that the options name."""
    try:
        found = list(_visible_sheets(Package(source, collector.options.max_bytes)))
    except InvalidInput:
        raise
    except (ValueError, LookupError, OSError, EOFError, RuntimeError, BadZipFile, ExpatError, zlib.error):
        message = "The file cannot be opened as an xlsx workbook. Save it again as xlsx or CSV."
        raise InvalidInput("invalid_file", message) from None
    if not found:
        raise InvalidInput("empty_file", "The workbook has no visible sheet with anything in it.")
    if collector.options.sheet:
        [chosen] = sheets_called(collector.options.sheet, [sheet for sheet, _ in found])
        found = [(sheet, worksheet) for sheet, worksheet in found if sheet is chosen]
    for _, worksheet in found:
        if worksheet.first_unsaved:
            message = (
                f"Cell {worksheet.first_unsaved} has a formula that was saved without its value. "
                "Open the workbook in a spreadsheet, and save it again."
            )
            others = [sheet.name for sheet, other in found if not other.first_unsaved]
            ways = [Way(f"the votes are in {quoted(name)}", {"sheet": name}) for name in others]
            raise Unclear("invalid_file", message, ways)
        collector.notes += worksheet.notes
    return [sheet for sheet, _ in found]


def _visible_sheets(package: Package) -> Iterator[tuple[Sheet, "Worksheet"]]:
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
        if (sheet := listed_sheet(name, worksheet.rows)).sample or worksheet.first_unsaved:
            yield sheet, worksheet
