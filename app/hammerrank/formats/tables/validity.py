"""Columns such as `Valid`, `Rejected` or `Status`, which may rule out some rows."""

from functools import partial

from hammerrank.formats.options import ReadOptions
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.rows import Rows
from hammerrank.formats.tables.table_reading import TableReading, parse_roles, with_role
from hammerrank.formats.tables.words import folded
from hammerrank.formats.ways import Unclear, Way

_GOOD = frozenset({"valid", "approved", "accepted", "counted", "gültig", "válido", "valide"})
_BAD = frozenset(
    {"invalid", "rejected", "spoiled", "spoilt", "void", "excluded", "disqualified", "ungültig", "inválido"}
)
_BESIDE = frozenset({"vote", "ballot", "response", "row", "was"})
_YES, _NO = frozenset({"true", "yes", "y", "1", "1.0"}), frozenset({"false", "no", "n", "0", "0.0"})
_MOST_STATES = 6


def marks_invalid(column: Column, cell: str) -> bool:
    text = folded(cell)
    return text in _BAD or text in (_YES if column.says(_BAD) else _NO)


def unsettled_columns(reading: TableReading) -> list[Column]:
    """Returns those that may mark rows, unless the caller has settled that by giving them any role."""
    header = reading.header
    if "valid" not in reading.layout.extras or reading.having("valid") or header.exported_weights:
        return []
    settled = {*parse_roles(reading.options.columns, header), *reading.columns_read}
    return [c for c in header.columns if c not in settled and (_is_yes_or_no(c) or _is_a_status(c))]


def _is_yes_or_no(column: Column) -> bool:
    is_headed = column.is_headed(_GOOD | _BAD, _BESIDE)
    return is_headed and set(map(folded, column.answers)) <= _YES | _NO | _GOOD | _BAD


def _is_a_status(column: Column) -> bool:
    return column.says({"status", "state", "validity"}) and len(column.answers) <= _MOST_STATES


def require_none_marked(rows: Rows, column: Column, options: ReadOptions) -> None:
    """Whether marked rows count is for the caller to say."""
    is_marked = partial(marks_invalid, column) if _is_yes_or_no(column) else _is_a_bad_status
    if rows.test(column.index, is_marked).any():
        ways = [
            Way("those rows do not count", with_role(options, column, "valid")),
            Way("all rows count", with_role(options, column, "ignored")),
        ]
        raise Unclear("ambiguous_rows", f"{quoted(column.name)} marks some rows as not valid.", ways)


def _is_a_bad_status(cell: str) -> bool:
    return folded(cell) in _BAD
