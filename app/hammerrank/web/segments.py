"""The parts of a results page that split its votes: the form that narrows them, segments and the trend."""

from typing import get_args

from fastapi import Response

from hammerrank.analysis.segments import segments
from hammerrank.analysis.trend import trend
from hammerrank.engine.segments.periods import Period
from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS
from hammerrank.http.call import Call
from hammerrank.http.subsets import Chosen
from hammerrank.service.catalogue.questions import summary
from hammerrank.service.results import answers
from hammerrank.service.runtime.fields import Slug
from hammerrank.subset import Subset
from hammerrank.web.rendering import html, page, page_router, render

PERIODS = get_args(Period)

router = page_router()


@router.get("/questions/{slug}/parts/narrowing")
async def read_narrowing(call: Call, slug: Slug, subset: Chosen = None) -> Response:
    view = await call.view(slug)
    given = subset or Subset()
    return await page(
        call,
        "parts/narrowing.html",
        question=summary(view.question, call.caller),
        tags=await answers.tags_to_narrow_by(view),
        chosen=dict(given.tags),
        given=given,
    )


@router.get("/questions/{slug}/parts/segments")
async def read_segments(call: Call, slug: Slug, by: str | None = None, subset: Chosen = None) -> Response:
    view = await call.view(slug, subset)
    context = {"question": summary(view.question, call.caller), "subset": subset or Subset()}
    if not (names := await answers.tags_to_compare_by(view)):
        return html(render("parts/segments.html", report=None, **context))
    is_other_tag = by is not None and by not in names
    tag = view.allowed_tag(by if by in names else names[0])
    found = await view.get(segments, tag, view.fewest_voters)

    def draw() -> str:
        report = {**found.value, "stale": found.is_stale}
        return render("parts/segments.html", report=report, names=names, is_other_tag=is_other_tag, **context)

    variant = tag, is_other_tag, view.is_organiser, found.is_stale, *names
    return html(await view.drawn("page-segments", variant, draw))


@router.get("/questions/{slug}/parts/trend")
async def read_trend(call: Call, slug: Slug, period: str = "", subset: Chosen = None) -> Response:
    """A link's period gives way to the usual one if the votes have outgrown it."""
    view = await call.view(slug, subset)
    usual = await view.get(trend, None, view.fewest_voters)
    place = PERIODS.index(usual.value["period"])
    offered = PERIODS[max(place - 1, 0) : place + 2]
    chosen = next((one for one in offered if one == period), None)
    found = await view.get(trend, chosen, view.fewest_voters) if chosen else usual

    def draw() -> str:
        return render(
            "parts/trend.html",
            report={**found.value, "stale": found.is_stale},
            periods=offered,
            is_chosen=chosen is not None,
            fewest_public=FEWEST_PUBLIC_VOTERS,
        )

    return html(await view.drawn("page-trend", (chosen, view.fewest_voters, found.is_stale), draw))
