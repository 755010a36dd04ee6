"""Runs a ranking's method again on resampled counts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.counts import PairCounts
from hammerrank.engine.methods.chances import smoothing_of_draws
from hammerrank.engine.ordering import Ordering
from hammerrank.engine.ranking import Ranking

MOST_STACKED_ITEMS = 100
CELLS_PER_STACK = 1 << 17  # more spare few calls, and take more memory


@dataclass(frozen=True, eq=False)
class RankedDraws:
    """Each array has a row for each draw, and a column for each item of `ranking.counts`."""

    ranks: Ints
    """From 1. Ties are broken by lot, since any of the tied items could be the better."""
    scores: Floats | None
    """From a method whose scores are log odds."""


def draws_per_stack(items: int) -> int:
    return CELLS_PER_STACK // items**2 if items <= MOST_STACKED_ITEMS else 1


def rank_draws(drawn: Iterable[PairCounts], ranking: Ranking, rng: np.random.Generator) -> RankedDraws:
    """Each of `drawn` is a `CountStack` or a single draw, of the ranked items and with `unranked` applied."""
    traits = ranking.rules.traits
    smoothing = smoothing_of_draws(ranking.counts, ranking.rules.smoothing)
    if traits.order_of_draw:
        orderings = [traits.order_of_draw(stack, smoothing, ranking.ordering) for stack in drawn]
    else:
        orderings = [traits.order(stack, smoothing) for stack in drawn]
    return ranked_by_lot(orderings, ranking, rng)


def ranked_by_lot(orderings: Sequence[Ordering], ranking: Ranking, rng: np.random.Generator) -> RankedDraws:
    """Joins the orderings of draws, and breaks their ties."""
    ranks = np.vstack([ordering.rank_by_item() for ordering in orderings])
    ranks = Ordering.without_ties(np.argsort(ranks + rng.random(ranks.shape))).rank_by_item()
    if ranking.rules.traits.basis != "log odds":
        return RankedDraws(ranks, None)
    scores = [ordering.scores for ordering in orderings if ordering.scores is not None]
    return RankedDraws(ranks, np.vstack(scores))
