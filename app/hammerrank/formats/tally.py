"""Counts a file's votes as they stream by, and ranks them, with no database."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.counts import Counts
from hammerrank.engine.kendall import KendallScore
from hammerrank.engine.ranking import Ranking, name_order, rank
from hammerrank.engine.rules import Rules, is_election
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import NO_VOTER, ONE_VOTER
from hammerrank.errors import InvalidInput, LimitExceeded
from hammerrank.formats.batch import Batch
from hammerrank.formats.extras import narrowing
from hammerrank.formats.extras.kept import Kept
from hammerrank.formats.options import ReadOptions
from hammerrank.formats.phrases import count_of, joined
from hammerrank.formats.reading import Reading
from hammerrank.spool import Spool
from hammerrank.tags import MOST_TAGS_IN_A_REPORT
from hammerrank.times import NO_TIME

if TYPE_CHECKING:
    from hammerrank.engine.segments.periods import Period
    from hammerrank.reports.confidence import ConfidenceReport
    from hammerrank.reports.groups import GroupsReport
    from hammerrank.reports.ranking import RankingReport
    from hammerrank.reports.segments import SegmentsReport
    from hammerrank.reports.side_by_side import SideBySide
    from hammerrank.reports.trend import TrendReport
    from hammerrank.reports.verdict import Verdict
    from hammerrank.subset import Subset

_MOST_SETS_SHOWN = 5


class Wanted(NamedTuple):
    score: bool = False
    confidence: bool = False
    groups: bool = False
    group_count: int | None = None
    seed: int = 0
    subset: "Subset | None" = None
    """The votes that all of it is worked out from."""
    by: str | None = None
    trend: bool = False
    period: "Period | None" = None
    report: bool = False
    """Whether to add `Outcome.report_parts`."""

    def reading_options(self, options: ReadOptions) -> ReadOptions:
        """So that the tags and times that it needs are read, and no others."""
        names = [name for name, _ in self.subset.tags] if self.subset else []
        needs_times = self.trend or self.report or (self.subset is not None and self.subset.has_times)
        return replace(
            options,
            needed_tags=(*names, *([] if self.by is None else [self.by])),
            times=options.times or ("auto" if needs_times or options.timezone else None),
        )


@dataclass
class ReportParts:
    """With no group, segment or period of under ten voters, since a report is handed on."""

    voters: int
    """Counted only until they are ten."""
    groups: "GroupsReport | None" = None
    segments: "list[SegmentsReport]" = field(default_factory=list)
    tags_left_out: dict[str, str] = field(default_factory=dict)
    """Each with the reason."""
    trend: "TrendReport | None" = None


@dataclass
class Outcome:
    names: list[str]
    counts: Counts
    ranking: Ranking
    is_count: bool
    score: KendallScore | None = None
    confidence: "ConfidenceReport | None" = None
    groups: "GroupsReport | None" = None
    subset: "Subset | None" = None
    segments: "SegmentsReport | None" = None
    trend: "TrendReport | None" = None
    report_parts: ReportParts | None = None

    def named(self, ids: Ints) -> list[str]:
        return [self.names[item] for item in ids.tolist()]

    def report(self) -> "RankingReport":
        from hammerrank.reports.ranking import ranking_report

        return ranking_report(self.ranking, self.counts, self.names)

    def verdict(self) -> "Verdict":
        from hammerrank.reports.verdict import count_verdict, sample_verdict

        if self.is_count:
            return count_verdict(self.report(), self.ranking, self.names, bool(self.subset))
        return sample_verdict(self.report(), self.confidence)

    def side_by_side(self) -> "list[SideBySide]":
        if not (self.segments or self.trend):
            return []
        from hammerrank.reports.side_by_side import segments_side_by_side, trend_side_by_side

        segments = [segments_side_by_side(self.segments)] if self.segments else []
        return segments + ([trend_side_by_side(self.trend)] if self.trend else [])

    def sentences(self) -> list[str]:
        sentences = result_sentences(self.ranking, self.names)
        if self.subset:
            votes = count_of(self.counts.weight, "vote")
            sentences.insert(0, f"Counted only {votes}: {self.subset.in_words()}.")
        return sentences


def is_count(reading: Reading, rules: Rules) -> bool:
    """Whether a file's votes are those of a finished election, and not a sample."""
    is_closed = bool(reading.defaults.get("closed", True))  # only an archive says
    return is_closed and is_election(rules.unranked, reading.defaults.get("voting"))


def with_verdict(wanted: Wanted, reading: Reading, rules: Rules) -> Wanted:
    """A sample's verdict needs the intervals, which shares cannot have."""
    return wanted._replace(confidence=True) if reading.has_counts and not is_count(reading, rules) else wanted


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


class _Counted:
    """The votes, kept for further passes. Each batch comes with its voters' keys, in place of their ids."""

    def __init__(self, spool: Spool[tuple[Batch, Ints]], reading: Reading) -> None:
        self._spool, self._reading = spool, reading

    def add(self, batch: Batch) -> None:
        from hammerrank.engine.fingerprints import voter_keys

        keys = voter_keys(batch.voters) if batch.voters else np.full(len(batch.votes), NO_VOTER)
        self._spool.add((replace(batch, voters=None, details=None), keys))

    def __iter__(self) -> Iterator[tuple[Batch, Ints]]:
        unnamed = ONE_VOTER if self._reading.has_decimals else NO_VOTER
        return ((batch, np.where(keys == NO_VOTER, unnamed, keys)) for batch, keys in self._spool)


