"""Importing a file into a question or a whole topic, all or nothing."""

import io
import itertools
import re
import tempfile
from collections.abc import AsyncIterable, Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import BinaryIO, TypeVar, cast

from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank.engine.purposes import purpose_and_rules
from hammerrank.errors import Conflict, InvalidInput, LimitExceeded, Unavailable, located
from hammerrank.formats import Batch, Reading, read_votes
from hammerrank.formats.phrases import quoted
from hammerrank.formats.preview import Preview, preview_table
from hammerrank.formats.topic import read_topic
from hammerrank.names import name_key
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.overdue import require_none_overdue
from hammerrank.service.access.owners import Owner
from hammerrank.service.audit import storage
from hammerrank.service.catalogue import items as item_changes
from hammerrank.service.catalogue.deadline_watch import DeadlineWatch
from hammerrank.service.catalogue.topics import MAX_QUESTIONS_AT_ONCE, free_slug
from hammerrank.service.files.import_plan import ImportOptions, ReadingOptions
from hammerrank.service.files.new_questions import closed_to_visitors, slug_taken
from hammerrank.service.files.question_import import ImportOutcome, Progress, QuestionImport
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.pool import Pool
from hammerrank.store import imports, items, questions, topics
from hammerrank.store.database import lock_catalogue
from hammerrank.store.topics import Topic

T = TypeVar("T")


class TitledOutcome(ImportOutcome):
    title: str


class TopicOutcome(TypedDict):
    topic: str
    created: bool
    questions: list[TitledOutcome]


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
    deadlines: DeadlineWatch

    async def run(self, caller: Caller, pieces: AsyncIterable[bytes], work: Callable[..., T]) -> T:
        """`work` is one of the functions below, with all but its context, caller and source given."""
        policy.require_before_lookup(caller, "manage")  # before any of it is written to disk
        with scratch_file() as upload:
            async for piece in pieces:
                upload.write(piece)
                if upload.tell() > storage.MOST_UPLOAD_BYTES and not caller.may_send_much:
                    raise storage.exceeded(storage.MOST_UPLOAD_BYTES, "bytes in a file")

            def attempt() -> T:
                upload.seek(0)
                return work(self.context, caller, source=upload)

            return await self.deadlines.after_closing(lambda: self.pool.run(caller.address, attempt))


def preview(
    context: Context, caller: Caller, source: BinaryIO, options: ReadingOptions, owner: Owner | None = None
) -> Preview | None:
    """Shows how a table would be read, starting from the earlier readings of `owner` if there is one."""
    policy.require_before_lookup(caller, "manage")  # without an owner it reads only the caller's own file
    with context.database.read() as connection:
        target = owner.open(connection, caller, "manage") if owner else None
        read_options = options.for_reading(connection, target, context.settings)
    return preview_table(source, read_options)


def _silently(batches: Iterable[Batch], verb: str) -> Iterable[Batch]:
    return batches


def import_file(
    context: Context,
    caller: Caller,
    slug: str,
    source: BinaryIO,
    options: ImportOptions,
    progress: Progress = _silently,
) -> ImportOutcome:
    with context.database.read() as connection:
        target = questions.find(connection, slug)
        policy.require(caller, "manage", target)  # only the admin chooses a new slug
        options.require_fit(target)
        read_options = options.for_reading(connection, target, context.settings)
    part = QuestionImport(context, target or slug, read_votes(source, read_options), options)
    with ExitStack() as files:
        part.read(lambda: files.enter_context(scratch_file()), progress)
        _run(context, [part], lambda connection: part.begin(connection, caller), progress)
    return part.outcome()


def import_topic(
    context: Context, caller: Caller, slug: str, source: BinaryIO, options: ImportOptions
) -> TopicOutcome:
    """Imports each question of the file into the topic's question with that title, or into a new one."""
    with context.database.read() as connection:
        topic = topics.find(connection, slug)
        policy.require(caller, "manage", topic)
        read_options = options.for_reading(connection, topic, context.settings)
    readings = _by_title(read_topic(source, read_options))
    with context.database.read() as connection:
        present = {one.title: one for one in questions.of_topic(connection, topic.topic_id)} if topic else {}
        slugs = {title: free_slug(connection, slug, title) for title in readings.keys() - present.keys()}
    parts = {}
    for title, reading in readings.items():
        with _naming(title):
            target = present.get(title)
            options.require_fit(target)
            parts[title] = QuestionImport(context, target or slugs[title], reading, options)
            parts[title].read(io.BytesIO, _silently)  # the reader holds a topic's votes in memory anyway

    def begin(connection: Connection) -> None:
        topic_id = _lock(connection, topic) if topic else _new_topic(connection, context, readings, options)
        for title, part in parts.items():
            with _naming(title):
                part.begin(connection, caller, topics.by_id(connection, topic_id))
        shown = {item.id for item in items.load(connection, topics.by_id(connection, topic_id)).shown}
        added = {item.id for part in parts.values() for item in part.items.added}
        item_changes.require_room(len(shown | added), context.settings)

    def name_topic(connection: Connection) -> None:
        if topic:
            _lock(connection, topic)
        elif topics.find(connection, slug):
            raise slug_taken(slug)
        else:
            created = next(iter(parts.values())).pending.question.topic_id
            topics.change(connection, created, slug=slug, title=slug)

    _run(context, list(parts.values()), begin, _silently, name_topic)
    outcomes: list[TitledOutcome] = [{**part.outcome(), "title": title} for title, part in parts.items()]
    return {"topic": slug, "created": topic is None, "questions": outcomes}


