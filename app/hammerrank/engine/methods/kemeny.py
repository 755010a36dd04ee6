"""The order with the fewest pairwise disagreements.

John Kemeny, "Mathematics without Numbers", 1959. Each knot of majority cycles is searched, and then proven
if it is small enough.
"""

from dataclasses import replace

import numpy as np

from hammerrank.engine.arrays import Bools, Floats, Ints, submatrix
from hammerrank.engine.counts import Counts
from hammerrank.engine.methods.kemeny_search import improved_order
from hammerrank.engine.methods.lock import locked_order
from hammerrank.engine.methods.ranked_pairs import ranked_pairs
from hammerrank.engine.methods.rough import rough
from hammerrank.engine.methods.ties import with_shared_ranks
from hammerrank.engine.ordering import Optimality, Ordering

SEARCH_PER_ITEM = 40_000
SEARCH_SWEEPS = 200


def kemeny(counts: Counts, smoothing: float) -> Ordering:
    weights = counts.wins.astype(np.float64)
    kinds = ranked_pairs(counts, smoothing).rank_by_item()
    if len(np.unique(kinds)) < len(kinds):
        both_ranks = kinds * len(kinds) + rough(counts, smoothing).rank_by_item()
        kinds = np.unique(both_ranks, return_inverse=True)[1]
    # Only names could tell items of one kind apart.
    order, found = fewest_disagreements(weights, np.argsort(kinds, kind="stable"))
    tied = _with_ties(order, kinds, counts.wins - counts.wins.T)
    return replace(tied, optimality=Optimality(disagreements(weights, tied.order), found.lower_bound))


def quick_kemeny(counts: Counts, smoothing: float) -> Ordering:
    """The default order, improved until no single move helps. For callers that need hundreds of orders."""
    default = ranked_pairs(counts, smoothing)
    wins = submatrix(counts.wins, default.order).astype(np.float64)
    order = default.order[improved_order(wins - wins.T)]
    return default if np.array_equal(order, default.order) else Ordering(order, np.arange(len(order)) + 1)


def fewest_disagreements(weights: Floats, start: Ints) -> tuple[Ints, Optimality]:
    """An order no worse than `start`, and as near to it as the majorities that it keeps allow."""
    ordered = submatrix(weights, start)
    margins = ordered - ordered.T
    kept, gap = _untangle(margins)
    order = start[locked_order(kept.astype(np.float64))]
    found = disagreements(weights, order)
    return order, Optimality(found, found - gap)


def disagreements(weights: Floats, order: Ints) -> float:
    position = np.argsort(order)
    return float(weights.sum(where=position[:, None] > position))


def _untangle(margins: Floats) -> tuple[Bools, float]:
    """The majorities to keep, which hold no cycle, and how much better another choice could be at most."""
    kept, gap = margins > 0, 0.0
    if not np.tril(kept).any():
        return kept, gap
    # Imported here, so that the other methods never wait for SciPy.
    from hammerrank.engine.methods.kemeny_proof import Budget, knots_of, prove

    budget = Budget()
    for knot in knots_of(kept):
        effort = len(knot) * min(SEARCH_SWEEPS * len(knot), SEARCH_PER_ITEM)
        knot = knot[improved_order(submatrix(margins, knot), effort)]
        order, knot_gap = prove(submatrix(margins, knot), budget)
        kept[np.ix_(knot[order], knot[order])] &= ~np.tri(len(knot), dtype=np.bool_)
        gap += knot_gap
    return kept, gap


def _with_ties(order: Ints, kinds: Ints, margins: Ints) -> Ordering:
    """Whatever changes when the items of each kind swap places is a tie. An optimal order stays optimal."""
    _, first, kind = np.unique(kinds[order], return_index=True, return_inverse=True)
    positions, leader = np.arange(len(order)), first[kind]
    # Items with the very same margins do equally well in each other's place, so they can stand together.
    is_twin = (margins[order] == margins[order[leader]]).all(axis=1)
    order = order[np.argsort(np.where(is_twin, leader, positions), kind="stable")]
    # No tie spans an item that is one of a kind: on sparse votes, one stray pair would tie hundreds.
    run, listed = np.cumsum(np.bincount(kinds)[kinds[order]] == 1), kinds[order]
    swapped = np.empty_like(order)
    swapped[np.lexsort((positions, listed, run))] = order[np.lexsort((-positions, listed, run))]
    return with_shared_ranks(order, swapped, margins > 0, kinds)