def tally(reading: Reading, rules: Rules, wanted: Wanted, batches: Iterable[Batch] | None = None) -> Outcome:
    """`batches` are the reading's own, if the caller has kept them or shows their progress."""
    with ExitStack() as stack:
        compares = wanted.by is not None or wanted.trend or wanted.report
        counts, needs_voters = Counts.empty(), wanted.confidence or wanted.groups or compares
        spool = _Counted(_new_spool(stack), reading) if wanted.score or needs_voters else None
        counted: Iterable[Batch] = map(Batch.counted, reading.batches if batches is None else batches)
        if subset := wanted.subset:
            subset, counted = _selected(reading, subset, counted, _new_spool(stack))
        for batch in counted:
            counts.grow(len(reading.names))
            counts.add(batch.votes)
            if spool:
                spool.add(batch if needs_voters else replace(batch, voters=None))
        counts.grow(len(reading.names))
        if subset and not counts.weight:
            raise narrowing.nothing_selected(reading, subset)
        if wanted.confidence and not reading.has_counts:
            message = (
                "The file holds shares, not counts, so there are no intervals. Give the numbers of wins."
            )
            raise InvalidInput("no_counts", message)
        hidden = reading.hidden_items()
        by_name = np.array([item for item in name_order(reading.names) if item not in hidden], np.int64)
        outcome = Outcome(reading.names, counts, rank(counts, by_name, rules), is_count(reading, rules))
        outcome.subset = subset
        if spool and wanted.report:
            from hammerrank.engine.segments.voters import count_until_enough

            outcome.report_parts = ReportParts(count_until_enough(keys for _, keys in spool))
        if spool and compares:
            _compare(outcome, spool, by_name, wanted, reading)
        if spool and wanted.score:
            outcome.score = KendallScore(outcome.ranking.rank_by_id(len(counts)), rules.unranked)
            for batch, _ in spool:
                outcome.score.add(batch.votes)
        if spool and (wanted.confidence or wanted.groups or wanted.report):
            _analyse(outcome, spool, by_name, wanted)
        return outcome


def _new_spool(stack: ExitStack) -> Spool[Any]:
    import tempfile

    return Spool(stack.enter_context(tempfile.TemporaryFile()))


def _selected(
    reading: Reading, subset: "Subset", batches: Iterable[Batch], held: Spool[Batch]
) -> "tuple[Subset, Iterable[Batch]]":
    """Only the whole file shows how its tags are spelled, so it is read first."""
    for batch in batches:
        held.add(replace(batch, details=None))
    if subset.has_times:
        narrowing.require_times(reading)
    spelled = narrowing.as_in_file(reading, subset)
    return spelled, (some for batch in held if len((some := narrowing.narrowed(batch, spelled)).votes))


def _compare(outcome: Outcome, spool: _Counted, by_name: Ints, wanted: Wanted, reading: Reading) -> None:
    from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS
    from hammerrank.reports.comparison import Subject
    from hammerrank.reports.segments import segments_report
    from hammerrank.reports.trend import trend_report

    def tagged() -> Iterator[tuple[Votes, Ints, Sequence[str | None]]]:
        for batch, keys in spool:
            yield batch.votes, keys, batch.tags or [None] * len(batch.votes)

    def timed() -> Iterator[tuple[Votes, Ints, Ints]]:
        for batch, keys in spool:
            times = np.full(len(batch.votes), NO_TIME) if batch.times is None else batch.times
            yield batch.votes, keys, times

    subject = Subject(outcome.counts.unit, outcome.names, by_name, outcome.ranking.rules, reading.has_counts)
    if wanted.by is not None:
        outcome.segments = segments_report(tagged, narrowing.tag_name(reading, wanted.by), subject)
    kept = Kept()
    for batch, _ in spool if wanted.trend or wanted.report else ():
        kept.add(batch if wanted.report else replace(batch, tags=None))
    if wanted.trend:
        narrowing.require_times(reading)
        outcome.trend = trend_report(timed, kept.span, subject, wanted.period)
    if parts := outcome.report_parts:
        if kept.span:
            parts.trend = trend_report(timed, kept.span, subject, wanted.period, FEWEST_PUBLIC_VOTERS)
        tags = [outcome.segments["by"]] if outcome.segments else []
        for tag in dict.fromkeys([*tags, *(name for name, values in kept.tags.items() if len(values) > 1)]):
            if len(parts.segments) == MOST_TAGS_IN_A_REPORT:
                parts.tags_left_out[tag] = "It has no room for more tags."
                continue
            try:
                parts.segments.append(segments_report(tagged, tag, subject, FEWEST_PUBLIC_VOTERS))
            except LimitExceeded as error:
                parts.tags_left_out[tag] = error.message


def _analyse(outcome: Outcome, spool: _Counted, by_name: Ints, wanted: Wanted) -> None:
    def batches() -> Iterator[tuple[Votes, Ints]]:
        return ((batch.votes, keys) for batch, keys in spool)

    given = (outcome.names, by_name, outcome.ranking.rules)
    if wanted.confidence:
        from hammerrank.engine.resampling.draws import resampler_of
        from hammerrank.reports.confidence import resampled_report

        resampler = resampler_of(batches(), outcome.counts, outcome.names)
        outcome.confidence = resampled_report(resampler, outcome.counts, *given, wanted.seed)
    if wanted.groups or wanted.report:
        from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS
        from hammerrank.reports.groups import analyse_groups

        analysis = analyse_groups(batches, outcome.counts.unit, *given, k=wanted.group_count)
        if wanted.groups:
            outcome.groups = analysis.report()
        if outcome.report_parts:
            outcome.report_parts.groups = analysis.report(FEWEST_PUBLIC_VOTERS)
