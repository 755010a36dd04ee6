"""What follows from the counts alone: the ranking, the pairs, and why one item is above another."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from typing_extensions import TypedDict

from hammerrank.engine.arrays import Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.counts import Counts
from hammerrank.engine.methods import Method
from hammerrank.engine.ranking import Ranking, counts_seen, rank
from hammerrank.engine.weights import Weight, amounts
from hammerrank.reports.explanation import explanation_report
from hammerrank.reports.ranking import ranking_report
from hammerrank.reports.topic import Order
from hammerrank.reports.verdict import Verdict, count_verdict
from hammerrank.service.access.callers import Caller
from hammerrank.service.catalogue.items import shown_id
from hammerrank.service.results.cache import Cache, Entry, key_for
from hammerrank.service.results.documents import Document
from hammerrank.service.results.tallies import Tallies, Tally
from hammerrank.service.results.views import View, Views
from hammerrank.service.runtime.scheduler import Scheduler, reserve
from hammerrank.settings import Settings
from hammerrank.store.questions import Question
from hammerrank.subset import Subset

T = TypeVar("T")

BYTES_PER_SHOWN_ITEM = 150
BYTES_PER_PAIRS_CELL = 40


@dataclass(frozen=True)
class Standing:
    """A ranking without the counts behind it, so it is small."""

    document: Document
    order: Order
    ids: Mapping[str, int]
    """Of the shown items, by name."""
    count: Verdict | None
    """For a closed election."""
    has_details: bool
    """Whether any item has a description, a link or a picture."""


@dataclass(frozen=True)
class Workings:
    """A ranking with what it was made from."""

    tally: Tally
    standing: Standing
    ranking: Ranking
    """Without its own copy of the counts, which is large, and quickly made again."""


class PairsReport(TypedDict):
    unranked: str
    items: list[str]
    wins: list[list[Weight]]
    """`wins[a][b]` is the weight of the votes that put `items[a]` before `items[b]`."""
    ties: list[list[Weight]]


@dataclass(frozen=True)
class Results:
    settings: Settings
    tallies: Tallies
    views: Views
    cache: Cache
    quick: Scheduler
    costly: Scheduler

    async def standing(
        self, question: Question, caller: Caller, method: Method | None = None
    ) -> tuple[Standing, bool]:
        """With whether it is stale, which only `kemeny` can be."""
        chosen = method or question.method

        def compute() -> Entry[Standing]:
            workings = self._workings(question, chosen)
            standing = workings.value.standing
            size = 2 * len(standing.document.body) + BYTES_PER_SHOWN_ITEM * len(standing.ids)
            return Entry(workings.question, standing, size)

        return await self._view(question, caller, "ranking", chosen, compute)

    async def workings(
        self, question: Question, caller: Caller, method: Method | None = None
    ) -> tuple[Workings, bool]:
        chosen = method or question.method
        return await self._view(
            question, caller, "workings", chosen, lambda: self._workings(question, chosen)
        )

    async def ranking(
        self, caller: Caller, slug: str, method: Method | None = None, subset: Subset | None = None
    ) -> Document:
        question = await self.views.question(caller, slug, subset=subset)
        standing, stale = await self.standing(question, caller, method)
        return standing.document.marked_stale if stale else standing.document

    async def pairs(self, caller: Caller, slug: str, subset: Subset | None) -> Document:
        question = await self.views.question(caller, slug, subset=subset)

        def compute() -> Entry[Document]:
            tally = self.tallies.as_new_as(question)
            reserve(BYTES_PER_PAIRS_CELL * len(tally.items.by_name) ** 2)
            counts = tally.counts.select(tally.items.by_name).under(tally.question.unranked)
            report = {
                "unranked": tally.question.unranked,
                "items": [tally.items.names[item] for item in tally.items.by_name],
                "wins": _rows(counts.wins, counts.unit),
                "ties": _rows(counts.ties, counts.unit),
            }
            document = Document.about(tally.question, report)
            return Entry(tally.question, document, len(document.body), is_bulky=True)

        view = View("pairs", None, compute, self.costly if subset else self.quick)
        return await self.views.fresh(question, caller, view)

    async def explain(
        self, caller: Caller, slug: str, a: str, b: str, method: Method | None, subset: Subset | None
    ) -> Document:
        question = await self.views.question(caller, slug, subset=subset)
        workings, stale = await self.workings(question, caller, method)
        tally, ranking = workings.tally, workings.ranking

        def explain() -> Document:
            first, second = (shown_id(tally.items, name, self.settings) for name in (a, b))
            reserve(tally.working_bytes)
            whole = replace(ranking, counts=counts_seen(tally.counts, ranking.ranked, ranking.rules))
            report = explanation_report(whole, tally.counts, tally.items.names, first, second)
            return Document.about(tally.question, {**report, "stale": stale})

        return await self.quick.run(caller.address, question.topic_id, (question.id, "explain"), explain)

    async def _view(
        self, question: Question, caller: Caller, name: str, method: Method, compute: Callable[[], Entry[T]]
    ) -> tuple[T, bool]:
        # The ranking that the admin chose never waits behind analyses that visitors chose.
        is_quick = method == question.method and method != "kemeny" and not question.subset
        view = View(name, method, compute, self.quick if is_quick else self.costly)
        if method == "kemeny":
            return await self.views.recent(question, caller, view)
        return await self.views.fresh(question, caller, view), False

    def _workings(self, question: Question, method: Method) -> Entry[Workings]:
        """Both views of a ranking come from here, so that asking for both runs the method once."""
        key = key_for(question, "workings", method)
        if (entry := self.cache.get(key)) and entry.question.is_as_new_as(question):
            return entry
        tally = self.tallies.as_new_as(question)
        current, names = tally.question, tally.items.names
        ranking = rank(tally.counts, tally.items.by_name, current.rules(method))
        result = ranking_report(ranking, tally.counts, names)
        is_count = current.closed and current.is_election
        count = count_verdict(result, ranking, names, bool(question.subset)) if is_count else None
        report = {**result, "held": current.held_votes}
        document = Document.about(current, {**report, "stale": False} if method == "kemeny" else report)
        ids = {item.name: item.id for item in tally.items.shown}
        standing = Standing(document, Order.of(ranking, names), ids, count, tally.items.has_details)
        workings = Workings(tally, standing, replace(ranking, counts=Counts.empty()))
        entry = Entry(current, workings, tally.size + len(document.body), is_bulky=True)
        self.cache.put(key, entry)
        return entry


def _rows(matrix: Ints, unit: int) -> Iterator[list[Weight]]:
    """One by one, since encoding a whole large matrix in one call would hold up the event loop."""
    for row in matrix:
        checkpoint()
        yield amounts(row, unit)
