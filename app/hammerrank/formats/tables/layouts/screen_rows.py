"""Best-worst (MaxDiff) answers with a row for each item of each screen, or as a design matrix."""

from collections.abc import Iterator, Sequence

import numpy as np

from hammerrank.engine.arrays import Bools, Floats, Ints
from hammerrank.formats.batch import Batch
from hammerrank.formats.tables.body import Body, Chunk
from hammerrank.formats.tables.cells import is_missing
from hammerrank.formats.tables.columns import Column, share
from hammerrank.formats.tables.layout import ONE, ROW_EXTRAS, SEVERAL, Finder, Layout, Shape
from hammerrank.formats.tables.readers.groups import read_by_group
from hammerrank.formats.tables.readers.numbers import BEST_KEY, NEITHER_KEY, WORST_KEY, number_in
from hammerrank.formats.tables.readers.places import flag, item_ids
from hammerrank.formats.tables.recognition.proposal import Proposal, Table
from hammerrank.formats.tables.recognition.row_groups import Groups, grouping_roles, groupings, name_columns
from hammerrank.formats.tables.words import BEST, ITEM, OUTCOME, WORST

_FEWEST_ROWS, _GROUPS_TO_JUDGE = 3, 200


def _find(table: Table) -> Iterator[Proposal]:
    """Finds groups of rows with a best and a worst."""
    if len(table.columns[0].cells) < _FEWEST_ROWS:
        return
    signed = [column for column in table.columns if column.answers and column.holds_only({-1, 0, 1})]
    flags = [column for column in signed if column.holds_only({0, 1})]
    best, worst, chosen = _headed_flags(flags)
    others = [column for column in table.columns if column.answers and column not in signed]
    if best and worst and best != worst:
        yield from _named(table, others, best[0].values - worst[0].values, best=best, worst=worst)
    elif chosen and len(signed) > 3:
        yield from _designed(table, others, [column for column in signed if column not in chosen], chosen[0])
    elif len(values := [column for column in signed if column not in flags]) == 1:
        yield from _named(table, others, values[0].values, score=values)


def _headed_flags(flags: list[Column]) -> tuple[list[Column], list[Column], list[Column]]:
    """The first that marks the best, the first that marks the worst, and those that mark a chosen row."""
    best, worst = ([c for c in flags if c.says(words)][:1] for words in (BEST, WORST))
    chosen = OUTCOME | {"y", "win", "response"}
    return best, worst, [c for c in flags if c.is_headed(chosen, frozenset({"coded"}))]


def _are_screens(groups: Groups, best: Bools, worst: Bools) -> bool:
    marks = [(best[rows].sum(), worst[rows].sum(), len(rows)) for rows in groups[:_GROUPS_TO_JUDGE]]
    are_whole = (one == other == 1 and size > 2 for one, other, size in marks if one or other)
    return all(max(one, other) <= 1 for one, other, _ in marks) and share(are_whole) >= 0.8


def _named(table: Table, others: list[Column], signs: Floats, **marks: list[Column]) -> Iterator[Proposal]:
    def names_in(grouping: Sequence[Column], groups: Groups) -> list[Column]:
        candidates = [column for column in others if column not in grouping]
        return name_columns(groups, candidates) if _are_screens(groups, signs == 1, signs == -1) else []

    for grouping, groups in groupings(others, names_in)[:1]:
        name = max(names_in(grouping, groups), key=lambda c: (c.is_text, c.says(ITEM)))
        yield table.propose(True, "", name=[name], **marks, **grouping_roles(grouping))


def _designed(table: Table, others: list[Column], picks: list[Column], chosen: Column) -> Iterator[Proposal]:
    signs = np.nan_to_num(np.column_stack([column.values for column in picks]))
    # An item left out as the reference would make some rows shorter, and could not be ranked.
    if not _is_design_row(signs).all() or len(set((signs != 0).sum(axis=1).tolist())) > 1:
        return
    keys, _ = _picks_of_design(signs, chosen.values == 1, _has_chosen_worst(picks, chosen))
    best, worst = keys[:, 0] == BEST_KEY, keys[:, 1] == WORST_KEY
    for grouping, _ in groupings(others, lambda _, groups: _are_screens(groups, best, worst))[:1]:
        yield table.propose(True, "", pick=picks, chosen=[chosen], **grouping_roles(grouping))


