"""Adding, finding, renaming and hiding items."""

from collections.abc import Iterable, Sequence
from typing import Literal

from rapidfuzz import fuzz, process
from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank.errors import Conflict, InvalidInput, LimitExceeded, NotFound
from hammerrank.names import clean_name
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import Owner
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.fields import NamedRanking, Request
from hammerrank.settings import Settings
from hammerrank.store import items as item_rows
from hammerrank.store.items import DORMANT, Item, Items, Status

NAMES_SCORED_CLOSELY = 50


class ItemChanges(Request):
    name: str | None = None
    status: Literal["shown", "hidden"] | None = None
    """`shown` also approves a write-in. A hidden item keeps its votes."""


class ItemReport(TypedDict):
    id: int
    name: str
    status: str


def distinct_names(items: Items, spellings: Iterable[str], settings: Settings) -> list[str]:
    """The cleaned names, of which no two may mean one item."""
    seen: dict[str, str] = {}
    names = []
    for spelling in spellings:
        names.append(clean_name(spelling, settings.max_name_length))
        key = items.key(names[-1])
        if key in seen:
            raise InvalidInput(
                "repeated_item", f"{seen[key]!r} and {spelling!r} are the same item. List it once."
            )
        seen[key] = spelling
    return names


class NewItems:
    """Rows for names that are not in use, to be saved together."""

    def __init__(self, items: Items, status: Status, settings: Settings) -> None:
        self._items, self._status, self._settings = items, status, settings
        self._next_id = len(items)
        self._by_key: dict[str, Item] = {}

    @property
    def rows(self) -> list[Item]:
        return list(self._by_key.values())

    def find(self, name: str) -> Item | None:
        return self._items.find(name) or self._by_key.get(self._items.key(name))

    def add(self, name: str) -> Item:
        require_room(len(self._items.active) + len(self._by_key) + 1, self._settings)
        dormant = self._items.slot(name)
        item = Item(dormant.id if dormant else self._next_id, name, self._status)
        self._by_key[self._items.key(name)] = item
        self._next_id += not dormant
        return item


def require_room(count: int, settings: Settings) -> None:
    if count > settings.max_items:
        raise LimitExceeded("too_many_items", f"That would make more than max_items, {settings.max_items:,}.")


def declare(connection: Connection, items: Items, spellings: Sequence[str], settings: Settings) -> None:
    """Add the admin's names that are new, and approve those that wait. Nothing is ever dropped."""
    require_room(len(spellings), settings)
    added = NewItems(items, "shown", settings)
    listed = [added.find(name) or added.add(name) for name in distinct_names(items, spellings, settings)]
    approved = [item._replace(status="shown") for item in listed if item.status == "pending"]
    item_rows.save(connection, items, added.rows + approved)


def unknown_item(items: Items, name: str, advice: str = "") -> InvalidInput:
    shown = [item.name for item in items.shown]
    # The better scorer takes up to 20 ms for 2,000 names, and a vote is checked under the write lock.
    if len(shown) > NAMES_SCORED_CLOSELY:
        close = process.extract(
            name, shown, scorer=fuzz.ratio, processor=str.casefold, limit=NAMES_SCORED_CLOSELY
        )
        shown = [match[0] for match in close]
    nearest = process.extractOne(name, shown, scorer=fuzz.WRatio, processor=str.casefold)
    hint = f" The nearest is {nearest[0]!r}." if nearest else ""
    return InvalidInput("unknown_item", f"{name!r} is not one of the items.{hint} {advice}".strip())


def shown_id(items: Items, spelling: str, settings: Settings) -> int:
    name = clean_name(spelling, settings.max_name_length)
    item = items.find(name)
    if item is None or item.status != "shown":
        raise unknown_item(items, name)
    return item.id


def named(places: Iterable[Sequence[int]], items: Items) -> NamedRanking:
    names = items.names
    return [names[place[0]] if len(place) == 1 else [names[item] for item in place] for place in places]


def list_items(context: Context, caller: Caller, owner: Owner) -> list[ItemReport]:
    with context.database.read() as connection:
        items = item_rows.load(connection, owner.open(connection, caller, "read"))
    return list(map(_report, items.active if caller.is_admin else items.shown))


def change_item(
    context: Context, caller: Caller, owner: Owner, item_id: int, changes: ItemChanges
) -> ItemReport:
    with context.database.write() as connection:
        items = item_rows.load(connection, owner.open(connection, caller, "manage", lock=True))
        if item_id >= len(items) or items.all[item_id].status in DORMANT:
            raise NotFound("unknown_item", f"{owner.slug!r} has no item {item_id}.")
        item = items.all[item_id]
        name = (
            item.name if changes.name is None else clean_name(changes.name, context.settings.max_name_length)
        )
        other = items.find(name)
        if other and other.id != item.id:
            raise Conflict("name_taken", f"There is already an item {other.name!r}. Choose another name.")
        item = Item(item.id, name, changes.status or item.status)
        item_rows.save(connection, items, [item])
    return _report(item)


def _report(item: Item) -> ItemReport:
    return {"id": item.id, "name": item.name, "status": item.status}
