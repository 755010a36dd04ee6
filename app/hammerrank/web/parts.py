"""The parts of a results page. The page holds them, and its script fetches them again as votes arrive."""

import asyncio
import logging
from collections.abc import Callable, Hashable
from typing import Annotated, Literal, cast

from fastapi import Query, Response
from markupsafe import Markup

from hammerrank.api.results import ConfidenceAnswer
from hammerrank.charts.groups_map import groups_map
from hammerrank.charts.heat_map import heat_map, window_start
from hammerrank.errors import HammerrankError
from hammerrank.http.call import Call
from hammerrank.service.access.policy import Caller
from hammerrank.service.results.cache import Entry
from hammerrank.service.results.views import PATIENCE_SECONDS, View
from hammerrank.service.runtime.fields import Slug
from hammerrank.store.questions import Question
from hammerrank.web.rendering import as_public, html, page, page_router, render

Extent = Literal["board", "top", "whole"]

ROWS: dict[Extent, int | None] = {"board": 12, "top": 60, "whole": None}
REFRESH_SECONDS = PATIENCE_SECONDS + 0.1
"""Long enough to be handed the earlier intervals while the new ones are being computed."""

log = logging.getLogger("hammerrank")
router = page_router()


@router.get("/questions/{slug}/parts/standings")
async def read_standings(call: Call, slug: Slug, whole: bool = False) -> Response:
    question = await call.service.lookups.question(slug)
    return html(await standings(call, question, call.caller, "whole" if whole else "top", REFRESH_SECONDS))


@router.get("/questions/{slug}/parts/board")
async def read_board(call: Call, slug: Slug) -> Response:
    question = await call.service.lookups.question(slug)
    return html(await standings(call, question, as_public(call), "board", REFRESH_SECONDS))


@router.get("/questions/{slug}/parts/pairs")
async def read_pairs(call: Call, slug: Slug, start: Annotated[int, Query(ge=0)] = 0) -> Response:
    return html(await pairs(call, await call.service.lookups.question(slug), start))


@router.get("/questions/{slug}/parts/groups")
async def read_groups(call: Call, slug: Slug) -> Response:
    question = await call.service.lookups.question(slug)
    report = (await call.service.analyses.groups(question, call.caller, "mixture", None)).read()

    def draw() -> str:
        return render("parts/groups.html", report=report, map=groups_map(report))

    variant = call.caller.is_admin, report["stale"]  # the admin is shown small groups too
    return html(await _once(call, question, call.caller, "groups", variant, draw))


@router.get("/questions/{slug}/parts/related")
async def read_related(call: Call, slug: Slug) -> Response:
    question = await call.service.lookups.question(slug)
    related = await call.service.topic_results.related(slug, call.caller)
    return await page(call, "parts/related.html", question=question, related=related.read())


@router.get("/questions/{slug}/parts/why")
async def read_explanation(call: Call, slug: Slug, a: str, b: str) -> Response:
    question = await call.service.lookups.question(slug)
    explanation = await call.service.results.explain(question, call.caller, a, b, None)
    return await page(call, "parts/why.html", question=question, why=explanation.read())


async def standings(
    call: Call, question: Question, caller: Caller, extent: Extent, patience: float = 0
) -> Markup:
    standing, is_stale = await call.service.results.standing(question, caller)
    confidence = await confidence_within(call, question, caller, patience)
    is_pending = is_stale or confidence is None or confidence["stale"]

    def draw() -> str:
        report, intervals = standing.document.read(), intervals_in(confidence)
        rows = report["ranking"][: ROWS[extent]]
        return render(
            "parts/standings.html",
            question=question,
            report=report,
            rows=rows,
            most=ROWS[extent],
            is_board=extent == "board",
            ids=standing.tally.items.ids,
            intervals=intervals,
            last_rank=max((intervals.get(row["item"], [1, row["rank"]])[1] for row in rows), default=1),
            is_pending=is_pending,
        )

    variant = extent, is_stale, confidence and confidence["stale"]
    return await _once(call, question, caller, "standings", variant, draw)


async def pairs(call: Call, question: Question, start: int) -> Markup:
    standing, is_stale = await call.service.results.standing(question, call.caller)
    ranking, tally = standing.ranking, standing.tally
    start = window_start(start, len(ranking.order))

    def draw() -> str:
        grid = heat_map(ranking, tally.counts, tally.items.names, start)
        return render("parts/pairs.html", question=question, grid=grid, is_pending=is_stale)

    return await _once(call, question, call.caller, "pairs", (start, is_stale), draw)


async def confidence_within(
    call: Call, question: Question, caller: Caller, seconds: float
) -> ConfidenceAnswer | None:
    """None if it is slow or fails. The computation goes on, so a later request finds it done."""
    try:
        async with asyncio.timeout(seconds):
            document = await call.service.analyses.confidence(question, caller)
    except (TimeoutError, HammerrankError):
        return None
    except Exception:  # a fault in the intervals is no reason to withhold the ranking
        log.exception("The intervals of a ranking could not be computed.")
        return None
    return cast(ConfidenceAnswer, document.read())


def intervals_in(confidence: ConfidenceAnswer | None) -> dict[str, list[int]]:
    return {row["item"]: row["rank_interval"] for row in confidence["ranking"]} if confidence else {}


async def _once(
    call: Call, question: Question, caller: Caller, part: str, variant: Hashable, draw: Callable[[], str]
) -> Markup:
    """One rendering for each revision, however many watch. `variant` holds all else that it depends on."""

    def compute() -> Entry[Markup]:
        drawn = Markup(draw())
        return Entry(question, drawn, 2 * len(drawn))

    results = call.service.results
    return await results.views.fresh(
        question, caller, View(f"page-{part}", variant, compute, results.quick_pool)
    )
