"""A proportional count by Meek's single transferable vote: who is elected, and each round that led there."""

from collections.abc import Collection, Sequence
from typing import Any, Literal

import numpy as np
from typing_extensions import TypedDict

from hammerrank.analysis.source import VoteSource
from hammerrank.analysis.stv_sentences import count_sentence, round_sentence
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.stv.ballots import gather_ballots
from hammerrank.engine.stv.meek import Reason, Round, Tie, meek_rounds
from hammerrank.engine.weights import DECIMALS, Weight, amount
from hammerrank.errors import InvalidInput


class CandidateVotes(TypedDict):
    item: str
    status: Literal["hopeful", "elected", "excluded"]
    """Before this round's decision. A candidate is listed once more after its exclusion, with no votes."""
    votes: float
    transferred: float
    """What it has gained or lost since the round before."""
    keeps: float
    """The part that it keeps of each vote that reaches it."""


class ExclusionTie(TypedDict):
    items: list[str]
    """Those with equally few votes."""
    earlier_round: int | None
    """The round whose votes told them, or some of them, apart."""
    drawn_among: list[str]
    """Those among whom a lot was drawn. Empty if earlier rounds settled the tie."""


class StvRound(TypedDict):
    round: int
    quota: float
    candidates: list[CandidateVotes]
    """In the order of the report's `items`."""
    exhausted: float
    """The votes, and parts of votes, whose ballots name nobody further."""
    newly_exhausted: float
    reason: Reason
    elected: list[str]
    excluded: list[str]
    tie: ExclusionTie | None
    sentence: str


class StvReport(TypedDict):
    seats: int
    votes: Weight
    """Those that name a candidate in the count."""
    elected: list[str]
    """In the order of their election."""
    items: list[str]
    """Every candidate in the count: the elected, then the others, from the last to drop out to the first."""
    passed_over: list[str]
    lots: list[int]
    """The rounds in which a lot was drawn."""
    sentence: str
    rounds: list[StvRound]


def stv(source: VoteSource, seats: int, passed_over: Collection[int] = ()) -> StvReport:
    """`passed_over` holds item ids. They are left out of every ballot, as if they had never stood."""
    is_passed_over = np.isin(source.by_name, list(passed_over))
    standing = source.by_name[~is_passed_over]
    names = source.named(standing)
    ballots = gather_ballots((batch.votes for batch in source.scan("votes")), standing)
    weight = amount(int(ballots.weights.sum()), ballots.unit)
    counted = meek_rounds(ballots, seats)
    order = _final_order(counted, len(names))
    rounds = _described(counted, order, names, weight)
    report: StvReport = {
        "seats": int(seats),
        "votes": weight,
        "elected": [name for each in rounds for name in each["elected"]],
        "items": [names[candidate] for candidate in order],
        "passed_over": source.named(source.by_name[is_passed_over]),
        "lots": [each["round"] for each in rounds if each["tie"] and each["tie"]["drawn_among"]],
        "sentence": "",
        "rounds": rounds,
    }
    for each in rounds:
        each["sentence"] = round_sentence(report, each)
    report["sentence"] = count_sentence(report)
    return report


def proportional_count(source: VoteSource) -> StvReport:
    """The count for the source's own seats."""
    if source.has_shares:
        message = "These results were given as shares of wins, and a proportional count needs ballots."
        raise InvalidInput("no_counts", message)
    return stv(source, source.rules.winners, source.passed_over)


def _final_order(rounds: list[Round], candidates: int) -> list[int]:
    elected = [candidate for each in rounds for candidate in each.decision.elected]
    excluded = [candidate for each in reversed(rounds) for candidate in each.decision.excluded]
    left = sorted(set(range(candidates)).difference(elected, excluded))
    if rounds:
        left.sort(key=lambda candidate: -round(float(rounds[-1].votes[candidate]), 10))
    return elected + left + excluded


def _described(rounds: list[Round], order: list[int], names: Sequence[Any], total: float) -> list[StvRound]:
    def in_votes(share: float) -> float:
        return round(float(share) * total, DECIMALS) + 0.0  # the sum turns -0.0 into 0.0

    described: list[StvRound] = []
    just_excluded: list[int] = []
    for index, counted in enumerate(rounds):
        checkpoint()
        transfers = counted.votes - rounds[max(index - 1, 0)].votes
        rows = []
        for candidate in order:
            row: CandidateVotes = {
                "item": names[candidate],
                "status": "hopeful",
                "votes": in_votes(counted.votes[candidate]),
                "transferred": in_votes(transfers[candidate]),
                "keeps": 1.0,
            }
            if candidate in counted.keeps:
                row["status"], row["keeps"] = "elected", round(counted.keeps[candidate], DECIMALS)
            elif candidate in just_excluded:
                row["status"], row["keeps"] = "excluded", 0.0
            rows.append(row)
        decision = counted.decision
        described.append(
            {
                "round": index + 1,
                "quota": in_votes(counted.quota),
                "candidates": rows,
                "exhausted": in_votes(1 - counted.votes.sum()),
                "newly_exhausted": in_votes(-transfers.sum()),
                "reason": decision.reason,
                "elected": [names[candidate] for candidate in decision.elected],
                "excluded": [names[candidate] for candidate in decision.excluded],
                "tie": _named_tie(decision.tie, names) if decision.tie else None,
                "sentence": "",
            }
        )
        order = [candidate for candidate in order if candidate not in just_excluded]
        just_excluded = decision.excluded
    return described


def _named_tie(tie: Tie, names: Sequence[Any]) -> ExclusionTie:
    return {
        "items": [names[candidate] for candidate in tie.candidates],
        "earlier_round": None if tie.earlier_round is None else tie.earlier_round + 1,
        "drawn_among": [names[candidate] for candidate in tie.drawn_among],
    }
