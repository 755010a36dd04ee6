"""How a write transaction has changed each question, worked out from its journal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from sqlalchemy import Connection

from hammerrank.store import items, journal, merges, questions
from hammerrank.store.imports import Import
from hammerrank.store.items import DORMANT, Item, Items
from hammerrank.store.journal import InviteChange, Journal, VoteMove
from hammerrank.store.questions import Question

COUNTS = frozenset(("last_vote_id", "total_weight", "checksum", "held_votes"))
BOOKKEEPING = COUNTS | {"slug", "listed", "closed", "merges", "unit"}
"""Any other column that a revision changes is a setting. So a new setting is logged and frozen by default."""


class ItemChange(NamedTuple):
    """An item that does not exist for users has the status `absent`, whatever the reason."""

    before: Item
    after: Item

    @property
    def is_new(self) -> bool:
        return self.before.status == "absent"

    @property
    def is_kept(self) -> bool:
        return "absent" not in (self.before.status, self.after.status)

    @property
    def is_renamed(self) -> bool:
        return self.is_kept and self.before.name != self.after.name


class MergeChange(NamedTuple):
    item: Item
    old_target: Item | None
    new_target: Item | None


@dataclass
class QuestionDiff:
    before: Question
    after: Question
    settings: Sequence[str] = ()
    """The names of the columns."""
    items: Sequence[ItemChange] = ()
    merges: Sequence[MergeChange] = ()
    moves: Sequence[VoteMove] = ()
    imports: list[Import] = field(default_factory=list)
    invites: list[InviteChange] = field(default_factory=list)

    @property
    def is_created(self) -> bool:
        """An import builds a question before it has a slug. It is created when it gets one."""
        return not self.before.slug

    @property
    def is_deleted(self) -> bool:
        return not self.after.slug

    @property
    def closes(self) -> bool:
        return self.after.closed and not self.before.closed

    @property
    def reopens(self) -> bool:
        return self.before.closed and not self.after.closed

    @property
    def may_change_result(self) -> bool:
        has_other_rules = self.before.rules() != self.after.rules() or "passed_over" in self.settings
        has_other_items = any(change.before.status != change.after.status for change in self.items)
        return has_other_rules or has_other_items or bool(self.merges or self.moves)

    @property
    def has_new_votes(self) -> bool:
        return any(move.is_new_vote for move in self.moves)


def changed_settings(before: Question, after: Question, names: Sequence[str]) -> list[str]:
    """Returns the names among these that are settings, and whose values differ."""
    settings = (name for name in names if name not in BOOKKEEPING)
    return [name for name in settings if getattr(before, name) != getattr(after, name)]


def has_only_votes(noted: Journal) -> bool:
    """Whether the transaction only cast votes on questions that are not secret, as nearly all do."""
    changes_more_than_votes = noted.items or noted.imports or noted.invites
    if changes_more_than_votes or noted.storage:
        return False
    if noted.revisions.keys() != noted.moves.keys():
        return False
    for question_id, revision in noted.revisions.items():
        is_casting = all(move.is_new_vote for move in noted.moves[question_id])
        changes_only_counts = revision.changes.keys() <= COUNTS
        if revision.before.secret or not (is_casting and changes_only_counts):
            return False
    return True


def find_differences(connection: Connection) -> list[QuestionDiff]:
    """Returns how each question has changed, if users could reach it before the transaction or can after."""
    noted = journal.of(connection)
    found: dict[int, QuestionDiff] = {}
    for question_id, revision in noted.revisions.items():
        before, after = revision.before, revision.after
        difference = QuestionDiff(before, after, changed_settings(before, after, list(revision.changes)))
        difference.moves = noted.moves.get(question_id, ())
        if before.merges != after.merges and not difference.is_created:
            difference.merges = _merge_changes(connection, before, after)
        found[question_id] = difference

    def of(question: Question) -> QuestionDiff:
        if question.id not in found:
            found[question.id] = QuestionDiff(question, question)
        return found[question.id]

    for question_id in noted.moves.keys() - found.keys():
        of(questions.by_id(connection, question_id)).moves = noted.moves[question_id]
    for question, changes in _item_changes(connection, noted):
        of(question).items = changes
    for entry in noted.imports:
        of(questions.by_id(connection, entry.question_id)).imports.append(entry)
    for question, invites in _invite_changes(connection, noted):
        of(question).invites += invites
    return [one for one in found.values() if one.before.slug or one.after.slug]


def _merge_changes(connection: Connection, before: Question, after: Question) -> list[MergeChange]:
    known = items.load_many(connection, after.topic_id, [after])[after.id].all
    old = {item: known[target] for item, target in merges.decode(before.merges).items()}
    new = {item: known[target] for item, target in merges.decode(after.merges).items()}
    changed = sorted(item for item in old.keys() | new.keys() if old.get(item) != new.get(item))
    return [MergeChange(known[item], old.get(item), new.get(item)) for item in changed]


def _item_changes(connection: Connection, noted: Journal) -> Iterator[tuple[Question, list[ItemChange]]]:
    by_topic = defaultdict(list)
    for question, _ in noted.items.values():
        revision = noted.revisions.get(question.id)
        by_topic[question.topic_id].append(revision.after if revision else question)
    for topic_id, own in by_topic.items():
        views = items.load_many(connection, topic_id, own)
        compared: dict[tuple[Items, Items], list[ItemChange]] = {}  # most questions share their views
        for question in own:
            pair = noted.items[question.id][1], views[question.id]
            if pair not in compared:
                compared[pair] = list(_compare(*pair))
            if compared[pair]:
                yield question, compared[pair]


def _compare(before: Items, after: Items) -> Iterator[ItemChange]:
    for old, new in zip_longest(before.all, after.all):
        if old != new:
            absent = Item(new.id, new.name, "absent", new.origin)
            # An item's origin is not shown, so it is no change when a write-in is put on the topic's list.
            existed = old is not None and old.status not in DORMANT
            was = old._replace(origin=new.origin) if existed else absent
            now = absent if new.status in DORMANT else new
            if was != now:
                yield ItemChange(was, now)


def _invite_changes(connection: Connection, noted: Journal) -> Iterator[tuple[Question, list[InviteChange]]]:
    """A topic's invites reach its open questions."""
    by_scope = defaultdict(list)
    for change in noted.invites:
        invite = change.before or change.after
        if invite and change.before != change.after:
            by_scope[invite.scope].append(change)
    for scope, changes in by_scope.items():
        if scope.question_id:
            yield questions.by_id(connection, scope.question_id), changes
        elif scope.topic_id and any(change.diverts_link for change in changes):  # logged with no vote too
            for question in questions.of_topic(connection, scope.topic_id):
                if not question.closed:
                    yield question, changes
        elif scope.topic_id:
            for question in questions.open_with_votes(connection, scope.topic_id):
                yield question, changes
