"""Creating a question or a topic with an organiser link of its own, and finding those that a caller has."""

import re
import secrets
import unicodedata
from typing import NamedTuple

from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank.errors import Outdated
from hammerrank.service.access import credentials, policy, retries, tokens
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import Owner, open_topic
from hammerrank.service.audit import freeze
from hammerrank.service.catalogue import questions as question_changes
from hammerrank.service.catalogue import topics as topic_changes
from hammerrank.service.catalogue.question_settings import QuestionChanges
from hammerrank.service.catalogue.questions import QuestionReport, QuestionSummary
from hammerrank.service.catalogue.topics import TopicChanges, TopicReport, TopicSummary
from hammerrank.service.runtime.context import Context
from hammerrank.store import items, questions, topics
from hammerrank.store.credentials import Scope, find_any, find_by_id
from hammerrank.store.database import lock_catalogue
from hammerrank.store.questions import Question
from hammerrank.store.topics import Creation, Topic

SLUG_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
RANDOM_LETTERS = 16  # 79 bits


class NewQuestion(QuestionReport):
    organiser_token: str


class NewTopic(TopicReport):
    organiser_token: str


class Organised(TypedDict):
    topics: list[TopicSummary]
    questions: list[QuestionSummary]
    may_create: bool


class Rights(NamedTuple):
    """What an organiser's pages need to know to offer the right controls."""

    own_link: int | None
    """The id of the caller's link for just this topic or question."""
    manages_topic: bool
    topic_title: str
    creator: str | None
    """For the admin, whose creator link made it or its topic."""
    has_votes: bool
    is_final: bool
    """Whether it, or one of its questions, can never reopen."""
    is_frozen: bool
    """Whether it, or one of its questions, is a secret election that has had a ballot."""
    may_add_items: bool
    """False while a new item would reach a frozen election, as for `fixed_items`."""
    fixed_items: set[int]
    """The ids of the items that cannot be hidden, shown or merged from here, being candidates."""
    fixed_names: set[int]
    """The ids of the items that cannot be renamed from here."""


def create_question(
    context: Context, caller: Caller, changes: QuestionChanges, retry_key: str | None
) -> NewQuestion:
    """Creates a question and its organiser link. In a topic, it needs that topic's organiser."""
    question_changes.require_may_list(caller, None, changes.listed)
    slug = _fresh_slug(changes.title)
    with context.database.write() as connection:
        lock_catalogue(connection)
        if changes.topic:
            open_topic(connection, caller, "manage", changes.topic)
        else:
            policy.require_creating(caller, context.settings)
        (token,) = retries.new_tokens(context, caller, retry_key, "organiser", "question", changes)
        if earlier := _created_before(connection, token):
            slug = earlier
        else:
            question_changes.create(connection, slug, changes, context.settings)
            if not changes.topic:
                _note_creator(connection, caller, questions.get(connection, slug).topic_id)
            _add_first_link(connection, questions.get(connection, slug), token)
        report = question_changes.report(connection, questions.get(connection, slug), caller)
        return {**report, "managed": True, "organiser_token": token}


def create_topic(context: Context, caller: Caller, changes: TopicChanges, retry_key: str | None) -> NewTopic:
    policy.require_creating(caller, context.settings)
    slug = _fresh_slug(changes.title)
    with context.database.write() as connection:
        lock_catalogue(connection)
        topic_changes.require_allowed(connection, caller, None, changes)
        (token,) = retries.new_tokens(context, caller, retry_key, "organiser", "topic", changes)
        if earlier := _created_before(connection, token):
            slug = earlier
        else:
            _note_creator(connection, caller, topics.create(connection, slug, changes.names == "exact"))
            topic_changes.save(connection, slug, changes, context.settings)
            _add_first_link(connection, topics.get(connection, slug), token)
        report = topic_changes.report(connection, topics.get(connection, slug), caller)
        return {**report, "managed": True, "organiser_token": token}


