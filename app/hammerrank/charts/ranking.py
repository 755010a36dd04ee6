"""A ranking as a picture, with its verdict.

It is 16:9, or taller if that is what it takes to show every name whole.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from hammerrank.analysis.ranking import set_numbers
from hammerrank.analysis.standings import Standings
from hammerrank.analysis.summary import SummaryReport
from hammerrank.analysis.summary_table import BEST_MINUS_WORST, FIRST_CHOICES, figures_shown, votes_and_voters
from hammerrank.charts.marks import Mark, Marks, Span, marks_for
from hammerrank.charts.rounds import candidate_bar
from hammerrank.charts.svg import element, left_to_right, picture, text, text_width, wrapped
from hammerrank.subset import Subset

WIDTH, HEIGHT, MARGIN = 1280, 720, 64
MOST_ITEMS = 20
"""As many as can be read from the back of a room."""

_TITLE_BASELINE, _TOP, _BOTTOM, _TALLEST_ROW = 72, 176, 672, 140
_NAMES_SHARE, _SMALLEST_FONT = 0.52, 18
_LINE_HEIGHT, _BOLD_WIDTH = 1.15, 1.1
_INK, _MUTED, _TRACK, _BAND = "#211c17", "#675d52", "#f4eee4", "#e3a58b"
_LEAD, _TRAIL = "#b43c0b", "#17657a"


class _Row(NamedTuple):
    rank: str
    item: str


@dataclass(frozen=True)
class _Layout:
    names: list[list[str]]
    """The lines of each."""
    row_edges: list[float]
    font: float
    names_left: float
    axis_left: float
    axis_width: float

    def middle(self, row: int) -> float:
        return (self.row_edges[row] + self.row_edges[row + 1]) / 2

    def baseline(self, row: int) -> float:
        return self.middle(row) + 0.35 * self.font


def ranking_chart(standings: Standings, title: str, subset: Subset | None = None) -> str:
    """An `<svg>` element, which is also a whole file."""
    report, verdict, confidence = standings.ranking, standings.verdict, standings.confidence
    shown, marks = _counted_rows(standings) if standings.is_proportional else _ranked_rows(standings)
    title_size = 40 if text_width(title, 44) <= WIDTH - 2 * MARGIN else 28
    heading, y = [], _TITLE_BASELINE - _LINE_HEIGHT * title_size
    blocks = [(title, title_size, 700, _INK), (verdict["sentence"], 26, 400, _LEAD)]
    blocks += [(effect["sentence"], 20, 400, _INK) for effect in standings.controls]
    if subset:
        blocks.insert(1, (f"Only the votes that match {subset.in_words()}", 22, 400, _INK))
    for number, (words, size, weight, fill) in enumerate(blocks):
        for line in wrapped(words, _BOLD_WIDTH * size, WIDTH - 2 * MARGIN):
            y += _LINE_HEIGHT * size
            directed = left_to_right(line) if number else line
            heading.append(text(directed, x=MARGIN, y=y, font_size=size, font_weight=weight, fill=fill))
        y += 10
    drop = round(y - 94)
    if confidence and confidence["votes"] != report["votes"]:
        marks = marks._replace(
            heading=f"{marks.heading}, with the intervals of {confidence['votes']:,} votes"
        )
    parts, bottom = _body(standings, shown, marks, _BOTTOM - drop)
    order = ", ".join(f"{row.rank}. {row.item}" if row.rank else row.item for row in shown)
    height = max(HEIGHT, round(drop + bottom + HEIGHT - _BOTTOM))
    body = element("g", *parts, transform=f"translate(0 {drop})")
    return picture(WIDTH, height, f"{title}: {order}" if shown else title, *heading, body)


def _ranked_rows(standings: Standings) -> tuple[list[_Row], Marks]:
    rows = standings.first_rows(MOST_ITEMS)
    shown = [_Row(str(row["rank"]), row["item"]) for row in rows]
    return shown, _with_headline_figure(marks_for(standings, rows), standings.summary, shown)


def _with_headline_figure(marks: Marks, summary: SummaryReport | None, shown: list[_Row]) -> Marks:
    """A poll's chart also gives each item's first choices, or its best-minus-worst score."""
    if not summary or not figures_shown(summary):
        return marks
    figure, words, unit = FIRST_CHOICES, "first choices", "first"
    if summary["kind"] == "best-worst":
        figure, words, unit = BEST_MINUS_WORST, "best minus worst", "net"
    by_item = {row["item"]: row for row in summary["items"]}
    rows = [
        mark._replace(label=f"{mark.label} · {figure.cell(by_item[row.item])} {unit}".removeprefix(" · "))
        for mark, row in zip(marks.rows, shown, strict=True)
    ]
    return marks._replace(heading=f"{marks.heading} · {words}", rows=rows)


def _counted_rows(standings: Standings) -> tuple[list[_Row], Marks]:
    """A proportional count has no ranks. A candidate's bar is its votes when its fate was decided."""
    count, heading = standings.count, "Votes in each one's last round"
    if not count or not count["rounds"]:
        return [], Marks("count", heading, [])
    names = count["items"][: max(MOST_ITEMS, len(count["elected"]) + 1)]
    bars = [candidate_bar(name, count["rounds"]) for name in names]
    votes = [sum(bar.gains.values()) for bar in bars]
    marks = [
        Mark(f"{own:,.1f} · {bar.outcome}", Span(0, own / max(votes), own / max(votes)))
        for bar, own in zip(bars, votes, strict=True)
    ]
    return [_Row("", name) for name in names], Marks("count", heading, marks)


