"""Finds columns whose cells each hold a whole ranking, such as `B;A;C;`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from hammerrank.errors import InvalidInput
from hammerrank.formats.lists.doubts import changes_order
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.cells import is_number, is_stamp
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header
from hammerrank.formats.tables.readers.places import bracketed_places
from hammerrank.formats.tables.recognition.proposal import Proposal, only_if, share, without_repeats
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.words import asks_for_order, folded, is_bookkeeping

_MARKS = {"brackets": "", ">": ">", ";": ";", "|": "|", ",": ",", "space": " "}
_BOUND = re.compile(r"(^|[;(])\s*[<>]|[<>]=")
"""As in `>4 cm`, which is a measure."""
_CELLS_TO_JUDGE = 200


def find_ranking_cells(header: Header, columns: Sequence[Column], forced: bool) -> Iterator[Proposal]:
    headings = {column.heading for column in columns} - {""}
    if any(not headings.isdisjoint(column.cells[:2]) for column in columns):
        return  # the headings are items themselves, so this is a list
    for column in columns:
        is_asked = asks_for_order(column.heading)
        if not column.heading or (is_bookkeeping(column.heading) and not is_asked):
            continue
        if (separator := separator_in(column)) and (
            (is_certain := _is_ranking(column, separator, is_asked)) is not None
        ):
            reading = replace(TableReading.of(header, column.heading, ranking=[column]), separator=separator)
            assumption = f"each cell of {quoted(column.name)} is a ranking, and not a set of ticked boxes"
            yield only_if(assumption, reading, is_certain or forced)


def separator_in(column: Column) -> str | None:
    cells = list(islice(column.answers, _CELLS_TO_JUDGE))
    if cells and all(cell[0] in "([" and cell[-1] in ")]" and _names(cell, "brackets") for cell in cells[:5]):
        return "brackets"
    for separator, mark in _MARKS.items():
        split = [
            cell
            for cell in cells
            if mark and mark in cell.replace("\xa0", " ") and not is_number(cell) and not is_stamp(cell)
        ]
        if split and 2 * len(split) >= len(cells):
            return separator
    return None


def _names(cell: str, separator: str) -> list[str]:
    if separator != "brackets":
        text = cell.replace("->", ">").replace("=", ">") if separator == ">" else cell
        return list(filter(None, map(str.strip, folded(text).split(_MARKS[separator]))))
    try:
        return list(chain.from_iterable(bracketed_places(cell)))
    except InvalidInput:
        return []


def _is_ranking(column: Column, separator: str, is_asked: bool) -> bool | None:
    """False if it may be: tick boxes give such cells too, but always in one order."""
    cells = list(islice(column.answers, _CELLS_TO_JUDGE))
    rows = [row for cell in cells if len(row := _names(cell, separator)) > 1]
    names, heading = set(chain.from_iterable(rows)), set(_names(column.heading, separator))
    first = column.cells[0]
    is_under_header = first not in column.answers or not names.isdisjoint(_names(first, separator))
    is_a_vote = len(heading) > 1 and separator in ">;|" and not is_asked and "?" not in column.heading
    if (
        2 * len(rows) < len(cells)
        or not rows
        or is_a_vote
        or not is_under_header
        or (heading and heading <= names)
    ):
        return None
    if without_repeats(rows) < 0.8 or share(map(_BOUND.search, cells)) > 0.1:
        return None
    is_tiny = column.answers.total() < 4
    recurs = len(names) <= 0.8 * sum(map(len, rows)) or is_tiny
    is_whole = share(len(row) == len(names) for row in rows) >= 0.9 and len(rows) == len(cells)
    varies = changes_order(rows)
    if (is_whole and varies) or (recurs and separator == ">" and (varies or is_asked)):
        return True
    if separator in (",", "space", "brackets", "|"):  # prose, addresses and tags have these
        if separator == "space" and len(names) > 0.5 * sum(map(len, rows)):
            return None
        return (varies or is_whole or is_tiny) if is_asked and recurs else None
    if is_asked and (is_whole or (recurs and varies)):
        return True
    return False if recurs and column.answers.total() > 1 else None
