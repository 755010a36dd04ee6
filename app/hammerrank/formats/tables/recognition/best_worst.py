"""Finds best-worst (MaxDiff) answers: the items shown, and the two that were picked."""

from collections.abc import Sequence

from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header
from hammerrank.formats.tables.recognition.proposal import Proposal, only_if, overlap, share, without_repeats
from hammerrank.formats.tables.recognition.slots import numbered_alike
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.words import BEST, WORST, is_bookkeeping, is_headed

_OTHER = frozenset({"option", "item", "other", "unchosen", "alternative"})
_INDEXES = frozenset("123456789abcdefghi")


def find_best_worst(header: Header, columns: Sequence[Column], forced: bool) -> list[Proposal]:
    bests, worsts = (_picks(columns, words) for words in (BEST, WORST))
    if len(bests) != 1 or len(worsts) != 1 or bests == worsts:
        return []
    picks = bests + worsts
    others = [c for c in columns if c not in picks and c.answers and not is_bookkeeping(c.heading)]
    pooled = [
        c for c in others if c.is_text and any(overlap(c, pick) + overlap(pick, c) > 0.2 for pick in picks)
    ]
    alike = [list(run.values()) for run in numbered_alike(others)]
    for shown in [*alike[:3], pooled, others]:
        if len(shown) > 1 and (cells := picks_are(shown, picks)):
            reading = TableReading.of(header, shown=shown, best=bests, worst=worsts)
            if cells == "others" and not all(is_headed(c.heading, _OTHER, _INDEXES) for c in shown):
                continue
            is_certain = forced or shown in alike or (cells == "names" and all(c.is_text for c in shown))
            return [only_if("each row picks the best and the worst of the items shown", reading, is_certain)]
    return []


def _picks(columns: Sequence[Column], words: frozenset[str]) -> list[Column]:
    """Without a column that only repeats the prompt."""
    worded = [column for column in columns if column.answers and column.says(words)]
    return [column for column in worded if len(column.answers) > 1] or worded


def picks_are(shown: Sequence[Column], picks: Sequence[Column]) -> str | None:
    """`names` or `positions` among the columns shown, or `others` if those hold only what was not picked."""
    rows = list(zip(*(map(str.casefold, column.cells) for column in shown), strict=True))
    if without_repeats([*filter(None, row)] for row in rows) < 0.9:
        return None
    found = share(
        cell.casefold() in row
        for pick in picks
        for cell, row in zip(pick.cells, rows, strict=True)
        if cell in pick.answers
    )
    if found >= 0.9:
        return "names"
    if not found and all(column.is_text for column in (*shown, *picks)):
        return "others"
    positions = {str(number) for number in range(1, len(shown) + 1)}
    return "positions" if all(positions.issuperset(pick.answers) for pick in picks) else None
