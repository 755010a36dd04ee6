"""A voter's own votes: seeing them, and taking one back."""

from datetime import datetime

from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank import tags
from hammerrank.errors import Conflict, NotFound
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import open_question, open_topic
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.fields import NamedRanking
from hammerrank.service.voting import secret_ballots, vote_ids
from hammerrank.service.voting.delta import count_out
from hammerrank.service.voting.ledger import voter_excluded
from hammerrank.service.voting.secret_ballots import SecretVoting, goes_in_box
from hammerrank.store import items, questions, scans, turnout, vote_text, votes
from hammerrank.store.ballot_boxes import BallotBox
from hammerrank.store.items import Item, Items
from hammerrank.store.questions import Question
from hammerrank.store.votes import STANDING, Selection, Status, StoredVote
from hammerrank.times import as_time

MOST_SHOWN = 100


class OwnVote(TypedDict):
    id: int
    ranking: NamedRanking
    cast_at: datetime | None
    """Null for a secret vote."""
    code: str | None
    """The code by which the vote can be found among the published ballots."""
    status: Status
    tags: dict[str, str]
    pending: list[str]
    """Its items that wait for approval."""
    hidden: list[str]
    """Its items that were turned down or hidden. Neither kind is in the results."""


class OwnVotes(TypedDict):
    votes: list[OwnVote]
    """The votes that stand, newest first. A secret one is shown only to its receipt."""
    has_voted: bool
    """Also true for a secret vote that is not shown, and for an abstention."""


def own_votes(context: Context, caller: Caller, slug: str) -> OwnVotes:
    with context.database.read() as connection:
        return read(context, connection, caller, open_question(connection, caller, "read", slug), MOST_SHOWN)


def read(context: Context, connection: Connection, caller: Caller, question: Question, most: int) -> OwnVotes:
    if caller.voter is None:
        return {"votes": [], "has_voted": False}
    known = items.load(connection, question)
    if goes_in_box(caller, question) and (caller.credential or not question.closed):
        return _sealed(BallotBox(connection, question), caller, known)
    found = votes.page(connection, question, Selection(voter=caller.voter, statuses=STANDING), most)
    reports: list[OwnVote] = []
    for vote in found:
        places = [
            [known.all[item] for item in place]
            for place in vote_text.merged(vote_text.decode(vote.ranking), known.targets)
        ]
        has_code = question.publish_ballots or question.secret
        code = vote_ids.ballot_code(context, question, vote.id, vote.voter) if has_code else None
        report = _report(vote_ids.shown_id(context, caller, question, vote.id), places, code)
        cast_at = None if question.secret else as_time(vote.cast_at)
        reports.append({**report, "status": vote.status, "cast_at": cast_at, "tags": tags.decode(vote.tags)})
    return {"votes": reports, "has_voted": bool(reports)}


def _sealed(box: BallotBox, caller: Caller, known: Items) -> OwnVotes:
    if caller.credential:
        return {"votes": [], "has_voted": box.is_spent(caller.credential.id)}
    if (ballot := box.find(secret_ballots.key_of(caller.voter))) is None:
        raise secret_ballots.unknown_receipt()
    written_in = [one for place in ballot for one in place if isinstance(one, str)]
    listed = [*known.all, *(Item(-1, name, "pending") for name in written_in)]
    ids = [
        [one if isinstance(one, int) else len(known) + written_in.index(one) for one in place]
        for place in ballot
    ]
    places = [[listed[item] for item in place] for place in vote_text.merged(ids, known.targets)]
    code = vote_ids.code_of_secret(caller.voter or "")
    return {"votes": [_report(secret_ballots.SEALED_ID, places, code)] if places else [], "has_voted": True}


def _report(shown_id: int, places: list[list[Item]], code: str | None) -> OwnVote:
    ranked = [item for place in places for item in place]
    return {
        "id": shown_id,
        "ranking": [place[0].name if len(place) == 1 else [item.name for item in place] for place in places],
        "cast_at": None,
        "code": code,
        "status": "counted",
        "tags": {},
        "pending": [item.name for item in ranked if item.status == "pending"],
        "hidden": [item.name for item in ranked if item.status not in ("shown", "pending")],
    }


def questions_answered(context: Context, caller: Caller, topic: str) -> list[str]:
    with context.database.read() as connection:
        topic_id = open_topic(connection, caller, "read", topic).topic_id
        own = questions.of_topic(connection, topic_id)
        invite = caller.credential if caller.role == "invite" else None
        progress = turnout.of_voter(connection, own, caller.voter, invite) if caller.voter else {}
        answered = []
        for question in own:
            wanted = None if question.closed else turnout.ballots_wanted(connection, question)
            if question.id in progress and progress[question.id].is_finished(wanted):
                answered.append(question.slug)
    return answered


def retract(context: Context, caller: Caller, slug: str, vote_id: int) -> None:
    """Takes a vote back, and is safe to repeat. A vote that this one replaced does not come back."""
    with context.database.write() as connection:
        question = open_question(connection, caller, "vote", slug, lock=True)
        if goes_in_box(caller, question):
            box = SecretVoting(connection, question, context.settings)
            box.withdraw(caller)
            box.write()
            return
        selection = Selection(ids=_ids_meant(context, connection, caller, question, vote_id))
        found = votes.page(connection, question, selection, 1)
        if not found or not _is_theirs(found[0], caller):
            raise NotFound("unknown_vote", f"You have no vote {vote_id} on this question.")
        if found[0].status == "replaced":
            raise Conflict(
                "vote_replaced", f"Vote {vote_id} was replaced by a later one. Retract that instead."
            )
        if found[0].status == "excluded" and not caller.manages(question):
            raise voter_excluded()
        if found[0].status in STANDING:
            count_out(connection, question, selection)
            votes.mark(connection, question, selection, "retracted")


def _ids_meant(
    context: Context, connection: Connection, caller: Caller, question: Question, given: int
) -> list[int]:
    """Where results are hidden only an alias is taken, or a voter could find their real id by trying."""
    if given < vote_ids.FIRST_ALIAS:
        return [given] if caller.is_trusted or policy.may_see_results(caller, question) else []
    own = scans.read_columns(connection, question, Selection(voter=caller.voter or ""), "id")
    return [one for (ids,) in own for one in map(int, ids) if vote_ids.alias(context, question, one) == given]


def _is_theirs(vote: StoredVote, caller: Caller) -> bool:
    if caller.role == "key":  # a back end keeps its votes when its key is changed
        return vote.source.startswith("key:")
    return caller.is_trusted or (caller.voter is not None and vote.voter == caller.voter)
