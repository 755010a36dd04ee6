"""How sure a ranking is, as `GET …/confidence` gives it."""

from typing_extensions import TypedDict

from hammerrank.analysis.controls import controlled
from hammerrank.analysis.ranking import EloScale, RankingReport
from hammerrank.analysis.source import VoteSource, ranked
from hammerrank.engine.confidence import LEVEL, Confidence, measure_confidence
from hammerrank.engine.resampling.sample import FEWEST_UNITS, SampleSize, SamplingUnit
from hammerrank.engine.weights import Weight
from hammerrank.errors import InvalidInput

MOST_COUNTED = 100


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
    elo: float | None
    elo_interval: list[float] | None
    """For `bradley-terry`, as are the three before it."""


class ConfidenceReport(TypedDict):
    method: str
    votes: Weight
    voters: int
    """How many people voted, counted up to 100."""
    unit: SamplingUnit
    """What was resampled."""
    units: int
    """How many of those there are, counted up to 100."""
    level: float
    draws: int
    never_met: list[list[str]]
    """As in the ranking. Ranks say nothing of the order between these sets."""
    ranking: list[ItemConfidence]


def confidence(source: VoteSource) -> ConfidenceReport:
    if source.has_shares:
        message = "These results were given as shares, not counts, so there are no intervals."
        raise InvalidInput("no_counts", message)
    if source.controls:
        found = source.once(controlled)
        return _describe(source, found.confidence, found.size)
    ranking = source.once(ranked)
    with source.resampler() as resampler:
        return _describe(source, measure_confidence(resampler, ranking, source.seed), resampler.size)


def _describe(source: VoteSource, measured: Confidence, size: SampleSize) -> ConfidenceReport:
    ranking, names, unit = measured.ranking, source.names, size.unit()
    voters, units = size.voters, size.count(unit)
    ordering = ranking.ordering
    separated = [*measured.separated.tolist(), None]
    rows: list[ItemConfidence] = [
        {
            "rank": int(ordering.ranks[position]),
            "item": names[item],
            "rank_interval": measured.rank_intervals[position].tolist(),
            "chance_first": round(float(measured.first_chances[position]), 4),
            "chance_above_leader": round(float(measured.above_leader_chances[position]), 4),
            "separated_from_next": separated[position],
            "score": None,
            "score_interval": None,
            "elo": None,
            "elo_interval": None,
        }
        for position, item in enumerate(ranking.order.tolist())
    ]
    if measured.score_intervals is not None and ordering.scores is not None:
        scores, scale = ordering.scores[ordering.order].tolist(), EloScale.of(ranking)
        for row, score, interval in zip(rows, scores, measured.score_intervals.tolist(), strict=True):
            row["score"], row["score_interval"] = score, interval
            row["elo"], row["elo_interval"] = scale.rating(score), list(map(scale.rating, interval))
    return {
        "method": source.rules.method,
        "votes": ranking.counts.weight,
        "voters": min(voters, MOST_COUNTED),
        "unit": unit,
        "units": min(units, MOST_COUNTED),
        "level": LEVEL,
        "draws": measured.draws,
        "never_met": [[names[item] for item in members.tolist()] for members in ranking.never_met],
        "ranking": rows,
    }


def contenders(report: ConfidenceReport, places: int = 1) -> list[str]:
    """The items whose bands reach into the first `places`, best first."""
    return [row["item"] for row in report["ranking"] if row["rank_interval"][0] <= places]


def still_fit(intervals: ConfidenceReport, report: RankingReport) -> bool:
    """Whether intervals from other votes have a band for each ranked item, and allow the present leaders."""
    ranked_now = {row["item"] for row in report["ranking"]}
    leaders = {row["item"] for row in report["ranking"] if row["rank"] == 1}
    return ranked_now == {row["item"] for row in intervals["ranking"]} and leaders <= set(
        contenders(intervals)
    )


def meaning_of_bands(report: ConfidenceReport) -> str:
    """A sentence that says what the bands allow for."""
    others = f"another set of {report['unit']}s like these"
    if has_few_judges(report):
        others += ", from the same judge" if report["voters"] == 1 else ", from the same judges"
    return f"The band is a {report['level']:.0%} interval: where it might stand with {others}."


def has_few_judges(report: ConfidenceReport) -> bool:
    """Whether there are votes enough, but from so few people that the result speaks only for them."""
    return report["voters"] < FEWEST_UNITS <= report["units"]
