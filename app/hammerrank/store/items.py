"""A topic's items, the view that each question has of them, and finding one by any of its spellings."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Literal, NamedTuple, TypeVar, cast

from cachetools import LRUCache
from sqlalchemy import Connection, bindparam, delete, select, update

from hammerrank.engine.arrays import Ints
from hammerrank.engine.ranking import name_order
from hammerrank.engine.rules import Pin
from hammerrank.names import checked_name, clean_name, name_key, single_spaced
from hammerrank.store import bulk, journal, merges, questions, tables, topics
from hammerrank.store.questions import Question
from hammerrank.store.stamps import new_stamp
from hammerrank.store.tables import items, question_items
from hammerrank.store.topics import Topic

Status = Literal["shown", "pending", "hidden", "reserved", "withdrawn", "sealed", "absent", "merged"]
"""`absent` and `merged` are never stored: they are how a question sees an item."""
Origin = Literal["list", "write-in"]

DORMANT = ("reserved", "withdrawn", "sealed", "absent")
"""To users these do not exist. An unfinished import reserves ids, and an undone one withdraws its items.
A write-in of a question whose results are not public is sealed for all but that question. An item that
the topic has can be absent from a closed question or an election."""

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
        self.is_snapshot = False
        """Whether they are a closed question's, on which the topic's statuses have no bearing."""
        self.unmerged = self
        """The same items with the statuses that are stored. Save only items from here."""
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
        merged.unmerged, merged.targets, merged.is_snapshot = self, targets, self.is_snapshot
        return merged

    def passed_over(self, question: Question) -> dict[int, str]:
        """The reasons, by the id of each shown item that cannot win the question."""
        return {
            item: why
            for item, why in question.passed_over_reasons.items()
            if self.all[item].status == "shown"
        }

    def pin(self, question: Question) -> Pin | None:
        """The question's anchor, on the item that its name counts as."""
        anchor = question.given_anchor
        if anchor and (item := self.find(single_spaced(anchor["item"]))):
            return Pin(self.counted_as(item).id, anchor["elo"])
        return None

    def counted_as(self, item: Item) -> Item:
        return self.all[self.targets.get(item.id, item.id)]

    def key(self, name: str) -> str:
        return name_key(name, self.exact_names)

    def name_for(self, spelling: str, max_length: int) -> str:
        """Returns the spelling as a cleaned name, unless a stored item is spelt that way."""
        name = checked_name(spelling, max_length)
        return name if self.find(name) else clean_name(name, max_length)

    def find(self, name: str) -> Item | None:
        """Returns the item that has this cleaned name, or had it."""
        return self._by_key.get(self.key(name))

    def now_named(self, name: str) -> Item | None:
        """Returns the row that holds this cleaned name, even a dormant one."""
        return self._by_present_key.get(self.key(name))

    @cached_property
    def _by_key(self) -> dict[str, Item]:
        former = ((key, self.all[item_id]) for key, item_id in self.former_names.items())
        return {key: item for key, item in former if item.status not in DORMANT} | self._keyed(self.active)

    @cached_property
    def _by_present_key(self) -> dict[str, Item]:
        sealed = [item for item in self.all if item.status == "sealed"]
        return self._keyed(self.all) | self._keyed(sealed) | self._keyed(self.active)

    def _keyed(self, rows: Sequence[Item]) -> dict[str, Item]:
        """Returns the rows by their names' keys. A stored spelling wins over a cleaned one."""
        cleaned = {self.key(single_spaced(item.name)): item for item in rows}
        return cleaned | {self.key(item.name): item for item in rows}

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
_SELECT_OWN = select(question_items.c.question_id, *(question_items.c[name] for name in _OWN_FIELDS)).where(
    question_items.c.question_id.in_(bindparam("questions", expanding=True))
)
_REPLACED = ", ".join(f"{name} = excluded.{name}" for name in ("name", *tables.ITEM_HASHES))
# An item that waits for review in an election stays shown on the other questions.
_OVERWRITE = (
    f"ON CONFLICT (topic_id, id) DO UPDATE SET {_REPLACED}, origin = excluded.origin, status = "
    "CASE WHEN excluded.status = 'pending' AND items.status = 'shown' THEN 'shown' ELSE excluded.status END"
)
_KEEP = "ON CONFLICT (topic_id, id) DO NOTHING"
_OVERWRITE_OWN = f"ON CONFLICT (question_id, id) DO UPDATE SET {_REPLACED}, status = excluded.status"

