"""Pair counts for each bucket of voters or prompts. A vote changes one bucket, and a draw is a sum of them.

The counts depend on the votes alone: not on their order, the items' ids, or what was added and taken out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hammerrank.engine.arrays import Ints, SmallInts, new_ids_for, ranges, widened
from hammerrank.engine.counts import PairCounts, add_pairs
from hammerrank.engine.fingerprints import Keys, distinct_unnamed, scramble, text_keys
from hammerrank.engine.multiset import Multiset
from hammerrank.engine.resampling.sample import SampledVotes, SampleSize, SamplingUnit
from hammerrank.engine.votes import Votes

MOST_BUCKETS = 128
FEWEST_BUCKETS = 16
CELLS_IN_ALL_BUCKETS = 32_000_000
VOTES_AT_ONCE = 1 << 14


@dataclass(frozen=True, eq=False)
class BucketCounts:
    """What draws are made from. The last axis of every array but `rows` is the bucket."""

    wins: SmallInts
    """A row for each ordered pair that is held. The first row is all zeros."""
    ties: SmallInts | None
    rows: Ints
    """Each pair's row, shaped like the wins of the real counts."""
    appearances: Ints
    totals: Ints
    alike: Ints
    """How many equal buckets each one stands for."""
    unit: int


def bucket_count(cells: int) -> int:
    """How many buckets there is room for, if each has this many cells."""
    count = MOST_BUCKETS
    while count > FEWEST_BUCKETS and count * cells > CELLS_IN_ALL_BUCKETS:
        count //= 2
    return count


class Buckets:
    """Holds the items that some vote names. Each array has the narrowest type that its counts allow."""

    def __init__(self, counts: PairCounts, names: Sequence[object], sampling_unit: SamplingUnit) -> None:
        """Empty, with room for the votes that gave `counts`."""
        self.unit, self.count = counts.unit, _bucket_count_for(counts)
        self._sampling_unit, self.size = sampling_unit, SampleSize()
        self.votes = self.pairs = 0
        self._ids, self._name_keys = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self._wins: SmallInts = np.zeros((0, 0, self.count), np.int8)
        self._ties: SmallInts | None = None
        self._ceiling = 0
        """No pair's count is above it."""
        self._appearances = np.zeros((0, self.count), np.int64)
        self._totals = np.zeros(self.count, np.int64)
        self._unnamed = Multiset()
        self.make_room(counts, names)

    @property
    def has_right_unit(self) -> bool:
        """Whether the votes that are in it now call for the sampling unit that it was made with."""
        return self.size.unit() == self._sampling_unit

    def can_follow(self, counts: PairCounts, names: Sequence[object]) -> bool:
        """Whether new buckets for these counts would put every vote where these have it."""
        return (
            (self.unit, self.count) == (counts.unit, _bucket_count_for(counts))
            and self._ids.max(initial=-1) < len(counts)
            and np.array_equal(self._name_keys, _keys_of(names, self._ids))
        )

    def make_room(self, counts: PairCounts, names: Sequence[object]) -> None:
        if added := len(new := np.setdiff1d(np.flatnonzero(counts.appearances), self._ids)):
            self._ids = np.append(self._ids, new)
            self._name_keys = _keys_of(names, self._ids)
            self._appearances = np.pad(self._appearances, ((0, added), (0, 0)))
            padding = ((0, added), (0, added), (0, 0))
            self._wins = np.pad(self._wins, padding)
            self._ties = None if self._ties is None else np.pad(self._ties, padding)

    def add_up_to(self, counts: PairCounts) -> bool:
        own = counts.dense(self._ids)
        return (
            self._totals.sum() == own.total
            and np.array_equal(self._appearances.sum(axis=1), own.appearances)
            and np.array_equal(self._wins.sum(axis=2), own.wins)
        )

    def add(self, batch: SampledVotes) -> None:
        """A negative weight takes a vote out again."""
        self.size.add(batch)
        votes, voters = batch.votes, batch.keys(self._sampling_unit)
        own = votes.among(self._ids)
        own = Votes(own.items, own.places, own.lengths, votes.weights_in(self.unit), unit=self.unit)
        signs = np.sign(own.weights)
        self.votes += int(signs.sum())
        self.pairs += int(signs @ own.pair_counts)
        named = np.flatnonzero(voters >= 0)
        keys = scramble(voters[named].view(np.uint64))
        self._count(own, named, _below(keys, self.count), own.weights[named])
        if len(named) < len(own):
            self._add_unnamed(own, voters)

    def _add_unnamed(self, own: Votes, voters: Ints) -> None:
        rows, keys, copies, weights = distinct_unnamed(own, voters, self._name_keys)
        before = self._unnamed.add(keys, copies)
        for start in range(0, len(rows), VOTES_AT_ONCE):
            part = slice(start, start + VOTES_AT_ONCE)
            which, buckets, moved = spread(keys[part], before[part], before[part] + copies[part], self.count)
            self._count(own, rows[part][which], buckets, moved * weights[part][which])

    def counts_of(self, ids: Ints, real: PairCounts) -> BucketCounts:
        """`real` are the counts of the items `ids`."""
        own = new_ids_for(self._ids, max(ids.max(), self._ids.max()) + 1)[ids]
        a, b = (own[side] for side in real.sides)
        return BucketCounts(
            wins=self._wins.reshape(-1, self.count),
            ties=None if self._ties is None else self._ties.reshape(-1, self.count),
            rows=np.where((a >= 0) & (b >= 0), a * len(self._ids) + b, 0),
            appearances=np.where(own[:, None] >= 0, self._appearances[own], 0),
            totals=self._totals,
            alike=np.ones(self.count, np.int64),
            unit=self.unit,
        )

    def _count(self, votes: Votes, rows: Ints, buckets: Ints, weights: Ints) -> None:
        """Add vote `rows[i]` to `buckets[i]`, with `weights[i]`."""
        if self._ties is None and not votes.opens_place.all():
            self._ties = np.zeros_like(self._wins)
        np.add.at(self._totals, buckets, weights)
        for start in range(0, len(rows), VOTES_AT_ONCE):
            part = slice(start, start + VOTES_AT_ONCE)
            self._count_part(replace(votes.take(rows[part]), weights=weights[part]), buckets[part])

    def _count_part(self, votes: Votes, buckets: Ints) -> None:
        def cell_of(vote: Ints, a: Ints, b: Ints) -> Ints:
            return (a * len(self._ids) + b) * self.count + buckets[vote]

        cells = votes.items * self.count + buckets[votes.owners]
        np.add.at(self._appearances.reshape(-1, copy=False), cells, votes.weights[votes.owners])
        # A pair's count grows by no more than its first item's appearances do.
        self._widen_for(int(np.bincount(cells, np.abs(votes.weights)[votes.owners]).max(initial=0)))
        add_pairs(votes, votes.weights, cell_of, self._wins, self._ties)

    def _widen_for(self, growth: int) -> None:
        self._ceiling += growth
        if self._ceiling > np.iinfo(self._wins.dtype).max:
            counts = [self._wins] if self._ties is None else [self._wins, self._ties]
            self._ceiling = growth + max(int(array.max()) for array in counts)
            self._wins = widened(self._wins, self._ceiling)
            self._ties = None if self._ties is None else widened(self._ties, self._ceiling)