def organised(context: Context, caller: Caller) -> Organised:
    """Returns what the caller's links open, newest first."""
    scopes = [link.scope for link in reversed(caller.links)]
    with context.database.read() as connection:
        own_topics = [topics.by_id(connection, scope.topic_id) for scope in scopes if scope.topic_id]
        own_questions = [
            questions.by_id(connection, scope.question_id) for scope in scopes if scope.question_id
        ]
    return {
        "topics": list({one.slug: topic_changes.summary(one) for one in own_topics if one.slug}.values()),
        "questions": list(
            {one.slug: question_changes.summary(one, caller) for one in own_questions if one.slug}.values()
        ),
        "may_create": policy.may_create(caller, context.settings),
    }


def creations(context: Context, caller: Caller) -> list[Creation]:
    policy.require(caller, "manage")
    with context.database.read() as connection:
        return topics.creations(connection)


def require_may_create(context: Context, caller: Caller) -> None:
    policy.require_creating(caller, context.settings)


def require_may_choose_slug(context: Context, caller: Caller) -> None:
    policy.require(caller, "manage")


def rights(context: Context, caller: Caller, owner: Owner) -> Rights:
    with context.database.read() as connection:
        found = owner.open(connection, caller, "manage")
        topic = topics.by_id(connection, found.topic_id)
        own = topics.questions_of(connection, found)
        reached = _frozen_within_reach(connection, found)
        views = items.load_many(connection, found.topic_id, reached)
        write_ins = freeze.sealed_write_ins(connection, found) if isinstance(found, Question) else ()
        creator = find_by_id(connection, topic.creator_id) if topic.creator_id and caller.is_admin else None
    theirs = {item for view in set(views.values()) for item in view.active}
    return Rights(
        own_link=next((link.id for link in reversed(caller.links) if link.scope == Scope.of(found)), None),
        manages_topic=caller.manages(topic),
        topic_title=topic.title,
        creator=creator.label if creator else None,
        has_votes=any(one.has_votes for one in own),
        is_final=any(one.is_frozen and one.closed for one in own),
        is_frozen=any(one.is_frozen for one in own),
        may_add_items=not reached,
        fixed_items={item.id for item in theirs if not freeze.is_write_in(item, write_ins)},
        fixed_names={item.id for item in theirs},
    )


def _frozen_within_reach(connection: Connection, owner: Topic | Question) -> list[Question]:
    """The frozen elections that a change to the owner's items would reach."""
    if isinstance(owner, Question) and owner.closed:
        return [owner] if owner.is_frozen else []
    return [one for one in questions.open_with_votes(connection, owner.topic_id) if one.secret]


def _note_creator(connection: Connection, caller: Caller, topic_id: int) -> None:
    """A stranger's topic gets quotas. Any other remembers the creator link, if one made it."""
    creator_links = [link for link in caller.links if link.kind == "creator"]
    if not policy.is_known_creator(caller):
        topics.limit(connection, topic_id)
    elif creator_links and not caller.is_admin:
        topics.change(connection, topic_id, creator_id=creator_links[-1].id)


def _add_first_link(connection: Connection, owner: Topic | Question, token: str) -> None:
    credentials.add(connection, "organiser", owner, [token], ["The first organiser"])


def _created_before(connection: Connection, token: str) -> str | None:
    """The slug of what an earlier try of the same request made."""
    token_hash = tokens.digest(token)
    link = find_any(connection, [token_hash]).get(token_hash)
    if link is None:
        return None
    if link.topic_id:
        slug = topics.by_id(connection, link.topic_id).slug
    else:
        assert link.question_id
        slug = questions.by_id(connection, link.question_id).slug
    if not slug:
        raise Outdated("deleted_since", "What this request created has since been deleted.")
    return slug


def _fresh_slug(title: str | None) -> str:
    ascii_title = unicodedata.normalize("NFKD", title or "").encode("ascii", "ignore").decode()
    words = "-".join(re.findall("[a-z0-9]+", ascii_title.lower()))[:30].rstrip("-")
    letters = "".join(secrets.choice(SLUG_LETTERS) for _ in range(RANDOM_LETTERS))
    return f"{words}-{letters}" if words else letters