_loaded: LRUCache[object, tuple[int, Items | None]] = LRUCache(
    MOST_CACHED_ITEMS, getsizeof=lambda entry: min(len(entry[1] or ()) + 10, MOST_CACHED_ITEMS)
)
"""Each topic's and question's latest items, with their stamp. None where a question's are its topic's."""
Loaded = TypeVar("Loaded", bound=Items | None)
_loaded_lock = threading.Lock()


def has_own(question: Question) -> bool:
    """Whether it lacks the items that other questions add to its topic."""
    return question.topic is not None and (question.closed or question.keeps_own_items)


def load(connection: Connection, owner: Topic | Question) -> Items:
    """Returns the owner's items. `owner` must have been read in this snapshot, or under the write's lock."""
    shared = _cached(owner.topic_id, owner.items_stamp, lambda: _of_topic(connection, owner))
    key, seen = (owner.topic_id, 0), shared
    if isinstance(owner, Question) and owner.topic is not None:
        key = owner.topic_id, owner.id
        seen = _cached(key, owner.items_stamp, lambda: _unless_shared(connection, owner, shared)) or shared
    if not owner.merges:
        return seen
    return _cached((*key, owner.merges), owner.items_stamp, lambda: seen.with_merges(owner.merges))


def load_many(connection: Connection, topic_id: int, own: Collection[Question]) -> dict[int, Items]:
    """The items of each of these questions of the topic, by the question's id and with no merges."""
    topic = topics.by_id(connection, topic_id)
    return _of_questions(connection, own, load(connection, topic).unmerged)


def _cached(key: object, stamp: int, read: Callable[[], Loaded]) -> Loaded:
    with _loaded_lock:
        found = _loaded.get(key)
    if found is None or found[0] != stamp:
        found = stamp, read()
        with _loaded_lock:
            _loaded[key] = found
    return cast(Loaded, found[1])


def _of_topic(connection: Connection, owner: Topic | Question) -> Items:
    rows = sorted(map(Item._make, connection.execute(_SELECT, {"topic": owner.topic_id}).all()))
    return Items(owner.exact_names, rows, None, topics.by_id(connection, owner.topic_id).former_names)


def _unless_shared(connection: Connection, question: Question, shared: Items) -> Items | None:
    view = _of_questions(connection, [question], shared)[question.id]
    return None if view is shared else view


def _of_questions(connection: Connection, own: Collection[Question], shared: Items) -> dict[int, Items]:
    """Questions that see the same items get the same object."""
    stored = defaultdict(list)
    for ids in bulk.in_chunks([question.id for question in own]):
        for question_id, *row in connection.execute(_SELECT_OWN, {"questions": ids}).all():
            stored[question_id].append(tuple(row))
    views: dict[object, Items] = {}
    found = {}
    for question in own:
        key = has_own(question), question.closed, frozenset(stored[question.id])
        if key not in views:
            rows = [Item(**dict(zip(_OWN_FIELDS, row, strict=True))) for row in stored[question.id]]
            views[key] = _view(question, {item.id: item for item in rows}, shared)
        found[question.id] = views[key]
    return found


def _view(question: Question, own: Mapping[int, Item], shared: Items) -> Items:
    if not own and not has_own(question):
        return shared
    is_snapshot = question.closed and has_own(question)

    def seen(item: Item) -> Item:
        kept = own.get(item.id)
        if is_snapshot:
            return kept._replace(origin=item.origin) if kept else item._replace(status="absent")
        if item.origin == "list" or item.status in ("reserved", "withdrawn"):
            return item
        if kept is None or kept.status in DORMANT:
            return item._replace(status="absent") if has_own(question) else item
        return item if item.status == "hidden" else item._replace(status=kept.status)

    rows = list(map(seen, shared.all))
    if rows == shared.all and not is_snapshot:
        return shared
    view = Items(shared.exact_names, rows, shared, shared.former_names)
    view.is_snapshot = is_snapshot
    return view


def _note(connection: Connection, topic_id: int, reached: Collection[Question]) -> None:
    """Puts these questions' items in the journal, before the first write that could change them."""
    noted = journal.of(connection)
    wanted = [noted.as_it_was(one) for one in reached if one.has_votes and one.id not in noted.items]
    if wanted and noted.notes_items:
        views = load_many(connection, topic_id, wanted)
        noted.items |= {question.id: (question, views[question.id]) for question in wanted}


