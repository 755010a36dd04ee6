"""Importing a file, all or nothing, without making live votes wait.

Its votes are stored in short transactions under a pending import that no reader sees. One last
transaction adds their counts and publishes them.
"""

import tempfile
from collections.abc import AsyncIterable, Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import BinaryIO, cast

import numpy as np
from sqlalchemy import Connection

from hammerrank.engine.arrays import Ints
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import require_exact
from hammerrank.errors import Conflict, InvalidInput, Unavailable
from hammerrank.formats import Batch, Reading, read_votes
from hammerrank.formats.report import ImportReport
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.catalogue import deletion
from hammerrank.service.catalogue import questions as question_changes
from hammerrank.service.files.import_plan import ImportOptions, new_question, place_items
from hammerrank.service.files.overlap import CAST_HERE, Overlap, find_overlap
from hammerrank.service.files.staging import Staged, checked_chunks
from hammerrank.service.runtime.context import Context, let_others_write
from hammerrank.service.runtime.fields import as_milliseconds
from hammerrank.service.runtime.pool import Pool
from hammerrank.service.voting.changes import IDS_PER_SLICE, Change, changing
from hammerrank.service.voting.delta import Delta
from hammerrank.store import bulk, changes, imports, items, questions, topics, vote_text, votes
from hammerrank.store.database import lock_catalogue
from hammerrank.store.imports import Effects
from hammerrank.store.items import DORMANT, Item
from hammerrank.store.questions import Question
from hammerrank.store.stamps import now
from hammerrank.store.votes import REPLACED_BY_IMPORT, Selection

Progress = Callable[[Iterable[Batch], str], Iterable[Batch]]
"""Passes the batches on, and may show how many have been "Read" or "Stored"."""


class ImportOutcome(ImportReport):
    id: int | None
    """Null for a dry run, and where no vote was new."""
    question: str
    created: bool
    new_items: list[str]
    names: list[str]
    already_imported: int
    """The votes that `only_new` left out."""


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
    with ExitStack() as files:
        chunks = checked_chunks(reading, progress(reading.batches, "Read"))
        staged = Staged(chunks, files.enter_context(scratch_file()), by_voter=options.replace)
        if not staged.rows and reading.archive is None:
            raise InvalidInput("no_votes", "The file holds no votes.")
        compared, overlap = (
            _compare(context, target, reading, staged, set()) if not options.again else (None, None)
        )
        if overlap and not options.only_new:
            raise overlap.refusal()
        if overlap:
            staged = Staged(overlap.new_votes(staged), files.enter_context(scratch_file()), options.replace)
        return _Import(context, slug, target, reading, staged, options, compared, overlap).run(progress)


