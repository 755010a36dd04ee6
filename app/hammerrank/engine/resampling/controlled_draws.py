"""Draws of a fit with controls. They take units, and add random votes, as draws of the counts do.

Fitting each draw would go over every battle thousands of times. So a draw is one Newton step from the real
fit, for which a bucket's slope is all that is needed of it.
"""

import numpy as np

from hammerrank.engine.arrays import Floats
from hammerrank.engine.methods.controlled import EVEN_INFORMATION, Battles, prior_precision, win_chances
from hammerrank.engine.resampling.draws import RANDOM_VOTES_PER_ITEM, times_taken
from hammerrank.engine.resampling.held_votes import Deal


def prior_of_draws(mean_weight: float) -> float:
    """The precision that the prior and the random votes together give to each parameter."""
    return prior_precision(mean_weight) + RANDOM_VOTES_PER_ITEM * mean_weight * EVEN_INFORMATION


def drawn_parameters(
    battles: Battles, fitted: Floats, dealt: Deal, mean_weight: float, draws: int, rng: np.random.Generator
) -> Floats:
    """A row for each draw. `dealt` puts the battles into buckets."""
    items, prior = battles.items, prior_precision(mean_weight)
    chances = win_chances(battles.log_odds(fitted))
    information = battles.information(chances, prior)
    times = times_taken(dealt.totals, dealt.alike, draws, rng)
    share_taken = times[0].sum() / dealt.alike[dealt.totals > 0].sum()
    slopes = times @ _slopes_by_bucket(battles, chances, dealt) / share_taken - prior * fitted
    # A fit leans towards its own battles, so their surprises are too small, the more so the fewer they are.
    widening = 1 + len(fitted) * mean_weight / battles.weights.sum()
    drawn: Floats = fitted + widening * np.linalg.solve(information, slopes.T).T

    rounds = [_slopes_of_random_votes(fitted, items, draws, rng) for _ in range(RANDOM_VOTES_PER_ITEM)]
    pulls = mean_weight * np.sum(rounds, axis=0)
    information = share_taken * information + prior_of_draws(mean_weight) * np.eye(len(fitted))
    # Random votes draw the scores together. Were both moved at once, an effect would take up what they lose.
    for part in (slice(items), slice(items, None)):
        drawn[:, part] += np.linalg.solve(information[part, part], pulls[:, part].T).T
    return drawn


def _slopes_by_bucket(battles: Battles, chances: Floats, dealt: Deal) -> Floats:
    rows, count, size = dealt.rows, len(dealt.alike), battles.items
    surprises = (battles.won - chances)[rows] * dealt.weights / dealt.unit
    gains, losses = (
        np.bincount(dealt.buckets * size + items[rows], surprises, count * size).reshape(count, size)
        for items in (battles.first, battles.second)
    )
    effects = [np.bincount(dealt.buckets, surprises * control[rows], count) for control in battles.controls]
    return np.column_stack([gains - losses, *effects])


def _slopes_of_random_votes(fitted: Floats, items: int, draws: int, rng: np.random.Generator) -> Floats:
    """The items meet in random pairs, and each effect has a battle between equals. A coin decides each."""
    slopes = np.zeros((draws, len(fitted)))
    shuffled, pairs = rng.random((draws, items)).argsort(), items // 2
    winners, losers = shuffled[:, :pairs], shuffled[:, -pairs:]
    surprises = win_chances(fitted[losers] - fitted[winners])
    np.put_along_axis(slopes, winners, surprises, axis=1)
    np.put_along_axis(slopes, losers, -surprises, axis=1)
    slopes[:, items:] = rng.integers(2, size=(draws, len(fitted) - items)) - win_chances(fitted[items:])
    return slopes
