"""A question's counts in memory, brought up to date from the pair rows that changed."""

from dataclasses import dataclass

from sqlalchemy import Connection

from hammerrank.engine import pair_rows
from hammerrank.engine.counts import Counts
from hammerrank.service.results.cache import Cache, Entry, key_for
from hammerrank.store import items, pairs, questions
from hammerrank.store.database import Database
from hammerrank.store.items import Items
from hammerrank.store.questions import Question


@dataclass(frozen=True)
class Tally:
    """One snapshot of a question. Never changed, so threads share it freely."""

    question: Question
    items: Items
    counts: Counts
    checksum: int
    """Of `counts`. It differs from the question's only if the rows were damaged."""

    @property
    def size(self) -> int:
        return 2 * self.counts.wins.nbytes


class Tallies:
    def __init__(self, database: Database, cache: Cache) -> None:
        self._database, self._cache = database, cache

    def as_new_as(self, question: Question) -> Tally:
        kept = self._kept(question)
        if kept and kept.question.is_as_new_as(question):
            return kept
        with self._database.read() as connection:
            return self.read(connection, question)

    def read(self, connection: Connection, question: Question) -> Tally:
        """As this connection's snapshot has it."""
        kept = self._kept(question)
        current = questions.by_id(connection, question.id)
        if current.slug != question.slug:
            raise questions.not_found(question.slug)
        known = items.load(connection, current)
        counts = _caught_up(connection, kept, current, len(known)) if kept else None
        checksum = current.checksum
        if counts is None:
            counts, rows = Counts.empty(len(known)), pairs.changed_since(connection, current)
            pair_rows.overwrite(counts, rows)
            checksum = pair_rows.checksum(rows)
        counts.total, counts.unit = current.total_weight, current.unit
        tally = Tally(current, known, counts, checksum)
        self._cache.put(key_for(question, "tally"), Entry(current, tally, tally.size))
        return tally

    def _kept(self, question: Question) -> Tally | None:
        entry = self._cache.get(key_for(question, "tally"))
        return entry.value if entry else None


def _caught_up(connection: Connection, kept: Tally, current: Question, size: int) -> Counts | None:
    """None if the database is not a later state of what we hold, as after a repair or a restored backup."""
    if size < len(kept.counts) or current.revision < kept.question.revision:
        return None
    old = kept.counts
    counts = Counts(old.wins.copy(), old.ties.copy(), old.appearances.copy())
    counts.grow(size)
    changed = pairs.changed_since(connection, current, kept.question.revision)
    before = pair_rows.rows_at(counts, changed[:, 0], changed[:, 1])
    expected = kept.checksum + pair_rows.checksum(changed) - pair_rows.checksum(before)
    if expected % pair_rows.CHECKSUM_MODULUS != current.checksum:
        return None
    pair_rows.overwrite(counts, changed)
    return counts
