"""What `hammerrank.rank` returns, and how a notebook shows it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from hammerrank.analysis.confidence import ConfidenceReport
from hammerrank.analysis.controls import Effect
from hammerrank.analysis.result_columns import ELO_COLUMNS, Columns
from hammerrank.analysis.segments import SegmentsReport
from hammerrank.analysis.side_by_side import SideBySide, segments_side_by_side, trend_side_by_side
from hammerrank.analysis.standings import Standings
from hammerrank.analysis.stv import StvReport
from hammerrank.analysis.summary import SummaryReport
from hammerrank.analysis.summary_table import overall_figures, summary_sentences
from hammerrank.analysis.trend import TrendReport
from hammerrank.analysis.verdict import Verdict
from hammerrank.engine.purposes import Purpose
from hammerrank.engine.rules import require_choice
from hammerrank.errors import InvalidInput
from hammerrank.library.long_tables import (
    control_columns,
    ranking_columns,
    segment_columns,
    trend_columns,
)
from hammerrank.library.ranker import Result

if TYPE_CHECKING:
    from hammerrank.analysis.report import Report
    from hammerrank.markup.report import About

ROWS_SHOWN, COLUMNS_SHOWN = 60, 24

Table = Literal["ranking", "segments", "trend", "controls"]
Part = tuple[list[str], list[list[str]], list[str]]
"""The rows of a table, between the sentences that go over and under it."""


@dataclass(frozen=True, kw_only=True, repr=False)
class RankResult(Result):
    purpose: Purpose
    notes: list[str]
    """How the source was read, and what to know about the result."""
    confidence: ConfidenceReport | None
    summary: SummaryReport | None
    """Given with `confidence=True` or `report=True`."""
    verdict: Verdict
    segments: SegmentsReport | None
    trend: TrendReport | None
    rounds: StvReport | None
    """Those of a proportional count."""
    _standings: Standings
    _library: str | None = field(compare=False)
    _report: "tuple[Report, About] | None" = field(compare=False)

    @property
    def winners(self) -> list[str]:
        """Those of the verdict. Under a proportional count they need not be the first of `order`."""
        return self.verdict["winners"]

    @property
    def controls(self) -> list[Effect]:
        """The effect of each control, with its interval."""
        return self._standings.controls

    def to_frame(self, library: str | None = None, *, of: Table | None = None) -> Any:
        """A row for each ranked item, in each segment or period if those were asked for.

        `of` chooses among the tables. `library` is "pandas" or "polars"; by default, the source's.
        """
        from hammerrank.library.frames import new_frame

        tables: dict[str, Columns] = {}
        if self.segments:
            tables["segments"] = segment_columns(self.segments)
        if self.trend:
            tables["trend"] = trend_columns(self.trend)
        tables["ranking"] = ranking_columns(self._standings)
        if self.controls:
            tables["controls"] = control_columns(self.controls)
        chosen: str = of or next(iter(tables))
        require_choice("of", chosen, tables)
        columns = tables[chosen]
        for name, column in columns.items():
            if {int, float} <= set(map(type, column)):
                columns[name] = list(map(float, column))  # Polars takes one type in a column
        return new_frame(columns, library or self._library)

    def write_report(self, path: str | os.PathLike[str], title: str | None = None) -> None:
        """Write one HTML page to print or hand on. It needs `rank(..., report=True)`."""
        from hammerrank.markup.report import report_page

        if self._report is None:
            message = "A report needs more than this result holds. Rank the votes with report=True."
            raise InvalidInput("no_report", message)
        report, about = self._report
        Path(path).expanduser().write_bytes(report_page(report, replace(about, title=title or about.title)))

    def __repr__(self) -> str:
        parts = []
        for findings, rows, footnotes in self._parts():
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
            parts.append("\n".join([*findings, *lines, *footnotes]))
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        content = ""
        for (first, *findings), (headings, *rows), footnotes in self._parts():
            lead = "<br>".join([f"<strong>{escape(first)}</strong>", *map(escape, findings)])
            body = "".join(row("td", cells) for cells in rows)
            table = f"<table><thead>{row('th', headings)}</thead><tbody>{body}</tbody></table>"
            content += f"<p>{lead}</p>{table}<p>{'<br>'.join(map(escape, footnotes))}</p>"
        # The classes keep MathJax from reading what stands between two $ in names.
        return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'

    def _parts(self) -> Iterator[Part]:
        yield self._ranking_part()
        if self.segments:
            yield _side_by_side_part(segments_side_by_side(self.segments))
        if self.trend:
            yield _side_by_side_part(trend_side_by_side(self.trend))

    def _ranking_part(self) -> Part:
        left_out = set(overall_figures(self.summary))  # the sentences give these
        if self._standings.shows_elo:
            left_out |= {"score_low", "score_high"}
        else:
            left_out |= ELO_COLUMNS
        if self.controls:  # a win rate allows for nothing, so it would contradict the scores
            left_out.add("win_rate")
        columns = ranking_columns(self._standings)
        columns = {name: column for name, column in columns.items() if name not in left_out}
        shown = zip(*(column[:ROWS_SHOWN] for column in columns.values()), strict=True)
        rows = [[str(round(cell, 6) if isinstance(cell, float) else cell) for cell in row] for row in shown]
        footnotes = self.notes
        if (rest := len(self.order) - ROWS_SHOWN) > 0:
            footnotes = [f"{rest:,} more items are in to_frame().", *footnotes]
        findings = [self.verdict["sentence"], *summary_sentences(self.summary)]
        return findings, [list(columns), *rows], footnotes


def _side_by_side_part(table: SideBySide) -> Part:
    rows = [list(row) for row in zip(table.labels, *table.columns[:COLUMNS_SHOWN], strict=True)]
    shown, footnotes = rows[: ROWS_SHOWN + 2], list(table.footnotes)  # after the headings and the votes
    if len(shown) < len(rows) or len(table.columns) > COLUMNS_SHOWN:
        footnotes.insert(0, "The rest is in to_frame().")
    if table.has_dashes:
        footnotes.append("A dash means too few votes there; min_votes=0 ranks all that were compared.")
    return table.findings, shown, footnotes
