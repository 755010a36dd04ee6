"""Runs an analysis of a question only when it is read, once however many read it, and only while they wait.

This is the one way to anything derived from votes. So it is the one place that hides results, and that knows
whether an answer is fresh.
"""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Hashable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from hammerrank.analysis.segments import public_values
from hammerrank.analysis.source import COUNTS_ONLY, Parameters, T
from hammerrank.engine.methods import METHODS, Method
from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS
from hammerrank.errors import Forbidden
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.overdue import Deadline
from hammerrank.service.access.policy import Action
from hammerrank.service.catalogue.deadline_watch import DeadlineWatch
from hammerrank.service.results.cache import Answer, Cache
from hammerrank.service.results.computations import Computations, Job
from hammerrank.service.results.job_sizes import needed_bytes
from hammerrank.service.results.stored_source import Snapshot, StoredSource, answer_key
from hammerrank.service.runtime import metrics
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.lookups import Lookups
from hammerrank.service.runtime.scheduler import Scheduler
from hammerrank.store.questions import Question
from hammerrank.subset import Subset
from hammerrank.tags import clean_tag_name

STALE_AFTER_SECONDS = 0.5
"""How long a reader waits for a costly answer before taking the one from an earlier revision."""
# Pages share an answer for a while. To compute it after each of a crowd's votes would take a whole core.
SHARED_TIMES_ITS_COST, LONGEST_SHARED_SECONDS = 20, 5
"""How long pages take a costly answer stale, without having it computed again."""
GATHERING_SECONDS = 0.2
"""How long after a quick answer was made pages wait, so as to share the next one."""


@dataclass(frozen=True)
class Views:
    context: Context
    lookups: Lookups
    deadlines: DeadlineWatch
    cache: Cache
    computations: Computations
    quick: Scheduler
    costly: Scheduler

    async def open(
        self,
        caller: Caller,
        slug: str,
        subset: Subset | None = None,
        method: Method | None = None,
        action: Action = "results",
    ) -> "View":
        policy.require_before_lookup(caller, action)
        asked_at = time.monotonic_ns()
        question = await self.lookups.question(slug)
        while question.is_overdue:
            await self.deadlines.close(Deadline.of(question))
            question = await self.lookups.question(slug)
        policy.require(caller, action, question)
        policy.require_subset(caller, question, subset)
        return View(self, caller, question, asked_at, subset, method)


