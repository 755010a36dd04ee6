"""The tables that `rank` prints, aligned for a terminal."""

import shutil
from collections.abc import Iterator
from typing import Any

from hammerrank.analysis.confidence import ConfidenceReport
from hammerrank.analysis.groups import GroupsReport
from hammerrank.analysis.judges import judges
from hammerrank.analysis.panel import agreement_sentence
from hammerrank.analysis.ranking import set_numbers
from hammerrank.analysis.side_by_side import SideBySide, segments_side_by_side, trend_side_by_side
from hammerrank.analysis.source import VoteSource
from hammerrank.analysis.standings import Standings
from hammerrank.analysis.summary import SummaryReport
from hammerrank.analysis.summary_table import figures_shown, summary_sentences
from hammerrank.cli.rank_rounds import rounds_table
from hammerrank.formats.phrases import count_of

_PIPED_WIDTH = 120
_DIFFERENCES_SHOWN = 3
_JUDGES_SHOWN = 10


def print_table(source: VoteSource, standings: Standings, score: float | None) -> None:
    print(standings.verdict["sentence"], *summary_sentences(standings.summary), sep="\n")
    for effect in standings.controls:
        print(effect["sentence"])
    for name, reason in standings.line.passed_over.items():
        if reason:
            print(f"Why {name} is passed over: {reason}")
    if standings.count and standings.count["rounds"]:
        print(*side_by_side_lines(rounds_table(standings.count)), sep="\n")
    elif not standings.is_proportional:
        print("", *_ranking_lines(standings), *_figures_lines(standings.summary), sep="\n")
    if "judges" in source.traits.shows and standings.confidence:
        print("", agreement_sentence(source), *_judges_lines(source), sep="\n")
    if score is not None:
        print(f"\nKendall score: {score:.4f}")


def print_parts(found: dict[str, Any]) -> None:
    """Prints the groups, the segments and the trend, where `found` has them."""
    if "groups" in found:
        print(*_group_lines(found["groups"]), sep="\n")
    if "segments" in found:
        print(*side_by_side_lines(segments_side_by_side(found["segments"])), sep="\n")
    if "trend" in found:
        print(*side_by_side_lines(trend_side_by_side(found["trend"])), sep="\n")


def _group_lines(report: GroupsReport) -> Iterator[str]:
    if report["message"]:
        yield f"\n{report['message']}"
    for group in report["groups"]:
        yield f"\nGroup {group['number']}: {group['share']:.0%}, {count_of(group['votes'], 'vote')}"
        yield "\t".join(row["item"] for row in group["ranking"])
        for pair in group["differences"][:_DIFFERENCES_SHOWN]:
            shares = f"{pair['in_group']:.0%} here, {pair['in_rest']:.0%} elsewhere"
            yield f"  {pair['above']} over {pair['below']}: {shares}"


def _ranking_lines(standings: Standings) -> Iterator[str]:
    columns = _ranking_columns(standings)
    items = columns["Item"]
    if standings.has_line:
        columns["Outcome"] = [standings.outcomes.get(item, "").replace("_", " ") for item in items]
    heading, *lines = _table_lines(columns, left="Item")
    yield heading
    for item, line in zip(items, lines, strict=True):
        yield line
        if item == standings.last_above_line:
            yield "-" * _width(heading)


