"""A stored question as a source for the analyses: one snapshot of it, with what is cached of that state."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from sqlalchemy import Connection

from hammerrank.analysis.source import Column, Parameters, T, VoteColumns, VoteSource
from hammerrank.analysis.turnout import FinalTurnout
from hammerrank.engine.fingerprints import voter_keys
from hammerrank.engine.methods import Method
from hammerrank.engine.pair_counter import count_pairs
from hammerrank.engine.pair_table import PairTable
from hammerrank.engine.purposes import PURPOSES
from hammerrank.engine.resampling.draws import Resampler
from hammerrank.formats.tables.layout import is_short_by_nature
from hammerrank.service.results.cache import Answer, Cache, key_for
from hammerrank.service.results.documents import Document
from hammerrank.service.results.kept_buckets import kept_resampler
from hammerrank.service.runtime.context import Context
from hammerrank.store import bulk, closings, imports, items, pairs, questions, scans, votes
from hammerrank.store.items import Items
from hammerrank.store.questions import Question
from hammerrank.store.votes import COUNTED, Selection
from hammerrank.subset import Subset

OFFERED_WHOLE = 12
"""A ballot offers every item of a list up to this length, as in `voting/ballot.js`."""

_STORED_COLUMNS: dict[Column, tuple[str, ...]] = {
    "votes": ("ranking", "weight"),
    "voters": ("voter",),
    "voter_ids": ("voter",),
    "tags": ("tags",),
    "times": ("time",),
}


@dataclass(frozen=True)
class Snapshot:
    context: Context
    cache: Cache
    connection: Connection
    read_at: int
    """This process's clock, just before the snapshot began."""


def answer_key(
    question: Question, subset: Subset | None, method: Method, analysis: object, parameters: Hashable
) -> Hashable:
    return key_for(question, subset, method, analysis, parameters)


def _may_be_favourites(connection: Connection, question: Question, known: Items) -> bool:
    if question.unranked == "last" or not PURPOSES[question.purpose].asks_about_left_out:
        return False
    # The ballot of a topic asks which items a voter knows, and any other long list is dealt out.
    if question.topic or question.ballot_size or len(known.by_name) > OFFERED_WHOLE:
        return False
    return not is_short_by_nature(imports.first_layout(connection, question))


@dataclass(eq=False, kw_only=True)
class StoredSource(VoteSource):
    snapshot: Snapshot
    question: Question
    items: Items
    whole_turnout: FinalTurnout | None

    @classmethod
    def read(cls, snapshot: Snapshot, asked: Question, method: Method | None = None) -> Self:
        """The question as the snapshot has it, which is at least as new as `asked`."""
        question = questions.by_id(snapshot.connection, asked.id)
        if question.slug != asked.slug:
            raise questions.not_found(asked.slug)
        known = items.load(snapshot.connection, question)
        return cls(
            snapshot=snapshot,
            question=question,
            items=known,
            whole_turnout=closings.turnout_at_close(snapshot.connection, question),
            names=known.names,
            by_name=known.by_name,
            under_review=[known.ids[name] for name in known.pending],
            passed_over=known.passed_over(question),
            rules=replace(question.rules(method), pin=known.pin(question)),
            purpose=question.purpose,
            is_closed=question.closed,
            may_be_favourites=_may_be_favourites(snapshot.connection, question, known),
        )

    @cached_property
    def counts(self) -> PairTable:
        key, question = key_for(self.question, self.subset, "counts"), self.question
        kept: Answer[PairTable] | None = self.snapshot.cache.get(key)
        if kept and kept.question.stamp == question.stamp:
            return kept.value
        if self.subset:
            counted = count_pairs(batch.votes for batch in self.scan("votes"))
            table = counted.in_unit(question.unit).with_size(len(self.names))
        else:
            table = self._from_pair_rows(kept)
        self.snapshot.cache.put(key, self.as_answer(table))
        return table

    def _from_pair_rows(self, kept: Answer[PairTable] | None) -> PairTable:
        """The checksum fails if the database is no later state of what is kept, as after a restore."""
        if kept and len(kept.value) <= len(self.names):
            table = self._with_rows_since(kept.value, kept.question.revision)
            if table.checksum() == self.question.checksum:
                return table
        return self._with_rows_since(PairTable.empty(), 0)

    def _with_rows_since(self, table: PairTable, revision: int) -> PairTable:
        rows = pairs.changed_since(self.snapshot.connection, self.question, revision)
        return table.overwritten(rows, len(self.names), self.question.total_weight, self.question.unit)

    @cached_property
    def has_shares(self) -> bool:
        return votes.has_shares(self.snapshot.connection, self.question, self.selection)

    @property
    def turnout(self) -> FinalTurnout | None:
        return None if self.subset else self.whole_turnout

    @property
    def selection(self) -> Selection:
        return replace(COUNTED, subset=self.subset)

    def scan(self, *columns: Column) -> Iterator[VoteColumns]:
        names = list(dict.fromkeys(name for column in columns for name in _STORED_COLUMNS[column]))
        for found in scans.read_packed(self.snapshot.connection, self.question, self.selection, *names):
            packed = dict(zip(names, found, strict=True))
            batch: dict[str, Any] = {}
            if "votes" in columns:
                batch["votes"] = scans.decoded(self.question, packed["ranking"], packed["weight"])
            if "voters" in columns:
                batch["voters"] = voter_keys(bulk.texts(packed["voter"]))
            if "voter_ids" in columns:  # a secret ballot has only its receipt, which is nobody's name
                ids = bulk.texts(packed["voter"])
                batch["voter_ids"] = [None] * len(ids) if self.question.secret else ids
            if "tags" in columns:
                batch["tags"] = bulk.texts(packed["tags"])
            if "times" in columns:
                batch["times"] = bulk.numbers(packed["time"])
            yield VoteColumns(**batch)

    def where(self, subset: Subset | None) -> Self:
        return replace(self, subset=subset)

    def once(self, analysis: Callable[[Self, *Parameters], T], *parameters: *Parameters) -> T:
        key = answer_key(self.question, self.subset, self.rules.method, analysis, parameters)
        kept: Answer[T] | None = self.snapshot.cache.get(key)
        if kept is None or kept.question.stamp != self.question.stamp:
            kept = self.as_answer(analysis(self, *parameters))
            self.snapshot.cache.put(key, kept)
        return kept.value

    def resampler(self) -> AbstractContextManager[Resampler]:
        return super().resampler() if self.subset else kept_resampler(self)

    def as_answer(self, value: T) -> Answer[T]:
        encoded = Document.about(self.question, self.subset, value) if isinstance(value, dict) else None
        return Answer(value, self.question, self.snapshot.read_at, encoded)
