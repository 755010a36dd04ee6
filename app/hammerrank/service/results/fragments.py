"""Parts of the results page, drawn once for each revision however many watch. The page supplies `draw`."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass

from hammerrank.charts.heat_map import HeatMap, heat_map, window_start
from hammerrank.engine.segments.periods import Period
from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS
from hammerrank.reports.groups import GroupsReport
from hammerrank.reports.segments import SegmentsReport
from hammerrank.reports.trend import TrendReport
from hammerrank.service.access.callers import Caller
from hammerrank.service.catalogue import item_editing
from hammerrank.service.catalogue.item_editing import ItemReport
from hammerrank.service.catalogue.questions import QuestionSummary, summary
from hammerrank.service.results.analyses import Analyses
from hammerrank.service.results.rankings import Results
from hammerrank.service.results.segments import Segments
from hammerrank.service.results.verdicts import Assessment, Verdicts
from hammerrank.service.results.views import Views
from hammerrank.service.runtime.context import Context
from hammerrank.store import items, questions
from hammerrank.store.questions import Question
from hammerrank.subset import Subset

DetailsOf = Callable[[Collection[str]], Mapping[str, ItemReport]]
"""From names to their items, but to nothing where no item has any details."""


@dataclass(frozen=True)
class Fragments:
    context: Context
    views: Views
    results: Results
    analyses: Analyses
    verdicts: Verdicts
    splits: Segments

    async def summary(self, caller: Caller, slug: str) -> QuestionSummary:
        """Cheap enough for every open page to ask each second."""
        return summary(await self.views.question(caller, slug, "read"), caller)

    async def standings(
        self,
        caller: Caller,
        slug: str,
        variant: str,
        timeout: float,
        draw: Callable[[QuestionSummary, Assessment, DetailsOf], str],
        subset: Subset | None = None,
    ) -> str:
        """`variant` names the way of drawing. The intervals are left out if they take over `timeout`."""
        question = await self.views.question(caller, slug, subset=subset)
        found = await self.verdicts.assess(question, caller, None, timeout)
        sources = variant, found.intervals is None, found.is_stale

        def details_of(names: Collection[str]) -> Mapping[str, ItemReport]:
            return self._details(question, names) if found.standing.has_details else {}

        def drawn() -> str:
            return draw(summary(question, caller), found, details_of)

        return await self._once(question, caller, "standings", sources, drawn)

    def _details(self, question: Question, names: Collection[str]) -> dict[str, ItemReport]:
        with self.context.database.read() as connection:
            known = items.load(connection, questions.by_id(connection, question.id))
            listed = [item for item in known.shown if item.name in names]
            return {one["name"]: one for one in item_editing.reports(connection, question, known, listed)}

    async def pairs(
        self,
        caller: Caller,
        slug: str,
        start: int,
        draw: Callable[[HeatMap, bool], str],
        subset: Subset | None,
    ) -> str:
        question = await self.views.question(caller, slug, subset=subset)
        workings, is_stale = await self.results.workings(question, caller)
        ranking, tally = workings.ranking, workings.tally
        start = window_start(start, len(ranking.order))

        def drawn() -> str:
            return draw(heat_map(ranking, tally.counts, tally.items.names, start), is_stale)

        return await self._once(question, caller, "pairs", (start, is_stale), drawn)

    async def groups(
        self, caller: Caller, slug: str, draw: Callable[[GroupsReport], str], subset: Subset | None
    ) -> str:
        question = await self.views.question(caller, slug, subset=subset)
        document, is_stale = await self.analyses.groups_of(question, caller, "mixture", None)
        variant = caller.manages(question), is_stale  # the admin is shown small groups too

        def drawn() -> str:
            return draw(document.read() | {"stale": is_stale})

        return await self._once(question, caller, "groups", variant, drawn)

    async def segments(
        self,
        caller: Caller,
        slug: str,
        by: str | None,
        draw: Callable[[SegmentsReport, list[str]], str],
        subset: Subset | None,
    ) -> str:
        """`draw` is also given the tags to compare by. Nothing is drawn if there is none."""
        question = await self.views.question(caller, slug, subset=subset)
        if not (names := await self.splits.names_to_compare(question, caller)):
            return ""
        document = await self.splits.segments_of(question, caller, by if by in names else names[0])
        variant = document.etag, caller.manages(question), *names
        return await self._once(question, caller, "segments", variant, lambda: draw(document.read(), names))

    async def trend(
        self,
        caller: Caller,
        slug: str,
        period: Period | None,
        draw: Callable[[TrendReport, Period], str],
        subset: Subset | None,
    ) -> str:
        """`draw` is also given the period that suits the votes. Thin periods would only draw noise."""
        question = await self.views.question(caller, slug, subset=subset)
        usual = await self.splits.trend_of(question, caller, None, FEWEST_PUBLIC_VOTERS)
        document = (
            await self.splits.trend_of(question, caller, period, FEWEST_PUBLIC_VOTERS) if period else usual
        )

        def drawn() -> str:
            return draw(document.read(), usual.read()["period"])

        return await self._once(question, caller, "trend", (period, document.etag), drawn)

    async def _once(
        self, question: Question, caller: Caller, part: str, variant: Hashable, draw: Callable[[], str]
    ) -> str:
        return await self.views.drawn(question, caller, f"page-{part}", variant, draw, self.results.quick)
