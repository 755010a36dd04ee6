"""The parts of a running server, wired together."""

import asyncio
import functools
import logging
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from hammerrank.errors import HammerrankError
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.identity import Authenticator
from hammerrank.service.access.throttle import Throttle
from hammerrank.service.catalogue.deadline_watch import DeadlineWatch
from hammerrank.service.files.imports import Uploads
from hammerrank.service.mail.sender import Sender
from hammerrank.service.results.cache import Cache
from hammerrank.service.results.computations import Computations
from hammerrank.service.results.events import Events
from hammerrank.service.results.suggestions import Suggestions
from hammerrank.service.results.topic_results import TopicResults
from hammerrank.service.results.views import Views
from hammerrank.service.runtime import metrics
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.lookups import Lookups
from hammerrank.service.runtime.pool import Pool
from hammerrank.service.runtime.scheduler import Scheduler
from hammerrank.service.sweep import sweep
from hammerrank.service.voting.write_queue import Voting

log = logging.getLogger("hammerrank")

P = ParamSpec("P")
T = TypeVar("T")
Changes = TypeVar("Changes")

SWEEP_SECONDS = 600
RANKING_THREADS = 2
QUEUED_JOBS = 4_000
QUEUED_IMPORTS = 16
QUEUED_TEST_MAILS = 8


class Service:
    def __init__(self, context: Context) -> None:
        settings, database = context.settings, context.database
        self.context, self.settings = context, settings
        # Apart, so that a queue of one kind of work holds up no other.
        self._pool = Pool(8, QUEUED_JOBS, settings.queue_seconds)
        self._quick = Scheduler(RANKING_THREADS, QUEUED_JOBS, settings.queue_seconds)
        self._costly = Scheduler(settings.analysis_threads, settings.max_queued_analyses)
        self._import_pool = Pool(2, QUEUED_IMPORTS)
        self.test_mail_pool = Pool(2, QUEUED_TEST_MAILS, settings.queue_seconds)

        self._lookups = Lookups(database, settings.queue_seconds)
        self.throttle = throttle = Throttle(settings)
        self._deadlines = deadlines = DeadlineWatch(context)
        cache = Cache(settings.cache_bytes)
        self.views = views = Views(
            context, self._lookups, deadlines, cache, Computations(cache), self._quick, self._costly
        )
        self.identity = Authenticator(context, self._lookups, throttle, deadlines.arrivals)
        self.voting = Voting(context, throttle, self._pool, deadlines)
        self.uploads = Uploads(context, self._import_pool, deadlines)
        self.suggestions = Suggestions(context, views, self._pool)
        self.topic_results = TopicResults(context, views, self._pool, deadlines)
        self.events = Events(settings, views)
        self._sender = Sender(context, views) if settings.smtp_url else None
        self._sweeper = asyncio.create_task(self._sweep_for_ever())

    async def run(
        self,
        caller: Caller,
        use_case: Callable[Concatenate[Context, Caller, P], T],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Runs a blocking use case off the event loop. If it opens an overdue question, that closes first."""

        def work() -> T:
            outcome = use_case(self.context, caller, *args, **kwargs)
            if caller.manages_anything:  # they may have closed or deleted an election
                self._deadlines.eraser.erase()
            return outcome

        return await self._deadlines.after_closing(lambda: self.in_thread(caller, work))

    def may_create(self, caller: Caller) -> bool:
        return policy.may_create(caller, self.settings)

    async def create(
        self,
        caller: Caller,
        use_case: Callable[[Context, Caller, Changes, str | None], T],
        changes: Changes,
        retry_key: str | None,
    ) -> T:
        """Runs a use case that creates. Under `who_may_create: anyone`, each address has a limit on those."""
        if self.may_create(caller) and not policy.is_known_creator(caller):
            await self.throttle.charge_creation(caller)
        return await self.run(caller, use_case, changes, retry_key)

    async def in_thread(self, caller: Caller, work: Callable[[], T]) -> T:
        return await self._pool.run(caller.address, work)

    async def check_readiness(self) -> None:
        await self._lookups.require_ready()

    def metrics(self, caller: Caller) -> bytes:
        policy.require(caller, "manage")
        return metrics.exposition()

    def close(self) -> None:
        self.events.close()
        self._sweeper.cancel()
        if self._sender:
            self._sender.stop()
        self.voting.close()
        self._deadlines.stop()
        self._lookups.close()
        for pool in (self._pool, self._quick, self._costly, self._import_pool, self.test_mail_pool):
            pool.close()
        self.context.database.close()

    async def _sweep_for_ever(self) -> None:
        while True:
            try:
                await self._pool.run("sweep", functools.partial(sweep, self.context))
            except HammerrankError:
                pass  # a database that is out of reach has been logged already
            except Exception:  # addresses must still be forgotten next time
                log.exception("The sweep failed.")
            await asyncio.sleep(SWEEP_SECONDS)
