"""A column whose cells each hold a whole ranking, such as `B;A;C;`."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import weighted
from hammerrank.formats.items import NO_ITEM
from hammerrank.formats.lists import reader as lists
from hammerrank.formats.lists.doubts import changes_order
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.body import Body, Chunk
from hammerrank.formats.tables.cells import is_missing, is_no_answer, is_number, is_stamp
from hammerrank.formats.tables.columns import Column, share
from hammerrank.formats.tables.layout import ONE, Finder, Layout, Shape
from hammerrank.formats.tables.recognition.grid import says_worst_first
from hammerrank.formats.tables.recognition.proposal import Proposal, Table
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.words import asks_for_order, folded
from hammerrank.formats.ways import Unclear, Way

_MARKS = {">": ">", ";": ";", "|": "|", ",": ",", "space": " "}
_BOUND = re.compile(r"(^|[;(])\s*[<>]|[<>]=")
"""As in `>4 cm`, which is a measure."""
_TICKS = frozenset({"0", "1", "0.0", "1.0", "true", "false"})
_CELLS_TO_JUDGE = 200


def _find(table: Table) -> Iterator[Proposal]:
    headings = {column.heading for column in table.columns} - {""}
    if any(not headings.isdisjoint(column.cells[:2]) for column in table.columns):
        return  # the headings are items themselves, so this is a list
    for column in table.columns:
        is_asked = asks_for_order(column.heading)
        separator = column.heading and (is_asked or not column.is_bookkeeping) and _separator_in(column)
        if not separator or (not table.is_asked_for and _has_a_box_for_each_name(column, table.columns)):
            continue
        if (is_certain := _is_ranking(column, separator, is_asked)) is not None:
            reading = TableReading(table.header, {column: "ranking"}, column.heading, separator=separator)
            yield Proposal(reading, is_certain or table.is_asked_for)


def _find_beside_a_number(table: Table) -> Iterator[Proposal]:
    """With no header, `42|A > B` may be a count and a ranking, or an id and one."""
    numbers = [column for column in table.columns if column.is_numeric]
    if table.header.height or len(table.columns) != 2 or not numbers:
        return
    for column in table.columns:
        if (separator := _separator_in(column)) and _is_ranking(column, separator, is_asked=False):
            if not numbers[0].counts_rows(1):
                yield table.propose(False, ranking=[column], count=numbers)
            yield table.propose(False, ranking=[column])


def _separator_in(column: Column) -> str | None:
    cells = list(islice(column.answers, _CELLS_TO_JUDGE))
    are_bracketed = all(cell[0] in "([" and cell[-1] in ")]" for cell in cells[:5])
    if are_bracketed and any(_names(cell, "brackets") for cell in cells[:5]):
        return "brackets"
    texts = [cell.replace("\xa0", " ") for cell in cells if not is_number(cell) and not is_stamp(cell)]
    enough = max(len(cells) / 2, 1)
    return next(
        (name for name, mark in _MARKS.items() if sum(mark in text for text in texts) >= enough), None
    )


def _names(cell: str, separator: str) -> list[str]:
    if separator != "brackets":
        text = cell.replace("->", ">").replace("=", ">") if separator == ">" else cell
        return list(filter(None, map(str.strip, folded(text).split(_MARKS[separator]))))
    try:
        return list(chain.from_iterable(_bracketed_places(cell)))
    except InvalidInput:
        return []


def _has_a_box_for_each_name(column: Column, columns: Sequence[Column]) -> bool:
    """Whether 0/1 columns under its heading say which names a cell has. Ticks are stored as tapped."""
    boxes = [c for c in columns if c is not column and c.heading.startswith(column.heading)]
    return sum(bool(c.answers) and set(map(folded, c.answers)) <= _TICKS for c in boxes) > 1


def _is_ranking(column: Column, separator: str, is_asked: bool) -> bool | None:
    """False if it may be: tick boxes give such cells too, but always in one order."""
    cells = list(islice(column.answers, _CELLS_TO_JUDGE))
    rows = [row for cell in cells if len(row := _names(lists.split_count(cell)[0], separator)) > 1]
    names = set(chain.from_iterable(rows))
    if not rows or 2 * len(rows) < len(cells) or not _is_headed(column, separator, names, is_asked):
        return None
    seldom_repeat = share(len(set(row)) >= 0.9 * len(row) for row in rows) >= 0.8
    if not seldom_repeat or share(map(_BOUND.search, cells)) > 0.1:
        return None
    is_whole = share(len(row) == len(names) for row in rows) >= 0.9 and len(rows) == len(cells)
    varies = changes_order(rows)
    if is_whole and varies:
        return True
    mentions, is_tiny = sum(map(len, rows)), column.answers.total() < 4
    recurs = len(names) <= 0.8 * mentions or is_tiny
    if separator == "space" and len(names) > 0.5 * mentions:
        return None
    return _is_partial_ranking(column, separator, _Signs(is_asked, recurs, varies, is_whole, is_tiny))


class _Signs(NamedTuple):
    is_asked: bool
    recurs: bool
    varies: bool
    is_whole: bool
    is_tiny: bool


def _is_partial_ranking(column: Column, separator: str, signs: _Signs) -> bool | None:
    is_asked, recurs, varies, is_whole, is_tiny = signs
    if recurs and separator == ">" and (varies or is_asked):
        return True
    if separator in (",", "space", "brackets", "|"):  # prose, addresses and tags have these
        return (varies or is_whole or is_tiny) if is_asked and recurs else None
    if is_asked and (is_whole or (recurs and varies)):
        return True
    return False if recurs and column.answers.total() > 1 else None


def _is_headed(column: Column, separator: str, names: set[str], is_asked: bool) -> bool:
    """Whether the heading is no vote, and stands right over the first."""
    heading, first = set(_names(column.heading, separator)), column.cells[0]
    is_under_header = first not in column.answers or not names.isdisjoint(_names(first, separator))
    has_count = lists.split_count(column.heading)[0] != column.heading
    has_several_names = len(heading) > 1 and separator in ">;|"
    is_a_vote = (has_count or has_several_names) and not is_asked and "?" not in column.heading
    return is_under_header and not is_a_vote and not (heading and heading <= names)


def _complete(reading: TableReading) -> TableReading:
    if not reading.cells and (words := says_worst_first(reading.title)):
        ways = [
            Way("the last name in a cell is the best", {"cells": "scores"}),
            Way("the first name in a cell is the best", {"cells": "ranks"}),
        ]
        raise Unclear("ambiguous_cells", f"The question says {quoted(words)}.", ways)
    separator = reading.options.separator or _separator_in(reading.having("ranking")[0]) or ">"
    if separator in ("vs", "dash"):
        raise InvalidInput(
            "invalid_setting", f"The separator {separator} is for a column with the role sides."
        )
    return replace(reading, separator=separator)


def _bracketed_places(cell: str) -> list[list[str]]:
    """Reads places from a list as Python or JSON writes it, in which a set or a list is a tie."""
    text = re.sub(r"(?<=[(\[ ])(?:frozenset|set)(?=\()", "", cell.strip())
    try:
        # Only flat, short text reaches Python's parser, which would warn of a stray backslash.
        value = ast.literal_eval(text) if len(text) < 100_000 and _is_literal(text) else None
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        value = None
    if isinstance(value, list | tuple):
        places = [sorted(p, key=str) if isinstance(p, list | tuple | set | dict) else [p] for p in value]
        if all(type(name) in (str, int) for place in places for name in place):
            return [list(map(str, place)) for place in places]
    raise InvalidInput("invalid_cell", f"{quoted(cell)} is not a list of names in brackets.")


def _is_literal(text: str) -> bool:
    strings = r"""'(?:[^'\\]|\\['"\\ux])*+'|"(?:[^"\\]|\\['"\\ux])*+\""""
    return bool(re.fullmatch(r"[\[\](){},\s\d]*", re.sub(strings, "", text)))


def _read(body: Body) -> Iterator[Batch]:
    collector, [column], separator = body.collector, body.reading.having("ranking"), body.reading.separator
    ids = Lookup(lambda name: NO_ITEM if is_no_answer(name) else collector.items.find(name))
    mark = " " if separator == "space" else separator or ";"
    has_counts = lists.may_have_counts("\n".join(column.answers))

    def split_votes(chunk: Chunk) -> Votes:
        lines = Lookup(lambda cell: "\n" if is_missing(cell) else " ".join(cell.split()) + "\n")
        block = "".join(map(lines.__getitem__, chunk.cells(column)))
        if mark == ">":
            block = block.replace("->", ">")
        counts = None
        if has_counts and "*" in block:
            block, counts = lists.without_counts(block, chunk.lines, collector)
        votes = lists.votes_from_cells(lists.split_block(block, mark), mark, ids, chunk.lines, collector)
        return votes if counts is None else weighted(votes, counts)

    def places_in(cell: str) -> list[list[int]]:
        return [] if is_missing(cell) else [[ids[name] for name in tied] for tied in _bracketed_places(cell)]

    def bracketed_votes(chunk: Chunk) -> Votes:
        return Votes.from_places(chunk.read(places_in, [column], object).ravel())

    votes_of = bracketed_votes if separator == "brackets" else split_votes
    if body.reading.cells != "scores":
        return body.batches(votes_of)
    collector.note("The last name in each cell was read as the best.")
    return body.batches(lambda chunk: _last_first(votes_of(chunk)))


def _last_first(votes: Votes) -> Votes:
    order = np.lexsort((-votes.places, votes.owners))
    return replace(votes, items=votes.items[order], places=votes.places.max(initial=0) - votes.places[order])


LAYOUT = Layout(
    [Shape("each cell of {ranking} is a ranking, and not a set of ticked boxes", ranking=ONE)],
    [Finder(_find, "question"), Finder(_find_beside_a_number, "fallback", needs_header=False)],
    _read,
    {"purpose": "poll"},
    cells=("ranks", "scores"),
    complete=_complete,
)
