"""Finds tables whose votes span rows: a row for each judge and item, or a column for each judge."""

from collections.abc import Iterator, Sequence
from itertools import combinations, groupby

import numpy as np

from hammerrank.formats.phrases import quoted, some_of
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header
from hammerrank.formats.tables.recognition.grid import Grid
from hammerrank.formats.tables.recognition.item_columns import counts_rows
from hammerrank.formats.tables.recognition.proposal import Proposal, only_if, overlap, rows_of, share
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.words import (
    ITEM,
    QUESTION,
    RANK,
    SCORE,
    TOTAL,
    VOTER,
    is_bookkeeping,
    is_headed,
    is_named,
    may_be_bookkeeping,
)
from hammerrank.option_names import option

Groups = list[list[int]]

_MOST_COLUMNS, _FEW_COLUMNS, _GROUPS_TO_JUDGE, _MOST_RANK_COLUMNS = 30, 8, 200, 4


def groups_by(columns: Sequence[Column], rows: int) -> Groups:
    """The rows that have the same cells in these columns."""
    groups: dict[tuple[str, ...], list[int]] = {}
    for row, key in enumerate(
        zip(*(column.cells for column in columns), strict=True) if columns else [()] * rows
    ):
        groups.setdefault(key, []).append(row)
    return list(groups.values())


def grid_by_group(groups: Groups, numbers: Column, items: int) -> Grid:
    groups = groups[:_GROUPS_TO_JUDGE]
    values = np.full((len(groups), max([2, *map(len, groups)])), np.nan)
    for index, rows in enumerate(groups):
        values[index, : len(rows)] = numbers.values[rows]
    return Grid(values, max(items, values.shape[1]))


def find_item_rows(header: Header, columns: Sequence[Column], forced: bool) -> Iterator[Proposal]:
    columns = [column for column in columns if column.answers][:_MOST_COLUMNS]
    numeric = [column for column in columns if column.is_numeric and not is_bookkeeping(column.heading)]
    worded = [column for column in numeric if RANK & set(column.words)]
    worded = [column for column in worded if _is_the_rank(column)] or worded
    if len(columns) < 3 or len(worded) > _MOST_RANK_COLUMNS:
        return
    from_one = [column for column in numeric if column.numbers.min(initial=1) >= 1]
    proposals = [
        proposal
        for rank in worded or (from_one if len(columns) <= _FEW_COLUMNS and len(numeric) <= 3 else [])
        if (proposal := _ranked_rows(header, rank, [c for c in columns if c is not rank], forced))
    ]
    yield from proposals or _scored_rows(header, columns, forced)


def _is_the_rank(column: Column) -> bool:
    return is_headed(column.heading, RANK, ITEM | VOTER | {"order", "finishing", "vote", "choice"})


def _ranked_rows(header: Header, rank: Column, others: list[Column], forced: bool) -> Proposal | None:
    fitting = _groupings_and_names(rank, others)
    if not fitting:
        return None

    def merit(found: tuple[tuple[Column, ...], Column]) -> tuple[int, ...]:
        grouping, name = found
        has_voter = any(is_named(column.heading, VOTER) for column in grouping)
        by_words = (bool(ITEM & set(name.words)), is_named(name.heading, ITEM))
        return has_voter, not name.is_numeric, _stands_together(grouping[0]), *by_words

    best = [found for found in fitting if merit(found) == max(map(merit, fitting))]
    grouping, name = max(best, key=lambda found: sum(map(len, found[1].answers)))
    is_alone = all(_match(name, other) and _match(grouping[-1], its[-1]) for its, other in best)
    reading = _rows_reading(header, grouping, name, "rank", rank)
    assumption = (
        f"the rows with the same {' and '.join(quoted(c.name) for c in grouping)} are one vote, in which "
        f"{quoted(rank.name)} is the place of {quoted(name.name)}"
    )
    # Without a judge, many equal ranks suggest a group that holds several rankings, as a year does leagues.
    places = set(zip(rank.cells, *(column.cells for column in grouping), strict=True))
    is_one_each = reading.having("voter") or len(places) >= 0.7 * len(rank.cells)
    return only_if(assumption, reading, is_alone and (forced or bool(is_one_each and _is_the_rank(rank))))


