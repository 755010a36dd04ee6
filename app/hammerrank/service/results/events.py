"""A live ranking: the same read as a GET, repeated on a beat that all watchers share."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress

from hammerrank.errors import HammerrankError, RateLimited, Unavailable
from hammerrank.service.results.documents import Document
from hammerrank.service.runtime import metrics
from hammerrank.settings import Settings

KEEP_ALIVE_SECONDS = 15


class Events:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._open: Counter[str] = Counter()
        self._beat: asyncio.Future[None] | None = None
        self._closing = False

    def require_room(self, address: str) -> None:
        most = self._settings.max_streams
        if self._closing or self._open.total() >= most:
            raise Unavailable(
                "too_many_streams", f"The server has max_streams, {most:,}, open. Poll the ranking."
            )
        if 4 * self._open[address] >= most:
            raise RateLimited("too_many_streams", "This address has a quarter of max_streams open.")

    async def watch(
        self, address: str, read: Callable[[], Awaitable[Document]]
    ) -> AsyncGenerator[Document | None, None]:
        """Each change, and None now and then to keep the line open. Ends when `read` is refused."""
        self._open[address] += 1
        metrics.STREAMS.inc()
        try:
            sent, sent_at = None, time.monotonic()
            while not self._closing:
                document = await self._read_unless_busy(read)
                is_news = document is not None and document.etag != sent
                if is_news or time.monotonic() - sent_at > KEEP_ALIVE_SECONDS:
                    yield document if is_news else None
                    sent, sent_at = document.etag if document else sent, time.monotonic()
                await asyncio.shield(self._next_beat())
        except HammerrankError:
            return
        finally:
            metrics.STREAMS.dec()
            self._open[address] -= 1
            if not self._open[address]:
                del self._open[address]

    def close(self) -> None:
        self._closing = True
        self._strike()

    async def _read_unless_busy(self, read: Callable[[], Awaitable[Document]]) -> Document | None:
        with suppress(Unavailable, RateLimited):
            return await read()
        return None

    def _next_beat(self) -> asyncio.Future[None]:
        """Watchers who wake together share one look-up and one computation."""
        if self._beat is None:
            loop = asyncio.get_running_loop()
            self._beat = loop.create_future()
            loop.call_later(0 if self._closing else self._settings.event_seconds, self._strike)
        return self._beat

    def _strike(self) -> None:
        if self._beat is not None:
            self._beat.set_result(None)
            self._beat = None
