"""Creating, changing, reading and deleting questions."""

from collections.abc import Sequence
from typing import Any, Literal, cast

from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank.analysis.ranking import Anchor
from hammerrank.engine.methods import Method
from hammerrank.engine.purposes import Purpose
from hammerrank.engine.rules import Unranked
from hammerrank.errors import Conflict
from hammerrank.service.access import invite_tags, policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import open_question, open_topic
from hammerrank.service.audit import storage
from hammerrank.service.catalogue import anchors, deletion, etags, item_details, question_settings
from hammerrank.service.catalogue import items as item_changes
from hammerrank.service.catalogue.closing import apply_changes, keep_items
from hammerrank.service.catalogue.question_settings import Names, QuestionChanges
from hammerrank.service.catalogue.voter_questions import VoterQuestionReport
from hammerrank.service.runtime.context import Context
from hammerrank.settings import Settings
from hammerrank.store import contents, items, merges, questions, topics
from hammerrank.store.database import lock_catalogue
from hammerrank.store.questions import Question, Repeat, Results, Voting, WriteIns
from hammerrank.store.stamps import now
from hammerrank.store.topics import Topic

OPENNESS = ("off", "review", "open")
"""The values of `write_ins`, from the strictest."""


class QuestionSummary(TypedDict):
    slug: str
    title: str
    topic: str | None
    listed: bool
    names: Names
    purpose: Purpose
    winners: int
    proportional: bool
    write_ins: WriteIns
    unranked: Unranked
    method: Method
    smoothing: float | Literal["auto"]
    min_votes: float | Literal["auto"]
    voting: Voting
    closed: bool
    results: Results
    repeat: Repeat
    per_network: int | Literal["auto"] | None
    opens_at: str | None
    closes_at: str | None
    secret: bool
    publish_ballots: bool
    ballot_size: int | None
    ballots_per_judge: int | None
    anchor: Anchor | None
    voter_questions: list[VoterQuestionReport]
    published_tag: str | None
    revision: int | None
    votes: int | float | None
    """Their total weight."""
    held: int | None
    """This, `votes` and `revision` are null where the caller may not see the results."""
    managed: bool
    """Whether the caller is its organiser or the admin."""


class DescribedQuestion(QuestionSummary):
    description: str


class QuestionReport(DescribedQuestion):
    items: list[str]


def summary(question: Question, caller: Caller) -> QuestionSummary:
    is_shown = policy.may_see_results(caller, question)
    shown = {
        "slug": question.slug,
        "title": question.title,
        "topic": question.topic,
        "listed": question.listed,
        "names": names_setting(question),
        **question_settings.as_given(question),
        "closed": question.closed or question.is_overdue,
        "revision": question.revision if is_shown else None,
        "votes": question.weight if is_shown else None,
        "held": question.held_votes if is_shown else None,
        "managed": caller.manages(question),
    }
    return cast(QuestionSummary, shown)


def names_setting(owner: Topic | Question) -> Names:
    return "exact" if owner.exact_names else "fold-case"


def get_question(context: Context, caller: Caller, slug: str) -> QuestionReport:
    with context.database.read() as connection:
        return report(connection, open_question(connection, caller, "read", slug), caller)


def list_questions(
    context: Context, caller: Caller, after: str, limit: int, alone: bool
) -> list[QuestionSummary]:
    with context.database.read() as connection:
        found = questions.page(connection, after, limit, listed=not caller.is_admin, alone=alone)
    return [summary(question, caller) for question in found]


def save_question(
    context: Context,
    caller: Caller,
    slug: str,
    changes: QuestionChanges,
    *,
    may_create: bool,
    if_match: str | None = None,
) -> tuple[QuestionReport, bool]:
    """Returns the question as it now is, and whether it is new."""
    policy.require_before_lookup(caller, "manage")
    with context.database.write() as connection:
        lock_catalogue(connection)
        is_new = may_create and questions.find(connection, slug) is None
        question = None if is_new else open_question(connection, caller, "manage", slug, lock=True)
        policy.require(caller, "manage", question)  # only the admin chooses a new slug
        require_may_list(caller, question, changes.listed)
        etags.require_match(connection, question, if_match)
        if question:
            update(
                connection, question, _within_rights(connection, caller, question, changes), context.settings
            )
        else:
            if changes.topic:
                open_topic(connection, caller, "manage", changes.topic)
            create(connection, slug, changes, context.settings)
        return report(connection, questions.get(connection, slug), caller), is_new


def _within_rights(
    connection: Connection, caller: Caller, question: Question, changes: QuestionChanges
) -> QuestionChanges:
    """Refuses what would change a topic's items, unless the caller is that topic's organiser."""
    if question.topic is None:
        return changes
    # Write-ins reach the topic's other questions, so letting them in needs the same right as adding items.
    if OPENNESS.index(changes.write_ins or "off") > OPENNESS.index(question.write_ins):
        item_changes.require_may_change(connection, caller, question)
    if not changes.items or item_changes.may_change(connection, caller, question):
        return changes
    shown = {item.name for item in items.load(connection, question).shown}
    if not all(isinstance(name, str) and name in shown for name in changes.items):
        item_changes.require_may_change(connection, caller, question)
    return changes.model_copy(update={"items": None})  # it is being saved as it was read


