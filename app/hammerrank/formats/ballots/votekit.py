"""A profile of rankings as VoteKit's `to_csv` writes it."""

import re
from collections.abc import Iterator

from hammerrank.errors import InvalidInput
from hammerrank.formats.ballots.syntax import Candidates, row_of_places
from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import Row, VoteCollector
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.tables.sheets import delimited_sheet
from hammerrank.formats.text import TextFile

_CANDIDATE = re.compile(r"\((.+?)(?::(?:str|int))?:([^:]+)\)", re.DOTALL)
"""`(name:code)`, or from VoteKit 3.5 `(name:type:code)`."""


def recognises(head: str) -> bool:
    return bool(re.match(r'"?VoteKit \w+Profile', head))


def read(text: TextFile, collector: VoteCollector) -> Iterator[Batch]:
    collector.set_election()
    rows, candidates = delimited_sheet(text, "csv").rows(), Candidates(collector)
    for line, cells in rows:
        if {"Ranking_1", "Weight"} <= set(cells):
            break
        with collector.at(line):
            for found in filter(None, map(_CANDIDATE.fullmatch, cells)):
                candidates.declare(found[2], found[1])
    else:
        message = "A VoteKit profile of rankings has the columns Ranking_1 and Weight. This file has not."
        raise InvalidInput("invalid_file", message)
    place_columns = [index for index, heading in enumerate(cells) if heading.startswith("Ranking_")]
    weight_column, width = cells.index("Weight"), max(cells.index("Weight"), place_columns[-1]) + 1

    def place_of(cell: str) -> list[int]:
        return [candidates[code.strip().strip("'\"")] for code in cell.strip("{} ").split(",")]

    places, weights = Lookup(place_of), Lookup(collector.weight)

    def row_of(cells: list[str]) -> Row:
        if not any(cells):
            return Row([])
        if len(cells) < width:
            raise InvalidInput("invalid_row", "The row ends before its weight.")
        ranked = [places[cells[column]] for column in place_columns]
        return row_of_places(ranked, weights[cells[weight_column]])

    return collector.parse(rows, row_of)
