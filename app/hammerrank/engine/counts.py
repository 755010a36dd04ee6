"""Pairwise counts: all that a ranking method needs to know about the votes."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hammerrank.engine.arrays import Floats, Ints, submatrix
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import Weight, amount, require_exact


@dataclass(eq=False)
class Counts:
    wins: Ints
    """`wins[a, b]` is the weight of the votes that put `a` strictly before `b`."""
    ties: Ints
    """`ties[a, b]`, equal to `ties[b, a]`, is the weight of the votes that tie them."""
    appearances: Ints
    """The weight of the votes that name each item."""
    total: int = 0
    unit: int = 1
    """All the counts above are in `1 / unit`."""

    @classmethod
    def empty(cls, size: int = 0) -> Self:
        shape = (size, size)
        return cls(np.zeros(shape, np.int64), np.zeros(shape, np.int64), np.zeros(size, np.int64))

    @classmethod
    def of(cls, votes: Votes, size: int) -> Self:
        counts = cls.empty(size)
        counts.add(votes)
        return counts

    def __len__(self) -> int:
        return len(self.appearances)

    @property
    def weight(self) -> Weight:
        """The weight of all the votes."""
        return amount(self.total, self.unit)

    def grow(self, size: int) -> None:
        """Make room for ids below `size`."""
        if size > len(self):
            padding = (0, size - len(self))
            self.wins, self.ties = np.pad(self.wins, padding), np.pad(self.ties, padding)
            self.appearances = np.pad(self.appearances, padding)

    def add(self, votes: Votes) -> None:
        """Count these votes. A negative weight takes a vote out again."""
        vote_weights = votes.weights if self.unit == votes.unit == 1 else self._share_unit(votes)
        for vote, first, second, tied in votes.pairs():
            weights = vote_weights[vote]
            if np.count_nonzero(tied):
                np.add.at(self.ties, (first[tied], second[tied]), weights[tied])
                np.add.at(self.ties, (second[tied], first[tied]), weights[tied])
                weights[tied] = 0
            np.add.at(self.wins.reshape(-1, copy=False), first * len(self) + second, weights)
        np.add.at(self.appearances, votes.items, vote_weights[votes.owners])
        self.total += int(vote_weights.sum())

    def _share_unit(self, votes: Votes) -> Ints:
        """Changes to a unit that also holds the votes' weights, and returns those in it."""
        unit = math.lcm(self.unit, votes.unit)
        weights, factor = votes.weights_in(unit), unit // self.unit
        require_exact(self.total * factor + float(weights.sum(dtype=np.float64)), unit)
        if factor > 1:
            self.wins, self.ties = self.wins * factor, self.ties * factor
            self.appearances, self.total, self.unit = self.appearances * factor, self.total * factor, unit
        return weights

    def reduced(self) -> "Counts":
        """The same counts in the smallest unit that holds them, so that no result depends on the unit."""
        if self.unit == 1:
            return self
        arrays = (self.wins, self.ties, self.appearances)
        common = math.gcd(self.unit, self.total, *(int(np.gcd.reduce(array, axis=None)) for array in arrays))
        wins, ties, appearances = (array // common for array in arrays)
        return Counts(wins, ties, appearances, self.total // common, self.unit // common)

    def select(self, ids: Ints) -> "Counts":
        """A copy that holds only these items, renumbered in this order."""
        wins, ties = submatrix(self.wins, ids), submatrix(self.ties, ids)
        return Counts(wins, ties, self.appearances[ids], self.total, self.unit)

    def meetings(self) -> Ints:
        """The weight of the votes that compare each pair."""
        return self.wins + self.wins.T + self.ties

    def under(self, unranked: str) -> "Counts":
        """The counts as the setting `unranked` reads them. Under `last`, left-out items tie for last."""
        if unranked == "ignore":
            return self
        only_first = self.appearances[:, None] - self.meetings()
        neither = self.total - self.appearances[None, :] - only_first
        wins, ties = self.wins + only_first, self.ties + neither
        np.fill_diagonal(wins, 0)
        np.fill_diagonal(ties, 0)
        return replace(self, wins=wins, ties=ties)

    def head_to_head(self, a: int, b: int, unranked: str) -> tuple[Weight, Weight, Weight]:
        """The wins, losses and ties of `a` against `b`, as `unranked` reads them."""
        pair = self.select(np.array([a, b])).under(unranked)
        wins, losses, ties, unit = pair.wins[0, 1], pair.wins[1, 0], pair.ties[0, 1], self.unit
        return amount(wins, unit), amount(losses, unit), amount(ties, unit)

    def chances(self, smoothing: float) -> Floats:
        """The smoothed chance that a voter puts `a` before `b`, a tie counting half; 0.5 if never met."""
        doubled: Floats = (2 * self.wins + self.ties).astype(np.float64)
        both = doubled + doubled.T
        doubled += smoothing * self.unit
        both += 2 * smoothing * self.unit
        doubled /= both
        return doubled

    def win_rates(self) -> Floats:
        """Each item's share of its comparisons, a tie counting half; 0.5 if it has none."""
        won, lost, tied = self.wins.sum(axis=1), self.wins.sum(axis=0), self.ties.sum(axis=1)
        played = won + lost + tied
        rates: Floats = np.divide(won + tied / 2, played, out=np.full(len(self), 0.5), where=played > 0)
        return rates
