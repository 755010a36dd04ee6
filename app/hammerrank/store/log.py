"""What has been done to a question that bears on its result."""

import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, select

from hammerrank.store import bulk
from hammerrank.store.questions import Question
from hammerrank.store.tables import log_entries

_ADD_UP = "ON CONFLICT (question_id, entry_key) DO UPDATE SET votes = log_entries.votes + excluded.votes"


class Entry(NamedTuple):
    at: int
    kind: str
    words: str
    votes: int = 0
    """How many it is about, where that is added up as they come."""


def add(connection: Connection, question: Question, entries: Sequence[Entry], key: str | None = None) -> None:
    """An entry with the key of an earlier one adds its votes to that."""
    first = f"{time.time_ns()}{secrets.token_hex(4)}"  # orders the entries of one millisecond
    rows = [(key or f"{first}{number:09}", *entry) for number, entry in enumerate(entries)]
    columns = bulk.columns_of(["entry_key", *Entry._fields], rows)
    bulk.insert_columns(connection, log_entries, columns, {"question_id": question.id}, _ADD_UP)


def of_question(connection: Connection, question: Question) -> list[Entry]:
    """Oldest first."""
    statement = select(*(log_entries.c[name] for name in Entry._fields)).where(
        log_entries.c.question_id == question.id
    )
    return list(
        map(Entry._make, connection.execute(statement.order_by(log_entries.c.at, log_entries.c.entry_key)))
    )
