"""A column of 1 or 0 for each item and place, as in a voting machine's record."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.body import Body
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.layout import SEVERAL, Finder, Layout, Shape
from hammerrank.formats.tables.readers.numbers import ordered
from hammerrank.formats.tables.readers.places import flag
from hammerrank.formats.tables.recognition.proposal import Proposal, Table

_CLEAR_BALLOT = re.compile(
    r"(?i)Choice_\d+_\d+:(?P<contest>.*):(?P<place>\d{1,4}):[^:]*:(?P<item>[^:]+):[^:]*"
)
_ITEM_AND_PLACE = re.compile(r"(?P<contest>)(?P<item>.+?) ?\((?P<place>\d{1,4})\)")


def _bubble(column: Column) -> re.Match[str] | None:
    """Finds the contest, the item and the place in Clear Ballot's heading, or in one such as `Oak(2)`."""
    return _CLEAR_BALLOT.fullmatch(column.heading) or _ITEM_AND_PLACE.fullmatch(column.heading)


def _find(table: Table) -> Iterator[Proposal]:
    header, contests = table.header, dict[str, dict[Column, int]]()
    # Dominion names each column's contest in the row above.
    above = dict(enumerate(header.sheet.sample[header.first - 1][1])) if header.first else {}
    above = above if all(above.get(column.index) for column in table.columns[-2:]) else {}
    for column in table.columns:
        if (bubble := _bubble(column)) and set(column.answers) <= {"0", "1", "0.0", "1.0"}:
            contest = bubble["contest"] or above.get(column.index, column.title)
            contests.setdefault(contest, {})[column] = int(bubble["place"])
    for contest, places in contests.items():
        sizes = Counter(places.values())
        if len(sizes) > 1 and (table.is_asked_for or sizes[1] > 1):
            yield table.propose(True, contest, mark=places)


def _read(body: Body) -> Iterator[Batch]:
    columns, ids, places = body.reading.having("mark"), [], []
    with body.collector.at(body.reading.header.line):
        for column in columns:
            if not (bubble := _bubble(column)):
                message = f"Marks need a heading such as Oak(2), with a place, not {quoted(column.name)}."
                raise InvalidInput("invalid_setting", message)
            ids.append(body.collector.items.find(bubble["item"]))
            places.append(int(bubble["place"]))
    items = np.array(ids)
    return body.batches(lambda chunk: ordered(np.where(chunk.read(flag, columns), places, np.nan), items))


LAYOUT = Layout(
    [Shape("a 1 under {mark} puts that item in that place", mark=SEVERAL)],
    [Finder(_find, "question")],
    _read,
    {"purpose": "election", "unranked": "last"},
    cells=(),
)
