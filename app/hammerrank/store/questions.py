"""Questions: their settings, and the revision that every write raises."""

import json
from collections.abc import Collection, Mapping
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    ARRAY,
    Connection,
    Executable,
    FromClause,
    Select,
    Text,
    any_,
    bindparam,
    case,
    delete,
    insert,
    select,
    text,
    update,
)

from hammerrank.analysis.ranking import Anchor
from hammerrank.engine.methods import Method
from hammerrank.engine.methods.chances import Smoothing
from hammerrank.engine.purposes import PURPOSES, Purpose
from hammerrank.engine.rules import Rules, Unranked
from hammerrank.engine.weights import Weight, amount
from hammerrank.errors import NotFound
from hammerrank.store import bulk, journal
from hammerrank.store.stamps import new_stamp, now
from hammerrank.store.tables import HAS_DEADLINE, questions, topics

WriteIns = Literal["off", "open", "review"]
Voting = Literal["public", "invite", "key"]
Results = Literal["public", "after-close", "admin"]
Repeat = Literal["replace", "add"]

AUTO_SMOOTHING = 0.0
"""How `smoothing: auto` is stored. No question can have this number."""


class Question(NamedTuple):
    id: int
    topic_id: int
    slug: str
    title: str
    listed: bool
    write_ins: WriteIns
    unranked: Unranked
    method: Method
    smoothing: float
    min_votes: float | None
    voting: Voting
    closed: bool
    results: Results
    repeat: Repeat
    created_at: int
    revision: int
    stamp: int
    last_vote_id: int
    total_weight: int
    checksum: int
    per_network: int | None
    """None for `auto`, and 0 for no limit."""
    held_votes: int
    pending_change: int | None
    change_seen_at: int
    unit: int
    """`total_weight`, and the weights that the store hands out, are in `1 / unit`."""
    opens_at: int | None
    closes_at: int | None
    secret: bool
    publish_ballots: bool
    has_sealed_votes: bool
    description_hash: str | None
    ballot_size: int | None
    merges: str
    published_tag: str | None
    """The one tag by which the public may narrow the results."""
    voter_questions: str | None
    purpose: Purpose
    winners: int
    proportional: bool
    passed_over: str | None
    anchor: str | None
    ballots_per_judge: int | None
    topic: str | None
    exact_names: bool
    items_stamp: int
    limited: bool

    def rules(self, method: Method | None = None) -> Rules:
        min_votes: float | Literal["auto"] = "auto" if self.min_votes is None else self.min_votes
        smoothing: Smoothing = "auto" if self.smoothing == AUTO_SMOOTHING else self.smoothing
        return Rules(
            method or self.method, self.unranked, smoothing, min_votes, self.winners, self.proportional
        )

    @property
    def passed_over_reasons(self) -> dict[int, str]:
        """By the id of each item that cannot win."""
        return {int(item): reason for item, reason in json.loads(self.passed_over or "{}").items()}

    @property
    def given_anchor(self) -> Anchor | None:
        return json.loads(self.anchor) if self.anchor else None

    @property
    def weight(self) -> Weight:
        """The total weight of the votes that count."""
        return amount(self.total_weight, self.unit)

    @property
    def is_overdue(self) -> bool:
        """Whether its deadline has passed, and nobody has closed it yet."""
        return self.closes_at is not None and not self.closed and self.closes_at <= now()

    @property
    def has_votes(self) -> bool:
        return self.last_vote_id > 0 or self.has_sealed_votes

    @property
    def is_frozen(self) -> bool:
        """Whether it is a secret election that has had a ballot, so that nobody may change its count."""
        return self.secret and self.has_votes

    @property
    def keeps_own_items(self) -> bool:
        return keeps_own_items(self.purpose, self.unranked, self.voting)


def as_passed_over(reasons: Mapping[int, str]) -> str | None:
    """The stored form of `Question.passed_over_reasons`."""
    return json.dumps(dict(reasons), sort_keys=True) if reasons else None


def keeps_own_items(purpose: Purpose, unranked: Unranked, voting: Voting) -> bool:
    """Whether the write-ins of its topic's other questions stay off a question with these settings.

    They would be last in votes that never saw them, or come from people who may not vote there.
    """
    return PURPOSES[purpose].has_candidates or unranked == "last" or voting == "invite"


def _with_topic(topic: FromClause) -> Select[*tuple[Any, ...]]:
    listed = case((topic.c.slug.is_(None), questions.c.listed), else_=topic.c.listed).label("listed")
    own = (listed if column.name == "listed" else column for column in questions.c)
    return select(*own, topic.c.slug, topic.c.exact_names, topic.c.items_stamp, topic.c.limited).join_from(
        questions, topic
    )


def _locking(skip_locked: bool) -> Executable:
    """Builds PostgreSQL's locking read. It locks topics in id order, against deadlock; then the questions,
    since only a row that is locked is read again after a wait."""
    named = questions.c.slug == any_(bindparam("slugs", type_=ARRAY(Text)))
    theirs = select(topics).where(topics.c.id.in_(select(questions.c.topic_id).where(named).correlate(None)))
    locked = theirs.order_by(topics.c.id).with_for_update(key_share=True, skip_locked=skip_locked).subquery()
    return (
        _with_topic(locked)
        .where(named)
        .with_for_update(key_share=True, of=questions, skip_locked=skip_locked)
    )


