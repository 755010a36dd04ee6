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
from hammerrank.service.results.stored_source import StoredSource
from hammerrank.service.runtime.fields import Slug
from hammerrank.subset import Subset
from hammerrank.web.parts import costly_part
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
    names = await answers.tags_to_compare_by(view)
    if not names:
        context = {"question": view.question, "is_organiser": view.is_organiser, "subset": subset or Subset()}
        return html(render("parts/segments.html", report=None, **context))
    tag = view.allowed_tag(by if by in names else names[0])
    is_other_tag = by is not None and by not in names
    return await costly_part(
        view, segments_part, tag, tuple(names), is_other_tag, view.fewest_voters, view.is_organiser
    )


def segments_part(
    source: StoredSource,
    tag: str,
    names: tuple[str, ...],
    is_other_tag: bool,
    fewest_voters: int,
    is_organiser: bool,
) -> str:
    return render(
        "parts/segments.html",
        report=source.once(segments, tag, fewest_voters),
        question=source.question,
        is_organiser=is_organiser,
        subset=source.subset or Subset(),
        names=names,
        is_other_tag=is_other_tag,
    )


@router.get("/questions/{slug}/parts/trend")
async def read_trend(call: Call, slug: Slug, period: str = "", subset: Chosen = None) -> Response:
    view = await call.view(slug, subset)
    asked = next((one for one in PERIODS if one == period), None)
    return await costly_part(view, trend_part, asked, view.fewest_voters)


def trend_part(source: StoredSource, asked: Period | None, fewest_voters: int) -> str:
    """A link's period gives way to the usual one if the votes have outgrown it."""
    usual = source.once(trend, None, fewest_voters)
    place = PERIODS.index(usual["period"])
    offered = PERIODS[max(place - 1, 0) : place + 2]
    is_chosen = asked in offered
    return render(
        "parts/trend.html",
        report=source.once(trend, asked, fewest_voters) if is_chosen else usual,
        periods=offered,
        is_chosen=is_chosen,
        fewest_public=FEWEST_PUBLIC_VOTERS,
    )
