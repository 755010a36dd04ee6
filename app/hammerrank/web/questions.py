"""A question's results: the full page, its log, a view for other sites to frame, and a room screen."""

from typing import Annotated

from fastapi import Query, Response

from hammerrank.errors import Forbidden, InvalidInput
from hammerrank.http.call import Call
from hammerrank.http.subsets import Since, Tags, Until, read_subset
from hammerrank.service.access import log
from hammerrank.service.catalogue import questions, topics
from hammerrank.service.catalogue.questions import QuestionSummary
from hammerrank.service.catalogue.topics import TopicReport
from hammerrank.service.results import answers
from hammerrank.service.runtime.fields import Slug
from hammerrank.subset import Subset
from hammerrank.web import parts
from hammerrank.web.listing import ListingQuery
from hammerrank.web.live import LiveRoute
from hammerrank.web.rendering import as_public, page, page_router

MISTAKES = {
    "invalid_time": "To choose a span of time, give two dates with the earlier one first.",
    "invalid_tag": "This address does not say clearly which votes to show.",
}

router = page_router(LiveRoute)


@router.get("/questions/{slug}")
async def show_results(
    call: Call, slug: Slug, whole: bool = False, tag: Tags = None, since: Since = "", until: Until = ""
) -> Response:
    try:
        subset = await read_subset(tag, since, until)
    except InvalidInput as mistake:  # an error page would lead away from the form that puts it right
        return await _results_page(call, slug, whole, None, MISTAKES.get(mistake.code, mistake.message))
    try:
        return await _results_page(call, slug, whole, subset)
    except Forbidden as refusal:  # an organiser may have shared the address of what only they may see
        if refusal.code != "segment_hidden":
            raise
        return await _results_page(call, slug, whole, None, refusal.message)


async def _results_page(
    call: Call, slug: str, whole: bool, subset: Subset | None, refusal: str = ""
) -> Response:
    question = await call.run(questions.get_question, slug)
    topic = await _topic_of(call, question)
    public = (
        await call.service.run(as_public(call), questions.get_question, slug)
        if call.caller.is_trusted or question["managed"]
        else question
    )
    standings = None
    if question["votes"] is not None:
        standings = await parts.standings(await call.view(slug, subset), "whole" if whole else "top")
    return await page(
        call,
        "results.html",
        question=question,
        topic=topic,
        standings=standings,
        whole=whole,
        asked=subset,
        subset=subset if standings else None,
        refusal=refusal,
        is_public=public["votes"] is not None,
        is_subset_public=not subset or await _may_visitors_see(call, slug, subset),
    )


async def _may_visitors_see(call: Call, slug: str, subset: Subset) -> bool:
    try:
        await answers.plain_standings(await call.service.views.open(as_public(call), slug, subset))
    except Forbidden:
        return False
    return True


@router.get("/questions/{slug}/log")
async def show_log(call: Call, slug: Slug, search: Annotated[ListingQuery, Query()]) -> Response:
    question = await call.run(questions.get_question, slug)
    entries = None
    if question["managed"] or question["votes"] is not None:
        entries = search.of(await call.run(log.read_log, slug), lambda entry: entry["words"])
    return await page(
        call, "log.html", question=question, topic=await _topic_of(call, question), entries=entries
    )


@router.get("/questions/{slug}/embed")
async def show_embedded(call: Call, slug: Slug) -> Response:
    return await _board_page(call, slug, "embed.html", frameable=True)


@router.get("/questions/{slug}/room")
async def show_room(call: Call, slug: Slug) -> Response:
    return await _board_page(call, slug, "room.html", frameable=False)


async def _board_page(call: Call, slug: str, template: str, frameable: bool) -> Response:
    public = as_public(call)
    question = await call.service.run(public, questions.get_question, slug)
    topic = await _topic_of(call, question)
    board = None
    if question["votes"] is not None:
        board = await parts.standings(await call.service.views.open(public, slug), "board")
    return await page(call, template, frameable=frameable, question=question, topic=topic, board=board)


async def _topic_of(call: Call, question: QuestionSummary) -> TopicReport | None:
    return await call.run(topics.get_topic, question["topic"]) if question["topic"] else None
