"""Parts of the results page, drawn once for each revision however many watch. The page supplies `draw`."""

import asyncio
import logging
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from hammerrank.charts.heat_map import HeatMap, heat_map, window_start
from hammerrank.errors import HammerrankError
from hammerrank.reports.groups import GroupsReport
from hammerrank.reports.ranking import RankingReport
from hammerrank.service.access.callers import Caller
from hammerrank.service.catalogue.questions import QuestionSummary, summary
from hammerrank.service.results.analyses import Analyses
from hammerrank.service.results.cache import Entry
from hammerrank.service.results.documents import Document
from hammerrank.service.results.rankings import Results
from hammerrank.service.results.views import STALE_AFTER_SECONDS, View, Views
from hammerrank.store.questions import Question

log = logging.getLogger("hammerrank")

REFRESH_SECONDS = STALE_AFTER_SECONDS + 0.1
"""Long enough to be given the earlier intervals while the new ones are being computed."""


class Standings(NamedTuple):
    question: QuestionSummary
    report: RankingReport
    ids: Mapping[str, int]
    intervals: Mapping[str, list[int]]
    is_pending: bool


@dataclass(frozen=True)
class Fragments:
    views: Views
    results: Results
    analyses: Analyses

    async def standings(
        self, caller: Caller, slug: str, variant: str, timeout: float, draw: Callable[[Standings], str]
    ) -> str:
        """`variant` names the way of drawing. The intervals are left out if they take over `timeout`."""
        question = await self.views.question(caller, slug)
        standing, is_stale = await self.results.standing(question, caller)
        document = await self._confidence_within(timeout, question, caller)
        confidence: Any = document.read() if document else {"ranking": [], "stale": True}

        def drawn() -> str:
            intervals = {row["item"]: row["rank_interval"] for row in confidence["ranking"]}
            report, ids = standing.document.read(), standing.tally.items.ids
            return draw(
                Standings(summary(question, caller), report, ids, intervals, is_stale or confidence["stale"])
            )

        return await self._once(
            question, caller, "standings", (variant, is_stale, document and confidence["stale"]), drawn
        )

    async def pairs(self, caller: Caller, slug: str, start: int, draw: Callable[[HeatMap, bool], str]) -> str:
        question = await self.views.question(caller, slug)
        standing, is_stale = await self.results.standing(question, caller)
        ranking, tally = standing.ranking, standing.tally
        start = window_start(start, len(ranking.order))

        def drawn() -> str:
            return draw(heat_map(ranking, tally.counts, tally.items.names, start), is_stale)

        return await self._once(question, caller, "pairs", (start, is_stale), drawn)

    async def groups(self, caller: Caller, slug: str, draw: Callable[[GroupsReport], str]) -> str:
        question = await self.views.question(caller, slug)
        document = await self.analyses.groups(caller, slug, "mixture", None)
        report = document.read()
        variant = caller.is_admin, report["stale"]  # the admin is shown small groups too
        return await self._once(question, caller, "groups", variant, lambda: draw(report))

    async def _confidence_within(self, seconds: float, question: Question, caller: Caller) -> Document | None:
        """None if it is slow or fails. The computation goes on, so a later request finds it done."""
        try:
            async with asyncio.timeout(seconds):
                return await self.analyses.confidence_of(question, caller)
        except (TimeoutError, HammerrankError):
            return None
        except Exception:  # a fault in the intervals is no reason to withhold the ranking
            log.exception("The intervals of a ranking could not be computed.")
            return None

    async def _once(
        self, question: Question, caller: Caller, part: str, variant: Hashable, draw: Callable[[], str]
    ) -> str:
        def compute() -> Entry[str]:
            drawn = draw()
            return Entry(question, drawn, 2 * len(drawn))

        view = View(f"page-{part}", variant, compute, self.results.quick_pool)
        return await self.views.fresh(question, caller, view)