def require_may_list(caller: Caller, owner: Topic | Question | None, listed: bool | None) -> None:
    """The front page is the admin's."""
    if listed and not (owner and owner.listed):
        policy.require(caller, "manage")


def create(
    connection: Connection,
    slug: str | None,
    changes: QuestionChanges,
    settings: Settings,
    inherited: dict[str, Any] | None = None,
) -> int:
    if changes.topic:
        topic = topics.lock_topic(connection, changes.topic)
        require_same_names(topic, changes.names)
    else:
        topic = topics.by_id(connection, topics.create(connection, None, changes.names == "exact"))
    return create_in(connection, topic, slug, changes, settings, inherited)


def create_in(
    connection: Connection,
    topic: Topic,
    slug: str | None,
    changes: QuestionChanges,
    settings: Settings,
    inherited: dict[str, Any] | None,
) -> int:
    """`inherited` is for questions that are created together, which take nothing from each other."""
    item_changes.declare(connection, topic, changes.items or [], settings)
    inherited = inherited_settings(connection, topic) if inherited is None else inherited
    values = {"title": slug or "", **question_settings.initial_values(changes, inherited)}
    question = questions.create(connection, topic.topic_id, slug, question_settings.as_columns(values))
    question_settings.require_consistent(question)
    invite_tags.require_none_if_secret(connection, question)
    if slug and changes.anchor:  # an import has no slug yet, and its items are still to come
        anchors.require_known(connection, question)
    question_settings.require_future_deadline(question, bool(slug and changes.closes_at))
    storage.require_room(connection)  # now, or a stranger could create a thousand before being refused
    if changes.description:
        item_details.store(connection, topic, [changes.description])
    if topic.merges:
        question = _take_merges(connection, topic, question)
    if question.closed:
        keep_items(connection, question._replace(closed=False), question)
    return question.id


def _take_merges(connection: Connection, topic: Topic, question: Question) -> Question:
    """Gives a new question the topic's merges between items that it has."""
    has = {item.id for item in items.load(connection, question._replace(closed=False)).active}
    taken = {item: target for item, target in merges.decode(topic.merges).items() if {item, target} <= has}
    questions.revise(connection, question, merges=merges.encode(taken))
    return questions.by_id(connection, question.id)


def inherited_settings(connection: Connection, topic: Topic) -> dict[str, Any]:
    """The topic's settings. If all its questions restrict voting or results alike, a new one does too."""
    inherited = dict(topic.settings)
    for name in ("voting", "results"):
        values = questions.values_in_topic(connection, topic.topic_id, name)
        if len(values) == 1 and values != {"public"} and inherited.get(name, "public") == "public":
            inherited[name] = values.pop()
    return inherited


def update(connection: Connection, question: Question, changes: QuestionChanges, settings: Settings) -> None:
    if changes.topic not in (None, question.topic):
        raise Conflict(
            "topic_is_fixed", f"{question.slug!r} exists already, and a question cannot change its topic."
        )
    require_same_names(question, changes.names)
    changed = {
        name: value
        for name, value in question_settings.as_columns(changes.given()).items()
        if getattr(question, name) != value
    }
    reopens = changed.get("closed") is False
    deadline = changed.get("closes_at", question.closes_at)
    if reopens and deadline is not None and deadline <= now():
        changed["closes_at"] = None  # or it would close again at once
    # Items are added while it is open: after reopening, or before closing.
    if changes.items and not question.closed:
        item_changes.declare(connection, question, changes.items, settings)
        question = questions.by_id(connection, question.id)
    if changed:
        apply_changes(connection, question, changed, settings)
    if "description_hash" in changed:
        item_details.store(connection, question, [changes.description])
    if changes.items and question.closed:
        item_changes.declare(connection, questions.by_id(connection, question.id), changes.items, settings)
    if "anchor" in changed:
        anchors.require_known(connection, questions.by_id(connection, question.id))


def require_same_names(owner: Topic | Question, names: Names | None) -> None:
    if names not in (None, names_setting(owner)):
        raise Conflict(
            "names_are_fixed", f"names is {names_setting(owner)!r} here, and can be set only at creation."
        )


def delete_question(context: Context, caller: Caller, slug: str, if_match: str | None = None) -> None:
    with context.database.write() as connection:
        lock_catalogue(connection)
        question = open_question(connection, caller, "manage", slug, lock=True)
        etags.require_match(connection, question, if_match)
        deletion.mark_deleted(connection, question)
    deletion.discard_questions(context, [question])


def described(connection: Connection, own: Sequence[Question], caller: Caller) -> list[DescribedQuestion]:
    """Returns the summaries of these questions, which must be of one topic, with their descriptions."""
    texts = contents.texts(connection, own[0].topic_id, (one.description_hash for one in own)) if own else {}
    return [{**summary(one, caller), "description": texts[one.description_hash]} for one in own]


def report(connection: Connection, question: Question, caller: Caller) -> QuestionReport:
    return {
        **described(connection, [question], caller)[0],
        "items": [item.name for item in items.load(connection, question).shown],
    }
