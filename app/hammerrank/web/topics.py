"""A topic's pages: its questions, one item, two items face to face, and two questions as a scatter plot."""

from contextlib import suppress
from functools import partial

from fastapi import Response

from hammerrank.charts.scatter import scatter_plot
from hammerrank.errors import NotFound
from hammerrank.http.call import Call
from hammerrank.service.access.owners import Owner
from hammerrank.service.catalogue import item_links, topics
from hammerrank.service.runtime.fields import Slug
from hammerrank.web.addresses import id_in
from hammerrank.web.live import LiveRoute
from hammerrank.web.rendering import page, page_router

router = page_router(LiveRoute)


@router.get("/topics/{slug}")
async def show_topic(call: Call, slug: Slug) -> Response:
    topic = await call.run(topics.get_topic, slug)
    shown = await call.run(item_links.shown_items, slug)
    leaders = (await call.service.topic_results.leaders(call.caller, slug)).read()
    return await page(
        call,
        "topic.html",
        topic=topic,
        shown=shown,
        leaders={one["question"]: one for one in leaders["questions"]},
        is_stale=leaders["stale"],
    )


@router.get("/topics/{slug}/items/{item_id}")
async def show_item(call: Call, slug: Slug, item_id: str) -> Response:
    topic = await call.run(topics.get_topic, slug)
    shown = await call.run(item_links.shown_items, slug)
    asked = id_in(item_id)
    item = None if asked is None else await call.run(item_links.linked_item, slug, asked)
    if item is None:
        response = await page(call, "item.html", topic=topic, item=None, shown=shown)
        response.status_code = 404
        return response
    profile = None
    with suppress(NotFound):  # it is off the topic's list, and has no rank where it is kept
        found = await call.service.topic_results.item_profile(call.caller, Owner("topics", slug), item["id"])
        profile = found.read()
    return await page(
        call,
        "item.html",
        topic=topic,
        item=item,
        profile=profile,
        is_merged=item["id"] != asked,
        is_on_the_list=any(one.id == item["id"] for one in shown),
    )


@router.get("/topics/{slug}/face-off")
async def show_face_off(call: Call, slug: Slug, a: str = "", b: str = "") -> Response:
    topic = await call.run(topics.get_topic, slug)
    asked = [name for name in (a, b) if name]
    present = await call.run(item_links.present_names, slug, asked)
    face_off = None
    if pair := _two_of(topic["items"], present):
        face_off = (await call.service.topic_results.face_off(call.caller, slug, *pair)).read()
    has_lost_one = len(set(present)) < len(set(asked))
    return await page(call, "face_off.html", topic=topic, face_off=face_off, has_lost_one=has_lost_one)


@router.get("/topics/{slug}/scatter")
async def show_scatter(call: Call, slug: Slug, x: str = "", y: str = "") -> Response:
    topic = await call.run(topics.get_topic, slug)
    visible = [question for question in topic["questions"] if question["votes"] is not None]
    slugs = [question["slug"] for question in visible]
    scatter = plot = None
    if pair := _two_of(slugs, [one for one in (x, y) if one in slugs]):
        scatter = (await call.service.topic_results.scatter(call.caller, slug, *pair)).read()
        plot = await call.in_thread(partial(scatter_plot, scatter))
    has_lost_one = any(one and one not in slugs for one in (x, y))
    return await page(
        call,
        "scatter.html",
        topic=topic,
        visible=visible,
        scatter=scatter,
        plot=plot,
        has_lost_one=has_lost_one,
    )


def _two_of(choices: list[str], asked: list[str]) -> tuple[str, str] | None:
    """Returns the two that were asked for. One that is missing or repeated becomes the next best."""
    wanted = list(dict.fromkeys([*asked, *choices[:2]]))
    return (wanted[0], wanted[1]) if len(wanted) > 1 else None
