"""A ranking together with its verdict and its intervals: what a page, a chart, a CSV and a report show."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from hammerrank.analysis.confidence import ConfidenceReport, confidence
from hammerrank.analysis.controls import Effect
from hammerrank.analysis.count_verdict import count_verdict
from hammerrank.analysis.left_out import leaders_if_last, with_both_readings
from hammerrank.analysis.line import Line, line_through
from hammerrank.analysis.ranking import RankedItem, RankingReport, ranking
from hammerrank.analysis.source import VoteSource, counts_only, effects, ranked
from hammerrank.analysis.stv import StvReport
from hammerrank.analysis.stv_verdict import stv_verdict
from hammerrank.analysis.summary import SummaryReport
from hammerrank.analysis.turnout import FinalTurnout
from hammerrank.analysis.verdict import Verdict, has_leader, sample_verdict
from hammerrank.engine.purposes import PURPOSES, Purpose

Outcome = Literal["elected", "in", "above_the_line", "undecided", "passed_over"]

ROWS_PAST_THE_LINE = 3
MOST_STRETCH = 4
"""A short table grows to at most so many times its rows in order to reach the line."""


@dataclass(frozen=True)
class Standings:
    ranking: RankingReport
    verdict: Verdict
    purpose: Purpose
    is_count: bool
    """A count has no intervals."""
    ids: dict[str, int]
    """Of the items that take part, by name."""
    leaders_if_last: list[str]
    turnout: FinalTurnout | None
    line: Line
    has_line: bool
    """Whether there is more to winning than coming first."""
    controls: list[Effect]
    confidence: ConfidenceReport | None = None
    summary: SummaryReport | None = None
    is_proportional: bool = False
    count: StvReport | None = None
    """The rounds of a proportional count, unless the verdict withholds its winners."""

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        """What the verdict says of each item, by name. One that is missing is out."""
        won: Outcome = "in" if self.confidence else "above_the_line"
        if self.is_count:
            won = "above_the_line" if self.verdict["kind"] == "so_far" else "elected"
        outcomes: dict[str, Outcome] = dict.fromkeys(self.verdict["winners"], won)
        outcomes.update(dict.fromkeys(self.verdict["undecided"], "undecided"))
        outcomes.update(dict.fromkeys(self.line.passed_over, "passed_over"))
        return outcomes

    @cached_property
    def leaders(self) -> set[str]:
        """The items that a table marks as winning."""
        if self.has_line:
            return set(self.verdict["winners"])
        return {*self.line.above, *self.line.tied} if has_leader(self.verdict) else set()

    @property
    def last_above_line(self) -> str | None:
        """The item under which a table draws the line, if it draws one."""
        above = self.verdict["winners"] if self.is_proportional else self.line.above
        return above[-1] if above and self.has_line and self.verdict["items"] else None

    @property
    def counted_order(self) -> list[str]:
        """Under a proportional count, every item: the elected first, and those passed over last."""
        return list(dict.fromkeys([*(self.count["items"] if self.count else ()), *self.ids]))

    def first_rows(self, usual: int | None) -> list[RankedItem]:
        """The `usual` number of the ranking's rows, or more to show the line. None is all."""
        rows = self.ranking["ranking"]
        if usual is None:
            return rows
        needed = self.line.seats + len(self.line.passed_over) + ROWS_PAST_THE_LINE
        return rows[: max(usual, min(needed, MOST_STRETCH * usual))]

    @property
    def has_strengths(self) -> bool:
        """Whether its scores are log odds, which can be drawn on one axis with their intervals."""
        return any("elo" in row for row in self.ranking["ranking"][:1])

    @property
    def shows_elo(self) -> bool:
        is_wanted = "elo" in PURPOSES[self.purpose].shows or "anchor" in self.ranking
        return self.has_strengths and is_wanted

    def with_intervals(self, intervals: ConfidenceReport) -> "Standings":
        """The intervals may be from before the latest votes. A count keeps its verdict."""
        if self.is_count:
            return replace(self, confidence=intervals)
        verdict = with_both_readings(sample_verdict(self.ranking, self.line, intervals), self.leaders_if_last)
        return replace(self, verdict=verdict, confidence=intervals)


def standings(source: VoteSource) -> Standings:
    """Without the intervals, so a sample's verdict says only who comes first."""
    if not source.rules.proportional:
        return source.once(ranked_standings)
    line = line_through(source, source.once(ranked))
    verdict, count = stv_verdict(source, line)
    return replace(_standings(source, ranking(source), line, verdict), is_proportional=True, count=count)


@counts_only
def ranked_standings(source: VoteSource) -> Standings:
    """The standings where the winners are the first of the ranking, which needs no pass over the votes."""
    report, line = ranking(source), line_through(source, source.once(ranked))
    verdict = count_verdict(source, report, line) if source.is_count else sample_verdict(report, line, None)
    return _standings(source, report, line, verdict)


def _standings(source: VoteSource, report: RankingReport, line: Line, verdict: Verdict) -> Standings:
    others = leaders_if_last(source, line)
    return Standings(
        ranking=report,
        verdict=with_both_readings(verdict, others),
        purpose=source.purpose,
        is_count=source.is_count,
        ids={source.names[item]: item for item in source.by_name.tolist()},
        leaders_if_last=others,
        turnout=source.turnout,
        line=line,
        has_line=source.has_line,
        controls=effects(source),
    )


def standings_with_intervals(source: VoteSource) -> Standings:
    """A count needs none, and shares can have none."""
    found = source.once(standings)
    if source.is_count or source.has_shares:
        return found
    return found.with_intervals(source.once(confidence))
