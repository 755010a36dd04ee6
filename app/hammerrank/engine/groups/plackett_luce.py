"""A mixture of Plackett-Luce models: how likely each vote is, and one step towards a better fit.

A group gives each item a strength. Its voter picks a favourite with chances in proportion to strength,
then the next from those that remain, and so on. A tie stands for every order of its items.
The mixture is from I. C. Gormley and T. B. Murphy, "Exploring Voting Blocs Within the Irish Electorate"
(2008). The step extends M. E. J. Newman, "Efficient Computation of Rankings from Pairwise Comparisons".
"""

import math
from typing import NamedTuple

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.compiled import compiled
from hammerrank.engine.groups.profile import Profile

PRIOR = 0.5  # every item has this much of a win and of a loss against an item of score 0
MAX_SCORE = 12  # beyond this, the strength of the left-out items is lost in rounding
DAMPING = 0.7  # the full step oscillates
MOMENTUM = 0.5
RESCALE_BELOW = 1e-200  # a smaller chance is moved into a logarithm before it underflows
PEAK_WITHIN = 0.001  # the squared distance from a tie's peak, in widths of the peak
LEAST_SHARE_LEFT_OUT = 1e-15  # of all the strength, since a subtraction can round to nothing
NEGLIGIBLE_MEMBERSHIP = 1e-4


class Mixture(NamedTuple):
    scores: Floats
    """The logarithm of each item's strength, a row for each group."""
    shares: Floats


class Evidence(NamedTuple):
    log_chances: Floats
    """The log of each row's chance under the whole mixture."""
    weights: Floats
    """How much of the rows' weight falls to each group."""
    won: Floats
    """By group and item: its picks, each counted by how unexpected it was."""
    lost: Floats
    """By group and item: the picks of other items, each counted by the chance that this one had."""


def weigh(mixture: Mixture, profile: Profile) -> Evidence:
    unused = np.zeros((0, len(mixture.shares)))
    if profile.spans is None:
        return _evidence(mixture, profile, unused, unused)
    # A voter is in one group with all their votes, so each vote is told its voter's chances.
    by_group = profile.by_row(log_chances_by_group(mixture, profile)) + np.log(mixture.shares)
    log_chances = np.logaddexp.reduce(by_group, axis=1)
    chances = np.exp(by_group - log_chances[:, None])
    evidence = _evidence(mixture, profile, profile.by_vote(chances), unused)
    return evidence._replace(log_chances=log_chances, weights=profile.weights / profile.votes.unit @ chances)


def log_chances_by_group(mixture: Mixture, profile: Profile) -> Floats:
    """The log of each vote's chance under each group, with a row for each vote."""
    by_group = np.empty((len(profile.votes), len(mixture.shares)))
    _evidence(mixture._replace(shares=np.ones(len(mixture.shares))), profile, by_group[:0], by_group)
    return by_group


def _evidence(mixture: Mixture, profile: Profile, given: Floats, by_group: Floats) -> Evidence:
    checkpoint()
    votes = profile.votes
    weights = votes.weights / votes.unit
    arrays = (votes.items, votes.places, votes.tie_sizes, votes.lengths, profile.left_out, weights)
    return Evidence(*_weigh(np.exp(mixture.scores), mixture.shares, *arrays, given, by_group))


def stepped(mixture: Mixture, evidence: Evidence, previous: Mixture) -> Mixture:
    """The mixture one step nearer the best fit, at which every item has won as much as it has lost.

    `previous` is the mixture of the step before.
    """
    strengths = np.exp(mixture.scores)
    prior = PRIOR / (1 + strengths)
    step = np.log((evidence.won + prior) / (evidence.lost + prior * strengths))
    scores = mixture.scores + DAMPING * step + MOMENTUM * (mixture.scores - previous.scores)
    weights = evidence.weights + 1
    return Mixture(scores.clip(-MAX_SCORE, MAX_SCORE), weights / weights.sum())


