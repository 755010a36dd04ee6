"""Results kept in this process's memory, each with the state of the question it was made from."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

from hammerrank.store.questions import Question

T = TypeVar("T")

BYTES_PER_ENTRY = 2_000


@dataclass(frozen=True)
class Entry(Generic[T]):
    question: Question
    value: T
    size: int
    """Roughly, in bytes."""


def key_for(question: Question, *view: Hashable) -> Hashable:
    """An id alone could be given out again after a backup is restored."""
    return question.id, question.created_at, *view


class Cache:
    def __init__(self, max_bytes: int) -> None:
        self._entries: LRUCache[Hashable, Entry[Any]] = LRUCache(
            max_bytes, lambda entry: entry.size + BYTES_PER_ENTRY
        )
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Entry[Any] | None:
        with self._lock:
            return self._entries.get(key)

    def put(self, key: Hashable, entry: Entry[Any]) -> None:
        with self._lock:
            if entry.size + BYTES_PER_ENTRY <= self._entries.maxsize:
                self._entries[key] = entry
            else:  # or the earlier one would be served, as stale, for ever
                self._entries.pop(key, None)
