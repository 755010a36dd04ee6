"""Whether rows of numbers are rankings, and which way they run."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hammerrank.engine.arrays import Bools, Floats
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.cells import is_worded_as_rank, is_worded_as_score, value_of
from hammerrank.formats.tables.columns import Column, answers_in
from hammerrank.formats.tables.words import BEST, WORST, asks_for_best_and_worst, words_of

_ROWS_TO_JUDGE, _FEW_ROWS = 500, 10
_IS = "being|is|as|for|meaning|means"
_WORST_FIRST = r"\b(least|worst|lowest)\b[\w ]{0,30}\bto (the |your )?(most|best|highest)\b"
_HIGH_WINS = re.compile(
    rf"\b1\b\W*({_IS})?\W*(the |your )?(least|lowest|worst|last)\b"
    rf"|\b([2-9]|\d\d) ?(=|:|\(|{_IS}) ?(the |your )?(most|best|highest|top|favou?rite)\b"
    rf"|{_WORST_FIRST}|\b(give|award|assign|allocate|distribute)\b[\w ]{{0,20}}\b(points|stars)\b"
)
_LEGEND = re.compile(r"(?<![\w.])([1-9]\d?) ?= ?([^\W\d][^\d,;()]*)")
_TOP = BEST | {"besten", "top", "highest", "first", "favourite", "favorite", "wichtigsten", "más", "plus"}
_BOTTOM = WORST | {"schlechtesten", "wenigsten", "bottom", "lowest", "last", "menos", "moins"}


@dataclass(frozen=True, eq=False)
class Grid:
    values: Floats
    """A row for each would-be vote, with NaN for no answer."""
    items: int

    @classmethod
    def of(cls, columns: Sequence[Column]) -> Self:
        values = np.column_stack([column.values for column in columns])
        values = values[~np.isnan(values).all(axis=1)]
        return cls(values[:: len(values) // _ROWS_TO_JUDGE + 1], len(columns))

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[float] | Floats], items: int) -> Self:
        """Makes a grid of votes that have different lengths."""
        values = np.full((len(rows), max([2, *map(len, rows)])), np.nan)
        for index, row in enumerate(rows):
            values[index, : len(row)] = row
        return cls(values, max(items, values.shape[1]))

    @cached_property
    def rows(self) -> Floats:
        """Those that compare items, each sorted, with NaN last."""
        rows: Floats = np.sort(self.values[(~np.isnan(self.values)).sum(axis=1) > 1], axis=1)
        return rows

    @cached_property
    def numbers(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @cached_property
    def _highest(self) -> Floats:
        highest: Floats = np.fmax.reduce(self.rows, axis=1, keepdims=True)
        return highest

    def perfect(self) -> Bools:
        """For each row, whether it is 1, 2, 3 and so on."""
        return _all((self.rows == np.arange(1, self.rows.shape[1] + 1)) | np.isnan(self.rows))

    def strict(self) -> Bools:
        """Whether it has one 1, and no tie but in last place, where forms put what was left unranked."""
        rows, highest = self.rows, self._highest
        is_tied = (rows[:, 1:] == rows[:, :-1]) & (rows[:, 1:] < highest)
        return _all(~is_tied & (rows[:, :1] == 1) & (rows[:, 1:2] > 1))

    def orderly(self) -> Bools:
        """Whether it counts up from 1, with ties as 1, 1, 2 or 1, 1, 3."""
        before, after = self.rows[:, :-1], self.rows[:, 1:]
        is_next = (after - before <= 1) | (after == np.arange(2, after.shape[1] + 2)) | (after == self.items)
        return _all((is_next | np.isnan(after)) & (self.rows[:, :1] == 1))

    def share(self, test: Callable[["Grid"], Bools]) -> float:
        return float(test(self).mean()) if len(self.rows) else 0

    def has_ranks(self, is_asked: bool = False) -> bool:
        """Ratings also run from 1 up, so rows must be rankings more often than chance would make them."""
        if not len(self.rows):
            return is_asked and bool(len(self.numbers)) and bool((self.numbers == 1).all())
        if np.isin(self.numbers, np.arange(1, self.items + 1)).mean() < 0.9:
            return False
        strict, orderly = self.share(Grid.strict), self.share(Grid.orderly)
        if strict >= 0.9 or (is_asked and strict >= 0.25):
            return True
        if len(self.rows) < _FEW_ROWS:
            enough = 0.5 if self.items > 4 else 0.75  # the more items, the less likely by chance
            return strict >= enough or (strict > 0 and orderly == 1 and self.items > 2)
        if self.items < 3:
            return strict >= 0.75 and orderly >= 0.95
        return (strict >= 0.25 and self._beats_chance(Grid.strict)) or (
            orderly >= 0.95 and strict > 0 and self._beats_chance(Grid.orderly)
        )

    def _beats_chance(self, test: Callable[["Grid"], Bools]) -> bool:
        """Chance is the same columns, each shifted against the others."""
        count, width = self.values.shape
        shifts = np.arange(width) * max(count // width, 1)
        mixed = np.take_along_axis(self.values, (np.arange(count)[:, None] + shifts) % count, axis=0)
        chance, rows = Grid(mixed, self.items).share(test), len(self.rows)
        spread = np.sqrt(max(chance * (1 - chance), 1 / rows) / rows)
        return bool(self.share(test) - chance > max(0.15, 3 * spread))

    def is_on_one_scale(self, is_in_a_form: bool) -> bool:
        """Whether the numbers are like ratings or shared-out points, and unlike codes or measures."""
        numbers, top = self.numbers, self.numbers.max()
        if numbers.min() < 0 or len(set(numbers.tolist())) < 3:
            return False
        is_coarse = top <= max(10, self.items) and not (numbers % 0.5).any()
        if is_in_a_form or len(self.rows) < _FEW_ROWS:
            return bool(is_coarse or (np.nansum(self.rows, axis=1) == 100).all())
        reach_the_top = (np.fmax.reduce(self.values) >= 0.8 * top).mean() > 2 / 3
        steps = np.diff(self.values, axis=0)
        has_a_counter = ((steps >= 0).all(axis=0) & steps.any(axis=0)).any()
        differ = (self.rows[:, :1] < self._highest).mean() >= 0.5
        return bool(is_coarse and reach_the_top and differ and not has_a_counter)

    def without_unranked_zeros(self) -> "Grid":
        """If rows of many lengths count up from 1 beside their zeros. Points count down from the top."""
        if len(self.rows) < _FEW_ROWS or not (self.numbers == 0).any():
            return self
        ranked = Grid(np.where(self.values == 0, np.nan, self.values), self.items)
        lengths, is_perfect = (~np.isnan(ranked.rows)).sum(axis=1), ranked.perfect()
        is_short = lengths < lengths.max(initial=0)
        is_evident = (
            is_short.sum() >= max(3, len(lengths) / 10)
            and min(is_perfect.mean(), is_perfect[is_short].mean()) >= 0.9
            and not np.isnan(self.values).any()  # a form has one way to say unranked
        )
        return ranked if is_evident else self

    def starts_at_zero(self) -> bool:
        """Otherwise a 0 among ranks is a form's way to say unranked."""
        rows = self.rows
        fits = len(rows) and (rows[:, 0] == 0).all() and (self._highest < self.items).all()
        return bool(fits and (rows[:, 1] > 0).mean() > 0.5)

    def why_high_may_win(self) -> str | None:
        rows = self.rows
        if (self.numbers == 0).any():
            return "a 0 appears"
        if not len(rows):
            return None if (self.numbers == 1).all() else "no row compares two items"
        varied = rows[rows[:, 0] < self._highest[:, 0]]
        at_one = int((varied[:, 1] == 1).sum())
        at_last = int(((varied == np.fmax.reduce(varied, axis=1, keepdims=True)).sum(axis=1) > 1).sum())
        if at_one >= max(2, 0.1 * len(varied)) and at_one > 1.5 * at_last:
            return "ties pile up at 1, where unranked items would be if the highest number won"
        partial = self.values[np.isnan(self.values).any(axis=1)]
        has_first, has_last = ((partial == place).any(axis=1).sum() for place in (1, self.items))
        if has_last >= 3 and has_last > 2 * has_first:
            return "the rows that leave items out have the highest number, and no 1"
        return "most rows have no 1" if (rows[:, 0] == 1).mean() < 0.5 else None


