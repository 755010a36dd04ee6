"""A worker's part in closing questions at their deadlines. Only those who ask about one wait for it."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from cachetools import TTLCache

from hammerrank.errors import HammerrankError
from hammerrank.service.access.overdue import Deadline, StillClosing
from hammerrank.service.catalogue.deadlines import POLL_SECONDS, try_to_close
from hammerrank.service.runtime.arrivals import Arrivals
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.pool import Pool
from hammerrank.store import questions, workers
from hammerrank.store.old_boxes import BoxEraser

log = logging.getLogger("hammerrank")

T = TypeVar("T")

WATCH_SECONDS = 0.5
RETRY_SECONDS = 5.0
"""The pause after a failure. It is long, since each failure is logged."""
THREADS = 6
MOST_DEADLINES = 10_000


class DeadlineWatch:
    def __init__(self, context: Context) -> None:
        self.arrivals = Arrivals()
        self.eraser = BoxEraser(context.database)
        self._context, self._worker = context, secrets.token_hex(8)
        self._pool = Pool(THREADS, MOST_DEADLINES)
        self._closing: dict[Deadline, asyncio.Task[None]] = {}
        self._failed: TTLCache[Deadline, bool] = TTLCache(MOST_DEADLINES, RETRY_SECONDS)
        self._watcher = asyncio.create_task(self._watch_for_ever())

    async def close(self, deadline: Deadline) -> None:
        """Returns once its questions have closed. However many wait for that, they hold no thread."""
        await asyncio.shield(self._start_closing(deadline))

    async def after_closing(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Makes the attempt again whenever it raises `StillClosing`, once that has been done."""
        while True:
            try:
                return await attempt()
            except StillClosing as closing:
                await self.close(closing.deadline)

    def stop(self) -> None:
        for task in (self._watcher, *self._closing.values()):
            task.cancel()
        self._pool.close()
        with suppress(HammerrankError), self._context.database.write() as connection:
            workers.remove(connection, [self._worker])

    async def _watch_for_ever(self) -> None:
        while True:
            pause = RETRY_SECONDS
            try:
                for deadline in await self._pool.run("watch", self._look):
                    if deadline not in self._failed:
                        self._start_closing(deadline)
                pause = WATCH_SECONDS
            except HammerrankError:
                pass  # a database that is out of reach has been logged already
            except Exception:
                log.exception("Looking for deadlines failed.")
            await asyncio.sleep(pause)

    def _look(self) -> set[Deadline]:
        """Returns the deadlines that have passed, and catches up on what an earlier try has left undone."""
        database = self._context.database
        with database.read() as connection:
            is_known = workers.exists(connection, self._worker)
            overdue = questions.overdue(connection)
        if not is_known:
            with database.write() as connection:
                workers.add(connection, self._worker)
        self.eraser.erase()
        return {Deadline.of(question) for question in overdue}

    def _start_closing(self, deadline: Deadline) -> asyncio.Task[None]:
        if deadline not in self._closing:
            task = self._closing[deadline] = asyncio.create_task(self._close_when_ready(deadline))
            task.add_done_callback(partial(self._finish, deadline))
        return self._closing[deadline]

    async def _close_when_ready(self, deadline: Deadline) -> None:
        in_thread = partial(self._pool.run, f"topic {deadline.topic_id}")
        await self.arrivals.wait_for_those_before(deadline.at)
        await in_thread(partial(self._report, deadline))
        while not await in_thread(partial(try_to_close, self._context, deadline)):
            await asyncio.sleep(POLL_SECONDS)
        await in_thread(self.eraser.erase)

    def _report(self, deadline: Deadline) -> None:
        with self._context.database.write() as connection:
            workers.advance(connection, self._worker, deadline.at)

    def _finish(self, deadline: Deadline, task: asyncio.Task[None]) -> None:
        del self._closing[deadline]
        if not task.cancelled() and (error := task.exception()):
            self._failed[deadline] = True
            if not isinstance(error, HammerrankError):
                log.error("Closing a question at its deadline failed.", exc_info=error)
