"""Merging one item into another, and undoing that: all or nothing, without making live votes wait.

Each question that it reaches has a change under way. That marks the counted votes which name the item,
so the last transaction learns which of them were replaced or withdrawn while they were recounted.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from sqlalchemy import Connection

from hammerrank.engine.pair_table import PairTable
from hammerrank.engine.votes import final_targets
from hammerrank.errors import Conflict, InvalidInput, Unavailable
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import Owner
from hammerrank.service.catalogue import item_editing
from hammerrank.service.catalogue.item_editing import ItemReport, OpenItem
from hammerrank.service.runtime.context import Context, let_others_write
from hammerrank.service.voting.changes import IDS_PER_SLICE, Change, changing
from hammerrank.store import changes, items, merges, questions, topics, vote_text
from hammerrank.store.items import DORMANT, Items
from hammerrank.store.questions import Question
from hammerrank.store.topics import Topic
from hammerrank.store.votes import Selection

MOST_NAMES_SEARCHED = 20
"""With more merged items than this, it is quicker to recount every vote than to search for theirs."""


class _Merge(NamedTuple):
    item: int
    target: int | None
    """None undoes the item's merge."""

    def applied_to(self, connection: Connection, owner: Topic | Question) -> str:
        """Returns the owner's new merges: unchanged if it lacks the item, or does not show the target."""
        known, wanted = items.load(connection, owner).unmerged.all, merges.decode(owner.merges)
        if self.target is None:
            wanted.pop(self.item, None)
        elif known[self.item].status not in DORMANT and known[self.target].status == "shown":
            wanted[self.item] = self.target
        try:
            final_targets(wanted)
        except ValueError:  # a reopened question has them merged the other way round
            return owner.merges
        return merges.encode(wanted)


class _Recount:
    def __init__(self, change: Change, after: str) -> None:
        self.change, self.after = change, after
        self._old, self._new = merges.targets(change.question.merges), merges.targets(after)
        moved = {item for item, _ in self._old.items() ^ self._new.items()}
        self._naming = moved if len(moved) <= MOST_NAMES_SEARCHED else None
        self.next_id = 1

    def mark(self, connection: Connection, question: Question, count: int) -> list[list[str]]:
        """Marks the votes to recount among the next `count` ids. Returns their rankings and weights."""
        ids = range(self.next_id, min(self.next_id + count, question.last_vote_id + 1))
        self.next_id = ids.stop
        selection = Selection(id_range=ids, naming=self._naming)
        return changes.mark(connection, question, selection, {"counted": "counted"})[:2]

    def count(self, rankings: Sequence[str], weights: Sequence[str], sign: int = 1) -> None:
        signed = [sign * int(weight) for weight in weights]
        cast = vote_text.decode_many(rankings, signed, self.change.question.unit)
        moved = PairTable.of(cast.merge(self._new)) - PairTable.of(cast.merge(self._old))
        self.change.delta.counter.add_table(moved)

    def take_slice(self) -> bool:
        """Recounts the next slice. Returns False once it has caught up with the votes that arrive."""
        with self.change.transaction() as (connection, question):
            rankings, weights = self.mark(connection, question, IDS_PER_SLICE)
        self.count(rankings, weights)
        let_others_write()
        return self.next_id <= question.last_vote_id

    def publish(self, connection: Connection, question: Question) -> None:
        rankings, weights = self.mark(connection, question, question.last_vote_id)
        self.count(rankings, weights)
        rankings, weights, *_ = changes.finish(connection, question)
        self.count(rankings, weights, -1)
        self.change.delta.save(connection, question, merges=self.after)


def merge_item(
    context: Context,
    caller: Caller,
    owner: Owner,
    item_id: int,
    target: int | None,
    if_match: str | None = None,
) -> ItemReport:
    merge = _Merge(item_id, target)

    def plan(connection: Connection, *, lock: bool) -> tuple[OpenItem, dict[int, tuple[Question, str]]]:
        opened = item_editing.open_item(connection, caller, owner, item_id, if_match, lock=lock)
        _require_possible(opened.items, owner, merge)
        reached = _reached(connection, opened)
        if target is not None and any(item_id in one.passed_over_reasons for one in reached):
            message = (
                f"{opened.item.name!r} is passed over, which a merge would undo. Merge the other into it."
            )
            raise Conflict("item_is_passed_over", message)
        planned = ((one, merge.applied_to(connection, one)) for one in reached)
        return opened, {one.id: (one, after) for one, after in planned if after != one.merges}

    with context.database.read() as connection:
        _, planned = plan(connection, lock=False)
    with ExitStack() as held:
        recounts: dict[int, _Recount] = {}
        for question, after in planned.values():
            recounts[question.id] = _Recount(held.enter_context(changing(context, question)), after)
            _keep_alive(recounts)
        for recount in recounts.values():
            while recount.take_slice():
                _keep_alive(recounts)
        with context.database.write() as connection:
            opened, planned = plan(connection, lock=True)
            wanted = {question_id: after for question_id, (_, after) in planned.items()}
            recounted = {question_id: recount.after for question_id, recount in recounts.items()}
            if wanted != recounted:
                message = "The questions or their items changed meanwhile, so nothing was done. Try again."
                raise Unavailable("change_abandoned", message)
            for recount in recounts.values():
                recount.publish(connection, recount.change.lock(connection))
            _save_in_topic(connection, opened, merge)
            return item_editing.report_after_change(connection, opened.owner, item_id)


def _require_possible(known: Items, owner: Owner, merge: _Merge) -> None:
    if merge.target == merge.item:
        raise InvalidInput("invalid_request", "An item cannot be merged into itself.")
    if merge.target is not None:
        target = item_editing.active_item(known, owner, merge.target)
        if target.status != "shown":
            message = f"{target.name!r} is {target.status}. Merge into an item that is shown."
            raise Conflict("target_not_shown", message)


def _reached(connection: Connection, opened: OpenItem) -> list[Question]:
    owner = opened.owner
    if isinstance(owner, Question) and owner.closed:
        return [owner]
    own = questions.of_topic(connection, owner.topic_id)
    return [one for one in own if not (one.closed or one.is_overdue)]


def _keep_alive(recounts: dict[int, _Recount]) -> None:
    for recount in recounts.values():
        recount.change.keep_alive()


def _save_in_topic(connection: Connection, opened: OpenItem, merge: _Merge) -> None:
    topic = topics.by_id(connection, opened.owner.topic_id)
    if topic.slug and not opened.stays_local:
        topics.change(connection, topic.topic_id, merges=merge.applied_to(connection, topic))
    items.revise(connection, opened.owner)
