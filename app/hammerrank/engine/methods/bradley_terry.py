"""Scores under which `a` beats `b` with odds `exp(score[a] - score[b])`; a tie is half a win.

Bradley and Terry, "Rank Analysis of Incomplete Block Designs", 1952. A light normal prior keeps one-sided
and disconnected data finite. The fit is Newton's method, which heavy weights do not slow down.
A stack of draws is fitted as one problem, in which the items of different draws never met.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from hammerrank.engine.arrays import Floats, fill_diagonals
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.counts import MOST_ITEMS_IN_EXACT_DRAWS, CountStack, PairCounts
from hammerrank.engine.ordering import Ordering, levels_of
from hammerrank.engine.pair_table import PairTable

PRIOR_PRECISION = 0.1
EQUAL_WITHIN = 1e-7
DECIMALS = 9
SAFE_STEP = 1  # the curvature changes too little over a Newton step this short for it to lose
SHORT_STEP = 0.1
FIRST_REACH = 16
MAX_STEPS = 2_000
ROUNDING_MARGIN = 1e-14
LARGEST_EXPONENT = 100
CELLS_PER_BLOCK = 1 << 14  # small enough to stay in the processor's cache
SOLVE_DIRECTLY_UP_TO = 100
SOLVE_STACKS_DIRECTLY_UP_TO = 30
MAX_CONJUGATE_STEPS = 30


class Accuracy(NamedTuple):
    last_step: float
    """The fit ends with a step this short. The error left after it is about its square."""
    error_left: float
    """The share of its first squared error that the search for a step may leave."""
    error_left_far_off: float
    """The same, while steps are long."""


EXACT = Accuracy(2e-5, 1e-8, 1e-8)
ENOUGH_FOR_DRAWS = Accuracy(1e-2, 1e-6, 1e-3)


def bradley_terry(counts: PairCounts, smoothing: object, near: Floats | None = None) -> Ordering:
    """Orders the items by their fitted scores. A draw gives the real scores as `near`."""
    return ordering_by(Posterior(counts, near=near).scores)


def ordering_by(scores: Floats) -> Ordering:
    return Ordering.from_levels(levels_of(-scores, EQUAL_WITHIN), scores=scores.round(DECIMALS) + 0.0)


class Posterior:
    """What the counts say about the scores. `scores` are the most probable ones, and their mean is 0."""

    def __init__(
        self, counts: PairCounts, prior_precision: float = PRIOR_PRECISION, near: Floats | None = None
    ) -> None:
        self._counts, self._prior = counts, prior_precision
        self._won: Floats = counts.ties / 2
        self._won += counts.wins
        if counts.unit > 1:
            self._won /= counts.unit
        self._information = np.empty_like(self._won)
        """What `a`'s wins over `b` tell about the gap between them, at the scores last tried."""
        self._ones = np.ones(counts.appearances.shape)
        is_draw = isinstance(counts, CountStack) or near is not None
        accuracy = ENOUGH_FOR_DRAWS if is_draw and len(counts) > MOST_ITEMS_IN_EXACT_DRAWS else EXACT
        self.scores = self._climb(self._from_records() if near is None else near * self._ones, accuracy)

    def precision(self, damping: Floats | float = 0) -> Floats:
        """The inverse of the scores' covariance, were every comparison independent."""
        shared = self._information + self._counts.mirrored(self._information)
        precision = self._counts.as_matrix(np.negative(shared, out=shared))
        fill_diagonals(precision, self.diagonal() + damping)
        return precision

    def diagonal(self) -> Floats:
        """The diagonal of `precision`, which needs no matrix."""
        return self._with_prior(self._shared_information(self._ones))

    def _with_prior(self, information: Floats) -> Floats:
        # The prior must outlast rounding beside the largest weights, or the matrix turns singular.
        return self._prior + information * (1 + ROUNDING_MARGIN)

    def _from_records(self) -> Floats:
        """Scores to start from: the log odds of each record, which are close if opponents were random."""
        won, lost = self._counts.sums(self._won), self._counts.sums(self._counts.mirrored(self._won))
        record: Floats = np.log((1 + won) / (1 + lost))
        return _centred(record)

    def _climb(self, scores: Floats, accuracy: Accuracy) -> Floats:
        slope, reach, last_length = self._try(scores), float(FIRST_REACH), np.inf
        for _ in range(MAX_STEPS):
            checkpoint()
            error_left = accuracy.error_left if reach == np.inf else accuracy.error_left_far_off
            # Damping each item by its own slope keeps its step within reach, and holds no other item back.
            step = self._newton_step(slope, np.abs(slope) / reach, error_left)
            length = np.abs(step).max()
            if reach == np.inf:
                # Short steps shrink fast, until rounding errors beside huge weights are all that is left.
                if length < accuracy.last_step or last_length <= length < SHORT_STEP:
                    scores += step
                    return _centred(scores)
                last_length = length
            reach = np.inf if length < SHORT_STEP else 2 * min(reach, FIRST_REACH + length)
            # The posterior is concave, so a step has gained if it ends still going uphill.
            slope = self._try(scores + step)
            while np.vdot(slope, step) < 0 and np.ptp(step) > SAFE_STEP:
                step /= 2
                reach = float(np.ptp(step))
                slope = self._try(scores + step)
            scores += step
        raise ArithmeticError("The Bradley-Terry scores did not converge.")

    def _try(self, scores: Floats) -> Floats:
        """The slope of the log posterior: surprising wins, less surprising losses, less the prior's pull."""
        slope, ones = -self._prior * scores, self._ones
        if isinstance(counts := self._counts, PairTable):
            self._information = _exp(scores[counts.sides[0]] - scores[counts.sides[1]])
            surprises = _surprises(self._won, odds=self._information)
            return slope + counts.sums(surprises - counts.mirrored(surprises))
        height = 1 + CELLS_PER_BLOCK // len(counts)
        for start in range(0, len(counts), height):
            rows = slice(start, start + height)
            odds = self._information[..., rows, :]
            _fill_odds(odds, scores[..., rows], scores)
            surprises = _surprises(self._won[..., rows, :], odds)
            slope[..., rows] += np.matvec(surprises, ones)
            slope -= np.vecmat(ones[..., rows], surprises)
        return slope

    def _shared_information(self, by_item: Floats) -> Floats:
        counts, information = self._counts, self._information
        return counts.product(information, by_item) + counts.product(counts.mirrored(information), by_item)

    def _newton_step(self, slope: Floats, damping: Floats, error_left: float) -> Floats:
        """The step to the top of the posterior, were it as curved everywhere as at the scores last tried."""
        counts, step = self._counts, None
        is_stack = isinstance(counts, CountStack)
        if len(counts) > (SOLVE_STACKS_DIRECTLY_UP_TO if is_stack else SOLVE_DIRECTLY_UP_TO):
            times_shared: Callable[[Floats], Floats] = self._shared_information
            if is_stack:  # one more matrix is small here, and halves the work
                times_shared = partial(counts.product, self._information + counts.mirrored(self._information))
            diagonal = self._with_prior(times_shared(self._ones)) + damping
            step = _conjugate_gradients(
                lambda by_item: diagonal * by_item - times_shared(by_item),
                diagonal,
                slope,
                # A step over sparse counts is cheap, and a long chain of items needs one for each.
                len(counts) if isinstance(counts, PairTable) else MAX_CONJUGATE_STEPS,
                error_left,
            )
        if step is None:
            step = np.asarray(np.linalg.solve(self.precision(damping), slope[..., None])[..., 0], np.float64)
        return step


