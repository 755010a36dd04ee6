"""A topic's items, the view that each question has of them, and finding one by any of its spellings."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Literal, NamedTuple

from cachetools import LRUCache
from sqlalchemy import Connection, bindparam, delete, select, update

from hammerrank.engine.arrays import Ints
from hammerrank.engine.ranking import name_order
from hammerrank.names import checked_name, clean_name, name_key, single_spaced
from hammerrank.store import bulk, merges, questions, tables, topics
from hammerrank.store.questions import Question
from hammerrank.store.stamps import new_stamp
from hammerrank.store.tables import items, question_items
from hammerrank.store.topics import Topic

Status = Literal["shown", "pending", "hidden", "reserved", "withdrawn", "absent", "merged"]
"""`absent` and `merged` are never stored: they are how a question sees an item."""
Origin = Literal["list", "write-in"]

DORMANT = ("reserved", "withdrawn", "absent")
"""To users these do not exist. An unfinished import reserves ids, an undone one withdraws its items, and
an item that the topic has can be absent from a closed question or an election."""

MOST_CACHED_ITEMS = 100_000


class Item(NamedTuple):
    id: int
    name: str
    status: Status
    origin: Origin = "list"
    """An item that an import added is a write-in too."""
    description_hash: str | None = None
    link_hash: str | None = None
    picture_hash: str | None = None


class Items:
    """One state of a topic's or a question's items, by id. Never changed, so threads share it freely."""

    def __init__(
        self,
        exact_names: bool,
        rows: Sequence[Item],
        of_topic: "Items | None" = None,
        former_names: Mapping[str, int] | None = None,
    ) -> None:
        self.exact_names = exact_names
        self.all = rows
        self.of_topic = self if of_topic is None else of_topic
        self.former_names = former_names or {}
        self.unmerged = self
        """With the statuses that are stored. Save only items from here."""
        self.targets: Mapping[int, int] = {}
        """Each merged item, and the one that it counts as."""
        self.names = [item.name for item in rows]
        self.active = [item for item in rows if item.status not in DORMANT]
        self.shown = [item for item in rows if item.status == "shown"]
        self.pending = {item.name for item in rows if item.status == "pending"}
        self.ids = {item.name: item.id for item in self.active}

    def __len__(self) -> int:
        return len(self.all)

    def with_merges(self, stored: str) -> "Items":
        targets = merges.targets(stored)
        rows = [item._replace(status="merged") if item.id in targets else item for item in self.all]
        merged = Items(self.exact_names, rows, self.of_topic, self.former_names)
        merged.unmerged, merged.targets = self, targets
        return merged

    def counted_as(self, item: Item) -> Item:
        return self.all[self.targets.get(item.id, item.id)]

    def key(self, name: str) -> str:
        return name_key(name, self.exact_names)

    def name_for(self, spelling: str, max_length: int) -> str:
        """Cleaned, unless it is how a stored item is spelt."""
        name = checked_name(spelling, max_length)
        return name if self.find(name) else clean_name(name, max_length)

    def slot(self, name: str) -> Item | None:
        """The row that holds this cleaned name, even a dormant one."""
        return self._by_key.get(self.key(name))

    def find(self, name: str) -> Item | None:
        item = self.slot(name)
        return item if item and item.status not in DORMANT else None

    @cached_property
    def _by_key(self) -> dict[str, Item]:
        # The last one wins: a stored spelling over a cleaned one, over a former name, over a dormant item.
        found = {self.key(item.name): item for item in self.all if item.status in DORMANT}
        former = ((key, self.all[item_id]) for key, item_id in self.former_names.items())
        found |= {key: item for key, item in former if item.status not in DORMANT}
        found |= {self.key(single_spaced(item.name)): item for item in self.active}
        return found | {self.key(item.name): item for item in self.active}

    @cached_property
    def has_details(self) -> bool:
        return any(item.description_hash or item.link_hash or item.picture_hash for item in self.shown)

    @cached_property
    def by_name(self) -> Ints:
        """The ids of the shown items, in name order."""
        order = name_order(self.names)
        return order[[self.all[item].status == "shown" for item in order]]


_SELECT = select(*(items.c[name] for name in Item._fields)).where(items.c.topic_id == bindparam("topic"))
_OWN_FIELDS = [name for name in Item._fields if name != "origin"]
_SELECT_OWN = select(*(question_items.c[name] for name in _OWN_FIELDS)).where(
    question_items.c.question_id == bindparam("question")
)
_REPLACED = ", ".join(f"{name} = excluded.{name}" for name in ("name", *tables.ITEM_HASHES))
# An item that waits for review in an election stays shown on the other questions.
_OVERWRITE = (
    f"ON CONFLICT (topic_id, id) DO UPDATE SET {_REPLACED}, origin = excluded.origin, status = "
    "CASE WHEN excluded.status = 'pending' AND items.status = 'shown' THEN 'shown' ELSE excluded.status END"
)
_OVERWRITE_OWN = f"ON CONFLICT (question_id, id) DO UPDATE SET {_REPLACED}, status = excluded.status"

_loaded: LRUCache[object, tuple[int, Items]] = LRUCache(
    MOST_CACHED_ITEMS, getsizeof=lambda entry: min(len(entry[1]) + 10, MOST_CACHED_ITEMS)
)
"""Each topic's and question's latest items, with their stamp."""
_loaded_lock = threading.Lock()


def has_own(question: Question) -> bool:
    """Whether its items can differ from its topic's."""
    return question.topic is not None and (question.closed or question.is_election)


