"""The parts of a results page that split its votes: the form that narrows them, segments and the trend."""

from typing import NamedTuple, get_args

from fastapi import Response

from hammerrank.analysis.segments import segments
from hammerrank.analysis.source import VoteSource
from hammerrank.analysis.trend import trend
from hammerrank.engine.segments.periods import Period
from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS
from hammerrank.http.call import Call
from hammerrank.http.subsets import Chosen
from hammerrank.service.catalogue.questions import summary
from hammerrank.service.results import answers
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


class SegmentsPage(NamedTuple):
    """What the part shows beside the report. Readers for whom it is the same share one drawing."""

    slug: str
    published_tag: str | None
    is_organiser: bool
    names: tuple[str, ...]
    is_other_tag: bool


@router.get("/questions/{slug}/parts/segments")
async def read_segments(call: Call, slug: Slug, by: str | None = None, subset: Chosen = None) -> Response:
    view = await call.view(slug, subset)
    names = tuple(await answers.tags_to_compare_by(view))
    is_other_tag = by is not None and by not in names
    shown = SegmentsPage(
        view.question.slug, view.question.published_tag, view.is_organiser, names, is_other_tag
    )
    if not names:
        return html(render("parts/segments.html", report=None, subset=subset or Subset(), **shown._asdict()))
    tag = view.allowed_tag(by if by in names else names[0])
    return await costly_part(view, segments_part, tag, view.fewest_voters, shown)


def segments_part(source: VoteSource, tag: str, fewest_voters: int, shown: SegmentsPage) -> str:
    report = source.once(segments, tag, fewest_voters)
    return render("parts/segments.html", report=report, subset=source.subset or Subset(), **shown._asdict())


@router.get("/questions/{slug}/parts/trend")
async def read_trend(call: Call, slug: Slug, period: str = "", subset: Chosen = None) -> Response:
    view = await call.view(slug, subset)
    asked = next((one for one in PERIODS if one == period), None)
    return await costly_part(view, trend_part, asked, view.fewest_voters)


def trend_part(source: VoteSource, asked: Period | None, fewest_voters: int) -> str:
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