def _run(
    context: Context,
    parts: Sequence[QuestionImport],
    begin: Callable[[Connection], None],
    progress: Progress,
    name_topic: Callable[[Connection], None] | None = None,
) -> None:
    """Takes all parts through their steps. `name_topic` starts the last transaction of a whole topic."""
    stored = [part for part in parts if not part.stores_nothing]
    with context.database.write() as connection:
        begin(connection)
        storage.require_room(connection)  # now, since a dry run commits nothing
        for part in parts:
            if part.stores_nothing:
                imports.remove(connection, part.pending.id)
        if not stored:  # it has met every check that a real one would
            connection.rollback()
    try:
        for part in parts:
            part.count()
        for part in stored:
            part.store(progress)
        with ExitStack() as held:
            for part in stored:
                part.prepare(held)
                for other in stored:
                    other.keep_alive()
            if stored:
                _publish(context, stored, name_topic)
    except BaseException:
        for part in stored:
            part.abandon()
        raise


def _publish(
    context: Context, parts: Sequence[QuestionImport], name_topic: Callable[[Connection], None] | None
) -> None:
    with context.database.write() as connection:
        if not all(part.existing for part in parts):
            lock_catalogue(connection)
        if name_topic:
            name_topic(connection)
        question = topics.lock_again(connection, parts[0].pending.question)
        require_none_overdue(connection, question.topic_id)  # or the file's new items would reach it
        for part in parts:
            part.publish(connection, of_whole_topic=name_topic is not None)


def _by_title(readings: list[Reading]) -> dict[str, Reading]:
    if not readings:
        raise InvalidInput("no_votes", "The file holds no votes.")
    if len(readings) > MAX_QUESTIONS_AT_ONCE:
        message = f"The file has {len(readings):,} questions, and an import takes {MAX_QUESTIONS_AT_ONCE:,}."
        raise LimitExceeded("too_many_questions", message)
    by_title: dict[str, Reading] = {}
    for reading in readings:
        if reading.archive is not None:
            raise InvalidInput("invalid_file", "An archive holds one question. Import it into a question.")
        title = wanted = _as_words(reading.defaults.get("title") or "Untitled")
        copies = itertools.count(2)
        while title in by_title:
            title = f"{wanted} ({next(copies)})"
        reading.defaults["title"] = title
        by_title[title] = reading
    return by_title


def _as_words(title: str) -> str:
    """Turns a title such as `i-enjoy-using-it` into `I enjoy using it`."""
    if not re.fullmatch("[a-z]+(-[a-z0-9]*){2,}", title):
        return title
    return re.sub(r"\bi\b", "I", " ".join(title.replace("-", " ").split()).capitalize())


def _lock(connection: Connection, topic: Topic) -> int:
    if topics.lock_topic(connection, topic.slug).topic_id != topic.topic_id:
        raise slug_taken(topic.slug)
    return topic.topic_id


def _new_topic(
    connection: Connection, context: Context, readings: dict[str, Reading], options: ImportOptions
) -> int:
    """Creates a topic, which has no slug until the import is published, and returns its id."""
    is_exact = any(reading.defaults.get("names") == "exact" for reading in readings.values())
    topic_id = topics.create(connection, None, is_exact)
    topics.change(connection, topic_id, settings=closed_to_visitors(options))
    # Every item on the topic's list is a candidate in its elections. The others stay their question's own.
    elections = [set(reading.names) for reading in readings.values() if _keeps_own_items(reading, options)]
    names = {name_key(name, is_exact): name for reading in readings.values() for name in reading.names}
    listed = [name for name in names.values() if all(name in candidates for candidates in elections)]
    item_changes.declare(connection, topics.by_id(connection, topic_id), listed, context.settings)
    return topic_id


def _keeps_own_items(reading: Reading, options: ImportOptions) -> bool:
    purpose, rules = purpose_and_rules(reading.settings_under(vars(options)))
    return questions.keeps_own_items(purpose, rules.unranked, "key")


@contextmanager
def _naming(title: str) -> Iterator[None]:
    try:
        yield
    except (InvalidInput, Conflict) as error:
        raise located(error, quoted(title)) from None
