"""Buckets for votes that are few enough to hold, made afresh for each set of draws.

Units with the same votes are copies of one kind, so the buckets depend on no voter's or prompt's id.
"""

from dataclasses import dataclass, replace

import numpy as np

from hammerrank.engine.arrays import Ints, ranges, starts_of, widened
from hammerrank.engine.counts import PairCounts, add_pairs
from hammerrank.engine.fingerprints import Keys, fingerprints, scramble
from hammerrank.engine.resampling.buckets import BucketCounts, bucket_count, spread
from hammerrank.engine.resampling.sample import SampledVotes, SampleSize
from hammerrank.engine.votes import Votes


@dataclass(frozen=True, eq=False)
class HeldVotes:
    held: SampledVotes
    size: SampleSize

    def counts_of(self, ids: Ints, real: PairCounts) -> BucketCounts:
        """`real` are the counts of the items `ids`."""
        held = self.held.votes.among(ids).reduced()
        pairs = _pairs_that_met(held, len(ids))
        dealt = deal(held, fingerprints(held), self.held.keys(self.size.unit()), bucket_count(len(pairs)))
        votes = replace(held.take(dealt.rows), weights=dealt.weights)
        buckets, alike = dealt.buckets, dealt.alike
        appearances = np.zeros((len(ids), len(alike)), np.int64)
        np.add.at(appearances, (votes.items, buckets[votes.owners]), votes.weights[votes.owners])

        row_of = np.zeros((len(ids), len(ids)), np.int32)
        row_of.put(pairs, np.arange(len(pairs), dtype=np.int32))
        wins = widened(np.zeros((len(pairs), len(alike)), np.int8), appearances.max())
        ties = None if votes.opens_place.all() else np.zeros_like(wins)
        add_pairs(
            votes, votes.weights, lambda vote, a, b: row_of[a, b] * len(alike) + buckets[vote], wins, ties
        )
        rows = row_of[real.sides].astype(np.int64)
        return BucketCounts(wins, ties, rows, appearances, dealt.totals, alike, votes.unit)


@dataclass(frozen=True, eq=False)
class Deal:
    """Vote `rows[i]` lies in `buckets[i]` with `weights[i]`, which is in `1 / unit`."""

    rows: Ints
    buckets: Ints
    weights: Ints
    unit: int
    totals: Ints
    """The weight of each bucket."""
    alike: Ints
    """How many equal buckets each one stands for."""


def deal(votes: Votes, prints: Keys, keys: Ints, count: int) -> Deal:
    """Puts the units, which `keys` name, into at most `count` buckets. `prints` hash what each vote says.

    While there is room, each kind has its own bucket.
    """
    kinds = _kinds(votes, prints, keys)
    if len(kinds.keys) <= count:
        which = buckets = np.arange(len(kinds.keys))
        copies, alike = np.ones_like(which), kinds.copies
    else:
        which, buckets, copies = spread(kinds.keys, np.zeros_like(kinds.copies), kinds.copies, count)
        alike = np.ones(count, np.int64)
    lengths = kinds.vote_counts[which]
    entries = ranges(starts_of(kinds.vote_counts)[which], lengths)
    buckets, weights = buckets.repeat(lengths), kinds.weights[entries] * copies.repeat(lengths)
    totals = np.zeros_like(alike)
    np.add.at(totals, buckets, weights)
    return Deal(kinds.rows[entries], buckets, weights, votes.unit, totals, alike)


@dataclass(frozen=True, eq=False)
class _Kinds:
    """The distinct units, in an order that only their content decides."""

    keys: Keys
    copies: Ints
    rows: Ints
    """The votes of one copy, kind after kind."""
    weights: Ints
    vote_counts: Ints


def _kinds(votes: Votes, vote_prints: Keys, keys: Ints) -> _Kinds:
    people = votes.people(keys)
    weights = votes.weights // people
    own_keys = np.where(keys >= 0, keys, -1 - np.arange(len(keys)))
    _, first_votes, unit_of = np.unique(own_keys, return_index=True, return_inverse=True)
    prints = np.zeros(len(first_votes), np.uint64)
    np.add.at(prints, unit_of, scramble(vote_prints) * weights.astype(np.uint64))

    distinct, examples, kind_of = np.unique(scramble(prints), return_index=True, return_inverse=True)
    copies = np.zeros(len(distinct), np.int64)
    np.add.at(copies, kind_of, people[first_votes])
    rows = np.flatnonzero(examples[kind_of[unit_of]] == unit_of)
    kind_of_row = kind_of[unit_of[rows]]
    rows = rows[kind_of_row.argsort()]
    return _Kinds(distinct, copies, rows, weights[rows], np.bincount(kind_of_row))


def _pairs_that_met(votes: Votes, size: int) -> Ints:
    """The cells of a flat matrix that the votes fill, after the first, which always stays 0."""
    is_filled = np.zeros((size, size), np.bool_)
    is_filled[0, 0] = True
    for _, first, second, tied in votes.pairs():
        is_filled[first, second] = True
        is_filled[second[tied], first[tied]] = True
    return np.flatnonzero(is_filled)
