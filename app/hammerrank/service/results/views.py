"""Computes a view of a question only when it is read, and once however many read it."""

import asyncio
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.policy import Action
from hammerrank.service.results.cache import Cache, Entry, key_for
from hammerrank.service.runtime import metrics
from hammerrank.service.runtime.lookups import Lookups
from hammerrank.service.runtime.pool import Pool
from hammerrank.store.questions import Question

T = TypeVar("T")

STALE_AFTER_SECONDS = 0.5
"""How long a reader waits for a costly view before taking the one from an earlier revision."""


@dataclass(frozen=True, slots=True)
class View(Generic[T]):
    name: str
    parameters: Hashable
    compute: Callable[[], Entry[T]]
    """Reads the question again, so its entry is at least as new as the one it was asked for."""
    pool: Pool


class Views:
    """The one way to anything derived from votes, and so the one place that hides results."""

    def __init__(self, cache: Cache, lookups: Lookups) -> None:
        self._cache, self._lookups = cache, lookups
        self._running: dict[Hashable, asyncio.Task[Entry[Any]]] = {}

    async def question(self, caller: Caller, slug: str, action: Action = "results") -> Question:
        policy.require(caller, action)
        question = await self._lookups.question(slug)
        policy.require(caller, action, question)
        return question

    async def fresh(self, question: Question, caller: Caller, view: View[T]) -> T:
        """Includes every write that `question` had seen."""
        policy.require(caller, "results", question)
        key = key_for(question, view.name, view.parameters)
        entry: Entry[T] | None = self._cache.get(key)
        while entry is None or not entry.question.is_as_new_as(question):
            entry = await asyncio.shield(self._computation(key, caller, view))
        policy.require(caller, "results", entry.question)  # they may have been hidden in the meantime
        return entry.value

    async def recent(self, question: Question, caller: Caller, view: View[T]) -> tuple[T, bool]:
        """The view, and whether it is stale: it may lack the latest votes while it is being refreshed."""
        policy.require(caller, "results", question)
        key = key_for(question, view.name, view.parameters)
        earlier: Entry[T] | None = self._cache.get(key)
        if (
            earlier is None
            or earlier.question.is_as_new_as(question)
            or not _only_votes_differ(earlier, question)
        ):
            return await self.fresh(question, caller, view), False
        with suppress(TimeoutError):
            async with asyncio.timeout(STALE_AFTER_SECONDS):
                return await self.fresh(question, caller, view), False
        return earlier.value, True

    def _computation(self, key: Hashable, caller: Caller, view: View[T]) -> asyncio.Task[Entry[T]]:
        async def compute() -> Entry[T]:
            try:
                entry = await view.pool.run(caller.address, view.compute)
            finally:
                del self._running[key]
            metrics.COMPUTATIONS.labels(view.name).inc()
            self._cache.put(key, entry)
            return entry

        if key not in self._running:
            self._running[key] = asyncio.create_task(compute())
            # Its readers may all have taken a stale answer and left; a failure is then nobody's to report.
            self._running[key].add_done_callback(lambda task: task.cancelled() or task.exception())
        return self._running[key]


def _only_votes_differ(earlier: Entry[Any], question: Question) -> bool:
    """A stale view must not show an item since hidden, nor pass for a closed question's final result."""
    before = earlier.question
    return (before.items_stamp, before.rules(), before.closed) == (
        question.items_stamp,
        question.rules(),
        question.closed,
    )
