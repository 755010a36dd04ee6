"""`hammerrank.rank`: a file or a DataFrame in, a result out that a notebook can show."""

from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any, Unpack

from hammerrank.engine.methods import Method
from hammerrank.engine.methods.chances import Smoothing
from hammerrank.engine.rules import MinVotes, Unranked
from hammerrank.formats import Batch, Reading
from hammerrank.formats.phrases import some_of
from hammerrank.formats.tally import Wanted, rules_for, tally
from hammerrank.library.ranker import Result, result_of
from hammerrank.library.sources import Source, StatedReading, VoteSet, notes_on, opened

if TYPE_CHECKING:
    from hammerrank.reports.confidence import ConfidenceReport
    from hammerrank.reports.verdict import Verdict

ROWS_SHOWN = 60


@dataclass(frozen=True, kw_only=True, repr=False)
class RankResult(Result):
    notes: list[str]
    """How the source was read, and what to know about the result."""
    confidence: "ConfidenceReport | None"
    verdict: "Verdict"
    _columns: dict[str, list[Any]]
    _library: str | None = field(compare=False)

    def to_frame(self, library: str | None = None) -> Any:
        """A row for each ranked item. `library` is "pandas" or "polars"; by default, the source's."""
        from hammerrank.library.frames import new_frame

        return new_frame(self._columns, library or self._library)

    def __repr__(self) -> str:
        rows = [list(self._columns), *self._shown_rows()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([self.verdict["sentence"], *lines, *self._footnotes()])

    def _repr_html_(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        body = "".join(row("td", cells) for cells in self._shown_rows())
        table = f"<table><thead>{row('th', list(self._columns))}</thead><tbody>{body}</tbody></table>"
        notes = "<br>".join(map(escape, self._footnotes()))
        verdict = escape(self.verdict["sentence"])
        content = f"<p><strong>{verdict}</strong></p>{table}<p>{notes}</p>"
        # The classes keep MathJax from reading what stands between two $ in names.
        return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'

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
    **stated: Unpack[StatedReading],
) -> RankResult:
    """Rank the votes in a file, in a pandas or Polars DataFrame, or from `read_votes`.

    A setting that is left out is the one that the source's layout brings, as for the `rank` command.
    """
    settings = {"method": method, "unranked": unranked, "smoothing": smoothing, "min_votes": min_votes}
    wanted = Wanted(confidence=confidence, seed=seed)
    if not isinstance(source, VoteSet):
        with opened(source, stated) as (reading, library):
            return _ranked(reading, None, library, settings, wanted)
    if stated:
        raise TypeError(f"These votes have been read already. Give {min(stated)} to read_votes.")
    return _ranked(source._reading, source._batches, source._library, settings, wanted)


def _ranked(
    reading: Reading,
    batches: list[Batch] | None,
    library: str | None,
    settings: dict[str, Any],
    wanted: Wanted,
) -> RankResult:
    rules = rules_for(reading, **settings)
    outcome = tally(reading, rules, wanted, batches)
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
    if any(isinstance(weight, float) for weight in columns["votes"]):
        columns["votes"] = list(map(float, columns["votes"]))  # Polars takes one type in a column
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
        _columns=columns,
        _library=library,
    )
