"""From votes to groups: put them in canonical form, choose `k`, fit a sample, then label every voter."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.groups.choose_k import choose_k, name_different_items
from hammerrank.engine.groups.kendall import kendall_distances
from hammerrank.engine.groups.levenshtein import edit_distances
from hammerrank.engine.groups.medoids import k_medoids
from hammerrank.engine.groups.mixture import mixture
from hammerrank.engine.groups.model import Model, without_offsets
from hammerrank.engine.groups.profile import Profile, Random
from hammerrank.engine.groups.sample import SAMPLED_ENTRIES
from hammerrank.engine.groups.settings import MAX_GROUPS, GroupMethod
from hammerrank.engine.groups.ukkonen import nearest_centre, ukkonen
from hammerrank.engine.groups.vectors import Vectors
from hammerrank.engine.rules import Unranked
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import NO_VOTER

GROUP_METHODS: dict[GroupMethod, Callable[[Profile, int, Random], Model]] = {
    "mixture": mixture,
    "ukkonen": ukkonen,
    "levenshtein": partial(k_medoids, edit_distances),
    "kendall": partial(k_medoids, kendall_distances),
}
"""Each fits `k` groups to a sample."""

MIN_VOTERS_TO_CHOOSE_K = 20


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
    by_naming: bool
    """Whether the voters fall into camps by which items they name. `profile` then puts the others last."""
    model: Model

    @property
    def k(self) -> int:
        return int(self.groups.max(initial=-1)) + 1

    @property
    def labels(self) -> Ints:
        """The group of each input vote, or -1 for one that has no row."""
        return np.append(self.groups, -1)[self.rows]


def find_groups(
    votes: Votes,
    by_name: Ints,
    unranked: Unranked = "ignore",
    method: GroupMethod = "mixture",
    k: int | None = None,
    seed: int = 0,
    voters: Ints | None = None,
    may_use_naming: bool = True,
) -> Grouping:
    """Group the voters by what they say of the items in `by_name`. `voters` is as for `count_voters`."""
    votes, size = votes.among(by_name).reduced(), len(by_name)
    choosing, fitting, naming = np.random.default_rng(seed).spawn(3)

    def profiles(unranked: Unranked) -> tuple[Profile, Ints, Profile]:
        profile, rows = Profile.of(votes, size, unranked, voters)
        if voters is None and votes.unit == 1:
            return profile, rows, profile
        # One voter is one piece of evidence that a group exists, however much their vote weighs.
        keys = np.full(len(votes), NO_VOTER) if voters is None else voters
        return profile, rows, profile.reweighted(count_voters(rows, len(profile), keys, votes))

    profile, rows, evidence = profiles(unranked)
    is_enough = evidence.weight >= MIN_VOTERS_TO_CHOOSE_K
    looks_for_camps = may_use_naming and is_enough and k != 1
    by_naming = looks_for_camps and name_different_items(evidence, naming)
    if by_naming:
        profile, rows, evidence = profiles("last")
    too_few = not is_enough if k is None else len(profile) < k
    if k is None:
        k = choose_k(evidence, min(MAX_GROUPS, len(profile)), choosing) if is_enough else 1
    model, labels = _fit(profile, method, k, fitting)
    weights = np.bincount(labels[rows[rows >= 0]], votes.weights[rows >= 0])
    largest_first = np.argsort(-weights, kind="stable")
    kept = model.only(largest_first[: np.count_nonzero(weights)])
    return Grouping(profile, rows, np.argsort(largest_first)[labels], too_few, by_naming, kept)


def count_voters(bins: Ints, size: int, voters: Ints, votes: Votes) -> Ints:
    """The people behind the votes in each of `size` bins. `voters` are keys, as `voter_keys` gives them.

    A voter's votes are in one bin, or in bin -1, which is none.
    """
    named, unnamed = (bins >= 0) & (voters >= 0), (bins >= 0) & (voters < 0)
    counts = np.bincount(bins[named][np.unique(voters[named], return_index=True)[1]], minlength=size)
    np.add.at(counts, bins[unnamed], votes.people(voters)[unnamed])
    return counts


def _fit(profile: Profile, method: GroupMethod, k: int, random: Random) -> tuple[Model, Ints]:
    """The model, and each row's group."""
    if k == 1 or not len(profile):
        return without_offsets(lambda votes: np.zeros((len(votes), 1)), 1), np.zeros(len(profile), np.int64)
    if len(profile) <= k:
        return nearest_centre(Vectors(profile).combined(np.eye(len(profile)))), np.arange(len(profile))
    model = GROUP_METHODS[method](profile.sample(SAMPLED_ENTRIES, random), k, random)
    return model, model.labels(profile)
