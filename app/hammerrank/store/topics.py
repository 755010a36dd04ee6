"""Topics, and the lock that puts all writes to one topic's questions and items in order."""

from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection, bindparam, delete, insert, literal, select, update

from hammerrank.errors import NotFound
from hammerrank.store import journal, usage
from hammerrank.store import questions as question_rows
from hammerrank.store.questions import Question
from hammerrank.store.stamps import new_stamp
from hammerrank.store.tables import questions, topics


class Topic(NamedTuple):
    topic_id: int
    slug: str
    title: str
    listed: bool
    exact_names: bool
    items_stamp: int
    settings: dict[str, Any]
    former_names: dict[str, int]
    limited: bool
    merges: str
    creator_id: int | None


Locked = TypeVar("Locked", Topic, Question)

_LOCK = select(topics.c.id).where(topics.c.id == bindparam("topic")).with_for_update(key_share=True)


def lock(connection: Connection, topic_id: int) -> None:
    if connection.dialect.name != "sqlite":  # there, a writer holds the whole database
        connection.execute(_LOCK, {"topic": topic_id})


def lock_question(connection: Connection, slug: str) -> Question:
    if question := question_rows.find_and_lock(connection, [slug]).get(slug):
        return _note_storage(connection, question)
    raise question_rows.not_found(slug)


def lock_again(connection: Connection, question: Question) -> Question:
    """Locks a question that was read earlier and may have no slug, and returns it as it now is."""
    lock(connection, question.topic_id)
    return _note_storage(connection, question_rows.by_id(connection, question.id))


def _note_storage(connection: Connection, owner: Locked) -> Locked:
    """A topic that has quotas is measured when it is locked, and again before the commit."""
    storage = journal.of(connection).storage
    if owner.limited and owner.topic_id not in storage:
        storage[owner.topic_id] = usage.of_topic(connection, owner.topic_id)
    return owner


def limit(connection: Connection, topic_id: int) -> None:
    """Gives quotas to a topic that this transaction has created."""
    change(connection, topic_id, limited=True)
    journal.of(connection).storage[topic_id] = {}


def find(connection: Connection, slug: str) -> Topic | None:
    row = connection.execute(select(topics).where(topics.c.slug == slug)).first()
    return Topic._make(row) if row else None


def lock_topic(connection: Connection, slug: str) -> Topic:
    row = connection.execute(
        select(topics).where(topics.c.slug == slug).with_for_update(key_share=True)
    ).first()
    if row is None:
        raise _not_found(slug)
    return _note_storage(connection, Topic._make(row))


def get(connection: Connection, slug: str) -> Topic:
    if topic := find(connection, slug):
        return topic
    raise _not_found(slug)


def _not_found(slug: str) -> NotFound:
    return NotFound("unknown_topic", f"There is no topic {slug!r}. Check the link.")


def by_id(connection: Connection, topic_id: int) -> Topic:
    return Topic._make(connection.execute(select(topics).where(topics.c.id == topic_id)).one())


def find_by_id(connection: Connection, topic_id: int) -> Topic | None:
    row = connection.execute(select(topics).where(topics.c.id == topic_id)).first()
    return Topic._make(row) if row else None


def questions_of(connection: Connection, owner: Topic | Question) -> list[Question]:
    """Returns a topic's questions, or the one question that `owner` is."""
    return [owner] if isinstance(owner, Question) else question_rows.of_topic(connection, owner.topic_id)


def page(connection: Connection, after: str, limit: int, *, listed: bool) -> list[Topic]:
    statement = select(topics).where(topics.c.slug > after).order_by(topics.c.slug).limit(limit)
    if listed:
        statement = statement.where(topics.c.listed)
    return list(map(Topic._make, connection.execute(statement)))


class Creation(NamedTuple):
    creator_id: int
    kind: str
    """`topics` or `questions`."""
    slug: str
    title: str


def creations(connection: Connection) -> list[Creation]:
    """Returns the topics, and then the lone questions, that were made with creator links."""
    is_by_link = topics.c.creator_id.is_not(None)
    of_topics = select(topics.c.creator_id, literal("topics"), topics.c.slug, topics.c.title)
    of_topics = of_topics.where(is_by_link, topics.c.slug.is_not(None)).order_by(topics.c.id)
    alone = select(topics.c.creator_id, literal("questions"), questions.c.slug, questions.c.title)
    alone = alone.join_from(questions, topics).order_by(topics.c.id)
    alone = alone.where(is_by_link, topics.c.slug.is_(None), questions.c.slug.is_not(None))
    return [Creation._make(row) for statement in (of_topics, alone) for row in connection.execute(statement)]


def create(connection: Connection, slug: str | None, exact_names: bool) -> int:
    values = {"slug": slug, "title": slug or "", "listed": False, "exact_names": exact_names}
    statement = insert(topics).values(**values, items_stamp=new_stamp()).returning(topics.c.id)
    return int(connection.execute(statement).scalar_one())


def change(connection: Connection, topic_id: int, **changes: Any) -> None:
    connection.execute(update(topics).where(topics.c.id == topic_id).values(**changes))


def remove_if_empty(connection: Connection, topic_id: int) -> None:
    """Removes a topic that has no slug, once its last question is gone."""
    in_use = select(questions.c.id).where(questions.c.topic_id == topic_id).exists()
    connection.execute(delete(topics).where(topics.c.id == topic_id, topics.c.slug.is_(None), ~in_use))
