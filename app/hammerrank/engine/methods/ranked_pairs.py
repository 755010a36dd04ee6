"""The default method: Tideman's ranked pairs on smoothed chances, as in David R. MacIver's gem."""

import numpy as np

from hammerrank.engine.counts import PairCounts
from hammerrank.engine.methods.chances import Smoothing, smoothed
from hammerrank.engine.methods.lock import Majorities, locked_order
from hammerrank.engine.methods.rough import rough_levels, stationary_mass
from hammerrank.engine.methods.ties import with_shared_ranks
from hammerrank.engine.ordering import Ordering


def ranked_pairs(counts: PairCounts, smoothing: Smoothing) -> Ordering:
    chances = smoothed(counts, smoothing)
    levels = rough_levels(stationary_mass(counts, chances))
    is_majority = chances.favoured
    majorities = Majorities.of(
        *counts.pairs_where(is_majority), chances.values.compress(is_majority.ravel()), len(counts)
    )
    del chances
    names = np.arange(len(counts))
    order = locked_order(majorities, np.lexsort((names, levels)))
    if levels.max() + 1 == len(counts):  # no two rough scores are equal, so names decided nothing
        return Ordering(order, names + 1)
    mirrored = locked_order(majorities, np.lexsort((-names, levels)))
    tied = with_shared_ranks(order, mirrored, counts.as_matrix(is_majority), levels)
    return Ordering.from_levels(tied.rank_by_item())
