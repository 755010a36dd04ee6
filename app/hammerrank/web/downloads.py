"""What can be taken away: a ranking's chart, its report, and the QR code of a ballot."""

import io
from typing import Annotated, Literal

import segno
from fastapi import Query, Response
from fastapi.responses import HTMLResponse

from hammerrank.charts import png
from hammerrank.charts.ranking import ranking_chart
from hammerrank.http.call import Call
from hammerrank.http.subsets import Chosen
from hammerrank.markup.report import POLICY
from hammerrank.service.catalogue import questions, topics
from hammerrank.service.results.answers import standings_with_summary
from hammerrank.service.results.reports import read_report
from hammerrank.service.results.views import View
from hammerrank.service.runtime.fields import Slug
from hammerrank.web.rendering import page_router

SVG = "image/svg+xml"
CHART_TIMEOUT_SECONDS = 3

router = page_router()


@router.get("/questions/{slug}/chart.svg")
async def draw_chart(call: Call, slug: Slug, subset: Chosen) -> Response:
    return Response(await _chart(await call.view(slug, subset), "svg"), media_type=SVG)


@router.get("/questions/{slug}/chart.png")
async def draw_chart_as_png(call: Call, slug: Slug, subset: Chosen) -> Response:
    return Response(await _chart(await call.view(slug, subset), "png"), media_type="image/png")


async def _chart(view: View, kind: Literal["svg", "png"]) -> bytes:
    found = await standings_with_summary(view, CHART_TIMEOUT_SECONDS)

    def draw() -> bytes:
        svg = ranking_chart(found.value, view.question.title, view.subset)
        return png.as_png(svg).content if kind == "png" else svg.encode()

    variant = found.value.confidence is None, found.value.summary is None, view.fewest_voters, found.is_stale
    return await view.drawn(f"chart-{kind}", variant, draw, is_quick=kind == "svg")


@router.get("/questions/{slug}/report.html")
async def make_report(
    call: Call,
    slug: Slug,
    subset: Chosen,
    by: Annotated[list[str] | None, Query()] = None,
    groups: bool = False,
) -> Response:
    page = await read_report(await call.view(slug, subset), [tag for tag in by or () if tag], groups)
    return HTMLResponse(page, headers={"content-security-policy": f"{POLICY}; frame-ancestors 'none'"})


@router.get("/questions/{slug}/qr.svg")
async def draw_question_code(call: Call, slug: Slug) -> Response:
    await call.run(questions.get_question, slug)
    return await _qr_code(call, f"/questions/{slug}/vote")


@router.get("/topics/{slug}/qr.svg")
async def draw_topic_code(call: Call, slug: Slug) -> Response:
    await call.run(topics.get_topic, slug)
    return await _qr_code(call, f"/topics/{slug}/vote")


async def _qr_code(call: Call, path: str) -> Response:
    link, picture = call.base_address + path, io.BytesIO()
    await call.in_thread(
        lambda: segno.make_qr(link, error="m").save(picture, "svg", light="#fff", omitsize=True, title=link)
    )
    return Response(picture.getvalue(), media_type=SVG)
