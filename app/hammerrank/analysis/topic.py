"""Views across a topic's questions: an item's profile, a face-off, a scatter plot, related questions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, NotRequired

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypedDict

from hammerrank.analysis.source import VoteSource, counts_only, ranked
from hammerrank.engine.arrays import Floats, Ints, Scalar
from hammerrank.engine.profiles import correlation, likeness_to, positions_of
from hammerrank.engine.weights import Weight

SHORTLIST = 5
LEADERS = 3


class Heading(TypedDict):
    question: str
    title: str


class Leaders(Heading):
    votes: Weight
    top: list[str]
    ranks: list[int]
    """The ranks of `top`. Tied items share one."""
    also_tied: int
    """How many more items share the last of them."""
    never_met: int
    """Into how many sets that never met the items fall, or 0. The order between sets means nothing."""
    winners: NotRequired[list[str]]
    sentence: NotRequired[str]
    """This and `winners` are the verdict's, where there is more to winning than coming first."""


class Placing(Heading):
    rank: int
    of: int
    position: float
    """From 0 for first place to 1 for last."""
    never_met: int
    """Into how many sets that never met the items fall, or 0. The place is then within the item's set."""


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
    """The ranks of each item that both questions rank, within the largest set that met on both."""
    never_met: int
    """How many items are left out because they are not of that set."""


class Relation(Heading):
    correlation: float


class Related(TypedDict):
    alike: list[Relation]
    opposed: list[Relation]


Record = tuple[Weight, Weight, Weight]
"""One item's wins, losses and ties against another."""


@dataclass(frozen=True, eq=False)
class Order:
    """All that these views need of a ranking. Every sequence is best first."""

    ids: Ints
    names: list[str]
    ranks: Ints
    votes: Weight
    never_met: int
    sets: Ints
    """For each item, the number of its set of items that met."""
    appearances: Ints
    """The weight of the votes that name each item, in `1 / unit`."""
    unit: int
    provisional: Ints
    """The ids of the items with too few votes for a rank."""

    @cached_property
    def ranks_in_set(self) -> Ints:
        """The ranks, counting only the items of the same set, since the order between sets means nothing."""
        ranks = self.ranks.copy()
        for members in self._members:
            ranks[members] = self.ranks[members].searchsorted(self.ranks[members]) + 1
        return ranks

    @cached_property
    def positions(self) -> Floats:
        """From 0 for the first of a set to 1 for its last."""
        positions = np.full(len(self.ids), np.nan)
        for members in self._members:
            positions[members] = positions_of(self.ranks_in_set[members])
        return positions

    @cached_property
    def _members(self) -> list[Ints]:
        return [np.flatnonzero(self.sets == number) for number in np.unique(self.sets)]

    def places_of(self, item: int) -> list[int]:
        """The item's index in these sequences, or nothing if it has no rank."""
        return np.flatnonzero(self.ids == item).tolist()

    def rank_of(self, item: int) -> int | None:
        return int(self.ranks_in_set[self.ids == item].sum()) or None

    def positions_beside(self, item: int, ids: Ints) -> Floats:
        """The positions of these ids, with NaN for those that are not in the item's set."""
        is_in_its_set = np.isin(self.sets, self.sets[self.ids == item])
        return self.values_at(np.where(is_in_its_set, self.positions, np.nan), ids, np.nan)

    def values_at(self, values: NDArray[Scalar], ids: Ints, unranked: float) -> NDArray[Scalar]:
        """From a value for each ranked item to one for each of these ids."""
        by_id = np.full(max(self.ids.max(initial=0), ids.max(initial=0)) + 1, unranked, values.dtype)
        by_id[self.ids] = values
        return by_id[ids]


@counts_only
def order(source: VoteSource) -> Order:
    ranking = source.once(ranked)
    ids, counts = ranking.order, ranking.counts
    sets = np.zeros(len(source.names), np.int64)
    for number, members in enumerate(ranking.never_met):
        sets[members] = number
    return Order(
        ids=ids,
        names=source.named(ids),
        ranks=ranking.ordering.ranks,
        votes=counts.weight,
        never_met=len(ranking.never_met),
        sets=sets[ids],
        appearances=counts.appearances[ranking.ordering.order],
        unit=counts.unit,
        provisional=ranking.provisional,
    )


class Answered(NamedTuple):
    """One question's result."""

    heading: Heading
    order: Order


def leaders(answered: Answered) -> Leaders:
    order = answered.order
    ranks = order.ranks[:LEADERS].tolist()
    also_tied = int(np.isin(order.ranks[LEADERS:], ranks).sum())
    return {
        "question": answered.heading["question"],
        "title": answered.heading["title"],
        "votes": order.votes,
        "top": order.names[:LEADERS],
        "ranks": ranks,
        "also_tied": also_tied,
        "never_met": order.never_met,
    }


