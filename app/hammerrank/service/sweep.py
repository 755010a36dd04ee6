"""Removing what is no longer wanted, in transactions short enough to let votes in between."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from sqlalchemy import Connection

from hammerrank.errors import NotFound, Unavailable
from hammerrank.service.access.identity import SESSION_LIFETIME
from hammerrank.service.runtime.context import Context
from hammerrank.store import credentials, imports, questions, receipts, topics, votes
from hammerrank.store.questions import Question
from hammerrank.store.stamps import DAY, now

RETENTION = 30 * DAY
"""Of addresses and idempotency keys."""
IMPORT_SILENCE = 10 * 60_000
PAUSE_SECONDS = 0.004  # several of a waiting SQLite writer's polls


def let_others_write() -> None:
    time.sleep(PAUSE_SECONDS)


def sweep(context: Context) -> None:
    """Safe to run on several servers at once, and to stop at any point."""
    with context.database.write() as connection:
        credentials.remove_kind(connection, "session", before=now() - SESSION_LIFETIME)
        abandoned = imports.abandon_silent(connection, now() - IMPORT_SILENCE)
    for entry in abandoned:
        discard_import(context, entry.question_id, entry.id)
    with context.database.read() as connection:
        unreachable = questions.unreachable(connection)
        unwanted = [
            question for question in unreachable if not imports.of_question(connection, question, "pending")
        ]
        addressed = [
            questions.by_id(connection, question_id)
            for question_id in votes.questions_with_addresses(connection, now() - RETENTION)
        ]
    discard_questions(context, unwanted)
    for question in addressed:
        _forget_addresses(context, question)
    _repeat(context, lambda connection: receipts.expire(connection, now() - RETENTION))


def condemn(connection: Connection, question: Question) -> None:
    """Put a question out of reach at once; its rows go later."""
    questions.revise(connection, question, slug=None)
    for entry in imports.of_question(connection, question, "pending"):
        imports.advance(connection, entry.id, "pending", status="abandoned")


def discard_questions(context: Context, condemned: Iterable[Question]) -> None:
    with suppress(Unavailable):  # they are out of reach already, and the next sweep will finish
        for question in condemned:
            _discard_votes(context, question, None)
            with context.database.write() as connection:
                topics.lock(connection, question.topic_id)
                questions.remove(connection, question)
                topics.remove_if_empty(connection, question.topic_id)


def discard_import(context: Context, question_id: int, import_id: int) -> None:
    """Only for an abandoned import. Its row goes last, since that is what hides its votes."""
    with suppress(NotFound):
        with context.database.connect() as connection:
            question = questions.by_id(connection, question_id)
        _discard_votes(context, question, import_id)
        with context.database.write() as connection:
            imports.remove(connection, import_id)


def _discard_votes(context: Context, question: Question, import_id: int | None) -> None:
    for after in range(0, question.last_vote_id, votes.IDS_PER_READ):
        with context.database.write() as connection:
            topics.lock(connection, question.topic_id)
            votes.discard_range(connection, question, after, import_id)
        let_others_write()


def _forget_addresses(context: Context, question: Question) -> None:
    def forget_some(connection: Connection) -> bool:
        topics.lock(connection, question.topic_id)
        return votes.forget_addresses(connection, question, now() - RETENTION)

    _repeat(context, forget_some)


def _repeat(context: Context, step: Callable[[Connection], bool]) -> None:
    while True:
        with context.database.write() as connection:
            if not step(connection):
                return
        let_others_write()