def _conjugate_gradients(
    times_matrix: Callable[[Floats], Floats],
    diagonal: Floats,
    slope: Floats,
    most_steps: int,
    error_left: float,
) -> Floats | None:
    """The step that the matrix turns into `slope`, or None if it is not found within `most_steps`.

    Few are needed when the items are well mixed. `error_left` is a share of the first squared error.
    """
    step, residual, direction = np.zeros(slope.shape), slope, slope / diagonal
    error = first_error = np.vdot(residual, direction)
    for _ in range(most_steps):
        if error <= error_left * first_error:
            return step
        bent = times_matrix(direction)
        length = error / np.vdot(direction, bent)
        step, residual = step + length * direction, residual - length * bent
        scaled = residual / diagonal
        error, previous_error = np.vdot(residual, scaled), error
        direction = scaled + error / previous_error * direction
    return None


def _centred(scores: Floats) -> Floats:
    centred: Floats = scores - scores.sum(axis=-1, keepdims=True) / scores.shape[-1]
    return centred


def _surprises(won: Floats, odds: Floats) -> Floats:
    """The wins, each counted by its chance of having been a loss.

    Overwrites `odds` with the wins' information, since a new array costs more than the arithmetic.
    """
    losing = 1 + odds
    np.divide(1, losing, out=losing)
    odds *= losing
    surprises: Floats = np.multiply(losing, won, out=losing)
    odds *= surprises
    return surprises


def _fill_odds(odds: Floats, some: Floats, scores: Floats) -> None:
    """Writes the odds of each of `some` against each of `scores`."""
    if np.abs(scores).max() < LARGEST_EXPONENT / 2:
        np.einsum("...a,...b->...ab", np.exp(some), np.exp(-scores), out=odds)
    else:
        odds[...] = _exp(some[..., None] - scores[..., None, :])


def _exp(gaps: Floats) -> Floats:
    odds: Floats = np.exp(gaps.clip(-LARGEST_EXPONENT, LARGEST_EXPONENT))
    return odds