def item_profile(
    questions: Sequence[Answered], names: Sequence[str], shown: Ints, item: int, name: str
) -> ItemProfile:
    """Where `item` stands on each question, and which of the `shown` items are like it."""
    compared = np.union1d(shown, [item])
    positions = np.array([one.order.positions_beside(item, compared) for one in questions])
    positions = positions.reshape(-1, len(compared))
    column = int(compared.searchsorted(item))
    placings: list[Placing] = [
        {
            **heading,
            "rank": int(order.ranks_in_set[place]),
            "of": int(np.count_nonzero(order.sets == order.sets[place])),
            "position": round(float(order.positions[place]), 4),
            "never_met": order.never_met,
        }
        for heading, order in questions
        for place in order.places_of(item)
        if not math.isnan(order.positions[place])
    ]
    placings.sort(key=lambda placing: placing["position"])
    others: list[Likeness] = [
        {"id": other, "item": names[other], "likeness": round(likeness, 4)}
        for other, likeness in zip(compared.tolist(), likeness_to(column, positions).tolist(), strict=True)
        if not math.isnan(likeness)
    ]
    others.sort(key=lambda other: (-other["likeness"], other["item"]))
    half = (len(others) + 1) // 2
    return {
        "id": item,
        "item": name,
        "highest": [placing for placing in placings if placing["position"] <= 0.5][:SHORTLIST],
        "lowest": [placing for placing in reversed(placings) if placing["position"] > 0.5][:SHORTLIST],
        "placings": placings,
        "most_similar": others[:half][:SHORTLIST],
        "least_similar": others[half:][::-1][:SHORTLIST],
    }


def face_off(
    questions: Sequence[Answered], records: Mapping[str, Record], names: Sequence[str], a: int, b: int
) -> FaceOff:
    """Two items head to head on each question that has one of `records`, which go by slug."""
    bouts: list[Bout] = []
    for one in questions:
        if record := records.get(one.heading["question"]):
            a_wins, b_wins, ties = record
            bouts.append(
                {
                    **one.heading,
                    "a_wins": a_wins,
                    "b_wins": b_wins,
                    "ties": ties,
                    "a_rank": one.order.rank_of(a),
                    "b_rank": one.order.rank_of(b),
                }
            )
    bouts.sort(key=_lead_of_b)
    return {"a": names[a], "b": names[b], "questions": bouts}


def _lead_of_b(bout: Bout) -> float:
    # The added one keeps a single vote from outweighing a large majority.
    return (bout["b_wins"] - bout["a_wins"]) / (bout["a_wins"] + bout["b_wins"] + bout["ties"] + 1)


def scatter(x: Answered, y: Answered) -> Scatter:
    in_x, in_y, apart = _met_on_both(x.order, y.order)
    across, up = x.order.ranks_in_set.tolist(), y.order.ranks_in_set.tolist()
    return {
        "x": x.heading,
        "y": y.heading,
        "correlation": _correlation(x, y),
        "points": [
            {"id": int(x.order.ids[i]), "item": x.order.names[i], "x": across[i], "y": up[j]}
            for i, j in zip(in_x.tolist(), in_y.tolist(), strict=True)
        ],
        "never_met": apart,
    }


def related(own: Answered, others: Sequence[Answered]) -> Related:
    relations: list[Relation] = [
        {**other.heading, "correlation": value}
        for other in others
        if (value := _correlation(own, other)) is not None
    ]
    relations.sort(key=lambda relation: -relation["correlation"])
    return {
        "alike": [relation for relation in relations if relation["correlation"] > 0][:SHORTLIST],
        "opposed": [relation for relation in reversed(relations) if relation["correlation"] < 0][:SHORTLIST],
    }


def _correlation(first: Answered, second: Answered) -> float | None:
    in_first, in_second, _ = _met_on_both(first.order, second.order)
    return correlation(first.order.positions[in_first], second.order.positions[in_second])


def _met_on_both(x: Order, y: Order) -> tuple[Ints, Ints, int]:
    """The most items that share a set in both orders, as indexes into each; and how many others both rank."""
    _, in_x, in_y = np.intersect1d(x.ids, y.ids, return_indices=True)
    pairs_of_sets = x.sets[in_x] * (y.never_met + 1) + y.sets[in_y]
    is_kept = pairs_of_sets == np.bincount(pairs_of_sets, minlength=1).argmax()
    return in_x[is_kept], in_y[is_kept], int(np.count_nonzero(~is_kept))
