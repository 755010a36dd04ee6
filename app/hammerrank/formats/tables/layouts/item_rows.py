"""A row for each judge and item."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np

from hammerrank.formats.batch import Batch
from hammerrank.formats.tables.body import Body
from hammerrank.formats.tables.columns import Column, share
from hammerrank.formats.tables.layout import ONE, ROW_EXTRAS, Finder, Layout, Shape
from hammerrank.formats.tables.readers.groups import read_by_group
from hammerrank.formats.tables.readers.numbers import sort_keys
from hammerrank.formats.tables.readers.places import item_ids
from hammerrank.formats.tables.recognition.grid import Grid
from hammerrank.formats.tables.recognition.proposal import Proposal, Table
from hammerrank.formats.tables.recognition.row_groups import (
    Groups,
    grouping_roles,
    groupings,
    groups_by,
    name_columns,
)
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.words import ITEM, OUTCOME, RANK, SCORE, VOTER, WINNER

_MOST_COLUMNS, _FEW_COLUMNS, _GROUPS_TO_JUDGE, _MOST_RANK_COLUMNS = 30, 8, 200, 4


def _grid_by_group(groups: Groups, numbers: Column, items: int = 0) -> Grid:
    spread = groups[:: len(groups) // _GROUPS_TO_JUDGE + 1]
    return Grid.of_rows([numbers.values[rows] for rows in spread], items)


def _find(table: Table) -> Iterator[Proposal]:
    columns = [column for column in table.columns if column.answers][:_MOST_COLUMNS]
    if len(columns) < 3:
        return
    numeric = [column for column in columns if column.is_numeric and not column.is_bookkeeping]
    ranks = _rank_columns(numeric, len(columns))
    ranked = [one for rank in ranks if (one := _ranked(table, rank, [c for c in columns if c is not rank]))]
    if not table.header.height:
        yield from _scored_runs(table, columns)
    yield from ranked
    if all(proposal.doubt for proposal in ranked):
        yield from _scored(table, columns)
        yield from _won_or_lost(table, columns)


def _rank_columns(numeric: list[Column], width: int) -> list[Column]:
    """Those headed as ranks, or in a narrow table any that count from 1."""
    worded = [column for column in numeric if column.says(RANK)]
    if worded := [column for column in worded if _is_the_rank(column)] or worded:
        return worded if len(worded) <= _MOST_RANK_COLUMNS else []
    if width > _FEW_COLUMNS or len(numeric) > 3:
        return []
    return [c for c in numeric if c.numbers.min(initial=2) == 1 and not c.may_be_bookkeeping]


def _is_the_rank(column: Column) -> bool:
    return column.is_headed(RANK, ITEM | VOTER | {"order", "finishing", "vote", "choice"})


def _ranked(table: Table, rank: Column, others: list[Column]) -> Proposal | None:
    fitting = _groupings_and_names(rank, others)
    if not fitting:
        return None

    def merit(found: tuple[tuple[Column, ...], Column]) -> tuple[int, ...]:
        grouping, name = found
        has_voter = any(column.is_named(VOTER) for column in grouping)
        by_words = (name.says(ITEM), name.is_named(ITEM))
        return has_voter, not name.is_numeric, _stands_together(grouping[0]), *by_words

    best = [found for found in fitting if merit(found) == max(map(merit, fitting))]
    grouping, name = max(best, key=lambda found: sum(map(len, found[1].answers)))
    is_alone = all(_match(name, other) and _match(grouping[-1], its[-1]) for its, other in best)
    grouping = (*grouping, *_parting(grouping, rank, [column for column in others if column is not name]))
    roles = grouping_roles(grouping)
    # Without a judge, many equal ranks suggest a group that holds several rankings, as a year does leagues.
    places = set(zip(rank.cells, *(column.cells for column in grouping), strict=True))
    is_one_each = "voter" in roles or len(places) >= 0.7 * len(rank.cells)
    is_evident = (
        is_one_each and _says_a_result(rank, grouping, others) and _fits_scores(rank, grouping, others)
    )
    is_certain = is_alone and (table.is_asked_for or is_evident)
    return table.propose(is_certain, _title(rank), name=[name], rank=[rank], **roles)


def _title(numbers: Column) -> str:
    return "" if numbers.is_named(RANK | SCORE) else numbers.heading


def _says_a_result(rank: Column, grouping: Sequence[Column], others: list[Column]) -> bool:
    """`Race position` does beside `Race`, and `Jury rank` if it has no rival. `Grid position` does not."""
    if _is_the_rank(rank):
        return True
    is_alone = not any(column.is_numeric and column.says(RANK) for column in others)
    of_the_group = frozenset(word for column in grouping for word in column.words)
    return is_alone and (rank.says({"rank", "ranking"}) or rank.is_headed(RANK, of_the_group))


def _fits_scores(rank: Column, grouping: Sequence[Column], others: list[Column]) -> bool:
    """A position that has nothing to do with the score beside it may be a seat, or an order of serving."""
    groups = groups_by(grouping, len(rank.cells))
    places, agreements = _grid_by_group(groups, rank).values, []
    order = np.argsort(places, axis=1)
    for score in (column for column in others if column.is_numeric and column.is_named(SCORE)):
        steps = np.diff(np.take_along_axis(_grid_by_group(groups, score).values, order, 1))
        falls, rises = (steps < 0).sum(), (steps > 0).sum()
        agreements.append(max(falls, rises) >= 0.8 * (falls + rises))
    return not agreements or any(agreements)


def _groupings_and_names(rank: Column, others: list[Column]) -> list[tuple[tuple[Column, ...], Column]]:
    """The fewest columns that part the rows into rankings, each with a column that names what is ranked."""

    def names_in(grouping: Sequence[Column], groups: Groups) -> list[Column]:
        is_worded = len(grouping) == 1 and grouping[0].is_named(VOTER) and _is_the_rank(rank)
        if not (is_worded or _are_rankings(groups, rank)):
            return []
        names = name_columns(groups, [column for column in others if column not in grouping])
        may_agree = rank.says(RANK)  # otherwise a name that always has one number is its label
        return [name for name in names if (may_agree and name.is_text) or not _match(name, rank)]

    return [(by, name) for by, groups in groupings(others, names_in) for name in names_in(by, groups)]


def _parting(grouping: Sequence[Column], rank: Column, others: list[Column]) -> list[Column]:
    """The columns that part a few of the groups further, each into whole rankings, as a final round does."""
    groups, top, found = groups_by(grouping, len(rank.cells)), rank.numbers.min(), list[Column]()
    for column in others:
        parts = groups_by([*grouping, *found, column], len(rank.cells))
        whole = set(map(tuple, groups))
        new = [rows for rows in parts if tuple(rows) not in whole]
        if new and all(top in rank.values[rows] and (rank.values[rows] > top).any() for rows in new):
            groups, found = parts, [*found, column]
    return found


def _stands_together(column: Column) -> bool:
    """Whether the rows with the same cell follow each other, as those of one vote usually do."""
    return len(list(groupby(column.cells))) == len(set(column.cells))


def _are_rankings(groups: Groups, rank: Column) -> bool:
    if len(rank.answers) < 2 or max(map(len, groups)) > 4 * max(rank.numbers.max(), 25):
        return False
    grid = _grid_by_group(groups, rank)
    if grid.starts_at_zero():
        grid = Grid(grid.values + 1, grid.items)
    steps = np.diff(grid.rows)
    is_spread = (steps > 0).sum() > (steps == 0).sum() and grid.share(Grid.orderly) >= 0.8
    return bool(grid.share(Grid.strict) >= 0.8 or (is_spread and grid.share(Grid.strict) > 0))


def _match(first: Column, second: Column) -> bool:
    """Whether one is the other under different labels, as an id and a name are."""
    return (
        len(set(zip(first.cells, second.cells, strict=True)))
        == len(set(first.cells))
        == len(set(second.cells))
    )


def _scored(table: Table, columns: list[Column]) -> Iterator[Proposal]:
    voters = [column for column in columns if column.is_named(VOTER)][:1]
    for score in (c for c in columns if voters and c.is_numeric and c.is_named(SCORE)):
        others = [column for column in columns if column not in (score, *voters)]
        names = name_columns(groups_by(voters, len(score.cells)), others)
        if names and 2 * len(voters[0].answers) <= len(score.cells):
            name = max(names, key=lambda column: (column.is_text, column.is_named(ITEM)))
            yield table.propose(table.is_asked_for, _title(score), name=[name], score=[score], voter=voters)


def _won_or_lost(table: Table, columns: list[Column]) -> Iterator[Proposal]:
    """Each game or choice may have a row for each item, with a 1 for the winner and a 0 for the others."""
    for result in (c for c in columns if c.is_named(OUTCOME | WINNER) and c.answers.keys() == {"0", "1"}):
        others = [column for column in columns if column is not result]
        for grouping, groups in groupings(others, partial(_have_one_winner, result))[:1]:
            if names := name_columns(groups, [column for column in others if column not in grouping]):
                name = max(names, key=lambda column: (column.is_text, column.is_named(ITEM)))
                yield table.propose(False, "", name=[name], score=[result], **grouping_roles(grouping))


def _have_one_winner(result: Column, _: Sequence[Column], groups: Groups) -> bool:
    return share(len(rows) > 1 and result.values[rows].sum() == 1 for rows in groups) >= 0.9


def _scored_runs(table: Table, columns: list[Column]) -> Iterator[Proposal]:
    """With no header, a run of rows whose numbers fall may be one voter's list with its scores."""
    for score in [column for column in columns if column.is_numeric][:_MOST_RANK_COLUMNS]:
        others = [column for column in columns if column is not score]
        for grouping, groups in groupings(others, partial(_are_falling_runs, score))[:1]:
            if names := name_columns(groups, [column for column in others if column not in grouping])[:1]:
                yield table.propose(False, name=names, score=[score], round=grouping)


