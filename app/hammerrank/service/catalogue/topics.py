"""Topics: many questions over the same items, set up by one request that can be repeated."""

import itertools
import re
from typing import Any

from pydantic import Field, StrictBool
from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank.errors import Forbidden, InvalidInput
from hammerrank.service.access import policy, tokens
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import open_topic
from hammerrank.service.catalogue import deletion, etags
from hammerrank.service.catalogue import items as item_changes
from hammerrank.service.catalogue import questions as question_changes
from hammerrank.service.catalogue.item_details import ListedItem
from hammerrank.service.catalogue.question_settings import (
    Names,
    QuestionChanges,
    QuestionSettings,
    has_passed,
)
from hammerrank.service.catalogue.questions import DescribedQuestion
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.fields import Description, Line, Request, Slug
from hammerrank.settings import Settings
from hammerrank.store import items, questions, topics
from hammerrank.store.database import lock_catalogue
from hammerrank.store.questions import Question
from hammerrank.store.topics import Topic

MAX_QUESTIONS_AT_ONCE = 1_000


class TopicQuestion(QuestionSettings):
    slug: Slug | None = None
    """Made from the title if left out."""
    title: Line | None = None
    description: Description | None = None


class TopicChanges(Request):
    """A field that is left out keeps its value. No item or question is ever dropped."""

    title: Line | None = None
    listed: StrictBool | None = None
    names: Names | None = None
    items: list[ListedItem] = Field([])
    questions: list[Line | TopicQuestion] = Field([], max_length=MAX_QUESTIONS_AT_ONCE)
    """Each a title, or a question's settings."""
    settings: QuestionSettings = QuestionSettings()
    """Applied to all its questions, and to any added later, except where `questions` says otherwise."""


class TopicSummary(TypedDict):
    slug: str
    title: str
    listed: bool
    names: Names


class TopicReport(TopicSummary):
    items: list[str]
    settings: dict[str, Any]
    """The settings that a new question takes."""
    questions: list[DescribedQuestion]
    managed: bool


def get_topic(context: Context, caller: Caller, slug: str) -> TopicReport:
    with context.database.read() as connection:
        return report(connection, open_topic(connection, caller, "read", slug), caller)


def list_topics(context: Context, caller: Caller, after: str, limit: int) -> list[TopicSummary]:
    with context.database.read() as connection:
        return list(map(summary, topics.page(connection, after, limit, listed=not caller.is_admin)))


def save_topic(
    context: Context, caller: Caller, slug: str, changes: TopicChanges, if_match: str | None = None
) -> tuple[TopicReport, bool]:
    """Returns the topic as it now is, and whether it is new."""
    policy.require_before_lookup(caller, "manage")
    with context.database.write() as connection:
        lock_catalogue(connection)
        found = open_topic(connection, caller, "manage", slug) if topics.find(connection, slug) else None
        policy.require(caller, "manage", found)  # only the admin chooses a new slug
        require_allowed(connection, caller, found, changes)
        etags.require_match(connection, found, if_match)
        is_new = save(connection, slug, changes, context.settings)
        return report(connection, topics.get(connection, slug), caller), is_new


def require_allowed(
    connection: Connection, caller: Caller, topic: Topic | None, changes: TopicChanges
) -> None:
    question_changes.require_may_list(caller, topic, changes.listed)
    slugs = {entry.slug for entry in changes.questions if not isinstance(entry, str) and entry.slug}
    own = {question.slug for question in questions.of_topic(connection, topic.topic_id)} if topic else set()
    if not slugs <= own and not caller.is_admin:
        raise Forbidden("admin_only", "Only the admin chooses a slug. Give a new question just its title.")


def save(connection: Connection, slug: str, changes: TopicChanges, settings: Settings) -> bool:
    """Creates or changes the topic. Returns whether it is new."""
    lock_catalogue(connection)
    is_new = topics.find(connection, slug) is None
    if is_new:
        topics.create(connection, slug, changes.names == "exact")
    _update(connection, topics.lock_topic(connection, slug), changes, settings)
    return is_new


