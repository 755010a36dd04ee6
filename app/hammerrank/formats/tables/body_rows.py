"""Which of a table's rows are its body."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from hammerrank.engine.arrays import Bools
from hammerrank.errors import InvalidInput
from hammerrank.formats.collector import VoteCollector
from hammerrank.formats.phrases import count_of, quoted
from hammerrank.formats.tables.cells import is_number, is_totals
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header
from hammerrank.formats.tables.repeated_games import first_rows_of_games
from hammerrank.formats.tables.rows import Rows
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.validity import marks_invalid, require_none_marked, unsettled_columns
from hammerrank.formats.tables.words import folded

_TRIAL_CODES = frozenset({"1", "2", "8", "9", "12", "17", "40"})
"""Qualtrics' Status for a preview, a test or spam, when it is exported as a number."""


def body_rows(reading: TableReading, collector: VoteCollector) -> Iterator[Rows]:
    """Yields the rows under the header, without blanks, repeated headers, trials and a row of totals."""
    status, valid = _qualtrics_status(reading.header), reading.one("valid")
    unsettled = unsettled_columns(reading)
    needed = None if status else [column.index for column in (*reading.columns_read, *unsettled)]
    last, trials, invalid = None, 0, 0
    blocks = _filled_rows(reading, needed, collector)
    if reading.layout.name == "battles" and reading.having("round"):
        blocks = first_rows_of_games(blocks, reading, collector)
    for rows in blocks:
        for column in status:
            are_trials = rows.test(column.index, _marks_trial)
            rows, trials = rows.where(~are_trials), trials + int(are_trials.sum())
        for column in unsettled:
            require_none_marked(rows, column, reading.options)
        if valid:
            are_invalid = rows.test(valid.index, partial(marks_invalid, valid))
            rows, invalid = rows.where(~are_invalid), invalid + int(are_invalid.sum())
        if last and rows:
            yield last
        last = rows or last
    if trials:
        collector.note(
            f"Skipped {count_of(trials, 'response')} that Qualtrics marks as preview, test or spam."
        )
    if valid and invalid:
        collector.note(f"Skipped {count_of(invalid, 'row')} that {quoted(valid.name)} marks as not valid.")
    if last:
        yield _without_totals(last, reading.header, collector)


def _filled_rows(reading: TableReading, needed: list[int] | None, collector: VoteCollector) -> Iterator[Rows]:
    header = reading.header
    last_heading_line = header.rows[-1][0] if header.height else 0
    headings, width = [cells for _, cells in header.rows], len(header.columns)
    # These rule out nearly every row as blank or a header, so that few are looked at whole.
    probes = [column.index for column in list(reading.roles)[:2]] + [0]
    for block in header.sheet.blocks(needed):
        rows = block.after(last_heading_line)
        is_kept = np.ones(len(rows), np.bool_)
        odd = np.flatnonzero(_may_be_skipped(rows, probes, headings) | _may_overflow(rows, width))
        for at, (line, row) in zip(odd.tolist(), rows.take(odd).numbered(), strict=True):
            if not "".join(row).strip():
                is_kept[at] = False
                collector.blank_rows += 1
            elif list(map(str.strip, row)) in headings:
                is_kept[at] = False
                collector.note("The header comes again further down, where it was skipped.")
            elif _reorders(row, headings):
                message = "The header comes again with its columns in another order. Give all rows one order."
                raise collector.located(InvalidInput("invalid_row", message), line)
            elif header.sheet.is_text and (extra := "".join(row[width:]).strip()):
                message = (
                    f"{quoted(extra)} is past the header's last column. "
                    "Quote any cell that holds the separator."
                )
                raise collector.located(InvalidInput("invalid_row", message), line)
        yield rows.where(is_kept)


def _reorders(row: list[str], headings: list[list[str]]) -> bool:
    """Numbers under numbered headings may be a vote."""
    cells = sorted(map(str.strip, row))
    return any(cells == sorted(one) for one in headings) and not any(map(is_number, cells))


def _may_be_skipped(rows: Rows, probes: Sequence[int], headings: list[list[str]]) -> Bools:
    """Whether each row has only blanks or headings in these columns."""
    words = {"", *chain.from_iterable(headings)}
    found = np.ones(len(rows), np.bool_)
    for column in probes:
        if found.any():
            found[found] = rows.where(found).test(column, lambda cell: cell.strip() in words)
    return found


def _may_overflow(rows: Rows, width: int) -> Bools:
    """Whether each row may be too long. A separator at the end of a row is common, and adds only a blank."""
    found = rows.widths > width
    if found.any():
        found = (rows.widths > width + 1) | rows.test(width, bool)
    return found


def _without_totals(rows: Rows, header: Header, collector: VoteCollector) -> Rows:
    [(last_line, last)] = rows.take(slice(-1, None)).numbered()
    before = (cells for line, cells in header.body if line < last_line)
    if not is_totals(last[: len(header.columns)]) or any(map(is_totals, before)):
        return rows
    collector.note(f"{collector.unit} {last_line} holds totals, and was skipped.")
    return rows.take(slice(-1))


def _qualtrics_status(header: Header) -> list[Column]:
    """Returns the columns that tell a trial from a real response, even under a header cut to one row."""
    names = {folded(name): column for column in header.columns for name in (column.heading, column.code)}
    is_qualtrics = (
        any(column.code for column in header.columns) or {"startdate", "responseid"} <= names.keys()
    )
    return [names[name] for name in ("status", "distributionchannel") if is_qualtrics and name in names]


def _marks_trial(cell: str) -> bool:
    return cell.strip() in _TRIAL_CODES or not {"preview", "test", "spam"}.isdisjoint(folded(cell).split())
