"""Splits CSV and its kin as the `csv` module does with `skipinitialspace`, but a block at a time.

Making a string of every cell takes longer than all the rest of a ranking. So a cell stays a span of bytes
until its column is read, and then only one of each kind becomes a string. The columnar libraries
neither take ragged rows nor say which line a row is on.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hammerrank.engine.arrays import Bools, Ints, ranges
from hammerrank.engine.fingerprints import scramble
from hammerrank.errors import InvalidInput
from hammerrank.formats.tables.rows import Cells, Rows, Spans, first_of_each, numbered_in_order

Bytes = NDArray[np.uint8]

LONGEST_CELL = 1 << 17
_LONGEST_TEXT = 1 << 23
"""Of a row with the rest of its block."""
_CELLS_PER_LISTING = 1 << 16
_OPEN_QUOTE = "a quote is opened and never closed"
_STRAY_QUOTE = "a quote opens there and takes in the rows below it. Remove the quote, or close it"
_LINE_FEED, _QUOTE, _TAB = b'\n"\t'
_QUOTED = r' *+(")([^"]*+(?:""[^"]*+)*+)("?)'
_QUOTED_START = re.compile(_QUOTED)

_LONGEST_COMPARED = 128
_MASKS = np.tri(_LONGEST_COMPARED + 1, _LONGEST_COMPARED, -1, np.uint8) * 255
"""Row `n` keeps the first `n` bytes."""
_HASH_FACTORS = scramble(np.arange(_LONGEST_COMPARED // 8, dtype=np.uint64)) | 1


@dataclass(frozen=True, eq=False)
class TextRows(Rows):
    """Rows of delimited text. A row's position is the number of its first cell."""

    data: Bytes
    """UTF-8, with a line feed before it and `_LONGEST_COMPARED` spare bytes after it."""
    edges: Ints
    """Cell `n` lies between the bytes `edges[n]` and `edges[n + 1]`."""

    def cells(self, columns: Sequence[int]) -> Cells:
        wanted = np.tile(columns, len(self))
        numbers = self.positions.repeat(len(columns)) + wanted
        if (self.widths <= max(columns)).any():
            numbers[self.widths.repeat(len(columns)) <= wanted] = -1
        return self._cells_at(numbers)

    def spans(self, column: int) -> Spans | None:
        if (self.widths <= column).any():
            return None
        starts = self.edges.take(self.positions + column) + 1
        return Spans(self.data, starts, self.edges.take(self.positions + column + 1) - starts)

    def listed(self) -> list[list[str]]:
        numbers, cells = ranges(self.positions, self.widths), []
        for start in range(0, len(numbers), _CELLS_PER_LISTING):
            cells += self._cells_at(numbers[start : start + _CELLS_PER_LISTING]).listed()
        return [cells[start:end] for start, end in pairwise([0, *self.widths.cumsum().tolist()])]

    def _cells_at(self, numbers: Ints) -> Cells:
        """Returns the cells with these numbers, and a blank for -1."""
        starts = self.edges.take(numbers) + 1
        lengths = np.maximum(self.edges.take(numbers + 1) - starts, 0)
        distinct, codes = numbered_in_order(_earlier_copies(self.data, starts, lengths))
        return Cells(_texts(self.data, starts[distinct], lengths[distinct]), codes)


def split_rows(blocks: Iterable[str], separator: str) -> Iterator[Rows]:
    """Splits `blocks`, which are runs of whole lines. It yields the rows before a fault, then raises."""
    line, unfinished = 1, b""
    for block in blocks:
        text = b"".join([b"\n", unfinished, block.encode(errors="surrogatepass"), bytes(_LONGEST_COMPARED)])
        if len(text) > _LONGEST_TEXT:
            raise _unsplittable(line, _OPEN_QUOTE if unfinished else "it is megabytes long")
        rows, line, end = _split(text, separator, line)
        if (stray := _first_with_a_stray_quote(rows, line, separator)) is not None:
            yield rows.take(slice(stray))
            raise _unsplittable(rows.lines[stray], _STRAY_QUOTE)
        for cell in np.flatnonzero(np.diff(rows.edges) > LONGEST_CELL).tolist():
            if cell < rows.widths.sum() and len(rows._cells_at(np.array([cell])).texts[0]) > LONGEST_CELL:
                row = rows.positions.searchsorted(cell, "right") - 1
                yield rows.take(slice(row))
                raise _unsplittable(rows.lines[row], f"one is longer than {LONGEST_CELL:,} characters")
        yield rows
        unfinished = text[end + 1 : -_LONGEST_COMPARED]
    if unfinished:
        raise _unsplittable(line, _OPEN_QUOTE)


