"""A ranking as `GET …/ranking` and `rank --json` give it."""

from collections.abc import Sequence
from typing import NotRequired

from typing_extensions import TypedDict

from hammerrank.engine.counts import PairCounts
from hammerrank.engine.methods.chances import Smoothing
from hammerrank.engine.ordering import Optimality
from hammerrank.engine.ranking import Ranking
from hammerrank.engine.weights import Weight, amount, amounts


class RankedItem(TypedDict):
    rank: int
    item: str
    votes: Weight
    win_rate: float
    score: float | None


class ProvisionalItem(TypedDict):
    item: str
    votes: Weight


class SettingsUsed(TypedDict):
    unranked: str
    smoothing: Smoothing
    min_votes: float


class KemenyProof(TypedDict):
    optimal: bool
    disagreements: Weight
    lower_bound: Weight


class RankingReport(TypedDict):
    method: str
    votes: Weight
    settings: SettingsUsed
    ranking: list[RankedItem]
    provisional: list[ProvisionalItem]
    no_data: list[str]
    kemeny: NotRequired[KemenyProof]


def ranking_report(ranking: Ranking, counts: PairCounts, names: Sequence[str]) -> RankingReport:
    """`counts` and `names` go by item id, as they were given to `rank`."""
    rules, ordering = ranking.rules, ranking.ordering
    votes = amounts(counts.appearances, counts.unit)
    win_rates = ranking.counts.win_rates()[ordering.order].round(4).tolist()
    scores = [None] * len(win_rates) if ordering.scores is None else ordering.scores[ordering.order].tolist()
    rows = zip(ordering.ranks.tolist(), ranking.order.tolist(), win_rates, scores, strict=True)
    report: RankingReport = {
        "method": rules.method,
        "votes": counts.weight,
        "settings": {
            "unranked": rules.unranked,
            "smoothing": rules.smoothing,
            "min_votes": ranking.min_votes,
        },
        "ranking": [
            {"rank": rank, "item": names[item], "votes": votes[item], "win_rate": win_rate, "score": score}
            for rank, item, win_rate, score in rows
        ],
        "provisional": [{"item": names[item], "votes": votes[item]} for item in ranking.provisional.tolist()],
        "no_data": [names[item] for item in ranking.no_data.tolist()],
    }
    if rules.method == "kemeny":
        proof = ordering.optimality or Optimality(0, 0)  # under two items, no method runs
        unit = ranking.counts.unit
        report["kemeny"] = {
            "optimal": proof.optimal,
            "disagreements": amount(round(proof.disagreements * unit), unit),
            "lower_bound": amount(round(proof.lower_bound * unit), unit),
        }
    return report
