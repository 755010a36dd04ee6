"""The items of a topic or a question."""

from fastapi import Response
from typing_extensions import TypedDict

from hammerrank.http.call import Call
from hammerrank.http.routing import IfMatch, routers, serve
from hammerrank.reports.topic import ItemProfile
from hammerrank.service.access.owners import Owner, OwnerKind
from hammerrank.service.catalogue import items
from hammerrank.service.catalogue.items import ItemChanges, ItemReport
from hammerrank.service.runtime.fields import RowId, Slug

router, admin_router = routers("Items")


class ItemList(TypedDict):
    items: list[ItemReport]


@router.get("/api/{kind}/{slug}/items")
async def list_items(call: Call, kind: OwnerKind, slug: Slug) -> ItemList:
    """The admin also sees those that are hidden or wait for approval."""
    return {"items": await call.run(items.list_items, Owner(kind, slug))}


@router.get("/api/{kind}/{slug}/items/{item_id}", response_model=ItemProfile)
async def read_item_profile(call: Call, kind: OwnerKind, slug: Slug, item_id: RowId) -> Response:
    """Where it ranks highest and lowest, and the items most and least like it. Its id survives renaming."""
    return serve(call, await call.service.topic_results.item_profile(call.caller, Owner(kind, slug), item_id))


@admin_router.patch("/api/{kind}/{slug}/items/{item_id}")
async def change_item(
    call: Call, kind: OwnerKind, slug: Slug, item_id: RowId, changes: ItemChanges, if_match: IfMatch = None
) -> ItemReport:
    """Rename, hide, show or approve it, on every question that shares it. No vote is lost."""
    return await call.run(items.change_item, Owner(kind, slug), item_id, changes, if_match)
