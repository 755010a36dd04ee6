"""The log of every act that bears on a question's result since its first vote. It names no voter."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from typing import Annotated

from pydantic import StringConstraints, TypeAdapter, ValidationError
from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank.errors import InvalidInput
from hammerrank.formats.phrases import count_of
from hammerrank.service.access import quotas
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import open_question
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.fields import ONE_LINE_PATTERN, Identifier, describe_faults
from hammerrank.store import items, log, questions
from hammerrank.store.items import DORMANT, Items
from hammerrank.store.log import Entry
from hammerrank.store.questions import Question
from hammerrank.store.stamps import DAY, now
from hammerrank.store.tables import ITEM_HASHES
from hammerrank.store.topics import Topic
from hammerrank.times import as_milliseconds, as_time

NAMES_IN_AN_ENTRY = 50


class LogEntry(TypedDict):
    at: datetime
    kind: Identifier
    """`settings`, `closed`, `reopened`, `items`, `votes`, `import`, `moderation` or `invites`."""
    words: Annotated[str, StringConstraints(pattern=ONE_LINE_PATTERN)]


def read_log(context: Context, caller: Caller, slug: str) -> list[LogEntry]:
    with context.database.read() as connection:
        return entries_of(connection, open_question(connection, caller, "log", slug))


def entries_of(connection: Connection, question: Question) -> list[LogEntry]:
    return [
        {
            "at": as_time(at),
            "kind": kind,
            "words": f"{words} {count_of(votes, 'vote')} that day." if votes else words,
        }
        for at, kind, words, votes in log.of_question(connection, question)
    ]


def record(connection: Connection, owner: Topic | Question, kind: str, *sentences: str) -> None:
    """On the question, or on each of the topic's that is open."""
    own = [owner] if isinstance(owner, Question) else questions.of_topic(connection, owner.topic_id)
    for question in own:
        if sentences and question.has_votes and (question is owner or not question.closed):
            log.add(connection, question, [Entry(now(), kind, words) for words in sentences])
            is_limited = question.limited and kind != "closed"
            if is_limited and len(log.of_question(connection, question)) > quotas.MOST_LOG_ENTRIES:
                raise quotas.exceeded(quotas.MOST_LOG_ENTRIES, "changes")


def restore(connection: Connection, question: Question, archived: object) -> None:
    try:
        entries = TypeAdapter(list[LogEntry]).validate_python(archived)
    except ValidationError as error:
        raise InvalidInput("invalid_file", f"In the file's log, {describe_faults(error.errors())}") from None
    log.add(
        connection,
        question,
        [Entry(as_milliseconds(one["at"]), one["kind"], one["words"]) for one in entries],
    )


def record_votes(
    connection: Connection, question: Question, by_source: Mapping[str, int], verb: str = "added"
) -> None:
    """Votes that nobody cast in person, added up by day."""
    for source, votes in by_source.items():
        who = f"The application with key {source[4:]}" if source.startswith("key:") else f"The {source}"
        who = "The demo's generator" if source == "generated" else who
        log.add(
            connection,
            question,
            [Entry(now(), "votes", f"{who} {verb}", votes)],
            f"{source} {verb} {now() // DAY}",
        )


@contextmanager
def item_changes(connection: Connection, topic_id: int) -> Iterator[None]:
    """Records how the block changes the items that each of the topic's questions shows."""

    def views() -> dict[int, tuple[Question, Items]]:
        own = (question for question in questions.of_topic(connection, topic_id) if question.has_votes)
        return {question.id: (question, items.load(connection, question)) for question in own}

    before = views()
    yield
    describe = cache(_describe_items)  # most questions share one view
    for question_id, (question, after) in (views() if before else {}).items():
        if question_id in before:
            record(connection, question, "items", *describe(before[question_id][1], after))


def _describe_items(before: Items, after: Items) -> Sequence[str]:
    old, new = ({item.id: item.name for item in view.shown} for view in (before, after))
    renamed = [(old[item], name) for item, name in new.items() if old.get(item, name) != name]
    return [
        *_listed("Added to the items:", (name for item, name in new.items() if item not in old)),
        *(f"“{was}” was renamed “{name}”." for was, name in renamed),
        *_describe_details(before, after),
        *_listed("Taken out of the items:", (name for item, name in old.items() if item not in new)),
    ]


def _describe_details(before: Items, after: Items) -> Iterator[str]:
    known = [
        item for item in after.shown if item.id < len(before) and before.all[item.id].status not in DORMANT
    ]
    for field in ITEM_HASHES:
        changed = (item.name for item in known if getattr(item, field) != getattr(before.all[item.id], field))
        yield from _listed(f"A change was made to the {field.removesuffix('_hash')} of", changed)


def _listed(opening: str, names: Iterable[str]) -> list[str]:
    quoted = [f"“{name}”" for name in names]
    starts = range(0, len(quoted), NAMES_IN_AN_ENTRY)
    return [f"{opening} {', '.join(quoted[start : start + NAMES_IN_AN_ENTRY])}." for start in starts]
