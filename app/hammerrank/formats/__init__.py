"""Bytes to votes and back. Knows no database."""

from hammerrank.formats.batch import Batch
from hammerrank.formats.export import EXPORT_TYPES, Export, write_votes
from hammerrank.formats.options import FORMATS, OPTIONS, ROLES, ReadOptions
from hammerrank.formats.reading import Reading, read_rows, read_votes
from hammerrank.formats.spreadsheet import as_spreadsheet_text

__all__ = [
    "EXPORT_TYPES",
    "FORMATS",
    "OPTIONS",
    "ROLES",
    "Batch",
    "Export",
    "ReadOptions",
    "Reading",
    "as_spreadsheet_text",
    "read_rows",
    "read_votes",
    "write_votes",
]
