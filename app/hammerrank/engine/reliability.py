"""Scale separation reliability: how much of the spread of Bradley-Terry scores is more than their error."""

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.counts import PairCounts
from hammerrank.engine.methods.bradley_terry import Posterior
from hammerrank.engine.votes import Votes


class DesignEffect:
    """How many times the scores' variance is what it would be if every comparison were independent.

    A judge who overrates an item does so against all the others on the ballot. On a ballot of `k` items that
    multiplies the variance by `(k + 1) / 3`, as in the variance of a rank. It is 1 for unweighted pairs.
    """

    def __init__(self) -> None:
        self._variance = self._comparisons = 0.0

    def add(self, votes: Votes, people: Ints) -> None:
        """`people` says how many cast each vote."""
        weights = votes.weights / votes.unit
        comparisons = weights * votes.pair_counts
        self._comparisons += comparisons.sum()
        self._variance += float(comparisons @ (weights / people * (votes.lengths + 1) / 3))

    @property
    def value(self) -> float:
        return self._variance / self._comparisons


def separation_reliability(counts: PairCounts, design_effect: float) -> float:
    posterior = Posterior(counts)
    spread = posterior.scores.var(ddof=1)
    error = design_effect * np.mean(1 / posterior.diagonal())
    return float(1 - error / spread) if spread > error else 0.0