def _compare(
    context: Context, target: Question | None, reading: Reading, staged: Staged, compared: set[int]
) -> tuple[set[int], Overlap | None]:
    """With the earlier imports that are not among `compared`. Returns the ids of them all."""
    if target is None:
        return compared, None
    with context.database.read() as connection:
        question = questions.by_id(connection, target.id)
        earlier = {one.id for one in imports.of_question(connection, question, "published")}
        earlier |= {CAST_HERE} if reading.archive else set()
        return earlier, find_overlap(connection, question, reading, staged, earlier - compared)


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
    compared: set[int] | None
    """The earlier imports that the file has been compared with. None if it is not to be."""
    overlap: Overlap | None

    def run(self, progress: Progress) -> ImportOutcome:
        stores_nothing = self.options.dry_run or (self.overlap is not None and not self.staged.rows)
        with self.context.database.write() as connection:
            pending = self._begin(connection)
            if stores_nothing:  # it has met every check that a real one would
                connection.rollback()
        if not stores_nothing:
            try:
                self._store_and_publish(pending, progress)
            except BaseException:
                self._abandon(pending)
                raise
        return {
            **pending.report,
            "id": None if stores_nothing else pending.id,
            "question": self.slug,
            "created": self.target is None,
            "new_items": [item.name for item in pending.added],
            "names": self.reading.names,
            "already_imported": self.overlap.votes if self.overlap else 0,
        }

    def _begin(self, connection: Connection) -> _Pending:
        settings = self.context.settings
        if self.target:
            question = topics.lock_again(connection, self.target)
            self._require_open(question)
        else:
            created = question_changes.create(
                connection, None, new_question(self.reading, self.options), settings
            )
            question = questions.by_id(connection, created)
        known = items.load(connection, question)
        ids, added = place_items(
            self.reading, known, question, self.options.add_items or not self.target, settings
        )
        items.save(
            connection,
            question,
            [item._replace(status="reserved") for item in added if item.id >= len(known)],
        )
        own_last_id = None if question.last_vote_id else self.staged.last_id
        first_id = questions.reserve_vote_ids(connection, question, own_last_id or self.staged.rows)
        report = self.reading.report(question.unranked)
        if self.overlap:
            report["votes"], report["rows"] = self.staged.weight, self.staged.rows
            report["notes"].append(f"{self.overlap.describe()} They are left out.")
        import_id = imports.begin(connection, question, self.options.filename, report)
        return _Pending(
            import_id, question, report, np.array(ids, np.int64), added, None if own_last_id else first_id
        )

    def _require_open(self, question: Question) -> None:
        if self.target and question.slug != self.slug:
            raise questions.not_found(self.slug)
        if self.target:
            policy.require_open(question)

    def _store_and_publish(self, pending: _Pending, progress: Progress) -> None:
        delta = self._store(pending, progress)
        with changing(self.context, pending.question) as change:  # so no other import is published meanwhile
            if delta.unit > 1:
                change.allow_decimals()
            change.delta.add_delta(delta)
            if self.compared is not None:
                _, overlap = _compare(self.context, self.target, self.reading, self.staged, self.compared)
                if overlap:
                    raise overlap.refusal()
            self._replace_votes(change, pending)
            self._publish(change, pending)

    def _store(self, pending: _Pending, progress: Progress) -> Delta:
        delta, done = Delta(self.staged.unit), 0
        for chunk in progress(self.staged, "Stored"):
            ours = chunk.votes.renumber(pending.item_ids)
            statuses = self._statuses(chunk, done)
            columns = _columns(pending, chunk, ours, statuses, done)
            with self.context.database.write() as connection:
                _advance(connection, pending)
                votes.insert(connection, pending.question, columns)
            delta.add_votes(ours.take(np.flatnonzero(np.array(statuses) == "counted")))
            delta.held += statuses.count("held")
            done += len(ours)
            let_others_write()
        return delta

    def _statuses(self, chunk: Batch, first_row: int) -> list[str]:
        statuses: list[str] = ["counted"] * len(chunk.votes)
        if chunk.details:
            statuses = [details.get("status", "counted") for details in chunk.details]
        if self.options.replace:
            for offset, voter in enumerate(chunk.voters or ()):
                if voter and self.staged.last_row_of[voter] != first_row + offset:
                    statuses[offset] = "replaced"
        return statuses

    def _replace_votes(self, change: Change, pending: _Pending) -> None:
        for voters in bulk.in_chunks(list(self.staged.last_row_of), IDS_PER_SLICE):
            with self.context.database.read() as connection:
                found = votes.replaceable_votes(connection, change.question, voters)
            for ids in bulk.in_chunks([vote.id for own in found.values() for vote in own], IDS_PER_SLICE):
                change.mark(Selection(ids=ids), REPLACED_BY_IMPORT, replaced_by_import=pending.id)
            change.keep_alive()

    def _replace_latest_votes(
        self, connection: Connection, question: Question, change: Change, import_id: int
    ) -> None:
        """Those cast since the change began."""
        latest = Selection(id_range=range(change.question.last_vote_id + 1, question.last_vote_id + 1))
        for ids, voters in votes.read_columns(connection, question, latest, "id", "voter"):
            theirs = [
                int(one) for one, voter in zip(ids, voters, strict=True) if voter in self.staged.last_row_of
            ]
            for some in bulk.in_chunks(theirs):
                marked = changes.mark(
                    connection,
                    question,
                    Selection(ids=some),
                    REPLACED_BY_IMPORT,
                    replaced_by_import=import_id,
                )
                change.count(marked, REPLACED_BY_IMPORT)

    def _publish(self, change: Change, pending: _Pending) -> None:
        with self.context.database.write() as connection:
            if not self.target:
                lock_catalogue(connection)
            question = change.lock(connection)
            if not self.target and questions.find(connection, self.slug):
                raise Conflict("slug_taken", f"{self.slug!r} was created meanwhile. Import the file again.")
            self._require_open(question)
            if self.options.replace:
                self._replace_latest_votes(connection, question, change, pending.id)
            require_exact(question.total_weight + change.delta.weight, question.unit)
            question = change.publish(connection, question, slug=self.slug, title=question.title or self.slug)
            known = items.load(connection, question)
            # A write-in may have added one of them in the meantime.
            added = [item for item in pending.added if known.all[item.id].status in DORMANT]
            items.save(connection, question, added)
            effects = Effects(added_items=[item.id for item in added], replaces=self.options.replace)
            _advance(connection, pending, status="published", effects=effects)

    def _abandon(self, pending: _Pending) -> None:
        with suppress(Unavailable):  # no reader sees it either way, and a later sweep will remove it
            with self.context.database.write() as connection:
                # If the commit that published it went through after all, it stands.
                is_abandoned = imports.advance(connection, pending.id, "pending", status="abandoned")
            if is_abandoned:
                deletion.discard_import(self.context, pending.question.id, pending.id)


def _advance(connection: Connection, pending: _Pending, **values: object) -> None:
    topics.lock(connection, pending.question.topic_id)
    if not imports.advance(connection, pending.id, "pending", **values):
        raise Conflict(
            "import_abandoned", "The import stalled, or its question was deleted. Nothing was added."
        )


def _columns(
    pending: _Pending, chunk: Batch, ours: Votes, statuses: list[str], done: int
) -> dict[str, Sequence[object]]:
    details, first, stored_at = chunk.details or [{}] * len(ours), pending.first_vote_id, now()
    columns: dict[str, Sequence[object]] = {
        "ranking": vote_text.encode_many(ours),
        **votes.weight_columns(ours),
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
