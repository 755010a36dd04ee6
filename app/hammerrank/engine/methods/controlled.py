"""Bradley-Terry scores that allow for what else sways a battle, such as the side or an answer's length.

`a` beats `b` with odds `exp(score[a] - score[b] + effects @ controls)`, and a tie is half a win. Each battle
has its own controls, so the fit goes over the battles and not over pair counts.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hammerrank.engine.arrays import Bools, Floats, Ints
from hammerrank.engine.methods.bradley_terry import (
    EXACT,
    MAX_STEPS,
    PRIOR_PRECISION,
    ROUNDING_MARGIN,
    SAFE_STEP,
)
from hammerrank.engine.votes import Votes

SIDE = "side"
"""The control that is 1 for the item on the first side."""
MOST_CONTROLLED_ITEMS = 5_000  # the fit solves a dense matrix
EVEN_INFORMATION = 1 / 4
"""What a battle between equals tells about their gap."""
MOST_OWED_TO_THE_PRIOR = 1 / 2
"""The battles do not show an effect if the prior gives more than this share of its precision."""


@dataclass(frozen=True, eq=False)
class Battles:
    """The model's *parameters* are the items' scores, and then an effect for each control."""

    items: int
    first: Ints
    second: Ints
    won: Floats
    """By the first: 1, or a half for a tie."""
    weights: Floats
    controls: Floats
    """A row for each control, divided by its scale so that one prior suits all. It favours the first."""
    scales: Floats

    @classmethod
    def of(cls, votes: Votes, controls: Floats, items: int) -> Self:
        """Every vote names two items, and has a row in `controls`."""
        first, second = votes.items.reshape(-1, 2).T.copy()
        won = np.where(votes.opens_place[1::2], 1, 0.5)
        weights, by_control = votes.weights / votes.unit, controls.T.copy()
        scales = np.sqrt(by_control**2 @ weights / weights.sum())
        scales[scales == 0] = 1
        return cls(items, first, second, won, weights, by_control / scales[:, None], scales)

    def log_odds(self, parameters: Floats) -> Floats:
        gaps = parameters.take(self.first) - parameters.take(self.second)
        return gaps + parameters[self.items :] @ self.controls

    def sums(self, values: Floats) -> Floats:
        """For each parameter, the sum of the battles' values, each times the parameter's part in its odds."""
        by_item = np.bincount(self.first, values, self.items) - np.bincount(self.second, values, self.items)
        return np.concatenate([by_item, self.controls @ values])

    def information(self, chances: Floats | float, prior: float) -> Floats:
        """The curvature of the log posterior, where the first items have these chances."""
        size, each = self.items, self.weights * chances * (1 - chances)
        shared = np.bincount(self.first * size + self.second, each, size**2).reshape(size, size)
        shared = shared + shared.T
        information = np.empty((size + len(self.controls),) * 2)
        information[:size, :size] = np.diag(shared.sum(axis=1)) - shared
        for row, control in enumerate(self.controls, size):
            information[row] = information[:, row] = self.sums(each * control)
        # The prior must outlast rounding beside the largest weights, or the matrix turns singular.
        information[np.diag_indices_from(information)] += prior + 100 * ROUNDING_MARGIN * each.sum()
        return information


def win_chances(log_odds: Floats) -> Floats:
    return (1 + np.tanh(log_odds / 2)) / 2


def prior_precision(mean_weight: float) -> float:
    """The prior of `bradley-terry`, made lighter where it would swamp weights that sum to 1."""
    return PRIOR_PRECISION * min(1, mean_weight)


def confounded(battles: Battles, prior: float) -> Bools:
    """For each control, whether the battles cannot tell its effect from the scores and the other effects."""
    alone = battles.information(0.5, prior=0)
    effects = np.eye(len(alone), len(battles.controls), -battles.items)
    variances_alone, variances = (
        np.linalg.solve(information, effects)[battles.items :].diagonal()
        for information in (alone, alone + prior * np.eye(len(alone)))
    )
    return variances < (1 - MOST_OWED_TO_THE_PRIOR) * variances_alone


def fit(battles: Battles, prior: float) -> Floats:
    """The most probable parameters, by Newton's method. The scores have a mean of 0."""

    def slope_at(parameters: Floats) -> tuple[Floats, Floats]:
        chances = win_chances(battles.log_odds(parameters))
        return battles.sums(battles.weights * (battles.won - chances)) - prior * parameters, chances

    parameters = np.zeros(battles.items + len(battles.controls))
    slope, chances = slope_at(parameters)
    for _ in range(MAX_STEPS):
        step = np.asarray(np.linalg.solve(battles.information(chances, prior), slope), np.float64)
        step[: battles.items] -= step[: battles.items].mean()
        if np.abs(step).max() < EXACT.last_step:
            return parameters + step
        # The posterior is concave, so a step has gained if it ends still going uphill.
        slope, chances = slope_at(parameters + step)
        while slope @ step < 0 and np.abs(battles.log_odds(step)).max() > SAFE_STEP:
            step /= 2
            slope, chances = slope_at(parameters + step)
        parameters += step
    raise ArithmeticError("The controlled Bradley-Terry scores did not converge.")
