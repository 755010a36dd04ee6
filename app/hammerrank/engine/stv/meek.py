"""The rounds of Meek's count. Each transfers all surpluses, and then elects or excludes."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.rules import require_whole
from hammerrank.engine.stv.ballots import Ballots
from hammerrank.engine.stv.piles import Piles
from hammerrank.engine.stv.surplus import Totals, settle

EQUAL_WITHIN = 1e-11
"""Shares of the total that are this close are equal. It is far above what rounding and `SETTLED` leave."""

Reason = Literal["quota", "last_standing", "no_votes", "fewest_votes"]


class Tie(NamedTuple):
    """Candidates with equally few votes, of whom one had to be excluded."""

    candidates: list[int]
    earlier_round: int | None
    """The index of the last round that was needed to tell some of them apart."""
    drawn_among: list[int]
    """Those whom no earlier round told apart. Empty if no lot was drawn."""


class Decision(NamedTuple):
    reason: Reason
    elected: list[int]
    """Most votes first, and equal ones by number."""
    excluded: list[int]
    tie: Tie | None = None


@dataclass(frozen=True, eq=False)
class Round:
    """The votes and the quota are shares of the total, as they stood when the decision was made."""

    votes: Floats
    quota: float
    keeps: dict[int, float]
    """For each candidate elected in an earlier round, the part that it keeps of each vote."""
    decision: Decision


def meek_rounds(ballots: Ballots, seats: int) -> list[Round]:
    """With no ballots there are no rounds, and nobody is elected."""
    require_whole("winners", seats, 1)
    rounds: list[Round] = []
    if not len(ballots.weights):
        return rounds
    seats = min(int(seats), ballots.candidates)
    piles, keeps = Piles(ballots, seats), np.ones(0)
    while open_seats := seats - len(piles.elected):
        totals = settle(piles.flow(), keeps, seats)
        decision = _decide(totals, np.flatnonzero(piles.is_hopeful), open_seats, rounds, ballots)
        kept = dict(zip(piles.elected, totals.keeps.tolist(), strict=True))
        rounds.append(Round(totals.votes, totals.quota, kept, decision))
        if len(decision.elected) == open_seats:
            break
        for candidate in decision.elected:
            checkpoint()
            piles.elect(candidate)
        for candidate in decision.excluded:
            checkpoint()
            piles.exclude(candidate)
        keeps = np.append(totals.keeps, np.ones(len(decision.elected)))
    return rounds


def _decide(
    totals: Totals, hopefuls: Ints, open_seats: int, earlier: list[Round], ballots: Ballots
) -> Decision:
    votes = totals.votes
    has_votes = votes[hopefuls] > EQUAL_WITHIN
    reached = hopefuls[has_votes & (votes[hopefuls] >= totals.quota - EQUAL_WITHIN)]
    if len(reached) < len(hopefuls) == open_seats:
        return Decision("last_standing", _most_votes_first(hopefuls, votes), [])
    # One more than the seats can hold exactly the quota. That is a tie, and one of them is excluded below.
    if 0 < len(reached) <= open_seats:
        return Decision("quota", _most_votes_first(reached, votes), [])
    # Excluding these one by one would move no vote, and only draw lots that decide nothing.
    if open_seats <= np.count_nonzero(has_votes) < len(hopefuls):
        return Decision("no_votes", [], hopefuls[~has_votes].tolist())
    lowest = _with_fewest(hopefuls, votes)
    if len(lowest) == 1:
        return Decision("fewest_votes", [], lowest.tolist())
    loser, tie = _break_tie(lowest, earlier, ballots)
    return Decision("fewest_votes", [], [loser], tie)


def _break_tie(tied: Ints, earlier: list[Round], ballots: Ballots) -> tuple[int, Tie]:
    """The loser is whoever was behind in the first round in which they differed, or else is drawn by lot."""
    behind, telling_round = tied, None
    for index, past in enumerate(earlier):
        fewest = _with_fewest(behind, past.votes)
        if len(fewest) < len(behind):
            behind, telling_round = fewest, index
    left: list[int] = behind.tolist()
    drawn_among = left if len(left) > 1 else []
    return min(left, key=ballots.lot), Tie(tied.tolist(), telling_round, drawn_among)


def _with_fewest(candidates: Ints, votes: Floats) -> Ints:
    fewest: Ints = candidates[votes[candidates] <= votes[candidates].min() + EQUAL_WITHIN]
    return fewest


def _most_votes_first(candidates: Ints, votes: Floats) -> list[int]:
    order: list[int] = []
    while len(candidates):
        most = _with_fewest(candidates, -votes)
        order += most.tolist()
        candidates = np.setdiff1d(candidates, most)
    return order
