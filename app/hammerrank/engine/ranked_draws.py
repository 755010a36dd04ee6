"""Runs a ranking's method again on resampled counts."""

from collections.abc import Iterable, Sequence

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.counts import PairCounts
from hammerrank.engine.methods.chances import smoothing_of_draws
from hammerrank.engine.ordering import Ordering
from hammerrank.engine.ranking import Ranking

MOST_STACKED_ITEMS = 100
CELLS_PER_STACK = 1 << 17  # more spare few calls, and take more memory


def draws_per_stack(items: int) -> int:
    return CELLS_PER_STACK // items**2 if items <= MOST_STACKED_ITEMS else 1


def rank_draws(drawn: Iterable[PairCounts], ranking: Ranking) -> list[Ordering]:
    """Each of `drawn` is a `CountStack` or a single draw, of the ranked items and with `unranked` applied."""
    traits = ranking.rules.traits
    smoothing = smoothing_of_draws(ranking.counts, ranking.rules.smoothing)
    if traits.order_of_draw:
        return [traits.order_of_draw(stack, smoothing, ranking.ordering) for stack in drawn]
    return [traits.order(stack, smoothing) for stack in drawn]


def ranks_by_lot(orderings: Sequence[Ordering], rng: np.random.Generator) -> Ints:
    """A row of ranks for each draw. Ties are broken by lot, since any tied item could be the better."""
    ranks = np.vstack([ordering.rank_by_item() for ordering in orderings])
    return Ordering.without_ties(np.argsort(ranks + rng.random(ranks.shape))).rank_by_item()
