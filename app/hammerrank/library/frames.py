"""DataFrames in and out, through narwhals, so that neither pandas nor Polars is a dependency."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import chain
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.exceptions import DuplicateError

from hammerrank.errors import InvalidInput
from hammerrank.formats.tables.rows import (
    Cells,
    Rows,
    Spans,
    coded,
    first_of_each,
    numbered_in_order,
    one_by_one,
)

_CELLS_PER_BLOCK, _FEWEST_ROWS_PER_BLOCK = 500_000, 1_000


@dataclass(frozen=True, eq=False)
class FrameRows(Rows):
    columns: list[nw.Series[Any]]
    start: int
    end: int
    """Positions count from `start`, and stay before `end`."""
    coded_columns: dict[int, Cells] = field(default_factory=dict)

    def cells(self, columns: Sequence[int]) -> Cells:
        for column in set(columns) - self.coded_columns.keys():
            self.coded_columns[column] = _coded(self.columns[column][self.start : self.end])
        texts, codes = zip(*map(self.coded_columns.__getitem__, columns), strict=True)
        offsets = np.cumsum([0, *map(len, texts)])
        keys = (np.column_stack([own[self.positions] for own in codes]) + offsets[:-1]).ravel()
        distinct, numbers = numbered_in_order(first_of_each(keys, offsets[-1]))
        return Cells(Cells(list(chain.from_iterable(texts)), keys[distinct]).listed(), numbers)

    def spans(self, column: int) -> Spans | None:
        series = self.columns[column][self.start : self.end]
        if not (series.dtype == nw.String or series.dtype.is_integer()):
            return None
        found = _arrow_spans(series) if find_spec("pyarrow") else _joined_spans(series)
        return found and Spans(found.data, found.starts[self.positions], found.lengths[self.positions])

    def listed(self) -> list[list[str]]:
        # Arrow would join all the chunks of a whole column to take a few rows from it.
        columns = (_texts(series[self.start : self.end][self.positions]) for series in self.columns)
        return list(map(list, zip(*columns, strict=True)))


@dataclass(frozen=True)
class Frame:
    """A DataFrame as a table of text, blank for a missing value. Only what is read is converted."""

    headings: list[str]
    columns: list[nw.Series[Any]]
    library: str

    @property
    def has_headings(self) -> bool:
        """Whether it has headings other than those that pandas and Polars make up."""
        numbers = range(len(self.headings))
        return self.headings not in ([f"{n}" for n in numbers], [f"column_{n}" for n in numbers])

    def blocks(self) -> Iterator[Rows]:
        width, height = len(self.columns), max(map(len, self.columns), default=0)
        size = max(_FEWEST_ROWS_PER_BLOCK, _CELLS_PER_BLOCK // max(1, width))
        for start in range(0, height, size):
            end = min(height, start + size)
            lines, positions = np.arange(start + 1, end + 1), np.arange(end - start)
            yield FrameRows(lines, np.full_like(lines, width), positions, self.columns, start, end)

    def as_headless_file(self) -> io.BytesIO:
        text = io.StringIO()
        csv.writer(text, delimiter="\t").writerows(row for _, row in one_by_one(self.blocks()))
        return io.BytesIO(text.getvalue().encode(errors="replace"))


def frame_of(source: object) -> Frame | None:
    """Returns the source as a `Frame`, or None if it is no DataFrame."""
    native: Any = source
    try:
        frame = nw.from_native(native, pass_through=True)
    except DuplicateError:
        raise InvalidInput("invalid_file", "Two columns have the same name. Rename one.") from None
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        return None
    headings, columns = list(map(_text, frame.columns)), [frame.get_column(name) for name in frame.columns]
    index = nw.maybe_get_index(frame)
    # An index that is more than row numbers holds data, as the row names of a crosstab do.
    if index is not None:
        for level in reversed(range(index.nlevels)):
            values = index.get_level_values(level)
            if values.name is not None or values.dtype.kind != "i":
                headings.insert(0, _text(values.name))
                columns.insert(0, nw.from_native(values.to_series(), series_only=True))
    return Frame(headings, columns, frame.implementation.value)


def new_frame(columns: dict[str, list[Any]], library: str | None) -> Any:
    backend: Any = library or next(filter(find_spec, ("pandas", "polars")), None)
    if backend is None:
        raise ImportError("to_frame needs pandas or Polars. Install one of them.")
    return nw.from_dict(columns, backend=backend).to_native()


def _arrow_spans(series: nw.Series[Any]) -> Spans | None:
    import pyarrow as pa

    try:
        # A table takes both an array and a chunked one, which `chunked_array` would read cell by cell.
        chunks = pa.table([series.to_arrow()], ["cells"])["cells"].cast(pa.large_string())
    except (pa.ArrowException, UnicodeError):  # a column of objects may hold anything
        return None
    texts = chunks.fill_null("").combine_chunks()
    _, offsets, data = texts.buffers()
    edges = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return Spans(np.frombuffer(data, np.uint8)[edges[0] : edges[-1]], edges[:-1] - edges[0], np.diff(edges))


def _joined_spans(series: nw.Series[Any]) -> Spans | None:
    """pandas does not need pyarrow, and without it keeps Python strings."""
    try:
        data = np.frombuffer("\0".join([*series.to_list(), ""]).encode(), np.uint8)
    except (TypeError, UnicodeError):  # a gap, a number or any other object
        return None
    ends = np.flatnonzero(data == 0)
    if len(ends) != len(series):  # a cell holds a zero of its own
        return None
    lengths = np.diff(ends, prepend=-1) - 1
    return Spans(data, ends - lengths, lengths)


def _coded(series: nw.Series[Any]) -> Cells:
    """The library finds the distinct values where it can, so that few become Python objects."""
    native = series.to_native()
    if series.implementation.is_pandas_like() and native.dtype != object and not series.dtype.is_nested():
        codes, values = native.factorize(use_na_sentinel=False)
        return Cells(_texts(nw.from_native(values.to_series(), series_only=True)), codes)
    if series.implementation.is_polars() and (series.dtype == nw.String or series.dtype.is_integer()):
        series = series.cast(nw.String).fill_null("")
        texts = series.unique().to_list()
        return Cells(texts, series.replace_strict(texts, range(len(texts)), return_dtype=nw.Int64).to_numpy())
    return Cells(*coded(_texts(series)))


def _texts(series: nw.Series[Any]) -> list[str]:
    cells = zip(series.to_list(), series.is_null().to_list(), strict=True)
    texts = []
    for value, is_missing in cells:
        if is_missing:
            texts.append("")
        elif type(value) is str:  # most are, and this spares them a call
            texts.append(value)
        else:
            texts.append(_text(value))
    return texts


def _text(value: object) -> str:
    if isinstance(value, float | np.floating):
        if np.isnan(value):
            return ""
        # pandas makes floats of whole numbers wherever a column has a gap.
        return str(int(value)) if float(value).is_integer() else str(value)
    if isinstance(value, list | tuple | np.ndarray):
        return json.dumps(list(map(_place, value)), ensure_ascii=False)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):  # pandas may not be installed
        return ""
    return str(value)


def _place(value: object) -> str | list[str]:
    return list(map(_text, value)) if isinstance(value, list | set | frozenset | np.ndarray) else _text(value)
