"""The items of a topic or a question."""

from functools import partial

from fastapi import Response
from typing_extensions import TypedDict

from hammerrank.analysis.topic import ItemProfile
from hammerrank.api.files import FILE_BODY, with_file
from hammerrank.http.call import Call
from hammerrank.http.routing import IfMatch, answers_in, routers, serve
from hammerrank.service.access.owners import Owner, OwnerKind
from hammerrank.service.catalogue import item_editing, picture_files
from hammerrank.service.catalogue.item_editing import ItemChanges, ItemReport, PictureSize
from hammerrank.service.runtime.fields import RowId, Slug
from hammerrank.service.voting import merging

PICTURE = "/api/{kind}/{slug}/items/{item_id}/picture"

router, admin_router = routers("Items")


class ItemList(TypedDict):
    items: list[ItemReport]


@router.get("/api/{kind}/{slug}/items")
async def list_items(call: Call, kind: OwnerKind, slug: Slug) -> ItemList:
    """Lists the items. The admin also sees those that are hidden, merged or wait for approval."""
    return {"items": await call.run(item_editing.list_items, Owner(kind, slug))}


@router.get("/api/{kind}/{slug}/items/{item_id}", response_model=ItemProfile)
async def read_item_profile(call: Call, kind: OwnerKind, slug: Slug, item_id: RowId) -> Response:
    """Where an item ranks highest and lowest, and those most and least like it. Its id survives renaming."""
    return serve(call, await call.service.topic_results.item_profile(call.caller, Owner(kind, slug), item_id))


@admin_router.patch("/api/{kind}/{slug}/items/{item_id}")
async def change_item(
    call: Call, kind: OwnerKind, slug: Slug, item_id: RowId, changes: ItemChanges, if_match: IfMatch = None
) -> ItemReport:
    """Rename, describe, hide, approve or merge an item, on all open questions sharing it. No vote is lost.

    Passing it over holds for one question alone.
    """
    if changes.is_passing_over:
        return await call.run(
            item_editing.pass_over, Owner(kind, slug), item_id, changes.passed_over, if_match
        )
    if changes.is_merge:
        return await call.run(merging.merge_item, Owner(kind, slug), item_id, changes.merge_into, if_match)
    return await call.run(item_editing.change_item, Owner(kind, slug), item_id, changes, if_match)


@router.get(PICTURE, response_class=Response, responses=answers_in(picture_files.MEDIA_TYPE))
async def read_item_picture(
    call: Call, kind: OwnerKind, slug: Slug, item_id: RowId, v: str = "", size: PictureSize = "full"
) -> Response:
    """Returns the picture. Under the path that the item gives, with `v`, a browser may keep it for a day."""
    version, picture = await call.run(item_editing.read_picture, Owner(kind, slug), item_id, size)
    headers = {"cache-control": "private, max-age=86400"} if v == version else {}
    return Response(picture, 200, headers, picture_files.MEDIA_TYPE)


@admin_router.put(PICTURE, openapi_extra=FILE_BODY)
async def upload_item_picture(
    call: Call, kind: OwnerKind, slug: Slug, item_id: RowId, if_match: IfMatch = None
) -> ItemReport:
    """The body is a JPEG, PNG, WebP or GIF file. It is stored small, and without its metadata."""
    store = partial(item_editing.set_picture, owner=Owner(kind, slug), item_id=item_id, if_match=if_match)
    return await with_file(call, store, "max_picture_bytes")


@admin_router.delete(PICTURE)
async def delete_item_picture(
    call: Call, kind: OwnerKind, slug: Slug, item_id: RowId, if_match: IfMatch = None
) -> ItemReport:
    return await call.run(item_editing.set_picture, Owner(kind, slug), item_id, None, if_match)
