"""The rate limit's counters in this process's memory.

The `limits` library's own store looks at every address on every request: a charge takes it 65 µs with 1,000
addresses and 630 µs with 10,000, against 4 µs here, and it keeps any number of them.
"""

import time
from typing import NamedTuple

from cachetools import LRUCache
from limits.aio.storage import Storage

MOST_WINDOWS = 100_000


class _Window(NamedTuple):
    spent: int
    ends_at: float


class RateWindows(Storage):
    def __init__(self) -> None:
        super().__init__()
        self._windows: LRUCache[str, _Window] = LRUCache(MOST_WINDOWS)

    @property
    def base_exceptions(self) -> tuple[type[Exception], ...]:
        return ()

    async def incr(self, key: str, expiry: int, amount: int = 1) -> int:
        window = self._open(key, expiry)
        self._windows[key] = _Window(window.spent + amount, window.ends_at)
        return window.spent + amount

    async def get(self, key: str) -> int:
        return self._open(key).spent

    async def get_expiry(self, key: str) -> float:
        return self._open(key).ends_at

    async def check(self) -> bool:
        return True

    async def reset(self) -> None:
        self._windows.clear()

    async def clear(self, key: str) -> None:
        self._windows.pop(key, None)

    def _open(self, key: str, seconds: int = 0) -> _Window:
        window, now = self._windows.get(key), time.time()
        return window if window and window.ends_at > now else _Window(0, now + seconds)
