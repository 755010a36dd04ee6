"""Counts a file's votes as they stream by, and ranks them, with no database."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.counts import Counts
from hammerrank.engine.kendall import KendallScore
from hammerrank.engine.ranking import Ranking, name_order, rank
from hammerrank.engine.rules import Rules, is_election
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import NO_VOTER, ONE_VOTER
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.phrases import joined
from hammerrank.formats.reading import Reading
from hammerrank.spool import Spool

if TYPE_CHECKING:
    from hammerrank.reports.confidence import ConfidenceReport
    from hammerrank.reports.groups import GroupsReport
    from hammerrank.reports.ranking import RankingReport
    from hammerrank.reports.verdict import Verdict

_MOST_SETS_SHOWN = 5


class Wanted(NamedTuple):
    score: bool = False
    confidence: bool = False
    groups: bool = False
    group_count: int | None = None
    seed: int = 0


@dataclass
class Outcome:
    names: list[str]
    counts: Counts
    ranking: Ranking
    is_count: bool
    score: KendallScore | None = None
    confidence: "ConfidenceReport | None" = None
    groups: "GroupsReport | None" = None

    def named(self, ids: Ints) -> list[str]:
        return [self.names[item] for item in ids.tolist()]

    def report(self) -> "RankingReport":
        from hammerrank.reports.ranking import ranking_report

        return ranking_report(self.ranking, self.counts, self.names)

    def verdict(self) -> "Verdict":
        from hammerrank.reports.verdict import count_verdict, sample_verdict

        if self.is_count:
            return count_verdict(self.report(), self.ranking, self.names)
        return sample_verdict(self.report(), self.confidence)

    def sentences(self) -> list[str]:
        return result_sentences(self.ranking, self.names)


def is_count(reading: Reading, rules: Rules) -> bool:
    """Whether a file's votes are those of a finished election, and not a sample."""
    is_closed = bool(reading.defaults.get("closed", True))  # only an archive says
    return is_closed and is_election(rules.unranked, reading.defaults.get("voting"))


def result_sentences(ranking: Ranking, names: Sequence[str]) -> list[str]:
    """Who comes first, unless there are sets of items that never met."""
    sets = [[names[item] for item in members.tolist()] for members in ranking.never_met]
    if sets:
        listed = "; ".join(joined(members) for members in sets[:_MOST_SETS_SHOWN])
        more = f"; and {len(sets) - _MOST_SETS_SHOWN:,} more" if len(sets) > _MOST_SETS_SHOWN else ""
        return [
            f"The items fall into {len(sets):,} sets that never met, so the order between the sets means "
            f"nothing: {listed}{more}."
        ]
    winners = [names[item] for item in ranking.order[ranking.ordering.ranks == 1].tolist()]
    return [f"{joined(winners)} {'comes' if len(winners) == 1 else 'tie for'} first."] if winners else []


def rules_for(reading: Reading, **given: Any) -> Rules:
    """Each setting as given, or if that is None, as the file's layout brings it."""
    brought = {"smoothing": "auto", "min_votes": "auto"} | reading.defaults
    settings = {}
    for name in ("method", "unranked", "smoothing", "min_votes"):
        if given.get(name) is not None:
            settings[name] = given[name]
        elif isinstance(brought.get(name), str | int | float):
            settings[name] = brought[name]
    return Rules(**settings)


def tally(reading: Reading, rules: Rules, wanted: Wanted, batches: Iterable[Batch] | None = None) -> Outcome:
    """`batches` are the reading's own, if the caller has kept them or shows their progress."""
    with ExitStack() as stack:
        spool, counts, needs_voters = None, Counts.empty(), wanted.confidence or wanted.groups
        if wanted.score or needs_voters:
            import tempfile

            spool = Spool[Batch](stack.enter_context(tempfile.TemporaryFile()))
        for batch in map(Batch.counted, reading.batches if batches is None else batches):
            counts.grow(len(reading.names))
            counts.add(batch.votes)
            if spool:
                spool.add(Batch(batch.votes, batch.voters if needs_voters else None))
        counts.grow(len(reading.names))
        if wanted.confidence and not reading.has_counts:
            message = (
                "The file holds shares, not counts, so there are no intervals. Give the numbers of wins."
            )
            raise InvalidInput("no_counts", message)
        hidden = reading.hidden_items()
        by_name = np.array([item for item in name_order(reading.names) if item not in hidden], np.int64)
        outcome = Outcome(reading.names, counts, rank(counts, by_name, rules), is_count(reading, rules))
        if spool and wanted.score:
            outcome.score = KendallScore(outcome.ranking.rank_by_id(len(counts)), rules.unranked)
            for batch in spool:
                outcome.score.add(batch.votes)
        if spool and needs_voters:
            _analyse(outcome, spool, by_name, wanted, reading.has_decimals)
        return outcome


def _analyse(
    outcome: Outcome, spool: Spool[Batch], by_name: Ints, wanted: Wanted, has_decimals: bool
) -> None:
    from hammerrank.engine.fingerprints import voter_keys

    def batches() -> Iterator[tuple[Votes, Ints]]:
        for batch in spool:
            voters = batch.voters or [None] * len(batch.votes)
            yield batch.votes, voter_keys(voters, ONE_VOTER if has_decimals else NO_VOTER)

    given = (outcome.names, by_name, outcome.ranking.rules)
    if wanted.confidence:
        from hammerrank.engine.resampling.draws import resampler_of
        from hammerrank.reports.confidence import resampled_report

        resampler = resampler_of(batches(), outcome.counts, outcome.names)
        outcome.confidence = resampled_report(resampler, outcome.counts, *given, wanted.seed)
    if wanted.groups:
        from hammerrank.reports.groups import analyse_groups

        outcome.groups = analyse_groups(batches, outcome.counts.unit, *given, k=wanted.group_count).report()
