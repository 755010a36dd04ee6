"""Ballots sorted into piles that flow alike, so that transferring a surplus never reads a ballot.

A ballot rests at its first place that holds a hopeful candidate: one neither elected nor excluded. It is in
one pile for each candidate that it feeds, there or on the way there. A pile is named by that candidate, by
the elected candidates above it on the ballot, and by those who share its place. Piles weigh whole numbers,
so no rounding builds up from round to round.
"""

import math
from collections.abc import Sequence

import numpy as np

from hammerrank.engine.arrays import Bools, Floats, Ints, sum_by_key
from hammerrank.engine.stv.ballots import MOST_CANDIDATES, Ballots
from hammerrank.engine.stv.places import Places

_NUMBER_BITS = MOST_CANDIDATES.bit_length()
_KEY_BITS = 62
_MARKS_AT_ONCE = 1 << 19  # every place that the moving ballots pass is held in memory


class Piles:
    """A set of elected candidates is a number with a bit for each, in the order of their election."""

    def __init__(self, ballots: Ballots, seats: int) -> None:
        self.is_hopeful = np.ones(ballots.candidates, np.bool_)
        self.elected: list[int] = []
        self._ballots = ballots
        self._set_bits = min(seats, ballots.candidates)
        # With many seats, a pile's key needs Python's unlimited integers.
        key_type = np.int64 if 2 * (self._set_bits + _NUMBER_BITS) <= _KEY_BITS else object
        self._bit_of = np.zeros(ballots.candidates, key_type)
        self._elected_above = np.zeros(len(ballots.lengths), key_type)
        self._keys, self._weights = np.zeros(0, key_type), np.zeros((1, 0), np.int64)
        self._places = places = Places(ballots)
        self._place_bits = len(places.sizes).bit_length()
        self._hopefuls_in = places.sizes.copy()
        self._elected_in = np.zeros(len(places.sizes), key_type)
        self._cursor = np.append(0, places.ends[:-1])
        """For each ballot, how far it has got in the places' sequence."""
        self._place = np.zeros(len(ballots.lengths), np.int64)
        """For each ballot, the last place that it has reached."""
        self._put_down(np.arange(len(ballots.lengths)))

    def elect(self, candidate: int) -> None:
        self._decide(candidate, 1 << len(self.elected))
        self.elected.append(candidate)

    def exclude(self, candidate: int) -> None:
        self._decide(candidate, 0)

    def flow(self) -> "Flow":
        rest, candidates = _split(self._keys, _NUMBER_BITS)
        ties, above = _split(rest, self._set_bits)
        shares = self._weights[0] / self._ballots.weights.sum()
        return Flow(self._ballots.candidates, self.elected, candidates.astype(np.int64), shares, above, ties)

    def _decide(self, candidate: int, bit: int) -> None:
        """Moves the ballots that rest on a hopeful candidate. `bit` is 0 for one that is excluded."""
        holding = self._places.holding(candidate)
        is_holding = np.zeros(len(self._places.sizes), np.bool_)
        is_holding[holding] = True
        moved = np.flatnonzero(is_holding[self._place])
        self._add(self._visits(moved, self._place[moved]), -self._ballots.weights[moved])
        self.is_hopeful[candidate] = False
        self._bit_of[candidate] = bit
        self._hopefuls_in[holding] -= 1
        self._elected_in[holding] += bit
        self._put_down(moved)

    def _put_down(self, ballots: Ints) -> None:
        at_once = _MARKS_AT_ONCE // self._ballots.candidates
        for start in range(0, len(ballots), at_once):
            self._move_on(ballots[start : start + at_once])

    def _move_on(self, ballots: Ints) -> None:
        """Moves each ballot on until it rests or is exhausted, and adds it to the piles on its way."""
        visits, visitors = [], []
        while len(ballots):
            places = self._places.sequence[self._cursor[ballots]].astype(np.int64)
            self._place[ballots] = places
            visits.append(self._visits(ballots, places))
            visitors.append(ballots)
            moving = np.flatnonzero(self._hopefuls_in[places] == 0)
            ballots = ballots[moving]
            self._elected_above[ballots] |= self._elected_in[places[moving]]
            self._cursor[ballots] += 1
            ballots = ballots[self._cursor[ballots] < self._places.ends[ballots]]
        self._add(np.concatenate(visits), self._ballots.weights[np.concatenate(visitors)])

    def _visits(self, ballots: Ints, places: Ints) -> Ints:
        """Each ballot's place and the elected candidates above it, as one number."""
        return self._elected_above[ballots] << self._place_bits | places

    def _add(self, visits: Ints, weights: Ints) -> None:
        """Adds each weight to the piles that its visit feeds. Visits that are alike are summed first."""
        visits, (weights,) = sum_by_key(visits, weights[None])
        above, places = _split(visits, self._place_bits)
        places = places.astype(np.int64)
        candidates, sizes = self._places.members(places), self._places.sizes[places]
        is_hopeful, own_bit = self.is_hopeful[candidates], self._bit_of[candidates]
        other_hopefuls = self._hopefuls_in[places].repeat(sizes)
        other_hopefuls[is_hopeful] -= 1
        keys = (self._elected_in[places].repeat(sizes) - own_bit) << _NUMBER_BITS | other_hopefuls
        keys = keys << self._set_bits | above.repeat(sizes)
        keys = keys << _NUMBER_BITS | candidates
        is_fed = is_hopeful | (own_bit != 0)
        all_weights = np.concatenate([self._weights[0], weights.repeat(sizes)[is_fed]])
        self._keys, self._weights = sum_by_key(np.concatenate([self._keys, keys[is_fed]]), all_weights[None])


