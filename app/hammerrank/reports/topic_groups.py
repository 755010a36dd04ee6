"""Opinion groups across a topic's questions, as `GET /api/topics/{slug}/groups` gives them.

Each item counts as a different one on each question, and a voter is in one group on them all.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from typing_extensions import TypedDict

from hammerrank.engine.arrays import Ints, starts_of
from hammerrank.engine.groups.census import Batches, take_census
from hammerrank.engine.groups.opinions import differences
from hammerrank.engine.multiset import Multiset
from hammerrank.engine.ranking import rank
from hammerrank.engine.rules import Rules
from hammerrank.engine.votes import Votes
from hammerrank.reports.groups import PairDifference, explain_groups, pair_difference


class Asked(NamedTuple):
    slug: str
    title: str
    rules: Rules
    ids: Ints
    """Of the items to rank, in name order."""
    names: Sequence[str]
    """Beside `ids`."""
    batches: Batches
    unit: int


class GroupOrder(TypedDict):
    question: str
    title: str
    order: list[str]
    ranks: list[int]


class TopicDifference(PairDifference):
    question: str


class TopicGroup(TypedDict):
    number: int
    share: float
    voters: int
    questions: list[GroupOrder]
    differences: list[TopicDifference]
    sampled: bool


class TopicGroupsReport(TypedDict):
    k: int
    message: str | None
    groups: list[TopicGroup]


def topic_groups_report(asked: Sequence[Asked], k: int | None, min_voters: int) -> TopicGroupsReport:
    """Only a voter who answered several questions shows which views on one go with which on another."""
    if not len(linking := _voters_of_several(asked)):
        return {"k": 0, "message": "Nobody has answered two questions, so there are no groups.", "groups": []}
    starts = starts_of(np.array([len(one.ids) for one in asked], np.int64)).tolist()

    def batches() -> Iterator[tuple[Votes, Ints]]:
        for one, start in zip(asked, starts, strict=True):
            for votes, voters in one.batches():
                rows = np.flatnonzero(linking.take(linking.searchsorted(voters), mode="clip") == voters)
                own = votes.take(rows).among(one.ids)
                yield replace(own, items=own.items + start), voters[rows]

    names = [name for one in asked for name in one.names]
    slugs = [one.slug for one in asked for _ in one.names]
    unit = math.lcm(*(one.unit for one in asked))
    # Which items a voter names shows which questions they reached, and no opinion.
    census = take_census(batches, unit, np.arange(len(names)), "ignore", k=k, may_use_naming=False)
    groups: list[TopicGroup] = []
    for number, counts, voters in census.shown(min_voters):
        orders: list[GroupOrder] = []
        for one, start in zip(asked, starts, strict=True):
            rules = replace(one.rules, method=Rules().method, unranked="ignore")
            ranking = rank(counts, start + np.arange(len(one.ids)), rules)
            order, ranks = [names[item] for item in ranking.order.tolist()], ranking.ordering.ranks.tolist()
            orders.append({"question": one.slug, "title": one.title, "order": order, "ranks": ranks})
        groups.append(
            {
                "number": number + 1,
                "share": round(counts.total / census.everyone.total, 4),
                "voters": voters,
                "questions": orders,
                "differences": [
                    {"question": slugs[pair.above], **pair_difference(pair, names)}
                    for pair in differences(counts, census.everyone, "ignore")
                ],
                "sampled": census.is_sampled,
            }
        )
    return {"k": len(groups), "message": explain_groups(census, k, min_voters), "groups": groups}


def _voters_of_several(asked: Sequence[Asked]) -> Ints:
    """Their keys, sorted."""
    answered = Multiset()
    for one in asked:
        named = [voters[voters >= 0] for _, voters in one.batches()]
        keys = np.unique(np.concatenate([np.zeros(0, np.int64), *named]))
        answered.add(keys.view(np.uint64), np.ones_like(keys))
    return answered.repeated().view(np.int64)
