"""Giving a question's votes back, as a stream from one snapshot."""

from collections.abc import Generator, Iterator
from functools import partial
from typing import Any

import numpy as np
from sqlalchemy import Connection

from hammerrank import tags
from hammerrank.engine.arrays import Ints, new_ids_for
from hammerrank.formats import Batch, Export, write_votes
from hammerrank.formats.exported_settings import statements
from hammerrank.service.access import log
from hammerrank.service.access.callers import LOCAL_ADMIN, Caller
from hammerrank.service.access.owners import open_question
from hammerrank.service.catalogue.question_settings import READ_ONLY, as_given
from hammerrank.service.catalogue.questions import described
from hammerrank.service.files import archived_items
from hammerrank.service.runtime.context import Context
from hammerrank.store import bulk, items, scans, vote_text, votes
from hammerrank.store.items import DORMANT
from hammerrank.store.questions import Question
from hammerrank.store.votes import COUNTED, Selection
from hammerrank.times import IMPORT_SOURCES

NOT_SETTINGS = ("topic", *READ_ONLY)


def export_votes(context: Context, caller: Caller, slug: str, format: str) -> Generator[bytes, None, None]:
    """Returns a stream from one snapshot, which is held until the stream is closed."""
    pieces = _pieces(context, caller, slug, format)
    next(pieces)  # so that any refusal comes now
    return pieces


def _pieces(context: Context, caller: Caller, slug: str, format: str) -> Generator[bytes, None, None]:
    with context.database.read() as connection:
        question = open_question(connection, caller, "raw votes", slug)
        if format == "jsonl":
            export = _archive(connection, question)
        else:
            export = _counted(connection, question, with_tags_and_times=format == "csv")
        pieces = write_votes(format, export)
        yield b""
        yield from pieces


def _counted(connection: Connection, question: Question, with_tags_and_times: bool) -> Export:
    known = items.load(connection, question)
    new_ids = new_ids_for(np.array([item.id for item in known.shown], np.int64), len(known))
    has_sampling_weights = scans.has_sampling_weights(connection, question)
    texts = votes.distinct_tags(connection, question, COUNTED) if with_tags_and_times else []
    tag_names = sorted({name for text in texts for name in tags.decode(text)})
    may_have_times = with_tags_and_times and not question.secret
    has_times = may_have_times and votes.any_is_dated(connection, question, COUNTED)

    def batches() -> Iterator[Batch]:
        names = ("voter", "tags", "time") if tag_names or has_times or has_sampling_weights else ()
        for cast, packed in scans.scan(connection, question, COUNTED, *names):
            batch = Batch(cast.renumber(new_ids))
            if packed:
                voters, tagged, times = packed
                batch = Batch(
                    batch.votes, bulk.texts_if_any(voters), None, [*bulk.texts(tagged)], bulk.numbers(times)
                )
            yield batch

    passed_over = [known.names[item] for item in known.passed_over(question)]
    return Export(
        names=[item.name for item in known.shown],
        batches=batches,
        title=question.title,
        settings=statements(as_given(question), passed_over),
        tag_names=tag_names,
        has_times=has_times,
        has_sampling_weights=has_sampling_weights,
    )


def _archive(connection: Connection, question: Question) -> Export:
    known = items.load(connection, question).unmerged
    # Votes that no longer count are kept, so the items that only they name go along, hidden.
    dormant = {item.id for item in known.all if item.status in DORMANT}
    if dormant:
        for batch, _ in scans.scan(connection, question, Selection()):
            dormant -= set(batch.items.tolist())
    kept = [
        item._replace(status="hidden") if item.status in DORMANT else item
        for item in known.all
        if item.id not in dormant
    ]
    (settings,) = described(connection, [question], LOCAL_ADMIN)
    header = {
        "question": {name: value for name, value in settings.items() if name not in NOT_SETTINGS},
        "items": archived_items.write(connection, question, kept),
        "log": log.for_archive(connection, question),
    }
    new_ids = new_ids_for(np.array([item.id for item in kept], np.int64), len(known))
    batches = partial(_all_votes, connection, question, new_ids)
    return Export(names=[item.name for item in kept], batches=batches, archive=header)


def _all_votes(connection: Connection, question: Question, new_ids: Ints) -> Iterator[Batch]:
    """Yields the votes of every status, oldest first."""
    names = (
        "id",
        "ranking",
        "weight",
        "voter",
        "archived_status",
        "source",
        "cast_at",
        "replaces",
        "own_time",
        "tags",
    )
    for found in scans.read_packed(connection, question, Selection(), *names):
        packed = dict(zip(names, found, strict=True))
        ids, sources = bulk.numbers(packed["id"]), bulk.texts(packed["source"])
        columns: dict[str, list[Any]] = {
            "id": ids.tolist(),
            "status": bulk.texts(packed["archived_status"]),
            "source": sources,
            "cast_at": _iso_times(bulk.numbers(packed["cast_at"])),
        }
        if replaced := bulk.texts_if_any(packed["replaces"]):
            columns["replaces"] = [one and int(one) for one in replaced]
        if own_times := bulk.texts_if_any(packed["own_time"]):
            marked = zip(own_times, sources, strict=True)
            columns["own_time"] = [
                True if own and source in IMPORT_SOURCES else None for own, source in marked
            ]
        cast = vote_text.decode_packed(packed["ranking"], bulk.numbers(packed["weight"]), question.unit)
        voters, texts = bulk.texts_if_any(packed["voter"]), bulk.texts_if_any(packed["tags"])
        batch = Batch(cast.renumber(new_ids), voters, tags=texts, columns=columns)
        yield batch if (np.diff(ids) > 0).all() else batch.take(ids.argsort())


def _iso_times(times: Ints) -> list[str]:
    distinct, which = np.unique(times, return_inverse=True)
    spelled = np.datetime_as_string(distinct.astype("datetime64[ms]")).astype(object) + "+00:00"
    listed: list[str] = spelled[which].tolist()
    return listed
