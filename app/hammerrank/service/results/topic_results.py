"""Views across a topic, made from each question's own cached ranking."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hammerrank.analysis import topic as reports
from hammerrank.analysis.fit import Fit, Wish, fit_report
from hammerrank.analysis.topic import Answered, Record
from hammerrank.analysis.topic_groups import topic_groups
from hammerrank.engine.pair_table import PairTable
from hammerrank.engine.purposes import PURPOSES
from hammerrank.errors import InvalidInput, NotFound
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.overdue import require_none_overdue
from hammerrank.service.access.owners import Owner
from hammerrank.service.catalogue.deadline_watch import DeadlineWatch
from hammerrank.service.catalogue.items import shown_id
from hammerrank.service.results.answers import plain_standings
from hammerrank.service.results.documents import Document
from hammerrank.service.results.stored_source import StoredSource
from hammerrank.service.results.views import View, Views
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.pool import Pool
from hammerrank.store import items as item_rows
from hammerrank.store import pairs, questions
from hammerrank.store.items import Items
from hammerrank.store.questions import Question

MOST_STATEMENTS = 20


@dataclass(frozen=True)
class TopicResults:
    """A question whose results the caller may not see is left out of every view."""

    context: Context
    views: Views
    pool: Pool
    deadlines: DeadlineWatch

    async def leaders(self, caller: Caller, topic: str) -> Document:
        _, views = await self._open(caller, Owner("topics", topic))
        verdicts = {}
        for view in views:
            question = view.question
            is_count = question.closed and PURPOSES[question.purpose].is_count
            has_line = question.winners > 1 or question.proportional or question.passed_over
            if view.is_shown and (is_count or has_line):
                verdicts[question.slug] = (await plain_standings(view)).value.verdict

        def leaders(answered: Answered) -> reports.Leaders:
            found = reports.leaders(answered)
            if verdict := verdicts.get(found["question"]):
                found["winners"], found["sentence"] = verdict["winners"], verdict["sentence"]
            return found

        return await self._report(caller, views, lambda each: {"questions": list(map(leaders, each))})

    async def item_profile(self, caller: Caller, owner: Owner, item: int) -> Document:
        items, views = await self._open(caller, owner)

        def report(answered: list[Answered]) -> reports.ItemProfile:
            names = [items.names[item]] if item in items.by_name else []
            # A question that has closed, or has items of its own, can rank one that the topic does not show.
            names += [one.order.names[place] for one in answered for place in one.order.places_of(item)]
            if not names:
                raise NotFound("unknown_item", f"{owner.slug!r} has no item {item}.")
            return reports.item_profile(answered, items.names, items.by_name, item, names[0])

        return await self._report(caller, views, report)

    async def face_off(self, caller: Caller, topic: str, a: str, b: str) -> Document:
        items, views = await self._open(caller, Owner("topics", topic))
        first, second = await self.pool.run(
            caller.address, lambda: [shown_id(items, name, self.context.settings) for name in (a, b)]
        )
        if first == second:
            raise InvalidInput(
                "same_item", f"Both items are {items.names[first]!r}. Name two different ones."
            )

        def report(answered: list[Answered]) -> reports.FaceOff:
            records = self._head_to_head(caller, views[0].question.topic_id, first, second) if views else {}
            return reports.face_off(answered, records, items.names, first, second)

        return await self._report(caller, views, report)

    async def scatter(self, caller: Caller, topic: str, x: str, y: str) -> Document:
        _, views = await self._open(caller, Owner("topics", topic))
        both = [_required(views, slug) for slug in (x, y)]
        return await self._report(caller, both, lambda two: reports.scatter(*two))

    async def fit(
        self, caller: Caller, topic: str, want: Sequence[str], avoid: Sequence[str], limit: int
    ) -> Document:
        """Nothing is kept for a choice, so that many choices push no ranking out of the cache."""
        wishes = _wishes(want, avoid)
        items, views = await self._open(caller, Owner("topics", topic))

        def report(answered: list[Answered]) -> Fit:
            chosen = list(zip(wishes.values(), answered, strict=True))
            return fit_report(chosen, items.names, items.by_name, limit)

        return await self._report(caller, [_required(views, slug) for slug in wishes], report)

    async def groups(self, caller: Caller, topic: str, k: int | None) -> Document:
        _, views = await self._open(caller, Owner("topics", topic))
        fewest = max((view.fewest_voters for view in views), default=0)
        if not (shown := [view for view in views if view.is_shown]):
            return Document(topic_groups([], k, fewest))
        seen = tuple(view.question for view in shown)
        return (await shown[0].get(_topic_groups, seen, k, fewest, fresh=True, is_large=True)).value

    async def related(self, caller: Caller, slug: str) -> Document:
        _, views = await self._open(caller, Owner("questions", slug))
        chosen = [_required(views, slug), *(view for view in views if view.question.slug != slug)]
        return await self._report(caller, chosen, lambda each: reports.related(each[0], each[1:]))

    async def _open(self, caller: Caller, owner: Owner) -> tuple[Items, list[View]]:
        """The owner's items, and a view of each question of its topic."""
        asked_at = time.monotonic_ns()

        def read() -> tuple[Items, list[View]]:
            with self.context.database.read() as connection:
                found = owner.open(connection, caller, "read")
                require_none_overdue(connection, found.topic_id)
                own = questions.of_topic(connection, found.topic_id)
                return item_rows.load(connection, found), [
                    View(self.views, caller, one, asked_at) for one in own
                ]

        return await self.deadlines.after_closing(lambda: self.pool.run(caller.address, read))

    async def _report(
        self, caller: Caller, views: list[View], report: Callable[[list[Answered]], Mapping[str, Any]]
    ) -> Document:
        orders = [await view.get(reports.order) for view in views if view.is_shown]
        answered = [Answered(_heading(order.question), order.value) for order in orders]
        is_stale = any(order.is_stale for order in orders)
        return await self.pool.run(caller.address, lambda: Document({**report(answered), "stale": is_stale}))

    def _head_to_head(self, caller: Caller, topic_id: int, a: int, b: int) -> dict[str, Record]:
        """Returns the record on each question that shows both items. It reads only their three pair rows."""
        records = {}
        with self.context.database.read() as connection:
            for question in questions.of_topic(connection, topic_id):
                known = item_rows.load(connection, question).all
                shows_both = all(item < len(known) and known[item].status == "shown" for item in (a, b))
                if shows_both and policy.may_see_results(caller, question):
                    rows = pairs.among_two(connection, question, a, b)
                    counts = PairTable.from_rows(rows, len(known), question.total_weight, question.unit)
                    records[question.slug] = counts.head_to_head(a, b, question.unranked)
        return records


