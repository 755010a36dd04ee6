"""What every ranking method returns."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hammerrank.engine.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Optimality:
    """How good an order is by Kemeny's measure."""

    disagreements: float
    """The weight of the pairs in the votes that the order has the other way round."""
    lower_bound: float
    """No order has fewer disagreements than this."""

    @property
    def optimal(self) -> bool:
        return self.lower_bound >= self.disagreements


@dataclass(frozen=True, eq=False)
class Ordering:
    order: Ints
    """Item indices, best first."""
    ranks: Ints
    """The rank at each position of `order`. Tied items share one: 1, 1, 3."""
    scores: Floats | None = None
    """By item index, from methods that sort by a score."""
    optimality: Optimality | None = None
    """From `kemeny`."""

    @classmethod
    def from_levels(cls, levels: Ints, scores: Floats | None = None) -> Self:
        """Order items by level, lowest first. Those on one level tie, and keep their index order."""
        order = np.argsort(levels, kind="stable")
        return cls(order, np.searchsorted(levels[order], levels[order]) + 1, scores)

    def rank_by_item(self) -> Ints:
        ranks = np.empty_like(self.ranks)
        ranks[self.order] = self.ranks
        return ranks


def mean_positions(ranks: Ints) -> Floats:
    """From ranks (1, 1, 3) to positions from 0, tied items taking their mean (0.5, 0.5, 2)."""
    return ranks - 1 + (np.bincount(ranks)[ranks] - 1) / 2


def levels_of(values: Floats, tolerance: float) -> Ints:
    """Number the values from the lowest up, neighbours within `tolerance` getting the same number."""
    order = np.argsort(values)
    levels = np.zeros(len(values), np.int64)
    levels[order[1:]] = np.cumsum(np.diff(values[order]) > tolerance)
    return levels


def layers_of(is_over: Bools, groups: Ints) -> Ints:
    """Level 0 for the groups of items with no item over them, and so on with the rest.

    `groups` names each item's group by one of its members. The links between groups must hold no cycle.
    """
    blockers = is_over.sum(axis=0)
    layers = np.full(len(is_over), -1)
    while len(free := np.flatnonzero((np.bincount(groups, blockers)[groups] == 0) & (layers < 0))):
        layers[free] = layers.max() + 1
        blockers -= is_over[free].sum(axis=0)
    return layers
