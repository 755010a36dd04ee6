"""Listing items, and changing one: its name, status, description, link, picture, or whether it can win."""

from collections.abc import Sequence
from threading import Lock
from typing import BinaryIO, Literal, NamedTuple, Self

from cachetools import LRUCache, cached
from pydantic import model_validator
from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank.errors import Conflict, InvalidInput, NotFound
from hammerrank.names import clean_name
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import Owner
from hammerrank.service.catalogue import anchors, etags, item_details, picture_files
from hammerrank.service.catalogue.item_details import ItemDetails
from hammerrank.service.catalogue.items import require_may_change, require_room
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.fields import Reason, RowId
from hammerrank.store import contents, questions, topics
from hammerrank.store import items as item_rows
from hammerrank.store.items import DORMANT, Item, Items
from hammerrank.store.questions import Question
from hammerrank.store.topics import Topic

PictureSize = Literal["full", "thumbnail"]

THUMBNAIL_BYTES = 10_000_000


class ItemChanges(ItemDetails):
    name: str | None = None
    status: Literal["shown", "hidden"] | None = None
    """`shown` also approves a write-in. A hidden item keeps its votes."""
    merge_into: RowId | None = None
    """The id of the item that this one's votes are to count for. Null undoes that. It is sent alone."""
    passed_over: Reason | None = None
    """Why it cannot win this question. Null or an empty text undoes that. It is sent alone."""

    @property
    def is_passing_over(self) -> bool:
        return "passed_over" in self.model_fields_set

    @property
    def is_merge(self) -> bool:
        return "merge_into" in self.model_fields_set

    @model_validator(mode="after")
    def _require_alone(self) -> Self:
        for name in ("merge_into", "passed_over"):
            if name in self.model_fields_set and len(self.model_fields_set) > 1:
                raise ValueError(f"Send {name} in a request of its own")
        return self


class ItemReport(TypedDict):
    id: int
    name: str
    status: str
    description: str
    link: str
    picture: str | None
    """Its path on this server, which changes with the picture."""
    merged_into: int | None
    """The id of the item that it counts as."""
    passed_over: str
    """Why it cannot win this question, or empty if it can."""
    etag: str
    """The item's ETag, for `If-Match`."""


class OpenItem(NamedTuple):
    owner: Topic | Question
    items: Items
    item: Item
    stays_local: bool
    """A change to a closed question's items reaches no other question."""


def list_items(context: Context, caller: Caller, owner: Owner) -> list[ItemReport]:
    with context.database.read() as connection:
        found = owner.open(connection, caller, "read")
        items = item_rows.load(connection, found)
        return reports(connection, found, items, _visible(items, caller, found))


def _visible(items: Items, caller: Caller, owner: Topic | Question) -> list[Item]:
    return items.active if caller.manages(owner) else items.shown


def reports(
    connection: Connection, owner: Topic | Question, items: Items, listed: Sequence[Item]
) -> list[ItemReport]:
    hashes = (key for item in listed for key in (item.description_hash, item.link_hash))
    texts = contents.texts(connection, owner.topic_id, hashes)
    return [
        {
            "id": item.id,
            "name": item.name,
            "status": item.status,
            "description": texts[item.description_hash],
            "link": texts[item.link_hash],
            "picture": picture_path(owner, item),
            "merged_into": items.targets.get(item.id),
            "passed_over": etags.reason_passed_over(item, owner),
            "etag": etags.of_item(item, owner),
        }
        for item in listed
    ]


def picture_path(owner: Topic | Question, item: Item) -> str | None:
    kind = "topics" if isinstance(owner, Topic) else "questions"
    return item.picture_hash and f"/api/{kind}/{owner.slug}/items/{item.id}/picture?v={item.picture_hash}"


def open_item(
    connection: Connection, caller: Caller, owner: Owner, item_id: int, if_match: str | None, *, lock: bool
) -> OpenItem:
    """Returns the item, or raises if the caller may not change it."""
    found = owner.open(connection, caller, "manage", lock=lock)
    items = item_rows.load(connection, found)
    stays_local = isinstance(found, Question) and found.closed and item_rows.has_own(found)
    if isinstance(found, Question) and not stays_local:
        require_may_change(connection, caller, found)
    item = active_item(items, owner, item_id)
    etags.require_item_match(item, found, if_match)
    return OpenItem(found, items, item, stays_local)


def active_item(items: Items, owner: Owner, item_id: int) -> Item:
    if item_id >= len(items) or items.all[item_id].status in DORMANT:
        raise NotFound("unknown_item", f"{owner.slug!r} has no item {item_id}.")
    return items.all[item_id]


def report_after_change(connection: Connection, owner: Topic | Question, item_id: int) -> ItemReport:
    is_topic = isinstance(owner, Topic)
    owner = topics.by_id(connection, owner.topic_id) if is_topic else questions.get(connection, owner.slug)
    items = item_rows.load(connection, owner)
    return reports(connection, owner, items, [items.all[item_id]])[0]