def _rows_reading(
    header: Header, grouping: Sequence[Column], name: Column, role: str, numbers: Column
) -> TableReading:
    roles = {name: "name", numbers: role}
    for column in grouping:
        is_voter = "voter" not in roles.values() and is_named(column.heading, VOTER)
        roles[column] = (
            "voter" if is_voter else "question" if column.heading.casefold() in QUESTION else "round"
        )
    return TableReading(header, roles, "" if is_named(numbers.heading, RANK | SCORE) else numbers.heading)


def _groupings_and_names(rank: Column, others: list[Column]) -> list[tuple[tuple[Column, ...], Column]]:
    """The fewest columns that part the rows into rankings, each with a column that names what is ranked."""
    rows, found = len(rank.cells), list[tuple[tuple[Column, ...], Column]]()
    repeating = [column for column in others if 2 * len(column.answers) <= rows + 1]
    repeating.sort(key=lambda column: not is_named(column.heading, VOTER))
    for size, candidates in ((1, repeating), (2, repeating[:_FEW_COLUMNS])):
        for grouping in combinations(candidates, size):
            groups = groups_by(grouping, rows)
            is_worded = size == 1 and is_named(grouping[0].heading, VOTER) and _is_the_rank(rank)
            if 1 < len(groups) <= (rows + 1) / 2 and (is_worded or _are_rankings(groups, rank)):
                names = _name_columns(groups, [column for column in others if column not in grouping], rank)
                found += [(grouping, name) for name in names]
        if found:
            break
    return found


def _stands_together(column: Column) -> bool:
    """Whether the rows with the same cell follow each other, as those of one vote usually do."""
    return len(list(groupby(column.cells))) == len(set(column.cells))


def _are_rankings(groups: Groups, rank: Column) -> bool:
    if len(rank.answers) < 2 or max(map(len, groups)) > 4 * max(rank.numbers.max(), 25):
        return False
    grid = grid_by_group(groups, rank, 0)
    if grid.starts_at_zero():
        grid = Grid(grid.values + 1, grid.items)
    steps = np.diff(grid.rows)
    is_spread = (steps > 0).sum() > (steps == 0).sum() and grid.share(Grid.orderly) >= 0.8
    return bool(grid.share(Grid.strict) >= 0.8 or (is_spread and grid.share(Grid.strict) > 0))


def _name_columns(groups: Groups, candidates: list[Column], rank: Column) -> list[Column]:
    """Those whose cells come again from vote to vote, but not within one."""
    return [
        column
        for column in candidates
        if (column.is_text or (column.is_numeric and (ITEM | {"id"}) & set(column.words)))
        and 2 - (len(groups) < _FEW_COLUMNS) < len(column.answers) <= 0.8 * len(column.cells)
        and sum(len({column.cells[row] for row in rows}) for rows in groups) >= 0.97 * len(column.cells)
        and not (column.is_numeric and _match(column, rank))
    ]


def _match(first: Column, second: Column) -> bool:
    """Whether one is the other under different labels, as an id and a name are."""
    return (
        len(set(zip(first.cells, second.cells, strict=True)))
        == len(set(first.cells))
        == len(set(second.cells))
    )


def _scored_rows(header: Header, columns: list[Column], forced: bool) -> Iterator[Proposal]:
    voters = [column for column in columns if is_named(column.heading, VOTER)][:1]
    for score in (c for c in columns if voters and c.is_numeric and is_named(c.heading, SCORE)):
        others = [column for column in columns if column not in (score, *voters)]
        names = _name_columns(groups_by(voters, len(score.cells)), others, score)
        if names and 2 * len(voters[0].answers) <= len(score.cells):
            name = max(names, key=lambda column: (column.is_text, is_named(column.heading, ITEM)))
            assumption = (
                f"each {quoted(voters[0].name)} prefers the {quoted(name.name)} "
                f"with the higher {quoted(score.name)}"
            )
            yield only_if(assumption, _rows_reading(header, voters, name, "score", score), forced)


