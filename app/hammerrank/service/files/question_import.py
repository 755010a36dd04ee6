"""The steps by which one question takes a file's votes, without making live votes wait.

The votes are stored in short transactions under a pending import that no reader sees. One last transaction
publishes them. `creating_import.py` and `appending_import.py` complete these steps for a new question and
for one that exists.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import IO

import numpy as np
from sqlalchemy import Connection

from hammerrank.engine.arrays import Ints
from hammerrank.engine.pair_table import PairTable
from hammerrank.engine.ranking import name_order
from hammerrank.engine.votes import Votes
from hammerrank.errors import Conflict, InvalidInput, Unavailable
from hammerrank.formats import Batch, Reading
from hammerrank.formats.batch import SHARES_SOURCE
from hammerrank.formats.first_place import result_sentences
from hammerrank.formats.report import ImportReport
from hammerrank.option_names import option
from hammerrank.service.catalogue import deletion, item_details
from hammerrank.service.catalogue.deadlines import close_overdue_siblings
from hammerrank.service.files import archived_items
from hammerrank.service.files.import_plan import ImportOptions
from hammerrank.service.files.import_rows import Pending, rows_to_store
from hammerrank.service.files.staging import Staged, checked_chunks
from hammerrank.service.runtime.context import Context, let_others_write
from hammerrank.service.voting.delta import Delta
from hammerrank.service.voting.vote_tags import require_may_carry
from hammerrank.store import (
    imports,
    items,
    merges,
    questions,
    topics,
    votes,
)
from hammerrank.store.imports import Effects
from hammerrank.store.items import DORMANT, Item
from hammerrank.store.questions import Question
from hammerrank.store.topics import Topic

Progress = Callable[[Iterable[Batch], str], Iterable[Batch]]
"""Passes the batches on, and may show how many have been "Read" or "Stored"."""
NewSpool = Callable[[], IO[bytes]]
"""Gives an empty file in which votes wait to be stored."""


class ImportOutcome(ImportReport):
    id: int | None
    """Null for a dry run, and where no vote was new."""
    question: str
    created: bool
    new_items: list[str]
    names: list[str]
    read_like: int | None
    """The earlier import whose reading completed the options, if any did."""
    already_imported: int
    """The votes that `only_new` left out."""
    result: list[str]
    """In sentences: what comes first by these votes alone, and any sets of items that never met."""


class QuestionImport(ABC):
    """Making one reads and checks the votes. Then call `begin`, `count`, `store`, `prepare` and `publish`."""

    creates_question: bool
    of_whole_topic = False
    """Whether the file was imported as a topic, of which this is one question."""
    staged: Staged
    pending: Pending
    """Set by `begin`."""

    def __init__(
        self, context: Context, slug: str, reading: Reading, options: ImportOptions, progress: Progress
    ) -> None:
        self.context, self.slug, self.reading, self.options = context, slug, reading, options
        self._progress = progress
        self._details = archived_items.read_details(reading, context.settings)
        self._applied_merges: dict[int, int] = {}
        """An archive's merges that are applied to its votes, rather than stored."""

    def _stage(self, batches: Iterable[Batch], new_spool: NewSpool) -> None:
        chunks = checked_chunks(self.reading, self._progress(batches, "Read"))
        self.staged = Staged(chunks, new_spool(), by_voter=self.options.replace)
        if not self.staged.rows and self.reading.archive is None:
            raise InvalidInput("no_votes", "The file holds no votes.")

    @property
    def stores_nothing(self) -> bool:
        return self.options.dry_run

    @abstractmethod
    def begin(self, connection: Connection, topic: Topic | None) -> None:
        """Makes every check, and records the pending import. `topic` is given if a whole one is imported."""

    def _reserve(self, connection: Connection, question: Question, ids: list[int], added: list[Item]) -> None:
        """Reserves ids for the new items and the votes. `ids` has the item for each of the file's names."""
        for text in self.staged.tags:
            require_may_carry(question, text)
        known = items.load(connection, question)
        reserved = [item._replace(status="reserved") for item in added if item.id >= len(known)]
        self._delta = Delta(self.staged.unit, question.merges)
        items.save(connection, question, reserved)
        self._names = known.names + [item.name for item in reserved]
        own_last_id = None if question.last_vote_id else self.staged.last_id
        first_id = questions.reserve_vote_ids(connection, question, own_last_id or self.staged.rows)
        self._report = self.reading.report(question.unranked)
        import_id = imports.begin(connection, question, self.options.filename, self._report)
        self.pending = Pending(
            import_id, question, np.array(ids, np.int64), added, None if own_last_id else first_id
        )

    def count(self) -> None:
        """Sums the votes, and completes the report."""
        replaced_rows = 0
        for _, ours, statuses, _ in self._chunks(self.staged):
            if statuses.count("counted") < len(statuses):
                ours = ours.take(np.flatnonzero(np.array(statuses) == "counted"))
            self._delta.add_votes(ours)
            self._delta.held += statuses.count("held")
            replaced_rows += statuses.count("replaced")
        report = self._report
        report["votes"], report["rows"] = self._delta.table.weight, self.staged.rows
        if replaced_rows and self.reading.archive is None:
            report["notes"].append(
                f"Under {option('replace', True)} only each voter's latest row counts, "
                f"which leaves out {replaced_rows:,} of the rows."
            )

    def _chunks(self, chunks: Iterable[Batch]) -> Iterator[tuple[Batch, Votes, list[str], int]]:
        """Yields each chunk, its votes on the question's item ids, their statuses, and the rows before it."""
        done = 0
        for chunk in chunks:
            statuses: list[str] = ["counted"] * len(chunk.votes)
            if chunk.details:
                statuses = [details.get("status", "counted") for details in chunk.details]
            if self.options.replace:
                for offset, voter in enumerate(chunk.voters or ()):
                    if voter and self.staged.last_row_of[voter] != done + offset:
                        statuses[offset] = "replaced"
            yield chunk, chunk.votes.renumber(self.pending.item_ids), statuses, done
            done += len(statuses)

    def store(self) -> None:
        pending = self.pending
        source = "import" if self.reading.has_counts else SHARES_SOURCE
        chunks = self._chunks(self._progress(self.staged, "Stored"))
        prepared = (rows_to_store(pending, source, *chunk) for chunk in chunks)
        rows = next(prepared, None)
        while rows:
            with self.context.database.write() as connection:
                advance(connection, pending)
                votes.insert(connection, pending.question, rows.columns, **rows.shared)
            committed_at = time.monotonic()
            rows = next(prepared, None)  # which fills most of the pause
            let_others_write(committed_at)

    @abstractmethod
    def prepare(self, held: ExitStack) -> None:
        """Does what need not wait for the last transaction. `held` is left after that transaction."""

    @abstractmethod
    def keep_alive(self) -> None:
        """Keeps what `prepare` holds from being taken for dead, while other questions are prepared."""

    @abstractmethod
    def publish(self, connection: Connection) -> None:
        """Makes the votes count, in the last transaction."""

    def _finish(self, connection: Connection, question: Question) -> None:
        """Ends `publish`: it adds the new items and records the import."""
        pending = self.pending
        close_overdue_siblings(connection, question, self.context.settings)
        question = questions.by_id(connection, question.id)
        added = self._add_items(connection, question)
        effects = Effects(added_items=[item.id for item in added], replaces=self.options.replace)
        report = {
            **self._report,
            "reading": self.reading.saved_reading,
            "of_whole_topic": self.of_whole_topic,
        }
        advance(connection, pending, status="published", effects=effects, report=report)

    def _add_items(self, connection: Connection, question: Question) -> list[Item]:
        """Returns the items that were added. One that the topic has already keeps its status and details."""
        known = items.load(connection, question).unmerged
        shared = known.of_topic.all
        details = {int(self.pending.item_ids[number]): one for number, one in self._details.items()}
        new, joined = [], []
        for item in self.pending.added:
            if known.all[item.id].status not in DORMANT:
                continue  # a write-in, or another question of this import, has added it meanwhile
            if shared[item.id].status in ("reserved", "withdrawn"):  # so no other question has it
                new.append(details[item.id].applied_to(item) if item.id in details else item)
            elif item.status != "hidden" or shared[item.id].status == "hidden":
                joined.append(shared[item.id]._replace(status=item.status))
        items.save(connection, question, new)
        if described := [details[item.id] for item in new if item.id in details]:
            parts = (part for one in described for part in (one.description, one.link, one.picture))
            item_details.store(connection, question, parts)
        if joined:
            items.save_own(connection, question, joined)
            items.revise(connection, question)
        return [*new, *joined]

    def abandon(self) -> None:
        pending = self.pending
        with suppress(Unavailable):  # no reader sees it either way, and a later sweep will remove it
            with self.context.database.write() as connection:
                # If the commit that published it went through after all, it stands.
                is_abandoned = imports.advance(connection, pending.id, "pending", status="abandoned")
            if is_abandoned:
                deletion.discard_import(self.context, pending.question.id, pending.id)

    def outcome(self) -> ImportOutcome:
        return {
            **self._report,
            "id": None if self.stores_nothing else self.pending.id,
            "question": self.slug,
            "created": self.creates_question,
            "new_items": [item.name for item in self.pending.added],
            "names": self.reading.names,
            "read_like": self.reading.read_like,
            "already_imported": 0,
            "result": self._result(),
        }

    def _result(self) -> list[str]:
        return result_sentences(*self._counted(), self._names, self.pending.question.rules())

    def _counted(self) -> tuple[PairTable, Ints]:
        """Returns the counts of the file's votes alone, and the ids of its shown items in name order."""
        counts = self._delta.table.with_size(len(self._names))
        kept_apart = self.reading.merges.keys() - self._applied_merges.keys()
        shown = np.delete(self.pending.item_ids, list(self.reading.hidden_items() - kept_apart)).tolist()
        targets = merges.targets(self.pending.question.merges)
        ids = np.array(list({targets.get(item, item) for item in shown}), np.int64)
        return counts, ids[name_order([self._names[item] for item in ids.tolist()])]


def advance(connection: Connection, pending: Pending, **values: object) -> None:
    """Starts a pending import's part in a transaction, and refuses if it has been given up."""
    topics.lock(connection, pending.question.topic_id)
    if not imports.advance(connection, pending.id, "pending", **values):
        raise Conflict(
            "import_abandoned", "The import stalled, or its question was deleted. Nothing was added."
        )
