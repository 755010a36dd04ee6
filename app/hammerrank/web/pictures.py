"""Pictures to take away: a ranking's chart, and the QR code of a ballot."""

import io

import segno
from fastapi import Response

from hammerrank.charts.ranking import ranking_chart
from hammerrank.http.call import Call
from hammerrank.service.catalogue import questions, topics
from hammerrank.service.catalogue.questions import QuestionSummary
from hammerrank.service.results.verdicts import Assessment
from hammerrank.service.runtime.fields import Slug
from hammerrank.web.rendering import page_router

SVG = "image/svg+xml"
CHART_TIMEOUT_SECONDS = 3

router = page_router()


@router.get("/questions/{slug}/chart.svg")
async def draw_chart(call: Call, slug: Slug) -> Response:
    def draw(question: QuestionSummary, found: Assessment, _: object) -> str:
        return ranking_chart(found.report, question["title"], found.verdict, found.confidence)

    chart = await call.service.fragments.standings(call.caller, slug, "chart", CHART_TIMEOUT_SECONDS, draw)
    return Response(chart, media_type=SVG)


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
