"""The parts of a results page. The page holds them, and its script fetches them again as votes arrive."""

from typing import Annotated, Literal

from fastapi import Query, Response
from markupsafe import Markup

from hammerrank.charts.groups_map import groups_map
from hammerrank.charts.heat_map import HeatMap
from hammerrank.charts.marks import marks_for
from hammerrank.http.call import Call
from hammerrank.http.subsets import Chosen
from hammerrank.reports.groups import GroupsReport
from hammerrank.reports.ranking import set_numbers
from hammerrank.service.access.callers import Caller
from hammerrank.service.catalogue import questions
from hammerrank.service.catalogue.questions import QuestionSummary
from hammerrank.service.results.fragments import DetailsOf
from hammerrank.service.results.verdicts import Assessment
from hammerrank.service.runtime.fields import Slug
from hammerrank.subset import Subset
from hammerrank.web.rendering import as_public, html, page, page_router, render

Extent = Literal["board", "top", "whole"]

ROWS: dict[Extent, int | None] = {"board": 12, "top": 60, "whole": None}
REFRESH_SECONDS = 0.5
"""How long a refresh waits for new intervals before it shows the earlier ones."""

router = page_router()


@router.get("/questions/{slug}/parts/standings")
async def read_standings(call: Call, slug: Slug, whole: bool = False, subset: Chosen = None) -> Response:
    return html(
        await standings(call, call.caller, slug, "whole" if whole else "top", subset, REFRESH_SECONDS)
    )


@router.get("/questions/{slug}/parts/board")
async def read_board(call: Call, slug: Slug) -> Response:
    return html(await standings(call, as_public(call), slug, "board", None, REFRESH_SECONDS))


@router.get("/questions/{slug}/parts/pairs")
async def read_pairs(
    call: Call, slug: Slug, start: Annotated[int, Query(ge=0)] = 0, subset: Chosen = None
) -> Response:
    return html(await pairs(call, slug, start, subset))


@router.get("/questions/{slug}/parts/groups")
async def read_groups(call: Call, slug: Slug, subset: Chosen = None) -> Response:
    def draw(report: GroupsReport) -> str:
        return render("shared/groups.html", report=report, map=groups_map(report))

    return html(await call.service.fragments.groups(call.caller, slug, draw, subset))


@router.get("/questions/{slug}/parts/related")
async def read_related(call: Call, slug: Slug) -> Response:
    question = await call.run(questions.get_question, slug)
    related = await call.service.topic_results.related(call.caller, slug)
    return await page(call, "parts/related.html", question=question, related=related.read())


@router.get("/questions/{slug}/parts/why")
async def read_explanation(call: Call, slug: Slug, a: str, b: str, subset: Chosen = None) -> Response:
    question = await call.run(questions.get_question, slug)
    explanation = await call.service.results.explain(call.caller, slug, a, b, None, subset)
    return await page(call, "parts/why.html", question=question, why=explanation.read(), subset=subset)


async def standings(
    call: Call, caller: Caller, slug: str, extent: Extent, subset: Subset | None, timeout: float = 0
) -> Markup:
    def draw(question: QuestionSummary, found: Assessment, details_of: DetailsOf) -> str:
        rows = found.report["ranking"][: ROWS[extent]]
        return render(
            "parts/standings.html",
            question=question,
            report=found.report,
            verdict=found.verdict,
            ids=found.standing.ids,
            details=details_of({row["item"] for row in rows}),
            sets=set_numbers(found.report),
            rows=rows,
            marks=marks_for(rows, found.confidence, found.verdict),
            has_intervals=found.confidence is not None,
            is_pending=found.is_stale,
            most=ROWS[extent],
            is_board=extent == "board",
            subset=subset,
        )

    return Markup(await call.service.fragments.standings(caller, slug, extent, timeout, draw, subset))


async def pairs(call: Call, slug: str, start: int, subset: Subset | None) -> Markup:
    def draw(grid: HeatMap, is_pending: bool) -> str:
        return render("parts/pairs.html", slug=slug, grid=grid, is_pending=is_pending, subset=subset)

    return Markup(await call.service.fragments.pairs(call.caller, slug, start, draw, subset))
