"""The default method: Tideman's ranked pairs on smoothed chances, as in David R. MacIver's gem."""

import numpy as np

from hammerrank.engine.arrays import Floats, Ints, submatrix
from hammerrank.engine.counts import Counts
from hammerrank.engine.methods.lock import locked_order
from hammerrank.engine.methods.rough import rough_levels, stationary_mass
from hammerrank.engine.methods.ties import with_shared_ranks
from hammerrank.engine.ordering import Ordering


def ranked_pairs(counts: Counts, smoothing: float) -> Ordering:
    chances = counts.chances(smoothing)
    levels = rough_levels(stationary_mass(chances))
    names = np.arange(len(counts))
    order = _order_from(np.lexsort((names, levels)), chances)
    if levels.max() + 1 == len(counts):  # no two rough scores are equal, so names decided nothing
        return Ordering(order, names + 1)
    mirrored = _order_from(np.lexsort((-names, levels)), chances)
    return Ordering.from_levels(with_shared_ranks(order, mirrored, chances > 0.5, levels).rank_by_item())


def _order_from(rough_order: Ints, chances: Floats) -> Ints:
    return rough_order[locked_order(submatrix(chances, rough_order))]
