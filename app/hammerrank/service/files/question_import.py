"""The steps by which one question takes a file's votes, without making live votes wait.

The votes are stored in short transactions under a pending import that no reader sees. One last transaction
publishes them. A question that does not exist is created first, and stays hidden until then.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property
from typing import IO, NamedTuple

import numpy as np
from sqlalchemy import Connection

from hammerrank import tags
from hammerrank.engine.arrays import Ints
from hammerrank.engine.pair_table import PairTable
from hammerrank.engine.ranking import name_order
from hammerrank.engine.votes import final_targets
from hammerrank.engine.weights import require_exact
from hammerrank.errors import Conflict, InvalidInput, Unavailable
from hammerrank.formats import Batch, Reading
from hammerrank.formats.batch import SHARES_SOURCE
from hammerrank.formats.extras.tag_reader import Spellings
from hammerrank.formats.favourites import require_one_reading
from hammerrank.formats.first_place import result_sentences
from hammerrank.formats.option_values import spelled
from hammerrank.formats.phrases import some_of
from hammerrank.formats.report import ImportReport
from hammerrank.names import name_key
from hammerrank.option_names import option
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.catalogue import deletion, voter_questions
from hammerrank.service.catalogue.items import require_may_change
from hammerrank.service.files import import_history, new_questions
from hammerrank.service.files.import_items import ImportedItems
from hammerrank.service.files.import_plan import ImportOptions, require_not_secret
from hammerrank.service.files.overlap import CAST_HERE, Overlap, find_overlap
from hammerrank.service.files.staging import Staged, checked_chunks, stored_columns
from hammerrank.service.runtime.context import Context, let_others_write
from hammerrank.service.voting.changes import Change, changing
from hammerrank.service.voting.delta import Delta
from hammerrank.service.voting.vote_tags import require_may_carry
from hammerrank.store import imports, items, merges, pairs, questions, topics, votes
from hammerrank.store.imports import Effects
from hammerrank.store.questions import Question
from hammerrank.store.stamps import now
from hammerrank.store.topics import Topic
from hammerrank.store.votes import Selection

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


class Pending(NamedTuple):
    id: int
    question: Question
    first_vote_id: int | None
    """None where an archive's votes keep their own ids."""


