"""Head-to-head results as a grid, in ranking order, for as many neighbours as can be read at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hammerrank.engine.counts import PairCounts
from hammerrank.engine.ranking import Ranking
from hammerrank.engine.weights import Weight, amounts

WINDOW = 20
STEP = WINDOW // 2
SHADES = 4
"""On each side of an even split."""


class Cell(NamedTuple):
    wins: Weight
    losses: Weight
    ties: Weight

    @property
    def share(self) -> float | None:
        """A tie counts half. None if no vote compares the two."""
        total = self.wins + self.losses + self.ties
        return (self.wins + self.ties / 2) / total if total else None

    @property
    def shade(self) -> int:
        """Above 0 for a win. The added votes keep a pair that few have compared pale."""
        return round(SHADES * (self.wins - self.losses) / (self.wins + self.losses + self.ties + 2))


@dataclass(frozen=True)
class HeatMap:
    names: list[str]
    cells: list[list[Cell]]
    start: int
    total: int
    earlier: int | None
    later: int | None
    """With `earlier`, where the neighbouring windows start."""

    @property
    def has_unmet_pairs(self) -> bool:
        return any(cell.share is None for own, row in enumerate(self.cells) for cell in row[:own])


def window_start(wanted: int, total: int) -> int:
    return min(wanted, max(total - WINDOW, 0))


def heat_map(ranking: Ranking, counts: PairCounts, names: Sequence[str], start: int) -> HeatMap:
    """`counts` and `names` go by item id."""
    shown, total = ranking.order[start : start + WINDOW], len(ranking.order)
    pairs = counts.select(shown).under(ranking.rules.unranked)
    rows = [
        [amounts(row, pairs.unit) for row in item]
        for item in zip(pairs.wins, pairs.wins.T, pairs.ties, strict=True)
    ]
    return HeatMap(
        names=[names[item] for item in shown.tolist()],
        cells=[list(map(Cell, *row)) for row in rows],
        start=start,
        total=total,
        earlier=max(start - STEP, 0) if start else None,
        later=start + STEP if start + WINDOW < total else None,
    )
