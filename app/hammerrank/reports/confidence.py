"""How sure a ranking is, as `GET …/confidence` gives it."""

from collections.abc import Sequence
from typing import Any

from typing_extensions import TypedDict

from hammerrank.engine.arrays import Ints
from hammerrank.engine.confidence import LEVEL, measure_confidence
from hammerrank.engine.counts import PairCounts
from hammerrank.engine.resampling.draws import Resampler, resampler_of
from hammerrank.engine.rules import Rules
from hammerrank.engine.sparse_counts import count_votes
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import Weight


class ItemConfidence(TypedDict):
    rank: int
    item: str
    rank_interval: list[int]
    """The best and the worst plausible rank."""
    chance_first: float
    chance_above_leader: float
    """The share of draws in which it was above the ranking's first item."""
    separated_from_next: bool | None
    """None for the last item."""
    score: float | None
    score_interval: list[float] | None
    """For `bradley-terry`, as is `score`."""


class ConfidenceReport(TypedDict):
    method: str
    votes: Weight
    voters: int
    """How many independent voters were resampled, counted up to 100."""
    level: float
    draws: int
    never_met: list[list[str]]
    """As in the ranking. Ranks say nothing of the order between these sets."""
    ranking: list[ItemConfidence]


def confidence_report(
    votes: Votes, voters: Ints, names: Sequence[Any], by_name: Ints, rules: Rules, *, seed: int = 0
) -> ConfidenceReport:
    """For votes in memory. `voters` are keys, as `voter_keys` gives them."""
    counts = count_votes(votes, len(names))
    resampler = resampler_of([(votes, voters)], counts, names)
    return resampled_report(resampler, counts, names, by_name, rules, seed)


def resampled_report(
    resampler: Resampler, counts: PairCounts, names: Sequence[Any], by_name: Ints, rules: Rules, seed: int = 0
) -> ConfidenceReport:
    confidence = measure_confidence(resampler, counts, by_name, rules, seed)
    ranking, ordering = confidence.ranking, confidence.ranking.ordering
    separated = [*confidence.separated.tolist(), None]
    rows: list[ItemConfidence] = [
        {
            "rank": int(ordering.ranks[position]),
            "item": names[item],
            "rank_interval": confidence.rank_intervals[position].tolist(),
            "chance_first": round(float(confidence.first_chances[position]), 4),
            "chance_above_leader": round(float(confidence.above_leader_chances[position]), 4),
            "separated_from_next": separated[position],
            "score": None,
            "score_interval": None,
        }
        for position, item in enumerate(ranking.order.tolist())
    ]
    if confidence.score_intervals is not None and ordering.scores is not None:
        scores = ordering.scores[ordering.order].tolist()
        for row, score, interval in zip(rows, scores, confidence.score_intervals.tolist(), strict=True):
            row["score"], row["score_interval"] = score, interval
    return {
        "method": rules.method,
        "votes": ranking.counts.weight,
        "voters": confidence.voters,
        "level": LEVEL,
        "draws": confidence.draws,
        "never_met": [[names[item] for item in members.tolist()] for members in ranking.never_met],
        "ranking": rows,
    }
