"""The next ballot: which few items to put before a voter."""

import threading
import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
from cachetools import LRUCache
from pydantic import Field
from typing_extensions import TypedDict

from hammerrank.analysis.source import VoteSource, counts_only
from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.ballots import BallotPlanner, Focus, least_seen
from hammerrank.engine.purposes import PURPOSES
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.catalogue.items import named, shown_id
from hammerrank.service.catalogue.question_settings import MOST_BALLOT_ITEMS
from hammerrank.service.results.cache import Answer, key_for
from hammerrank.service.results.stored_source import answer_key
from hammerrank.service.results.views import View, Views
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.fields import NamedRanking, Request
from hammerrank.service.runtime.pool import Pool
from hammerrank.store import items as item_rows
from hammerrank.store import questions, vote_text, votes
from hammerrank.store.items import Items
from hammerrank.store.questions import Question

DEFAULT_SIZE = 5
MOST_COUNTED_ITEMS = 1_000_000
PLANNER_NANOSECONDS = 5 * 10**9
"""A request that finds the planner older than this has it renewed."""
MOST_MISSED = 0.05
"""The share of the votes that a planner may lack. The benchmarks simulate dealing with as old a one."""


class BallotQuery(Request):
    size: int | None = Field(None, ge=1, le=MOST_BALLOT_ITEMS)
    """How many items to add. Left out, the question's `ballot_size`, or else 5."""
    known: list[str] | None = None
    """The items that the voter knows; repeat it for each. Left out, all."""
    focus: Focus = "all"


class Ballot(TypedDict):
    items: list[str]
    """To be ranked, in random order. They include the items of `current`."""
    current: NamedRanking | None
    """The vote that this voter's next one will replace."""


class BallotPicker:
    """Offers items evenly without reading the votes, by counting what this process has offered."""

    def __init__(self) -> None:
        self._offers: LRUCache[Hashable, Floats] = LRUCache(
            MOST_COUNTED_ITEMS, lambda offers: len(offers) + 100
        )
        self._lock = threading.Lock()

    def pick(self, question: Question, candidates: Ints, size: int, random: np.random.Generator) -> list[int]:
        with self._lock:
            offers = self._offers.pop(key_for(question), np.zeros(0))
            # A late item starts level with the most offered, or it would be on every ballot for a long time.
            missing = max(0, int(candidates.max(initial=0)) + 1 - len(offers))
            offers = np.append(offers, np.full(missing, offers.max(initial=0)))
            chosen = candidates[least_seen(offers[candidates], size, random)]
            offers[chosen] += 1
            if self._offers.getsizeof(offers) <= MOST_COUNTED_ITEMS:
                self._offers[key_for(question)] = offers
        ballot: list[int] = chosen.tolist()
        return ballot


@counts_only
def ballot_planner(source: VoteSource) -> BallotPlanner:
    rules = source.rules if source.traits.deals_by_cut_off else replace(source.rules, winners=1)
    standing = source.by_name[~np.isin(source.by_name, list(source.passed_over))]
    return BallotPlanner(source.counts, standing, rules)


def _deals_alike(before: Question, now: Question) -> bool:
    """Whether the two states of a question differ only by a small share of its votes."""
    has_same_items = before.items_stamp == now.items_stamp and before.passed_over == now.passed_over
    has_same_rules = before.rules() == now.rules() and before.purpose == now.purpose
    return has_same_items and has_same_rules and abs(now.weight - before.weight) <= MOST_MISSED * now.weight


def _works_on_cut_off(question: Question) -> bool:
    return PURPOSES[question.purpose].deals_by_cut_off and question.winners > 1


@dataclass(frozen=True)
class Suggestions:
    context: Context
    views: Views
    pool: Pool
    picker: BallotPicker = field(default_factory=BallotPicker)

    async def next_ballot(self, caller: Caller, slug: str, query: BallotQuery) -> Ballot:
        view = await self.views.open(caller, slug, action="read")
        planner = await self._planner(view)
        return await self.pool.run(caller.address, lambda: self._ballot(view, query, planner))

    async def _planner(self, view: View) -> BallotPlanner | None:
        """Returns None where the items are to be offered evenly, without reading the votes."""
        question = view.question
        if question.unranked == "last":
            return None
        if view.is_shown:
            return await self._recent_planner(view)
        # A choice made from the votes says something about hidden results. Only a cut-off is worth that,
        # and only among judges whom the organiser chose.
        if question.secret or not _works_on_cut_off(question) or not policy.is_invited(view.caller, question):
            return None
        unhidden = await self.views.open(Caller("admin", view.caller.address), question.slug)
        planner = await self._recent_planner(unhidden)
        return None if planner.is_sharing_looks else planner

    async def _recent_planner(self, view: View) -> BallotPlanner:
        """Returns the last planner while it is nearly right, and has a newer one made in the background."""
        key = answer_key(view.question, None, view.method, ballot_planner, ())
        last: Answer[BallotPlanner] | None = self.views.cache.get(key)
        if last is None or not _deals_alike(last.question, view.question):
            return (await view.get(ballot_planner)).value
        if time.monotonic_ns() - last.read_at > PLANNER_NANOSECONDS:
            with suppress(TimeoutError):
                await view.get(ballot_planner, timeout=0)
        return last.value

    def _ballot(self, view: View, query: BallotQuery, planner: BallotPlanner | None) -> Ballot:
        question, caller = view.question, view.caller
        items, current = self._items_and_vote(question, caller)
        settings, random = self.context.settings, np.random.default_rng()
        kept = [item for place in current for item in place]
        known = items.by_name
        if query.known is not None:
            known = np.unique(np.array([shown_id(items, name, settings) for name in query.known], np.int64))
        size = query.size or question.ballot_size or DEFAULT_SIZE
        if not caller.is_trusted:
            size = min(size, settings.max_visitor_items - len(kept))
        candidates = np.setdiff1d(known, [*kept, *items.passed_over(question)])
        if planner is None or size <= 0:
            added = self.picker.pick(question, candidates, max(size, 0), random)
        elif view.is_shown:
            added = planner.suggest(size, random, candidates, query.focus, kept)
        else:
            added = planner.suggest_singly(size, random, candidates)
        return {
            "items": [items.names[item] for item in random.permutation(kept + added)],
            "current": named(current, items) or None,
        }

    def _items_and_vote(self, question: Question, caller: Caller) -> tuple[Items, list[list[int]]]:
        with self.context.database.read() as connection:
            question = questions.by_id(connection, question.id)
            places = []
            if caller.voter and question.repeat == "replace":
                own = votes.replaceable_votes(connection, question, [caller.voter]).get(caller.voter, [])
                if standing := [vote for vote in own if vote.status in votes.STANDING]:
                    places = vote_text.decode(standing[-1].ranking)
            items = item_rows.load(connection, question)
            return items, vote_text.merged(places, items.targets)
