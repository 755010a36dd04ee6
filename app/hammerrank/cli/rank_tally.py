"""Counts the votes of a `rank` run as they stream by, and works out what was asked for."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hammerrank.cli.reading import with_progress
from hammerrank.engine.arrays import Ints
from hammerrank.engine.counts import Counts
from hammerrank.engine.kendall import KendallScore
from hammerrank.engine.ranking import Ranking, name_order, rank
from hammerrank.engine.rules import Rules
from hammerrank.engine.voter_numbers import VoterNumbers
from hammerrank.engine.votes import Votes
from hammerrank.formats import Batch, Reading
from hammerrank.spool import Spool

if TYPE_CHECKING:
    from hammerrank.reports.confidence import ConfidenceReport
    from hammerrank.reports.groups import GroupsReport
    from hammerrank.reports.ranking import RankingReport


class Wanted(NamedTuple):
    score: bool
    confidence: bool
    groups: bool
    group_count: int | None


@dataclass
class Outcome:
    names: list[str]
    counts: Counts
    ranking: Ranking
    score: KendallScore | None = None
    confidence: "ConfidenceReport | None" = None
    groups: "GroupsReport | None" = None

    def named(self, ids: Ints) -> list[str]:
        return [self.names[item] for item in ids.tolist()]

    def report(self) -> "RankingReport":
        from hammerrank.reports.ranking import ranking_report

        return ranking_report(self.ranking, self.counts, self.names)


def tally(reading: Reading, rules: Rules, wanted: Wanted) -> Outcome:
    with ExitStack() as stack:
        spool, counts, needs_voters = None, Counts.empty(), wanted.confidence or wanted.groups
        if wanted.score or needs_voters:
            import tempfile

            spool = Spool[Batch](stack.enter_context(tempfile.TemporaryFile()))
        for batch in map(Batch.counted, with_progress(reading.batches)):
            counts.grow(len(reading.names))
            counts.add(batch.votes)
            if spool:
                spool.add(Batch(batch.votes, batch.voters if needs_voters else None))
        counts.grow(len(reading.names))
        hidden = reading.hidden_items()
        by_name = np.array([item for item in name_order(reading.names) if item not in hidden], np.int64)
        outcome = Outcome(reading.names, counts, rank(counts, by_name, rules))
        if spool and wanted.score:
            outcome.score = KendallScore(outcome.ranking.rank_by_id(len(counts)), rules.unranked)
            for batch in spool:
                outcome.score.add(batch.votes)
        if spool and needs_voters:
            _analyse(outcome, spool, by_name, wanted)
        return outcome


def _analyse(outcome: Outcome, spool: Spool[Batch], by_name: Ints, wanted: Wanted) -> None:
    batches = list(spool)
    votes = Votes.concatenate(batch.votes for batch in batches)
    voters = VoterNumbers[str]().of(
        voter for batch in batches for voter in batch.voters or [None] * len(batch.votes)
    )
    given = (votes, voters, outcome.names, by_name, outcome.ranking.rules)
    if wanted.confidence:
        from hammerrank.reports.confidence import confidence_report

        outcome.confidence = confidence_report(*given)
    if wanted.groups:
        from hammerrank.reports.groups import analyse_groups

        outcome.groups = analyse_groups(*given, k=wanted.group_count).report()
