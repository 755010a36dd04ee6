"""From votes to groups: put them in canonical form, choose `k`, fit a sample, then label every vote."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.groups.choose_k import choose_k
from hammerrank.engine.groups.kendall import kendall_distances
from hammerrank.engine.groups.levenshtein import edit_distances
from hammerrank.engine.groups.medoids import k_medoids
from hammerrank.engine.groups.mixture import mixture
from hammerrank.engine.groups.profile import Profile, Random
from hammerrank.engine.groups.settings import MAX_GROUPS, GroupMethod, check_settings
from hammerrank.engine.groups.ukkonen import ukkonen
from hammerrank.engine.rules import Unranked
from hammerrank.engine.votes import Votes

GROUP_METHODS: dict[GroupMethod, Callable[[Profile, Profile, int, Random], Ints]] = {
    "mixture": mixture,
    "ukkonen": ukkonen,
    "levenshtein": partial(k_medoids, edit_distances),
    "kendall": partial(k_medoids, kendall_distances),
}
"""Each fits `k` groups to a sample, and labels every vote of a second profile."""

MIN_VOTES_TO_CHOOSE_K = 20
FITTED_ENTRIES = 400_000


@dataclass(frozen=True, eq=False)
class Grouping:
    profile: Profile
    """Items are numbered by their position in `by_name`."""
    rows: Ints
    """Each input vote's row in `profile`, or -1."""
    groups: Ints
    """The group of each row of `profile`. Group 0 weighs most, and none is empty."""
    too_few: bool
    """Whether there were too few votes to look for the groups that were asked for."""

    @property
    def k(self) -> int:
        return int(self.groups.max(initial=-1)) + 1

    @property
    def labels(self) -> Ints:
        return self.by_vote(self.groups)

    def by_vote(self, by_row: Ints) -> Ints:
        """For each input vote, the value of its row; -1 for a vote that has none."""
        return np.append(by_row, -1)[self.rows]


def find_groups(
    votes: Votes,
    by_name: Ints,
    unranked: Unranked = "ignore",
    method: GroupMethod = "mixture",
    k: int | None = None,
    seed: int = 0,
    voters: Ints | None = None,
) -> Grouping:
    """Group the votes by what they say of the items in `by_name`. `voters` is as for `count_voters`."""
    check_settings(method, k, seed)
    profile, rows = Profile.of(votes.among(by_name).reduced(), len(by_name), unranked)
    choosing, fitting = np.random.default_rng(seed).spawn(2)
    if k is None:
        # One voter is one piece of evidence that a group exists, however much their vote weighs.
        evidence = profile
        if voters is not None or profile.votes.unit > 1:
            voters = np.full(len(votes), -1) if voters is None else voters
            evidence = profile.reweighted(count_voters(rows, len(profile), voters, votes))
        too_few = evidence.weight < MIN_VOTES_TO_CHOOSE_K
        k = 1 if too_few else choose_k(evidence, min(MAX_GROUPS, len(profile)), choosing)
    else:
        too_few = len(profile) < k
    return Grouping(profile, rows, _groups(profile, method, k, fitting), too_few)


def count_voters(bins: Ints, size: int, voters: Ints, votes: Votes) -> Ints:
    """The people behind the votes in each of `size` bins. A vote in bin -1 is in none.

    A vote whose voter is -1 stands for `weight` people, if that is whole. Any other is one person's.
    """
    voters = votes.single_voters(voters)
    named, unnamed = (bins >= 0) & (voters >= 0), (bins >= 0) & (voters < 0)
    pairs = np.sort(voters[named] * size + bins[named])
    counts = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % size, minlength=size)
    np.add.at(counts, bins[unnamed], votes.weights[unnamed] // votes.unit)
    return counts


def _groups(profile: Profile, method: GroupMethod, k: int, random: Random) -> Ints:
    if k == 1:
        return np.zeros(len(profile), np.int64)
    if len(profile) <= k:
        labels = np.arange(len(profile))
    else:
        labels = GROUP_METHODS[method](profile.sample(FITTED_ENTRIES, random), profile, k, random)
    largest_first = np.argsort(-np.bincount(labels, profile.votes.weights), kind="stable")
    return np.argsort(largest_first)[labels]
