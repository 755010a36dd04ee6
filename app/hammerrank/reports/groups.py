"""Opinion groups as `GET …/groups` and `rank --groups --json` give them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from typing_extensions import TypedDict

from hammerrank.engine.arrays import Ints
from hammerrank.engine.groups.census import Batches, Census, Shown, take_census
from hammerrank.engine.groups.layout import binned, coordinates
from hammerrank.engine.groups.opinions import Difference, differences
from hammerrank.engine.groups.settings import MAX_GROUPS, GroupMethod, check_settings
from hammerrank.engine.ranking import rank
from hammerrank.engine.rules import Rules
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

    def report(self, min_voters: int = 0) -> GroupsReport:
        """Show the groups of at least `min_voters` voters. This ranks them, so it takes time too."""
        shown = self.census.shown(min_voters)
        key = tuple(group.number for group in shown)
        if key and key not in self._views:
            self._views[key] = [self._describe(group) for group in shown], self._map(shown)
        groups, points = self._views.get(key, ([], []))
        message = explain_groups(self.census, self._asked_k, min_voters)
        return {"method": self.method, "k": len(shown), "message": message, "groups": groups, "map": points}

    def _describe(self, group: Shown) -> GroupReport:
        counts, everyone, names = group.counts, self.census.everyone, self._names
        ranking = rank(counts, np.arange(len(names)), self._rules)
        pairs = differences(counts, everyone, self._rules.unranked)
        return {
            "number": group.number + 1,
            "share": round(counts.total / everyone.total, 4),
            "votes": counts.weight,
            "voters": group.voters,
            "ranking": ranking_report(ranking, counts, names)["ranking"],
            "differences": [pair_difference(pair, names) for pair in pairs],
            "sampled": self.census.is_sampled,
        }

    def _map(self, shown: list[Shown]) -> list[MapPoint]:
        census, labels = self.census, self.census.grouping.groups
        drawn = np.flatnonzero(np.isin(labels, [group.number for group in shown]))
        points = coordinates(census.grouping.profile.take(drawn), np.random.default_rng(self._seed))
        centres, groups, pools = binned(points, labels[drawn])
        voters = np.zeros(len(groups), np.int64)
        np.add.at(voters, pools, census.sample_voters[drawn])
        for number, _, with_hidden in shown:
            own, total = np.flatnonzero(groups == number), census.voters[number]
            # The sample's voters stand for all of the group's.
            voters[own] = np.diff(np.rint(voters[own].cumsum() * (total / voters[own].sum())), prepend=0)
            # A hidden group's voters join their host's heaviest point, so no sum says how many they are.
            voters[own[voters[own].argmax()]] += with_hidden - total
        pooled = zip(centres.round(4).tolist(), voters.tolist(), groups.tolist(), strict=True)
        return [{"x": x, "y": y, "weight": weight, "group": group + 1} for (x, y), weight, group in pooled]


def pair_difference(pair: Difference, names: Sequence[str]) -> PairDifference:
    return {
        "above": names[pair.above],
        "below": names[pair.below],
        "in_group": round(pair.in_group, 4),
        "in_rest": round(pair.in_rest, 4),
    }


def explain_groups(census: Census, asked_k: int | None, min_voters: int) -> str | None:
    found, shown = len(census.voters), np.count_nonzero(census.voters >= min_voters)
    if not found:
        return "No vote puts one item above another, so there are no groups."
    if not shown:
        return f"There are too few voters to show groups. A group needs at least {min_voters}."
    if shown < found:
        return f"A group of fewer than {min_voters} voters is counted with the group most like it."
    if asked_k is None and census.grouping.too_few:
        return "There are too few voters to look for groups."
    if asked_k is None and found == 1:
        return "The votes do not split into groups."
    if asked_k is not None and found < asked_k:
        return f"The votes do not split into {asked_k} groups."
    if census.grouping.by_naming and found > 1:
        return "The groups differ in which items their voters name."
    return None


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
