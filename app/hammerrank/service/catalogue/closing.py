"""Changing a question's settings, which includes closing and reopening it."""

from typing import Any

from sqlalchemy import Connection

from hammerrank.service.access import invite_tags
from hammerrank.service.audit import storage
from hammerrank.service.catalogue import anchors, question_settings
from hammerrank.service.catalogue import items as item_changes
from hammerrank.service.catalogue.sealed_votes import count_sealed_votes
from hammerrank.settings import Settings
from hammerrank.store import items, questions
from hammerrank.store.questions import Question


def apply_changes(
    connection: Connection, before: Question, changed: dict[str, Any], settings: Settings
) -> None:
    after = before._replace(**changed)
    question_settings.require_allowed_change(before, after, list(changed))
    invite_tags.require_none_if_secret(connection, after)
    anchored = None if "anchor" in changed else anchors.anchored_item(connection, before)
    questions.revise(connection, before, **changed)
    keep_items(connection, before, after)
    if anchored:  # it may have been renamed in the topic while this question was closed
        anchors.follow_item(connection, questions.by_id(connection, before.id), anchored)
    # The box is opened once the question has closed, so its write-ins owe nothing to the topic's other items.
    if changed.get("closed") and before.has_sealed_votes:
        with storage.exempt(connection):  # each ballot met its quotas when it was cast
            count_sealed_votes(connection, questions.by_id(connection, before.id), settings)


def keep_items(connection: Connection, before: Question, after: Question) -> None:
    """A question of a topic keeps the items that it closes with, and an election only its own write-ins."""
    stays_closed = before.closed and after.closed
    stays_open = not before.closed and not after.closed
    is_unchanged = stays_closed or (stays_open and before.keeps_own_items == after.keeps_own_items)
    if before.topic is None or is_unchanged:
        return
    known = items.load(connection, before).unmerged
    kept = known.active
    if not items.has_own(after):
        kept = [item for item in kept if known.of_topic.all[item.id].status == "sealed"]
    if not after.closed:
        kept = [item for item in kept if item.origin == "write-in"]
    begins_own_list = after.keeps_own_items and not before.keeps_own_items
    if kept and not after.closed and begins_own_list:
        named = item_changes.named_by_votes(connection, before)
        kept = [item for item in kept if item.id in named]
    items.replace_own(connection, after, kept)
