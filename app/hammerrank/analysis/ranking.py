"""A ranking as `GET …/ranking` and `rank --json` give it."""

import math
from collections.abc import Sequence
from typing import NamedTuple, NotRequired

from typing_extensions import TypedDict

from hammerrank.analysis.source import VoteSource, counts_only, ranked
from hammerrank.engine.counts import PairCounts
from hammerrank.engine.methods.chances import Smoothing
from hammerrank.engine.ordering import Optimality
from hammerrank.engine.ranking import Ranking
from hammerrank.engine.weights import Weight, amount, amounts

MEAN_ELO, ELO_PER_SCORE = 1_000, 400 / math.log(10)


class RankedItem(TypedDict):
    rank: int
    item: str
    votes: Weight
    win_rate: float
    score: float | None
    elo: NotRequired[float]
    """For `bradley-terry`: the score on the Elo scale."""


class ProvisionalItem(TypedDict):
    item: str
    votes: Weight


class SettingsUsed(TypedDict):
    unranked: str
    smoothing: Smoothing
    min_votes: float


class Anchor(TypedDict):
    """An item, and the Elo rating that it keeps. The other ratings follow from it."""

    item: str
    elo: float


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
    never_met: list[list[str]]
    """Sets of ranked items that no vote compares with another set. Empty if all are connected."""
    kemeny: NotRequired[KemenyProof]
    anchor: NotRequired[Anchor]
    """The item that fixes the Elo ratings, if it is ranked. Without one they average 1000."""


class EloScale(NamedTuple):
    """The rating that one score has, which fixes all the others."""

    score: float = 0
    elo: float = MEAN_ELO
    item: int | None = None
    """The anchor, if the scale has one."""

    @classmethod
    def of(cls, ranking: Ranking) -> "EloScale":
        pin, scores = ranking.rules.pin, ranking.ordering.scores
        if pin is None or scores is None or pin.item not in ranking.ranked:
            return cls()
        return cls(scores[ranking.ranked == pin.item].item(), pin.elo, pin.item)

    def rating(self, score: float) -> float:
        return round(self.elo + ELO_PER_SCORE * (score - self.score), 1)


def set_numbers(report: RankingReport) -> dict[str, int]:
    """By item, its set in `never_met`, from 1."""
    return {item: number for number, members in enumerate(report["never_met"], 1) for item in members}


@counts_only
def ranking(source: VoteSource) -> RankingReport:
    return describe_ranking(source.once(ranked), source.counts, source.names)


def describe_ranking(ranking: Ranking, counts: PairCounts, names: Sequence[str]) -> RankingReport:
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
        "never_met": [[names[item] for item in members.tolist()] for members in ranking.never_met],
    }
    if rules.traits.basis == "log odds":
        scale = EloScale.of(ranking)
        for row in report["ranking"]:
            if row["score"] is not None:
                row["elo"] = scale.rating(row["score"])
        if scale.item is not None:
            report["anchor"] = {"item": names[scale.item], "elo": scale.elo}
    if rules.traits.basis == "disagreements":
        proof = ordering.optimality or Optimality(0, 0)  # under two items, no method runs
        unit = ranking.counts.unit
        report["kemeny"] = {
            "optimal": proof.optimal,
            "disagreements": amount(round(proof.disagreements * unit), unit),
            "lower_bound": amount(round(proof.lower_bound * unit), unit),
        }
    return report
