"""Finds games whose two sides share a cell, by looking for games in the table with that column cut in two."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.both_sides import halves, mark_in
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header
from hammerrank.formats.tables.recognition.pairs import find_pairs
from hammerrank.formats.tables.recognition.proposal import Proposal, only_if
from hammerrank.formats.tables.recognition.sides import are_rivals
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.words import VOTER

_MOST_COLUMNS = 30
_SEPARATORS = ("vs", "dash", "/", "_")
"""The others more often part a ranking."""


def find_both_sides(header: Header, columns: Sequence[Column], forced: bool) -> Iterator[Proposal]:
    """Only `vs` is evidence that the names are rivals: a dash may as well join a route's ends."""
    for column in (column for column in columns[:_MOST_COLUMNS] if column.is_text):
        if not (separator := next((name for name in _SEPARATORS if mark_in(column, name)), None)):
            continue
        sides = halves(column, separator)
        if not (sides[0].is_text and (separator == "vs" or are_rivals(*sides))):
            continue
        others = [other for other in columns if other is not column]
        assumption = f"each cell under {quoted(column.name)} names the two sides"
        found = [p for p in find_pairs(header, [*sides, *others], forced) if p.reading.sides == list(sides)]
        judges = list(filter(_numbers_a_side, others))
        if judges and all(proposal.doubt for proposal in found):
            reading = TableReading.of(header, sides=[column], winner=judges)
            yield only_if(f"{assumption}, and each judge's 1 or 2 the one that won", reading)
            continue
        for proposal in found:
            rest = {c: role for c, role in proposal.reading.roles.items() if role != "side"}
            reading = replace(proposal.reading, roles={column: "sides"} | rest)
            roles = ", ".join(f"{quoted(c.name)} has the role {role}" for c, role in rest.items())
            is_certain = forced or (separator == "vs" and not proposal.doubt)
            yield only_if(f"{assumption}, and {roles}", reading, is_certain)


def _numbers_a_side(column: Column) -> bool:
    return column.says(VOTER) and {"1", "2"} <= column.answers.keys() and len(column.answers) <= 3
