"""The front page, and the list of topics and questions that it shares with the admin's."""

from dataclasses import dataclass

from fastapi import Response

from hammerrank.http.call import Call
from hammerrank.http.routing import After
from hammerrank.service.access.callers import Caller
from hammerrank.service.catalogue import questions, topics
from hammerrank.service.catalogue.questions import QuestionSummary
from hammerrank.service.catalogue.topics import TopicSummary
from hammerrank.web.live import LiveRoute
from hammerrank.web.rendering import as_public, page, page_router
from hammerrank.web.topics import show_topic

PAGE_SIZE = 100

router = page_router(LiveRoute)


@dataclass(frozen=True)
class Catalogue:
    topics: list[TopicSummary]
    questions: list[QuestionSummary]
    next: str | None


async def read_catalogue(call: Call, caller: Caller, after: str) -> Catalogue:
    """Both lists are in slug order, so one slug says where the next page starts."""
    own_topics = await call.service.run(caller, topics.list_topics, after, PAGE_SIZE + 1)
    alone = await call.service.run(caller, questions.list_questions, after, PAGE_SIZE + 1, True)
    ends = [found[PAGE_SIZE - 1]["slug"] for found in (own_topics, alone) if len(found) > PAGE_SIZE]
    last = min(ends, default=None)
    return Catalogue(
        [topic for topic in own_topics if last is None or topic["slug"] <= last],
        [question for question in alone if last is None or question["slug"] <= last],
        last,
    )


@router.get("/")
async def show_front_page(call: Call, after: After = "") -> Response:
    """A site that lists one topic and nothing else is that topic's site."""
    catalogue = await read_catalogue(call, as_public(call), after)
    if len(catalogue.topics) == 1 and not catalogue.questions and not after:
        return await show_topic(call, catalogue.topics[0]["slug"])
    return await page(call, "home.html", catalogue=catalogue)
