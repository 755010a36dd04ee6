"""Who thinks what, and how it moved: a question's tags, its segments and its trend."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank import tags
from hammerrank.engine.arrays import Ints
from hammerrank.engine.fingerprints import voter_keys
from hammerrank.engine.segments.periods import Period
from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS
from hammerrank.engine.votes import Votes
from hammerrank.reports.comparison import Subject
from hammerrank.reports.segments import MAX_SEGMENTS, segments_report
from hammerrank.reports.trend import trend_report
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.results.cache import BULKY_BYTES, Entry
from hammerrank.service.results.documents import Document
from hammerrank.service.results.following import WORKING_BYTES_PER_VOTE
from hammerrank.service.results.resamplers import has_shares
from hammerrank.service.results.tallies import Tallies, Tally
from hammerrank.service.results.views import View, Views
from hammerrank.service.runtime.scheduler import Scheduler, reserve
from hammerrank.store import bulk, scans
from hammerrank.store.database import Database
from hammerrank.store.questions import Question
from hammerrank.store.votes import COUNTED, IDS_PER_READ
from hammerrank.subset import Subset

BYTES_PER_VOTER = 50
BYTES_PER_CELL = 80
MOST_TAGS_LISTED = 100


class TagValue(TypedDict):
    value: str
    votes: int


class Tag(TypedDict):
    name: str
    values: list[TagValue]
    """Most votes first."""
    is_cut: bool
    """Whether it has more values than are listed, which are too many to compare."""


class TagsReport(TypedDict):
    tags: list[Tag]


Report = Callable[[Connection, Tally], Mapping[str, Any]]


@dataclass(frozen=True)
class Segments:
    database: Database
    tallies: Tallies
    views: Views
    scheduler: Scheduler

    async def tags(self, caller: Caller, slug: str) -> Document:
        return await self.tags_of(await self.views.question(caller, slug, "raw votes"), caller)

    async def tags_of(self, question: Question, caller: Caller) -> Document:
        policy.require(caller, "raw votes", question)
        return await self._view(question, caller, "tags", None, _tags_report)

    async def choices(self, caller: Caller, slug: str) -> dict[str, list[str]]:
        """The tags that this caller may narrow by, with their values."""
        question = await self.views.question(caller, slug)
        if caller.manages(question):
            return _values_in(await self.tags_of(question, caller))
        if question.published_tag is None:
            return {}
        shown = (await self.segments_of(question, caller, question.published_tag)).read()["segments"]
        values = sorted(one["value"] for one in shown if not one["is_rest"])
        return {question.published_tag: values} if values else {}

    async def names_to_compare(self, question: Question, caller: Caller, wait: bool = False) -> list[str]:
        """The tags by which this caller may set these votes side by side, the published one first.

        Unless it is told to `wait`, it may lack one that only the latest votes have.
        """
        if not caller.manages(question):
            return [question.published_tag] if question.published_tag and not question.subset else []
        while (document := await self.tags_of(question, caller)).is_stale and wait:
            pass
        names = (name for name, values in _values_in(document).items() if len(values) > 1)
        return sorted(names, key=lambda name: name != question.published_tag)

    async def segments(self, caller: Caller, slug: str, by: str, subset: Subset | None) -> Document:
        return await self.segments_of(await self.views.question(caller, slug, subset=subset), caller, by)

    async def segments_of(self, question: Question, caller: Caller, by: str, fewest: int = 0) -> Document:
        """No segment has under `fewest` voters, nor for the public under ten."""
        name = tags.clean_tag_name(by)
        policy.require_segments(caller, question, name)
        fewest = _fewest_for(caller, question, fewest)

        def report(connection: Connection, tally: Tally) -> Mapping[str, Any]:
            def batches() -> Iterator[tuple[Votes, Ints, list[str]]]:
                for votes, voters, texts in _scan(connection, tally.question, "tags"):
                    yield votes, voters, bulk.texts(texts)

            return segments_report(batches, name, _subject(connection, tally), fewest)

        return await self._view(question, caller, "segments", (name, fewest), report)

    async def trend(
        self, caller: Caller, slug: str, period: Period | None, subset: Subset | None
    ) -> Document:
        return await self.trend_of(await self.views.question(caller, slug, subset=subset), caller, period)

    async def trend_of(
        self, question: Question, caller: Caller, period: Period | None = None, fewest: int = 0
    ) -> Document:
        """No period has under `fewest` voters, nor for the public under ten."""
        fewest = _fewest_for(caller, question, fewest)

        def report(connection: Connection, tally: Tally) -> Mapping[str, Any]:
            def batches() -> Iterator[tuple[Votes, Ints, Ints]]:
                for votes, voters, times in _scan(connection, tally.question, "time"):
                    yield votes, voters, bulk.numbers(times)

            span = scans.time_span(connection, tally.question)
            return trend_report(batches, span, _subject(connection, tally), period, fewest)

        return await self._view(question, caller, "trend", (period, fewest), report)

    async def _view(
        self, question: Question, caller: Caller, name: str, parameters: Hashable, report: Report
    ) -> Document:
        def compute() -> Entry[Document]:
            with self.database.read() as connection:
                tally = self.tallies.read(connection, question)
                reserve(tally.working_bytes + _working_bytes(tally))
                document = Document.about(tally.question, {**report(connection, tally), "stale": False})
            size = 2 * len(document.body)
            return Entry(tally.question, document, size, is_bulky=size > BULKY_BYTES)

        view = View(name, parameters, compute, self.scheduler)
        document, is_stale = await self.views.recent(question, caller, view)
        return document.marked_stale if is_stale else document


def _values_in(document: Document) -> dict[str, list[str]]:
    listed: list[Tag] = document.read()["tags"]
    return {tag["name"]: sorted(one["value"] for one in tag["values"]) for tag in listed if not tag["is_cut"]}


def _fewest_for(caller: Caller, question: Question, fewest: int) -> int:
    return fewest if caller.manages(question) else max(fewest, FEWEST_PUBLIC_VOTERS)


def _scan(connection: Connection, question: Question, column: str) -> Iterator[tuple[Votes, Ints, str]]:
    for votes, (voters, packed) in scans.scan_with(connection, question, COUNTED, "voter", column):
        yield votes, voter_keys(bulk.texts(voters)), packed


def _subject(connection: Connection, tally: Tally) -> Subject:
    question, items = tally.question, tally.items
    return Subject(
        question.unit, items.names, items.by_name, question.rules(), not has_shares(connection, question)
    )


def _working_bytes(tally: Tally) -> int:
    """A part holds no more pairs than its votes do, nor than the whole."""
    votes, counts = tally.question.last_vote_id, tally.counts
    pairs = min(int(counts.columns.sum()) // counts.unit + votes, MAX_SEGMENTS * len(counts.keys))
    scanned = WORKING_BYTES_PER_VOTE * min(votes, IDS_PER_READ) + BYTES_PER_VOTER * votes
    return scanned + BYTES_PER_CELL * (pairs + len(tally.items.by_name) ** 2)


def _tags_report(connection: Connection, tally: Tally) -> TagsReport:
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (texts,) in scans.read_columns(connection, tally.question, COUNTED, "tags"):
        for text, count in Counter(texts).items():
            for name, value in tags.decode(text).items():
                is_listed = name in found or len(found) < MOST_TAGS_LISTED
                if is_listed and (value in found[name] or len(found[name]) <= MAX_SEGMENTS):
                    found[name][value] += count
    return {"tags": [_tag(name, values) for name, values in sorted(found.items())]}


def _tag(name: str, values: Counter[str]) -> Tag:
    listed = sorted(values, key=lambda value: (-values[value], value))[:MAX_SEGMENTS]
    counted: list[TagValue] = [{"value": value, "votes": values[value]} for value in listed]
    return {"name": name, "values": counted, "is_cut": len(listed) < len(values)}
