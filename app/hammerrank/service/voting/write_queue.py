"""The write queue: votes that arrive during one commit share the next."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from itertools import repeat
from typing import TypeVar

from hammerrank.errors import HammerrankError
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.overdue import StillClosing
from hammerrank.service.access.throttle import Throttle
from hammerrank.service.catalogue.deadline_watch import DeadlineWatch
from hammerrank.service.runtime import metrics
from hammerrank.service.runtime.batcher import PUT_BACK, Batcher
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.pool import Pool
from hammerrank.service.voting import ledger, own_votes, submissions
from hammerrank.service.voting.submissions import Submission, Vote, VoteBatch
from hammerrank.store import questions
from hammerrank.store.database.failures import LockTimeout, unavailable
from hammerrank.store.stamps import now

T = TypeVar("T")

PAIRS_PER_LOAD = 1_000
PAIRS_PER_ROW = 10  # what storing a vote costs, in pairs counted
CHECKING_SECONDS = 0.1
"""The time that one commit's questions share for checks. A write-in or a misspelt name takes milliseconds."""


class Voting:
    def __init__(self, context: Context, throttle: Throttle, pool: Pool, deadlines: DeadlineWatch) -> None:
        self._context, self._throttle, self._pool = context, throttle, pool
        self._deadlines = deadlines
        settings = context.settings
        self._queue: Batcher[Submission, str] = Batcher(
            self._commit, settings.max_queued_votes, settings.queue_seconds
        )
        self._held_up: set[str] = set()
        """Questions whose lock we do not wait for until it is found free, so they delay no other."""

    async def cast(
        self, caller: Caller, slug: str, body: Vote | VoteBatch | None, idempotency_key: str | None
    ) -> str:
        """Returns the answer as JSON, once the votes are on disk."""
        arrived_at = now() - caller.waited
        caller = caller._replace(arrived_at=arrived_at)
        submission = submissions.check(caller, slug, body, idempotency_key, self._context.settings)
        load = 1 + (submission.pairs + PAIRS_PER_ROW * len(submission.votes)) // PAIRS_PER_LOAD
        return await self._in_time(
            caller, arrived_at, submission.pairs, lambda: self._queue.submit(submission, load, owner=slug)
        )

    async def retract(self, caller: Caller, slug: str, vote_id: int) -> None:
        arrived_at = now() - caller.waited
        caller = caller._replace(arrived_at=arrived_at)
        retract = partial(own_votes.retract, self._context, caller, slug, vote_id)
        await self._in_time(caller, arrived_at, 0, lambda: self._pool.run(caller.address, retract))

    async def _in_time(
        self, caller: Caller, arrived_at: int, pairs: int, write: Callable[[], Awaitable[T]]
    ) -> T:
        """Charges for the write and makes it. No deadline that it has beaten closes a question meanwhile."""
        try:
            with self._deadlines.arrivals.unanswered(arrived_at):
                await self._throttle.charge(caller, pairs)
                try:
                    return await write()
                except HammerrankError:
                    await self._throttle.refund(caller, pairs)
                    raise
        except StillClosing as closing:
            # Its write-in must wait for a sibling to close, so it can hold up only the later deadlines.
            arrived_at = max(arrived_at, closing.deadline.at)
            with self._deadlines.arrivals.unanswered(arrived_at):
                await self._deadlines.close(closing.deadline)
        return await self._in_time(caller, arrived_at, pairs, write)

    def close(self) -> None:
        self._queue.close()

    def _commit(self, queued: list[Submission]) -> list[str | Exception]:
        by_slug = defaultdict(list)
        for submission in queued:
            by_slug[submission.slug].append(submission)
        try:
            outcomes = self._record(by_slug)
        except LockTimeout:  # nothing has been written, so it is safe to try again without waiting
            self._held_up.update(by_slug)
            outcomes = self._record(by_slug)
        metrics.COMMITS.inc()
        return [
            next(outcomes[one.slug], PUT_BACK) if one.slug in outcomes else questions.not_found(one.slug)
            for one in queued
        ]

    def _record(self, by_slug: dict[str, list[Submission]]) -> dict[str, Iterator[str | Exception]]:
        outcomes: dict[str, Iterator[str | Exception]] = {}
        with self._context.database.write() as connection:
            locked = questions.find_and_lock(connection, by_slug.keys() - self._held_up)
            if held_before := self._held_up & by_slug.keys():
                free = questions.find_and_lock(connection, held_before, wait=False)
                held = questions.find_many(connection, held_before).keys() - free.keys()
                self._held_up -= held_before - held
                locked |= free
                outcomes = {slug: repeat(unavailable()) for slug in held}
            written_topics, seconds = set(), CHECKING_SECONDS / len(by_slug)
            for slug, question in locked.items():
                if question.topic_id in written_topics:  # a write-in may have changed it since it was read
                    question = questions.by_id(connection, question.id)
                written_topics.add(question.topic_id)
                outcomes[slug] = iter(
                    ledger.record(connection, question, by_slug[slug], self._context, seconds)
                )
        return outcomes
