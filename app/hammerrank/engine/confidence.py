"""How sure a ranking is: run its method again on resampled votes, and see how far each item moves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hammerrank.engine.arrays import Bools, Floats, Ints, Scalar
from hammerrank.engine.compiled import with_foresight
from hammerrank.engine.ordering import Ordering
from hammerrank.engine.ranked_draws import MOST_STACKED_ITEMS, draws_per_stack, rank_draws, ranks_by_lot
from hammerrank.engine.ranking import Ranking
from hammerrank.engine.resampling.draws import Resampler, resampled_counts
from hammerrank.engine.rules import require_whole

DRAWS_PER_TAIL_DRAW = 40  # one draw in forty falls past each end of an interval
LEVEL = 1 - 2 / DRAWS_PER_TAIL_DRAW
MOST_DRAWS = 1_000
MOST_DRAWS_OF_A_LONG_LIST = 200
CELLS_IN_ALL_DRAWS = 20_000_000


@dataclass(frozen=True, eq=False)
class Confidence:
    """Every array goes by position in `ranking.order`."""

    ranking: Ranking
    draws: int
    rank_intervals: Ints
    """Each item's best and worst plausible rank."""
    first_chances: Floats
    above_leader_chances: Floats
    separated: Bools
    """Whether the votes put each item clearly before the next. One shorter than the rest."""
    score_intervals: Floats | None
    """For a method whose scores are log odds."""


def measure_confidence(resampler: Resampler, ranking: Ranking, seed: int = 0) -> Confidence:
    """`ranking` is that of the resampler's votes."""
    rng, size = seeded(seed), len(ranking.ranked)
    if size < 2:
        ones, separated = np.ones((size, 2), np.int64), np.zeros(0, np.bool_)
        return Confidence(ranking, 0, ones, np.ones(size), np.zeros(size), separated, None)
    unranked = ranking.rules.unranked
    resampled = resampled_counts(resampler, ranking.ranked, ranking.counts, unranked, draw_count(size), rng)
    stacks = with_foresight(resampled, draw_count(size) // draws_per_stack(size))
    return read_from_draws(rank_draws(stacks, ranking), ranking, rng)


def seeded(seed: int) -> np.random.Generator:
    require_whole("seed", seed, 0)
    return np.random.default_rng(seed)


def read_from_draws(drawn: list[Ordering], ranking: Ranking, rng: np.random.Generator) -> Confidence:
    order, ranks, scores = ranking.ordering.order, ranking.ordering.ranks, ranking.ordering.scores
    drawn_ranks = ranks_by_lot(drawn, rng)[:, order]
    draws, upsets = len(drawn_ranks), (drawn_ranks[:, :-1] > drawn_ranks[:, 1:]).sum(axis=0)
    score_intervals = None
    if ranking.rules.traits.basis == "log odds" and scores is not None:
        drawn_scores = np.vstack([ordering.scores for ordering in drawn if ordering.scores is not None])
        score_intervals = intervals_of(drawn_scores, scores)[order]
    return Confidence(
        ranking=ranking,
        draws=draws,
        rank_intervals=intervals_of(drawn_ranks, ranks),
        first_chances=(drawn_ranks == 1).mean(axis=0),
        above_leader_chances=(drawn_ranks < drawn_ranks[:, :1]).mean(axis=0),
        separated=(upsets < draws // DRAWS_PER_TAIL_DRAW) & (ranks[:-1] < ranks[1:]),
        score_intervals=score_intervals,
    )


def draw_count(items: int) -> int:
    if items <= MOST_STACKED_ITEMS:
        return MOST_DRAWS
    affordable = min(MOST_DRAWS_OF_A_LONG_LIST, CELLS_IN_ALL_DRAWS // items**2)
    return DRAWS_PER_TAIL_DRAW * max(1, affordable // DRAWS_PER_TAIL_DRAW)


def intervals_of(drawn: NDArray[Scalar], actual: NDArray[Scalar]) -> NDArray[Scalar]:
    """The middle of each column, stretched where need be to hold the actual value."""
    drawn, tail = np.sort(drawn, axis=0), len(drawn) // DRAWS_PER_TAIL_DRAW
    return np.stack([np.minimum(drawn[tail - 1], actual), np.maximum(drawn[-tail], actual)], axis=1)
