"""Votes in a canonical form, so that nothing found in them can depend on how they arrived."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.rules import Unranked
from hammerrank.engine.votes import Votes

Random = np.random.Generator

SMALLEST_SAMPLE = 200


@dataclass(frozen=True, eq=False)
class Profile:
    """The distinct votes that order at least one pair, each with its total weight."""

    votes: Votes
    """Tied items stand in id order, and an item's place is the number of items strictly before it."""
    size: int
    """The number of items."""
    unranked: Unranked

    @classmethod
    def of(cls, votes: Votes, size: int, unranked: Unranked) -> tuple[Self, Ints]:
        """The profile, and each vote's row in it: -1 for a vote that orders no pair."""
        votes = _canonical(votes)
        ordering = np.bincount(votes.owners[votes.opens_place], minlength=len(votes)) > 1
        if unranked == "last":
            ordering |= (votes.lengths > 0) & (votes.lengths < size)
        kept = np.flatnonzero(ordering)
        _, firsts, kept_rows = np.unique(_fingerprints(votes, size)[kept], True, True)
        rows = np.full(len(votes), -1)
        rows[kept] = kept_rows
        weights = np.zeros(len(firsts), np.int64)
        np.add.at(weights, kept_rows, votes.weights[kept])
        return cls(replace(votes.take(kept[firsts]), weights=weights), size, unranked), rows

    def __len__(self) -> int:
        return len(self.votes)

    @cached_property
    def weight(self) -> int:
        """In the votes' unit."""
        return int(self.votes.weights.sum())

    @cached_property
    def tie_sizes(self) -> Ints:
        """Beside each item, how many items share its place."""
        sizes = np.diff(np.flatnonzero(self.votes.opens_place), append=len(self.votes.items))
        return np.repeat(sizes, sizes)

    @cached_property
    def left_out(self) -> Ints:
        """For each vote, how many items it puts last by not naming them."""
        return (self.size - self.votes.lengths) * (self.unranked == "last")

    @cached_property
    def positions(self) -> Floats:
        """Beside each item, its position less the vote's middle one. Tied items take their mean."""
        spans = self.votes.lengths + self.left_out
        return self.votes.places + (self.tie_sizes - spans[self.votes.owners]) / 2

    def take(self, rows: Ints) -> "Profile":
        return replace(self, votes=self.votes.take(rows))

    def reweighted(self, weights: Ints) -> "Profile":
        """The same votes with other, whole, weights. Those that weigh nothing are dropped."""
        return replace(self, votes=replace(self.votes, weights=weights, unit=1).take(np.flatnonzero(weights)))

    def sample(self, entries: int, random: Random) -> "Profile":
        """A fair sample whose lengths add up to about `entries`; all the votes if they fit."""
        if len(self.votes.items) <= entries:
            return self
        return self.draw(max(int(entries / self.weighted_mean(self.votes.lengths)), SMALLEST_SAMPLE), random)

    def draw(self, count: int, random: Random) -> "Profile":
        """`count` units of weight, evenly spaced along the canonical order; all the votes if no more."""
        if self.weight <= count:
            return self
        marks = (np.arange(count) + random.random()) * (self.weight / count)
        rows = np.searchsorted(np.cumsum(self.votes.weights)[:-1], marks, side="right")
        return self.reweighted(np.bincount(rows, minlength=len(self)))

    def weighted_mean(self, values: Floats | Ints) -> float:
        return float((values * (self.votes.weights / self.weight)).sum())


def _canonical(votes: Votes) -> Votes:
    entries = np.arange(len(votes.items))
    heads = np.maximum.accumulate(entries * votes.opens_place)
    items = votes.items if votes.opens_place.all() else votes.items[np.lexsort((votes.items, heads))]
    heads -= votes.starts[votes.owners]
    return Votes(items, heads, votes.lengths, votes.weights, unit=votes.unit)


def _fingerprints(votes: Votes, size: int) -> Ints:
    """Equal for equal votes; for two others, about once in 2^55.

    They sort by length first, which stratifies samples and makes the compiled loops predictable.
    """
    item_keys, place_keys = np.random.default_rng(0).integers(2**64, size=(2, size), dtype=np.uint64)
    sums = np.zeros(len(votes), np.uint64)
    np.add.at(sums, votes.owners, item_keys[votes.items] * place_keys[votes.places])
    prints: Ints = (np.minimum(votes.lengths, 31) << 58) | (sums >> np.uint64(6)).astype(np.int64)
    return prints