def _note_topic(connection: Connection, topic_id: int) -> None:
    noted = journal.of(connection)
    if noted.notes_items and topic_id not in noted.topics_noted:
        noted.topics_noted.add(topic_id)
        _note(connection, topic_id, questions.open_with_votes(connection, topic_id))


def save(connection: Connection, owner: Topic | Question, changed: Sequence[Item]) -> None:
    """Add or overwrite these items. A change to a closed question's items reaches no other question."""
    if not changed:
        return
    question = owner if isinstance(owner, Question) else None
    if question:
        _note(connection, owner.topic_id, [question])
    is_local = question is not None and question.closed and has_own(question)
    if not is_local:
        _note_topic(connection, owner.topic_id)
    shared = changed
    if question and question.topic is not None:
        shared = _as_topic_sees(connection, question, changed)
        save_own(connection, question, _own_rows(connection, question, changed, shared))
    columns = bulk.columns_of(Item._fields, shared)
    bulk.insert_columns(
        connection, items, columns, {"topic_id": owner.topic_id}, _KEEP if is_local else _OVERWRITE
    )
    revise(connection, owner)


def _as_topic_sees(connection: Connection, question: Question, changed: Sequence[Item]) -> Sequence[Item]:
    """A write-in tells how someone voted, so the topic gets none from a question whose results are hidden."""
    if question.results == "public" and not question.closed:
        return changed
    known = load(connection, topics.by_id(connection, question.topic_id)).unmerged.all

    def seen(item: Item) -> Item:
        status = known[item.id].status if item.id < len(known) else "absent"
        if item.origin == "list" or item.status in DORMANT:
            return item
        if status in DORMANT:
            return item._replace(status="sealed")
        return item._replace(status="pending") if (status, item.status) == ("pending", "shown") else item

    return list(map(seen, changed))


def _own_rows(
    connection: Connection, question: Question, changed: Sequence[Item], shared: Sequence[Item]
) -> Sequence[Item]:
    """A question that follows its topic needs rows only for the items in which it has ever differed."""
    if has_own(question):
        return changed
    stored = set(
        connection.scalars(select(question_items.c.id).where(question_items.c.question_id == question.id))
    )
    return [own for own, other in zip(changed, shared, strict=True) if own != other or own.id in stored]


def add_former_name(connection: Connection, owner: Topic | Question, name: str, item_id: int) -> None:
    """The name goes on meaning that item, unless another is given it. Follow this with `save`."""
    known = topics.by_id(connection, owner.topic_id).former_names
    topics.change(
        connection, owner.topic_id, former_names=known | {name_key(name, owner.exact_names): item_id}
    )


def save_own(connection: Connection, question: Question, changed: Sequence[Item]) -> None:
    _note(connection, question.topic_id, [question])
    columns = bulk.columns_of(_OWN_FIELDS, list(map(attrgetter(*_OWN_FIELDS), changed)))
    bulk.insert_columns(connection, question_items, columns, {"question_id": question.id}, _OVERWRITE_OWN)


def replace_own(connection: Connection, question: Question, kept: Sequence[Item]) -> None:
    _note(connection, question.topic_id, [question])
    connection.execute(delete(question_items).where(question_items.c.question_id == question.id))
    save_own(connection, question, kept)
    topics.change(connection, question.topic_id, items_stamp=new_stamp())


def show_in_open_questions(connection: Connection, topic: Topic, item_id: int) -> None:
    """Shows the item in those where it is a write-in of their own that waits or was rejected."""
    _note_topic(connection, topic.topic_id)
    is_open = (tables.questions.c.topic_id == topic.topic_id, ~tables.questions.c.closed)
    waiting = (question_items.c.id == item_id, question_items.c.status.in_(["pending", "hidden"]))
    among = question_items.c.question_id.in_(select(tables.questions.c.id).where(*is_open))
    connection.execute(update(question_items).where(among, *waiting).values(status="shown"))


def revise(connection: Connection, owner: Topic | Question) -> None:
    """Gives a new revision to every question that a change to the owner's items reaches."""
    topics.change(connection, owner.topic_id, items_stamp=new_stamp())
    questions.revise_topic(connection, owner.topic_id, also=owner.id if isinstance(owner, Question) else None)
