"""All that a ballot needs to know of one question and its voter, read in one snapshot."""

from itertools import chain
from typing import NotRequired

from sqlalchemy import Connection

from hammerrank.service.access import tokens
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import open_question, open_topic
from hammerrank.service.catalogue import item_editing, questions
from hammerrank.service.catalogue.item_editing import ItemReport
from hammerrank.service.catalogue.questions import QuestionReport
from hammerrank.service.runtime.context import Context
from hammerrank.service.voting import own_votes, secret_ballots
from hammerrank.service.voting.own_votes import OwnVotes
from hammerrank.store import items, turnout, vote_text, votes
from hammerrank.store.items import Items
from hammerrank.store.questions import Question
from hammerrank.store.turnout import Progress
from hammerrank.store.votes import STANDING, Selection, StoredVote

RECENT_VOTES = 10


class VoterState(OwnVotes):
    question: QuestionReport
    created_at: int
    """When the question was made, in milliseconds. It tells the question from an earlier one of its slug."""
    items: NotRequired[list[ItemReport]]
    """The shown items, if they were asked for."""
    turn: int
    """How many votes the caller has cast, with those since replaced or withdrawn."""
    ballots: int
    """How many of them stand."""
    ballots_wanted: int | None
    is_excluded: bool
    pairs: list[list[int | str]]
    """The two items of each standing vote on a pair: the id of a shown item, or else its name."""
    pending: list[str]
    """The items of the caller's standing votes that wait for approval."""
    hidden: list[str]
    """The items of any of the caller's votes that were turned down or hidden."""
    merged: list[tuple[int | str, str]]
    """The id or the name of a merged item that the caller may know, and the name that it counts as."""
    receipt: NotRequired[str]
    """The receipt of the secret vote that was cast with the request's Idempotency-Key."""


def read(context: Context, caller: Caller, slug: str, with_items: bool, retry_key: str | None) -> VoterState:
    with context.database.read() as connection:
        question = open_question(connection, caller, "read", slug)
        known = items.load(connection, question)
        own = _all_votes(connection, question, caller)
        cast = [(_counted_items(vote, known), vote.status in STANDING) for vote in own]
        progress = Progress()
        if cast and caller.voter:
            progress = turnout.of_voter(connection, [question], caller.voter, None).get(question.id, progress)
        standing = [ids for ids, stands in cast if stands]
        in_standing = [known.all[item] for item in sorted(set().union(*standing))]
        in_any = [known.all[item] for item in sorted(set().union(*(ids for ids, _ in cast)))]
        recent = own_votes.read(context, connection, caller, question, RECENT_VOTES)
        state: VoterState = {
            "votes": recent["votes"],
            "has_voted": recent["has_voted"],
            "question": questions.report(connection, question, caller),
            "created_at": question.created_at,
            "turn": len(cast),
            "ballots": progress.ballots,
            "ballots_wanted": turnout.ballots_wanted(connection, question),
            "is_excluded": progress.is_excluded and not caller.manages(question),
            "pairs": [[_id_or_name(known, item) for item in ids] for ids in standing if len(ids) == 2],
            "pending": [item.name for item in in_standing if item.status == "pending"],
            "hidden": [item.name for item in in_any if item.status not in ("shown", "pending")],
            "merged": _merges_known_to(own, known),
        }
        if with_items:
            state["items"] = item_editing.reports(connection, question, known, known.shown)
        if retry_key and (receipt := secret_ballots.find_receipt(connection, question, caller, retry_key)):
            state["receipt"] = receipt
    return state


def topic_key(context: Context, caller: Caller, slug: str) -> str:
    """Returns what a browser keeps a voter's ticks under. A later topic with this slug has another."""
    with context.database.read() as connection:
        topic = open_topic(connection, caller, "read", slug)
    return tokens.digest(context.secret.hex(), str(topic.topic_id))[:16]


def _all_votes(connection: Connection, question: Question, caller: Caller) -> list[StoredVote]:
    """Returns the votes that the caller has cast openly."""
    if caller.voter is None or secret_ballots.goes_in_box(caller, question):
        return []
    return votes.page(connection, question, Selection(voter=caller.voter), question.last_vote_id)


def _counted_items(vote: StoredVote, known: Items) -> list[int]:
    return list(chain.from_iterable(vote_text.merged(vote_text.decode(vote.ranking), known.targets)))


def _merges_known_to(own: list[StoredVote], known: Items) -> list[tuple[int | str, str]]:
    """A write-in that was merged before it was shown is told only to those who named it."""
    if not known.targets:
        return []
    named = {item for vote in own for place in vote_text.decode(vote.ranking) for item in place}
    merged: list[tuple[int | str, str]] = []
    for item, target in known.targets.items():
        was_shown = known.unmerged.all[item].status == "shown"
        if known.all[target].status == "shown" and (was_shown or item in named):
            keys: list[int | str] = [item, known.names[item]] if was_shown else [known.names[item]]
            merged += [(key, known.names[target]) for key in keys]
    return merged


def _id_or_name(known: Items, item: int) -> int | str:
    """A waiting item's id would tell how many names others have written in."""
    return item if known.all[item].status == "shown" else known.names[item]
