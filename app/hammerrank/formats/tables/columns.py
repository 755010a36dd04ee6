"""A table's columns, with what their headings and their first cells show."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

import numpy as np

from hammerrank.engine.arrays import Floats
from hammerrank.formats.tables.cells import is_missing, is_stamp, value_of
from hammerrank.formats.tables.words import FILLER, is_bookkeeping, may_be_bookkeeping, words_of

_CELLS_TO_JUDGE = 100


@dataclass(frozen=True, eq=False)
class Column:
    index: int
    heading: str
    """As the file has it. In `Lunch [Pizza]`, `title` is Lunch and `label` is Pizza."""
    title: str
    label: str
    cells: tuple[str, ...]
    """From the sample."""
    code: str = ""
    """Qualtrics' own name for the column."""
    part: Callable[[str], str] | None = None
    """For one of two columns that share their cells: takes its own part of a cell."""

    @property
    def name(self) -> str:
        """What messages call the column."""
        return self.code or self.heading or f"column {self.index + 1}"

    @property
    def words(self) -> tuple[str, ...]:
        return words_of(self.heading)

    @cached_property
    def stem(self) -> tuple[str, ...]:
        """The heading's words without any number or single letter."""
        return tuple(word for word in self.words if not word.isdigit() and len(word) > 1)

    def says(self, words: Set[str]) -> bool:
        """Whether the heading has any of these words."""
        return not words.isdisjoint(self.words)

    def is_named(self, words: Set[str]) -> bool:
        """Whether the heading is one of these words, alone or as in `judge_id` or `Judge name`."""
        rest = [word for word in self.words if word not in ("id", "name", "hash")] or self.words
        return len(rest) == 1 and (
            rest[0] in words or rest[0].removesuffix("id").removesuffix("name") in words
        )

    def is_headed(self, words: Set[str], beside: Set[str] = frozenset()) -> bool:
        """Whether the heading has one of `words`, and none that changes its meaning as in `toss winner`."""
        return self.says(words) and set(self.words) <= words | beside | FILLER

    @property
    def is_bookkeeping(self) -> bool:
        return is_bookkeeping(self.heading)

    @property
    def may_be_bookkeeping(self) -> bool:
        return self.is_bookkeeping or may_be_bookkeeping(self.heading)

    @cached_property
    def answers(self) -> Counter[str]:
        return Counter({cell: count for cell, count in Counter(self.cells).items() if not is_missing(cell)})

    @cached_property
    def values(self) -> Floats:
        """Each cell's number, or NaN."""
        known = {cell: value_of(cell) for cell in self.answers}
        return np.array(list(map(known.get, self.cells)), np.float64)

    @cached_property
    def numbers(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @property
    def highest(self) -> float:
        return float(self.numbers.max(initial=0))

    def holds_only(self, values: set[float]) -> bool:
        return len(self.answers) <= len(values) and values.issuperset(map(value_of, self.answers))

    def counts_rows(self, more_than: int) -> bool:
        """Whether the numbers go up by one, except across the gaps in a long table's sample."""
        steps = np.diff(self.numbers)
        return len(self.numbers) > more_than and bool((steps > 0).all() and (steps == 1).mean() >= 0.99)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most cells are numbers. A few words among them are faults to report later."""
        answers = dict(islice(self.answers.items(), _CELLS_TO_JUDGE))
        counts = [count for cell, count in answers.items() if value_of(cell) is not None]
        return bool(counts) and (2 * len(counts) >= len(answers) or 2 * sum(counts) >= sum(answers.values()))

    @property
    def has_stamps(self) -> bool:
        return is_stamp(next((cell for cell in self.cells if not is_missing(cell)), ""))

    @property
    def is_text(self) -> bool:
        has_letters = any(map(str.isalpha, "".join(islice(self.answers, _CELLS_TO_JUDGE))))
        return has_letters and not self.is_numeric and not self.has_stamps


def cut_where_labels_restart(columns: list[Column]) -> list[list[Column]]:
    """Splits the columns of questions over the same items that stand side by side."""
    starts = [index for index, column in enumerate(columns) if column.label == columns[0].label]
    parts = [columns[start:end] for start, end in pairwise([*starts, len(columns)])]
    return parts if all(len(part) > 1 for part in parts) else [columns]


def answers_in(columns: Iterable[Column]) -> set[str]:
    return {cell for column in columns for cell in column.answers}


def rows_of(columns: Sequence[Column], most: int = 1_000) -> list[list[str]]:
    """The answers in these columns, from rows spread over the sample. Rows with none are left out."""
    step = len(columns[0].cells) // most + 1
    rows = zip(*(column.cells[::step] for column in columns), strict=True)
    answers = answers_in(columns)
    return [names for row in rows if (names := [cell for cell in row if cell in answers])]


def share(marks: Iterable[object]) -> float:
    """Of those that are true; 0 if there are none."""
    truths = list(map(bool, marks))
    return sum(truths) / max(len(truths), 1)


def without_repeats(rows: Iterable[Sequence[str]]) -> float:
    """The share of the rows in which no cell comes twice."""
    return share(len(set(row)) == len(row) for row in rows)


def are_adjacent(columns: Sequence[Column]) -> bool:
    indexes = [column.index for column in columns]
    return max(indexes) - min(indexes) < len(indexes)


def overlap(first: Column, second: Column) -> float:
    """The share of the first column's answers that the second has too."""
    shared = sum(count for cell, count in first.answers.items() if cell in second.answers)
    return shared / max(first.answers.total(), 1)


def numbered_alike(columns: Sequence[Column]) -> list[dict[str, Column]]:
    """Those whose headings differ only in a number or a letter, by which they are listed. The most first."""
    runs: dict[tuple[tuple[str, ...], ...], dict[str, Column]] = {}
    for column in columns:
        words = column.words
        for at, word in enumerate(words):
            if word not in column.stem:
                runs.setdefault((words[:at], words[at + 1 :]), {})[word] = column
    return sorted((run for run in runs.values() if len(run) > 1), key=len, reverse=True)


def with_blanks_alike(found: list[Column], columns: Sequence[Column]) -> list[Column]:
    """Adds the blank columns that are numbered like those found, since rows past the sample may fill them."""
    candidates = [column for column in columns if column in found or not column.answers]
    runs = (list(run.values()) for run in numbered_alike(candidates))
    return next((run for run in runs if set(found) <= set(run)), found)
