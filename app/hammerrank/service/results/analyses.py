"""What needs the raw votes: confidence, opinion groups and the Kendall score."""

from dataclasses import dataclass, replace

import numpy as np
from typing_extensions import TypedDict

from hammerrank.engine.arrays import Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.kendall import KendallScore
from hammerrank.engine.methods import METHODS, Method
from hammerrank.engine.ranking import rank
from hammerrank.engine.voter_numbers import VoterNumbers
from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput, LimitExceeded
from hammerrank.reports.confidence import resampled_report
from hammerrank.reports.groups import GroupMethod, analyse_groups
from hammerrank.service.access.callers import Caller
from hammerrank.service.results.cache import Cache, Entry
from hammerrank.service.results.documents import Document
from hammerrank.service.results.resamplers import resampler_for
from hammerrank.service.results.tallies import Tallies, Tally
from hammerrank.service.results.views import View, Views
from hammerrank.service.runtime.scheduler import Scheduler, reserve
from hammerrank.store import votes as vote_rows
from hammerrank.store.database import Database
from hammerrank.store.questions import Question
from hammerrank.store.votes import COUNTED

SMALLEST_PUBLIC_GROUP = 10
BYTES_PER_VOTER = 150
FEW_VOTERS = 1_000
WORKING_BYTES_PER_VOTE = 600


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
class _Ballots:
    tally: Tally
    votes: Votes
    voters: Ints
    voter_numbers: dict[str, int]


@dataclass(frozen=True)
class _Groups:
    revision: int
    public: Document
    whole: Document
    public_numbers: set[int]
    group_of: dict[str, int]


@dataclass(frozen=True)
class Analyses:
    database: Database
    tallies: Tallies
    views: Views
    cache: Cache
    scheduler: Scheduler
    most_votes: int

    async def confidence(self, caller: Caller, slug: str, method: Method | None = None) -> Document:
        document, stale = await self.confidence_of(await self.views.question(caller, slug), caller, method)
        return document.marked_stale if stale else document

    async def confidence_of(
        self, question: Question, caller: Caller, method: Method | None = None, timeout: float | None = None
    ) -> tuple[Document, bool]:
        """As `Views.recent` gives it."""
        chosen = method or question.method

        def compute() -> Entry[Document]:
            self._require_counts(question)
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

    async def groups(self, caller: Caller, slug: str, method: GroupMethod, k: int | None) -> Document:
        document, stale = await self.groups_of(await self.views.question(caller, slug), caller, method, k)
        return document.marked_stale if stale else document

    async def groups_of(
        self, question: Question, caller: Caller, method: GroupMethod, k: int | None
    ) -> tuple[Document, bool]:
        groups, stale = await self._groups(question, caller, method, k)
        return groups.whole if caller.manages(question) else groups.public, stale

    async def own_group(self, caller: Caller, slug: str, method: GroupMethod, k: int | None) -> OwnGroup:
        groups, stale = await self._groups(await self.views.question(caller, slug), caller, method, k)
        number = groups.group_of.get(caller.voter or "")
        return {
            "group": number if number in groups.public_numbers else None,
            "revision": groups.revision,
            "stale": stale,
        }

    async def members(self, caller: Caller, slug: str, method: GroupMethod, k: int | None) -> Members:
        groups, stale = await self._groups(
            await self.views.question(caller, slug, "manage"), caller, method, k
        )
        return {"revision": groups.revision, "stale": stale, "members": groups.group_of}

    async def kendall(self, caller: Caller, slug: str, method: Method | None) -> KendallReport:
        question = await self.views.question(caller, slug, "manage")

        def compute() -> Entry[tuple[int, dict[Method, KendallScore]]]:
            with self.database.read() as connection:
                tally = self.tallies.read(connection, question)
                current, scores = tally.question, {}
                for name in METHODS:
                    ranking = rank(tally.counts, tally.items.by_name, current.rules(name))
                    scores[name] = KendallScore(ranking.rank_by_id(len(tally.items)), current.unranked)
                for batch, _ in vote_rows.scan(connection, current, COUNTED):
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
            ballots = self._ballots(question)
            current, items = ballots.tally.question, ballots.tally.items
            analysis = analyse_groups(
                ballots.votes, ballots.voters, items.names, items.by_name, current.rules(), method=method, k=k
            )
            public, whole = analysis.report(SMALLEST_PUBLIC_GROUP), analysis.report(0)
            groups = _Groups(
                revision=current.revision,
                public=Document.about(current, {**public, "stale": False}),
                whole=Document.about(current, {**whole, "stale": False}),
                public_numbers={group["number"] for group in public["groups"]},
                group_of=_usual_groups(ballots, analysis.labels, analysis.k),
            )
            size = 4 * len(groups.whole.body) + BYTES_PER_VOTER * len(groups.group_of)
            return Entry(current, groups, size, is_bulky=len(groups.group_of) > FEW_VOTERS)

        return await self.views.recent(question, caller, View("groups", (method, k), compute, self.scheduler))

    def _require_counts(self, question: Question) -> None:
        if question.unit > 1:  # shares have decimals, so other questions are spared the search
            with self.database.read() as connection:
                if vote_rows.count(connection, question, replace(COUNTED, source=vote_rows.SHARES)):
                    message = "These results were given as shares, not counts, so there are no intervals."
                    raise InvalidInput("no_counts", message)

    def _ballots(self, question: Question) -> _Ballots:
        # They are all held in memory, and any visitor can ask. Neither number is less than their count.
        if (count := min(question.total_weight, question.last_vote_id)) > self.most_votes:
            message = f"Confidence and groups are worked out for up to {self.most_votes:,} votes."
            raise LimitExceeded("too_many_votes", message)
        numbers, batches, voters = VoterNumbers[str](), [], [np.empty(0, np.int64)]
        with self.database.read() as connection:
            tally = self.tallies.read(connection, question)
            reserve(tally.working_bytes + WORKING_BYTES_PER_VOTE * count)
            for batch, names in vote_rows.scan(connection, tally.question, COUNTED):
                checkpoint()
                batches.append(batch)
                voters.append(numbers.of(names))
        return _Ballots(tally, Votes.concatenate(batches), np.concatenate(voters), numbers.numbers)


def _usual_groups(ballots: _Ballots, labels: Ints, k: int) -> dict[str, int]:
    """The group, from 1, that holds most of each voter's votes."""
    placed = (ballots.voters >= 0) & (labels >= 0)
    votes_in = np.zeros((len(ballots.voter_numbers), k + 1), np.int32)
    np.add.at(votes_in, (ballots.voters[placed], labels[placed] + 1), 1)
    usual = votes_in.argmax(axis=1).tolist()
    return {voter: group for voter, group in zip(ballots.voter_numbers, usual, strict=True) if group}
