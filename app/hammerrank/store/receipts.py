"""The first answer to each idempotency key, stored in the transaction of the vote it answers."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, select

from hammerrank.store import bulk
from hammerrank.store.questions import Question
from hammerrank.store.stamps import now
from hammerrank.store.tables import receipts


class Receipt(NamedTuple):
    key_hash: str
    body_hash: str
    answer: str


_FIND = select(*(receipts.c[name] for name in Receipt._fields)).where(
    receipts.c.key_hash.in_(bindparam("keys", expanding=True))
)


def _prefix(question: Question) -> str:
    """A deleted question's receipts stay until swept, and must not answer for a new one of its slug."""
    return f"{question.id}:"


def find(connection: Connection, question: Question, key_hashes: Sequence[str]) -> dict[str, Receipt]:
    prefix = _prefix(question)
    found = (
        Receipt(key.removeprefix(prefix), *rest)
        for chunk in bulk.in_chunks([prefix + key for key in key_hashes])
        for key, *rest in connection.execute(_FIND, {"keys": chunk}).all()
    )
    return {receipt.key_hash: receipt for receipt in found}


def insert(connection: Connection, question: Question, rows: Sequence[Receipt]) -> None:
    stored = [(_prefix(question) + key, body_hash, answer) for key, body_hash, answer in rows]
    bulk.insert_columns(
        connection,
        receipts,
        bulk.columns_of(Receipt._fields, stored),
        {"question_id": question.id, "created_at": now()},
    )


def expire(connection: Connection, before: int) -> bool:
    """Delete some receipts older than `before`. True if there may be more."""
    old = (
        select(receipts.c.key_hash).where(receipts.c.created_at < before).limit(bulk.PARAMETERS_PER_STATEMENT)
    )
    return connection.execute(delete(receipts).where(receipts.c.key_hash.in_(old))).rowcount > 0
