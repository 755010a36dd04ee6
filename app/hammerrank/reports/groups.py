"""Opinion groups as `GET …/groups` and `rank --groups --json` give them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
from typing_extensions import TypedDict

from hammerrank.engine.arrays import Ints
from hammerrank.engine.groups.census import Batches, Census, take_census
from hammerrank.engine.groups.layout import binned, coordinates
from hammerrank.engine.groups.opinions import differences
from hammerrank.engine.groups.settings import MAX_GROUPS, GroupMethod, check_settings
from hammerrank.engine.groups.vectors import Vectors, unit_columns
from hammerrank.engine.ranking import rank
from hammerrank.engine.rules import Rules
from hammerrank.engine.sparse_counts import SparseCounts
from hammerrank.engine.weights import Weight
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
    census: Census
    _names: Sequence[str]
    """In name order, as `census` numbers the items."""
    _rules: Rules
    _views: dict[tuple[int, ...], tuple[list[GroupReport], list[MapPoint]]] = field(default_factory=dict)

    @property
    def k(self) -> int:
        return len(self.census.weights)

    def report(self, min_voters: int = 0) -> GroupsReport:
        """Show the groups of at least `min_voters` voters. This ranks them, so it takes time too."""
        shown = np.flatnonzero(self.census.voters >= min_voters)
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
        if self._asked_k is None and self.census.grouping.too_few:
            return "There are too few voters to look for groups."
        if self.census.grouping.by_naming and self.k > 1:
            return "The groups differ in which items their voters name, and not only in how they rank them."
        if self._asked_k is None:
            return "The votes do not split into groups." if self.k == 1 else None
        return f"The votes do not split into {self._asked_k} groups." if self.k < self._asked_k else None

    def _describe(self, shown: Ints, hosts: Ints) -> list[GroupReport]:
        census, names = self.census, self._names
        everyone = reduce(SparseCounts.plus, census.counts)
        described: list[GroupReport] = []
        for number in shown.tolist():
            own = np.flatnonzero(hosts[: self.k] == number)
            counts = reduce(SparseCounts.plus, [census.counts[group] for group in own])
            ranking = rank(counts, np.arange(len(names)), self._rules)
            described.append(
                {
                    "number": number + 1,
                    "share": round(counts.total / everyone.total, 4),
                    "votes": counts.weight,
                    "voters": int(census.voters[own].sum()),
                    "ranking": ranking_report(ranking, counts, names)["ranking"],
                    "differences": [
                        {
                            "above": names[pair.above],
                            "below": names[pair.below],
                            "in_group": round(pair.in_group, 4),
                            "in_rest": round(pair.in_rest, 4),
                        }
                        for pair in differences(counts, everyone, self._rules.unranked)
                    ],
                    "sampled": census.is_sampled,
                }
            )
        return described

    def _hosts(self, shown: Ints) -> Ints:
        """For each group, itself; or, if it is not shown, the shown group most like it.

        Were a group only left out, the question's public counts less the shown groups would give it away.
        """
        grouping = self.census.grouping
        if len(shown) == grouping.k:
            return shown
        centres = unit_columns(Vectors(grouping.profile).group_sums(grouping.groups, grouping.k))
        nearest: Ints = shown[(centres.T @ centres[:, shown]).argmax(axis=1)]
        nearest[shown] = shown
        return nearest

    def _map(self, shown: Ints, hosts: Ints) -> list[MapPoint]:
        census, labels = self.census, self.census.grouping.groups
        drawn = np.flatnonzero(hosts[labels] == labels)
        points = coordinates(census.grouping.profile.take(drawn), np.random.default_rng(self._seed))
        centres, groups, pools = binned(points, labels[drawn])
        voters = np.zeros(len(groups), np.int64)
        np.add.at(voters, pools, census.sample_voters[drawn])
        for number in shown.tolist():
            own, total = np.flatnonzero(groups == number), census.voters[number]
            # The sample's voters stand for all of the group's.
            voters[own] = np.diff(np.rint(voters[own].cumsum() * (total / voters[own].sum())), prepend=0)
            # A hidden group's voters join their host's heaviest point, so no sum says how many they are.
            voters[own[voters[own].argmax()]] += census.voters[hosts[: self.k] == number].sum() - total
        pooled = zip(centres.round(4).tolist(), voters.tolist(), groups.tolist(), strict=True)
        return [{"x": x, "y": y, "weight": weight, "group": group + 1} for (x, y), weight, group in pooled]


def analyse_groups(
    batches: Batches,
    unit: int,
    names: Sequence[str],
    by_name: Ints,
    rules: Rules,
    *,
    method: GroupMethod = "mixture",
    k: int | None = None,
    seed: int = 0,
) -> GroupAnalysis:
    """`unit` holds the weights of all the batches."""
    census = take_census(batches, unit, by_name, rules.unranked, method, k, seed)
    visible = [names[item] for item in by_name.tolist()]
    return GroupAnalysis(method, k, seed, census, visible, replace(rules, method=Rules().method))
