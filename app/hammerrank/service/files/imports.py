"""Importing a file, all or nothing, without making live votes wait.

Its votes are stored in short transactions under a pending import that no reader sees. One last
transaction adds their counts and publishes them.
"""

import tempfile
from collections.abc import AsyncIterable, Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import BinaryIO, cast

import numpy as np
from sqlalchemy import Connection

from hammerrank.engine.arrays import Ints
from hammerrank.engine.counts import Counts
from hammerrank.engine.pair_rows import rows_of
from hammerrank.engine.votes import Votes
from hammerrank.errors import Conflict, InvalidInput, Unavailable
from hammerrank.formats import Batch, Reading, read_votes
from hammerrank.formats.report import ImportReport
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.catalogue import deletion
from hammerrank.service.catalogue import questions as question_changes
from hammerrank.service.files.import_plan import ImportOptions, new_question, place_items
from hammerrank.service.files.staging import Staged
from hammerrank.service.runtime.context import Context, let_others_write
from hammerrank.service.runtime.fields import as_milliseconds
from hammerrank.service.runtime.pool import Pool
from hammerrank.service.voting import recount
from hammerrank.store import bulk, imports, items, pairs, questions, topics, vote_text, votes
from hammerrank.store.database import lock_catalogue
from hammerrank.store.imports import Effects
from hammerrank.store.items import DORMANT, Item
from hammerrank.store.questions import Question
from hammerrank.store.stamps import now
from hammerrank.store.votes import Selection

Progress = Callable[[Iterable[Batch], str], Iterable[Batch]]
"""Passes the batches on, and may show how many have been "Read" or "Stored"."""


class ImportOutcome(ImportReport):
    id: int | None
    """Null for a dry run."""
    question: str
    created: bool
    new_items: list[str]
    names: list[str]


@contextmanager
def scratch_file() -> Iterator[BinaryIO]:
    try:
        with tempfile.TemporaryFile() as file:
            yield cast(BinaryIO, file)
    except OSError as error:
        raise Unavailable(
            "no_scratch_space", f"A temporary file could not be written: {error.strerror}."
        ) from error


@dataclass(frozen=True)
class Uploads:
    context: Context
    pool: Pool

    async def import_file(
        self, caller: Caller, slug: str, pieces: AsyncIterable[bytes], options: ImportOptions
    ) -> ImportOutcome:
        policy.require(caller, "manage")  # before any of it is written to disk
        with scratch_file() as upload:
            async for piece in pieces:
                upload.write(piece)
            upload.seek(0)
            return await self.pool.run(
                caller.address, lambda: import_file(self.context, caller, slug, upload, options)
            )


def import_file(
    context: Context,
    caller: Caller,
    slug: str,
    source: BinaryIO,
    options: ImportOptions,
    progress: Progress = lambda batches, _: batches,
) -> ImportOutcome:
    policy.require(caller, "manage")
    with context.database.connect() as connection:
        target = questions.find(connection, slug)
    if target:
        policy.require_open(target)
        options.require_fit(target)
    reading = read_votes(source, options.for_reading(target, context.settings))
    with scratch_file() as spool:
        staged = Staged(reading, progress(reading.batches, "Read"), spool, by_voter=options.replace)
        if not staged.rows and reading.archive is None:
            raise InvalidInput("no_votes", "The file holds no votes.")
        return _Import(context, slug, target, reading, staged, options).run(progress)


@dataclass(frozen=True)
class _Pending:
    id: int
    question: Question
    report: ImportReport
    item_ids: Ints
    added: list[Item]
    first_vote_id: int | None
    """None where an archive's votes keep their own ids."""


