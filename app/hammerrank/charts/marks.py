"""What a ranking's graphic draws beside each item, on the page and in the chart alike.

Each kind agrees with the order, as a share of comparisons won often does not.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from hammerrank.analysis.confidence import ItemConfidence, meaning_of_bands
from hammerrank.analysis.explanation import Link
from hammerrank.analysis.ranking import RankedItem
from hammerrank.analysis.standings import Standings
from hammerrank.charts.svg import isolated


class Span(NamedTuple):
    """A value within its interval, as shares of the axis."""

    start: float
    at: float
    end: float


class Mark(NamedTuple):
    label: str
    span: Span | None = None
    link: Link | None = None
    """The item against the next one."""
    ranks: str = ""
    """Beside a score: the plausible ranks, from which the verdict is read."""


class Marks(NamedTuple):
    kind: Literal["ranks", "scores", "count"]
    heading: str
    rows: list[Mark]
    about_bands: str = ""
    """A sentence for the legend, if there are intervals."""
    about_scores: str = ""


def marks_for(standings: Standings, rows: list[RankedItem]) -> Marks:
    """The marks of `rows`, the first of the ranking. The intervals may be from an earlier ranking."""
    confidence, verdict = standings.confidence, standings.verdict
    if confidence is None and verdict["head_to_head"]:
        marks = [Mark(f"{link['wins']:,}–{link['losses']:,}", link=link) for link in verdict["head_to_head"]]
        return Marks("count", "Against the next", [*marks, Mark("")][: len(rows)])
    sure = {row["item"]: row for row in confidence["ranking"]} if confidence else {}
    found = [sure.get(row["item"]) for row in rows]
    about_bands = meaning_of_bands(confidence) if confidence else ""
    ranks = [row["rank"] for row in rows]
    bounds = [[*each["rank_interval"], rank] if each else [] for each, rank in zip(found, ranks, strict=True)]
    plausible = ["–".join(map(str, sorted({min(each), max(each)}))) if each else "" for each in bounds]
    if standings.has_strengths:
        return _score_marks(standings, rows, found, plausible)._replace(about_bands=about_bands)
    marks = list(map(Mark, plausible, _spans(ranks, bounds)))
    return Marks("ranks", "Plausible ranks" if sure else "Rank", marks, about_bands)


def _score_marks(
    standings: Standings, rows: list[RankedItem], found: list[ItemConfidence | None], plausible: list[str]
) -> Marks:
    scores = [row["score"] or 0.0 for row in rows]
    spans = _spans(scores, [(each and each["score_interval"]) or [] for each in found])
    heading, labels, about = "Score", list(map(_signed, scores)), "A lead of 1 wins 73% of comparisons."
    if standings.shows_elo:
        anchor = standings.ranking.get("anchor")
        scale = (
            f"{isolated(anchor['item'])} is fixed at {anchor['elo']:g}"
            if anchor
            else "The scores average 1000"
        )
        heading, labels = "Elo score", list(map(_elo_label, rows, found))
        about = f"{scale}, and a lead of 100 Elo points wins 64% of comparisons."
    marks = [Mark(label, span, ranks=own) for label, span, own in zip(labels, spans, plausible, strict=True)]
    return Marks("scores", heading, marks, about_scores=about)


def _elo_label(row: RankedItem, sure: ItemConfidence | None) -> str:
    """An interval from earlier votes is stretched to hold the rating, as its band is."""
    if sure is None or not sure["elo_interval"]:
        return f"{row['elo']:.0f}"
    ends = [*sure["elo_interval"], row["elo"]]
    return f"{row['elo']:.0f} ({min(ends):.0f}–{max(ends):.0f})"


def _signed(score: float) -> str:
    return f"{score:+z.2f}".replace("-", "−")


def _spans(values: Sequence[float], intervals: Sequence[Sequence[float]]) -> list[Span]:
    triples = [(min([at, *ends]), at, max([at, *ends])) for at, ends in zip(values, intervals, strict=True)]
    lowest = min((start for start, _, _ in triples), default=0)
    highest = max((end for _, _, end in triples), default=0)
    width = (highest - lowest) or 1
    return [Span(*((value - lowest) / width for value in triple)) for triple in triples]
