"""Finds the columns that gather rows into votes, and the one that names each row's item."""

from collections.abc import Callable, Sequence
from itertools import combinations

from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.words import ITEM, QUESTION, VOTER

Groups = list[list[int]]

_MOST_COLUMNS, _FEW = 30, 8


def groups_by(columns: Sequence[Column], rows: int) -> Groups:
    """The rows that have the same cells in these columns."""
    groups: dict[tuple[str, ...], list[int]] = {}
    keys = zip(*(column.cells for column in columns), strict=True) if columns else [()] * rows
    for row, key in enumerate(keys):
        groups.setdefault(key, []).append(row)
    return list(groups.values())


def groupings(
    columns: Sequence[Column], fits: Callable[[Sequence[Column], Groups], object]
) -> list[tuple[tuple[Column, ...], Groups]]:
    """The fewest columns whose groups of rows fit, with those that have a voter first."""
    rows = len(columns[0].cells) if columns else 0
    repeating = [column for column in columns[:_MOST_COLUMNS] if 2 * len(column.answers) <= rows + 1]
    repeating.sort(key=lambda column: not column.is_named(VOTER))
    for size, candidates in ((1, repeating), (2, repeating[:_FEW])):
        tried = ((grouping, groups_by(grouping, rows)) for grouping in combinations(candidates, size))
        if found := [
            (by, groups) for by, groups in tried if 1 < len(groups) <= (rows + 1) / 2 and fits(by, groups)
        ]:
            return found
    return []


def grouping_roles(grouping: Sequence[Column]) -> dict[str, list[Column]]:
    """Returns the columns that tell votes apart, by their roles."""
    roles: dict[str, list[Column]] = {}
    for column in grouping:
        role = "question" if column.heading.casefold() in QUESTION else "round"
        is_voter = column.is_named(VOTER) or (len(grouping) > 1 and column.words == ("id",))
        roles.setdefault("voter" if is_voter and "voter" not in roles else role, []).append(column)
    return roles


def name_columns(groups: Groups, candidates: Sequence[Column]) -> list[Column]:
    """Those whose cells come again from vote to vote, but not within one."""
    fewest_names = 2 if len(groups) < _FEW else 3
    return [
        column
        for column in candidates
        if (column.says(ITEM | {"id"}) if column.is_numeric else not column.has_stamps)
        and fewest_names <= len(column.answers) <= 0.8 * len(column.cells)
        and sum(len({column.cells[row] for row in rows}) for rows in groups) >= 0.97 * len(column.cells)
    ]
