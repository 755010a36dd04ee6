"""The standings, and the parts of a results page that its script fetches while the reader has them open."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Response
from markupsafe import Markup

from hammerrank.analysis.groups import groups
from hammerrank.analysis.pairs import heat_map
from hammerrank.analysis.panel import panel_sentence
from hammerrank.analysis.ranking import set_numbers
from hammerrank.analysis.source import Parameters, VoteSource
from hammerrank.analysis.summary import summary
from hammerrank.charts.groups_map import groups_map
from hammerrank.charts.marks import marks_for
from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS
from hammerrank.errors import InvalidInput
from hammerrank.http.call import Call
from hammerrank.http.subsets import Chosen
from hammerrank.service.catalogue import questions
from hammerrank.service.results import answers
from hammerrank.service.results.views import View
from hammerrank.service.runtime.fields import Slug
from hammerrank.web.rendering import html, page, page_router, render

Extent = Literal["board", "top", "whole"]

ROWS: dict[Extent, int | None] = {"board": 12, "top": 60, "whole": None}
INTERVAL_SECONDS = 0.05
"""How long the ranking waits for new intervals before it shows the earlier ones, or none."""
PENDING = "<span data-pending hidden></span>"

router = page_router()


@router.get("/questions/{slug}/parts/pairs")
async def read_pairs(
    call: Call, slug: Slug, start: Annotated[int, Query(ge=0)] = 0, subset: Chosen = None
) -> Response:
    view = await call.view(slug, subset)
    question = await call.run(questions.get_question, slug)
    grid = await view.get(heat_map, start)
    draw = partial(
        render, "parts/pairs.html", grid=grid.value, names=question["items"], is_pending=grid.is_stale
    )
    return html(await view.drawn("page-pairs", (grid.value.start, grid.is_stale), draw))


async def costly_part(
    view: View, draw: Callable[[VoteSource, *Parameters], str], *parameters: *Parameters
) -> Response:
    """A part that reads every vote. A stale one is marked, so that the page asks for it again."""
    found = await view.get(draw, *parameters, is_shared=True)
    return html(found.value + PENDING if found.is_stale else found.value)


@router.get("/questions/{slug}/parts/places")
async def read_places(call: Call, slug: Slug, subset: Chosen = None) -> Response:
    view = await call.view(slug, subset)
    return await costly_part(view, places_part, view.fewest_voters)


def places_part(source: VoteSource, fewest_voters: int) -> str:
    return render("parts/places.html", report=source.once(summary, fewest_voters))


@router.get("/questions/{slug}/parts/voters")
async def read_voters(call: Call, slug: Slug, subset: Chosen = None) -> Response:
    view = await call.view(slug, subset)
    return await costly_part(view, voters_part, view.fewest_voters)


def voters_part(source: VoteSource, fewest_voters: int) -> str:
    return render("parts/voters.html", report=source.once(summary, fewest_voters))


@router.get("/questions/{slug}/parts/groups")
async def read_groups(call: Call, slug: Slug, subset: Chosen = None) -> Response:
    view = await call.view(slug, subset)
    return await costly_part(view, groups_part, view.fewest_voters)


def groups_part(source: VoteSource, fewest_voters: int) -> str:
    report = source.once(groups, "mixture", None, fewest_voters)
    picture = groups_map(report)
    return render("parts/groups.html", report=report, map=picture, fewest_public=FEWEST_PUBLIC_VOTERS)


@router.get("/questions/{slug}/parts/panel")
async def read_panel(call: Call, slug: Slug) -> Response:
    return await costly_part(await call.view(slug), panel_part)


def panel_part(source: VoteSource) -> str:
    return render("parts/panel.html", sentence=panel_sentence(source))


@router.get("/questions/{slug}/parts/related")
async def read_related(call: Call, slug: Slug) -> Response:
    question = await call.run(questions.get_question, slug)
    related = await call.service.topic_results.related(call.caller, slug)
    return await page(call, "parts/related.html", question=question, related=related.read())


@router.get("/questions/{slug}/parts/why")
async def read_explanation(call: Call, slug: Slug, a: str, b: str, subset: Chosen = None) -> Response:
    view = await call.view(slug, subset)
    try:
        why = (await view.get(answers.explanation_by_names, a, b)).value
    except InvalidInput:  # one was hidden, or merged into the other, while the explanation was open
        why = None
    return html(render("parts/why.html", question=view.question, why=why, subset=subset))


async def standings(view: View, extent: Extent) -> Markup:
    found = await answers.latest_standings(view, INTERVAL_SECONDS, is_shared=True)
    view = view.moved_on_to(found)
    report, verdict, confidence = found.value.ranking, found.value.verdict, found.value.confidence

    def draw() -> str:
        rows = found.value.first_rows(ROWS[extent])
        return render(
            "parts/standings.html",
            question=questions.summary(view.question, view.caller),
            standings=found.value,
            report=report,
            verdict=verdict,
            turnout=found.value.turnout,
            ids=found.value.ids,
            details=answers.item_details(view, {row["item"] for row in rows}),
            sets=set_numbers(report),
            rows=rows,
            marks=marks_for(found.value, rows),
            has_intervals=confidence is not None,
            is_pending=found.is_stale,
            most=ROWS[extent],
            is_board=extent == "board",
            subset=view.subset,
        )

    return Markup(await view.drawn("page-standings", (extent, confidence is None, found.is_stale), draw))
