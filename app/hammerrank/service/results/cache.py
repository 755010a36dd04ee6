"""Results kept in this process's memory, each with the state of the question it was made from."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

from hammerrank.store.questions import Question

T = TypeVar("T")

BYTES_PER_ENTRY = 2_000
BULKY_BYTES = 100_000


@dataclass(frozen=True)
class Entry(Generic[T]):
    question: Question
    value: T
    size: int
    """Roughly, in bytes."""
    is_bulky: bool = False
    """Whether it grows with the pairs or the voters, and not just with the items."""


def key_for(question: Question, *view: Hashable) -> Hashable:
    """An id alone could be given out again after a backup is restored."""
    return question.id, question.created_at, question.subset, question.is_subset_public, *view


class Cache:
    """Small entries have a quarter of it to themselves, so that a run of bulky ones cannot push them out."""

    def __init__(self, max_bytes: int) -> None:
        self._small: LRUCache[Hashable, Entry[Any]] = LRUCache(max_bytes // 4, _size_of)
        self._bulky: LRUCache[Hashable, Entry[Any]] = LRUCache(max_bytes - max_bytes // 4, _size_of)
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Entry[Any] | None:
        with self._lock:
            return self._small.get(key) or self._bulky.get(key)

    def put(self, key: Hashable, entry: Entry[Any]) -> None:
        entries = self._bulky if entry.is_bulky else self._small
        with self._lock:
            self._discard(key)  # even if this one does not fit, or the earlier would be served for ever
            if _size_of(entry) <= entries.maxsize:
                entries[key] = entry

    def discard(self, key: Hashable) -> None:
        with self._lock:
            self._discard(key)

    def _discard(self, key: Hashable) -> None:
        self._small.pop(key, None)
        self._bulky.pop(key, None)


def _size_of(entry: Entry[Any]) -> int:
    return entry.size + BYTES_PER_ENTRY
