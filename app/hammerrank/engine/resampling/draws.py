"""Draws of the counts: each takes some buckets at random, with replacement, and adds a weak prior.

A plain bootstrap of one vote only ever finds that vote. So each draw also gets a few votes in random order,
which matter while votes are few and vanish beside many.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from hammerrank.engine.arrays import Ints, SmallInts, flat_indices
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.counts import CountStack, PairCounts
from hammerrank.engine.pair_table import PairTable
from hammerrank.engine.ranked_draws import MOST_STACKED_ITEMS, draws_per_stack
from hammerrank.engine.resampling.buckets import BucketCounts, Buckets
from hammerrank.engine.resampling.held_votes import HeldVotes
from hammerrank.engine.resampling.sample import FEWEST_UNITS, SampledVotes, SampleSize, SamplingUnit
from hammerrank.engine.rules import Unranked
from hammerrank.engine.votes import Votes

RANDOM_VOTES_PER_ITEM = 2
UNITS_LEFT_OUT = 3
"""Draws of n - 3 units in n spread as Student's t has it: (n - 1) * (1.96 / t)² is close to n - 3."""
FEW_VOTES = 20_000
FEW_PAIRS = 1_000_000
CELLS_AT_ONCE = 1 << 22
CELLS_PER_BLOCK = 1 << 12
LARGEST_EXACT_FLOAT32 = 1 << 24

Resampler = HeldVotes | Buckets


def are_few(votes: int, pairs: int) -> bool:
    return votes <= FEW_VOTES and pairs <= FEW_PAIRS


def resampler_of(
    read: Callable[[], Iterable[SampledVotes]], counts: PairCounts, names: Sequence[object]
) -> Resampler:
    """`read` gives the votes behind `counts`. It is called again if the first ones suggest a wrong unit."""
    batches, held, size, votes, pairs = iter(read()), [], SampleSize(), 0, 0
    for batch in batches:
        held.append(batch)
        size.add(batch)
        votes, pairs = votes + len(batch.votes), pairs + int(batch.votes.pair_counts.sum())
        if not are_few(votes, pairs):
            buckets = _filled_buckets(chain(held, batches), counts, names, size.unit())
            if buckets.has_right_unit:
                return buckets
            return _filled_buckets(read(), counts, names, buckets.size.unit())
    return HeldVotes(SampledVotes.concatenate(held), size)


def _filled_buckets(
    batches: Iterable[SampledVotes], counts: PairCounts, names: Sequence[object], unit: SamplingUnit
) -> Buckets:
    buckets = Buckets(counts, names, unit)
    for batch in batches:
        buckets.add(batch)
        checkpoint()
    return buckets


