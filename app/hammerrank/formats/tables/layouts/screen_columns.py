"""Best-worst (MaxDiff) answers as marks, with a column for each item of each screen."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby

import numpy as np

from hammerrank.engine.arrays import Bools
from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.items import NO_ITEM
from hammerrank.formats.option_values import spelled
from hammerrank.formats.phrases import quoted, some_of
from hammerrank.formats.tables.body import Body, Chunk
from hammerrank.formats.tables.cells import as_no_answer, is_missing, value_of
from hammerrank.formats.tables.columns import Column, answers_in, cut_where_labels_restart, rows_of, share
from hammerrank.formats.tables.layout import ANY, SEVERAL, Finder, Layout, Shape
from hammerrank.formats.tables.readers.numbers import BEST_KEY, NEITHER_KEY, WORST_KEY, ordered
from hammerrank.formats.tables.readers.places import item_ids
from hammerrank.formats.tables.recognition.proposal import Proposal, Table
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.words import BEST, WORST, asks_for_best_and_worst, folded, words_of
from hammerrank.formats.ways import Unclear, Way

_PIPED = re.compile(r"\[Field-(.+)\]")
"""Qualtrics' heading for an item whose name is in another column."""
_SIGNS = {-1.0, 0.0, 1.0}
_KEYS = {
    "ranks": {1.0: BEST_KEY, 2.0: WORST_KEY},
    "scores": {2.0: BEST_KEY, 1.0: WORST_KEY},
    "signs": {1.0: BEST_KEY, 0.0: NEITHER_KEY, -1.0: WORST_KEY},
}


def _screens_in(columns: Sequence[Column]) -> list[list[Column]]:
    """Splits columns into screens. One ends where the title changes, or its first item comes again."""
    runs = (list(run) for _, run in groupby(columns, lambda column: column.title))
    return [screen for run in runs for screen in cut_where_labels_restart(run)]


def _worded_pick(cell: str) -> int | None:
    """Reads a pick from a label such as `Most important` or `Worst`."""
    is_best, is_worst = (not words.isdisjoint(words_of(cell)) for words in (BEST, WORST))
    return None if is_best == is_worst else BEST_KEY if is_best else WORST_KEY


def _find(table: Table) -> Iterator[Proposal]:
    marked = [
        c for c in table.columns if c.label and len(c.answers) <= 3 and (c.title or c.holds_only(_SIGNS))
    ]
    questions: dict[tuple[str, ...], list[list[Column]]] = {}
    for screen in _screens_in(marked):
        wording = tuple(word for word in words_of(_question(screen[0])) if not word.isdigit())
        questions.setdefault(wording, []).append(screen)
    for alike in questions.values():
        labels = answers_in(column for screen in alike if _has_two_picks(screen) for column in screen)
        # A screen that few answered in full is still one of them.
        if screens := [one for one in alike if labels and len(one) > 2 and answers_in(one) <= labels]:
            yield from _one_question(table, screens, labels)


def _one_question(table: Table, screens: list[list[Column]], labels: set[str]) -> Iterator[Proposal]:
    picks, shown = list(chain.from_iterable(screens)), _shown(screens, table.header.columns)
    title, is_designed = _question(picks[0]), len(screens) > 1 and bool(shown)
    # A first and a second choice also make two marks in a row.
    is_worded = asks_for_best_and_worst(title) or _are_signs(labels) or _are_worded(labels)
    if table.is_asked_for or is_designed or is_worded:
        voters = [c for c in table.header.columns if c.code.casefold() == "responseid" and len(screens) > 1]
        is_certain = table.is_asked_for or not _zeros_may_be_unshown(picks)
        ways = [Way("all items were shown", {}), Way("a 0 may be one that was not shown", {"no_answer": "0"})]
        yield replace(table.propose(is_certain, title, pick=picks, shown=shown, voter=voters[:1]), ways=ways)


def _question(column: Column) -> str:
    """Without Qualtrics' code for it."""
    return column.title.partition(": ")[2] if column.code else column.title


def _are_signs(labels: set[str]) -> bool:
    return {-1.0, 1.0} <= set(map(value_of, labels)) <= _SIGNS


def _are_worded(labels: set[str]) -> bool:
    picks = set(map(_worded_pick, labels))
    return len(picks) == 2 and None not in picks


def _has_two_picks(screen: list[Column]) -> bool:
    labels = answers_in(screen)
    picks = {label for label in labels if value_of(label) != 0} if _are_signs(labels) else labels
    if len(screen) < 3 or len(picks) != 2:
        return False
    rows = [Counter(cell for cell in row if cell in picks) for row in rows_of(screen)]
    rows = list(filter(None, rows))
    return (
        share(max(row.values()) == 1 for row in rows) >= 0.95 and share(len(row) == 2 for row in rows) >= 0.7
    )


def _zeros_may_be_unshown(picks: list[Column]) -> bool:
    has_blanks = any(column.answers.total() < len(column.cells) for column in picks)
    return not has_blanks and len(picks) >= 6 and any(0 in column.numbers for column in picks)


def is_display_order(column: Column) -> bool:
    """Qualtrics' record of how it shuffled a question, which looks just like a ranking."""
    return bool(
        re.search(r"^DO-[QB]|\d_DO(_|$)", column.code or column.heading)
        or "Display Order" in column.title + column.heading
    )