def find_judge_columns(header: Header, columns: Sequence[Column], forced: bool) -> list[Proposal]:
    rows = len(columns[0].cells)
    names = [c for c in columns if c.is_text and len(c.answers) == c.answers.total() == rows]
    if not names or rows < 2 or (header.sheet.is_longer_than_sample and not forced):
        return []
    name = max(names, key=lambda column: bool(ITEM & set(column.words)))
    numeric = [c for c in columns if c.is_numeric and c.label and not _is_summary(c)]
    are_named = len(numeric) > 1 and all(VOTER & set(column.words) for column in numeric)
    judges = numeric if forced or are_named else [c for c in numeric if _holds_places(c.values)]
    if len(judges) < 2 - forced:
        return []
    reading = TableReading.of(header, name=[name], judge=judges)
    down = Grid(np.array([judge.values for judge in judges]), rows)
    if forced or are_named:
        return [Proposal(reading)]
    # A column that only numbers the rows looks just like a judge who agrees with their order.
    counters = [
        j for j in judges if counts_rows(j, 2) and (rows > 5 or j.index < name.index < judges[1].index)
    ]
    is_strict = down.share(Grid.strict) * len(judges) >= max(len(counters) + 1, len(judges) / 3)
    if rows < 3 or not is_strict or not down.has_ranks():
        return []
    across = Grid.of(judges)
    if across.has_ranks() and across.share(Grid.perfect) >= down.share(Grid.perfect):
        is_voters = (
            is_bookkeeping(name.heading) or is_named(name.heading, VOTER) or may_be_bookkeeping(name.heading)
        )
        if is_voters or across.share(Grid.perfect) > down.share(Grid.perfect):
            return []
        doubt = (
            f"Both the rows and the columns hold rankings. Add {option('format', 'item-columns')} "
            f"if each row is a vote, or {option('format', 'judge-columns')} if each column is."
        )
        return [Proposal(reading, None if is_named(name.heading, ITEM) else doubt)]
    is_set_apart = len(counters) != 1 or bool(
        set(counters[0].words) & set(judges[counters[0] is judges[0]].words)
    )
    is_named_once = len(names) == 1 or [column for column in names if ITEM & set(column.words)] == [name]
    is_certain = len(numeric) - len(judges) <= (len(judges) - 1) // 2 and is_named_once and is_set_apart
    assumption = (
        f"each of {some_of([judge.name for judge in judges])} is one judge's ranking of {quoted(name.name)}"
    )
    return [only_if(assumption, reading, is_certain)]


def _is_summary(column: Column) -> bool:
    words = set(column.words)
    is_sum = any(map(TOTAL.fullmatch, words)) or bool(words & {"overall", "final", "consensus"})
    return (
        is_sum
        or is_named(column.heading, RANK)
        or is_bookkeeping(column.heading)
        or may_be_bookkeeping(column.heading)
    )


def _holds_places(values: np.ndarray) -> bool:
    given = values[~np.isnan(values)]
    return (
        len(set(given.tolist())) > 1
        and given.min() >= 1
        and given.max() <= len(values)
        and not (given % 0.5).any()
    )


def find_list_columns(header: Header, columns: Sequence[Column], forced: bool) -> list[Proposal]:
    """Each column lists the same names once, and the rows are no rankings, since they repeat names."""
    lists = [c for c in columns if c.is_text and 2 < len(c.answers) >= 0.95 * c.answers.total()]
    if not forced:
        sample = lists[:_FEW_COLUMNS]
        lists = [c for c in lists if any(overlap(c, other) >= 0.5 for other in sample if other is not c)]
    if len(lists) < 2 - forced:
        return []
    reading, rows = TableReading.of(header, list=lists), rows_of(lists)
    numbers = [column for column in columns if column.is_numeric]
    is_counted = len(numbers) == 1 and counts_rows(numbers[0], 2) and not SCORE & set(numbers[0].words)
    is_headed = all(column.heading and column.heading not in lists[0].answers for column in lists)
    repeats, agree = (
        share(map(test, rows)) for test in (lambda r: len(set(r)) < len(r), lambda r: len(set(r)) == 1)
    )
    if not forced and not (is_headed and repeats and agree < 0.6):
        return []
    is_certain = forced or is_counted or (len(lists) > 2 and len(lists) == len(columns))
    assumption = (
        f"each of {some_of([column.name for column in lists])} is one judge's ranking, from the top down"
    )
    return [only_if(assumption, reading, is_certain)]
