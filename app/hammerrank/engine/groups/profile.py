"""Votes in a canonical form, so that nothing found in them can depend on how they arrived."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hammerrank.engine.arrays import Bools, Floats, Ints, Scalar, ranges, starts_of
from hammerrank.engine.fingerprints import scramble
from hammerrank.engine.rules import Unranked
from hammerrank.engine.votes import Votes

Random = np.random.Generator

SMALLEST_SAMPLE = 200


@dataclass(frozen=True, eq=False)
class Profile:
    """A row for each distinct thing that a voter said, with the total weight of those who said it.

    A row is one vote, or all the votes of a voter who has several. Each vote orders at least one pair.
    """

    votes: Votes
    """Tied items stand in id order, and an item's place is the number of items strictly before it.

    Each has the weight of its row.
    """
    size: int
    """The number of items."""
    unranked: Unranked
    spans: Ints | None = None
    """How many votes each row has, unless every row has one."""

    @classmethod
    def of(cls, votes: Votes, size: int, unranked: Unranked, voters: Ints | None = None) -> tuple[Self, Ints]:
        """The profile, and each vote's row in it: -1 for a vote that orders no pair.

        A voter who has several votes weighs as much as they do on average.
        """
        votes = _canonical(votes)
        kept = np.flatnonzero(orders_a_pair(votes, size, unranked))
        prints, weights = _fingerprints(votes, size)[kept], votes.weights[kept]
        spans = None if voters is None else _spans(voters[kept])
        if voters is not None and spans is not None:
            by_voter = np.lexsort((prints, voters[kept]))
            kept, starts = kept[by_voter], starts_of(spans)
            prints = np.add.reduceat(scramble(prints[by_voter].view(np.uint64)), starts).view(np.int64)
            weights = np.add.reduceat(weights[by_voter], starts) // spans
        _, firsts, which = np.unique(prints, return_index=True, return_inverse=True)
        totals, rows = np.zeros(len(firsts), np.int64), np.full(len(votes), -1)
        np.add.at(totals, which, weights)
        if spans is None:
            rows[kept] = which
            return cls(replace(votes.take(kept[firsts]), weights=totals), size, unranked), rows
        rows[kept] = which.repeat(spans)
        distinct = votes.take(kept[ranges(starts[firsts], spans[firsts])])
        distinct = replace(distinct, weights=totals.repeat(spans[firsts]))
        return cls(distinct, size, unranked, spans[firsts]), rows

    def __len__(self) -> int:
        return len(self.votes if self.spans is None else self.spans)

    @property
    def single_votes(self) -> "Profile":
        """The same profile with a row for each vote."""
        return self if self.spans is None else replace(self, spans=None)

    def by_row(self, by_vote: NDArray[Scalar]) -> NDArray[Scalar]:
        """The sum over each row's votes."""
        return by_vote if self.spans is None else np.add.reduceat(by_vote, starts_of(self.spans))

    def by_vote(self, by_row: NDArray[Scalar]) -> NDArray[Scalar]:
        return by_row if self.spans is None else by_row.repeat(self.spans, axis=0)

    @cached_property
    def weights(self) -> Ints:
        """The weight of each row, in the votes' unit."""
        return self.votes.weights if self.spans is None else self.votes.weights[starts_of(self.spans)]

    @cached_property
    def weight(self) -> int:
        return int(self.weights.sum())

    @cached_property
    def mean_length(self) -> float:
        """How many items a row names."""
        return self.weighted_mean(self.by_row(self.votes.lengths))

    @cached_property
    def left_out(self) -> Ints:
        """For each vote, how many items it puts last by not naming them."""
        if self.unranked == "last":
            return self.size - self.votes.lengths
        return np.zeros_like(self.votes.lengths)

    @cached_property
    def positions(self) -> Floats:
        """Beside each item, its position less the vote's middle one. Tied items take their mean."""
        spans = self.votes.lengths + self.left_out
        return self.votes.places + (self.votes.tie_sizes - spans[self.votes.owners]) / 2

    def take(self, rows: Ints) -> "Profile":
        if self.spans is None:
            return replace(self, votes=self.votes.take(rows))
        spans = self.spans[rows]
        return replace(self, votes=self.votes.take(ranges(starts_of(self.spans)[rows], spans)), spans=spans)

    def reweighted(self, weights: Ints) -> "Profile":
        """The same rows with other, whole, weights. Those that weigh nothing are dropped."""
        votes = replace(self.votes, weights=self.by_vote(weights), unit=1)
        return replace(self, votes=votes).take(np.flatnonzero(weights))

    def sample(self, entries: int, random: Random) -> "Profile":
        """A fair sample whose lengths add up to about `entries`; all the votes if they fit."""
        if len(self.votes.items) <= entries:
            return self
        return self.draw(max(int(entries / self.mean_length), SMALLEST_SAMPLE), random)

    def draw(self, count: int, random: Random) -> "Profile":
        """`count` units of weight, evenly spaced along the canonical order; all the votes if no more."""
        if self.weight <= count:
            return self
        marks = (np.arange(count) + random.random()) * (self.weight / count)
        rows = np.searchsorted(np.cumsum(self.weights)[:-1], marks, side="right")
        return self.reweighted(np.bincount(rows, minlength=len(self)))

    def weighted_mean(self, values: Floats | Ints) -> float:
        return float((values * (self.weights / self.weight)).sum())


def orders_a_pair(votes: Votes, size: int, unranked: Unranked) -> Bools:
    ordering = np.bincount(votes.owners[votes.opens_place], minlength=len(votes)) > 1
    if unranked == "last":
        ordering |= (votes.lengths > 0) & (votes.lengths < size)
    return ordering


def _spans(voters: Ints) -> Ints | None:
    """In the voters' order, how many votes each has; None if all have one. A negative voter is nobody."""
    ordered = np.sort(voters)
    starts = np.flatnonzero((ordered < 0) | (np.diff(ordered, prepend=-1) != 0))
    return np.diff(starts, append=len(voters)) if len(starts) < len(voters) else None


def _canonical(votes: Votes) -> Votes:
    items, above = votes.items, votes.above
    if not votes.opens_place.all():
        items = items[np.lexsort((items, votes.opens_place.cumsum()))]
    return Votes(items, above, votes.lengths, votes.weights, unit=votes.unit)


def _fingerprints(votes: Votes, size: int) -> Ints:
    """A hash of each vote. Two different votes share one about once in 2^55.

    They sort by length first, which stratifies samples and makes the compiled loops predictable.
    """
    item_keys, place_keys = np.random.default_rng(0).integers(2**64, size=(2, size), dtype=np.uint64)
    sums = np.zeros(len(votes), np.uint64)
    np.add.at(sums, votes.owners, item_keys[votes.items] * place_keys[votes.places])
    prints: Ints = (np.minimum(votes.lengths, 31) << 58) | (sums >> np.uint64(6)).astype(np.int64)
    return prints
