"""The figures that go with a ranking, as `GET …/summary` gives them."""

from typing import Literal, NotRequired

import numpy as np
from typing_extensions import TypedDict

from hammerrank.analysis.reliability import Reliability, reliability
from hammerrank.analysis.source import VoteSource, ranked
from hammerrank.engine.arrays import Floats
from hammerrank.engine.places import PickCounts, PlaceCounts
from hammerrank.engine.purposes import Purpose
from hammerrank.engine.respondents import Respondents
from hammerrank.engine.weights import DECIMALS, Weight


class ItemFigures(TypedDict):
    """An item has the figures of rankings or those of best-worst screens. Counts are weights."""

    item: str
    places: list[Weight]
    """From first place down, with any below the eighth in that. For screens: best, neither and worst."""
    named: NotRequired[Weight]
    first_choices: NotRequired[Weight]
    top_three: NotRequired[Weight]
    last_choices: NotRequired[Weight]
    mean_place: NotRequired[float | None]
    """In the votes that name it."""
    shown: NotRequired[Weight]
    best: NotRequired[Weight]
    worst: NotRequired[Weight]
    best_minus_worst: NotRequired[float | None]
    """Divided by `shown`, so from -1 to 1."""


class SummaryReport(TypedDict):
    purpose: Purpose
    votes: Weight
    voters: int | None
    """Null where the weights are shares of wins."""
    effective_voters: int | None
    """Kish's number: how many unweighted voters would be as precise. Null if all weigh the same."""
    kind: Literal["rankings", "best-worst"]
    longest_vote: int
    """In a poll, the most items that one vote names."""
    items: list[ItemFigures]
    """A poll's, in the ranking's order. It is empty if so few voted that it could tell how."""
    reliability: Reliability | None
    """For judging."""


def summary(source: VoteSource, fewest_voters: int = 0) -> SummaryReport:
    """With under `fewest_voters` voters, it has no figures for the items."""
    counts, by_name = source.counts, source.by_name
    places, picks = PlaceCounts(len(by_name), counts.unit), PickCounts(len(source.names), counts.unit)
    people, has_places = Respondents(), "places" in source.traits.shows
    for batch in source.scan("votes", "voters"):
        people.add(batch.votes, batch.voters)
        if has_places:
            places.add(batch.votes.among(by_name))
            picks.add(batch.votes)  # with any hidden items, since hiding the best makes no other the best
    are_screens = picks.screens > counts.total / 2
    items = _screen_figures(source, picks) if are_screens else _ranking_figures(source, places)
    ranking = source.once(ranked)
    order = np.concatenate([ranking.order, ranking.provisional, ranking.no_data]).tolist()
    voters = people.count()
    return {
        "purpose": source.purpose,
        "votes": counts.weight,
        "voters": None if source.has_shares else voters.people,
        "effective_voters": None if source.has_shares else voters.effective,
        "kind": "best-worst" if are_screens else "rankings",
        "longest_vote": places.longest,
        "items": [items[item] for item in order] if has_places and voters.distinct >= fewest_voters else [],
        "reliability": source.once(reliability) if "judges" in source.traits.shows else None,
    }


def _ranking_figures(source: VoteSource, found: PlaceCounts) -> dict[int, ItemFigures]:
    unit = source.counts.unit
    # The last of a voter's favourites is not their last choice.
    last = found.last_of_all if source.rules.unranked == "last" else found.last
    figures: dict[int, ItemFigures] = {}
    for row, item in enumerate(source.by_name.tolist()):
        places, named = found.places[row], found.named[row]
        figures[item] = {
            "item": source.names[item],
            "named": _weight(named, unit),
            "first_choices": _weight(places[0], unit),
            "top_three": _weight(places[:3].sum(), unit),
            "last_choices": _weight(last[row], unit),
            "mean_place": round(float(found.place_sums[row] / named), 4) if named else None,
            "places": _weights(places[: found.longest], unit),
        }
    return figures


def _screen_figures(source: VoteSource, found: PickCounts) -> dict[int, ItemFigures]:
    unit = source.counts.unit
    figures: dict[int, ItemFigures] = {}
    for item in source.by_name.tolist():
        shown, best, worst = source.counts.appearances[item], found.best[item], found.worst[item]
        figures[item] = {
            "item": source.names[item],
            "shown": _weight(shown, unit),
            "best": _weight(best, unit),
            "worst": _weight(worst, unit),
            "best_minus_worst": round(float((best - worst) / shown), 4) if shown else None,
            "places": _weights(np.array([best, shown - best - worst, worst]), unit),
        }
    return figures


def _weights(sums: Floats, unit: int) -> list[Weight]:
    return [_weight(one, unit) for one in sums.tolist()]


def _weight(total: float, unit: int) -> Weight:
    weight = round(float(total) / unit, DECIMALS)
    return int(weight) if weight.is_integer() else weight
