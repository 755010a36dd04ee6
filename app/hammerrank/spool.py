"""Keeps values in a file for a second pass, so that memory does not grow with them."""

import pickle
from collections.abc import Iterator
from typing import IO, Any, Generic, TypeVar

import numpy as np

T = TypeVar("T")


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        """NumPy would load a copy of the type, with which `np.add.at` takes 25 times as long."""
        is_number = isinstance(value, np.dtype) and value.kind in "biuf"
        return (np.dtype, (str(value),)) if is_number else NotImplemented


class Spool(Generic[T]):
    def __init__(self, file: IO[bytes]) -> None:
        """`file` is an empty temporary file that nothing else writes to."""
        self._file = file
        self._count = 0

    def append(self, value: T) -> None:
        _Pickler(self._file, pickle.HIGHEST_PROTOCOL).dump(value)
        self._count += 1

    def __iter__(self) -> Iterator[T]:
        """Yields the values from the first. Append none after this."""
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))
