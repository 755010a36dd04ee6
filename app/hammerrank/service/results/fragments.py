"""Parts of the results page, drawn once for each revision however many watch. The page supplies `draw`."""

import logging
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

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
from hammerrank.service.results.views import View, Views
from hammerrank.store.questions import Question

log = logging.getLogger("hammerrank")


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

    async def summary(self, caller: Caller, slug: str) -> QuestionSummary:
        """Cheap enough for every open page to ask each second."""
        return summary(await self.views.question(caller, slug, "read"), caller)

    async def standings(
        self, caller: Caller, slug: str, variant: str, timeout: float, draw: Callable[[Standings], str]
    ) -> str:
        """`variant` names the way of drawing. The intervals are left out if they take over `timeout`."""
        question = await self.views.question(caller, slug)
        standing, is_stale = await self.results.standing(question, caller)
        confidence, has_stale_intervals = await self._confidence_within(timeout, question, caller)

        def drawn() -> str:
            rows = confidence.read()["ranking"] if confidence else []
            intervals = {row["item"]: row["rank_interval"] for row in rows}
            is_pending = is_stale or has_stale_intervals
            return draw(
                Standings(
                    summary(question, caller), standing.document.read(), standing.ids, intervals, is_pending
                )
            )

        sources = variant, is_stale, confidence is None, has_stale_intervals
        return await self._once(question, caller, "standings", sources, drawn)

    async def pairs(self, caller: Caller, slug: str, start: int, draw: Callable[[HeatMap, bool], str]) -> str:
        question = await self.views.question(caller, slug)
        workings, is_stale = await self.results.workings(question, caller)
        ranking, tally = workings.ranking, workings.tally
        start = window_start(start, len(ranking.order))

        def drawn() -> str:
            return draw(heat_map(ranking, tally.counts, tally.items.names, start), is_stale)

        return await self._once(question, caller, "pairs", (start, is_stale), drawn)

    async def groups(self, caller: Caller, slug: str, draw: Callable[[GroupsReport], str]) -> str:
        question = await self.views.question(caller, slug)
        document, is_stale = await self.analyses.groups_of(question, caller, "mixture", None)
        variant = caller.manages(question), is_stale  # the admin is shown small groups too

        def drawn() -> str:
            return draw(document.read() | {"stale": is_stale})

        return await self._once(question, caller, "groups", variant, drawn)

    async def _confidence_within(
        self, seconds: float, question: Question, caller: Caller
    ) -> tuple[Document | None, bool]:
        """None if it is slow or fails. The computation goes on, so a later request finds it done."""
        try:
            return await self.analyses.confidence_of(question, caller, timeout=seconds)
        except (TimeoutError, HammerrankError):
            pass
        except Exception:  # a fault in the intervals is no reason to withhold the ranking
            log.exception("The intervals of a ranking could not be computed.")
        return None, True

    async def _once(
        self, question: Question, caller: Caller, part: str, variant: Hashable, draw: Callable[[], str]
    ) -> str:
        def compute() -> Entry[str]:
            drawn = draw()
            return Entry(question, drawn, 2 * len(drawn))

        view = View(f"page-{part}", variant, compute, self.results.quick)
        return await self.views.fresh(question, caller, view)
