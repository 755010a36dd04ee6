"""A question's results: the full page, a view for other sites to frame, and one for a room's screen."""

from fastapi import Response

from hammerrank.http.call import Call
from hammerrank.service.access import policy
from hammerrank.service.catalogue import topics
from hammerrank.service.catalogue.topics import TopicReport
from hammerrank.service.runtime.fields import Slug
from hammerrank.store.questions import Question
from hammerrank.web import parts
from hammerrank.web.rendering import as_public, page, page_router

router = page_router()


@router.get("/questions/{slug}")
async def show_results(call: Call, slug: Slug, whole: bool = False) -> Response:
    question = await call.service.lookups.question(slug)
    standings = pairs = None
    names: list[str] = []
    if policy.may_see_results(call.caller, question):
        standing, _ = await call.service.results.standing(question, call.caller)
        names = [item.name for item in standing.tally.items.shown]
        standings = await parts.standings(call, question, call.caller, "whole" if whole else "top")
        pairs = await parts.pairs(call, question, 0)
    return await page(
        call,
        "results.html",
        question=question,
        topic=await _topic_of(call, question),
        names=names,
        standings=standings,
        pairs=pairs,
        whole=whole,
        is_public=policy.may_see_results(as_public(call), question),
    )


@router.get("/questions/{slug}/embed")
async def show_embedded(call: Call, slug: Slug) -> Response:
    return await _board_page(call, slug, "embed.html", frameable=True)


@router.get("/questions/{slug}/room")
async def show_room(call: Call, slug: Slug) -> Response:
    return await _board_page(call, slug, "room.html", frameable=False)


async def _board_page(call: Call, slug: str, template: str, frameable: bool) -> Response:
    question, public = await call.service.lookups.question(slug), as_public(call)
    is_shown = policy.may_see_results(public, question)
    board = await parts.standings(call, question, public, "board") if is_shown else None
    topic = await _topic_of(call, question)
    return await page(call, template, frameable=frameable, question=question, topic=topic, board=board)


async def _topic_of(call: Call, question: Question) -> TopicReport | None:
    return await call.run(topics.get_topic, question.topic, call.caller) if question.topic else None
