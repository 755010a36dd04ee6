"""The parts of a results page that split its votes: the form that narrows them, segments and the trend."""

from typing import get_args

from fastapi import Response

from hammerrank.engine.segments.periods import Period
from hammerrank.http.call import Call
from hammerrank.http.subsets import Chosen
from hammerrank.reports.segments import SegmentsReport
from hammerrank.reports.trend import TrendReport
from hammerrank.service.runtime.fields import Slug
from hammerrank.subset import Subset
from hammerrank.web.rendering import html, page, page_router, render

router = page_router()


@router.get("/questions/{slug}/parts/narrowing")
async def read_narrowing(call: Call, slug: Slug, subset: Chosen = None) -> Response:
    question = await call.service.fragments.summary(call.caller, slug)
    tags = await call.service.segments.choices(call.caller, slug)
    given = subset or Subset()
    chosen, ends = dict(given.tags), given.as_query()
    return await page(call, "parts/narrowing.html", question=question, tags=tags, chosen=chosen, ends=ends)


@router.get("/questions/{slug}/parts/segments")
async def read_segments(call: Call, slug: Slug, by: str | None = None, subset: Chosen = None) -> Response:
    question = await call.service.fragments.summary(call.caller, slug)

    def draw(report: SegmentsReport, names: list[str]) -> str:
        return render(
            "parts/segments.html", question=question, report=report, names=names, subset=subset or Subset()
        )

    return html(await call.service.fragments.segments(call.caller, slug, by, draw, subset))


@router.get("/questions/{slug}/parts/trend")
async def read_trend(call: Call, slug: Slug, period: Period | None = None, subset: Chosen = None) -> Response:
    def draw(report: TrendReport, usual: Period) -> str:
        place = get_args(Period).index(usual)
        shown = {"periods": get_args(Period)[max(place - 1, 0) : place + 2], "is_chosen": period is not None}
        return render("parts/trend.html", slug=slug, report=report, subset=subset, **shown)

    return html(await call.service.fragments.trend(call.caller, slug, period, draw, subset))
