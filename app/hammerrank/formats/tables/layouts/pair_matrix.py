"""A matrix of wins: a square table whose rows are named as its columns."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hammerrank.engine.arrays import Floats
from hammerrank.formats.batch import Batch
from hammerrank.formats.tables.body import Body
from hammerrank.formats.tables.layout import ONE, SEVERAL, Finder, Layout, Shape
from hammerrank.formats.tables.readers import pair_counts
from hammerrank.formats.tables.recognition.grid import Grid
from hammerrank.formats.tables.recognition.proposal import Proposal, Table
from hammerrank.formats.tables.words import ITEM, LOSER, TOTAL, folded


def _find(table: Table) -> list[Proposal]:
    columns = table.columns
    if not 1 < len(columns[0].cells) <= len(columns):
        return []
    by_label = {folded(c.label): c for c in columns if c.label and not TOTAL.fullmatch(c.label)}
    name = next((column for column in columns if folded(column.cells[0]) in by_label), columns[0])
    labels = [folded(cell) for cell in name.cells]
    if len(set(labels)) < len(labels) or not all(by_label.get(label, name) is not name for label in labels):
        return []
    square = [by_label[label] for label in labels]
    is_cut_short = table.header.sheet.is_longer_than_sample
    opponents = [c for c in by_label.values() if c in square or (is_cut_short and c is not name)]
    proposal = table.propose(name=[name], opponent=opponents)
    if table.is_asked_for:
        return [proposal]
    wins = np.array([list(map(pair_counts.share_in, column.cells)) for column in square], np.float64).T
    return [] if np.isnan(wins).all() else [_judged(proposal, wins)]


def _judged(proposal: Proposal, wins: Floats) -> Proposal:
    diagonal = np.nan_to_num(wins.diagonal().copy())
    np.fill_diagonal(wins, np.nan)
    if (wins < 0).any() or (len(wins) > 2 and np.allclose(wins, wins.T, equal_nan=True)):
        kind = "negative numbers" if (wins < 0).any() else "the same number on both sides of the diagonal"
        reason = f"The table is square, but it has {kind}, which counts of wins do not."
        return replace(proposal, is_certain=False, reason=reason)
    is_even = len(set(diagonal)) == 1 and diagonal[0] in (0, 0.5, 50)
    holds_ranks = len(wins) > 2 and Grid(wins, len(wins)).share(Grid.perfect) >= 0.8
    return replace(proposal, is_certain=is_even and not holds_ranks)


def _read(body: Body) -> Iterator[Batch]:
    reading, find, amounts = body.reading, body.collector.items.find, pair_counts.amounts_of(body)
    columns, parts = reading.having("opponent"), []
    with body.collector.at(reading.header.line):
        opponents = np.array([find(column.label) for column in columns])
    rows_lost = reading.having("name")[0].is_headed(LOSER, ITEM)
    winner, loser = ("column", "row") if rows_lost else ("row", "column")
    body.collector.note(f"Each cell was read as the wins of its {winner}'s item over its {loser}'s.")
    for chunk in body.chunks():
        names, wins = chunk.read(find, reading.having("name")).ravel(), chunk.read(amounts, columns, float)
        rows, positions = np.nonzero(~np.isnan(wins))
        counts = np.full((len(rows), 3), np.nan)
        counts[:, 0] = wins[rows, positions]
        sides, none = np.column_stack([names[rows], opponents[positions]]), np.zeros_like(rows)
        if rows_lost:
            sides = sides[:, ::-1]
        parts.append(pair_counts.Pairs(chunk.rows.lines[rows], sides, counts, segments=none, times=none))
    return pair_counts.pair_batches(parts, body)


LAYOUT = Layout(
    [Shape("each cell says how often its row beat its column", name=ONE, opponent=SEVERAL)],
    [Finder(_find)],
    _read,
    offers_some=True,
    cells=pair_counts.COUNTS,
    complete=pair_counts.with_kind_of_counts,
    extras=frozenset({"question"}),
    unasked=(),
)