def _first_with_a_stray_quote(rows: TextRows, next_line: int, separator: str) -> int | None:
    """Looks among the rows of several lines for one whose quote was only typed, and quotes no cell.

    Such a quote ends in the middle of a cell, or has lines within it that are as wide as its row.
    """
    tall = np.flatnonzero(np.diff(rows.lines, append=next_line) > 1)
    if not len(tall) or _is_plainly_quoted(rows, separator):
        return None
    cell = f'(?: *+"[^"]*+(?:""[^"]*+)*+" *+|(?! *")[^{separator}\n]*+)'
    well_quoted = re.compile(f"{cell}(?:[{separator}]{cell})*+".encode())
    firsts, widths = rows.positions[tall], rows.widths[tall]
    spans = zip(rows.edges[firsts].tolist(), rows.edges[firsts + widths].tolist(), strict=True)
    for row, width, (start, end) in zip(tall.tolist(), widths.tolist(), spans, strict=True):
        text = rows.data[start + 1 : end].tobytes()
        # Prose has commas on every line, but not tabs.
        holds_rows = separator == "\t" and {line.count(b"\t") for line in text.split(b"\n")} == {width - 1}
        if (holds_rows and width > 1) or not well_quoted.fullmatch(text):
            return row
    return None


def _is_plainly_quoted(rows: TextRows, separator: str) -> bool:
    """Whether every second quote ends a cell, and no tab is quoted. This spares a look at each row."""
    data = rows.data[: rows.edges[-1] + 1]
    after = data.take(np.flatnonzero(data == _QUOTE)[1::2] + 1)
    if not np.isin(after, [ord(separator), _LINE_FEED, _QUOTE]).all():
        return False
    return separator != "\t" or bool(
        np.count_nonzero(data == _TAB) == np.count_nonzero(data[rows.edges] == _TAB)
    )


def _unsplittable(line: int, reason: str) -> InvalidInput:
    return InvalidInput("invalid_row", f"Line {line} cannot be split into cells: {reason}.")


def _split(text: bytes, separator: str, line: int) -> tuple[TextRows, int, int]:
    """Returns the whole rows, the line after them, and where they end."""
    data = np.frombuffer(text, np.uint8)
    is_edge = data == _LINE_FEED
    line_ends = np.flatnonzero(is_edge)
    is_edge |= data == ord(separator)
    if _QUOTE in text:
        is_edge &= _is_unquoted(text, separator)
    edges = np.flatnonzero(is_edge)
    lines = np.flatnonzero(is_edge.take(line_ends))
    starts = np.flatnonzero(data.take(edges) == _LINE_FEED)
    rows = TextRows(line + lines[:-1], np.diff(starts), starts[:-1], data, edges)
    return rows, line + int(lines[-1]), int(edges[starts[-1]])


def _is_unquoted(text: bytes, separator: str) -> Bools:
    """For each byte, whether it is outside quotes. A quote opens only at the start of a cell."""
    data = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(data == _QUOTE)
    before = data.take(quotes[::2] - 1)
    # As programs write CSV, quotes open and close in turn. As people type it, each cell must be looked at.
    if not ((before == ord(separator)) | (before == _LINE_FEED) | (before == _QUOTE)).all():
        cells = re.finditer(f"[{separator}\n]{_QUOTED}".encode(), text)
        quotes = np.array([(cell.start(1), cell.start(3)) for cell in cells], np.int64).ravel()
    is_outside = np.zeros(len(quotes) + 1, np.bool_)
    is_outside[::2] = True
    return is_outside.repeat(np.diff(quotes, prepend=0, append=len(data)))


def _earlier_copies(data: Bytes, starts: Ints, lengths: Ints) -> Ints:
    """Returns for each span the first with the same bytes, or itself if it is long or its hash is taken."""
    if (longest := int(lengths.max(initial=0))) <= 2:  # as ranks are, which need no hash
        first, second = (data.take(starts + at) * (lengths > at) for at in range(2))
        return first_of_each(first.astype(np.int64) << 8 | second, 1 << 16)
    usual = 4 * int(lengths.mean()) + 16  # so that one long cell does not widen them all
    size = 8 * -(-min(longest, usual, _LONGEST_COMPARED) // 8)
    spans = np.ndarray(len(data) - size + 1, f"V{size}", data, strides=(1,))
    words = spans[starts].view(np.uint64).reshape(-1, size // 8)
    words &= _MASKS[:, :size].view(np.uint64).take(lengths, axis=0, mode="clip")  # no text has a zero

    bits = max(10, len(starts).bit_length())
    slots = (words @ _HASH_FACTORS[: size // 8] >> np.uint64(64 - bits)).view(np.int64)
    same = first_of_each(slots, 1 << bits)
    differing = np.flatnonzero(words.take(same, axis=0) != words) // (size // 8)
    unmatched = np.concatenate([differing, np.flatnonzero((lengths > size) | (lengths.take(same) > size))])
    same[unmatched] = unmatched
    return same


def _texts(data: Bytes, starts: Ints, lengths: Ints) -> list[str]:
    """Returns the cells' texts, without leading spaces and quotes."""
    gathered = data.take(ranges(starts, lengths + 1))
    gathered[(lengths + 1).cumsum() - 1] = 0
    joined = gathered.tobytes().decode(errors="surrogatepass")
    texts = joined.split("\0")[:-1]
    initials = data.take(starts)
    for at in np.flatnonzero((initials == _QUOTE) | (initials == ord(" "))).tolist():
        quoted = _QUOTED_START.match(text := texts[at])
        texts[at] = quoted[2].replace('""', '"') + text[quoted.end() :] if quoted else text.lstrip(" ")
    return texts
