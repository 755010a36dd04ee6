"""Keeps something that is made from raw votes up to date, by reading only the votes that changed."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

import numpy as np
from sqlalchemy import Connection

from hammerrank.engine import pair_rows
from hammerrank.engine.arrays import Bools, Ints
from hammerrank.engine.votes import Votes
from hammerrank.service.runtime import metrics
from hammerrank.service.runtime.scheduler import reserve
from hammerrank.store import bulk, imports, scans
from hammerrank.store.questions import Question
from hammerrank.store.votes import COUNTED, IDS_PER_READ, Selection

T = TypeVar("T")

MOST_CHANGES_FOLLOWED = 200_000
WORKING_BYTES_PER_VOTE = 600

Changes = Iterator[tuple[Ints, list[str]]]
"""Batches of packed columns. Beside each vote is 1 if it began to count, -1 if it ceased to, or else 0."""


@dataclass
class Position:
    """How far the votes have been read. Reading one again does no harm."""

    last_id: int = 0
    revision: int = 0
    is_counted: Bools = field(default_factory=lambda: np.zeros(0, np.bool_))
    """By vote id, as it was when last read."""

    def copy(self) -> "Position":
        return replace(self, is_counted=self.is_counted.copy())

    def unread(self, connection: Connection, question: Question) -> list[Selection] | None:
        """None if so much has changed that it is quicker to begin again."""
        changed = scans.changed_since(connection, question, self.revision, MOST_CHANGES_FOLLOWED + 1)
        if len(changed) > MOST_CHANGES_FOLLOWED:
            return None
        starts = range(self.last_id + 1, question.last_vote_id + 1, IDS_PER_READ)
        new = [Selection(id_range=range(start, start + IDS_PER_READ)) for start in starts]
        return new + [Selection(ids=ids) for ids in bulk.in_chunks(changed)]

    def changes(
        self, connection: Connection, question: Question, selections: Iterable[Selection], *names: str
    ) -> Changes:
        if (missing := question.last_vote_id + 1 - len(self.is_counted)) > 0:
            self.is_counted = np.pad(self.is_counted, (0, missing + IDS_PER_READ))
        for selection in selections:
            for ids, counted, columns in scans.read_states(connection, question, selection, *names):
                signs = counted.astype(np.int64) - self.is_counted[ids]
                self.is_counted[ids] = counted
                yield signs, columns

    def advance(self, connection: Connection, question: Question) -> None:
        """An import or a change that is under way will publish votes that lie behind the present."""
        if not imports.of_question(connection, question, "pending"):
            self.last_id = question.last_vote_id
        if question.pending_change is None:
            self.revision = question.revision


def signed_votes(question: Question, signs: Ints, rankings: str, weights: str) -> Votes:
    batch = scans.decoded(question, rankings, weights)
    return replace(batch, weights=batch.weights * signs)


def is_earlier(kept: Question, question: Question) -> bool:
    """Not so if a backup was restored, or if a merge of items has changed what the votes say."""
    return kept.revision <= question.revision and (kept.merges, kept.unit) == (question.merges, question.unit)


@dataclass(frozen=True)
class Followed(Generic[T]):
    """Never changed, so jobs share it freely."""

    question: Question
    value: T
    own: Position
    whole: Position
    """Of all the question's votes, whose changes must add up to the change in its checksum."""

    @property
    def nbytes(self) -> int:
        return self.own.is_counted.nbytes + self.whole.is_counted.nbytes


def follow(
    connection: Connection,
    question: Question,
    kept: Followed[T] | None,
    names: Sequence[str],
    add: Callable[[T | None, Changes], T],
) -> Followed[T]:
    """`add` makes a new value from the old one, if any, and the changes to the columns `names`."""
    everything = question.whole
    if kept and is_earlier(kept.question, question):
        own, whole = kept.own.copy(), kept.whole.copy()
        if (unread := own.unread(connection, question)) is not None:
            _reserve_for(question.last_vote_id - own.last_id)
            changes = whole.changes(connection, everything, unread, "ranking", "weight")
            if _add_up(kept.question, changes, question):
                value = add(kept.value, own.changes(connection, question, unread, *names))
                own.advance(connection, question)
                return Followed(question, value, own, whole)
    _reserve_for(question.last_vote_id)
    metrics.COMPUTATIONS.labels("votes").inc()
    own, whole = Position(), Position()
    value = add(None, own.changes(connection, question, [COUNTED], *names))
    if question.subset is None:
        whole = own.copy()
    else:
        deque(whole.changes(connection, everything, [COUNTED]), 0)
    own.advance(connection, question)
    return Followed(question, value, own, whole)


def _reserve_for(vote_count: int) -> None:
    reserve(WORKING_BYTES_PER_VOTE * min(vote_count, IDS_PER_READ))


def _add_up(before: Question, changes: Changes, after: Question) -> bool:
    """Not so after an erasure, which leaves no row to read."""
    checksum, weight = before.checksum, before.total_weight
    for signs, columns in changes:
        batch = signed_votes(after, signs, *columns)
        checksum += pair_rows.checksum(pair_rows.rows_for(batch))
        weight += int(batch.weights.sum())
    return (checksum % pair_rows.CHECKSUM_MODULUS, weight) == (after.checksum, after.total_weight)
