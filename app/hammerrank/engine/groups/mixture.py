"""`mixture`: start from `ukkonen`, then fit a Plackett-Luce model to each group by expectation-maximisation.

A voter counts towards each group by the chance that they came from there, and is labelled with the likeliest.
"""

import math
from functools import partial

import numpy as np

from hammerrank.engine.groups.model import Model
from hammerrank.engine.groups.plackett_luce import Mixture, log_chances_by_group, stepped, weigh
from hammerrank.engine.groups.profile import Profile, Random
from hammerrank.engine.groups.race import race, scouting_sample
from hammerrank.engine.groups.ukkonen import improve_centres, spread_centres
from hammerrank.engine.groups.vectors import Vectors

STARTS = 8
K_MEANS_STEPS = 3
STEPS_PER_STAGE = 5
MAX_STEPS = 200
SETTLED_WITHIN = 1e-4  # of log-likelihood, for each item of a vote


def mixture(sample: Profile, k: int, random: Random) -> Model:
    fitted = fit_mixture(sample, k, random)
    return Model(partial(log_chances_by_group, fitted), np.log(fitted.shares))


def fit_mixture(profile: Profile, k: int, random: Random) -> Mixture:
    scouts = scouting_sample(profile, random)
    vectors = Vectors(scouts)
    starts = [_start(vectors, k, random) for _ in range(STARTS if k > 1 else 1)]
    best = race(starts, lambda model: _improve(model, scouts, STEPS_PER_STAGE))
    return _improve(best, profile, MAX_STEPS)[1]


def _start(vectors: Vectors, k: int, random: Random) -> Mixture:
    _, centres = improve_centres(vectors, spread_centres(vectors, k, random), K_MEANS_STEPS)
    scores = np.ascontiguousarray(-centres.T) * math.sqrt(len(centres))
    return Mixture(scores, np.full(k, 1 / k))


def _improve(model: Mixture, profile: Profile, steps: int) -> tuple[float, Mixture]:
    fit, tolerance = -math.inf, SETTLED_WITHIN * profile.mean_length
    previous = model
    for _ in range(steps):
        evidence = weigh(model, profile)
        previous, model = model, stepped(model, evidence, previous)
        before, fit = fit, profile.weighted_mean(evidence.log_chances)
        if abs(fit - before) < tolerance:
            break
    return fit, model