def load(connection: Connection, owner: Topic | Question) -> Items:
    """`owner` must have been read in this snapshot, or under this transaction's lock."""
    shared = _cached(owner.topic_id, owner.items_stamp, lambda: _of_topic(connection, owner))
    key, seen = (owner.topic_id, 0), shared
    if isinstance(owner, Question) and has_own(owner):
        key = owner.topic_id, owner.id
        seen = _cached(key, owner.items_stamp, lambda: _of_question(connection, owner, shared))
    if not owner.merges:
        return seen
    return _cached((*key, owner.merges), owner.items_stamp, lambda: seen.with_merges(owner.merges))


def _cached(key: object, stamp: int, read: Callable[[], Items]) -> Items:
    with _loaded_lock:
        found = _loaded.get(key)
    if found is None or found[0] != stamp:
        found = stamp, read()
        with _loaded_lock:
            _loaded[key] = found
    return found[1]


def _of_topic(connection: Connection, owner: Topic | Question) -> Items:
    rows = sorted(map(Item._make, connection.execute(_SELECT, {"topic": owner.topic_id}).all()))
    return Items(owner.exact_names, rows, None, topics.by_id(connection, owner.topic_id).former_names)


def _of_question(connection: Connection, question: Question, shared: Items) -> Items:
    stored = connection.execute(_SELECT_OWN, {"question": question.id}).all()
    own = {row.id: Item(**row._mapping) for row in stored}

    def seen(item: Item) -> Item:
        kept = own.get(item.id) or item._replace(status="absent")
        if question.closed:
            return kept._replace(origin=item.origin)
        status = kept.status
        if item.origin == "list" or item.status in DORMANT:
            return item
        is_held_back = status in DORMANT or (status == "pending" and item.status == "shown")
        return item._replace(status=status) if is_held_back else item

    rows = list(map(seen, shared.all))
    return shared if rows == shared.all else Items(shared.exact_names, rows, shared, shared.former_names)


def save(connection: Connection, owner: Topic | Question, changed: Sequence[Item]) -> None:
    """Add or overwrite these items. A change to a closed question's items reaches no other question."""
    if not changed:
        return
    question = owner if isinstance(owner, Question) else None
    if not (question and question.closed and has_own(question)):
        columns = bulk.columns_of(Item._fields, changed)
        bulk.insert_columns(connection, items, columns, {"topic_id": owner.topic_id}, _OVERWRITE)
    if question and has_own(question):
        save_own(connection, question, changed)
    revise(connection, owner)


def add_former_name(connection: Connection, owner: Topic | Question, name: str, item_id: int) -> None:
    """The name goes on meaning that item, unless another is given it. Follow this with `save`."""
    known = topics.by_id(connection, owner.topic_id).former_names
    topics.change(
        connection, owner.topic_id, former_names=known | {name_key(name, owner.exact_names): item_id}
    )


def save_own(connection: Connection, question: Question, changed: Sequence[Item]) -> None:
    columns = bulk.columns_of(_OWN_FIELDS, list(map(attrgetter(*_OWN_FIELDS), changed)))
    bulk.insert_columns(connection, question_items, columns, {"question_id": question.id}, _OVERWRITE_OWN)


def replace_own(connection: Connection, question: Question, kept: Sequence[Item]) -> None:
    connection.execute(delete(question_items).where(question_items.c.question_id == question.id))
    save_own(connection, question, kept)
    topics.change(connection, question.topic_id, items_stamp=new_stamp())


def approve_in_elections(connection: Connection, topic: Topic, item_id: int) -> None:
    is_open = (tables.questions.c.topic_id == topic.topic_id, ~tables.questions.c.closed)
    waiting = (question_items.c.id == item_id, question_items.c.status == "pending")
    among = question_items.c.question_id.in_(select(tables.questions.c.id).where(*is_open))
    connection.execute(update(question_items).where(among, *waiting).values(status="shown"))


def revise(connection: Connection, owner: Topic | Question) -> None:
    """After any change to items: a new revision of every question that it reaches."""
    topics.change(connection, owner.topic_id, items_stamp=new_stamp())
    questions.revise_topic(connection, owner.topic_id, also=owner.id if isinstance(owner, Question) else None)
