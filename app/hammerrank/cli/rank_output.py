"""What `rank` prints: one line, a table, or JSON."""

import json
import shutil
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from hammerrank.formats.phrases import count_of
from hammerrank.formats.tally import Outcome

if TYPE_CHECKING:
    from hammerrank.reports.groups import GroupsReport
    from hammerrank.reports.side_by_side import SideBySide

_DIFFERENCES_SHOWN = 3
_PIPED_WIDTH = 120


def print_outcome(outcome: Outcome, question: str, *, as_json: bool, as_table: bool) -> None:
    if as_json:
        print(json.dumps(_document(outcome, question), ensure_ascii=False, indent=2))
        return
    if as_table:
        print(outcome.verdict()["sentence"], end="\n\n")
    print("\n".join(_table(outcome)) if as_table else "\t".join(outcome.named(outcome.ranking.order)))
    if outcome.score:
        score = outcome.score.average
        if not as_table:
            print("" if score is None else score)
        elif score is not None:
            print(f"\nKendall score: {score:.4f}")
    if outcome.groups:
        print(*_group_lines(outcome.groups), sep="\n")
    for table in outcome.side_by_side():
        print(*_side_by_side_lines(table), sep="\n")


def _document(outcome: Outcome, question: str) -> dict[str, Any]:
    document: dict[str, Any] = {"question": question, "revision": 0, **outcome.report()}
    document["verdict"] = outcome.verdict()
    if outcome.score:
        document["average_kendall_distance"] = outcome.score.average
        document["votes_scored"] = outcome.score.votes_scored
    if outcome.confidence:
        document["confidence"] = outcome.confidence
    if outcome.groups:
        document["groups"] = outcome.groups
    if outcome.subset:
        document["subset"] = outcome.subset.as_query()
    if outcome.segments:
        document["segments"] = outcome.segments
    if outcome.trend:
        document["trend"] = outcome.trend
    return document


def _table(outcome: Outcome) -> Iterator[str]:
    from hammerrank.reports.ranking import set_numbers

    report = outcome.report()
    rows, sets = report["ranking"], set_numbers(report)
    columns = {
        "Rank": [str(row["rank"]) for row in rows],
        "Item": [row["item"] for row in rows],
        "Votes": [f"{row['votes']:,}" for row in rows],
        "Win rate": [f"{row['win_rate']:.1%}" for row in rows],
    }
    if any(row["score"] is not None for row in rows):
        columns["Score"] = [f"{row['score']:.4g}" for row in rows]
    if rows and "elo" in rows[0]:
        columns["Elo"] = [f"{row['elo']:.0f}" for row in rows]
    if sets:
        columns["Set"] = [str(sets[row["item"]]) for row in rows]
    if outcome.confidence:
        sure = outcome.confidence["ranking"]
        spans = ["-".join(map(str, dict.fromkeys(row["rank_interval"]))) for row in sure]
        columns[f"Ranks ({outcome.confidence['level']:.0%})"] = spans
        columns["Chance of first"] = [f"{row['chance_first']:.0%}" for row in sure]
    aligned = [_aligned([heading, *cells], left=heading == "Item") for heading, cells in columns.items()]
    return map("  ".join, zip(*aligned, strict=True))


def _side_by_side_lines(table: "SideBySide") -> Iterator[str]:
    """Columns that do not fit the terminal go into further blocks."""
    labels = _aligned(table.labels, left=True)
    room = shutil.get_terminal_size((_PIPED_WIDTH, 0)).columns - _terminal_width(labels[0])
    blocks: list[list[list[str]]] = []
    left = 0
    for column in (_aligned(cells, left=True) for cells in table.columns):
        if (width := _terminal_width(column[0]) + 2) > left:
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
    widths = list(map(_terminal_width, cells))
    widest = max(widths)
    gaps = [" " * (widest - width) for width in widths]
    return [cell + gap if left else gap + cell for cell, gap in zip(cells, gaps, strict=True)]


def _terminal_width(text: str) -> int:
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


def _group_lines(report: "GroupsReport") -> Iterator[str]:
    if report["message"]:
        yield f"\n{report['message']}"
    for group in report["groups"]:
        yield f"\nGroup {group['number']}: {group['share']:.0%}, {count_of(group['votes'], 'vote')}"
        yield "\t".join(row["item"] for row in group["ranking"])
        for pair in group["differences"][:_DIFFERENCES_SHOWN]:
            shares = f"{pair['in_group']:.0%} here, {pair['in_rest']:.0%} elsewhere"
            yield f"  {pair['above']} over {pair['below']}: {shares}"
