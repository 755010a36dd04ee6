"""The rough order: a Markov chain that drifts towards losers.

David R. MacIver's variant of MC4, from Dwork, Kumar, Naor and Sivakumar, "Rank Aggregation Revisited".
"""

from collections.abc import Callable

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.counts import PairCounts
from hammerrank.engine.ordering import Ordering, levels_of
from hammerrank.engine.sparse_counts import SparseCounts

EQUAL_WITHIN = 1e-10
CONVERGED_WITHIN = 1e-13
DAMPING = 0.2  # an undamped iteration can oscillate
MAX_STEPS = 10_000
MOST_SPARSE_LEAN = 0.45


def rough(counts: PairCounts, smoothing: float) -> Ordering:
    mass = stationary_mass(counts, counts.chances(smoothing))
    return Ordering.from_levels(rough_levels(mass), scores=mass)


def rough_levels(mass: Floats) -> Ints:
    return levels_of(np.log(mass), EQUAL_WITHIN)


def stationary_mass(counts: PairCounts, chances: Floats) -> Floats:
    """The share of its time that the chain spends on each item. Low is good."""
    outflow, inflow = _flows(counts, chances)
    mass: Floats = 1 / outflow
    for _ in range(MAX_STEPS):
        checkpoint()
        balanced = inflow(mass) / outflow
        if np.abs(balanced / mass - 1).max() < CONVERGED_WITHIN:
            break
        mass = DAMPING * mass + (1 - DAMPING) * balanced
    return mass / float(mass.sum())


def _flows(counts: PairCounts, chances: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """The rate at which the chain leaves each item, and what flows into each from given masses."""
    if isinstance(counts, SparseCounts):
        lean = chances - 0.5  # which is nothing for the pairs that never met
        if counts.sums(np.abs(lean)).max() < MOST_SPARSE_LEAN * len(counts):
            outflow = (len(counts) - 1) / 2 + counts.sums(lean)
            return outflow, lambda mass: (mass.sum() - mass) / 2 - counts.product(lean, mass)
        # An item is far ahead of or behind nearly all the others, and the subtraction would lose digits.
        moves = np.full((len(counts), len(counts)), 0.5)
        moves[counts.sides] = chances
    else:
        moves = chances.copy()
    # Nothing is subtracted here, so even a tiny mass is exact to its last digits.
    np.fill_diagonal(moves, 0)
    return moves.sum(axis=1), lambda mass: mass @ moves
