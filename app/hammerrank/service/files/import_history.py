"""The imports that a question has had, and undoing one."""

from datetime import datetime

from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank.errors import NotFound
from hammerrank.formats.report import ImportReport
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import open_question
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.fields import as_time
from hammerrank.service.voting import recount
from hammerrank.store import bulk, imports, items, pairs, questions, votes
from hammerrank.store.questions import Question
from hammerrank.store.votes import STANDING, Selection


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


def undo_import(context: Context, caller: Caller, slug: str, import_id: int) -> None:
    """Its votes are retracted and kept; the votes it replaced and the items it found are as before."""
    selection = Selection(import_id=import_id, statuses=STANDING)
    with context.database.write() as connection:
        question = open_question(connection, caller, "manage", slug, lock=True)
        found = {one.id: one for one in imports.of_question(connection, question, "published", "undone")}
        if import_id not in found:
            raise NotFound("unknown_import", f"{slug!r} has no import {import_id}.")
        if not imports.advance(connection, import_id, "published", status="undone"):
            return
        recount.count_out(connection, question, selection)
        _bring_back(connection, question, found[import_id].effects["replaced_votes"], selection)
        votes.mark(connection, question, selection, "retracted")
        known, in_use = (
            items.load(connection, question),
            pairs.items_with_votes(connection, question.topic_id),
        )
        in_use |= _items_of_excluded_votes(connection, question)
        unused = [known.all[item] for item in found[import_id].effects["added_items"] if item not in in_use]
        items.save(connection, known, [item._replace(status="withdrawn") for item in unused])


def _bring_back(connection: Connection, question: Question, replaced: list[int], undone: Selection) -> None:
    """Only for voters whose vote is still the import's: the others have since voted again or retracted."""
    if not replaced:
        return
    unchanged = {voter for _, voters in votes.scan(connection, question, undone) for voter in voters}
    for ids in bulk.in_chunks(replaced):
        earlier = votes.page(connection, question, Selection(ids=ids), len(ids))
        back = Selection(ids=[vote.id for vote in earlier if vote.voter in unchanged])
        recount.count_in(connection, questions.by_id(connection, question.id), back)
        votes.mark(connection, question, back, "counted")


def _items_of_excluded_votes(connection: Connection, question: Question) -> set[int]:
    """They may be restored, and will need their items."""
    return {
        item
        for sibling in questions.of_topic(connection, question.topic_id)
        for batch, _ in votes.scan(connection, sibling, Selection(statuses=["excluded"]))
        for item in set(batch.items.tolist())
    }
