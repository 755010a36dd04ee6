"""Creating, changing, reading and deleting questions."""

from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool, model_validator
from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank.engine.methods import Method
from hammerrank.engine.rules import MAX_SMOOTHING, MIN_SMOOTHING, Unranked
from hammerrank.errors import Conflict
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import open_question
from hammerrank.service.catalogue import deletion, etags
from hammerrank.service.catalogue import items as item_changes
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.fields import Line, Request, Slug
from hammerrank.settings import Settings
from hammerrank.store import items, questions, topics
from hammerrank.store.database import lock_catalogue
from hammerrank.store.questions import Question, Repeat, Results, Voting, WriteIns
from hammerrank.store.topics import Topic

Names = Literal["fold-case", "exact"]

DEFAULTS: dict[str, Any] = {
    "listed": False,
    "unranked": "ignore",
    "method": "ranked-pairs",
    "smoothing": 5,
    "min_votes": "auto",
    "per_network": "auto",
    "voting": "public",
    "closed": False,
    "results": "public",
    "repeat": "replace",
}
ELECTION_DEFAULTS = {"unranked": "last", "results": "after-close"}
READ_ONLY = ("slug", "revision", "votes", "held")


class QuestionSettings(Request):
    """A field that is left out keeps its value. So does a null, except in `per_network`."""

    write_ins: WriteIns | None = None
    unranked: Unranked | None = None
    method: Method | None = None
    smoothing: float | None = Field(None, ge=MIN_SMOOTHING, le=MAX_SMOOTHING, strict=True)
    min_votes: Annotated[float, Field(ge=0, le=1e15, strict=True)] | Literal["auto"] | None = None
    voting: Voting | None = None
    closed: StrictBool | None = None
    results: Results | None = None
    repeat: Repeat | None = None
    per_network: Annotated[int, Field(ge=1, le=10**9, strict=True)] | Literal["auto"] | None = None
    """How many votes from one address count before further ones are held. Null is no limit."""

    def given(self) -> dict[str, Any]:
        no_limit = "per_network" in self.model_fields_set and self.per_network is None
        return self.model_dump(exclude_none=True) | ({"per_network": None} if no_limit else {})


class QuestionChanges(QuestionSettings):
    title: Line | None = None
    topic: Slug | None = None
    """Only at creation."""
    items: list[str] | None = None
    """Added to those it has."""
    names: Names | None = None
    """Only at creation."""
    listed: StrictBool | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_a_question_as_it_was_read(cls, body: Any) -> Any:
        return (
            {name: body[name] for name in body if name not in READ_ONLY} if isinstance(body, dict) else body
        )


class QuestionSummary(TypedDict):
    slug: str
    title: str
    topic: str | None
    listed: bool
    names: Names
    write_ins: WriteIns
    unranked: Unranked
    method: Method
    smoothing: float
    min_votes: float | Literal["auto"]
    voting: Voting
    closed: bool
    results: Results
    repeat: Repeat
    per_network: int | Literal["auto"] | None
    revision: int | None
    votes: int | float | None
    """Their total weight."""
    held: int | None
    """This, `votes` and `revision` are null where the caller may not see the results."""


class QuestionReport(QuestionSummary):
    items: list[str]


def summary(question: Question, caller: Caller) -> QuestionSummary:
    is_shown = policy.may_see_results(caller, question)
    return {
        "slug": question.slug,
        "title": question.title,
        "topic": question.topic,
        "listed": question.listed,
        "names": names_setting(question),
        "write_ins": question.write_ins,
        "unranked": question.unranked,
        "method": question.method,
        "smoothing": question.smoothing,
        "min_votes": "auto" if question.min_votes is None else question.min_votes,
        "voting": question.voting,
        "closed": question.closed,
        "results": question.results,
        "repeat": question.repeat,
        "per_network": "auto" if question.per_network is None else question.per_network or None,
        "revision": question.revision if is_shown else None,
        "votes": question.weight if is_shown else None,
        "held": question.held_votes if is_shown else None,
    }


def names_setting(owner: Topic | Question) -> Names:
    return "exact" if owner.exact_names else "fold-case"


def get_question(context: Context, caller: Caller, slug: str) -> QuestionReport:
    with context.database.read() as connection:
        return _report(connection, open_question(connection, caller, "read", slug), caller)


def list_questions(
    context: Context, caller: Caller, after: str, limit: int, alone: bool
) -> list[QuestionSummary]:
    with context.database.connect() as connection:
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
    """The question as it now is, and whether it is new."""
    policy.require(caller, "manage")
    with context.database.write() as connection:
        lock_catalogue(connection)
        is_new = may_create and questions.find(connection, slug) is None
        question = None if is_new else topics.lock_question(connection, slug)
        etags.require_match(connection, question, if_match)
        if question:
            update(connection, question, changes, context.settings)
        else:
            create(connection, slug, changes, context.settings)
        return _report(connection, questions.get(connection, slug), caller), is_new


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
    own = changes.given()
    inherited = inherited_settings(connection, topic) if inherited is None else inherited
    if changes.voting == "invite" and inherited.get("voting") != "invite":
        inherited = {name: value for name, value in inherited.items() if value != DEFAULTS.get(name)}
    values = {
        **DEFAULTS,
        **(ELECTION_DEFAULTS if (inherited | own).get("voting") == "invite" else {}),
        "title": slug or "",
        "write_ins": "off" if changes.items or changes.topic else "open",
        **inherited,
        **own,
    }
    question = questions.by_id(
        connection, questions.create(connection, topic.topic_id, slug, _columns(values))
    )
    if question.closed:
        _keep_items(connection, question._replace(closed=False), question)
    return question.id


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
        name: value for name, value in _columns(changes.given()).items() if getattr(question, name) != value
    }
    # Items are added while it is open: after reopening, or before closing.
    if changes.items and not question.closed:
        item_changes.declare(connection, question, changes.items, settings)
        question = questions.by_id(connection, question.id)
    if changed:
        questions.revise(connection, question, **changed)
        _keep_items(connection, question, question._replace(**changed))
    if changes.items and question.closed:
        item_changes.declare(connection, questions.by_id(connection, question.id), changes.items, settings)


def _keep_items(connection: Connection, before: Question, after: Question) -> None:
    """A question of a topic keeps the items that it closes with, and an election only its own write-ins."""
    stays = before.closed == after.closed and (after.closed or before.is_election == after.is_election)
    if before.topic is None or stays:
        return
    kept = items.load(connection, before).active if items.has_own(after) else []
    if not after.closed:
        kept = [item for item in kept if item.origin == "write-in"]
    if kept and not after.closed and not before.is_election:
        named = item_changes.named_by_votes(connection, before)
        kept = [item for item in kept if item.id in named]
    items.replace_own(connection, after, kept)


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


def _columns(given: dict[str, Any]) -> dict[str, Any]:
    columns = {name: value for name, value in given.items() if name not in ("topic", "items", "names")}
    if columns.get("per_network", "auto") is None:
        columns["per_network"] = 0
    return columns | {name: None for name in ("min_votes", "per_network") if columns.get(name) == "auto"}


def _report(connection: Connection, question: Question, caller: Caller) -> QuestionReport:
    return {
        **summary(question, caller),
        "items": [item.name for item in items.load(connection, question).shown],
    }
