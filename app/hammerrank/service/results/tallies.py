"""Counts in memory, brought up to date from the pair rows that changed, or a subset's from its votes."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from hammerrank.engine import pair_rows
from hammerrank.engine.sparse_counts import ALWAYS_DENSE, SparseCounts
from hammerrank.service.results.cache import Cache, Entry, key_for
from hammerrank.service.results.subsets import SubsetReader
from hammerrank.service.runtime.scheduler import reserve
from hammerrank.store import items, pairs, questions
from hammerrank.store.database import Database
from hammerrank.store.items import Items
from hammerrank.store.questions import Question

BYTES_PER_ITEM = 600
BYTES_PER_PAIR = 32
WORKING_BYTES_PER_PAIR = 150
WORKING_BYTES_PER_CELL = 12


@dataclass(frozen=True)
class Tally:
    """One snapshot of a question. Never changed, so threads share it freely."""

    question: Question
    items: Items
    counts: SparseCounts
    """By item id. Only the pairs that have met take room."""
    checksum: int
    """Of the pair rows. It differs from the question's only if they were damaged."""

    @property
    def size(self) -> int:
        return BYTES_PER_PAIR * len(self.counts.keys) + BYTES_PER_ITEM * len(self.items)

    @property
    def working_bytes(self) -> int:
        """Roughly, what a method takes while it runs."""
        shown, met = self.items.by_name, len(self.counts.keys)
        ranked = int(np.count_nonzero(self.counts.appearances[shown]))
        if self.question.unranked == "last":
            ranked, met = len(shown), max(met, len(shown) ** 2 // 2)
        return WORKING_BYTES_PER_PAIR * met + WORKING_BYTES_PER_CELL * ranked**2


class Tallies:
    """For use in a job of a `Scheduler`. Each tally comes with the memory reserved for ranking it."""

    def __init__(self, database: Database, cache: Cache) -> None:
        self._database, self._cache = database, cache

    def as_new_as(self, question: Question) -> Tally:
        kept = self._kept(question)
        if kept and kept.question.is_as_new_as(question):
            reserve(kept.working_bytes)
            return kept
        with self._database.read() as connection:
            return self.read(connection, question)

    def read(self, connection: Connection, question: Question) -> Tally:
        """As this connection's snapshot has it."""
        if kept := self._kept(question):
            reserve(kept.working_bytes)
        of_subset = question.subset and SubsetReader(self._cache, question)
        current = questions.by_id(connection, question.id)
        if current.slug != question.slug:
            raise questions.not_found(question.slug)
        known = items.load(connection, current)
        if of_subset:
            current = current._replace(subset=question.subset, is_subset_public=question.is_subset_public)
            _reserve_for_rows(connection, current, known, 0)
            counts = of_subset.read(connection, current).counts(len(known), current.unit)
            tally = Tally(current, known, counts, current.checksum)
        else:
            tally = _from_pair_rows(connection, current, known, kept)
        self._cache.put(key_for(question, "tally"), Entry(current, tally, tally.size, is_bulky=True))
        reserve(tally.working_bytes)
        return tally

    def _kept(self, question: Question) -> Tally | None:
        entry = self._cache.get(key_for(question, "tally"))
        return entry.value if entry else None


def _from_pair_rows(connection: Connection, current: Question, known: Items, kept: Tally | None) -> Tally:
    # A database that is not a later state of what we hold has been repaired, or restored from a backup.
    is_later = kept and len(known) >= len(kept.counts) and current.revision >= kept.question.revision
    tally = _caught_up(connection, current, known, kept) if is_later else None
    return (
        tally
        if tally and tally.checksum == current.checksum
        else _caught_up(connection, current, known, None)
    )


def _reserve_for_rows(connection: Connection, question: Question, known: Items, revision: int) -> None:
    if len(known) > ALWAYS_DENSE:
        reserve(WORKING_BYTES_PER_PAIR * pairs.count_changed_since(connection, question, revision))


def _caught_up(connection: Connection, current: Question, known: Items, kept: Tally | None) -> Tally:
    revision, checksum = (kept.question.revision, kept.checksum) if kept else (0, 0)
    _reserve_for_rows(connection, current, known, revision)
    rows = pairs.changed_since(connection, current, revision)
    counts, change = pair_rows.overwritten(
        kept.counts if kept else None, rows, len(known), current.total_weight, current.unit
    )
    return Tally(current, known, counts, (checksum + change) % pair_rows.CHECKSUM_MODULUS)