def resampled_counts(
    resampler: Resampler,
    ids: Ints,
    real: PairCounts,
    unranked: Unranked,
    draws: int,
    rng: np.random.Generator,
) -> Iterator[PairCounts]:
    """Stacks of draws, or single ones on a long list.

    `real` are the counts of the items `ids`. They, and the draws, have `unranked` applied.
    """
    companions = real.meetings().sum(dtype=np.float64) / max(1, real.appearances.sum())
    length = min(len(real), 1 + max(1, round(companions)))
    buckets = resampler.counts_of(ids, real)
    # A random vote weighs what the real ones do on average, so that the scale of the weights does not matter.
    weight = max(1, round(real.total / resampler.size.votes)) * (buckets.unit // real.unit)
    if weight < buckets.unit:  # or a method's own prior would swamp weights that sum to 1
        buckets = replace(buckets, unit=weight)
    for drawn in _summed(buckets, times_taken(buckets.totals, buckets.alike, draws, rng), real):
        drawn = drawn.under(unranked)
        for _ in range(RANDOM_VOTES_PER_ITEM):
            drawn = _with_random_votes(drawn, length, weight, rng)
        checkpoint()
        yield drawn


def times_taken(totals: Ints, alike: Ints, draws: int, rng: np.random.Generator) -> Ints:
    """How often each draw takes each bucket. It takes fewer than there are, which allows for few of them."""
    alike = np.where(totals > 0, alike, 0)
    shares = totals / (alike @ totals.astype(np.float64))
    # Kish's effective size: buckets of unequal weight are worth fewer of equal weight.
    effective = max(1 / float(alike @ shares**2), FEWEST_UNITS)
    taken = max(1, round(alike.sum() * (1 - UNITS_LEFT_OUT / effective)))
    filled = np.flatnonzero(alike)
    times = np.zeros((draws, len(alike)), np.int64)
    times[:, filled] = rng.multinomial(taken, alike[filled] / alike.sum(), draws)
    return times


def _summed(buckets: BucketCounts, times: Ints, real: PairCounts) -> Iterator[PairCounts]:
    """The counts that each row of `times` gives, in the form of `real`."""
    is_stacked = len(real) <= MOST_STACKED_ITEMS
    per_stack = draws_per_stack(len(real))
    at_once = per_stack * max(1, CELLS_AT_ONCE // (per_stack * len(buckets.wins)))
    for start in range(0, len(times), at_once):
        some = times[start : start + at_once]
        all_wins = _weighted_sums(buckets.wins, some)
        all_ties = None if buckets.ties is None else _weighted_sums(buckets.ties, some)
        all_appearances = _weighted_sums(buckets.appearances, some).astype(np.int64)
        for first in range(0, len(some), per_stack):
            part = slice(first, first + per_stack)
            wins = all_wins[part].astype(np.int64).take(buckets.rows, axis=1)
            ties: Ints = np.broadcast_to(np.int64(0), wins.shape)
            if all_ties is not None:
                ties = all_ties[part].astype(np.int64).take(buckets.rows, axis=1)
            named, totals, unit = all_appearances[part], some[part] @ buckets.totals, buckets.unit
            if is_stacked:
                yield CountStack.of_draws(wins, ties, named, totals, unit)
            else:
                total = int(totals[0])
                yield replace(real, wins=wins[0], ties=ties[0], appearances=named[0], total=total, unit=unit)


def _weighted_sums(counts: SmallInts, times: Ints) -> NDArray[np.floating]:
    """A row of sums for each row of `times`. The floats hold them exactly, so every machine agrees."""
    largest = int(times[0].sum()) * np.iinfo(counts.dtype).max
    kind: type[np.floating] = np.float32 if largest <= LARGEST_EXACT_FLOAT32 else np.float64
    factors, sums = times.astype(kind), np.empty((len(times), len(counts)), kind)
    for start in range(0, len(counts), CELLS_PER_BLOCK):
        checkpoint()
        block = slice(start, start + CELLS_PER_BLOCK)
        np.matmul(factors, counts[block].astype(kind).T, out=sums[:, block])
    return sums


def _with_random_votes(counts: PairCounts, length: int, weight: int, rng: np.random.Generator) -> PairCounts:
    """Deal every item into one vote of about this length. Matrices are changed in place."""
    size = len(counts)
    position = rng.random(counts.appearances.shape).argsort()
    if isinstance(counts, PairTable):
        vote = position % (size // length)
        items, lengths = np.lexsort((position, vote)), np.bincount(vote)
        dealt = Votes(items, np.arange(len(items)), lengths, np.full(len(lengths), weight), unit=counts.unit)
        return counts + PairTable.of(dealt, size)
    item_at = np.empty_like(position)
    item_at.put(flat_indices(position), np.arange(size))  # `put` repeats the values for each draw
    earlier, later = _positions_in_one_vote(size, size // length)
    cells = (flat_indices(item_at) * size).take(earlier, axis=-1)
    cells += item_at.take(later, axis=-1)
    np.add.at(counts.wins.reshape(-1, copy=False), cells.ravel(), weight)
    return counts


@lru_cache(maxsize=1)
def _positions_in_one_vote(size: int, votes: int) -> tuple[Ints, ...]:
    """Each earlier and later position that share a vote, when positions are dealt to the votes in turn."""
    vote = np.arange(size) % votes
    return np.nonzero(np.triu(vote[:, None] == vote, 1))
