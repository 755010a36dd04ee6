"""The report: one HTML page that needs no script and no other file, for a question or for a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, partial

from markupsafe import Markup

from hammerrank.charts.groups_map import groups_map
from hammerrank.charts.heat_map import HeatMap
from hammerrank.charts.marks import marks_for
from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS
from hammerrank.errors import InvalidInput
from hammerrank.markup.templating import STATIC, environment
from hammerrank.reports.confidence import ConfidenceReport
from hammerrank.reports.groups import GroupsReport
from hammerrank.reports.method_words import METHOD_WORDS
from hammerrank.reports.ranking import RankingReport, set_numbers
from hammerrank.reports.segments import SegmentsReport
from hammerrank.reports.trend import TrendReport
from hammerrank.reports.verdict import Verdict
from hammerrank.subset import Subset

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'"

INTERVALS, GROUPS, TREND, SEGMENTS = "the intervals", "the groups", "the trend", "the results by {}"

_SHEETS = ("base", "standings", "results", "report")
_templates = environment()


@dataclass(frozen=True, kw_only=True)
class Findings:
    """What a report holds. None of its groups, segments or periods may have under ten voters."""

    title: str
    topic: str | None = None
    description: str = ""
    source: str
    """What the votes are of, to follow "the 120 votes"."""
    subset: Subset | None = None
    ranking: RankingReport
    verdict: Verdict
    confidence: ConfidenceReport | None
    pairs: HeatMap
    groups: GroupsReport | None = None
    segments: Sequence[SegmentsReport] = ()
    trend: TrendReport | None = None
    origin_heading: str
    origin: Sequence[str]
    caveats: Sequence[str] = ()
    """What is unfinished, missing or out of date."""


def lacking(part: str, reason: str) -> str:
    return f"This report lacks {part}. {reason}"


def require_enough_voters(voters: int) -> None:
    """For a report on a subset, which is a segment like any other."""
    if voters < FEWEST_PUBLIC_VOTERS:
        message = (
            f"A report is made to be handed on, so one on some of the votes needs {FEWEST_PUBLIC_VOTERS} "
            "voters or more. Choose more of the votes."
        )
        raise InvalidInput("too_few_voters", message)


def report_page(findings: Findings) -> bytes:
    ranking, groups = findings.ranking, findings.groups
    page = _templates.get_template("report.html").render(
        vars(findings),
        made=datetime.now(UTC),
        policy=POLICY,
        styles=_styles(),
        method=METHOD_WORDS[ranking["method"]],
        marks_of=partial(marks_for, confidence=findings.confidence, verdict=findings.verdict),
        sets=set_numbers(ranking),
        map=groups and groups_map(groups),
    )
    return page.encode(errors="replace")  # a file's name need not be Unicode


@cache
def _styles() -> Markup:
    return Markup("\n".join((STATIC / "css" / f"{sheet}.css").read_text("utf-8") for sheet in _SHEETS))
