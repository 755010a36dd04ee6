"""How much one more comparison of each pair of items would teach a method.

Bradley-Terry scores, with the normal approximation to their posterior, say which pairs are close.
What a close pair is worth depends on how the method will use it.
"""

import numpy as np

from hammerrank.engine.arrays import Floats
from hammerrank.engine.counts import Counts
from hammerrank.engine.methods.bradley_terry import Posterior
from hammerrank.engine.ranking import apply_method
from hammerrank.engine.rules import Rules

TOP_PLACES = 5
CONTENDERS = 8
TOP_EMPHASIS = 0.35
OUTSIDER_CHANCE = 1e-8
FAVOURITE_PAIRS = 10
LEAST_VALUE = 1e-4


def pair_values(counts: Counts, rules: Rules) -> tuple[Floats, Floats]:
    """For the whole order, and for the first places. All values are positive."""
    posterior = Posterior(counts)
    scores, covariance = posterior.scores, np.linalg.inv(posterior.precision())
    # Moving all scores together changes nothing, so that part of the doubt is taken out.
    covariance -= covariance.mean(axis=0)
    spreads = np.maximum(covariance.diagonal(), 1e-18)
    gaps = np.abs(scores[:, None] - scores)
    cut = np.sort(scores)[-TOP_PLACES - 1 :][:2].mean()
    top_chances = _upset_chance(np.maximum(cut - scores, 0) / np.sqrt(spreads))
    if rules.method == "bradley-terry":
        variances = np.maximum(spreads[:, None] + spreads - 2 * covariance, 1e-18)
        values = variances * _upset_chance(gaps / np.sqrt(variances))
    elif rules.method == "rough":
        # It credits a win whoever the opponent was, so every item must meet the same opponents.
        values = 1 / (1 + counts.meetings() / counts.unit) ** 2
    else:
        # These methods read each pair's own majority, so only its own meetings make it sure.
        meetings = 1 + counts.meetings() / counts.unit
        values = _upset_chance(gaps * np.sqrt(meetings) / 2) ** 2 / meetings
        # They can also put an item near the top that the scores would not. It must be looked at again.
        stand_in = Rules(
            "ranked-pairs" if rules.method == "kemeny" else rules.method, smoothing=rules.smoothing
        )
        top_chances[apply_method(counts, stand_in).order[:CONTENDERS]] = 0.5
    emphasis = (top_chances + OUTSIDER_CHANCE) ** TOP_EMPHASIS
    return _spread_out(values), _spread_out(values * np.outer(emphasis, emphasis))


def _upset_chance(deviations: Floats) -> Floats:
    """About the chance that a normal variable lies this many deviations over its mean."""
    chances: Floats = 1 / (1 + np.exp(np.minimum(1.7 * deviations, 40)))
    return chances


def _spread_out(values: Floats) -> Floats:
    """Several pairs share the top value, or one pair could be on every ballot."""
    pairs = values[~np.eye(len(values), dtype=np.bool_)]
    sharing = min(2 * FAVOURITE_PAIRS, 2 * len(values), len(pairs))  # each pair stands twice
    cap = np.partition(pairs, -sharing)[-sharing]
    spread: Floats = np.minimum(values / cap, 1) + LEAST_VALUE
    np.fill_diagonal(spread, LEAST_VALUE)
    return spread
