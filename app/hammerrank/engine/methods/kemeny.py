"""The order with the fewest pairwise disagreements.

John Kemeny, "Mathematics without Numbers", 1959. Each knot of majority cycles is searched, and then proven
if it is small enough.
"""

from dataclasses import replace

import numpy as np

from hammerrank.engine.arrays import Bools, Ints, submatrix
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.counts import PairCounts
from hammerrank.engine.fingerprints import scramble
from hammerrank.engine.methods.chances import Smoothing
from hammerrank.engine.methods.cycles import knots_of
from hammerrank.engine.methods.kemeny_search import improved_order
from hammerrank.engine.methods.lock import topological_orders
from hammerrank.engine.methods.ranked_pairs import ranked_pairs
from hammerrank.engine.methods.rough import rough
from hammerrank.engine.methods.ties import with_shared_ranks
from hammerrank.engine.ordering import Optimality, Ordering

SEARCH_PER_ITEM = 40_000
SEARCH_SWEEPS = 200


def kemeny(counts: PairCounts, smoothing: Smoothing) -> Ordering:
    kinds = ranked_pairs(counts, smoothing).rank_by_item()
    if len(np.unique(kinds)) < len(kinds):
        both_ranks = kinds * len(kinds) + rough(counts, smoothing).rank_by_item()
        kinds = np.unique(both_ranks, return_inverse=True)[1]
    # Only names could tell items of one kind apart.
    order, found = fewest_disagreements(counts, np.argsort(kinds, kind="stable"))
    tied = _with_ties(order, kinds, counts)
    return replace(tied, optimality=Optimality(disagreements(counts, tied.order), found.lower_bound))


def quick_kemeny(counts: PairCounts, smoothing: Smoothing) -> Ordering:
    """The rough order, improved until no single move helps. For callers that need hundreds of orders."""
    ordering = rough(counts, smoothing)
    margins = counts.as_matrix(counts.margins().astype(np.float64))
    for draw in counts.draw_indices():
        order = improved_order(margins[draw], start=ordering.order[draw])
        if (order != ordering.order[draw]).any():
            ordering.order[draw] = order
            ordering.ranks[draw] = np.arange(1, len(order) + 1)
    return ordering


def fewest_disagreements(counts: PairCounts, start: Ints) -> tuple[Ints, Optimality]:
    """An order no worse than `start`, and as near to it as the majorities that it keeps allow."""
    kept, gap = _untangle(counts, start)
    order = start[topological_orders(kept[None])[0]]
    found = disagreements(counts, order)
    return order, Optimality(found, found - gap)


def disagreements(counts: PairCounts, order: Ints) -> float:
    position, (winners, losers) = np.argsort(order), counts.sides
    return float(counts.wins.sum(where=position[winners] > position[losers], dtype=np.float64))


def _untangle(counts: PairCounts, start: Ints) -> tuple[Bools, float]:
    """The majorities to keep, which hold no cycle, and how much better another choice could be at most.

    Items go by their position in `start`.
    """
    kept, gap = submatrix(counts.as_matrix(counts.margins() > 0), start), 0.0
    if not np.tril(kept).any():
        return kept, gap
    # Imported here, so that the other methods never wait for HiGHS.
    from hammerrank.engine.methods.kemeny_proof import Budget, prove

    budget = Budget()
    for knot in knots_of(kept):
        checkpoint()
        margins = counts.dense(start[knot]).margins().astype(np.float64)
        searched = improved_order(margins, len(knot) * min(SEARCH_SWEEPS * len(knot), SEARCH_PER_ITEM))
        knot, margins = knot[searched], submatrix(margins, searched)
        order, knot_gap = prove(margins, budget)
        kept[np.ix_(knot[order], knot[order])] &= ~np.tri(len(knot), dtype=np.bool_)
        gap += knot_gap
    return kept, gap


def _with_ties(order: Ints, kinds: Ints, counts: PairCounts) -> Ordering:
    """`order`, with ties wherever swapping the items of each kind changes it. If optimal, it stays so."""
    _, first, kind = np.unique(kinds[order], return_index=True, return_inverse=True)
    positions, leader, margins = np.arange(len(order)), first[kind], counts.margins()
    # Items with the very same margins do equally well in each other's place, so they can stand together.
    item_keys = scramble(np.arange(len(order), dtype=np.uint64)).view(np.int64)
    hashes = counts.sums(margins * item_keys[counts.sides[1]])
    is_twin = hashes[order] == hashes[order[leader]]
    order = order[np.argsort(np.where(is_twin, leader, positions), kind="stable")]
    # No tie spans an item that is one of a kind: on sparse votes, one stray pair would tie hundreds.
    run, listed = np.cumsum(np.bincount(kinds)[kinds[order]] == 1), kinds[order]
    swapped = np.empty_like(order)
    swapped[np.lexsort((positions, listed, run))] = order[np.lexsort((-positions, listed, run))]
    return with_shared_ranks(order, swapped, counts.as_matrix(margins > 0), kinds)
