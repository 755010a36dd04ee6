"""The rough order: a Markov chain that drifts towards losers.

David R. MacIver's variant of MC4, from Dwork, Kumar, Naor and Sivakumar, "Rank Aggregation Revisited".
"""

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.counts import Counts
from hammerrank.engine.ordering import Ordering, levels_of

EQUAL_WITHIN = 1e-10
CONVERGED_WITHIN = 1e-13
DAMPING = 0.2  # an undamped iteration can oscillate
MAX_STEPS = 10_000


def rough(counts: Counts, smoothing: float) -> Ordering:
    mass = stationary_mass(counts.chances(smoothing))
    return Ordering.from_levels(rough_levels(mass), scores=mass)


def rough_levels(mass: Floats) -> Ints:
    return levels_of(np.log(mass), EQUAL_WITHIN)


def stationary_mass(chances: Floats) -> Floats:
    """The share of its time that the chain spends on each item. Low is good.

    Nothing is subtracted along the way, so even a tiny mass is exact to its last digits.
    """
    moves = chances.copy()
    np.fill_diagonal(moves, 0)
    outflow = moves.sum(axis=1)
    mass: Floats = 1 / outflow
    for _ in range(MAX_STEPS):
        balanced = mass @ moves / outflow
        if np.abs(balanced / mass - 1).max() < CONVERGED_WITHIN:
            break
        mass = DAMPING * mass + (1 - DAMPING) * balanced
    return mass / float(mass.sum())
