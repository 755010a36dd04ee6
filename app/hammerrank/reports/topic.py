"""Views across a topic's questions: an item's profile, a face-off, a scatter plot, related questions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from typing_extensions import TypedDict

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.counts import Counts
from hammerrank.engine.profiles import correlation, likeness_to, positions_of
from hammerrank.engine.ranking import Ranking
from hammerrank.engine.weights import Weight

SHORTLIST = 5


class Heading(TypedDict):
    question: str
    title: str


class Leaders(Heading):
    votes: Weight
    top: list[str]


class Placing(Heading):
    rank: int
    of: int
    position: float
    """From 0 for first place to 1 for last."""


class Likeness(TypedDict):
    id: int
    item: str
    likeness: float


class ItemProfile(TypedDict):
    id: int
    item: str
    highest: list[Placing]
    lowest: list[Placing]
    placings: list[Placing]
    most_similar: list[Likeness]
    least_similar: list[Likeness]


class Bout(Heading):
    a_wins: Weight
    b_wins: Weight
    ties: Weight
    a_rank: int | None
    b_rank: int | None


class FaceOff(TypedDict):
    a: str
    b: str
    questions: list[Bout]
    """From those that favour `a` most to those that favour `b` most."""


class Point(TypedDict):
    id: int
    item: str
    x: int
    y: int


class Scatter(TypedDict):
    x: Heading
    y: Heading
    correlation: float | None
    points: list[Point]
    """The ranks of each item that both questions rank."""


class Relation(Heading):
    correlation: float


class Related(TypedDict):
    alike: list[Relation]
    opposed: list[Relation]


@dataclass(frozen=True, eq=False)
class Answered:
    """One question's result."""

    heading: Heading
    ranking: Ranking
    counts: Counts
    size: int
    """The topic's number of item ids, which a write-in may have raised since `counts` was read."""

    @cached_property
    def ranks(self) -> Ints:
        return self.ranking.rank_by_id(max(self.size, len(self.counts)))[: self.size]

    @cached_property
    def positions(self) -> Floats:
        return positions_of(self.ranks)


def leaders(answered: Answered, names: Sequence[str]) -> Leaders:
    top = [names[item] for item in answered.ranking.order[:3].tolist() if item < len(names)]
    return {**answered.heading, "votes": answered.counts.weight, "top": top}


def item_profile(questions: Sequence[Answered], names: Sequence[str], item: int) -> ItemProfile:
    placings: list[Placing] = [
        {
            **one.heading,
            "rank": int(one.ranks[item]),
            "of": len(one.ranking.ranked),
            "position": round(position, 4),
        }
        for one in questions
        if not np.isnan(position := float(one.positions[item]))
    ]
    placings.sort(key=lambda placing: placing["position"])
    likeness = likeness_to(item, np.array([one.positions for one in questions]).reshape(-1, len(names)))
    others: list[Likeness] = [
        {"id": other, "item": names[other], "likeness": round(float(likeness[other]), 4)}
        for other in np.flatnonzero(~np.isnan(likeness)).tolist()
    ]
    others.sort(key=lambda other: (-other["likeness"], other["item"]))
    half = (len(others) + 1) // 2
    return {
        "id": item,
        "item": names[item],
        "highest": [placing for placing in placings if placing["position"] <= 0.5][:SHORTLIST],
        "lowest": [placing for placing in reversed(placings) if placing["position"] > 0.5][:SHORTLIST],
        "placings": placings,
        "most_similar": others[:half][:SHORTLIST],
        "least_similar": others[half:][::-1][:SHORTLIST],
    }


def face_off(questions: Sequence[Answered], names: Sequence[str], a: int, b: int) -> FaceOff:
    bouts: list[Bout] = []
    for one in questions:
        if max(a, b) < len(one.counts):
            a_wins, b_wins, ties = one.counts.head_to_head(a, b, one.ranking.rules.unranked)
            bouts.append(
                {
                    **one.heading,
                    "a_wins": a_wins,
                    "b_wins": b_wins,
                    "ties": ties,
                    "a_rank": int(one.ranks[a]) or None,
                    "b_rank": int(one.ranks[b]) or None,
                }
            )
    # The added one keeps a single vote from outweighing a large majority.
    bouts.sort(
        key=lambda bout: (
            (bout["b_wins"] - bout["a_wins"]) / (bout["a_wins"] + bout["b_wins"] + bout["ties"] + 1)
        )
    )
    return {"a": names[a], "b": names[b], "questions": bouts}


def scatter(x: Answered, y: Answered, names: Sequence[str]) -> Scatter:
    return {
        "x": x.heading,
        "y": y.heading,
        "correlation": correlation(x.positions, y.positions),
        "points": [
            {"id": item, "item": names[item], "x": int(x.ranks[item]), "y": int(y.ranks[item])}
            for item in np.flatnonzero(x.ranks * y.ranks).tolist()
        ],
    }


def related(own: Answered, others: Sequence[Answered]) -> Related:
    relations: list[Relation] = [
        {**other.heading, "correlation": value}
        for other in others
        if (value := correlation(own.positions, other.positions)) is not None
    ]
    relations.sort(key=lambda relation: -relation["correlation"])
    return {
        "alike": [relation for relation in relations if relation["correlation"] > 0][:SHORTLIST],
        "opposed": [relation for relation in reversed(relations) if relation["correlation"] < 0][:SHORTLIST],
    }