def _are_falling_runs(score: Column, _: Sequence[Column], groups: Groups) -> bool:
    steps = (np.diff(score.values[rows]) for rows in groups)
    are_runs = all(rows[-1] - rows[0] < len(rows) for rows in groups)
    return are_runs and all((one <= 0).all() and one.any() for one in steps if len(one))


def _grid(reading: TableReading) -> Grid:
    name, numbers = reading.having("name", "rank", "score")
    groups = groups_by(reading.having("voter", "round", "question"), len(name.cells))
    return _grid_by_group(groups, numbers, len(name.answers))


def _read(body: Body) -> Iterator[Batch]:
    names, numbers = body.reading.having("name"), body.reading.having("rank", "score")
    ids, keys = item_ids(body.collector), sort_keys(body)
    return read_by_group(body, lambda chunk: (chunk.read(keys, numbers, float), chunk.read(ids, names)))


LAYOUT = Layout(
    [
        Shape("{rank} is the place of {name}", name=ONE, rank=ONE),
        Shape("the {name} with the higher {score} is preferred", name=ONE, score=ONE),
    ],
    [Finder(_find, needs_header=False)],
    _read,
    grid=_grid,
    extras=ROW_EXTRAS | {"round"},
    unasked=(),
    is_implied_by=lambda options: options.cells == "scores",
)