def _all(marks: Bools) -> Bools:
    return np.asarray(marks.all(axis=1))


def are_worded_as_ranks(columns: Sequence[Column]) -> bool:
    answers = answers_in(columns)
    numbers = (cell for cell in answers if value_of(cell) is not None)
    return bool(answers) and all(map(is_worded_as_rank, numbers))


def says_worst_first(title: str) -> str | None:
    found = re.search(_WORST_FIRST, title.casefold())
    return found[0] if found else None


def has_only_two_picks(grid: Grid, title: str) -> bool:
    """Whether 1 and 2 may be codes for a best and a worst."""
    return asks_for_best_and_worst(title) and bool(grid.items > 2 == grid.numbers.max(initial=0))


def _doubtful_legend(title: str) -> str | None:
    """Returns a legend such as `5 = am besten`, in any language, unless known words put 1 at the top."""
    legends = {
        found[0].strip(): (found[1] == "1", set(words_of(found[2]))) for found in _LEGEND.finditer(title)
    }
    if any(words & (_TOP if is_one else _BOTTOM) for is_one, words in legends.values()):
        return None
    return next((text for text, (is_one, words) in legends.items() if not is_one or words & _BOTTOM), None)


def why_not_ranks(grid: Grid, columns: Sequence[Column], title: str, is_asked: bool) -> str | None:
    """A reason to doubt that 1 is best."""
    answers = (cell for column in columns for cell in column.answers if not cell.isdigit())
    if worded := next((cell for cell in answers if value_of(cell) and is_worded_as_score(cell)), None):
        return f"a cell says {quoted(worded)}"
    if found := _HIGH_WINS.search(title.casefold()):
        return f"the question says {quoted(found[0])}"
    if legend := _doubtful_legend(title):
        return f"the question says {quoted(legend)}"
    if has_only_two_picks(grid, title):
        return "the question asks for a best and a worst, and does not say which is 1"
    if not len(grid.numbers) or are_worded_as_ranks(columns):
        return None
    if reason := grid.why_high_may_win():
        return reason
    return None if not len(grid.rows) or grid.has_ranks(is_asked) else "few rows are rankings"
