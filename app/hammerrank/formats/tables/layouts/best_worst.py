"""Best-worst (MaxDiff) answers as names: the items shown, and the two that were picked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, cycle
from statistics import median

import numpy as np

from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.items import NO_ITEM
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.body import Body, Chunk
from hammerrank.formats.tables.cells import as_no_answer, is_missing
from hammerrank.formats.tables.columns import (
    Column,
    answers_in,
    numbered_alike,
    overlap,
    rows_of,
    share,
    with_blanks_alike,
    without_repeats,
)
from hammerrank.formats.tables.layout import ANY, SOME, Finder, Layout, Shape
from hammerrank.formats.tables.readers.numbers import BEST_KEY, NEITHER_KEY, WORST_KEY, ordered
from hammerrank.formats.tables.readers.places import item_ids, padding_in
from hammerrank.formats.tables.recognition.proposal import Proposal, Table
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.words import BEST, WORST
from hammerrank.formats.ways import Unclear

_OTHER = frozenset({"option", "item", "other", "unchosen", "alternative"})
_ENOUGH_ROWS = 20
_NUMBERS_OF_LETTERS = {letter: str(number) for number, letter in enumerate("abcdefghi", 1)}
_INDEXES = frozenset({*_NUMBERS_OF_LETTERS, *_NUMBERS_OF_LETTERS.values()})


def _find(table: Table) -> list[Proposal]:
    pairs = _pairs_headed_alike(table.columns)
    if len(screens := [pair for words, pair in pairs.items() if any(map(str.isdigit, words))]) > 1:
        return _several_screens(table, screens)
    bests, worsts = (_picks(table.columns, words) for words in (BEST, WORST))
    if len(bests) == len(worsts) == 1 and bests != worsts:
        return _one_screen(table, bests + worsts)
    # The same items may be judged in several respects, as under `taste_best` and `size_best`.
    without_picks = replace(table, columns=_others(table.columns, bests + worsts))
    found = (_one_screen(without_picks, list(pair), " ".join(words)) for words, pair in pairs.items())
    return list(chain.from_iterable(found))


def _one_screen(table: Table, picks: list[Column], title: str = "") -> list[Proposal]:
    others = _others(table.columns, picks)
    pooled = [
        c for c in others if c.is_text and any(overlap(c, one) + overlap(one, c) > 0.2 for one in picks)
    ]
    alike = [list(run.values()) for run in numbered_alike(others)]
    for shown in [*alike[:3], pooled, others]:
        if len(shown) > 1 and (cells := _picks_are(shown, picks)):
            if cells == "others" and not all(c.is_headed(_OTHER, _INDEXES) for c in shown):
                continue
            is_evident = shown in alike or (cells == "names" and all(c.is_text for c in shown))
            is_certain = table.is_asked_for or is_evident
            slots = with_blanks_alike(shown, table.header.columns)
            return [table.propose(is_certain, title, shown=slots, best=picks[:1], worst=picks[1:])]
    return []


def _others(columns: Sequence[Column], picks: list[Column]) -> list[Column]:
    return [c for c in columns if c not in picks and c.answers and not c.is_bookkeeping]


def _pairs_headed_alike(columns: Sequence[Column]) -> dict[tuple[str, ...], tuple[Column, Column]]:
    """Returns each best and worst, such as `B1` and `W1`, by the other words of their headings."""
    answered = [column for column in columns if column.answers]
    bests, worsts = (
        {tuple(word for word in c.words if word not in words): c for c in answered if c.says(words)}
        for words in (BEST | {"b"}, WORST | {"w"})
    )
    return {key: (bests[key], worsts[key]) for key in bests if key in worsts}


def _several_screens(table: Table, screens: list[tuple[Column, Column]]) -> list[Proposal]:
    picks = [column for screen in screens for column in screen]
    offers, items = list(map(answers_in, screens)), answers_in(picks)
    rows = [row for screen in screens for row in rows_of(screen)]
    recur = sum(map(len, offers)) >= 1.5 * len(items)
    if not (recur and all(map(_may_name_items, picks)) and len(items) > 2 and without_repeats(rows) >= 0.98):
        return []
    alike = [column for column in _others(table.columns, picks) if column.is_text == picks[0].is_text]
    shown = [column for column in alike if share(cell in items for cell in column.answers) > 0.5]
    size, has_shown = len(shown) // len(screens), _show_each_screen(shown, screens)
    roles = dict.fromkeys(shown if has_shown else [], "shown") | dict(zip(picks, cycle(("best", "worst"))))
    # Positions on a screen would be the same few on every screen.
    are_items = len(rows) >= _ENOUGH_ROWS * len(screens) and median(map(len, offers)) <= 0.75 * len(items)
    is_certain = table.is_asked_for or has_shown or (are_items and size < 2)
    return [Proposal(TableReading(table.header, roles), is_certain)]


def _may_name_items(column: Column) -> bool:
    return column.is_text or not (column.numbers % 1).any()


def _show_each_screen(shown: list[Column], screens: list[tuple[Column, Column]]) -> bool:
    size = len(shown) // len(screens)
    fits = size > 1 and len(shown) == size * len(screens)
    return fits and all(
        _picks_are(shown[at * size : (at + 1) * size], screen) == "names" for at, screen in enumerate(screens)
    )


def _picks(columns: Sequence[Column], words: frozenset[str]) -> list[Column]:
    """Without a column that only repeats the prompt."""
    worded = [column for column in columns if column.answers and column.says(words)]
    return [column for column in worded if len(column.answers) > 1] or worded


def _picks_are(shown: Sequence[Column], picks: Sequence[Column]) -> str | None:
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
    positions = [str(number) for number in range(1, len(shown) + 1)]
    if all(_position(cell) in positions for pick in picks for cell in pick.answers):
        return "positions"
    return "others" if not found and all(column.is_text for column in (*shown, *picks)) else None


def _position(cell: str) -> str:
    """Returns the number that a letter stands for, or else the cell."""
    return _NUMBERS_OF_LETTERS.get(_folded(cell), _folded(cell))


def _folded(cell: str) -> str:
    return cell.strip().casefold()


def _complete(reading: TableReading) -> TableReading:
    shown, picks = _screens(reading)[0]
    return replace(reading, cells=reading.cells or (_picks_are(shown, picks) if shown else None) or "names")


def _screens(reading: TableReading) -> list[tuple[list[Column], list[Column]]]:
    """Returns each screen's share of the columns shown, and its best and worst."""
    shown, bests, worsts = map(reading.having, ("shown", "best", "worst"))
    size, spare = divmod(len(shown), len(bests))
    if len(bests) != len(worsts) or spare or size == 1:
        message = "Each screen needs a best, a worst, and as many shown as the others: none, or at least two."
        raise InvalidInput("invalid_setting", message)
    return [(shown[at * size : (at + 1) * size], [best, worsts[at]]) for at, best in enumerate(bests)]


