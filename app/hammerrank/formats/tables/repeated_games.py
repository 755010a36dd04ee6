"""Logs that give each game on several rows, such as one for each team's line-up."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from hammerrank.formats.collector import VoteCollector
from hammerrank.formats.phrases import count_of, quoted
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.rows import Rows
from hammerrank.formats.tables.table_reading import TableReading, parse_roles, with_role
from hammerrank.formats.ways import Unclear, Way

_FEWEST_GAMES = 10
_NEARLY_ALL = 0.9


def require_one_row_each(reading: TableReading) -> TableReading:
    """Asks if nearly every game stands on the same number of rows, one under the other."""
    rows = zip(*(column.cells for column in reading.roles), strict=True)
    lengths = [len(list(run)) for _, run in groupby(rows)]
    if len(lengths) < _FEWEST_GAMES or reading.having("round"):
        return reading
    [(usual, games)] = Counter(lengths).most_common(1)
    if usual == 1 or games < _NEARLY_ALL * len(lengths):
        return reading
    steady = [c for c in reading.header.columns if c not in reading.roles and _is_about_the_game(c, lengths)]
    stated = parse_roles(reading.options.columns, reading.header)
    if not steady or not stated.keys().isdisjoint(steady):
        return reading
    column = max(steady, key=lambda one: len(one.answers))
    ways = [
        Way(
            f"repeats with the same {quoted(column.name)} are one game",
            with_role(reading.options, column, "round"),
        ),
        Way("each row counts", with_role(reading.options, column, "ignored")),
    ]
    raise Unclear("ambiguous_rows", f"The same game stands on {usual} rows, again and again.", ways)


def _is_about_the_game(column: Column, lengths: list[int]) -> bool:
    """Whether it is the same on all of a game's rows, as an id or a date is."""
    cells = np.array(column.cells, object)
    firsts = cells[np.cumsum(lengths) - lengths]
    return bool(column.answers) and bool((cells == firsts.repeat(lengths)).all())


def first_rows_of_games(
    blocks: Iterable[Rows], reading: TableReading, collector: VoteCollector
) -> Iterator[Rows]:
    """Leaves out each row that equals the one above it in every column with a role."""
    columns = [column.index for column in reading.roles]
    above, skipped = np.full((1, len(columns)), None), 0
    for rows in filter(None, blocks):
        cells = np.array(rows.cells(columns).listed(), object).reshape(len(rows), len(columns))
        is_repeat = (cells == np.vstack([above, cells[:-1]])).all(axis=1)
        above, skipped = cells[-1:], skipped + int(is_repeat.sum())
        yield rows.where(~is_repeat)
    if skipped:
        collector.note(f"Skipped {count_of(skipped, 'row')} that gave a game again.")