@dataclass(frozen=True)
class _Import:
    context: Context
    slug: str
    target: Question | None
    reading: Reading
    staged: Staged
    options: ImportOptions

    def run(self, progress: Progress) -> ImportOutcome:
        with self.context.database.write() as connection:
            pending = self._begin(connection)
            if self.options.dry_run:  # it has met every check that a real one would
                connection.rollback()
        if not self.options.dry_run:
            try:
                self._publish(pending, self._store(pending, progress))
            except BaseException:
                self._abandon(pending)
                raise
        return {
            **pending.report,
            "id": None if self.options.dry_run else pending.id,
            "question": self.slug,
            "created": self.target is None,
            "new_items": [item.name for item in pending.added],
            "names": self.reading.names,
        }

    def _begin(self, connection: Connection) -> _Pending:
        settings = self.context.settings
        if self.target:
            question = self._locked(connection, self.target)
        else:
            created = question_changes.create(
                connection, None, new_question(self.reading, self.options), settings
            )
            question = questions.by_id(connection, created)
        known = items.load(connection, question)
        ids, added = place_items(
            self.reading, known, question, self.options.add_items or not self.target, settings
        )
        dormant = {item.id for item in known.all if item.status in DORMANT}
        items.save(
            connection, known, [item._replace(status="reserved") for item in added if item.id not in dormant]
        )
        own_last_id = None if question.last_vote_id else self.staged.last_id
        first_id = questions.reserve_vote_ids(connection, question, own_last_id or self.staged.rows)
        report = self.reading.report(question.unranked)
        import_id = imports.begin(
            connection, question, self.staged.fingerprint, self.options.filename, report
        )
        return _Pending(
            import_id, question, report, np.array(ids, np.int64), added, None if own_last_id else first_id
        )

    def _locked(self, connection: Connection, question: Question) -> Question:
        question = topics.lock_again(connection, question)
        if self.target and question.slug != self.slug:
            raise questions.not_found(self.slug)
        if self.target:
            policy.require_open(question)
        for earlier in imports.of_question(connection, question, "published"):
            if earlier.fingerprint == self.staged.fingerprint and not self.options.again:
                message = (
                    f"These votes are already in, as import {earlier.id}. To add them twice, use --again."
                )
                raise Conflict("already_imported", message)
        return question

    def _store(self, pending: _Pending, progress: Progress) -> Counts:
        counts, done = Counts.empty(int(pending.item_ids.max(initial=0)) + 1), 0
        for chunk in progress(self.staged, "Stored"):
            ours = chunk.votes.renumber(pending.item_ids)
            statuses = self._statuses(chunk, done)
            columns = _columns(pending, chunk, ours, statuses, done)
            with self.context.database.write() as connection:
                _advance(connection, pending)
                votes.insert(connection, pending.question, columns)
            counts.add(ours.take(np.flatnonzero(np.array(statuses) == "counted")))
            done += len(ours)
            let_others_write()
        return counts

    def _statuses(self, chunk: Batch, first_row: int) -> list[str]:
        statuses: list[str] = ["counted"] * len(chunk.votes)
        if chunk.details:
            statuses = [details.get("status", "counted") for details in chunk.details]
        if self.options.replace:
            for offset, voter in enumerate(chunk.voters or ()):
                if voter and self.staged.last_row_of[voter] != first_row + offset:
                    statuses[offset] = "replaced"
        return statuses

    def _publish(self, pending: _Pending, counts: Counts) -> None:
        rows = rows_of(counts)
        with self.context.database.write() as connection:
            if not self.target:
                lock_catalogue(connection)
                if questions.find(connection, self.slug):
                    raise Conflict(
                        "slug_taken", f"{self.slug!r} was created meanwhile. Import the file again."
                    )
            question, replaced = self._replace_votes(connection, self._locked(connection, pending.question))
            pairs.add(
                connection, question, rows, counts.total, slug=self.slug, title=question.title or self.slug
            )
            known = items.load(connection, question)
            # A write-in may have brought one of them to life in the meantime.
            waking = [item for item in pending.added if known.all[item.id].status in DORMANT]
            items.save(connection, known, waking)
            effects = Effects(added_items=[item.id for item in waking], replaced_votes=replaced)
            _advance(connection, pending, status="published", effects=effects)

    def _replace_votes(self, connection: Connection, question: Question) -> tuple[Question, list[int]]:
        standing = list(votes.standing_votes(connection, question, list(self.staged.last_row_of)).values())
        for ids in bulk.in_chunks([vote.id for vote in standing]):
            recount.count_out(connection, question, Selection(ids=ids))
            votes.mark(connection, question, Selection(ids=ids), "replaced")
            question = questions.by_id(connection, question.id)
        return question, [vote.id for vote in standing if vote.is_counted]

    def _abandon(self, pending: _Pending) -> None:
        with suppress(Unavailable):  # no reader sees it either way, and a later sweep will remove it
            with self.context.database.write() as connection:
                # If the commit that published it went through after all, it stands.
                is_abandoned = imports.advance(connection, pending.id, "pending", status="abandoned")
            if is_abandoned:
                deletion.discard_import(self.context, pending.question.id, pending.id)


def _advance(connection: Connection, pending: _Pending, **changes: object) -> None:
    topics.lock(connection, pending.question.topic_id)
    if not imports.advance(connection, pending.id, "pending", **changes):
        raise Conflict(
            "import_abandoned", "The import stalled, or its question was deleted. Nothing was added."
        )


def _columns(
    pending: _Pending, chunk: Batch, ours: Votes, statuses: list[str], done: int
) -> dict[str, Sequence[object]]:
    details, first, stored_at = chunk.details or [{}] * len(ours), pending.first_vote_id, now()
    columns: dict[str, Sequence[object]] = {
        "ranking": vote_text.encode_many(ours),
        "weight": ours.weights.tolist(),
        "status": statuses,
        "source": [one.get("source", "import") for one in details],
        "cast_at": [as_milliseconds(one["cast_at"]) if "cast_at" in one else stored_at for one in details],
        "voter": chunk.voters or [None] * len(ours),
        "import_id": [pending.id] * len(ours),
    }
    if first is None:
        return columns | {
            "id": [one["id"] for one in details],
            "replaces": [one.get("replaces") for one in details],
        }
    return columns | {"id": list(range(first + done, first + done + len(ours)))}