def change_item(
    context: Context,
    caller: Caller,
    owner: Owner,
    item_id: int,
    changes: ItemChanges,
    if_match: str | None = None,
) -> ItemReport:
    with context.database.write() as connection:
        found, items, item, stays_local = open_item(connection, caller, owner, item_id, if_match, lock=True)
        if item.status == "merged" and changes.status:
            target = items.counted_as(item).name
            raise Conflict("item_is_merged", f"{item.name!r} is merged into {target!r}. Undo that first.")
        item = items.unmerged.all[item_id]
        name = (
            item.name if changes.name is None else clean_name(changes.name, context.settings.max_name_length)
        )
        # Another item's former name is free to take. A sealed write-in's name is not.
        other = (items if stays_local else items.of_topic).now_named(name)
        if other and other.id != item.id and _holds_its_name(other, stays_local):
            message = f"There is already an item {other.name!r}. Choose another name, or merge the two."
            raise Conflict("name_taken", message)
        if changes.status == "shown" and item.status != "shown":
            require_room(len(items.shown) + 1, context.settings)
        if changes.status == "shown" and isinstance(found, Topic):
            item_rows.show_in_open_questions(connection, found, item.id)
        if items.key(name) != items.key(item.name) and not stays_local:
            item_rows.add_former_name(connection, found, item.name, item.id)
        changed = changes.applied_to(item)._replace(name=name, status=changes.status or item.status)
        item_rows.save(connection, found, [changed])
        if name != item.name:
            anchors.follow_rename(connection, found.topic_id, item)
        if (changes.description, changes.link) != (None, None):
            item_details.store(connection, found, [changes.description, changes.link])
        return report_after_change(connection, found, item_id)


def pass_over(
    context: Context, caller: Caller, owner: Owner, item_id: int, reason: str | None, if_match: str | None
) -> ItemReport:
    """It changes one question and not its topic's items, so that question's organiser may do it."""
    with context.database.write() as connection:
        question = owner.open(connection, caller, "manage", lock=True)
        if not isinstance(question, Question):
            message = "An item is passed over on one question. Send this to the question, not to its topic."
            raise InvalidInput("invalid_request", message)
        item = active_item(item_rows.load(connection, question), owner, item_id)
        etags.require_item_match(item, question, if_match)
        if reason and item.status != "shown":
            raise Conflict("item_not_shown", f"{item.name!r} is {item.status}, so it cannot win as it is.")
        reasons = question.passed_over_reasons | {item_id: reason}
        stored = questions.as_passed_over({other: why for other, why in reasons.items() if why})
        if stored != question.passed_over:
            questions.revise(connection, question, passed_over=stored)
        return report_after_change(connection, question, item_id)


def _holds_its_name(item: Item, stays_local: bool) -> bool:
    if item.status == "sealed":
        return not stays_local
    return item.status not in DORMANT


def set_picture(
    context: Context,
    caller: Caller,
    owner: Owner,
    item_id: int,
    source: BinaryIO | None,
    if_match: str | None,
) -> ItemReport:
    with context.database.read() as connection:  # before the work of decoding
        open_item(connection, caller, owner, item_id, if_match, lock=False)
    picture = picture_files.encode(source.read(), context.settings) if source else None
    with context.database.write() as connection:
        found, items, _, _ = open_item(connection, caller, owner, item_id, if_match, lock=True)
        item = items.unmerged.all[item_id]._replace(picture_hash=contents.hash_of(picture))
        item_rows.save(connection, found, [item])
        item_details.store(connection, found, [picture])
        return report_after_change(connection, found, item_id)


def read_picture(
    context: Context, caller: Caller, owner: Owner, item_id: int, size: PictureSize
) -> tuple[str, bytes]:
    """Returns the picture's hash and its bytes."""
    with context.database.read() as connection:
        found = owner.open(connection, caller, "read")
        items = item_rows.load(connection, found)
        for item in _visible(items, caller, found):
            if item.id == item_id and (key := item.picture_hash):
                read = _thumbnail if size == "thumbnail" else _stored_picture
                return key, read(connection, found.topic_id, key)
    raise NotFound("unknown_picture", f"{owner.slug!r} has no picture of an item {item_id}.")


def _stored_picture(connection: Connection, topic_id: int, key: str) -> bytes:
    return contents.read(connection, topic_id, [key])[key]


@cached(LRUCache(THUMBNAIL_BYTES, len), lambda _, topic_id, key: (topic_id, key), Lock())
def _thumbnail(connection: Connection, topic_id: int, key: str) -> bytes:
    """Made once by each worker, when it is first asked for."""
    return picture_files.thumbnail(_stored_picture(connection, topic_id, key))
