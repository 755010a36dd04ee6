"""The imports that a question has had, the votes that they replaced, and undoing one."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank.errors import NotFound
from hammerrank.formats.report import ImportReport
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import open_question
from hammerrank.service.catalogue.items import may_change, named_by_counts, named_by_uncounted_votes
from hammerrank.service.runtime.context import Context
from hammerrank.service.voting.changes import IDS_PER_SLICE, Change, changing
from hammerrank.store import bulk, changes, imports, items, merges, questions, scans, topics, votes
from hammerrank.store.items import DORMANT
from hammerrank.store.questions import Question
from hammerrank.store.votes import REPLACEABLE, REPLACED_BY_IMPORT, Selection
from hammerrank.times import as_time


class ImportRecord(TypedDict):
    id: int
    filename: str
    status: str
    changed_at: datetime
    report: ImportReport


def list_imports(context: Context, caller: Caller, slug: str) -> list[ImportRecord]:
    with context.database.read() as connection:
        found = imports.of_question(
            connection, open_question(connection, caller, "manage", slug), "published", "undone"
        )
    return [
        {
            "id": one.id,
            "filename": one.filename,
            "status": one.status,
            "changed_at": as_time(one.touched_at),
            "report": one.report,
        }
        for one in found
    ]


def replace_votes(context: Context, change: Change, voters: Collection[str], import_id: int) -> None:
    """Marks the votes that these voters had when the change began."""
    for some in bulk.in_chunks(list(voters), IDS_PER_SLICE):
        with context.database.read() as connection:
            found = votes.replaceable_votes(connection, change.question, some)
        for ids in bulk.in_chunks([vote.id for own in found.values() for vote in own], IDS_PER_SLICE):
            change.mark(Selection(ids=ids), REPLACED_BY_IMPORT, replaced_by_import=import_id)
        change.keep_alive()


def replace_latest_votes(
    connection: Connection, question: Question, change: Change, voters: Collection[str], import_id: int
) -> None:
    """Marks the votes that these voters have cast since, in the change's last transaction."""
    latest = Selection(id_range=range(change.question.last_vote_id + 1, question.last_vote_id + 1))
    for ids, cast_by in scans.read_columns(connection, question, latest, "id", "voter"):
        theirs = [int(one) for one, voter in zip(ids, cast_by, strict=True) if voter in voters]
        for some in bulk.in_chunks(theirs):
            chosen = Selection(ids=some)
            marked = changes.mark(
                connection, question, chosen, REPLACED_BY_IMPORT, replaced_by_import=import_id
            )
            change.count(marked, REPLACED_BY_IMPORT)


def undo_import(context: Context, caller: Caller, slug: str, import_id: int) -> None:
    """Retracts an import's votes. Undoing in any order leaves what would have been without that import."""
    with context.database.read() as connection:
        question = open_question(connection, caller, "manage", slug)
    with changing(context, question) as change:
        with context.database.read() as connection:
            found = {one.id: one for one in imports.of_question(connection, question, "published", "undone")}
        if import_id not in found:
            raise NotFound("unknown_import", f"{slug!r} has no import {import_id}.")
        if found[import_id].status == "published":
            change.mark(Selection(import_id=import_id), dict.fromkeys(REPLACEABLE, "retracted"))
        replacing = {
            one.id for one in found.values() if one.effects["replaces"] and one.status == "published"
        }
        if import_id in replacing:
            _bring_back(context, change, replacing - {import_id})
        # An item stays while any import that is not undone names it, whichever of them added it.
        undone = [one for one in found.values() if one.status == "undone" or one.id == import_id]
        added = {item for one in undone for item in one.effects["added_items"]}
        needed = _named_by_uncounted_votes(context, change) if added else {}
        with change.transaction() as (connection, question):
            imports.advance(connection, import_id, "published", status="undone")
            _withdraw_items(connection, caller, change.publish(connection, question), added, needed)


def _bring_back(context: Context, change: Change, still_replacing: set[int]) -> None:
    """Restores the replaced votes that none of the remaining imports would have replaced."""
    statuses = {replaced: status for status, replaced in REPLACED_BY_IMPORT.items()}
    for part in Selection(statuses=list(statuses)).in_slices(change.question, IDS_PER_SLICE):
        back: list[int] = []
        with context.database.read() as connection:
            columns = scans.read_columns(
                connection, change.question, part, "id", "voter", "replaced_by_import"
            )
            for ids, voters, replacers in columns:
                latest = votes.latest_imports(connection, change.question, list(set(voters)), still_replacing)
                rows = zip(ids, voters, replacers, strict=True)
                back += [int(vote_id) for vote_id, voter, by in rows if latest.get(voter, 0) < int(by)]
        if back:
            change.mark(Selection(ids=back), statuses)
        change.keep_alive()


def _named_by_uncounted_votes(context: Context, change: Change) -> dict[int, set[int]]:
    """Maps each question to the items of its uncounted votes after the undo. Those may come to count."""
    with context.database.read() as connection:
        named = {}
        for question in questions.of_topic(connection, change.question.topic_id):
            after = question._replace(pending_change=None) if question.id == change.question.id else question
            named[question.id] = named_by_uncounted_votes(connection, after)
            change.keep_alive()
        return named


def _withdraw_items(
    connection: Connection, caller: Caller, question: Question, added: set[int], needed: dict[int, set[int]]
) -> None:
    known = items.load(connection, question)
    unused = {
        item
        for item in added
        if known.all[item].origin == "write-in" and known.all[item].status not in DORMANT
    }
    if unused:
        unused -= named_by_counts(connection, question) | needed[question.id]
    if not unused:
        return
    if question.topic is not None:
        items.save_own(
            connection, question, [known.all[item]._replace(status="withdrawn") for item in unused]
        )
    if may_change(connection, caller, question):
        topic = topics.by_id(connection, question.topic_id)
        unused -= _needed_in_topic(connection, question, needed) | merges.involved(topic.merges)
        items.save(
            connection, topic, [known.of_topic.all[item]._replace(status="withdrawn") for item in unused]
        )
    items.revise(connection, question)


def _needed_in_topic(connection: Connection, question: Question, needed: dict[int, set[int]]) -> set[int]:
    """The items that its siblings' votes name, and the candidates of the open elections among them."""
    siblings = [one for one in questions.of_topic(connection, question.topic_id) if one.id != question.id]
    found: set[int] = set()
    for sibling in siblings:
        found |= named_by_counts(connection, sibling) | needed.get(sibling.id, set())
    elections = [one for one in siblings if one.keeps_own_items and not one.closed]
    for view in items.load_many(connection, question.topic_id, elections).values():
        found.update(item.id for item in view.active)
    return found
