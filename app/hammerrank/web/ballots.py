"""The voting page, for one question or for all of a topic's.

It is the same for every voter: an invite is in the link's fragment, which only the script sees.
"""

import time
from collections.abc import Sequence

from fastapi import Response

from hammerrank.engine.purposes import PURPOSES
from hammerrank.http.call import Call
from hammerrank.service.access.owners import Owner
from hammerrank.service.catalogue import item_editing, questions, topics
from hammerrank.service.catalogue.questions import QuestionSummary
from hammerrank.service.mail import lost_links
from hammerrank.service.runtime.fields import Slug
from hammerrank.service.voting import voter_state
from hammerrank.web.rendering import page, page_router

router = page_router()


@router.get("/questions/{slug}/vote")
async def show_ballot(call: Call, slug: Slug) -> Response:
    question = questions.summary((await call.view(slug, action="read")).question, call.caller)
    return await _voting_page(
        call, Owner("questions", slug), question["title"], question["topic"], [question]
    )


@router.get("/topics/{slug}/vote")
async def show_ballots(call: Call, slug: Slug) -> Response:
    topic = await call.run(topics.get_topic, slug)
    return await _voting_page(call, Owner("topics", slug), topic["title"], slug, topic["questions"])


async def _voting_page(
    call: Call, owner: Owner, title: str, topic: str | None, asked: Sequence[QuestionSummary]
) -> Response:
    is_topic = owner.kind == "topics"
    listed = await call.run(item_editing.list_items, owner) if is_topic else []
    setup = {
        "topic": topic,
        "topicKey": await call.run(voter_state.topic_key, topic) if topic else None,
        "isTopic": is_topic,
        "isAdmin": call.caller.is_admin,
        # A voter's own clock may be wrong.
        "now": time.time() * 1000 if any(question["opens_at"] for question in asked) else None,
        "items": [{"id": item["id"], "name": item["name"]} for item in listed if item["status"] == "shown"],
        "questions": asked,
        "electionPurposes": [purpose for purpose, traits in PURPOSES.items() if traits.has_candidates],
    }
    mails_links = await call.run(lost_links.is_offered, owner) if call.service.settings.smtp_url else False
    return await page(call, "vote.html", owner=owner, title=title, setup=setup, mails_links=mails_links)