def _bucket_count_for(counts: PairCounts) -> int:
    return bucket_count(int(np.count_nonzero(counts.appearances)) ** 2)


def _keys_of(names: Sequence[object], ids: Ints) -> Ints:
    return text_keys([repr(names[item]) for item in ids.tolist()])


def _below(keys: Keys, count: int) -> Ints:
    return ((keys >> np.uint64(32)) % np.uint64(count)).astype(np.int64)


def spread(keys: Keys, before: Ints, after: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    """For votes with no voter that go from `before` to `after` copies: the vote, bucket and change.

    Copies lie as if each had a voter of its own. Those beyond a multiple of `count` are hashed one by one.
    """
    (rounds_before, rest_before), (rounds, rest) = np.divmod(before, count), np.divmod(after, count)
    crossed = np.flatnonzero(rounds != rounds_before)
    kept = np.where(rounds == rounds_before, np.minimum(rest, rest_before), 0)
    moved = _shares(keys[crossed], rounds[crossed], count) - _shares(
        keys[crossed], rounds_before[crossed], count
    )
    parts = [(crossed.repeat(count), np.tile(np.arange(count), len(crossed)), moved.ravel())]
    for sign, end in ((-1, rest_before), (1, rest)):
        which = np.arange(len(keys)).repeat(end - kept)
        hashes = scramble(keys[which] + ranges(kept, end - kept).view(np.uint64))
        parts.append((which, _below(hashes, count), np.full(len(which), sign)))
    which, buckets, copies = map(np.concatenate, zip(*parts, strict=True))
    return which, buckets, copies


def _shares(keys: Keys, rounds: Ints, count: int) -> Ints:
    """By vote and bucket, `rounds * count` copies, with the variance that hashing them would give.

    The buckets are paired off, and one of each pair takes a standard deviation from the other.
    """
    buckets = np.arange(count)
    partners = buckets ^ 1 + _below(keys, count - 1)[:, None]
    lots = scramble(~keys[:, None] + np.minimum(buckets, partners).view(np.uint64))
    deviations = (np.sqrt(rounds)[:, None] + _below(lots, 1024) / 1024).astype(np.int64)
    gains = (lots % np.uint64(2) == 0) == (buckets < partners)
    shares: Ints = rounds[:, None] + np.where(gains, deviations, -deviations)
    return shares