@compiled
def _weigh(
    strengths: Floats,
    shares: Floats,
    items: Ints,
    places: Ints,
    tie_sizes: Ints,
    lengths: Ints,
    left_out: Ints,
    weights: Floats,
    given: Floats,
    by_group: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    """The fields of `Evidence`, from one pass over the votes.

    If `given` is not empty, it holds each vote's chance of being in each group. If `by_group` is not empty,
    it is filled with the log of each vote's chance under each group, and nothing else is worked out.
    """
    k, size = strengths.shape
    log_chances = np.empty(len(lengths))
    group_weights, won, passed_over = np.zeros(k), np.zeros((k, size)), np.zeros((k, size))
    totals, all_passed_over = np.zeros(k), np.zeros(k)
    for group in range(k):
        for item in range(size):
            totals[group] += strengths[group, item]
    # For the vote in hand. A group's chance is `odds * exp(scale)`. By position: how unexpected the pick
    # was, and that divided by the strength it passed over.
    odds, scales, surprises, rates = np.empty(k), np.empty(k), np.empty((k, size)), np.empty((k, size))

    def log_chance_of_tie(group: int, start: int, first: int, last: int, below: float) -> float:
        """The log of the chance that the tied items are all picked before any item `below`.

        It is the integral over t of exp(-t) times each one's 1 - exp(-t * strength / below), which
        Laplace's method gives to within about a tenth.
        """
        t = 1.0
        while True:
            slope, curvature, chance, scale = 1 - t, t, 1.0, 0.0
            for at in range(first, last + 1):
                x = t / below * strengths[group, items[start + at]]
                surprise = 1 / (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x / 720)))))
                surprises[group, at], rates[group, at] = surprise, surprise / below  # x / (exp(x) - 1)
                slope += surprise
                curvature += surprise * (surprise + x - 1)
                chance *= x / (x + surprise)
                if chance < RESCALE_BELOW:
                    chance, scale = 1.0, scale + math.log(chance)
            if not slope**2 > PEAK_WITHIN * curvature:
                width = math.sqrt(2 * math.pi / curvature) * (1 + 1 / (12 * curvature))
                return math.log(chance * t * width) + scale - t
            t += t * slope / curvature

    def score(group: int, vote: int, start: int, end: int, picks: int) -> None:
        """Works out the vote's odds and scale under this group, and its surprises and rates."""
        below = 0.0
        for entry in range(start if left_out[vote] else start + picks, end):
            below += strengths[group, items[entry]]
        if left_out[vote]:
            below = max(totals[group] - below, LEAST_SHARE_LEFT_OUT * totals[group])
        chance, scale = shares[group], 0.0
        for at in range(picks - 1, -1, -1):
            strength, tied = strengths[group, items[start + at]], tie_sizes[start + at]
            if tied == 1:
                rate = 1 / (strength + below)
                surprises[group, at], rates[group, at] = below * rate, rate
                chance *= strength * rate
                if chance < RESCALE_BELOW:
                    chance, scale = 1.0, scale + math.log(chance)
            elif at == places[start + at] + tied - 1:
                scale += log_chance_of_tie(group, start, places[start + at], at, below)
            below += strength
        odds[group], scales[group] = chance, scale

    def add_to_group(group: int, weight: float, vote: int, start: int, end: int, picks: int) -> None:
        group_weights[group] += weight
        so_far = above = 0.0
        for at in range(picks):
            if places[start + at] == at:
                above = so_far
            won[group, items[start + at]] += weight * surprises[group, at]
            passed_over[group, items[start + at]] += above
            so_far += weight * rates[group, at]
        for entry in range(start + picks, end):
            passed_over[group, items[entry]] += so_far
        if left_out[vote]:
            all_passed_over[group] += so_far
            for entry in range(start, end):
                passed_over[group, items[entry]] -= so_far

    end = 0
    for vote in range(len(lengths)):
        length = lengths[vote]
        start, end = end, end + length
        picks = length if left_out[vote] else places[end - 1]  # nobody picks the last place: it remains

        top_scale = -np.inf
        for group in range(k):
            score(group, vote, start, end, picks)
            top_scale = max(top_scale, scales[group])

        if len(by_group):
            for group in range(k):
                by_group[vote, group] = math.log(odds[group]) + scales[group]
            continue

        total = 0.0
        for group in range(k):
            if len(given):
                odds[group] = given[vote, group]
            elif scales[group] < top_scale:
                odds[group] *= math.exp(scales[group] - top_scale)
            total += odds[group]
        log_chances[vote] = math.log(total) + top_scale

        for group in range(k):
            if odds[group] >= NEGLIGIBLE_MEMBERSHIP * total:
                add_to_group(group, weights[vote] * odds[group] / total, vote, start, end, picks)

    for group in range(k):
        for item in range(size):
            passed = max(passed_over[group, item] + all_passed_over[group], 0)
            passed_over[group, item] = passed * strengths[group, item]
    return log_chances, group_weights, won, passed_over
