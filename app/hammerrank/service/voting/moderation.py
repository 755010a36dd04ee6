"""List, exclude and restore votes, and erase a voter."""

from dataclasses import replace
from datetime import datetime

from pydantic import Field
from typing_extensions import TypedDict

from hammerrank.errors import InvalidInput
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import open_question
from hammerrank.service.catalogue.items import named
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.fields import (
    Identifier,
    NamedRanking,
    Request,
    RowId,
    Slug,
    StoredVoter,
    VoteId,
    as_milliseconds,
    as_time,
)
from hammerrank.service.voting import recount
from hammerrank.store import bulk, credentials, items, questions, topics, vote_text, votes
from hammerrank.store.items import Items
from hammerrank.store.votes import Selection, Status, StoredVote


class VoteFilter(Request):
    """A vote must match every field that is given."""

    ids: list[VoteId] | None = Field(None, max_length=bulk.PARAMETERS_PER_STATEMENT)
    since: datetime | None = None
    until: datetime | None = None
    """Both times are included. One with no zone is UTC."""
    source: Identifier | None = None
    address: Identifier | None = None
    voter: StoredVoter | None = None
    import_id: RowId | None = None

    def selection(self) -> Selection:
        since, until = (as_milliseconds(time) if time else None for time in (self.since, self.until))
        return Selection(self.ids, None, since, until, self.source, self.address, self.voter, self.import_id)


class VoteQuery(VoteFilter):
    status: Status | None = None
    before: VoteId | None = None
    """The `next` of the page before."""
    limit: int = Field(100, ge=1, le=1_000)


class Erasure(Request):
    voter: StoredVoter
    question: Slug | None = None
    """Left out, the voter is erased from every question."""


class VoteReport(TypedDict):
    id: int
    ranking: NamedRanking
    weight: int
    status: Status
    source: str
    cast_at: datetime
    voter: str | None
    address: str | None
    replaces: int | None
    import_id: int | None


class VotePage(TypedDict):
    votes: list[VoteReport]
    matching: int
    next: int | None


def list_votes(context: Context, caller: Caller, slug: str, query: VoteQuery) -> VotePage:
    selection = replace(query.selection(), statuses=[query.status] if query.status else None)
    with context.database.read() as connection:
        question = open_question(connection, caller, "manage", slug)
        found = votes.page(connection, question, selection, query.limit + 1, query.before)
        known = items.load(connection, question)
        return {
            "votes": [_report(vote, known) for vote in found[: query.limit]],
            "matching": votes.count(connection, question, selection),
            "next": found[-2].id if len(found) > query.limit else None,
        }


def exclude(context: Context, caller: Caller, slug: str, which: VoteFilter) -> int:
    """How many votes no longer count."""
    if which.selection() == Selection():
        raise InvalidInput(
            "filter_required", "Say which votes to exclude: by ids, time, source, voter or import."
        )
    selection = replace(which.selection(), statuses=["counted"])
    with context.database.write() as connection:
        question = open_question(connection, caller, "manage", slug, lock=True)
        recount.count_out(connection, question, selection)
        return votes.mark(connection, question, selection, "excluded")


def restore(context: Context, caller: Caller, slug: str, which: VoteFilter) -> int:
    """How many votes count again. One that its voter has since replaced or retracted stays so."""
    selection = replace(which.selection(), statuses=["excluded"])
    with context.database.write() as connection:
        question = open_question(connection, caller, "manage", slug, lock=True)
        recount.count_in(connection, question, selection)
        return votes.mark(connection, question, selection, "counted")


def erase_voter(context: Context, caller: Caller, erasure: Erasure) -> int:
    """Delete a voter's votes for good, whatever their status. Returns how many there were."""
    policy.require(caller, "manage")
    selection, erased = Selection(voter=erasure.voter), 0
    with context.database.write() as connection:
        if erasure.question:
            locked = [topics.lock_question(connection, erasure.question)]
        else:
            locked = list(
                questions.find_and_lock(
                    connection, votes.questions_voted_on(connection, erasure.voter)
                ).values()
            )
            credentials.remove_invite(connection, erasure.voter)
        for question in locked:
            recount.count_out(connection, question, selection)
            erased += votes.erase(connection, question, selection)
    return erased


def _report(vote: StoredVote, known: Items) -> VoteReport:
    return {
        "id": vote.id,
        "ranking": named(vote_text.decode(vote.ranking), known),
        "weight": vote.weight,
        "status": vote.status,
        "source": vote.source,
        "cast_at": as_time(vote.cast_at),
        "voter": vote.voter,
        "address": vote.address,
        "replaces": vote.replaces,
        "import_id": vote.import_id,
    }
