"""`hammerrank.rank`: a file or a DataFrame in, a result out that a notebook can show."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack, get_args

from hammerrank.engine.methods import Method
from hammerrank.engine.methods.chances import Smoothing
from hammerrank.engine.rules import MinVotes, Unranked, require_choice
from hammerrank.engine.segments.periods import Period
from hammerrank.errors import InvalidInput
from hammerrank.formats import Batch, Reading
from hammerrank.formats.phrases import some_of
from hammerrank.formats.tally import Wanted, rules_for, tally, with_verdict
from hammerrank.library.ranker import Result, result_of
from hammerrank.library.sources import Source, StatedReading, VoteSet, naming_keywords, notes_on, opened
from hammerrank.subset import Moment, subset_of

if TYPE_CHECKING:
    from hammerrank.markup.report import Findings
    from hammerrank.reports.confidence import ConfidenceReport
    from hammerrank.reports.segments import SegmentsReport
    from hammerrank.reports.side_by_side import SideBySide
    from hammerrank.reports.trend import TrendReport
    from hammerrank.reports.verdict import Verdict

ROWS_SHOWN, COLUMNS_SHOWN = 60, 24

Table = Literal["ranking", "segments", "trend"]
Tag = str | Sequence[str] | Mapping[str, Any]
"""`"region:North"`, several of those, or a mapping from a column to a value or a list of values."""


@dataclass(frozen=True, kw_only=True, repr=False)
class RankResult(Result):
    notes: list[str]
    """How the source was read, and what to know about the result."""
    confidence: "ConfidenceReport | None"
    verdict: "Verdict"
    segments: "SegmentsReport | None"
    trend: "TrendReport | None"
    _columns: dict[str, list[Any]]
    _side_by_side: "list[SideBySide]"
    _library: str | None = field(compare=False)
    _findings: "Findings | None" = field(compare=False)

    def to_frame(self, library: str | None = None, *, of: Table | None = None) -> Any:
        """A row for each ranked item, in each segment or period if those were asked for.

        `of` chooses among the tables. `library` is "pandas" or "polars"; by default, the source's.
        """
        from hammerrank.library.frames import new_frame
        from hammerrank.library.long_tables import segment_columns, trend_columns

        tables: dict[str, Callable[[], dict[str, list[Any]]]] = {
            **({"segments": partial(segment_columns, self.segments)} if self.segments else {}),
            **({"trend": partial(trend_columns, self.trend)} if self.trend else {}),
            "ranking": self._columns.copy,
        }
        first = next(iter(tables))
        require_choice("of", of or first, tables)
        columns = tables[of or first]()
        if any(isinstance(weight, float) for weight in columns.get("votes", ())):
            columns["votes"] = list(map(float, columns["votes"]))  # Polars takes one type in a column
        return new_frame(columns, library or self._library)

    def write_report(self, path: str | os.PathLike[str], title: str | None = None) -> None:
        """Write one HTML page to print or hand on. It needs `rank(..., report=True)`."""
        from hammerrank.markup.report import report_page

        if self._findings is None:
            message = "A report needs more than this result holds. Rank the votes with report=True."
            raise InvalidInput("no_report", message)
        findings = replace(self._findings, title=title or self._findings.title)
        Path(path).expanduser().write_bytes(report_page(findings))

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

    def _parts(self) -> Iterator[tuple[list[str], list[list[str]], list[str]]]:
        """Each table, between the sentences that go over and under it."""
        yield [self.verdict["sentence"]], [list(self._columns), *self._shown_rows()], self._footnotes()
        for table in self._side_by_side:
            findings, labels, columns, footnotes = table
            if table.has_dashes:
                footnotes = [
                    *footnotes,
                    "A dash means too few votes there; min_votes=0 ranks all that were compared.",
                ]
            rows = [list(row) for row in zip(labels, *columns[:COLUMNS_SHOWN], strict=True)]
            is_cut = len(rows) > ROWS_SHOWN + 2 or len(columns) > COLUMNS_SHOWN
            yield findings, rows[: ROWS_SHOWN + 2], ["The rest is in to_frame()."] * is_cut + footnotes

    def _shown_rows(self) -> list[list[str]]:
        columns = (column[:ROWS_SHOWN] for column in self._columns.values())
        return [
            [str(round(cell, 6) if isinstance(cell, float) else cell) for cell in row]
            for row in zip(*columns, strict=True)
        ]

    def _footnotes(self) -> list[str]:
        rest = len(self.order) - ROWS_SHOWN
        return [f"{rest:,} more items are in to_frame()."] * (rest > 0) + self.notes


def rank(
    source: Source | VoteSet,
    method: Method | None = None,
    confidence: bool = False,
    *,
    unranked: Unranked | None = None,
    smoothing: Smoothing | None = None,
    min_votes: MinVotes | None = None,
    seed: int = 0,
    by: str | None = None,
    trend: Period | bool = False,
    tag: Tag = (),
    since: Moment | None = None,
    until: Moment | None = None,
    report: bool = False,
    **stated: Unpack[StatedReading],
) -> RankResult:
    """Rank the votes in a file, in a pandas or Polars DataFrame, or from `read_votes`.

    A setting that is left out is the one that the source's layout brings, as for the `rank` command.
    `tag`, `since` and `until` choose the votes that count. `by` and `trend` also rank them part by part.
    `report` works out all that `write_report` needs.
    """
    settings = {"method": method, "unranked": unranked, "smoothing": smoothing, "min_votes": min_votes}
    with naming_keywords():
        subset = subset_of(_tag_texts(tag), since, until)
    if period := None if isinstance(trend, bool) else trend:
        require_choice("trend", period, get_args(Period))
    by = None if by is None else str(by)
    wanted = Wanted(
        confidence=confidence,
        seed=seed,
        subset=subset,
        by=by,
        trend=bool(trend),
        period=period,
        report=report,
    )
    if not isinstance(source, VoteSet):
        with opened(source, stated, wanted) as (reading, library):
            path = Path(source) if isinstance(source, str | os.PathLike) else None
            return _ranked(reading, None, library, settings, wanted, path)
    if stated:
        raise TypeError(f"These votes have been read already. Give {min(stated)} to read_votes.")
    with naming_keywords():
        return _ranked(source._reading, source._batches, source._library, settings, wanted)


def _tag_texts(tag: Tag) -> list[str]:
    if not isinstance(tag, Mapping):
        return [tag] if isinstance(tag, str) else list(tag)
    listed = {name: one if isinstance(one, list | tuple | set) else [one] for name, one in tag.items()}
    if not all(listed.values()):
        raise InvalidInput("invalid_tag", "Each column in tag needs at least one value.")
    return [f"{name}:{value}" for name, values in listed.items() for value in values]


def _ranked(
    reading: Reading,
    batches: list[Batch] | None,
    library: str | None,
    settings: dict[str, Any],
    wanted: Wanted,
    path: Path | None = None,
) -> RankResult:
    rules = rules_for(reading, **settings)
    outcome = tally(
        reading, rules, with_verdict(wanted, reading, rules) if wanted.report else wanted, batches
    )
    findings = None
    if wanted.report:
        from hammerrank.markup.file_report import findings_in_file

        title = str(reading.defaults.get("title") or (path.stem if path else "Ranking"))
        findings = findings_in_file(outcome, reading, title, path.name if path else None)
    result, rows = result_of(outcome.ranking, outcome.names), outcome.report()["ranking"]
    columns: dict[str, list[Any]] = {
        "rank": result.ranks,
        "item": result.order,
        "votes": [row["votes"] for row in rows],
        "win_rate": [row["win_rate"] for row in rows],
    }
    if result.scores is not None:
        columns["score"] = result.scores
    if rows and "elo" in rows[0]:
        columns["elo"] = [row["elo"] for row in rows]
    if outcome.confidence:
        sure = outcome.confidence["ranking"]
        columns["best_rank"] = [row["rank_interval"][0] for row in sure]
        columns["worst_rank"] = [row["rank_interval"][1] for row in sure]
        columns["chance_first"] = [row["chance_first"] for row in sure]
    notes = notes_on(reading, rules.unranked, outcome.sentences())
    if result.provisional:
        notes.append(f"Too few votes to rank (min_votes=0 ranks them): {some_of(result.provisional, 20)}.")
    if result.no_data:
        notes.append(f"Compared with nothing: {some_of(result.no_data, 20)}.")
    if result.optimality and not result.optimality.optimal:
        notes.append("This order is the best that was found; it is not proven optimal.")
    return RankResult(
        **vars(result),
        notes=notes,
        confidence=outcome.confidence,
        verdict=outcome.verdict(),
        segments=outcome.segments,
        trend=outcome.trend,
        _columns=columns,
        _side_by_side=outcome.side_by_side(),
        _library=library,
        _findings=findings,
    )
