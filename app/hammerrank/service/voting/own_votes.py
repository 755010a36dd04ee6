"""A voter's own votes: seeing them, and taking one back."""

from datetime import datetime

from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank.errors import Conflict, NotFound
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import open_question, open_topic
from hammerrank.service.catalogue.items import named
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.fields import NamedRanking, as_time
from hammerrank.service.voting import vote_ids
from hammerrank.service.voting.delta import count_out
from hammerrank.store import items, questions, vote_text, votes
from hammerrank.store.items import Items
from hammerrank.store.questions import Question
from hammerrank.store.votes import STANDING, Selection, Status, StoredVote

MOST_SHOWN = 100


class OwnVote(TypedDict):
    id: int
    ranking: NamedRanking
    cast_at: datetime
    status: Status
    pending: list[str]
    """Its items that wait for approval."""
    hidden: list[str]
    """Its items that were turned down or hidden. Neither kind is in the results."""


def own_votes(context: Context, caller: Caller, slug: str) -> list[OwnVote]:
    """Those that stand, newest first."""
    with context.database.read() as connection:
        question = open_question(connection, caller, "read", slug)
        if caller.voter is None:
            return []
        found = votes.page(connection, question, Selection(voter=caller.voter, statuses=STANDING), MOST_SHOWN)
        known = items.load(connection, question)
    return [_report(vote, vote_ids.shown_id(context, caller, question, vote.id), known) for vote in found]


def _report(vote: StoredVote, shown_id: int, known: Items) -> OwnVote:
    places = vote_text.decode(vote.ranking)
    ranked = [known.all[item] for place in places for item in place]
    return {
        "id": shown_id,
        "ranking": named(places, known),
        "cast_at": as_time(vote.cast_at),
        "status": vote.status,
        "pending": [item.name for item in ranked if item.status == "pending"],
        "hidden": [item.name for item in ranked if item.status not in ("shown", "pending")],
    }


def questions_answered(context: Context, caller: Caller, topic: str) -> list[str]:
    with context.database.read() as connection:
        own = questions.of_topic(connection, open_topic(connection, caller, "read", topic).topic_id)
        answered = votes.questions_answered(connection, caller.voter) if caller.voter else set()
    return [question.slug for question in own if question.slug in answered]


def retract(context: Context, caller: Caller, slug: str, vote_id: int) -> None:
    """Safe to repeat. A vote that this one replaced does not come back."""
    with context.database.write() as connection:
        question = open_question(connection, caller, "vote", slug, lock=True)
        selection = Selection(ids=_ids_meant(context, connection, caller, question, vote_id))
        found = votes.page(connection, question, selection, 1)
        if not found or not _is_theirs(found[0], caller):
            raise NotFound("unknown_vote", f"You have no vote {vote_id} on this question.")
        if found[0].status == "replaced":
            raise Conflict(
                "vote_replaced", f"Vote {vote_id} was replaced by a later one. Retract that instead."
            )
        if found[0].status in STANDING:
            count_out(connection, question, selection)
            votes.mark(connection, question, selection, "retracted")


def _ids_meant(
    context: Context, connection: Connection, caller: Caller, question: Question, given: int
) -> list[int]:
    """Where results are hidden only an alias is taken, or a voter could find their real id by trying."""
    if given < vote_ids.FIRST_ALIAS:
        return [given] if policy.may_see_results(caller, question) else []
    own = votes.read_columns(connection, question, Selection(voter=caller.voter or ""), "id")
    return [one for (ids,) in own for one in map(int, ids) if vote_ids.alias(context, question, one) == given]


def _is_theirs(vote: StoredVote, caller: Caller) -> bool:
    if caller.role == "key":  # a back end keeps its votes when its key is changed
        return vote.source.startswith("key:")
    return caller.is_admin or (caller.voter is not None and vote.voter == caller.voter)
