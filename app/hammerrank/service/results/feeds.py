"""Pages that stay true. Each is drawn again when its subject changes, once for all who have it open."""

import asyncio
import logging
import time
import zlib
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable
from contextlib import suppress
from functools import cached_property

from pydantic_core import to_json
from rapidfuzz.distance import Levenshtein

from hammerrank.errors import HammerrankError
from hammerrank.service.access.owners import Owner
from hammerrank.service.runtime import metrics
from hammerrank.service.runtime.batcher import Batcher
from hammerrank.service.runtime.context import Context
from hammerrank.store import questions, topics
from hammerrank.store.questions import Question
from hammerrank.store.stamps import now

log = logging.getLogger("hammerrank")

HEARTBEAT_SECONDS = 5
UNCHANGED_SECONDS = 30
"""A page is drawn this often even if its subject is the same, since it may tell of other questions."""
SLOW_TICKS = 4
"""The pace of a topic's pages, which cost more to draw, and of those that are drawn by the clock."""
DRAW_AGAIN = 'data-draw-again=""'
"""In a page that can change though its subject does not, as when its intervals are still to come."""
LONE_DRAWS_PER_SECOND = 20
"""Shared by all the pages that have one viewer each. A page with more viewers gets more turns."""

Draw = Callable[[], Awaitable[str | None]]
"""Gives the page, or None if it cannot be had just now."""


class Message:
    """A server-sent event, encoded once for all viewers."""

    def __init__(self, content: object) -> None:
        self.plain = b"data: %s\n\n" % to_json(content)

    @cached_property
    def deflated(self) -> bytes:
        """Blocks that refer to nothing before them, so that they can go into anyone's gzip stream."""
        compressor = zlib.compressobj(wbits=-zlib.MAX_WBITS)
        return compressor.compress(self.plain) + compressor.flush(zlib.Z_SYNC_FLUSH)


HEARTBEAT = Message(None)


class Edition:
    """One state of a page. Its messages list new text, and ranges of lines to keep from the one before."""

    def __init__(self, text: str, earlier: "Edition | None") -> None:
        self.text = text
        self.number: int = earlier.number + 1 if earlier else 1
        self._earlier_text = earlier.text if earlier else ""

    @cached_property
    def whole(self) -> Message:
        return Message([self.text])

    @cached_property
    def changes(self) -> Message:
        lines = self.text.split("\n")
        pieces: list[object] = []
        for step in Levenshtein.opcodes(self._earlier_text.split("\n"), lines):
            if step.tag == "equal":
                pieces.append([step.src_start, step.src_end])
            elif step.tag != "delete":
                pieces.append("\n".join(lines[step.dest_start : step.dest_end]))
        return Message(pieces)


class _Feed:
    def __init__(self, subject: Owner | None, draw: Draw) -> None:
        self.subject, self.draw = subject, draw
        self.viewers = 0
        self.edition: Edition | None = None
        self.state: object = None
        """The subject's rows, as they were just before the edition was drawn."""
        self.drawn_at = self.heartbeat_at = 0.0
        self.goes_by_clock = True
        self.newcomers: list[asyncio.Event] = []
        self.news = asyncio.Event()
        self.task: asyncio.Task[None]
        self.has_ended = False

    def announce(self) -> None:
        self.heartbeat_at = time.monotonic() + HEARTBEAT_SECONDS
        self.news.set()
        self.news = asyncio.Event()

    def end(self) -> None:
        self.has_ended = True
        self.task.cancel()
        for news in (self.news, *self.newcomers):
            news.set()


