"""How reliable a judged scale is, and how many more ballots would make it reliable enough."""

import math

from typing_extensions import TypedDict

from hammerrank.analysis.source import VoteSource, ranked
from hammerrank.engine.pair_table import counts_among
from hammerrank.engine.reliability import DesignEffect, separation_reliability

TARGET = 0.8
LOWEST_TO_PROJECT = 0.3
"""A lower reliability is too rough to say how many ballots it lacks."""
FEWEST_ITEMS = 3


class Reliability(TypedDict):
    value: float
    """The scale separation reliability, from 0 to 1."""
    more_ballots: int | None
    """About how many more would bring it to 0.8. Null if it is too low to tell."""
    sentence: str


def reliability(source: VoteSource) -> Reliability | None:
    """Returns None where the ranked items form no one scale, or the weights do not count ballots."""
    if source.controls:  # the formula is for the plain scores, whose spread includes what was allowed for
        return None
    ranking = source.once(ranked)
    if source.has_shares or ranking.never_met or len(ranking.ranked) < FEWEST_ITEMS:
        return None
    counts = counts_among(source.counts, ranking.ranked)
    if not counts.compared().all():  # under `unranked: last`, an item is ranked without having met any
        return None
    design, ballots = DesignEffect(), 0
    for batch in source.scan("votes", "voters"):
        people = batch.votes.people(batch.voters)
        design.add(batch.votes.among(ranking.ranked), people)
        ballots += int(people.sum())
    value = round(separation_reliability(counts, design.value), 3)
    more = _more_ballots(value, ballots)
    return {"value": value, "more_ballots": more, "sentence": _sentence(value, more)}


def _more_ballots(value: float, ballots: int) -> int | None:
    """Applies the Spearman-Brown formula, and rounds up to two figures."""
    if value >= TARGET:
        return 0
    if value < LOWEST_TO_PROJECT:
        return None
    more = math.ceil(ballots * (TARGET * (1 - value) / (value * (1 - TARGET)) - 1))
    step: int = 10 ** max(0, len(str(more)) - 2)
    return step * math.ceil(more / step)


def _sentence(value: float, more: int | None) -> str:
    hundredths = round(value * 1000) // 10  # rounded down, so that 0.797 does not read as the target
    if more is None:
        outlook = f"It is too low to say how many more ballots would bring it to the usual {TARGET}."
    elif more:
        ballots = "1 more ballot" if more == 1 else f"{more:,} more ballots"
        outlook = f"About {ballots} would bring it to the usual {TARGET}."
    else:
        outlook = f"That meets the usual standard of {TARGET}."
    return (
        f"The reliability is {hundredths / 100:.2f}: about {hundredths}% of the spread in the scores is real "
        f"difference, and the rest is chance. {outlook} "
        "Ballots that are chosen from the scores so far, as at a cut-off, flatter it."
    )
