"""Ends a read whose client has gone, and with it any computation that only it waited for."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from starlette.types import Receive

from hammerrank.http.problems import Malformed

T = TypeVar("T")

WATCH_AFTER_SECONDS = 0.2
"""Most reads are over by then, and are spared the cost of a second task."""


async def while_connected(receive: Receive, answer: Awaitable[T]) -> T:
    """uvicorn would let the endpoint run to its end."""
    loop, watchers = asyncio.get_running_loop(), list[asyncio.Task[None]]()

    async def watch() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        timeout.reschedule(loop.time())

    timer = loop.call_later(WATCH_AFTER_SECONDS, lambda: watchers.append(loop.create_task(watch())))
    try:
        async with asyncio.timeout(None) as timeout:
            return await answer
    except TimeoutError:
        if timeout.expired():
            raise Malformed("connection_closed", "The connection closed before the answer.") from None
        raise
    finally:
        timer.cancel()
        for watcher in watchers:
            watcher.cancel()
