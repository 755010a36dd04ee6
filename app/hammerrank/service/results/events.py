"""Streams, and their limit. A live ranking is the read of a GET, repeated on a timer that watchers share."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from hammerrank.errors import HammerrankError, RateLimited, Unavailable
from hammerrank.service.access.callers import Caller
from hammerrank.service.results import answers
from hammerrank.service.results.documents import Document
from hammerrank.service.results.feeds import Feeds
from hammerrank.service.results.views import Views
from hammerrank.service.runtime import metrics
from hammerrank.settings import Settings


class Events:
    def __init__(self, settings: Settings, views: Views) -> None:
        self._settings, self._views = settings, views
        self.pages = Feeds(views.context)
        self._open: Counter[str] = Counter()
        self._ticked: asyncio.Future[None] | None = None
        self._closing = False

    async def open(
        self, caller: Caller, slug: str, identify: Callable[[], Awaitable[Caller]]
    ) -> AsyncGenerator[Document, None]:
        """Starts a stream or refuses now. Each read checks a key or session again, as it may be revoked."""
        await self._views.open(caller, slug)
        self.require_room(caller.address)

        async def read() -> Document:
            current = await identify() if caller.is_trusted or caller.links else caller
            view = await self._views.open(current, slug)
            return (await view.get(answers.ranking)).document

        return self._watch(caller.address, read)

    def require_room(self, address: str) -> None:
        most = self._settings.max_streams
        if self._closing or self._open.total() >= most:
            raise Unavailable("too_many_streams", "Too many people are watching live. Poll the ranking.")
        if 2 * self._open[address] >= most:
            raise RateLimited("too_many_streams", "Too many people on your network are watching live.")

    @contextmanager
    def counted(self, address: str) -> Iterator[None]:
        """Counts a stream against the limit while it is open."""
        self._open[address] += 1
        metrics.STREAMS.inc()
        try:
            yield
        finally:
            metrics.STREAMS.dec()
            self._open[address] -= 1
            if not self._open[address]:
                del self._open[address]

    async def _watch(
        self, address: str, read: Callable[[], Awaitable[Document]]
    ) -> AsyncGenerator[Document, None]:
        """Yields the ranking each time it changes, until `read` is refused."""
        with self.counted(address), suppress(HammerrankError):
            sent = None
            while not self._closing:
                with suppress(Unavailable, RateLimited):  # the next tick tries again
                    if (document := await read()).etag != sent:
                        sent = document.etag
                        yield document
                await asyncio.shield(self._next_tick())

    def close(self) -> None:
        self._closing = True
        self.pages.close()
        self._tick()

    def _next_tick(self) -> asyncio.Future[None]:
        """Watchers who wake together share one look-up and one computation."""
        if self._ticked is None:
            loop = asyncio.get_running_loop()
            self._ticked = loop.create_future()
            loop.call_later(0 if self._closing else self._settings.event_seconds, self._tick)
        return self._ticked

    def _tick(self) -> None:
        if self._ticked is not None:
            self._ticked.set_result(None)
            self._ticked = None