_ALL = _with_topic(topics)
_LOCK_OR_WAIT = _locking(skip_locked=False)
_LOCK_OR_SKIP = _locking(skip_locked=True)
_REACHABLE = _ALL.where(questions.c.slug.is_not(None))
_OVERDUE = _REACHABLE.where(text(HAS_DEADLINE), questions.c.closes_at <= bindparam("now"))
_BY_ID = _ALL.where(questions.c.id == bindparam("id"))
_BY_SLUG = _ALL.where(questions.c.slug == bindparam("slug"))
_BY_SLUGS = _ALL.where(questions.c.slug.in_(bindparam("slugs", expanding=True)))
_OF_TOPIC = _REACHABLE.where(questions.c.topic_id == bindparam("topic")).order_by(questions.c.id)
_OPEN_WITH_VOTES = _OF_TOPIC.where(
    ~questions.c.closed, (questions.c.last_vote_id > 0) | questions.c.has_sealed_votes
)


def _fetch(connection: Connection, statement: Executable, **parameters: Any) -> list[Question]:
    return [Question._make(row) for row in connection.execute(statement, parameters).all()]


def not_found(slug: str) -> NotFound:
    return NotFound("unknown_question", f"There is no question {slug!r}. Check the link.")


def find(connection: Connection, slug: str) -> Question | None:
    return next(iter(_fetch(connection, _BY_SLUG, slug=slug)), None)


def find_many(connection: Connection, slugs: Collection[str]) -> dict[str, Question]:
    if len(slugs) == 1:  # a list makes SQLAlchemy rewrite the statement
        found = _fetch(connection, _BY_SLUG, slug=next(iter(slugs)))
    else:
        found = _fetch(connection, _BY_SLUGS, slugs=list(slugs))
    return {question.slug: question for question in found}


def find_and_lock(
    connection: Connection, slugs: Collection[str], *, wait: bool = True
) -> dict[str, Question]:
    """Returns these questions as they stand once no other writer can change them or their topics.

    Without `wait`, those that another writer holds are left out.
    """
    if connection.dialect.name == "sqlite":  # there, a writer holds the whole database
        return find_many(connection, slugs)
    statement = _LOCK_OR_WAIT if wait else _LOCK_OR_SKIP
    return {question.slug: question for question in _fetch(connection, statement, slugs=list(slugs))}


def get(connection: Connection, slug: str) -> Question:
    if question := find(connection, slug):
        return question
    raise not_found(slug)


def by_id(connection: Connection, question_id: int) -> Question:
    if found := _fetch(connection, _BY_ID, id=question_id):
        return found[0]
    raise NotFound("unknown_question", "The question has just been deleted.")


def of_topic(connection: Connection, topic_id: int) -> list[Question]:
    return _fetch(connection, _OF_TOPIC, topic=topic_id)


def open_with_votes(connection: Connection, topic_id: int) -> list[Question]:
    return _fetch(connection, _OPEN_WITH_VOTES, topic=topic_id)


def values_in_topic(connection: Connection, topic_id: int, column: str) -> set[Any]:
    own = (questions.c.topic_id == topic_id, questions.c.slug.is_not(None))
    return set(connection.scalars(select(questions.c[column]).where(*own).distinct()))


def page(
    connection: Connection,
    after: str = "",
    limit: int | None = None,
    *,
    listed: bool = False,
    alone: bool = False,
) -> list[Question]:
    """Returns questions in slug order. `listed` keeps only listed ones, `alone` those outside any topic."""
    statement = _ALL.where(questions.c.slug > after).order_by(questions.c.slug).limit(limit)
    if listed:
        statement = statement.where(_ALL.selected_columns.listed)
    if alone:
        statement = statement.where(topics.c.slug.is_(None))
    return _fetch(connection, statement)


def overdue(connection: Connection) -> list[Question]:
    return _fetch(connection, _OVERDUE, now=now())


def unreachable(connection: Connection) -> list[Question]:
    return _fetch(connection, _ALL.where(questions.c.slug.is_(None)))


def create(connection: Connection, topic_id: int, slug: str | None, settings: Mapping[str, Any]) -> Question:
    counters = {"revision": 0, "last_vote_id": 0, "total_weight": 0, "checksum": 0}
    values = {"topic_id": topic_id, "slug": slug, "created_at": now(), "stamp": new_stamp()}
    statement = insert(questions).values(**values, **counters, **settings).returning(questions.c.id)
    created = by_id(connection, connection.execute(statement).scalar_one())
    journal.of(connection).note_revision(created._replace(slug=""), {"slug": slug})
    return created


def revise(connection: Connection, question: Question, **changes: Any) -> None:
    """Make these changes as the revision after the one that `question` was read at."""
    journal.of(connection).note_revision(question, changes)
    values = {"revision": question.revision + 1, "stamp": new_stamp(), **changes}
    bulk.update_row(connection, questions, question.id, values)


def revise_topic(connection: Connection, topic_id: int, also: int | None = None) -> None:
    """Revises the topic's open questions, and the one with the id `also`. Closed ones do not follow it."""
    statement = update(questions).values(revision=questions.c.revision + 1, stamp=new_stamp())
    connection.execute(
        statement.where(questions.c.topic_id == topic_id, ~questions.c.closed | (questions.c.id == also))
    )


def reserve_vote_ids(connection: Connection, question: Question, count: int) -> int:
    """Reserves `count` ids for votes that no reader sees yet, and returns the first."""
    bulk.update_row(connection, questions, question.id, {"last_vote_id": question.last_vote_id + count})
    return question.last_vote_id + 1


def remove(connection: Connection, question: Question) -> None:
    connection.execute(delete(questions).where(questions.c.id == question.id))