def _ranking_columns(standings: Standings) -> dict[str, list[str]]:
    report = standings.ranking
    rows, sets = report["ranking"], set_numbers(report)
    columns = {
        "Rank": [str(row["rank"]) for row in rows],
        "Item": [row["item"] for row in rows],
        "Votes": [f"{row['votes']:,}" for row in rows],
    }
    if not standings.controls:  # a win rate allows for nothing, so it would contradict the scores
        columns["Win rate"] = [f"{row['win_rate']:.1%}" for row in rows]
    if any(row["score"] is not None for row in rows):
        columns["Score"] = [f"{row['score']:.4g}" for row in rows]
    if standings.shows_elo:
        columns["Elo"] = [f"{row['elo']:.0f}" for row in rows]
    if standings.confidence and standings.has_strengths:
        columns |= _score_intervals(standings.confidence, standings.shows_elo)
    if standings.verdict["head_to_head"]:
        links = standings.verdict["head_to_head"]
        columns["Against the next"] = [*(f"{link['wins']:,}-{link['losses']:,}" for link in links), ""]
    if sets:
        columns["Set"] = [str(sets[row["item"]]) for row in rows]
    if standings.confidence:
        sure = standings.confidence["ranking"]
        spans = ["-".join(map(str, dict.fromkeys(row["rank_interval"]))) for row in sure]
        columns[f"Ranks ({standings.confidence['level']:.0%})"] = spans
        columns["Chance of first"] = [f"{row['chance_first']:.0%}" for row in sure]
    return columns


def _figures_lines(summary: SummaryReport | None) -> Iterator[str]:
    if summary and (figures := figures_shown(summary)):
        columns = {"Item": [row["item"] for row in summary["items"]]}
        columns |= {figure.heading: list(map(figure.cell, summary["items"])) for figure in figures}
        yield ""
        yield from _table_lines(columns, left="Item")


def _judges_lines(source: VoteSource) -> Iterator[str]:
    report = judges(source, limit=_JUDGES_SHOWN)
    if report["voters"] < 2:
        return
    rows = report["judges"]
    columns = {
        "Judge": [row["voter"] for row in rows],
        "Votes": [f"{row['votes']:,}" for row in rows],
        "Agreement": ["-" if row["agreement"] is None else f"{row['agreement']:.0%}" for row in rows],
    }
    yield from ("", *_table_lines(columns, left="Judge"))
    if len(rows) < report["voters"]:
        yield f"These are the {len(rows):,} with the strongest evidence of disagreeing."


def _score_intervals(confidence: ConfidenceReport, in_elo: bool) -> dict[str, list[str]]:
    cells = []
    for row in confidence["ranking"]:
        ends, style = (row["elo_interval"], ".0f") if in_elo else (row["score_interval"], ".2f")
        cells.append(" to ".join(format(end, style) for end in ends or ()))
    return {f"{'Elo' if in_elo else 'Score'} ({confidence['level']:.0%})": cells}


def _table_lines(columns: dict[str, list[str]], left: str) -> Iterator[str]:
    """`left` is the heading of the column of names. The others hold figures."""
    aligned = [_aligned([heading, *cells], left=heading == left) for heading, cells in columns.items()]
    return ("  ".join(row).rstrip() for row in zip(*aligned, strict=True))


def side_by_side_lines(table: SideBySide) -> Iterator[str]:
    """Columns that do not fit the terminal go into further blocks."""
    labels = _aligned(table.labels, left=True)
    room = shutil.get_terminal_size((_PIPED_WIDTH, 0)).columns - _width(labels[0])
    blocks: list[list[list[str]]] = []
    left = 0
    for column in (_aligned(cells, left=True) for cells in table.columns):
        if (width := _width(column[0]) + 2) > left:
            blocks.append([])
            left = room
        blocks[-1].append(column)
        left -= width
    yield from ("", *table.findings)
    for block in blocks:
        yield ""
        yield from ("  ".join(row).rstrip() for row in zip(labels, *block, strict=True))
    yield from ("", *table.footnotes)
    if table.has_dashes:
        yield "A dash means too few votes there; --min-votes 0 ranks all that were compared."


def _aligned(cells: list[str], left: bool) -> list[str]:
    widest = max(map(_width, cells))
    gaps = [" " * (widest - _width(cell)) for cell in cells]
    return [cell + gap if left else gap + cell for cell, gap in zip(cells, gaps, strict=True)]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    import wcwidth  # loading it takes a tenth of a short run

    return wcwidth.width(text)
