"""What search engines are told: a sitemap of what is listed. Every other answer asks not to be indexed."""

from collections.abc import AsyncIterator

from fastapi import Response
from fastapi.responses import PlainTextResponse

from hammerrank.http.call import Call
from hammerrank.http.compression import CompressedResponse
from hammerrank.service.access.owners import Owner
from hammerrank.service.catalogue import item_editing, questions, topics
from hammerrank.web.addresses import item_path
from hammerrank.web.rendering import as_public, page_router, render

MOST_ADDRESSES = 50_000
"""The most that one sitemap may hold."""

router = page_router()


@router.get("/robots.txt")
async def show_robots_file(call: Call) -> Response:
    """Forbids no page, since a crawler that may not fetch one never learns that it is not to be indexed."""
    return PlainTextResponse(f"User-agent: *\nAllow: /\n\nSitemap: {call.base_address}/sitemap.xml\n")


@router.get("/sitemap.xml")
async def show_sitemap(call: Call) -> Response:
    addresses = []
    async for path in _listed_paths(call):
        addresses.append(call.base_address + path)
        if len(addresses) == MOST_ADDRESSES:
            break
    sitemap = await call.in_thread(lambda: render("sitemap.xml", addresses=addresses))
    return CompressedResponse(sitemap, media_type="application/xml")


async def _listed_paths(call: Call) -> AsyncIterator[str]:
    """Yields the items' pages last, so that those are what a full sitemap leaves out."""
    run, public = call.service.run, as_public(call)
    yield "/"
    listed_topics = await run(public, topics.list_topics, "", MOST_ADDRESSES)
    for topic in listed_topics:
        yield f"/topics/{topic['slug']}"
    for question in await run(public, questions.list_questions, "", MOST_ADDRESSES, False):
        yield f"/questions/{question['slug']}"
    for topic in listed_topics:
        for item in await run(public, item_editing.list_items, Owner("topics", topic["slug"])):
            if item["status"] == "shown":
                yield item_path(topic["slug"], item["id"], item["name"])