def _update(connection: Connection, topic: Topic, changes: TopicChanges, settings: Settings) -> None:
    slug = topic.slug
    question_changes.require_same_names(topic, changes.names)
    shared = changes.settings.given()
    wanted = changes.model_dump(include={"title", "listed"}, exclude_none=True)
    kept = topic.settings
    if shared.get("closed") is False and has_passed(kept.get("closes_at")):
        kept = kept | {"closes_at": None}  # as for its questions, or none could be added
    topics.change(connection, topic.topic_id, **wanted, settings=kept | shared)
    item_changes.declare(connection, topic, changes.items, settings)

    present = questions.of_topic(connection, topic.topic_id)
    inherited = question_changes.inherited_settings(connection, topic)
    entries = {question.slug: TopicQuestion() for question in present} if shared else {}
    for question_slug, entry in (entries | _by_slug(connection, slug, changes, present)).items():
        own = QuestionChanges(**shared | entry.given(), topic=slug)
        if question := questions.find(connection, question_slug):
            question_changes.update(connection, question, own, settings)
        else:
            question_changes.create(connection, question_slug, own, settings, inherited)


def delete_topic(context: Context, caller: Caller, slug: str, if_match: str | None = None) -> None:
    with context.database.write() as connection:
        lock_catalogue(connection)
        topic = open_topic(connection, caller, "manage", slug, lock=True)
        etags.require_match(connection, topic, if_match)
        deleted = questions.of_topic(connection, topic.topic_id)
        for question in deleted:
            deletion.mark_deleted(connection, question)
        topics.change(connection, topic.topic_id, slug=None)
        topics.remove_if_empty(connection, topic.topic_id)
    deletion.discard_questions(context, deleted)


def _by_slug(
    connection: Connection, topic: str, changes: TopicChanges, present: list[Question]
) -> dict[str, TopicQuestion]:
    listed = [TopicQuestion(title=given) if isinstance(given, str) else given for given in changes.questions]
    titles = {question.slug: question.title for question in present}
    titles |= {entry.slug: entry.title for entry in listed if entry.slug and entry.title}
    slug_of_title = {title: slug for slug, title in titles.items()}
    entries = {}
    for entry in listed:
        if entry.title and not entry.slug and entry.title not in slug_of_title:
            slug_of_title[entry.title] = free_slug(connection, topic, entry.title)
        if not (slug := entry.slug or slug_of_title.get(entry.title or "")):
            raise InvalidInput("invalid_request", "Give each of the questions a title or a slug.")
        if slug in entries:
            raise InvalidInput("repeated_question", f"{entry.title or slug!r} is among the questions twice.")
        entries[slug] = entry
    return entries


def free_slug(connection: Connection, topic: str, title: str) -> str:
    """Makes an unused slug. Its digest tells apart titles that differ only in signs, script or ending."""
    words = "-".join(re.findall("[a-z0-9]+", f"{topic} {title}".lower()))
    first = f"{words[:60].rstrip('-')}-{tokens.digest(topic, title)[:6]}"
    # A question that had this title may have been given another since.
    slugs = itertools.chain([first], (f"{first}-{number}" for number in itertools.count(2)))
    return next(slug for slug in slugs if questions.find(connection, slug) is None)


def summary(topic: Topic) -> TopicSummary:
    names = question_changes.names_setting(topic)
    return {"slug": topic.slug, "title": topic.title, "listed": topic.listed, "names": names}


def report(connection: Connection, topic: Topic, caller: Caller) -> TopicReport:
    own = questions.of_topic(connection, topic.topic_id)
    return {
        **summary(topic),
        "items": [item.name for item in items.load(connection, topic).shown],
        "settings": topic.settings,
        "managed": caller.manages(topic),
        "questions": question_changes.described(connection, own, caller),
    }
