"""What follows from the counts alone: the ranking, the pairs, and why one item is above another."""

from dataclasses import dataclass

from typing_extensions import TypedDict

from hammerrank.engine.methods import Method
from hammerrank.engine.ranking import Ranking, rank
from hammerrank.engine.weights import Weight, amounts
from hammerrank.reports.explanation import explanation_report
from hammerrank.reports.ranking import ranking_report
from hammerrank.service.access.callers import Caller
from hammerrank.service.catalogue.items import shown_id
from hammerrank.service.results.cache import Entry
from hammerrank.service.results.documents import Document
from hammerrank.service.results.tallies import Tallies, Tally
from hammerrank.service.results.views import View, Views
from hammerrank.service.runtime.pool import Pool
from hammerrank.settings import Settings
from hammerrank.store.questions import Question


@dataclass(frozen=True)
class Standing:
    """A ranking, with what it was made from."""

    tally: Tally
    ranking: Ranking
    document: Document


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
    quick_pool: Pool
    costly_pool: Pool

    async def standing(
        self, question: Question, caller: Caller, method: Method | None = None
    ) -> tuple[Standing, bool]:
        """With whether it is stale, which only `kemeny` can be."""
        chosen = method or question.method

        def compute() -> Entry[Standing]:
            tally = self.tallies.as_new_as(question)
            ranking = rank(tally.counts, tally.items.by_name, tally.question.rules(chosen))
            report = {
                **ranking_report(ranking, tally.counts, tally.items.names),
                "held": tally.question.held_votes,
            }
            document = Document.about(
                tally.question, {**report, "stale": False} if chosen == "kemeny" else report
            )
            return Entry(
                tally.question, Standing(tally, ranking, document), 2 * tally.size + len(document.body)
            )

        # The ranking that the admin chose never waits behind analyses that visitors chose.
        pool = self.quick_pool if chosen == question.method and chosen != "kemeny" else self.costly_pool
        view = View("ranking", chosen, compute, pool)
        if chosen == "kemeny":
            return await self.views.recent(question, caller, view)
        return await self.views.fresh(question, caller, view), False

    async def ranking(self, caller: Caller, slug: str, method: Method | None = None) -> Document:
        standing, stale = await self.standing(await self.views.question(caller, slug), caller, method)
        return standing.document.marked_stale if stale else standing.document

    async def pairs(self, caller: Caller, slug: str) -> Document:
        question = await self.views.question(caller, slug)

        def compute() -> Entry[Document]:
            tally = self.tallies.as_new_as(question)
            counts = tally.counts.select(tally.items.by_name).under(tally.question.unranked)
            # A `PairsReport`, row by row: one call for a whole large matrix would hold up the event loop.
            report = {
                "unranked": tally.question.unranked,
                "items": [tally.items.names[item] for item in tally.items.by_name],
                "wins": (amounts(row, counts.unit) for row in counts.wins),
                "ties": (amounts(row, counts.unit) for row in counts.ties),
            }
            document = Document.about(tally.question, report)
            return Entry(tally.question, document, len(document.body))

        return await self.views.fresh(question, caller, View("pairs", None, compute, self.quick_pool))

    async def explain(self, caller: Caller, slug: str, a: str, b: str, method: Method | None) -> Document:
        standing, stale = await self.standing(await self.views.question(caller, slug), caller, method)
        tally = standing.tally

        def explain() -> Document:
            first, second = (shown_id(tally.items, name, self.settings) for name in (a, b))
            report = explanation_report(standing.ranking, tally.counts, tally.items.names, first, second)
            return Document.about(tally.question, {**report, "stale": stale})

        return await self.quick_pool.run(caller.address, explain)
