"""Changing a question's settings, and above all closing it: by hand, or when its time is up."""

from contextlib import suppress
from typing import Any

from sqlalchemy import Connection

from hammerrank.engine.pair_rows import rows_for
from hammerrank.errors import LimitExceeded, NotFound
from hammerrank.formats.phrases import count_of
from hammerrank.service.access import invite_tags, log, tokens
from hammerrank.service.catalogue import items as item_changes
from hammerrank.service.catalogue import question_settings
from hammerrank.service.catalogue.items import NewItems
from hammerrank.service.catalogue.setting_words import describe_change
from hammerrank.service.runtime.context import Context
from hammerrank.settings import Settings
from hammerrank.store import ballot_boxes, bulk, items, pairs, questions, topics, vote_text, votes
from hammerrank.store.questions import Question
from hammerrank.store.stamps import now
from hammerrank.store.votes import StoredVote


def close_overdue(context: Context) -> None:
    """Every use case runs after this, so a deadline needs no timer."""
    with context.database.read() as connection:
        overdue = questions.overdue(connection)
    for question in overdue:
        with suppress(NotFound), context.database.write() as connection:
            _close_if_overdue(connection, topics.lock_again(connection, question), context.settings)


def close_overdue_siblings(connection: Connection, question: Question, settings: Settings) -> None:
    """Under its lock, before it adds an item that must not reach them."""
    for other in questions.overdue(connection) if question.topic else ():
        if other.topic_id == question.topic_id and other.id != question.id:
            _close_if_overdue(connection, questions.by_id(connection, other.id), settings)


def _close_if_overdue(connection: Connection, question: Question, settings: Settings) -> None:
    if question.is_overdue:
        apply_changes(connection, question, {"closed": True}, settings)


def apply_changes(
    connection: Connection, before: Question, changed: dict[str, Any], settings: Settings
) -> None:
    question_settings.require_allowed_change(before, before._replace(**changed))
    invite_tags.require_none_if_secret(connection, before._replace(**changed))
    closing = "Voting closed at its deadline." if before.is_overdue else "Voting was closed."
    if changed.get("closed") and before.has_sealed_votes:
        closing += _count_sealed_votes(connection, before, settings)
        before = questions.by_id(connection, before.id)
    after = before._replace(**changed)
    questions.revise(connection, before, **changed)
    keep_items(connection, before, after)
    if after.closed != before.closed:
        log.record(
            connection,
            after,
            *(("closed", closing) if after.closed else ("reopened", "Voting was reopened.")),
        )
    old, new = ({"title": one.title, **question_settings.as_given(one)} for one in (before, after))
    sentences = [
        words for name in old if name in changed and (words := describe_change(name, old[name], new[name]))
    ]
    if "description_hash" in changed:
        sentences.append("The question's description was changed.")
    log.record(connection, after, "settings", *sentences)


def _count_sealed_votes(connection: Connection, question: Question, settings: Settings) -> str:
    """They become ordinary votes, all of one time and in the order of their receipts' hashes."""
    box = ballot_boxes.load(connection, question)
    known = items.load(connection, question)
    write_ins = NewItems(known, "shown" if question.write_ins == "open" else "pending", settings, "write-in")

    def id_of(item: int | str) -> int:
        if isinstance(item, int):
            return item
        try:
            return (write_ins.find(item) or write_ins.add(item)).id
        except LimitExceeded:
            return write_ins.add(item, "hidden").id

    def ranking_of(places: ballot_boxes.Places) -> str:
        # A write-in may since have become a name of an item that the vote also ranks.
        return vote_text.encode(vote_text.merged((map(id_of, place) for place in places), {}))

    cast_at, ballots = now(), [(key, places) for key, places in box.ballots.items() if places]
    cast = [
        StoredVote(
            number, ranking_of(places), 1, "counted", "invite", cast_at, tokens.our_voter("ballot", key)
        )
        for number, (key, places) in enumerate(ballots, question.last_vote_id + 1)
    ]
    votes.insert(connection, question, bulk.columns_of(StoredVote._fields, cast))
    counted = vote_text.decode_many(
        [vote.ranking for vote in cast], [question.unit] * len(cast), question.unit
    ).merge(known.targets)
    last_vote_id = question.last_vote_id + len(cast)
    pairs.add(connection, question, rows_for(counted), question.unit * len(cast), last_vote_id=last_vote_id)
    items.save(connection, question, write_ins.rows)
    ballot_boxes.save(connection, question, box._replace(ballots={}))
    blank = len(box.ballots) - len(cast)
    return (
        f" Invited voters cast {count_of(len(cast), 'secret ballot')}, and {blank:,} abstained or withdrew."
    )


def keep_items(connection: Connection, before: Question, after: Question) -> None:
    """A question of a topic keeps the items that it closes with, and an election only its own write-ins."""
    stays = before.closed == after.closed and (after.closed or before.is_election == after.is_election)
    if before.topic is None or stays:
        return
    kept = items.load(connection, before).unmerged.active if items.has_own(after) else []
    if not after.closed:
        kept = [item for item in kept if item.origin == "write-in"]
    if kept and not after.closed and not before.is_election:
        named = item_changes.named_by_votes(connection, before)
        kept = [item for item in kept if item.id in named]
    items.replace_own(connection, after, kept)
