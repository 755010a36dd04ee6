"""The right tool: a page on which a visitor picks statements, and sees the items that fit them."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import BaseModel

from hammerrank.http.call import Call
from hammerrank.service.catalogue import topics
from hammerrank.service.results.topic_results import MOST_STATEMENTS
from hammerrank.service.runtime.fields import Slug
from hammerrank.web.live import LiveRoute
from hammerrank.web.rendering import page, page_router

FIRST_ROWS, MORE_ROWS = 10, 100

router = page_router(LiveRoute)


class Choice(BaseModel):
    want: list[str] = []
    avoid: list[str] = []
    more: bool = False


@router.get("/topics/{slug}/fit")
async def show_fit(call: Call, slug: Slug, choice: Annotated[Choice, Query()]) -> Response:
    """A shared link outlives a statement that is hidden or deleted, and says what it left out."""
    topic = await call.run(topics.get_topic, slug)
    visible = {one["slug"]: one for one in topic["questions"] if one["votes"] is not None}
    usable = visible.keys() - (set(choice.want) & set(choice.avoid))
    want, avoid = ([one for one in given if one in usable] for given in (choice.want, choice.avoid))
    rows = MORE_ROWS if choice.more else FIRST_ROWS
    fit = None
    if want or avoid:  # one row more, since the last that is shown may tie with it
        fit = (await call.service.topic_results.fit(call.caller, slug, want, avoid, rows + 1)).read()
    return await page(
        call,
        "fit.html",
        topic=topic,
        visible=list(visible.values()),
        chosen=[(one["wish"], one["question"]) for one in fit["statements"]] if fit else [],
        left_out=len({*choice.want, *choice.avoid} - usable - {""}),
        fit=fit,
        rows=rows,
        more=choice.more,
        most=MOST_STATEMENTS,
    )
