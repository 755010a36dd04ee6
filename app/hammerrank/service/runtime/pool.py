"""Threads for work that would block the event loop, shared fairly and never queued without bound."""

import asyncio
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from hammerrank.errors import RateLimited, Unavailable

T = TypeVar("T")


def overloaded() -> Unavailable:
    return Unavailable("overloaded", "The server has more work than it can take. Try again shortly.")


class Pool:
    """Each owner has a few jobs at the threads at most, so one who asks for much waits behind the others."""

    def __init__(self, threads: int, capacity: int, patience: float | None = None) -> None:
        """A job that gets no thread within `patience` seconds is refused."""
        self._threads = ThreadPoolExecutor(threads)
        self._idle_threads = asyncio.Semaphore(threads)
        self._patience = patience
        self._at_once = max(threads // 2, 1)
        self._capacity = capacity
        self._jobs = 0
        self._jobs_of: Counter[str] = Counter()
        self._turns: dict[str, asyncio.Semaphore] = {}

    async def run(self, owner: str, work: Callable[[], T]) -> T:
        if self._jobs >= self._capacity:
            raise overloaded()
        if 2 * self._jobs_of[owner] >= self._capacity:
            raise RateLimited(
                "too_much_at_once", "This address has too much work waiting. Let it finish first."
            )
        self._jobs += 1
        self._jobs_of[owner] += 1
        turn = self._turns.setdefault(owner, asyncio.Semaphore(self._at_once))
        waiting = asyncio.timeout(self._patience)
        try:
            async with waiting, turn, self._idle_threads:
                waiting.reschedule(None)  # work that has begun is seen through
                return await asyncio.get_running_loop().run_in_executor(self._threads, work)
        except TimeoutError:
            if waiting.expired():
                raise overloaded() from None
            raise
        finally:
            self._jobs -= 1
            self._jobs_of[owner] -= 1
            if not self._jobs_of[owner]:
                del self._jobs_of[owner], self._turns[owner]

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