def _picks_of_design(signs: Floats, is_chosen: Bools, repeats_items: bool) -> tuple[Floats, Ints]:
    """Returns the keys and the positions of the 1 and the -1 in each row of a design matrix.

    A chosen 1 is the best. Where a screen has an item in several rows, a chosen -1 is the worst; else any is.
    """
    best = np.where(is_chosen, BEST_KEY, NEITHER_KEY)
    worst = np.where(is_chosen | (not repeats_items), WORST_KEY, NEITHER_KEY)
    is_there = np.column_stack([(signs == 1).any(axis=1), (signs == -1).any(axis=1)])
    positions = np.column_stack([(signs == 1).argmax(axis=1), (signs == -1).argmax(axis=1)])
    return np.where(is_there, np.column_stack([best, worst]), np.nan), positions


def _has_chosen_worst(picks: Sequence[Column], chosen: Column) -> bool:
    return any(((column.values == -1) & (chosen.values == 1)).any() for column in picks)


def _read(body: Body) -> Iterator[Batch]:
    reading, collector = body.reading, body.collector
    ids, picks, chosen = item_ids(collector), reading.having("pick"), reading.having("chosen")
    with collector.at(reading.header.line):
        declared = np.array([collector.items.find(column.label) for column in picks], np.int64)
    repeats_items = bool(picks) and _has_chosen_worst(picks, chosen[0])

    def flagged(chunk: Chunk) -> tuple[Floats, Ints]:
        best, worst = (chunk.read(_is_marked, reading.having(role), float) for role in ("best", "worst"))
        return NEITHER_KEY - best + worst, chunk.read(ids, reading.having("name"))

    def designed(chunk: Chunk) -> tuple[Floats, Ints]:
        signs = np.nan_to_num(chunk.read(number_in, picks, float))
        if len(bad := np.flatnonzero(~_is_design_row(signs))):
            message = "A row of a design has a 1, a -1 or one of each, and 0 for every other item."
            raise chunk.refusal(bad[0], "invalid_row", message)
        keys, positions = _picks_of_design(signs, chunk.read(_is_marked, chosen, bool).ravel(), repeats_items)
        return keys, declared[positions]

    return read_by_group(body, designed if picks else flagged, _once_each)


def _is_marked(cell: str) -> bool:
    return not is_missing(cell) and bool(flag(cell))


def _is_design_row(signs: Floats) -> Bools:
    ones, minus_ones = ((signs == sign).sum(axis=1) for sign in (1, -1))
    fits: Bools = (np.maximum(ones, minus_ones) == 1) & (ones + minus_ones == (signs != 0).sum(axis=1))
    return fits


def _once_each(owners: Ints, keys: Floats, items: Ints) -> Ints:
    """Keeps one entry for each item of a screen, its pick if it has one. A screen with no pick has none."""
    is_pick = np.isin(keys, (BEST_KEY, WORST_KEY))
    entries = np.flatnonzero(~np.isnan(keys) & np.isin(owners, owners[is_pick]))
    entries = entries[np.argsort(~is_pick[entries], kind="stable")]
    pairs = owners[entries] * (items.max(initial=0) + 2) + items[entries] + 1
    return entries[np.unique(pairs, return_index=True)[1]]


LAYOUT = Layout(
    [
        Shape("{best} and {worst} mark the best and the worst {name}", name=ONE, best=ONE, worst=ONE),
        Shape("{chosen} marks the chosen rows of a design matrix", pick=SEVERAL, chosen=ONE),
    ],
    [Finder(_find)],
    _read,
    {"purpose": "poll"},
    offers_some=True,
    cells=(),
    extras=ROW_EXTRAS | {"round"},
    unasked=(),
)
