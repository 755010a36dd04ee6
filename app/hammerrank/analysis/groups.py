"""Opinion groups as `GET …/groups` and `rank --groups --json` give them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from typing_extensions import TypedDict

from hammerrank.analysis.ranking import RankedItem, describe_ranking
from hammerrank.analysis.source import VoteSource
from hammerrank.engine.groups.layout import binned, coordinates
from hammerrank.engine.groups.opinions import Difference, differences
from hammerrank.engine.groups.settings import GroupMethod
from hammerrank.engine.groups.totals import GroupTotals, ShownGroup, total_groups
from hammerrank.engine.ranking import rank
from hammerrank.engine.rules import Rules
from hammerrank.engine.weights import Weight

NO_VOTERS = "These are comparisons of pairs that do not say who made them, so there are no voters to group."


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


def groups(
    source: VoteSource, method: GroupMethod = "mixture", k: int | None = None, fewest: int = 0
) -> GroupsReport:
    """The opinion groups that have at least `fewest` voters."""
    totals = source.once(group_totals, method, k)
    if k is None and _are_lone_comparisons(source, totals):
        return {"method": method, "k": 0, "message": NO_VOTERS, "groups": [], "map": []}
    shown = totals.shown(fewest)
    return {
        "method": method,
        "k": len(shown),
        "message": explain_groups(totals, k, fewest),
        "groups": [_describe(source, totals, group) for group in shown],
        "map": _map(totals, shown, source.seed) if shown else [],
    }


def group_totals(source: VoteSource, method: GroupMethod, k: int | None) -> GroupTotals:
    """The groups as they were found, with their members. Items go by their position in `by_name`."""
    unit, unranked = source.counts.unit, source.rules.unranked
    return total_groups(source.votes_by_voter, unit, source.by_name, unranked, method, k, source.seed)


def _are_lone_comparisons(source: VoteSource, totals: GroupTotals) -> bool:
    """Whether nothing ties one comparison to another, as in a table of pair counts."""
    votes = totals.grouping.profile.votes
    are_pairs = len(votes) > 0 and bool((votes.pair_counts <= 1).all())
    leave_items_unjudged = len(source.by_name) > 2 and source.rules.unranked == "ignore"
    return are_pairs and leave_items_unjudged and not len(totals.members.packed)


def _describe(source: VoteSource, totals: GroupTotals, group: ShownGroup) -> GroupReport:
    counts, everyone, names = group.counts, totals.everyone, source.named(source.by_name)
    ranking = rank(counts, np.arange(len(names)), replace(source.rules, method=Rules.method))
    pairs = differences(counts, everyone, source.rules.unranked)
    return {
        "number": group.number + 1,
        "share": round(counts.total / everyone.total, 4),
        "votes": counts.weight,
        "voters": group.voters,
        "ranking": describe_ranking(ranking, counts, names)["ranking"],
        "differences": [pair_difference(pair, names) for pair in pairs],
        "sampled": totals.is_sampled,
    }


def _map(totals: GroupTotals, shown: list[ShownGroup], seed: int) -> list[MapPoint]:
    labels = totals.grouping.groups
    drawn = np.flatnonzero(np.isin(labels, [group.number for group in shown]))
    points = coordinates(totals.grouping.profile.take(drawn), np.random.default_rng(seed))
    centres, groups, pools = binned(points, labels[drawn])
    voters = np.zeros(len(groups), np.int64)
    np.add.at(voters, pools, totals.sample_voters[drawn])
    for number, _, with_hidden in shown:
        own, total = np.flatnonzero(groups == number), totals.voters[number]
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


def explain_groups(totals: GroupTotals, asked_k: int | None, min_voters: int) -> str | None:
    found, shown = len(totals.voters), np.count_nonzero(totals.voters >= min_voters)
    if not found:
        return "No vote puts one item above another, so there are no groups."
    if not shown:
        return f"There are too few voters to show groups. A group needs at least {min_voters}."
    if shown < found:
        return f"A group of fewer than {min_voters} voters is counted with the group most like it."
    if asked_k is None and totals.grouping.too_few:
        return "There are too few voters to look for groups."
    if asked_k is None and found == 1:
        return "The votes do not split into groups."
    if asked_k is not None and found < asked_k:
        return f"The votes do not split into {asked_k} groups."
    if totals.grouping.by_naming and found > 1:
        return "The groups differ in which items their voters name."
    return None