def _shown(screens: list[list[Column]], columns: Sequence[Column]) -> list[Column]:
    """The columns in which Qualtrics says what each screen showed."""
    by_code, picks = {column.code: column for column in columns if column.code}, [*chain(*screens)]
    stems = [screen[0].code.rpartition("_")[0] for screen in screens]
    for found in (
        [by_code.get(piped[1]) if (piped := _PIPED.search(pick.label)) else None for pick in picks],
        [by_code.get(f"{stem}_DO") or by_code.get(f"DO-Q-{stem}") for stem in stems],
        [by_code.get("_DO_".join(pick.code.rsplit("_", 1))) for pick in picks],
    ):
        if all(found) and picks[0].code:
            return list(filter(None, found))
    return []


def _kind_of_marks(reading: TableReading) -> str | None:
    """`ranks` or `scores`, or None for words. Refuses labels that do not say which is the best."""
    picks = reading.having("pick")
    labels = answers_in(picks)
    if not reading.having("shown") and (piped := [c.label for c in picks if _PIPED.search(c.label)]):
        message = (
            f"The items' names are not in the file, only {some_of(piped, 2)}. Export the embedded data too."
        )
        raise InvalidInput("unknown_layout", message)
    if _are_signs(labels):
        return "scores"
    if reading.options.scale or reading.cells or _are_worded(labels) or len(labels) != 2:
        return "ranks" if reading.options.scale else reading.cells
    one, other = sorted(labels)
    stated = [{"scale": spelled([one, other])}, {"scale": spelled([other, one])}]
    if (value_of(one), value_of(other)) == (1, 2):
        stated = [{"cells": "ranks"}, {"cells": "scores"}]
    ways = [Way(f"{quoted(one)} is the best", stated[0]), Way(f"{quoted(other)} is the best", stated[1])]
    message = "Each screen has a best and a worst, and the file does not say which is which."
    raise Unclear("ambiguous_cells", message, ways)


def _pick(coding: str | None, cell: str) -> float:
    if is_missing(cell):
        return np.nan
    value = value_of(cell)
    key = _worded_pick(cell) if value is None else _KEYS.get(coding or "", {}).get(value)
    if key is None:
        raise Unclear(
            "invalid_cell", f"{quoted(cell)} marks neither the best nor the worst.", [as_no_answer([cell])]
        )
    return key


def _read(body: Body) -> Iterator[Batch]:
    """Reads a vote from each screen. `shown` has each pick's name or position, or a list per screen."""
    reading, collector = body.reading, body.collector
    picks, shown = reading.having("pick"), reading.having("shown")
    screens, beside = _screens_in(picks), dict(zip(picks, shown, strict=False))
    if len(shown) not in (0, len(screens), len(picks)):
        message = (
            f"Give the role shown to a column for each of the {len(screens)} screens, or for each of the "
            f"{len(picks)} picks, and not to {len(shown)}."
        )
        raise InvalidInput("invalid_setting", message)
    is_listed = len(shown) == len(screens)
    has_names = len(shown) == len(picks) and any(column.is_text for column in shown)
    # Screens that all have every item showed some of them, and a blank does not say which.
    is_fixed = len(screens) == 1 or len({tuple(c.label for c in screen) for screen in screens}) > 1
    coding = "signs" if any(-1 in column.numbers for column in picks) else reading.cells
    if not shown and not is_fixed and coding != "signs":
        collector.note(
            "The file does not say which items each screen showed, so only the best and the worst were "
            "compared. Export it with the display order to compare the others too."
        )
    ids = item_ids(collector)
    with collector.at(reading.header.line):
        declared = {column: NO_ITEM if has_names else collector.items.find(column.label) for column in picks}

    def were_shown(chunk: Chunk, screen: list[Column], number: int) -> Bools | bool:
        if is_listed:
            return np.array(chunk.read(_listed_in(screen), [shown[number]], object).ravel().tolist())
        if shown:
            return ~chunk.read(is_missing, [beside[column] for column in screen], np.bool_)
        return is_fixed and coding != "signs"

    def votes_of(number: int, chunk: Chunk) -> Votes:
        screen = screens[number]
        keys = chunk.read(partial(_pick, coding), screen, float)
        keys[np.isnan(keys) & were_shown(chunk, screen, number)] = NEITHER_KEY
        keys[~np.isin(keys, (BEST_KEY, WORST_KEY)).any(axis=1)] = np.nan
        names = [beside[column] for column in screen] if has_names else []
        items = chunk.read(ids, names) if names else np.array([declared[column] for column in screen])
        return ordered(keys, items)

    return body.batches(*(partial(votes_of, number) for number in range(len(screens))), by_one_voter=True)


def _listed_in(screen: list[Column]) -> Callable[[str], list[bool]]:
    """Maps a display order such as `8|11|4`, of names or of the codes' numbers, to the columns shown."""
    numbers = [re.sub(r".*_", "", column.code or column.heading) for column in screen]
    positions = {folded(column.label): at for at, column in enumerate(screen)}
    positions |= {number: at for at, number in enumerate(numbers)}

    def marks(cell: str) -> list[bool]:
        parts = [] if is_missing(cell) else list(map(folded, cell.split("|")))
        if unknown := [part for part in parts if part not in positions]:
            raise InvalidInput("invalid_cell", f"{quoted(unknown[0])} is not among the items of its screen.")
        listed = {positions[part] for part in parts}
        return [at in listed for at in range(len(screen))]

    return marks


LAYOUT = Layout(
    [Shape("each row has a best and a worst among {pick}", pick=SEVERAL, shown=ANY)],
    [Finder(_find, "question")],
    _read,
    {"purpose": "poll"},
    offers_some=True,
    cells=("ranks", "scores"),
    complete=lambda reading: replace(reading, cells=_kind_of_marks(reading)),
    unasked=["weight", "voter"],
)
