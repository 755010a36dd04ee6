"""What needs the raw votes: confidence, opinion groups and the Kendall score."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank.engine.arrays import Ints
from hammerrank.engine.fingerprints import voter_keys
from hammerrank.engine.groups import census
from hammerrank.engine.kendall import KendallScore
from hammerrank.engine.methods import METHODS, Method
from hammerrank.engine.ranking import rank
from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS
from hammerrank.engine.votes import Votes
from hammerrank.reports.confidence import resampled_report
from hammerrank.reports.groups import GroupMethod, analyse_groups
from hammerrank.reports.topic_groups import Asked, topic_groups_report
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.results.cache import BULKY_BYTES, Cache, Entry
from hammerrank.service.results.documents import Document
from hammerrank.service.results.following import WORKING_BYTES_PER_VOTE
from hammerrank.service.results.resamplers import resampler_for
from hammerrank.service.results.tallies import Tallies
from hammerrank.service.results.views import View, Views
from hammerrank.service.runtime.scheduler import Scheduler, reserve
from hammerrank.store import items as item_rows
from hammerrank.store import pairs, scans
from hammerrank.store import questions as question_rows
from hammerrank.store.database import Database
from hammerrank.store.questions import Question
from hammerrank.store.votes import COUNTED
from hammerrank.subset import Subset

KEPT_BYTES_PER_VOTE = 30
MOST_VOTES_HELD = 250_000


class KendallReport(TypedDict):
    question: str
    revision: int
    method: Method
    average_kendall_distance: float | None
    votes_scored: int | float
    methods: dict[Method, float | None]
    """The same score for every method's ranking."""


class OwnGroup(TypedDict):
    group: int | None
    """Null for one who has not voted, or whose group is too small to show."""
    revision: int
    stale: bool


class Members(TypedDict):
    revision: int
    stale: bool
    members: dict[str, int]
    """Each voter's group."""


@dataclass(frozen=True)
class _Groups:
    revision: int
    public: Document
    whole: Document
    public_numbers: set[int]
    members: census.Members


