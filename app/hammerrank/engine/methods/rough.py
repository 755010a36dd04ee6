"""The rough order: a Markov chain that drifts towards losers.

David R. MacIver's variant of MC4, from Dwork, Kumar, Naor and Sivakumar, "Rank Aggregation Revisited".
"""

from collections.abc import Callable

import numpy as np

from hammerrank.engine.arrays import Floats, Ints, fill_diagonals
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.counts import MOST_ITEMS_IN_EXACT_DRAWS, CountStack, PairCounts
from hammerrank.engine.methods.chances import Chances, Smoothing, smoothed
from hammerrank.engine.ordering import Ordering, levels_of
from hammerrank.engine.pair_table import PairTable

EQUAL_WITHIN = 1e-10
CONVERGED_WITHIN, DRAWS_CONVERGED_WITHIN = 1e-13, 1e-6
DAMPING = 0.2  # an undamped iteration can oscillate
LIGHTLY_DAMPED_STEPS = 20
MAX_STEPS = 10_000
MOST_SPARSE_LEAN = 0.45


def rough(counts: PairCounts, smoothing: Smoothing) -> Ordering:
    mass = stationary_mass(counts, smoothed(counts, smoothing))
    return Ordering.from_levels(rough_levels(mass), scores=mass)


def rough_levels(mass: Floats) -> Ints:
    return levels_of(np.log(mass), EQUAL_WITHIN)


def stationary_mass(counts: PairCounts, chances: Chances) -> Floats:
    """The share of its time that the chain spends on each item. Low is good."""
    outflow, inflow = _flows(counts, chances)
    mass: Floats = 1 / outflow
    is_long_stack = isinstance(counts, CountStack) and len(counts) > MOST_ITEMS_IN_EXACT_DRAWS
    tolerance = DRAWS_CONVERGED_WITHIN if is_long_stack else CONVERGED_WITHIN
    for step in range(MAX_STEPS):
        checkpoint()
        # Where the chances are about even, each step overshoots by just one item's share.
        damping = 1 / len(counts) if step < LIGHTLY_DAMPED_STEPS else DAMPING
        balanced = inflow(mass) / outflow
        if np.abs(balanced / mass - 1).max() < tolerance:
            break
        mass = damping * mass + (1 - damping) * balanced
    mass /= mass.sum(axis=-1, keepdims=True)
    return mass


def _flows(counts: PairCounts, chances: Chances) -> tuple[Floats, Callable[[Floats], Floats]]:
    """The rate at which the chain leaves each item, and what flows into each from given masses."""
    if isinstance(counts, PairTable):
        if counts.sums(np.abs(chances.values - 0.5)).max() < MOST_SPARSE_LEAN * len(counts):
            times_leans = _lean_product(counts, chances)
            outflow = (len(counts) - 1) / 2 + times_leans(np.ones(len(counts)))
            return outflow, lambda mass: (mass.sum() - mass) / 2 - times_leans(mass)
        # An item is far ahead of or behind nearly all the others, and the subtraction would lose digits.
        moves = np.full((len(counts), len(counts)), 0.5)
        if unmet := chances.unmet:
            moves += unmet.lean(unmet.scores[:, None] - unmet.scores)
        moves[counts.sides] = chances.values
    else:
        moves = chances.values.copy()
    # Nothing is subtracted here, so even a tiny mass is exact to its last digits.
    fill_diagonals(moves, 0)
    return np.matvec(moves, np.ones(len(counts))), lambda mass: np.vecmat(mass, moves)


def _lean_product(counts: PairTable, chances: Chances) -> Callable[[Floats], Floats]:
    """Multiplies by the matrix of every pair's chance less a half."""
    lean, unmet = chances.values - 0.5, chances.unmet
    if unmet is None:
        return lambda by_item: counts.product(lean, by_item)
    lean -= unmet.lean(unmet.scores[counts.sides[0]] - unmet.scores[counts.sides[1]])
    as_if_unmet = unmet.product()
    return lambda by_item: counts.product(lean, by_item) + as_if_unmet(by_item)