def _body(standings: Standings, shown: list[_Row], marks: Marks, bottom: float) -> tuple[list[str], float]:
    """All below the title and the verdict, and where it ends."""
    parts = [text(_summary(standings, len(shown)), x=MARGIN, y=118, font_size=20, fill=_MUTED)]
    if not shown:
        is_alone = standings.verdict["kind"] == "unopposed" and len(standings.ids) == 1
        words = "There is only one candidate." if is_alone else "Nothing is ranked yet."
        parts.append(text(words, x=MARGIN, y=_TOP + 40, font_size=28, fill=_MUTED))
        return parts, _TOP + 40
    sets = {} if standings.is_proportional else set_numbers(standings.ranking)
    names = [f"{row.item} (set {sets[row.item]})" if sets else row.item for row in shown]
    for number, row in enumerate(shown):
        outcome = standings.outcomes.get(row.item)
        if standings.has_line and outcome in ("undecided", "passed_over"):
            names[number] += f" ({outcome.replace('_', ' ')})"
    layout = _lay_out(names, shown[-1].rank, marks, bottom)
    parts.append(text(marks.heading, x=layout.axis_left, y=_TOP - 10, font_size=16, fill=_MUTED))
    for number, (row, mark) in enumerate(zip(shown, marks.rows, strict=True)):
        parts.append(_row(layout, number, row.rank, mark, leads=row.item in standings.leaders))
        if row.item == standings.last_above_line:
            y = layout.row_edges[number + 1]
            parts.append(
                element("line", x1=MARGIN, x2=WIDTH - MARGIN, y1=y, y2=y, stroke=_INK, stroke_width=2)
            )
    return parts, layout.row_edges[-1]


def _summary(standings: Standings, shown: int) -> str:
    report, seats = standings.ranking, standings.line.seats
    ranked, provisional, method = len(report["ranking"]), len(report["provisional"]), report["method"]
    if standings.is_proportional:
        ranked, provisional, method = len(standings.count["items"]) if standings.count else 0, 0, "Meek's STV"
    votes = f"{report['votes']:,} vote{'' if report['votes'] == 1 else 's'}"
    facts = [
        f"Top {shown} of {ranked:,} items" if shown < ranked else "",
        votes_and_voters(standings.summary) if standings.summary else votes,
        f"{seats:,} winners" if seats > 1 else "",
        f"Method: {method}",
        f"{provisional:,} more with too few votes to rank" if provisional else "",
    ]
    return " · ".join(filter(None, facts))


def _lay_out(names: list[str], last_rank: str, marks: Marks, bottom: float) -> _Layout:
    row_height = min(max(bottom - _TOP, (_BOTTOM - _TOP) * 0.8) / min(len(names), MOST_ITEMS), _TALLEST_ROW)
    room, widest = (
        _NAMES_SHARE * (WIDTH - 2 * MARGIN),
        max(1, *(text_width(name, _BOLD_WIDTH) for name in names)),
    )
    # Long names get smaller type before they are wrapped.
    font = min(0.7 * row_height, 12 + 0.25 * row_height, 36, max(room / widest, _SMALLEST_FONT))
    names_left = MARGIN + text_width(last_rank, font) + font
    names_width = min(widest * font, room)
    axis_left = names_left + names_width + font
    axis_right = WIDTH - MARGIN - font - max(text_width(mark.label, font) for mark in marks.rows)
    lines = [wrapped(name, _BOLD_WIDTH * font, names_width + 0.1) for name in names]
    heights = (max(row_height, (len(each) * _LINE_HEIGHT + 0.25) * font) for each in lines)
    edges = list(accumulate(heights, initial=float(_TOP)))
    return _Layout(lines, edges, font, names_left, axis_left, axis_right - axis_left)


def _row(layout: _Layout, row: int, rank: str, mark: Mark, leads: bool) -> str:
    font, y = layout.font, layout.baseline(row)
    lines, step = layout.names[row], _LINE_HEIGHT * font
    first_y = y - (len(lines) - 1) * step / 2
    return element(
        "g",
        text(rank, x=layout.names_left - font, y=y, text_anchor="end", fill=_MUTED),
        *(
            text(line, x=layout.names_left, y=first_y + number * step, font_weight=700 if leads else 400)
            for number, line in enumerate(lines)
        ),
        *_graphic(layout, layout.middle(row), mark),
        text(mark.label, x=WIDTH - MARGIN, y=y, text_anchor="end", fill=_MUTED),
        font_size=font,
        fill=_INK,
    )


def _graphic(layout: _Layout, y: float, mark: Mark) -> Iterator[str]:
    def line(start: float, end: float, **style: str | float) -> str:
        left, width = layout.axis_left, layout.axis_width
        return element("line", x1=left + start * width, x2=left + end * width, y1=y, y2=y, **style)

    thickness = 0.7 * layout.font
    if span := mark.span:
        yield line(0, 1, stroke=_TRACK, stroke_width=3)
        yield line(span.start, span.end, stroke=_BAND, stroke_width=thickness, stroke_linecap="round")
        yield element(
            "circle", cx=layout.axis_left + span.at * layout.axis_width, cy=y, r=thickness / 2.6, fill=_LEAD
        )
    if link := mark.link:
        total = link["wins"] + link["ties"] + link["losses"] or 1
        yield line(0, 1, stroke=_TRACK, stroke_width=thickness)
        yield line(0, link["wins"] / total, stroke=_LEAD, stroke_width=thickness)
        yield line(1 - link["losses"] / total, 1, stroke=_TRAIL, stroke_width=thickness)
