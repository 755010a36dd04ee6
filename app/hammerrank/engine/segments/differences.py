"""Where parts of the votes differ by more than chance.

A part's wins are set against what the pooled shares give for the same opponents, as in the Mantel-Haenszel
test, so that meeting other items is no difference. The variance goes by the sampling unit, since the pairs of
a vote, and the votes of a voter or on a prompt, are not independent. Bonferroni's bound allows for the number
of comparisons.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.counts import Counts, PairCounts
from hammerrank.engine.resampling.sample import SamplingUnit
from hammerrank.engine.rules import Unranked
from hammerrank.engine.segments.split import NO_PART, Labelled
from hammerrank.engine.votes import Votes

FALSE_ALARMS = 0.05
"""The most that the chance may be of marking anything, where nothing differs."""
LEADERS = 10
"""These are also compared pair by pair, which shows a swap of neighbours that their totals would hide."""
MOST_CLUSTERS, FEWEST_CLUSTERS = 1_024, 64
CELLS_IN_ALL_CLUSTERS = 4_000_000
CELLS_AT_ONCE = 1 << 18


class Difference(NamedTuple):
    part: int | None
    """None for a drift, whose shares then give later parts more weight."""
    item: int
    against: int | None
    """None if it is against all the items that it met."""
    share: float
    overall: float
    """What all the parts together give for the same comparisons."""


class Residuals(NamedTuple):
    """How far votes are from the pooled shares. A vote stands at most once beside each comparison."""

    votes: Ints
    comparisons: Ints
    values: Floats


def find_differences(
    batches: Iterable[Labelled],
    unit: SamplingUnit,
    parts: Sequence[PairCounts],
    order: Ints,
    unranked: Unranked,
    drift: bool,
) -> tuple[list[Difference], int]:
    """The differences, largest first, and how many comparisons were made.

    `batches` hold the votes of `parts`, numbered as they stand there. `order` lists the items, best first.
    With `drift`, a steady change from the first part to the last is looked for too.
    """
    if len(parts) < 2 or (size := len(order)) < 2:
        return [], 0
    pooled = _Pooled.of(_seen(parts, order, unranked))
    totals = np.stack([pooled.totals(one) for one in _seen(parts, order, unranked)], axis=1)
    exposure = totals[0] / np.maximum(totals[0].sum(axis=0), 1e-300)
    slopes = np.zeros((0, len(parts)))
    if drift and len(parts) > 2:
        slopes = np.linspace(0, 1, len(parts))[None]
    clusters, squares = _sums_by_unit(batches, unit, pooled, exposure.shape, order, unranked)
    variance = _variance(clusters, squares, exposure, slopes)
    met, won, expected = (_with_slopes(values, slopes) for values in totals)
    is_tested = (variance > 0) & (met > 0) & (np.count_nonzero(exposure, axis=0) > 1)
    is_tested[len(parts) :, size:] = False
    tests = int(is_tested.sum()) // (2 if len(parts) == 2 else 1)  # of two parts, each mirrors the other
    if not tests:
        return [], 0
    limit = NormalDist().inv_cdf(1 - FALSE_ALARMS / (2 * tests))
    differs = is_tested & ((won - expected) ** 2 > limit**2 * variance)
    # Where an item differs, many of its pairs do. Of those, only a swap of neighbours is news.
    (a, b), lead = pooled.leading, (2 * won - met)[:, size:]
    is_swap = (b == a + 1) & (lead * (lead[: len(parts)].sum(axis=0) - lead) < 0)
    differs[:, size:] &= is_swap | ~(differs[:, a] | differs[:, b])
    items, against = np.append(order, order[a]).tolist(), [*[None] * size, *order[b].tolist()]
    found = [
        Difference(
            part if part < len(parts) else None,
            items[comparison],
            against[comparison],
            *(float(values[part, comparison] / met[part, comparison]) for values in (won, expected)),
        )
        for part, comparison in np.argwhere(differs).tolist()
    ]
    return sorted(found, key=lambda one: -round(abs(one.share - one.overall), 9)), tests


def _with_slopes(by_part: Floats, slopes: Floats) -> Floats:
    """A row for each part, and then for each weighting of the parts, as in the Cochran-Armitage test."""
    return np.vstack([by_part, slopes @ by_part])


def _seen(parts: Sequence[PairCounts], order: Ints, unranked: Unranked) -> Iterator[Counts]:
    for counts in parts:
        checkpoint()
        yield counts.dense(order).under(unranked)


@dataclass(frozen=True, eq=False)
class _Pooled:
    """Items are numbered by place. The comparisons are each item, and then each pair of leaders."""

    shares: Floats
    scales: Floats
    """Residuals fall short of the errors, as the shares come from the same votes. This makes up for it."""
    leading: tuple[Ints, ...]

    @classmethod
    def of(cls, parts: Iterator[Counts]) -> "_Pooled":
        doubled = reduce(np.add, ((2 * one.wins + one.ties) / one.unit for one in parts))
        met = (doubled + doubled.T) / 2
        shares = np.divide(doubled, 2 * met, out=np.zeros_like(met), where=met > 0)
        scales = np.sqrt(1 + 1 / np.maximum(met - 1, 1))
        return cls(shares, scales, np.triu_indices(min(LEADERS, len(shares)), 1))

    def totals(self, counts: Counts) -> Floats:
        """For each comparison: the meetings, the wins, and the wins that the pooled shares give."""
        met = counts.meetings() / counts.unit
        matrices = (met, (counts.wins + counts.ties / 2) / counts.unit, met * self.shares)
        return np.array([np.append(values.sum(axis=1), values[self.leading]) for values in matrices])

    def residuals(self, votes: Votes) -> Iterator[Residuals]:
        size, by_entry = len(self.shares), np.zeros(len(votes.items))
        pair_numbers = np.zeros((LEADERS, LEADERS), np.int64)
        pair_numbers[self.leading] = size + np.arange(len(self.leading[0]))
        for vote, first, second, tied in replace(votes, items=np.arange(len(votes.items))).pairs():
            a, b = votes.items[first], votes.items[second]
            cells = a * size + b
            values = (1 - tied / 2 - self.shares.take(cells)) * self.scales.take(cells)
            np.add.at(by_entry, first, values)
            np.subtract.at(by_entry, second, values)
            (top,) = np.nonzero(np.maximum(a, b) < LEADERS)
            a, b = a[top], b[top]
            yield Residuals(vote[top], (pair_numbers + pair_numbers.T)[a, b], values[top] * np.sign(b - a))
        yield Residuals(votes.owners, votes.items, by_entry)

    def residuals_with_left_out_last(self, votes: Votes) -> Iterator[Residuals]:
        """Every vote then compares every pair, so an item's wins follow from its place."""
        size, (a, b) = len(self.shares), self.leading
        expected, scale = np.append(self.shares.sum(axis=1), self.shares[a, b]), self.scales[0, 1]
        step = max(1, CELLS_AT_ONCE // len(expected))
        for start in range(0, len(votes), step):
            rows = np.arange(start, min(start + step, len(votes)))
            some = votes.take(rows)
            ahead = some.above + (some.tie_sizes - 1) / 2
            wins = np.repeat((size - some.lengths[:, None] - 1) / 2, size, axis=1)
            wins[some.owners, some.items] = size - 1 - ahead
            values = (np.hstack([wins, (np.sign(wins[:, a] - wins[:, b]) + 1) / 2]) - expected) * scale
            comparisons = np.tile(np.arange(len(expected)), len(rows))
            yield Residuals(rows.repeat(len(expected)), comparisons, values.ravel())


def _sums_by_unit(
    batches: Iterable[Labelled],
    unit: SamplingUnit,
    pooled: _Pooled,
    shape: tuple[int, ...],
    order: Ints,
    unranked: Unranked,
) -> tuple[Floats, Floats]:
    """By part and comparison: the residuals of each cluster, and the squared ones of votes outside any.

    Named voters or prompts are hashed into clusters, so that memory does not grow with them.
    """
    squares = np.zeros(shape)
    count = int(np.clip(CELLS_IN_ALL_CLUSTERS // squares.size, FEWEST_CLUSTERS, MOST_CLUSTERS))
    clusters = np.zeros((count, *shape))
    residuals = pooled.residuals_with_left_out_last if unranked == "last" else pooled.residuals
    for batch in batches:
        (rows,) = np.nonzero(batch.parts != NO_PART)
        votes, voters = batch.sampled.votes.take(rows).among(order), batch.sampled.keys(unit)[rows]
        weights, is_named = votes.weights / votes.unit, voters >= 0
        # A crowd is so many voters of weight 1, and any other vote one voter of its weight.
        named, unnamed = weights * is_named, np.where(votes.is_crowd(voters), weights, weights**2) * ~is_named
        in_squares = batch.parts[rows] * shape[1]
        in_clusters = voters % count * squares.size + in_squares
        for vote, comparison, values in residuals(votes):
            checkpoint()
            if is_named.any():
                np.add.at(clusters.reshape(-1), in_clusters[vote] + comparison, values * named[vote])
            if not is_named.all():
                np.add.at(squares.reshape(-1), in_squares[vote] + comparison, values**2 * unnamed[vote])
    return clusters[clusters.any(axis=(1, 2))], squares


def _variance(clusters: Floats, squares: Floats, exposure: Floats, slopes: Floats) -> Floats:
    """`exposure` is each part's share of a comparison's meetings."""
    mean, total = _with_slopes(exposure, slopes), squares.sum(axis=0)
    own = _with_slopes(squares, slopes**2) - 2 * mean * _with_slopes(squares, slopes) + mean**2 * total
    for cluster in clusters:
        own += (_with_slopes(cluster, slopes) - mean * cluster.sum(axis=0)) ** 2
        total += (cluster**2).sum(axis=0)
    # The first errs for a small part that is unanimous, the second for one with a few rare votes.
    variance: Floats = np.maximum(own, (_with_slopes(exposure, slopes**2) - mean**2) * total)
    return variance
