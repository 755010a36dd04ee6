"""What a group thinks: its counts, and the pairs on which it differs most from everyone else."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.counts import Counts
from hammerrank.engine.groups.profile import Profile, Random
from hammerrank.engine.rules import Unranked
from hammerrank.engine.votes import Votes

MAX_COUNTED_PAIRS = 100_000_000
MIN_COUNTED_VOTES = 10
DIFFERENCES = 5
SMOOTHING = 5  # keeps a pair that few voters compared from topping the list


class Difference(NamedTuple):
    """The share of the comparisons that put `above` before `below`, a tie counting half."""

    above: int
    below: int
    in_group: float
    in_rest: float


def votes_to_count(profile: Profile, groups: Ints, number: int, random: Random) -> Votes:
    """A group's votes; or, if the profile has too many pairs to count, a sample that weighs about as much."""
    members = profile.take(np.flatnonzero(groups == number))
    if _pairs(profile.votes.lengths).sum() <= MAX_COUNTED_PAIRS:
        return members.votes
    affordable = (
        MAX_COUNTED_PAIRS / len(np.unique(groups)) / members.weighted_mean(_pairs(members.votes.lengths))
    )
    sample = members.draw(max(int(affordable), MIN_COUNTED_VOTES), random)
    weights = np.rint(sample.votes.weights * (members.weight / sample.weight)).astype(np.int64)
    return replace(sample.votes, weights=weights, unit=members.votes.unit)


def differences(group: Counts, everyone: Counts, unranked: Unranked) -> list[Difference]:
    """The widest gaps first, among the pairs that both the group and the rest compared."""
    rest = Counts(
        everyone.wins - group.wins,
        everyone.ties - group.ties,
        everyone.appearances - group.appearances,
        everyone.total - group.total,
        everyone.unit,
    )
    group, rest = group.under(unranked), rest.under(unranked)
    gaps = group.chances(SMOOTHING) - rest.chances(SMOOTHING)
    gaps *= (group.meetings() > 0) & (rest.meetings() > 0)
    found = []
    for _ in range(DIFFERENCES):
        above, below = divmod(int(gaps.argmax()), len(gaps))
        if gaps[above, below] <= 0:
            break
        gaps[above, below] = 0
        found.append(Difference(above, below, _share(group, above, below), _share(rest, above, below)))
    return [difference for difference in found if difference.in_group > difference.in_rest]


def _pairs(lengths: Ints) -> Ints:
    return lengths * (lengths + 1) // 2


def _share(counts: Counts, above: int, below: int) -> float:
    return float(counts.select(np.array([above, below])).win_rates()[0])
