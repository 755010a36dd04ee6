"""The limit on visitors: per address, and charged by the pairs that a request makes us count."""

import asyncio
import logging
import math
import time

from limits import parse_many
from limits.aio.storage import Storage
from limits.aio.strategies import FixedWindowRateLimiter
from limits.errors import ConfigurationError, StorageError
from limits.storage import storage_from_string

from hammerrank.errors import InvalidInput, RateLimited
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.rate_windows import RateWindows
from hammerrank.settings import Settings

log = logging.getLogger("hammerrank")

REQUEST_COST = 100
"""In pairs, on top of a request's own."""
WRONG_TOKEN_COST = 10_000

SHARED_CONNECTIONS = 32
SHARED_PATIENCE_SECONDS = 2
SHARED_REST_SECONDS = 5


class Throttle:
    """While a shared store is out of reach, each process keeps the limit alone, and voting goes on."""

    def __init__(self, settings: Settings) -> None:
        self._rates = parse_many(settings.rate_limit)
        self._own = FixedWindowRateLimiter(RateWindows())
        self._shared = _shared_limiter(settings.rate_limit_storage)
        self._connections = asyncio.Semaphore(SHARED_CONNECTIONS)
        self._resting_until = 0.0

    async def charge(self, caller: Caller, pairs: int = 0) -> None:
        if caller.is_trusted:
            return
        if self._shared and time.monotonic() > self._resting_until:
            try:
                async with asyncio.timeout(SHARED_PATIENCE_SECONDS), self._connections:
                    await self._charge(self._shared, caller.address, pairs)
                return
            except (StorageError, TimeoutError):
                self._rest()
        await self._charge(self._own, caller.address, pairs)

    async def _charge(self, limiter: FixedWindowRateLimiter, address: str, pairs: int) -> None:
        for rate in self._rates:
            if not await limiter.hit(rate, address, cost=REQUEST_COST + pairs):
                window = await limiter.get_window_stats(rate, address)
                refusal = RateLimited(
                    "rate_limited", f"This address is past the rate_limit of {rate}. Wait a little."
                )
                refusal.retry_seconds = max(math.ceil(window.reset_time - time.time()), 1)
                raise refusal

    def _rest(self) -> None:
        if time.monotonic() > self._resting_until:
            log.warning("The rate limit's store is out of reach, so this process counts alone for now.")
            self._resting_until = time.monotonic() + SHARED_REST_SECONDS


def _shared_limiter(url: str) -> FixedWindowRateLimiter | None:
    if url == "memory://":
        return None
    try:
        storage = storage_from_string(f"async+{url}", wrap_exceptions=True, implementation="redispy")
    except (ConfigurationError, ValueError):
        message = "HAMMERRANK_RATE_LIMIT_STORAGE must be memory://, or redis://… with the redis extra."
        raise InvalidInput("invalid_setting", message) from None
    assert isinstance(storage, Storage)
    return FixedWindowRateLimiter(storage)
