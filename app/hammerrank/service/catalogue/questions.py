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
from hammerrank.service.catalogue import deletion
from hammerrank.service.catalogue import items as item_changes
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.fields import Line, Request, Slug
from hammerrank.settings import Settings
from hammerrank.store import items, questions, topics
from hammerrank.store.database import lock_catalogue
from hammerrank.store.questions import Question, Repeat, Results, Voting, WriteIns
from hammerrank.store.topics import Topic

Names = Literal["fold-case", "exact"]

DEFAULTS = {
    "listed": False,
    "unranked": "ignore",
    "method": "ranked-pairs",
    "smoothing": 5,
    "min_votes": None,
    "voting": "public",
    "closed": False,
    "results": "public",
    "repeat": "replace",
}
ELECTION_DEFAULTS = {"unranked": "last", "results": "after-close"}


class QuestionSettings(Request):
    """A field that is left out, or null, keeps its value."""

    write_ins: WriteIns | None = None
    unranked: Unranked | None = None
    method: Method | None = None
    smoothing: float | None = Field(None, ge=MIN_SMOOTHING, le=MAX_SMOOTHING, strict=True)
    min_votes: Annotated[float, Field(ge=0, le=1e15, strict=True)] | Literal["auto"] | None = None
    voting: Voting | None = None
    closed: StrictBool | None = None
    results: Results | None = None
    repeat: Repeat | None = None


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
        read_only = ("slug", "revision", "votes")
        return (
            {name: body[name] for name in body if name not in read_only} if isinstance(body, dict) else body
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
    revision: int
    votes: int | None
    """Their total weight; null where the caller may not see the results."""


class QuestionReport(QuestionSummary):
    items: list[str]


def summary(question: Question, caller: Caller) -> QuestionSummary:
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
        "revision": question.revision,
        "votes": question.total_weight if policy.may_see_results(caller, question) else None,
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
    context: Context, caller: Caller, slug: str, changes: QuestionChanges, *, may_create: bool
) -> tuple[QuestionReport, bool]:
    """The question as it now is, and whether it is new."""
    policy.require(caller, "manage")
    with context.database.write() as connection:
        lock_catalogue(connection)
        is_new = may_create and questions.find(connection, slug) is None
        if is_new:
            create(connection, slug, changes, context.settings)
        else:
            update(connection, topics.lock_question(connection, slug), changes, context.settings)
        return _report(connection, questions.get(connection, slug), caller), is_new


def create(connection: Connection, slug: str | None, changes: QuestionChanges, settings: Settings) -> int:
    if changes.topic:
        topic = topics.lock_topic(connection, changes.topic)
        require_same_names(topic, changes.names)
    else:
        topic = topics.by_id(connection, topics.create(connection, None, changes.names == "exact"))
    item_changes.declare(connection, items.load(connection, topic), changes.items or [], settings)
    values = {
        **DEFAULTS,
        **(ELECTION_DEFAULTS if changes.voting == "invite" else {}),
        "title": slug or "",
        "write_ins": "off" if changes.items or changes.topic else "open",
        **_columns(changes),
    }
    return questions.create(connection, topic.topic_id, slug, values)


def update(connection: Connection, question: Question, changes: QuestionChanges, settings: Settings) -> None:
    if changes.topic not in (None, question.topic):
        raise Conflict(
            "topic_is_fixed", f"{question.slug!r} exists already, and a question cannot change its topic."
        )
    require_same_names(question, changes.names)
    if changed := {
        name: value for name, value in _columns(changes).items() if getattr(question, name) != value
    }:
        questions.revise(connection, question, **changed)
    item_changes.declare(connection, items.load(connection, question), changes.items or [], settings)


def require_same_names(owner: Topic | Question, names: Names | None) -> None:
    if names not in (None, names_setting(owner)):
        raise Conflict(
            "names_are_fixed", f"names is {names_setting(owner)!r} here, and can be set only at creation."
        )


def delete_question(context: Context, caller: Caller, slug: str) -> None:
    with context.database.write() as connection:
        lock_catalogue(connection)
        question = open_question(connection, caller, "manage", slug, lock=True)
        deletion.mark_deleted(connection, question)
    deletion.discard_questions(context, [question])


def _columns(changes: QuestionChanges) -> dict[str, Any]:
    columns = changes.model_dump(exclude_none=True, exclude={"topic", "items", "names"})
    return columns | {"min_votes": None} if changes.min_votes == "auto" else columns


def _report(connection: Connection, question: Question, caller: Caller) -> QuestionReport:
    return {
        **summary(question, caller),
        "items": [item.name for item in items.load(connection, question).shown],
    }