class View:
    """What one caller may see of one question's votes, or of a subset of them."""

    def __init__(
        self,
        views: Views,
        caller: Caller,
        question: Question,
        asked_at: int,
        subset: Subset | None = None,
        method: Method | None = None,
    ) -> None:
        """`asked_at` is this process's clock from before the question was read."""
        self._views, self._asked_at = views, asked_at
        self.context = views.context
        self.caller, self.question, self.subset = caller, question, subset
        self.method = method or question.method
        self.is_organiser = caller.manages(question)
        self._is_public_subset = bool(subset) and not self.is_organiser

    @property
    def is_shown(self) -> bool:
        return policy.may_see_results(self.caller, self.question)

    @property
    def fewest_voters(self) -> int:
        """How many voters a group, a segment or a period needs for this caller to be shown it."""
        return 0 if self.is_organiser else FEWEST_PUBLIC_VOTERS

    def allowed_tag(self, name: str) -> str:
        """The tag's cleaned name, if this caller may compare the votes by it."""
        name = clean_tag_name(name)
        policy.require_segments(self.caller, self.question, self.subset, name)
        return name

    async def get(
        self,
        analysis: Callable[[StoredSource, *Parameters], T],
        *parameters: *Parameters,
        fresh: bool = False,
        timeout: float | None = None,
        is_large: bool = False,
        is_shared: bool = False,
    ) -> Answer[T]:
        """A costly answer may be stale unless it must be `fresh`. `is_large` is for one that reads a topic.

        `is_shared` is for pages, which a crowd may be reading.
        Raises `TimeoutError` if there is not even a stale answer within `timeout` seconds.
        """
        scans_votes = analysis not in COUNTS_ONLY or bool(self.subset)
        is_costly = scans_votes or METHODS[self.method].is_slow

        def job() -> Awaitable[Answer[T]]:
            # The ranking that the organiser chose never waits behind analyses that visitors chose.
            is_quick = not is_costly and self.method == self.question.method
            work = partial(self._compute, analysis, parameters)
            measure = (lambda: math.inf) if is_large else partial(self._measure, scans_votes)
            return self._run(analysis.__name__, is_quick, work, measure)

        return await self._answer(analysis, parameters, job, is_costly and not fresh, timeout, is_shared)

    def moved_on_to(self, answer: Answer[Any]) -> "View":
        """Readers who waited for the same answer then share what is drawn from it."""
        if answer.read_at <= self._asked_at:
            return self
        return View(self._views, self.caller, answer.question, answer.read_at, self.subset, self.method)

    async def drawn(self, name: str, variant: Hashable, draw: Callable[[], T], is_quick: bool = True) -> T:
        """A page's part or a file, drawn from answers that have been read, once for each revision."""

        def job() -> Awaitable[Answer[T]]:
            return self._run(name, is_quick, lambda: Answer(draw(), self.question, self._asked_at))

        answer: Answer[T] = await self._answer(name, variant, job, may_be_stale=False, timeout=None)
        return answer.value

    async def _answer(
        self,
        what: object,
        parameters: Hashable,
        job: Job,
        may_be_stale: bool,
        timeout: float | None,
        is_shared: bool = False,
    ) -> Answer[Any]:
        policy.require(self.caller, "results", self.question)
        key = answer_key(self.question, self.subset, self.method, what, parameters)
        if self._is_public_subset:  # the job checks that it may be shown, which an organiser's does not
            key = key, "public"
        earlier = self._views.cache.get(key)
        if earlier and self._is_fresh(earlier):
            return self._if_still_shown(earlier)

        stale = earlier if may_be_stale and earlier and self._only_votes_differ(earlier) else None
        if is_shared and stale and _is_recent(stale):
            return replace(stale, is_stale=True)
        if is_shared and earlier and not may_be_stale:
            await asyncio.sleep(GATHERING_SECONDS - earlier.age)
        if stale and timeout is None:
            timeout = STALE_AFTER_SECONDS
        if timeout is not None:
            self._views.computations.expect_reader(key, job)
        try:
            async with asyncio.timeout(timeout):
                answer = await self._views.computations.wait_for(key, job)
                while not self._is_fresh(answer):  # it was under way before this reader asked
                    answer = await self._views.computations.wait_for(key, job)
        except TimeoutError:
            if stale is None:
                raise
            return replace(stale, is_stale=True)
        return self._if_still_shown(answer)

    def _is_fresh(self, answer: Answer[Any]) -> bool:
        """Whether it includes every write that was acknowledged before the caller asked."""
        return answer.question.stamp == self.question.stamp or answer.read_at > self._asked_at

    def _only_votes_differ(self, earlier: Answer[Any]) -> bool:
        """A stale answer must not show an item since hidden, nor pass for a final result."""
        before, now = earlier.question, self.question
        is_counted_alike = before.rules() == now.rules() and before.passed_over == now.passed_over
        is_named_alike = before.items_stamp == now.items_stamp and before.anchor == now.anchor
        return is_counted_alike and is_named_alike and before.closed == now.closed

    def _if_still_shown(self, answer: Answer[T]) -> Answer[T]:
        if answer.question.stamp != self.question.stamp:
            policy.require(self.caller, "results", answer.question)
            policy.require_subset(self.caller, answer.question, self.subset)
        return answer

    async def _run(
        self,
        name: str,
        is_quick: bool,
        work: Callable[[], Answer[T]],
        measure: Callable[[], float] | None = None,
    ) -> Answer[T]:
        scheduler = self._views.quick if is_quick else self._views.costly
        # Subsets queue apart, so that visitors who ask for many hold up no other answer.
        queue = self.question.id, name, bool(self.subset), self._is_public_subset
        answer = await scheduler.run(self.caller.address, self.question.topic_id, queue, work, measure)
        metrics.COMPUTATIONS.labels(name).inc()
        return answer

    def _read(self, snapshots: ExitStack) -> StoredSource:
        read_at = time.monotonic_ns()
        connection = snapshots.enter_context(self.context.database.read())
        snapshot = Snapshot(self.context, self._views.cache, connection, read_at)
        return StoredSource.read(snapshot, self.question, self.method)

    def _measure(self, scans_votes: bool) -> float:
        with ExitStack() as snapshots:
            return needed_bytes(self._read(snapshots), scans_votes)

    def _compute(self, analysis: Callable[..., T], parameters: tuple[Any, ...]) -> Answer[T]:
        with ExitStack() as snapshots:
            whole = self._read(snapshots)
            if self.subset and self._is_public_subset:
                _require_enough_voters(whole, self.subset)
            source = whole.where(self.subset)
            if analysis in COUNTS_ONLY:
                _ = source.counts  # they are read now, so that a slow method holds no connection
                snapshots.close()
            return source.as_answer(analysis(source, *parameters))


def _is_recent(answer: Answer[Any]) -> bool:
    return answer.age < min(SHARED_TIMES_ITS_COST * answer.cost, LONGEST_SHARED_SECONDS)


def _require_enough_voters(whole: StoredSource, subset: Subset) -> None:
    """The public chooses one value of one tag. A value that no vote has gets the same refusal."""
    ((tag, (value,)),) = subset.tags
    if value not in whole.once(public_values, tag):
        message = "Those results are not shown, since they could tell how just a few people voted."
        raise Forbidden("segment_hidden", message)
