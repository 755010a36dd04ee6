"""A run of a table's rows, from which whole columns are read at once."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, count
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from hammerrank.engine.arrays import Bools, Ints
from hammerrank.errors import InvalidInput

H = TypeVar("H", bound=Hashable)
T = TypeVar("T")
NumberedRow = tuple[int, list[str]]

_ROWS_PER_LISTING = 1_000
_ROWS_PER_BLOCK = 4_000


class Cells(NamedTuple):
    """Distinct texts with a code for each cell, so that each text is made and interpreted about once."""

    texts: list[str]
    """In the order in which they first come. One may be here twice."""
    codes: Ints
    """For each cell, row after row, where it is in `texts`."""

    def listed(self) -> list[str]:
        cells: list[str] = np.array(self.texts, object)[self.codes].tolist()
        return cells


class Spans(NamedTuple):
    """Where each cell of a column lies in some UTF-8."""

    data: NDArray[np.uint8]
    starts: Ints
    lengths: Ints


def first_of_each(keys: Ints, limit: int) -> Ints:
    """Returns for each key, which is below `limit`, the position of the first that equals it."""
    firsts = np.full(limit, len(keys))
    np.minimum.at(firsts, keys, np.arange(len(keys)))
    return firsts.take(keys)


def numbered_in_order(firsts: Ints) -> tuple[Ints, Ints]:
    """Takes what `first_of_each` gives. Returns the first positions, and each key's number among them."""
    distinct = np.flatnonzero(firsts == np.arange(len(firsts)))
    numbers = np.empty_like(firsts)
    numbers[distinct] = np.arange(len(distinct))
    return distinct, numbers.take(firsts)


def coded(values: Iterable[H], size: int = -1) -> tuple[list[H], Ints]:
    """Returns the distinct values, and where each value is among them."""
    numbers: dict[H, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(numbers.__getitem__, values), np.int64, size)
    return list(numbers), codes


@dataclass(frozen=True, eq=False)
class Rows(ABC):
    lines: Ints
    """What messages call each row."""
    widths: Ints
    """How many cells each has."""
    positions: Ints
    """Where each is in what holds the cells."""

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Ints | slice) -> Self:
        return replace(self, lines=self.lines[rows], widths=self.widths[rows], positions=self.positions[rows])

    def where(self, chosen: Bools) -> Self:
        return self if chosen.all() else self.take(np.flatnonzero(chosen))

    def after(self, line: int) -> Self:
        return self.take(slice(self.lines.searchsorted(line, "right"), None))

    def cut(self, size: int) -> Iterator[Self]:
        return (self.take(slice(start, start + size)) for start in range(0, len(self), size))

    def numbered(self) -> Iterator[NumberedRow]:
        """Yields the rows one by one, which is far slower than `cells`."""
        for part in self.cut(_ROWS_PER_LISTING):
            yield from zip(part.lines.tolist(), part.listed(), strict=True)

    def test(self, column: int, holds: Callable[[str], bool]) -> Bools:
        texts, codes = self.cells([column])
        return np.fromiter(map(holds, texts), np.bool_, len(texts))[codes]

    def spans(self, column: int) -> Spans | None:
        """Returns the column's cells as bytes, if they are at hand in that form."""
        return None

    @abstractmethod
    def cells(self, columns: Sequence[int]) -> Cells:
        """Returns these columns' cells, with blanks past the end of a short row."""

    @abstractmethod
    def listed(self) -> list[list[str]]:
        """Every cell of each row."""


@dataclass(frozen=True, eq=False)
class ListedRows(Rows):
    """Rows of a table that is parsed row by row, as a workbook and JSON are."""

    row_at: Callable[[int], list[str]]

    @classmethod
    def on_demand(cls, lines: Sequence[int], width: int, row_at: Callable[[int], list[str]]) -> Self:
        """Makes a row only when it is read, since the sample passes over most."""
        positions = np.arange(len(lines))
        return cls(np.array(lines, np.int64), np.full_like(positions, width), positions, cache(row_at))

    @classmethod
    def of(cls, numbered: Sequence[NumberedRow]) -> Self:
        lines, rows = [line for line, _ in numbered], [row for _, row in numbered]
        widths = np.fromiter(map(len, rows), np.int64)
        return cls(np.array(lines, np.int64), widths, np.arange(len(rows)), rows.__getitem__)

    def cells(self, columns: Sequence[int]) -> Cells:
        rows = self.listed()
        return Cells(*coded([row[at] if at < len(row) else "" for row in rows for at in columns]))

    def listed(self) -> list[list[str]]:
        return list(map(self.row_at, self.positions.tolist()))


def in_blocks(rows: Iterable[NumberedRow]) -> Iterator[Rows]:
    return map(ListedRows.of, blocks_of(rows))


def blocks_of(rows: Iterable[T]) -> Iterator[list[T]]:
    """Gathers rows into lists. It yields the rows before a fault, then raises."""
    block: list[T] = []
    try:
        for row in rows:
            block.append(row)
            if len(block) == _ROWS_PER_BLOCK:
                yield block
                block = []
    except InvalidInput:
        yield block
        raise
    yield block


def one_by_one(blocks: Iterable[Rows]) -> Iterator[NumberedRow]:
    return chain.from_iterable(block.numbered() for block in blocks)
