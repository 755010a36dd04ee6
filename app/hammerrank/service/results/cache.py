"""Results kept in this process's memory, each with the state of the question that it was made from."""

import threading
import time
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Generic, TypeVar

import numpy as np
from cachetools import LRUCache

from hammerrank.service.results.documents import Document
from hammerrank.store.questions import Question

T = TypeVar("T")

BYTES_PER_ENTRY = 2_000
BYTES_PER_OBJECT = 50
BYTES_PER_JSON_BYTE = 6  # for a document and the Python values that it was made from
MEMBERS_MEASURED = 20
LARGEST_SMALL_ANSWER = 250_000


@dataclass(frozen=True, eq=False)
class Answer(Generic[T]):
    value: T
    question: Question
    """The question as the snapshot that gave the value had it."""
    read_at: int
    """This process's clock, just before that snapshot began."""
    encoded: Document | None = None
    is_stale: bool = False
    """Whether it may lack the latest votes, while it is being refreshed."""
    made_at: int = field(default_factory=time.monotonic_ns)

    @property
    def cost(self) -> float:
        """The seconds that it took to make."""
        return (self.made_at - self.read_at) / 1e9

    @property
    def age(self) -> float:
        return (time.monotonic_ns() - self.made_at) / 1e9

    @property
    def document(self) -> Document:
        """The value as JSON, for an analysis that gives a dictionary."""
        assert self.encoded
        return self.encoded.marked_stale if self.is_stale else self.encoded


def key_for(question: Question, *parts: Hashable) -> Hashable:
    """An id alone could be given out again after a backup is restored."""
    return question.id, question.created_at, *parts


class Cache:
    """Small answers have a quarter of it to themselves, so that bulky entries cannot push them out."""

    def __init__(self, max_bytes: int) -> None:
        self._small: LRUCache[Hashable, tuple[Answer[Any], int]] = LRUCache(max_bytes // 4, _stored_size)
        self._bulky: LRUCache[Hashable, tuple[Answer[Any], int]] = LRUCache(max_bytes * 3 // 4, _stored_size)
        self._lock = threading.RLock()

    def get(self, key: Hashable) -> Answer[Any] | None:
        with self._lock:
            found = self._small.get(key) or self._bulky.get(key)
        return found[0] if found else None

    def take(self, key: Hashable) -> Answer[Any] | None:
        """Removes the answer, and returns it."""
        with self._lock:
            found = self._small.pop(key, None) or self._bulky.pop(key, None)
        return found[0] if found else None

    def put(self, key: Hashable, answer: Answer[Any], *, is_served: bool = False) -> None:
        """Keeps the answer. `is_served` marks what a reader asked for, as against a step on the way to it."""
        size = BYTES_PER_ENTRY
        size += BYTES_PER_JSON_BYTE * len(answer.encoded.body) if answer.encoded else _size_of(answer.value)
        entries = self._small if is_served and size <= LARGEST_SMALL_ANSWER else self._bulky
        with self._lock:
            if (kept := self.get(key)) and kept.read_at > answer.read_at:
                return
            self.take(key)  # even if this one does not fit, or the earlier would be served for ever
            if size <= entries.maxsize:
                entries[key] = answer, size


def _stored_size(entry: tuple[Answer[Any], int]) -> int:
    return entry[1]


def _size_of(value: object) -> int:
    """Estimates a value's size in bytes. A long collection is judged by its first members."""
    if isinstance(value, np.ndarray):
        return BYTES_PER_OBJECT + value.nbytes
    if isinstance(value, str | bytes):
        return BYTES_PER_OBJECT + len(value)
    if isinstance(value, Mapping):
        return _size_of(value.values())
    if isinstance(value, Collection):
        measured = list(map(_size_of, islice(value, MEMBERS_MEASURED)))
        return BYTES_PER_OBJECT + sum(measured) * len(value) // max(len(measured), 1)
    return _size_of(vars(value)) if hasattr(value, "__dict__") else BYTES_PER_OBJECT
