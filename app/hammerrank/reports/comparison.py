"""What segments and the trend share: parts of the votes, each ranked, and tested against the others."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hammerrank.engine.arrays import Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.ranking import rank
from hammerrank.engine.rules import Rules
from hammerrank.engine.segments.differences import Difference, find_differences
from hammerrank.engine.segments.split import Labelled
from hammerrank.engine.segments.sums import Sums
from hammerrank.reports.ranking import RankingReport, ranking_report

UNTESTED = "These results were given as shares, not counts, so they cannot say what is beyond chance."


class Subject(NamedTuple):
    """What the votes are about, and how they are counted."""

    unit: int
    """One that holds every vote's weight."""
    names: Sequence[str]
    by_name: Ints
    rules: Rules
    has_counts: bool = True
    """Shares do not say how many voted, so nothing can be said of chance."""


@dataclass(frozen=True)
class Comparison:
    items: list[str]
    """As all the parts together rank them."""
    rankings: list[RankingReport]
    differences: list[Difference]
    tests: int


def compare(
    parts: Sequence[Sums], batches: Iterable[Labelled], subject: Subject, drift: bool = False
) -> Comparison:
    """`batches` hold the votes of `parts`, numbered as they stand there."""
    unit, names, by_name, rules, has_counts = subject
    counts = [part.counts(len(names), unit) for part in parts]
    order = rank(sum(parts, Sums()).counts(len(names), unit), by_name, rules).order
    rankings = []
    for own in counts:
        checkpoint()
        rankings.append(ranking_report(rank(own, by_name, rules), own, names))
    differences, tests = (
        find_differences(batches, counts, order, rules.unranked, drift) if has_counts else ([], 0)
    )
    return Comparison([names[item] for item in order.tolist()], rankings, differences, tests)
