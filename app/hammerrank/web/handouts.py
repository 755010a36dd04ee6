"""What can be taken away: a ranking's chart, its report, and the QR code of a ballot."""

import io
from typing import Annotated

import segno
from fastapi import Query, Response
from fastapi.responses import HTMLResponse

from hammerrank.http.call import Call
from hammerrank.http.subsets import Chosen
from hammerrank.markup.report import POLICY
from hammerrank.service.catalogue import questions, topics
from hammerrank.service.runtime.fields import Slug
from hammerrank.web.rendering import page_router

SVG = "image/svg+xml"

router = page_router()


@router.get("/questions/{slug}/chart.svg")
async def draw_chart(call: Call, slug: Slug, subset: Chosen) -> Response:
    return Response(
        await call.service.handouts.chart(call.caller, slug, subset, as_png=False), media_type=SVG
    )


@router.get("/questions/{slug}/chart.png")
async def draw_chart_as_png(call: Call, slug: Slug, subset: Chosen) -> Response:
    chart = await call.service.handouts.chart(call.caller, slug, subset, as_png=True)
    return Response(chart, media_type="image/png")


@router.get("/questions/{slug}/report.html")
async def make_report(
    call: Call, slug: Slug, subset: Chosen, by: Annotated[list[str] | None, Query()] = None
) -> Response:
    page = await call.service.handouts.report(call.caller, slug, subset, [tag for tag in by or () if tag])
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
