"""A ranking as a picture: a bar for each item's share of comparisons won, and its plausible ranks.

It is 16:9, or taller if that is what it takes to show every name whole.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from hammerrank.charts.svg import element, picture, text, text_width, wrapped
from hammerrank.reports.ranking import RankedItem, RankingReport

Intervals = Mapping[str, Sequence[int]]
"""By item name, the best and the worst plausible rank."""

WIDTH, HEIGHT, MARGIN = 1280, 720, 64
MOST_ITEMS = 20
"""As many as can be read from the back of a room."""

_TOP, _BOTTOM, _TALLEST_ROW = 176, 672, 140
_NAMES_SHARE, _SMALLEST_FONT, _INTERVALS_WIDTH = 0.52, 18, 300
_LINE_HEIGHT, _BOLD_WIDTH = 1.15, 1.1
_INK, _MUTED, _TRACK, _BAR, _LEADER = "#211c17", "#675d52", "#f4eee4", "#e3a58b", "#b43c0b"


@dataclass(frozen=True)
class _Layout:
    names: list[list[str]]
    """The lines of each."""
    row_edges: list[float]
    row_height: float
    font: float
    names_left: float
    bars_left: float
    bars_width: float

    def middle(self, row: int) -> float:
        return (self.row_edges[row] + self.row_edges[row + 1]) / 2

    def baseline(self, row: int) -> float:
        return self.middle(row) + 0.35 * self.font


def ranking_chart(
    report: RankingReport, title: str, intervals: Intervals | None = None, most_items: int = MOST_ITEMS
) -> str:
    """An `<svg>` element, which is also a whole file."""
    shown = report["ranking"][:most_items]
    size = 40 if text_width(title, 44) <= WIDTH - 2 * MARGIN else 28
    lines = wrapped(title, _BOLD_WIDTH * size, WIDTH - 2 * MARGIN)
    heading = [
        text(line, x=MARGIN, y=84 + number * _LINE_HEIGHT * size, font_size=size, font_weight=700, fill=_INK)
        for number, line in enumerate(lines)
    ]
    drop = round((len(lines) - 1) * _LINE_HEIGHT * size)
    parts, bottom = _body(report, shown, intervals, _BOTTOM - drop)
    order = ", ".join(f"{item['rank']}. {item['item']}" for item in shown)
    height = max(HEIGHT, round(drop + bottom + HEIGHT - _BOTTOM))
    body = [element("g", *parts, transform=f"translate(0 {drop})")] if drop else parts
    return picture(WIDTH, height, f"{title}: {order}" if shown else title, *heading, *body)


def _body(
    report: RankingReport, shown: list[RankedItem], intervals: Intervals | None, bottom: float
) -> tuple[list[str], float]:
    """All below the title, and where it ends."""
    parts = [text(_summary(report, len(shown)), x=MARGIN, y=118, font_size=20, fill=_MUTED)]
    if not shown:
        parts.append(text("Nothing is ranked yet.", x=MARGIN, y=_TOP + 40, font_size=28, fill=_MUTED))
        return parts, _TOP + 40
    layout = _lay_out(shown, WIDTH - MARGIN - (_INTERVALS_WIDTH if intervals else 0), bottom)
    parts.append(_caption("Share of comparisons won", layout.bars_left))
    parts += [_row(layout, row, item) for row, item in enumerate(shown)]
    if intervals:
        parts += _interval_panel(layout, shown, intervals)
    return parts, layout.row_edges[-1]


def _summary(report: RankingReport, shown: int) -> str:
    ranked, provisional, votes = len(report["ranking"]), len(report["provisional"]), report["votes"]
    facts = [
        f"Top {shown} of {ranked:,} items" if shown < ranked else "",
        f"{votes:,} vote{'' if votes == 1 else 's'}",
        f"Method: {report['method']}",
        f"{provisional:,} more with too few votes to rank" if provisional else "",
    ]
    return " · ".join(filter(None, facts))


def _lay_out(shown: list[RankedItem], right: float, bottom: float) -> _Layout:
    row_height = min(max(bottom - _TOP, (_BOTTOM - _TOP) * 0.8) / len(shown), _TALLEST_ROW)
    room, widest = (
        _NAMES_SHARE * (right - MARGIN),
        max(1, *(text_width(item["item"], _BOLD_WIDTH) for item in shown)),
    )
    # Long names get smaller type before they are wrapped.
    font = min(0.7 * row_height, 12 + 0.25 * row_height, 36, max(room / widest, _SMALLEST_FONT))
    names_left = MARGIN + text_width(str(shown[-1]["rank"]), font) + font
    names_width = min(widest * font, room)
    bars_left = names_left + names_width + font
    names = [wrapped(item["item"], _BOLD_WIDTH * font, names_width + 0.1) for item in shown]
    heights = (max(row_height, (len(lines) * _LINE_HEIGHT + 0.25) * font) for lines in names)
    edges = list(accumulate(heights, initial=float(_TOP)))
    return _Layout(names, edges, row_height, font, names_left, bars_left, right - 3.4 * font - bars_left)


def _caption(words: str, left: float) -> str:
    return text(words, x=left, y=_TOP - 10, font_size=16, fill=_MUTED)


def _row(layout: _Layout, row: int, item: RankedItem) -> str:
    font, y, leads = layout.font, layout.baseline(row), item["rank"] == 1
    thickness = min(0.62 * layout.row_height, 72)
    bar = {"x": layout.bars_left, "y": layout.middle(row) - thickness / 2, "height": thickness, "rx": 3}
    lines, step = layout.names[row], _LINE_HEIGHT * font
    first_y = y - (len(lines) - 1) * step / 2
    share_right = layout.bars_left + layout.bars_width + 3.4 * font
    return element(
        "g",
        text(str(item["rank"]), x=layout.names_left - font, y=y, text_anchor="end", fill=_MUTED),
        *(
            text(line, x=layout.names_left, y=first_y + number * step, font_weight=700 if leads else 400)
            for number, line in enumerate(lines)
        ),
        element("rect", width=layout.bars_width, fill=_TRACK, **bar),
        element("rect", width=layout.bars_width * item["win_rate"], fill=_LEADER if leads else _BAR, **bar),
        text(f"{item['win_rate']:.0%}", x=share_right, y=y, text_anchor="end"),
        font_size=font,
        fill=_INK,
    )


def _interval_panel(layout: _Layout, shown: list[RankedItem], intervals: Intervals) -> Iterator[str]:
    spans = [intervals.get(item["item"], (item["rank"], item["rank"])) for item in shown]
    labels = [str(best) if best == worst else f"{best}–{worst}" for best, worst in spans]
    left, dot = WIDTH - MARGIN - _INTERVALS_WIDTH + 48, min(0.28 * layout.font, 8)
    width = WIDTH - MARGIN - left - max(text_width(label, layout.font) for label in labels) - 24
    step = width / max(shown[-1]["rank"] - 1, *(worst - 1 for _, worst in spans), 1)
    yield _caption("Plausible ranks", left - dot)
    for row, (item, (best, worst), label) in enumerate(zip(shown, spans, labels, strict=True)):
        y, start, end = layout.middle(row), left + (best - 1) * step, left + (worst - 1) * step
        yield element("line", x1=left, x2=left + width, y1=y, y2=y, stroke=_TRACK, stroke_width=2)
        yield element(
            "line", x1=start, x2=end, y1=y, y2=y, stroke=_BAR, stroke_width=dot, stroke_linecap="round"
        )
        yield element("circle", cx=left + (item["rank"] - 1) * step, cy=y, r=dot, fill=_LEADER)
        yield text(
            label,
            x=WIDTH - MARGIN,
            y=layout.baseline(row),
            text_anchor="end",
            font_size=layout.font,
            fill=_MUTED,
        )
