"""The report: one HTML page that needs no script and no other file, for a question or for a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, partial

from markupsafe import Markup

from hammerrank.analysis.ranking import set_numbers
from hammerrank.analysis.report import Report, without_advice
from hammerrank.charts.groups_map import groups_map
from hammerrank.charts.marks import marks_for
from hammerrank.formats.report import ImportReport
from hammerrank.formats.report_lines import report_lines
from hammerrank.markup.templating import STATIC, environment

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'"

_SHEETS = ("base", "standings", "rounds", "results", "report")
_templates = environment()


@dataclass(frozen=True, kw_only=True)
class About:
    """What a report says of where its votes came from."""

    title: str
    site_name: str = "Hammerrank"
    topic: str | None = None
    description: str = ""
    source: str
    """What the votes are of, to follow "the 120 votes"."""
    origin_heading: str
    origin: Sequence[str]
    log: Sequence[str] | None = None


def lines_for_others(read: ImportReport) -> list[str]:
    """Says how a file was read, without the first vote, which is somebody's, or what only its owner needs."""
    lines = map(without_advice, report_lines({**read, "first_vote": None, "unread_columns": []}))
    return [line for line in lines if line]


def report_page(report: Report, about: About) -> bytes:
    standings = report.standings
    page = _templates.get_template("report.html").render(
        vars(about) | vars(report) | vars(standings),
        made=datetime.now(UTC),
        policy=POLICY,
        styles=_styles(),
        marks_of=partial(marks_for, standings),
        sets=set_numbers(standings.ranking),
        map=report.groups and groups_map(report.groups),
    )
    return page.encode(errors="replace")  # a file's name need not be Unicode


@cache
def _styles() -> Markup:
    return Markup("\n".join((STATIC / "css" / f"{sheet}.css").read_text("utf-8") for sheet in _SHEETS))