def _read(body: Body) -> Iterator[Batch]:
    reading, readers = body.reading, []
    if not reading.having("shown"):
        if reading.cells == "positions":
            message = "Positions name no item without the columns of the items shown."
            raise InvalidInput("invalid_setting", message)
        body.collector.note(
            "No column says which items were shown, so only the best and the worst were compared."
        )
    for shown, picks in _screens(reading):
        offered = picks + shown if reading.cells == "others" or not shown else shown
        ids = item_ids(body.collector, padding_in(offered))
        readers.append(partial(_votes_of, offered, picks, ids, reading.cells == "positions"))
    return body.batches(*readers, by_one_voter=True)


def _votes_of(
    shown: list[Column], picks: list[Column], ids: Lookup[int], are_positions: bool, chunk: Chunk
) -> Votes:
    items, rows = chunk.read(ids, shown), np.arange(len(chunk.rows))
    if are_positions:
        offered, spelling = np.array([[str(at + 1) for at in range(len(shown))]], object), _position
    else:
        offered, spelling = chunk.read(_folded, shown, object), _folded
    keys, has_a_pick = np.where(items == NO_ITEM, np.nan, NEITHER_KEY), np.zeros(len(rows), np.bool_)
    for key, pick in zip((BEST_KEY, WORST_KEY), picks, strict=True):
        answers = chunk.read(spelling, [pick], object)
        matches = offered == answers
        is_shown, at = matches.any(axis=1), matches.argmax(axis=1)
        is_found = is_shown & (keys[rows, at] == NEITHER_KEY)
        if len(faults := rows[~is_found & ~chunk.read(is_missing, [pick], bool).ravel()]):
            row = faults[0]
            answer, problem = answers[row, 0], "is both" if is_shown[row] else "is not"
            message = f"The best and the worst are two of the items shown, and {quoted(answer)} {problem}."
            error = Unclear("invalid_cell", message, [as_no_answer([answer])])
            raise chunk.collector.located(error, chunk.lines[row])
        keys[rows[is_found], at[is_found]] = key
        has_a_pick |= is_found
    keys[~has_a_pick] = np.nan
    return ordered(keys, items)


LAYOUT = Layout(
    [Shape("{best} and {worst} pick the best and the worst item", shown=ANY, best=SOME, worst=SOME)],
    [Finder(_find)],
    _read,
    {"purpose": "poll"},
    offers_some=True,
    cells=("names", "positions", "others"),
    complete=_complete,
    unasked=["weight", "voter"],
)
