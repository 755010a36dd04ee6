"""Views across a topic, made from each question's own cached ranking."""

from dataclasses import dataclass
from typing import Any

from hammerrank.errors import InvalidInput, NotFound
from hammerrank.reports import topic as reports
from hammerrank.reports.topic import Answered
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import Owner
from hammerrank.service.catalogue.items import shown_id
from hammerrank.service.results.documents import Document
from hammerrank.service.results.rankings import Results
from hammerrank.service.runtime.context import Context
from hammerrank.store import items as item_rows
from hammerrank.store import questions
from hammerrank.store.items import Items
from hammerrank.store.questions import Question


@dataclass(frozen=True)
class TopicResults:
    """A question whose results the caller may not see is left out of every view."""

    context: Context
    results: Results

    async def leaders(self, caller: Caller, topic: str) -> Document:
        items, own = await self._read(caller, Owner("topics", topic))
        answered, stale = await self._answered(own, items, caller)
        return Document(
            {"questions": [reports.leaders(one, items.names) for one in answered], "stale": stale}
        )

    async def item_profile(self, caller: Caller, owner: Owner, item: int) -> Document:
        items, own = await self._read(caller, owner)
        if item >= len(items) or items.all[item].status != "shown":
            raise NotFound("unknown_item", f"{owner.slug!r} has no item {item}.")
        answered, stale = await self._answered(own, items, caller)
        return _document(reports.item_profile(answered, items.names, item), stale)

    async def face_off(self, caller: Caller, topic: str, a: str, b: str) -> Document:
        items, own = await self._read(caller, Owner("topics", topic))
        first, second = (shown_id(items, name, self.context.settings) for name in (a, b))
        if first == second:
            raise InvalidInput(
                "same_item", f"Both items are {items.names[first]!r}. Name two different ones."
            )
        answered, stale = await self._answered(own, items, caller)
        return _document(reports.face_off(answered, items.names, first, second), stale)

    async def scatter(self, caller: Caller, topic: str, x: str, y: str) -> Document:
        items, own = await self._read(caller, Owner("topics", topic))
        (across, up), stale = await self._answered(
            [_required(own, slug, caller) for slug in (x, y)], items, caller
        )
        return _document(reports.scatter(across, up, items.names), stale)

    async def related(self, caller: Caller, slug: str) -> Document:
        items, own = await self._read(caller, Owner("questions", slug))
        others = [question for question in own if question.slug != slug]
        answered, stale = await self._answered([_required(own, slug, caller), *others], items, caller)
        return _document(reports.related(answered[0], answered[1:]), stale)

    async def _read(self, caller: Caller, owner: Owner) -> tuple[Items, list[Question]]:
        def read() -> tuple[Items, list[Question]]:
            with self.context.database.read() as connection:
                found = owner.open(connection, caller, "read")
                return item_rows.load(connection, found), questions.of_topic(connection, found.topic_id)

        return await self.results.quick_pool.run(caller.address, read)

    async def _answered(
        self, own: list[Question], items: Items, caller: Caller
    ) -> tuple[list[Answered], bool]:
        answered, any_stale = [], False
        for question in own:
            if policy.may_see_results(caller, question):
                standing, stale = await self.results.standing(question, caller)
                heading: reports.Heading = {"question": question.slug, "title": question.title}
                answered.append(Answered(heading, standing.ranking, standing.tally.counts, len(items)))
                any_stale |= stale
        return answered, any_stale


def _required(own: list[Question], slug: str, caller: Caller) -> Question:
    for question in own:
        if question.slug == slug:
            policy.require(caller, "results", question)
            return question
    raise NotFound("unknown_question", f"This topic has no question {slug!r}.")


def _document(report: Any, stale: bool) -> Document:
    return Document({**report, "stale": stale})