def _heading(question: Question) -> reports.Heading:
    return {"question": question.slug, "title": question.title}


def _topic_groups(first: StoredSource, seen: Sequence[Question], k: int | None, fewest: int) -> Document:
    """Finds a topic's groups, without any question whose results may have been hidden since it was `seen`."""
    asked = []
    for question in seen:
        source = StoredSource.read(first.snapshot, question)
        if _who_may_see(source.question) == _who_may_see(question):
            asked.append((_heading(question), source))
    return Document(topic_groups(asked, k, fewest))


def _who_may_see(question: Question) -> object:
    return question.results, question.secret, question.closed


def _wishes(want: Sequence[str], avoid: Sequence[str]) -> dict[str, Wish]:
    wishes: dict[str, Wish] = dict.fromkeys(want, "want")
    for slug in avoid:
        if wishes.setdefault(slug, "avoid") == "want":
            raise InvalidInput("repeated_question", f"{slug!r} is both wanted and avoided. Choose one.")
    if not wishes:
        raise InvalidInput("invalid_request", "Name at least one question to want or to avoid.")
    if len(wishes) > MOST_STATEMENTS:
        message = f"Choose up to {MOST_STATEMENTS} statements, not {len(wishes):,}."
        raise InvalidInput("too_many_statements", message)
    return wishes


def _required(views: list[View], slug: str) -> View:
    for view in views:
        if view.question.slug == slug:
            policy.require(view.caller, "results", view.question)
            return view
    raise NotFound("unknown_question", f"This topic has no question {slug!r}.")
