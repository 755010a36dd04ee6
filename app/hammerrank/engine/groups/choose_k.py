"""How many groups there are: one more is added only if it predicts held-out votes clearly better.

A Plackett-Luce chance is normalised over a vote's possible orders, so noise gains nothing from being split.
"""

import math

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.groups.mixture import fit_mixture
from hammerrank.engine.groups.plackett_luce import Mixture, weigh
from hammerrank.engine.groups.profile import Profile, Random

FOLDS = 4
STANDARD_ERRORS = 2
# One noisy opinion is never exactly Plackett-Luce. Given enough votes, a second group would gain
# significantly just by patching the model, though by no more than a few parts in a hundred.
MIN_RELATIVE_GAIN = 0.05
TRIES_PAST_THE_BEST = 2
LONG_VOTE = 50


def choose_k(profile: Profile, most: int, random: Random) -> int:
    profile = _shortened(profile, random)
    profile = profile.sample(max(30_000, 100 * profile.size), random)
    folds = random.multinomial(profile.votes.weights, [1 / FOLDS] * FOLDS).T
    shares = folds / profile.weight
    best, best_skill = 1, held_out_skill(profile, folds, 1, random)
    for k in range(2, most + 1):
        skill = held_out_skill(profile, folds, k, random)
        gain = (shares * (skill - best_skill)).sum()
        error = math.sqrt((shares * (skill - best_skill - gain) ** 2).sum() / profile.weight)
        worthwhile = MIN_RELATIVE_GAIN * (k - best) * (shares * best_skill).sum()
        if gain > max(STANDARD_ERRORS * error, worthwhile):
            best, best_skill = k, skill
        elif k - best >= TRIES_PAST_THE_BEST:
            break
    return best


def held_out_skill(profile: Profile, folds: Ints, k: int, random: Random) -> Floats:
    """By fold and vote: the log of how much likelier `k` groups make the vote than a blind guess does.

    A row of `folds` holds the weight of each vote that is kept out of that fit.
    """
    blind = weigh(Mixture(np.zeros((1, profile.size)), np.ones(1)), profile).log_chances
    skill = np.zeros(folds.shape)
    for fold, held_out in enumerate(folds):
        if len(training := profile.reweighted(profile.votes.weights - held_out)):
            skill[fold] = weigh(fit_mixture(training, k, random), profile).log_chances - blind
    return skill


def _shortened(profile: Profile, random: Random) -> Profile:
    """Long votes cut down to a random part of the items: many short votes tell more than a few long."""
    votes = profile.votes
    above_last_place = profile.weighted_mean(votes.places[votes.starts + votes.lengths - 1])
    if above_last_place <= LONG_VOTE:
        return profile
    size = int(profile.size * LONG_VOTE / above_last_place)
    new_ids = random.permutation(profile.size) - (profile.size - size)
    shortened, _ = Profile.of(votes.renumber(new_ids), size, profile.unranked)
    return shortened if shortened.weight > profile.weight / 2 else profile