class Feeds:
    def __init__(self, context: Context) -> None:
        settings = context.settings
        self._database, self._tick = context.database, settings.event_seconds / 2
        self._states: Batcher[Owner, object] = Batcher(
            self._read_states, settings.max_streams, settings.queue_seconds
        )
        self._feeds: dict[Hashable, _Feed] = {}
        self._resting = 0
        self._most_characters = settings.cache_bytes // 4  # each page is also held as messages

    async def follow(self, key: Hashable, subject: Owner | None, draw: Draw) -> AsyncGenerator[Message, None]:
        """Yields the whole page, and then its changes. Viewers with one key must be due the same page."""
        if (feed := self._feeds.get(key)) is None:
            feed = self._feeds[key] = _Feed(subject, draw)
            feed.task = asyncio.create_task(self._keep_true(feed))
        feed.viewers += 1
        # The present edition may lack the viewer's own vote, or show what has been hidden since.
        news = asyncio.Event()
        feed.newcomers.append(news)
        sent = -1
        try:
            while not feed.has_ended:
                await news.wait()
                news, edition = feed.news, feed.edition
                if feed.has_ended or edition is None:
                    return
                if edition.number == sent:
                    yield HEARTBEAT
                else:  # a slow connection may have missed some
                    yield edition.changes if edition.number == sent + 1 else edition.whole
                    sent = edition.number
        finally:
            feed.viewers -= 1
            if not feed.viewers:
                feed.task.cancel()
                del self._feeds[key]

    def close(self) -> None:
        self._states.close()
        for feed in self._feeds.values():
            feed.end()

    async def _keep_true(self, feed: _Feed) -> None:
        while True:
            try:
                with suppress(HammerrankError):  # with no heartbeat, the page says that it may be out of date
                    await self._check(feed)
            except Exception:
                log.exception("A live page could not be drawn.")
                await asyncio.sleep(HEARTBEAT_SECONDS)
            # Feeds that wake together share one look-up.
            await asyncio.sleep(self._tick - time.monotonic() % self._tick)

    async def _check(self, feed: _Feed) -> None:
        started, waiting = time.monotonic(), len(feed.newcomers)
        state = await self._states.submit(feed.subject) if feed.subject else None
        lifetime: float = UNCHANGED_SECONDS
        if feed.goes_by_clock:
            lifetime = 0 if waiting else SLOW_TICKS * self._tick
        is_due = state != feed.state or started >= feed.drawn_at + lifetime
        if is_due and not await self._draw(feed, state):
            await self._rest(feed, HEARTBEAT_SECONDS)
            return
        for news in feed.newcomers[:waiting]:
            news.set()
        del feed.newcomers[:waiting]
        if started >= feed.heartbeat_at:
            feed.announce()
        if is_due:
            await self._rest(feed, time.monotonic() - started)

    async def _draw(self, feed: _Feed, state: object) -> bool:
        """Returns whether it got the page."""
        if (text := await feed.draw()) is None:
            return False
        metrics.COMPUTATIONS.labels("live-page").inc()
        feed.state, feed.drawn_at = state, time.monotonic()
        feed.goes_by_clock = feed.subject is None or DRAW_AGAIN in text
        if feed.edition is None and not self._has_room_for(text):
            feed.end()  # its viewers fetch the page whole instead
        elif feed.edition is None or text != feed.edition.text:
            feed.edition = Edition(text, feed.edition)
            feed.announce()
        return True

    def _has_room_for(self, text: str) -> bool:
        held = sum(len(feed.edition.text) for feed in self._feeds.values() if feed.edition)
        return held + len(text) <= self._most_characters

    async def _rest(self, feed: _Feed, seconds: float) -> None:
        """Waits after a drawing, so that neither a costly page nor many pages take all the worker's time."""
        if feed.subject and feed.subject.kind == "topics":
            seconds = max(seconds, SLOW_TICKS * self._tick)
        self._resting += 1
        try:
            await asyncio.sleep(max(seconds, self._resting / feed.viewers / LONE_DRAWS_PER_SECOND))
        finally:
            self._resting -= 1

    def _read_states(self, subjects: list[Owner]) -> list[object]:
        """For each subject, something that differs whenever its pages may."""
        topic_slugs = {slug for kind, slug in subjects if kind == "topics"}
        with self._database.read() as connection:
            asked = questions.find_many(connection, {slug for kind, slug in subjects if kind == "questions"})
            named = topic_slugs | {question.topic for question in asked.values() if question.topic}
            found = {slug: topic for slug in named if (topic := topics.find(connection, slug))}
            states: dict[Owner, object] = {}
            for slug, question in asked.items():
                states[Owner("questions", slug)] = found.get(question.topic or ""), _with_time(question)
            for slug in topic_slugs & found.keys():
                own = questions.of_topic(connection, found[slug].topic_id)
                states[Owner("topics", slug)] = found[slug], list(map(_with_time, own))
        return [states.get(subject) for subject in subjects]


def _with_time(question: Question) -> object:
    """Opening and a deadline change a question without a write."""
    return question, question.is_overdue, now() < (question.opens_at or 0)