@dataclass(frozen=True)
class Analyses:
    database: Database
    tallies: Tallies
    views: Views
    cache: Cache
    scheduler: Scheduler

    async def confidence(
        self, caller: Caller, slug: str, method: Method | None, subset: Subset | None
    ) -> Document:
        question = await self.views.question(caller, slug, subset=subset)
        document, stale = await self.confidence_of(question, caller, method)
        return document.marked_stale if stale else document

    async def confidence_of(
        self, question: Question, caller: Caller, method: Method | None = None, timeout: float | None = None
    ) -> tuple[Document, bool]:
        """As `Views.recent` gives it."""
        chosen = method or question.method

        def compute() -> Entry[Document]:
            with self.database.read() as connection:
                tally = self.tallies.read(connection, question)
                resampler = resampler_for(connection, tally, self.cache)
            current, items = tally.question, tally.items
            report = resampled_report(
                resampler, tally.counts, items.names, items.by_name, current.rules(chosen)
            )
            document = Document.about(current, {**report, "stale": False})
            return Entry(current, document, 2 * len(document.body))

        view = View("confidence", chosen, compute, self.scheduler)
        return await self.views.recent(question, caller, view, timeout)

    async def groups(
        self, caller: Caller, slug: str, method: GroupMethod, k: int | None, subset: Subset | None
    ) -> Document:
        question = await self.views.question(caller, slug, subset=subset)
        document, stale = await self.groups_of(question, caller, method, k)
        return document.marked_stale if stale else document

    async def groups_of(
        self, question: Question, caller: Caller, method: GroupMethod, k: int | None
    ) -> tuple[Document, bool]:
        groups, stale = await self._groups(question, caller, method, k)
        return groups.whole if caller.manages(question) else groups.public, stale

    async def public_groups_of(self, question: Question, caller: Caller) -> Document:
        """With no small group, whoever asks."""
        groups, stale = await self._groups(question, caller, "mixture", None)
        return groups.public.marked_stale if stale else groups.public

    async def own_group(
        self, caller: Caller, slug: str, method: GroupMethod, k: int | None, subset: Subset | None
    ) -> OwnGroup:
        question = await self.views.question(caller, slug, subset=subset)
        groups, stale = await self._groups(question, caller, method, k)
        number = int(groups.members.groups_of(voter_keys([caller.voter]))[0]) + 1
        return {
            "group": number if number in groups.public_numbers else None,
            "revision": groups.revision,
            "stale": stale,
        }

    async def members(self, caller: Caller, slug: str, method: GroupMethod, k: int | None) -> Members:
        question = await self.views.question(caller, slug, "manage")
        groups, stale = await self._groups(question, caller, method, k)

        def named() -> dict[str, int]:
            reserve(WORKING_BYTES_PER_VOTE * len(groups.members.packed))
            found: dict[str, int] = {}
            with self.database.read() as connection:
                for (voters,) in scans.read_columns(connection, question, COUNTED, "voter"):
                    numbers = (groups.members.groups_of(voter_keys(voters)) + 1).tolist()
                    found.update(pair for pair in zip(voters, numbers, strict=True) if pair[1])
            return found

        members = await self.scheduler.run(caller.address, question.topic_id, (question.id, "members"), named)
        return {"revision": groups.revision, "stale": stale, "members": members}

    async def topic_groups(self, caller: Caller, own: list[Question], k: int | None) -> Document:
        """Across those of a topic's questions whose results the caller may see."""
        seen = [question for question in own if policy.may_see_results(caller, question)]
        least = 0 if all(map(caller.manages, own)) else FEWEST_PUBLIC_VOTERS

        def compute() -> Entry[Document]:
            reserve(math.inf)
            with self.database.read() as connection:
                asked = []
                for question in seen:
                    current = question_rows.by_id(connection, question.id)
                    if _who_may_see(current) == _who_may_see(question):
                        asked.append(_asked(connection, current))
                document = Document(topic_groups_report(asked, k, least))
            return Entry(seen[0], document, len(document.body))

        if not seen:
            return Document(topic_groups_report([], k, least))
        parameters = (k, least, *(question.stamp for question in seen))
        return await self.views.fresh(
            seen[0], caller, View("topic groups", parameters, compute, self.scheduler)
        )

    async def kendall(self, caller: Caller, slug: str, method: Method | None) -> KendallReport:
        question = await self.views.question(caller, slug, "manage")

        def compute() -> Entry[tuple[int, dict[Method, KendallScore]]]:
            with self.database.read() as connection:
                tally = self.tallies.read(connection, question)
                current, scores = tally.question, {}
                for name in METHODS:
                    ranking = rank(tally.counts, tally.items.by_name, current.rules(name))
                    scores[name] = KendallScore(ranking.rank_by_id(len(tally.items)), current.unranked)
                for batch, _ in scans.scan(connection, current, COUNTED):
                    for score in scores.values():
                        score.add(batch)
            return Entry(
                current, (current.revision, scores), sum(score.ranks.nbytes for score in scores.values())
            )

        revision, scores = await self.views.fresh(
            question, caller, View("kendall", None, compute, self.scheduler)
        )
        chosen = method or question.method
        return {
            "question": question.slug,
            "revision": revision,
            "method": chosen,
            "average_kendall_distance": scores[chosen].average,
            "votes_scored": scores[chosen].votes_scored,
            "methods": {name: score.average for name, score in scores.items()},
        }

    async def _groups(
        self, question: Question, caller: Caller, method: GroupMethod, k: int | None
    ) -> tuple[_Groups, bool]:
        def compute() -> Entry[_Groups]:
            with self.database.read() as connection:
                tally = self.tallies.read(connection, question)
                current, items = tally.question, tally.items
                reserve(tally.working_bytes + _bytes_to_group(current.last_vote_id))
                given = (current.unit, items.names, items.by_name, current.rules())
                analysis = analyse_groups(partial(_batches, connection, current), *given, method=method, k=k)
            public, whole = analysis.report(FEWEST_PUBLIC_VOTERS), analysis.report(0)
            groups = _Groups(
                revision=current.revision,
                public=Document.about(current, {**public, "stale": False}),
                whole=Document.about(current, {**whole, "stale": False}),
                public_numbers={group["number"] for group in public["groups"]},
                members=analysis.census.members,
            )
            size = groups.members.packed.nbytes
            return Entry(current, groups, 4 * len(groups.whole.body) + size, is_bulky=size > BULKY_BYTES)

        return await self.views.recent(question, caller, View("groups", (method, k), compute, self.scheduler))


def _batches(connection: Connection, question: Question) -> Iterator[tuple[Votes, Ints]]:
    for votes, voters in scans.scan(connection, question, COUNTED):
        yield votes, voter_keys(voters)


def _who_may_see(question: Question) -> object:
    return question.slug, question.results, question.secret, question.closed


def _asked(connection: Connection, question: Question) -> Asked:
    known = item_rows.load(connection, question)
    ids = known.by_name[np.isin(known.by_name, list(pairs.items_with_votes(connection, question)))]
    names = [known.names[item] for item in ids.tolist()]
    batches = partial(_batches, connection, question)
    return Asked(question.slug, question.title, question.rules(), ids, names, batches, question.unit)


def _bytes_to_group(votes: int) -> int:
    return WORKING_BYTES_PER_VOTE * min(votes, MOST_VOTES_HELD) + KEPT_BYTES_PER_VOTE * votes
