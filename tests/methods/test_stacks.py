from dataclasses import replace

import numpy as np
import pytest

from benchmarks.generated import generate_votes
from hammerrank.engine.counts import Counts, CountStack
from hammerrank.engine.methods import METHODS
from hammerrank.engine.methods.bradley_terry import Posterior
from hammerrank.engine.ranked_draws import rank_draws, ranks_by_lot
from hammerrank.engine.ranking import rank
from hammerrank.engine.rules import Rules


def stack_of(draws):
    parts = ("wins", "ties", "appearances", "total")
    return CountStack.of_draws(*(np.array([getattr(draw, part) for draw in draws]) for part in parts), 1)


def resampled(items, votes, draws):
    """Few votes give many ties, and items that a draw leaves out."""
    cast, random = generate_votes(items, votes, seed=0, longest=min(items, 4)), np.random.default_rng(0)
    return [Counts.of(replace(cast, weights=random.poisson(1, votes)), items) for _ in range(draws)]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("items", "votes"), [(2, 3), (5, 4), (12, 15), (40, 300), (100, 200)])
@pytest.mark.parametrize(("smoothing", "unranked"), [(5, "ignore"), ("auto", "ignore"), (5, "last")])
def test_a_stack_is_ranked_as_each_of_its_draws_is_alone(method, items, votes, smoothing, unranked):
    draws = resampled(items, votes, 12)
    real = rank(Counts.of(generate_votes(items, 3_000, seed=0, longest=2), items), np.arange(items), Rules())
    uneven = replace(real.counts, wins=np.triu(real.counts.wins, 2))
    real = replace(real, counts=uneven, rules=Rules(method, unranked, smoothing))
    if smoothing == "auto":  # a single draw may borrow nothing, which only the real counts decide for a stack
        alone = [stack_of([draw]) for draw in draws]
    else:
        alone = [draw.under(unranked) for draw in draws]
    found, expected = rank_draws([stack_of(draws).under(unranked)], real), rank_draws(alone, real)
    ranks = ranks_by_lot(found, np.random.default_rng(0))
    assert np.array_equal(ranks, ranks_by_lot(expected, np.random.default_rng(0)))
    assert (np.sort(ranks) == np.arange(1, items + 1)).all()
    if method == "bradley-terry":
        scores = np.vstack([one.scores for one in expected])
        assert found[0].scores == pytest.approx(scores, abs=1e-7 if items <= 30 else 1e-4)


def test_tied_items_come_first_equally_often():
    real = rank(resampled(3, 30, 1)[0], np.arange(3), Rules())
    ranks = ranks_by_lot(rank_draws([stack_of([Counts.empty(3)] * 600)], real), np.random.default_rng(0))
    assert (ranks == 1).mean(axis=0) == pytest.approx([1 / 3] * 3, abs=0.06)


@pytest.mark.parametrize("meetings", [1, 100, 100_000])
@pytest.mark.parametrize("items", [60, 200])
@pytest.mark.parametrize("leagues", [2, 10])
def test_a_draw_finds_the_gap_between_leagues_that_seldom_meet(items, meetings, leagues):
    random, league = np.random.default_rng(0), np.arange(items) * leagues // items
    wins = np.where(league[:, None] == league, meetings, 0)
    np.fill_diagonal(wins, 0)
    for first in np.flatnonzero(np.diff(league)):
        wins[first, first + 1] = wins[first + 1, first] = 20
    real, *draws = (Counts(one, 0 * one, one.sum(axis=1), 1) for one in [wins, *random.poisson([wins] * 4)])
    near, exact = Posterior(real).scores, np.array([Posterior(draw).scores for draw in draws])
    found = Posterior(stack_of(draws), near=near).scores
    assert np.abs(found - exact).max() < np.std(exact - near) / 50
