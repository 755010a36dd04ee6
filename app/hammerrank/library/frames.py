"""DataFrames in and out, through narwhals, so that neither pandas nor Polars is a dependency."""

import csv
import io
import json
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.exceptions import DuplicateError

from hammerrank.errors import InvalidInput


@dataclass(frozen=True)
class Frame:
    """A DataFrame's cells as text, blank for a missing value."""

    headings: list[str]
    columns: list[list[str]]
    library: str

    @property
    def has_headings(self) -> bool:
        """Not if they are those that pandas and Polars make up."""
        numbers = range(len(self.headings))
        return self.headings not in ([f"{n}" for n in numbers], [f"column_{n}" for n in numbers])

    def rows(self) -> "zip[tuple[str, ...]]":
        return zip(*self.columns, strict=True)

    def as_headless_file(self) -> io.BytesIO:
        text = io.StringIO()
        csv.writer(text, delimiter="\t").writerows(self.rows())
        return io.BytesIO(text.getvalue().encode(errors="replace"))


def frame_of(source: object) -> Frame | None:
    """None for what is no DataFrame."""
    native: Any = source
    try:
        frame = nw.from_native(native, pass_through=True)
    except DuplicateError:
        raise InvalidInput("invalid_file", "Two columns have the same name. Rename one.") from None
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        return None
    named = [(_text(name), frame.get_column(name)) for name in frame.columns]
    headings, columns = [name for name, _ in named], [_texts(series) for _, series in named]
    index = nw.maybe_get_index(frame)
    # An index that is more than row numbers holds data, as the row names of a crosstab do.
    for level in reversed(range(0 if index is None else index.nlevels)):
        values = index.get_level_values(level)  # type: ignore[union-attr]
        if values.name is not None or values.dtype.kind != "i":
            headings.insert(0, _text(values.name))
            columns.insert(0, list(map(_text, values.to_numpy(object, na_value=None))))
    return Frame(headings, columns, frame.implementation.value)


def new_frame(columns: dict[str, list[Any]], library: str | None) -> Any:
    backend: Any = library or next(filter(find_spec, ("pandas", "polars")), None)
    if backend is None:
        raise ImportError("to_frame needs pandas or Polars. Install one of them.")
    return nw.from_dict(columns, backend=backend).to_native()


def _texts(series: nw.Series[Any]) -> list[str]:
    cells = zip(series.to_list(), series.is_null().to_list(), strict=True)
    return [
        "" if is_missing else value if type(value) is str else _text(value) for value, is_missing in cells
    ]


def _text(value: object) -> str:
    if isinstance(value, float | np.floating):
        # pandas makes floats of whole numbers wherever a column has a gap.
        return "" if np.isnan(value) else str(int(value)) if float(value).is_integer() else str(value)
    if isinstance(value, list | tuple | np.ndarray):
        return json.dumps(list(map(_place, value)), ensure_ascii=False)
    return "" if value is None else str(value)


def _place(value: object) -> str | list[str]:
    return list(map(_text, value)) if isinstance(value, list | set | frozenset | np.ndarray) else _text(value)
