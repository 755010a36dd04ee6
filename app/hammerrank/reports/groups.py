"""Opinion groups as `GET …/groups` and `rank --groups --json` give them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from typing_extensions import TypedDict

from hammerrank.engine.arrays import Ints
from hammerrank.engine.groups.grouping import Grouping, count_voters, find_groups
from hammerrank.engine.groups.layout import binned, coordinates
from hammerrank.engine.groups.opinions import Opinions
from hammerrank.engine.groups.settings import MAX_GROUPS, GroupMethod, check_settings
from hammerrank.engine.groups.vectors import Vectors, unit_columns
from hammerrank.engine.rules import Rules
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import Weight, amount
from hammerrank.reports.ranking import RankedItem, ranking_report

__all__ = ["MAX_GROUPS", "GroupAnalysis", "GroupMethod", "GroupsReport", "analyse_groups", "check_settings"]


class PairDifference(TypedDict):
    above: str
    below: str
    in_group: float
    """The share of the group's comparisons of the two that went this way, a tie counting half."""
    in_rest: float


class GroupReport(TypedDict):
    number: int
    """From 1: the votes labelled 0 are group 1."""
    share: float
    votes: Weight
    voters: int
    ranking: list[RankedItem]
    differences: list[PairDifference]
    sampled: bool
    """Whether `ranking` and `differences` come from a sample of the group's votes."""


class MapPoint(TypedDict):
    x: float
    y: float
    weight: int
    """Voters, not the weight of their votes: an unusual weight would point to its owner."""
    group: int


class GroupsReport(TypedDict):
    method: str
    k: int
    """The number of groups shown."""
    message: str | None
    groups: list[GroupReport]
    map: list[MapPoint]


@dataclass(frozen=True, eq=False)
class GroupAnalysis:
    method: GroupMethod
    _asked_k: int | None
    _seed: int
    _grouping: Grouping
    _voters: Ints
    _votes: Votes
    _names: Sequence[str]
    """In name order, as `_grouping` numbers the items."""
    _rules: Rules
    _views: dict[tuple[int, ...], tuple[list[GroupReport], list[MapPoint]]] = field(default_factory=dict)

    @property
    def k(self) -> int:
        return self._grouping.k

    @cached_property
    def labels(self) -> Ints:
        """Each vote's group, from 0 for the largest; -1 for a vote that orders no pair."""
        return self._grouping.labels

    def report(self, min_voters: int = 0) -> GroupsReport:
        """Show the groups of at least `min_voters` voters. This counts and ranks, so it takes time too."""
        shown = np.flatnonzero(self._voters_in(self._grouping.groups, self.k) >= min_voters)
        key = tuple(shown.tolist())
        if key and key not in self._views:
            hosts = self._hosts(shown)
            self._views[key] = self._describe(shown, hosts), self._map(shown, hosts)
        groups, points = self._views.get(key, ([], []))
        message = self._message(len(shown), min_voters)
        return {"method": self.method, "k": len(shown), "message": message, "groups": groups, "map": points}

    def _message(self, shown: int, min_voters: int) -> str | None:
        if not self.k:
            return "No vote puts one item above another, so there are no groups."
        if not shown:
            return f"There are too few voters to show groups. A group needs at least {min_voters}."
        if shown < self.k:
            return f"A group of fewer than {min_voters} voters is counted with the group most like it."
        if self._asked_k is None and self._grouping.too_few:
            return "There are too few votes to look for groups."
        if self._asked_k is None:
            return "The votes do not split into groups." if self.k == 1 else None
        return f"The votes do not split into {self._asked_k} groups." if self.k < self._asked_k else None

    def _describe(self, shown: Ints, groups: Ints) -> list[GroupReport]:
        profile, names = self._grouping.profile, self._names
        voters = self._voters_in(groups, self.k)
        opinions = Opinions(profile, groups, shown.tolist(), self._seed)
        described: list[GroupReport] = []
        for number in shown.tolist():
            weights = profile.votes.weights[groups == number]
            ranking, counts = opinions.ranking(number, self._rules)
            described.append(
                {
                    "number": number + 1,
                    "share": round(int(weights.sum()) / profile.weight, 4),
                    "votes": amount(weights.sum(), profile.votes.unit),
                    "voters": int(voters[number]),
                    "ranking": ranking_report(ranking, counts, names)["ranking"],
                    "differences": [
                        {
                            "above": names[pair.above],
                            "below": names[pair.below],
                            "in_group": round(pair.in_group, 4),
                            "in_rest": round(pair.in_rest, 4),
                        }
                        for pair in opinions.differences(counts)
                    ],
                    "sampled": opinions.is_sampled(number),
                }
            )
        return described

    def _hosts(self, shown: Ints) -> Ints:
        """For each distinct vote, its group; or, if that is not shown, the shown group most like it.

        Were a group only left out, the question's public counts less the shown groups would give it away.
        """
        groups = self._grouping.groups
        if len(shown) == self.k:
            return groups
        centres = unit_columns(Vectors(self._grouping.profile).group_sums(groups, self.k))
        nearest: Ints = shown[(centres.T @ centres[:, shown]).argmax(axis=1)]
        nearest[shown] = shown
        return nearest[groups]

    def _map(self, shown: Ints, hosts: Ints) -> list[MapPoint]:
        drawn = np.flatnonzero(hosts == self._grouping.groups)
        profile = self._grouping.profile.take(drawn)
        points = coordinates(profile, np.random.default_rng(self._seed))
        centres, groups, drawn_pools = binned(points, hosts[drawn])
        # The voters of a hidden group swell their host's heaviest point, so no sum says how many they are.
        weights = np.bincount(drawn_pools, profile.votes.weights)
        heaviest = np.zeros(self.k, np.int64)
        heaviest[shown] = [np.argmax(weights * (groups == number)) for number in shown]
        pools = heaviest[hosts]
        pools[drawn] = drawn_pools
        voters = self._voters_in(pools, len(groups))
        pooled = zip(centres.round(4).tolist(), voters.tolist(), groups.tolist(), strict=True)
        return [{"x": x, "y": y, "weight": weight, "group": group + 1} for (x, y), weight, group in pooled]

    def _voters_in(self, bin_of_row: Ints, size: int) -> Ints:
        return count_voters(self._grouping.by_vote(bin_of_row), size, self._voters, self._votes)


def analyse_groups(
    votes: Votes,
    voters: Ints,
    names: Sequence[str],
    by_name: Ints,
    rules: Rules,
    *,
    method: GroupMethod = "mixture",
    k: int | None = None,
    seed: int = 0,
) -> GroupAnalysis:
    """`voters` numbers each vote's voter, or is -1 for a vote that stands for `weight` unnamed voters."""
    grouping = find_groups(votes, by_name, rules.unranked, method, k, seed, voters)
    visible = [names[item] for item in by_name.tolist()]
    default_engine = replace(rules, method=Rules().method)
    return GroupAnalysis(method, k, seed, grouping, voters, votes, visible, default_engine)