class QuestionImport:
    """Call `read`, `begin`, `count`, `store`, `prepare` and `publish`, or `abandon` if one of them fails."""

    staged: Staged
    pending: Pending

    def __init__(
        self, context: Context, target: Question | str, reading: Reading, options: ImportOptions
    ) -> None:
        """`target` is the question, or the slug for a new one."""
        self.context, self.reading, self.options = context, reading, options
        self.slug = target if isinstance(target, str) else target.slug
        self.existing = None if isinstance(target, str) else target
        self._change: Change | None = None
        self._overlap: Overlap | None = None
        self._compared: set[int] = set()
        known = None
        if self.existing and reading.merges:
            with context.database.read() as connection:
                known = items.load(connection, questions.by_id(connection, self.existing.id))
        self.items = ImportedItems(reading, known, context.settings)

    @property
    def stores_nothing(self) -> bool:
        return self.options.dry_run or (self._overlap is not None and not self.staged.rows)

    def read(self, new_spool: NewSpool, progress: Progress) -> None:
        """Reads and checks the votes, and refuses or leaves out those that the question has already."""
        batches = progress(map(self._in_the_questions_terms, self.reading.as_cast), "Read")
        self.staged = Staged(checked_chunks(self.reading, batches), new_spool(), self.options.replace)
        if not self.staged.rows and self.reading.archive is None:
            raise InvalidInput("no_votes", "The file holds no votes.")
        if overlap := self._find_overlap():
            if not self.options.only_new:
                raise overlap.refusal()
            self._overlap = overlap
            self.staged = Staged(overlap.new_votes(self.staged), new_spool(), self.options.replace)

    def _in_the_questions_terms(self, batch: Batch) -> Batch:
        """A tag that the question has already keeps its spelling there, as an item does."""
        batch = replace(batch, votes=batch.votes.merge(final_targets(self.items.applied_merges)))
        if not (batch.tags and self.existing):
            return batch
        texts = {text: self._spellings.respelled(text) for text in set(batch.tags)}
        return replace(batch, tags=list(map(texts.__getitem__, batch.tags)))

    @cached_property
    def _known_tags(self) -> list[tuple[str, str]]:
        if not self.existing:
            return []
        with self.context.database.read() as connection:
            known = votes.distinct_tags(connection, self.existing, Selection(statuses=votes.STANDING))
        return sorted({pair for text in known for pair in tags.decode(text).items()})

    @cached_property
    def _spellings(self) -> Spellings:
        asked = voter_questions.of_question(self.existing) if self.existing else []
        choices = [(one["tag"], choice) for one in asked for choice in one["choices"]]
        return Spellings(self.reading.options.exact_names, [*choices, *self._known_tags])

    def _find_overlap(self) -> Overlap | None:
        """Compares the file with the earlier votes that it has not been compared with yet."""
        if self.options.again or not self.existing:
            return None
        with self.context.database.read() as connection:
            question = questions.by_id(connection, self.existing.id)
            origins = {one.id for one in imports.of_question(connection, question, "published")}
            if self.reading.is_export:
                origins.add(CAST_HERE)
            uncompared, self._compared = origins - self._compared, origins
            return find_overlap(connection, question, self.reading, self.staged, uncompared)

    def begin(self, connection: Connection, caller: Caller, topic: Topic | None = None) -> None:
        """Makes every check, and reserves ids for the items and votes. A new question goes into `topic`."""
        if self.existing:
            question = self._require_takes_imports(topics.lock_again(connection, self.existing))
        else:
            settings = self.context.settings
            question = new_questions.create(connection, self.reading, self.options, topic, settings)
            if self.staged.rows and not question.closed:  # the archive of a finished election is restored
                require_not_secret(question)
        has_new_list = not self.existing and question.topic is None
        self._names = self.items.reserve(connection, question, self.options.add_items or has_new_list)
        if self.items.are_more_than_write_ins(question):
            require_may_change(connection, caller, question)
        if not self.existing:
            question = new_questions.with_item_states(question, self.reading, self.items.ids.tolist())
        for text in self.staged.tags:
            require_may_carry(question, text)
        own_last_id = None if question.last_vote_id else self.staged.last_id
        first_id = questions.reserve_vote_ids(connection, question, own_last_id or self.staged.rows)
        self._report = self.reading.report(question.unranked)
        import_id = imports.begin(connection, question, self.options.filename, self._report)
        self.pending = Pending(import_id, question, None if own_last_id else first_id)

    def _require_takes_imports(self, question: Question) -> Question:
        if question.slug != self.slug:
            raise questions.not_found(self.slug)
        require_not_secret(question)
        policy.require_open(question)
        return question

    def count(self) -> None:
        """Sums the votes, and completes the report."""
        self._delta = Delta(self.staged.unit, self.pending.question.merges)
        replaced_rows = 0
        for chunk, statuses in self.staged.with_statuses(self.staged):
            counted = chunk.votes.renumber(self.items.ids)
            if statuses.count("counted") < len(statuses):
                counted = counted.take(np.flatnonzero(np.array(statuses) == "counted"))
            self._delta.add_votes(counted)
            self._delta.held += statuses.count("held")
            replaced_rows += statuses.count("replaced")
        self._report["votes"], self._report["rows"] = self._delta.table.weight, self.staged.rows
        self._report["notes"] += self._notes(replaced_rows)
        if not self.existing and self.pending.question.topic is None:  # a topic has said what its votes mean
            given = self.reading.settings_under(vars(self.options))
            require_one_reading(self.reading, given, *self._counted(), self._names)

    def _notes(self, replaced_rows: int) -> Iterator[str]:
        if replaced_rows and self.reading.archive is None:
            yield (
                f"Under {option('replace', True)} only each voter's latest row counts, "
                f"which leaves out {replaced_rows:,} of the rows."
            )
        if self._overlap:
            yield f"{self._overlap.describe()} They are left out."
        if self.existing and not self._passed_over_for(self.existing):
            in_file = new_questions.passed_over_in(self.reading, self.items.ids.tolist())
            if others := in_file.keys() - self.existing.passed_over_reasons.keys():
                names = sorted(self._names[item] for item in others)
                yield f"The file passes over {some_of(names)}, but this question does not."
        unread = self.reading.unread_columns
        known = {name_key(name) for name, _ in self._known_tags} if unread else set()
        if forgotten := [column for column in unread if name_key(column) in known]:
            yield (
                f"Earlier votes are tagged by {some_of(forgotten)} and these are not, so the segments leave "
                f"them out. To tag them, import them with {option('tags', spelled(forgotten))} instead."
            )

    def store(self, progress: Progress) -> None:
        source, next_id = "import" if self.reading.has_counts else SHARES_SOURCE, self.pending.first_vote_id
        committed_at = 0.0
        for chunk, statuses in self.staged.with_statuses(progress(self.staged, "Stored")):
            usual: dict[str, int | str] = {
                "weight": 1,
                "status": "counted",
                "source": source,
                "cast_at": now(),
            }
            ours = replace(chunk, votes=chunk.votes.renumber(self.items.ids))
            columns = stored_columns(ours, statuses, next_id, usual)
            shared = {name: value for name, value in usual.items() if name not in columns}
            if committed_at:
                let_others_write(committed_at)  # preparing this chunk has filled most of the pause
            with self.context.database.write() as connection:
                self._advance(connection)
                votes.insert(connection, self.pending.question, columns, **shared, import_id=self.pending.id)
            committed_at = time.monotonic()
            if next_id is not None:
                next_id += len(statuses)
        let_others_write(committed_at)

    def prepare(self, held: ExitStack) -> None:
        """Does what need not wait for the last transaction. `held` is left after that transaction."""
        if not self.existing:
            self._save_counts()
            return
        # No other import is published in the question until this change ends.
        change = self._change = held.enter_context(changing(self.context, self.pending.question))
        if overlap := self._find_overlap():
            raise overlap.refusal()
        if self._delta.unit > 1:
            change.allow_decimals()
        change.delta.counter.add_table(self._delta.table)
        change.delta.held += self._delta.held
        import_history.replace_votes(self.context, change, self.staged.last_row_of, self.pending.id)

    def _save_counts(self) -> None:
        """Nobody can reach a new question yet, so its counts need not lengthen the last transaction."""
        question_id = self.pending.question.id
        with self.context.database.write() as connection:
            self._advance(connection)
            if self._delta.unit > 1:
                require_exact(self._delta.table.total, self._delta.unit)
                pairs.allow_decimals(connection, questions.by_id(connection, question_id))
            self._delta.save(connection, questions.by_id(connection, question_id))

    def keep_alive(self) -> None:
        """Keeps what `prepare` holds from being taken for dead, while other questions are prepared."""
        if self._change:
            self._change.keep_alive()

    def publish(self, connection: Connection, of_whole_topic: bool) -> None:
        """Makes the votes count, in the last transaction. For a new question, lock the catalogue first."""
        if change := self._change:
            question = self._require_takes_imports(change.lock(connection))
            if question.merges != self.pending.question.merges:
                raise Conflict("items_merged", "Items were merged meanwhile. Import the file again.")
            if voters := self.staged.last_row_of:
                import_history.replace_latest_votes(connection, question, change, voters, self.pending.id)
            require_exact(question.total_weight + change.delta.table.total, question.unit)
            published = change.publish(connection, question)
            if reasons := self._passed_over_for(question):
                questions.revise(connection, published, passed_over=questions.as_passed_over(reasons))
        else:
            question = topics.lock_again(connection, self.pending.question)
            new_questions.publish(connection, self.pending.question, self.slug, self.reading)
        added = self.items.publish(connection, questions.by_id(connection, question.id))
        effects = Effects(added_items=added, replaces=self.options.replace)
        report = {**self._report, "reading": self.reading.saved_reading, "of_whole_topic": of_whole_topic}
        self._advance(connection, status="published", effects=effects, report=report)

    def _passed_over_for(self, question: Question) -> dict[int, str]:
        """A question that has no result of its own takes the file's, as when a topic is moved."""
        if question.total_weight or question.passed_over:
            return {}
        return new_questions.passed_over_in(self.reading, self.items.ids.tolist())

    def _advance(self, connection: Connection, **values: object) -> None:
        """Starts the import's part in a transaction, and refuses if it has been given up."""
        topics.lock(connection, self.pending.question.topic_id)
        if not imports.advance(connection, self.pending.id, "pending", **values):
            message = "The import stalled, or its question was deleted. Nothing was added."
            raise Conflict("import_abandoned", message)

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
            "created": not self.existing,
            "new_items": [item.name for item in self.items.added],
            "names": self.reading.names,
            "read_like": self.reading.read_like,
            "already_imported": self._overlap.repeats if self._overlap else 0,
            "result": self._result(),
        }

    def _result(self) -> list[str]:
        return result_sentences(*self._counted(), self._names, self.pending.question.rules())

    def _counted(self) -> tuple[PairTable, Ints]:
        """Returns the counts of the file's votes alone, and the ids of its shown items in name order."""
        counts = self._delta.table.with_size(len(self._names))
        kept_apart = self.reading.merges.keys() - self.items.applied_merges.keys()
        shown = np.delete(self.items.ids, list(self.reading.hidden_items() - kept_apart)).tolist()
        targets = merges.targets(self.pending.question.merges)
        ids = np.array(list({targets.get(item, item) for item in shown}), np.int64)
        return counts, ids[name_order([self._names[item] for item in ids.tolist()])]
