"""Pairwise counts: all that a ranking method needs to know about the votes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
from numpy.typing import NDArray

from hammerrank.engine.arrays import Bools, Floats, Ints, Scalar, SmallInts, fill_diagonals, submatrix
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import Weight, amount, require_exact

DrawIndex = int | tuple[()]
CellOf = Callable[[Ints, Ints, Ints], Ints]
"""From pairs' votes, winners and losers to their cells in a flattened array."""

FEWEST_DENSE_VOTES = 500
MOST_CELLS_PER_DENSE_PAIR = 20
MOST_ITEMS_IN_EXACT_DRAWS = 30
"""On a short list the scores of a draw are often equal, and must be found so for a lot to decide."""
_LEFT_OUT = 255  # a place after every real one, in a byte


@dataclass(eq=False)
class PairCounts(ABC):
    """What a `PairTable`, with its list of pairs, shares with its dense view, `Counts`.

    A value for each pair is an array shaped like `wins`. Arithmetic on it reads the same in both forms.
    """

    wins: Ints
    """`wins[a, b]` is the weight of the votes that put `a` strictly before `b`."""
    ties: Ints
    """`ties[a, b]`, equal to `ties[b, a]`, is the weight of the votes that tie them."""
    appearances: Ints
    """The weight of the votes that name each item."""
    total: int = 0
    unit: int = 1
    """All the counts above are in `1 / unit`."""

    @property
    @abstractmethod
    def sides(self) -> tuple[Ints, Ints]:
        """Each pair's `a` and `b`."""

    @abstractmethod
    def mirrored(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        """For each pair `a, b`, the value of `b, a`."""

    @abstractmethod
    def pairs_where(self, chosen: Bools) -> tuple[Ints, Ints]:
        """The `a` and `b` of these pairs, in the order of `values[chosen]`."""

    @abstractmethod
    def sums(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        """For each `a`, the sum over every `b`."""

    @abstractmethod
    def product(self, values: Floats, by_item: Floats) -> Floats:
        """`as_matrix(values) @ by_item`."""

    @abstractmethod
    def as_matrix(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        """The values as a square matrix, with zeros for the pairs that are not held."""

    @abstractmethod
    def dense(self, ids: Ints) -> "Counts":
        """Matrices of only these items, renumbered in this order."""

    @abstractmethod
    def under(self, unranked: str) -> "PairCounts":
        """The counts as the setting `unranked` reads them. Under `last`, left-out items tie for last."""

    def __len__(self) -> int:
        return int(self.appearances.shape[-1])

    def on_both_sides(self, by_item: NDArray[Scalar]) -> tuple[NDArray[Scalar], NDArray[Scalar]]:
        """For each pair, the value of its `a` and the value of its `b`."""
        return by_item[self.sides[0]], by_item[self.sides[1]]

    def draw_indices(self) -> Sequence[DrawIndex]:
        """The index of each draw in the arrays of a stack. Single counts are their own only draw."""
        return [()]

    @property
    def weight(self) -> Weight:
        """The weight of all the votes."""
        return amount(self.total, self.unit)

    def reduced(self) -> Self:
        """The same counts in the smallest unit that holds them, so that no result depends on the unit."""
        if self.unit == 1:
            return self
        arrays = (self.wins, self.ties, self.appearances)
        common = math.gcd(self.unit, self.total, *(int(np.gcd.reduce(array, axis=None)) for array in arrays))
        wins, ties, appearances = (array // common for array in arrays)
        total, unit = self.total // common, self.unit // common
        return replace(self, wins=wins, ties=ties, appearances=appearances, total=total, unit=unit)

    def meetings(self) -> Ints:
        """The weight of the votes that compare each pair."""
        meetings: Ints = self.wins + self.mirrored(self.wins)
        meetings += self.ties
        return meetings

    def margins(self) -> Ints:
        return self.wins - self.mirrored(self.wins)

    def compared(self) -> Bools:
        """For each item, whether any vote compares it with another."""
        compared: Bools = self.sums(self.wins) > 0
        if not compared.all():
            compared = self.records().sum(axis=0) > 0
        return compared

    def connected_sets(self) -> Ints:
        """For each item, the lowest one that a chain of comparisons connects it with.

        SciPy has the like, but takes longer to import than most rankings take.
        """
        has_met = (self.wins | self.ties) != 0
        opponents = self.sums((has_met | self.mirrored(has_met)).astype(np.int32))
        if opponents.max(initial=0) == len(self) - 1:  # one item has met all the others
            return np.zeros(len(self), np.int64)
        roots, (first, second) = np.arange(len(self)), self.pairs_where(has_met)
        while len(first):
            np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
            while (roots[roots] != roots).any():
                roots = roots[roots]
            apart = roots[first] != roots[second]
            first, second = roots[first[apart]], roots[second[apart]]
        return roots

    def head_to_head(self, a: int, b: int, unranked: str) -> tuple[Weight, Weight, Weight]:
        """The wins, losses and ties of `a` against `b`, as `unranked` reads them."""
        pair = self.dense(np.array([a, b])).under(unranked)
        wins, losses, ties, unit = pair.wins[0, 1], pair.wins[1, 0], pair.ties[0, 1], self.unit
        return amount(wins, unit), amount(losses, unit), amount(ties, unit)

    def chances(self, smoothing: float) -> Floats:
        """The smoothed chance that a voter puts `a` before `b`, a tie counting half; 0.5 if never met."""
        doubled: Floats = np.multiply(self.wins, 2, dtype=np.float64)
        doubled += self.ties
        both = doubled + self.mirrored(doubled)
        doubled += smoothing * self.unit
        both += 2 * smoothing * self.unit
        doubled /= both
        return doubled

    def win_rates(self) -> Floats:
        """Each item's share of its comparisons, a tie counting half; 0.5 if it has none."""
        won, lost, tied = self.records()
        played = won + lost + tied
        rates: Floats = np.divide(won + tied / 2, played, out=np.full(len(self), 0.5), where=played > 0)
        return rates

    def records(self) -> Ints:
        """Each item's wins, losses and ties in all."""
        return np.array([self.sums(values) for values in (self.wins, self.mirrored(self.wins), self.ties)])


class Counts(PairCounts):
    """Every pair, as square matrices."""

    @classmethod
    def empty(cls, size: int = 0) -> Self:
        shape = (size, size)
        return cls(np.zeros(shape, np.int64), np.zeros(shape, np.int64), np.zeros(size, np.int64))

    @classmethod
    def of(cls, votes: Votes, size: int) -> Self:
        counts = cls.empty(size)
        counts.add(votes)
        return counts

    def grow(self, size: int) -> None:
        """Make room for ids below `size`."""
        if size > len(self):
            padding = (0, size - len(self))
            self.wins, self.ties = np.pad(self.wins, padding), np.pad(self.ties, padding)
            self.appearances = np.pad(self.appearances, padding)

    def add(self, votes: Votes) -> None:
        """Count these votes. A negative weight takes a vote out again."""
        vote_weights = votes.weights if self.unit == votes.unit == 1 else self._share_unit(votes)
        if _are_dense(votes, len(self)) and (vote_weights == vote_weights[0]).all():
            self._add_by_item(votes, int(vote_weights[0]))
        else:
            add_pairs(votes, vote_weights, lambda _, a, b: a * len(self) + b, self.wins, self.ties)
        np.add.at(self.appearances, votes.items, vote_weights[votes.owners])
        self.total += int(vote_weights.sum())

    def _add_by_item(self, votes: Votes, weight: int) -> None:
        """Compares an item with each other one in all the votes at once."""
        places = np.zeros((len(self), len(votes)), np.uint8)  # from 1, or 0 for an item that is left out
        opened = votes.opens_place.cumsum()
        before = np.append(0, opened).take(votes.starts).repeat(votes.lengths)
        places.put(votes.items * len(votes) + votes.owners, (opened - before).astype(np.uint8))
        for item, own in enumerate(np.where(places, places, np.uint8(_LEFT_OUT))):
            checkpoint()
            self.wins[item] += weight * _count_by_row(own < places)
            self.ties[item] += weight * _count_by_row(own == places)
            self.ties[item, item] = 0

    def _share_unit(self, votes: Votes) -> Ints:
        """Changes to a unit that also holds the votes' weights, and returns those in it."""
        unit = math.lcm(self.unit, votes.unit)
        weights, factor = votes.weights_in(unit), unit // self.unit
        require_exact(self.total * factor + float(weights.sum(dtype=np.float64)), unit)
        if factor > 1:
            self.wins, self.ties = self.wins * factor, self.ties * factor
            self.appearances, self.total, self.unit = self.appearances * factor, self.total * factor, unit
        return weights

    @property
    def sides(self) -> tuple[Ints, Ints]:
        return np.arange(len(self))[:, None], np.arange(len(self))

    def on_both_sides(self, by_item: NDArray[Scalar]) -> tuple[NDArray[Scalar], NDArray[Scalar]]:
        return by_item[..., :, None], by_item[..., None, :]

    def mirrored(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        return values.swapaxes(-1, -2)

    def pairs_where(self, chosen: Bools) -> tuple[Ints, Ints]:
        cells = np.flatnonzero(chosen)  # several times faster than `np.nonzero`
        rows = cells // len(self)
        return rows, cells - rows * len(self)

    def sums(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        sums: NDArray[Scalar] = values.sum(axis=-1)
        return sums

    def product(self, values: Floats, by_item: Floats) -> Floats:
        product: Floats = np.matvec(values, by_item)
        return product

    def as_matrix(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        return values

    def dense(self, ids: Ints) -> "Counts":
        wins = submatrix(self.wins, ids)
        is_untied = len(ids) == len(self) and not self.ties.any()  # quicker to check than to copy
        ties = np.zeros_like(wins) if is_untied else submatrix(self.ties, ids)
        return Counts(wins, ties, self.appearances[ids], self.total, self.unit)

    def under(self, unranked: str) -> "Counts":
        if unranked == "ignore":
            return self
        # In place, since each matrix can be large. `wins` first counts the votes that name `a` but not `b`.
        wins = self.meetings()
        np.subtract(self.appearances[..., None], wins, out=wins)
        ties = self.ties - wins
        ties += self.total - self.appearances[..., None, :]
        wins += self.wins
        fill_diagonals(wins, 0)
        fill_diagonals(ties, 0)
        return replace(self, wins=wins, ties=ties)


class CountStack(Counts):
    """The counts of several draws at once. Every array has one more axis in front, for the draw."""

    @classmethod
    def of_draws(cls, wins: Ints, ties: Ints, appearances: Ints, totals: Ints, unit: int) -> Self:
        # In this shape the totals broadcast against the pairs, as one total does.
        return cls(wins, ties, appearances, cast(int, totals[:, None, None]), unit)

    def draw_indices(self) -> Sequence[DrawIndex]:
        return range(len(self.wins))

    def draws(self) -> Iterator[Counts]:
        for draw, total in enumerate(np.ravel(self.total).tolist()):
            yield Counts(self.wins[draw], self.ties[draw], self.appearances[draw], total, self.unit)


def add_pairs(votes: Votes, weights: Ints, cell_of: CellOf, wins: SmallInts, ties: SmallInts | None) -> None:
    """Adds each vote's weight to the cells of its pairs. `ties` may be None if no vote has one."""
    weights = weights.astype(wins.dtype, copy=False)
    for vote, first, second, tied in votes.pairs():
        checkpoint()
        cells, added = cell_of(vote, first, second), weights.take(vote)
        if ties is not None and len(tied_at := np.flatnonzero(tied)):
            for side in (cells[tied_at], cell_of(vote[tied_at], second[tied_at], first[tied_at])):
                np.add.at(ties.reshape(-1, copy=False), side, added[tied_at])
            added[tied_at] = 0
        np.add.at(wins.reshape(-1, copy=False), cells, added)


def _are_dense(votes: Votes, size: int) -> bool:
    """Whether many votes each name much of a short list, so that going by item is several times quicker."""
    if size >= _LEFT_OUT or len(votes) < FEWEST_DENSE_VOTES:
        return False
    return size**2 * len(votes) < MOST_CELLS_PER_DENSE_PAIR * int(votes.pair_counts.sum())


def _count_by_row(truths: Bools) -> Ints:
    counts: Ints = np.bitwise_count(np.packbits(truths, axis=1)).sum(axis=1, dtype=np.int64)
    return counts