class Flow:
    """The candidates' votes in one round, as they depend on what the elected candidates keep.

    A ballot with equal ranks counts as equal parts, one for each order of the tied candidates. So a surplus
    goes to those who share the place before it goes to any lower one.
    """

    def __init__(
        self, candidates: int, elected: Sequence[int], fed: Ints, shares: Floats, above: Ints, ties: Ints
    ) -> None:
        self.elected = np.array(elected, np.int64)
        self._candidates, self._fed, self._shares = candidates, fed, shares
        distinct_above, self._above_of_pile = np.unique(above, return_inverse=True)
        self._is_above = _members(distinct_above, len(elected))
        distinct_ties, self._tie_of_pile = np.unique(ties, return_inverse=True)
        tied_elected, tied_hopefuls = _split(distinct_ties, _NUMBER_BITS)
        self._is_tied = _members(tied_elected, len(elected))
        elected_counts = self._is_tied.sum(axis=0)
        others = elected_counts + tied_hopefuls.astype(np.int64)
        self._order_chances = _order_chances(others, int(elected_counts.max(initial=0)))

    def votes(self, keeps: Floats) -> Floats:
        """Each candidate's share of all the votes, if the elected keep these parts of what reaches them."""
        passes = (1 - keeps)[:, None]
        reaches_place = np.where(self._is_above, passes, 1).prod(axis=0)
        # Row n sums, over each choice of n of the tied elected, the part of a vote that gets past them.
        gets_past = np.zeros_like(self._order_chances)
        gets_past[0] = 1
        if len(gets_past) > 1:
            for passed in self._is_tied * passes:
                gets_past[1:] += gets_past[:-1] * passed
        part_of_place = (gets_past * self._order_chances).sum(axis=0)
        offered = self._shares * reaches_place[self._above_of_pile] * part_of_place[self._tie_of_pile]
        votes = np.bincount(self._fed, offered, self._candidates).astype(np.float64)
        votes[self.elected] *= keeps
        return votes


def _split(keys: Ints, bits: int) -> tuple[Ints, Ints]:
    """The high bits, and so many low ones."""
    return keys >> bits, keys & ((1 << bits) - 1)


def _members(sets: Ints, size: int) -> Bools:
    """A row for each elected candidate, which says in which of the sets it is."""
    return np.array([sets & (1 << bit) != 0 for bit in range(size)], np.bool_).reshape(size, len(sets))


def _order_chances(others: Ints, most_before: int) -> Floats:
    """Row n holds the chance that, in a random order with so many `others`, just a given n come first."""
    sizes, which = np.unique(others, return_inverse=True)
    chances = np.zeros((most_before + 1, len(sizes)))
    for column, size in enumerate(sizes.tolist()):
        for before in range(min(size, most_before) + 1):
            chances[before, column] = 1 / ((size + 1) * math.comb(size, before))
    return chances[:, which]
