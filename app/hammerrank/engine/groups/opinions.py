"""What a group thinks: its ranking, and the pairs on which it differs most from everyone else."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.counts import PairCounts
from hammerrank.engine.groups.profile import Profile, Random
from hammerrank.engine.ranking import Ranking, rank
from hammerrank.engine.rules import Rules, Unranked
from hammerrank.engine.sparse_counts import SparseCounts, count_votes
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


class Opinions:
    """Of the groups with these `numbers`. Items are numbered as in the profile."""

    def __init__(self, profile: Profile, groups: Ints, numbers: Iterable[int], seed: int) -> None:
        random = np.random.default_rng(seed)
        self._profile, self._groups = profile, groups
        self._votes = {number: _votes_to_count(profile, groups, number, random) for number in numbers}

    def ranking(self, number: int, rules: Rules) -> tuple[Ranking, PairCounts]:
        """With the counts that it was made from."""
        counts = count_votes(self._votes[number], self._profile.size)
        return rank(counts, np.arange(len(counts)), rules), counts

    def is_sampled(self, number: int) -> bool:
        return bool(len(self._votes[number]) < np.count_nonzero(self._groups == number))

    def differences(self, group: PairCounts) -> list[Difference]:
        """Between a group with these counts and the rest."""
        return _differences(group, self._everyone, self._profile.unranked) if len(self._votes) > 1 else []

    @cached_property
    def _everyone(self) -> PairCounts:
        return count_votes(Votes.concatenate(self._votes.values()), self._profile.size)


def _votes_to_count(profile: Profile, groups: Ints, number: int, random: Random) -> Votes:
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


def _differences(group: PairCounts, everyone: PairCounts, unranked: Unranked) -> list[Difference]:
    """The widest gaps first, among the pairs that both the group and the rest compared."""
    if isinstance(everyone, SparseCounts) and isinstance(group, SparseCounts):
        columns = group.columns_at(everyone.keys)
        group = SparseCounts.from_columns(everyone.keys, columns, group.appearances, group.total, group.unit)
    elif isinstance(group, SparseCounts):
        group = group.select(np.arange(len(group)))
    rest = replace(
        everyone,
        wins=everyone.wins - group.wins,
        ties=everyone.ties - group.ties,
        appearances=everyone.appearances - group.appearances,
        total=everyone.total - group.total,
    )
    group, rest = group.under(unranked), rest.under(unranked)
    gaps = group.chances(SMOOTHING) - rest.chances(SMOOTHING)
    is_gap = (gaps > 0) & (group.meetings() > 0) & (rest.meetings() > 0)
    if len(found := gaps[is_gap]) > DIFFERENCES:
        is_gap &= gaps >= np.partition(found, -DIFFERENCES)[-DIFFERENCES]
    above, below = group.pairs_where(is_gap)
    widest = np.lexsort((below, above, -gaps[is_gap]))[:DIFFERENCES]
    pairs = zip(above[widest].tolist(), below[widest].tolist(), strict=True)
    differences = [Difference(a, b, _share(group, a, b), _share(rest, a, b)) for a, b in pairs]
    return [difference for difference in differences if difference.in_group > difference.in_rest]


def _pairs(lengths: Ints) -> Ints:
    return lengths * (lengths + 1) // 2


def _share(counts: PairCounts, above: int, below: int) -> float:
    return float(counts.select(np.array([above, below])).win_rates()[0])
