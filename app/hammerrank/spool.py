"""Keeps values in a file for a second pass, so that memory does not grow with them."""

import pickle
from collections.abc import Iterator
from typing import IO, Generic, TypeVar

T = TypeVar("T")


class Spool(Generic[T]):
    def __init__(self, file: IO[bytes]) -> None:
        """`file` is an empty temporary file that nothing else writes to."""
        self._file = file
        self._count = 0

    def add(self, value: T) -> None:
        pickle.dump(value, self._file, pickle.HIGHEST_PROTOCOL)
        self._count += 1

    def __iter__(self) -> Iterator[T]:
        """From the first value. Add none after this."""
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))
