"""List, exclude, restore and release votes, and erase a voter."""

from dataclasses import replace
from datetime import datetime
from itertools import compress

import numpy as np
from pydantic import Field
from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank import tags
from hammerrank.engine.weights import ROW_VOTER, Weight, amount
from hammerrank.errors import Conflict, InvalidInput
from hammerrank.service.access import invite_tags, policy, tokens
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.owners import open_question
from hammerrank.service.catalogue.items import approve_write_ins, named
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.fields import (
    Identifier,
    NamedRanking,
    Request,
    RowId,
    Slug,
    StoredVoter,
    VoteId,
)
from hammerrank.service.voting.changes import changing
from hammerrank.service.voting.delta import count_out
from hammerrank.store import (
    bulk,
    credentials,
    items,
    questions,
    scans,
    stored_answers,
    topics,
    turnout,
    vote_text,
    voters,
    votes,
)
from hammerrank.store.items import Items
from hammerrank.store.votes import REPLACED_BY_IMPORT, STANDING, Selection, Status, StoredVote, Trace
from hammerrank.times import as_milliseconds, as_time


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
    status: Status | None = None

    def selection(self) -> Selection:
        since, until = (as_milliseconds(time) if time else None for time in (self.since, self.until))
        return Selection(
            ids=self.ids,
            since=since,
            until=until,
            source=self.source,
            address=self.address,
            voter=self.voter,
            import_id=self.import_id,
        )


class VoteQuery(VoteFilter):
    before: VoteId | None = None
    """The `next` of the page before."""
    limit: int = Field(100, ge=1, le=1_000)


class Erasure(Request):
    voter: StoredVoter
    question: Slug | None = None
    """Left out, the voter is erased from every question."""
    source: Identifier | None = None
    """The application whose voter it is, as its votes name it: `key:3`."""


class VoteReport(TypedDict):
    id: int
    ranking: NamedRanking
    weight: Weight
    status: Status
    source: str
    cast_at: datetime
    voter: str | None
    address: str | None
    replaces: int | None
    import_id: int | None
    tags: dict[str, str]


class VotePage(TypedDict):
    votes: list[VoteReport]
    matching: int
    counted: int
    """How many of those that match have the status `counted`."""
    next: int | None


def list_votes(context: Context, caller: Caller, slug: str, query: VoteQuery) -> VotePage:
    selection = replace(
        query.selection(), statuses=votes.stored_statuses(query.status) if query.status else None
    )
    with context.database.read() as connection:
        question = open_question(connection, caller, "raw votes", slug)
        found = votes.page(connection, question, selection, query.limit + 1, query.before)
        known = items.load(connection, question)
        counted = replace(selection, statuses=["counted"])
        return {
            "votes": [_report(vote, known, question.unit) for vote in found[: query.limit]],
            "matching": votes.count(connection, question, selection),
            "counted": votes.count(connection, question, counted) if query.status in (None, "counted") else 0,
            "next": found[-2].id if len(found) > query.limit else None,
        }


def only_voter_starting_with(context: Context, caller: Caller, slug: str, prefix: str) -> str | None:
    with context.database.read() as connection:
        question = open_question(connection, caller, "raw votes", slug)
        found = voters.starting_with(connection, question, prefix, 2)
    return found[0] if len(found) == 1 else None


def excluded_by_voter(context: Context, caller: Caller, slug: str) -> dict[str, int]:
    """Returns how many excluded votes each voter has, if they have an id of their own."""
    with context.database.read() as connection:
        found = voters.excluded_votes(connection, open_question(connection, caller, "raw votes", slug))
    return {voter: number for voter, number in found.items() if not voter.startswith(ROW_VOTER)}


def ballots_wanted(context: Context, caller: Caller, slug: str) -> int | None:
    """Returns how many ballots each judge is asked for, as their own ballot tells them."""
    with context.database.read() as connection:
        return turnout.ballots_wanted(connection, open_question(connection, caller, "raw votes", slug))


def exclude(context: Context, caller: Caller, slug: str, which: VoteFilter) -> int:
    """Returns how many votes no longer count."""
    if which.selection() == Selection() and which.status is None:
        raise InvalidInput(
            "filter_required", "Say which votes to exclude: by ids, time, source, voter, import or status."
        )
    return _change(context, caller, slug, which, {"counted": "excluded", "held": "excluded-held"})


def restore(context: Context, caller: Caller, slug: str, which: VoteFilter) -> int:
    """Returns how many votes are counted or held again. One that was since replaced or retracted stays so."""
    return _change(context, caller, slug, which, {"excluded": "counted", "excluded-held": "held"})


def release(context: Context, caller: Caller, slug: str, which: VoteFilter) -> int:
    """Returns how many held votes now count."""
    return _change(context, caller, slug, which, {"held": "counted"})


def _change(context: Context, caller: Caller, slug: str, which: VoteFilter, statuses: dict[str, str]) -> int:
    with context.database.read() as connection:
        question = open_question(connection, caller, "raw votes", slug)
    if which.status:
        statuses = {old: new for old, new in statuses.items() if old in votes.stored_statuses(which.status)}
    if not statuses:
        return 0
    # A vote that an import replaced must come back from an undo with the status that it would have had.
    underneath = {REPLACED_BY_IMPORT[old]: REPLACED_BY_IMPORT[new] for old, new in statuses.items()}
    with changing(context, question) as change:
        change.mark(which.selection(), statuses | underneath)
        counted_items = set(np.flatnonzero(change.delta.table.appearances > 0).tolist())
        with change.transaction() as (connection, question):
            approve_write_ins(
                connection, change.publish(connection, question), counted_items, context.settings
            )
    return sum(number for (old, _), number in change.moved.items() if old in STANDING)


def erase_voter(context: Context, caller: Caller, erasure: Erasure) -> int:
    """Delete a voter's votes for good, whatever their status, and their tags. Returns how many votes."""
    if not erasure.question:
        policy.require(caller, "manage")
    selection, erased = Selection(voter=erasure.voter, source=erasure.source), 0
    with context.database.write() as connection:
        if erasure.question:
            locked = [open_question(connection, caller, "manage", erasure.question, lock=True)]
        else:
            traces = [
                one
                for one in votes.traces_of(connection, erasure.voter)
                if erasure.source in (None, one.source)
            ]
            _require_one_person(erasure.voter, traces)
            locked = list(questions.find_and_lock(connection, {trace.slug for trace in traces}).values())
            _erase_invite(connection, erasure.voter)
        for question in locked:
            count_out(connection, question, selection)
            for times, texts in scans.read_columns(connection, question, selection, "cast_at", "tags"):
                stored_answers.erase_tags(connection, question, list(map(int, compress(times, texts))))
            erased += votes.erase(connection, question, selection)
            invite_tags.erase(connection, question, erasure.voter)
            credentials.forget_addresses(connection, credentials.Scope.of(question), erasure.voter)
    return erased


def _erase_invite(connection: Connection, voter: str) -> None:
    """An invite to a frozen election stays in its turnout, revoked and without its name."""
    invite = credentials.find_invite(connection, voter)
    if invite is None:
        return
    if invite.question_id:
        opened = [topics.lock_again(connection, questions.by_id(connection, invite.question_id))]
    else:
        assert invite.topic_id
        topics.lock(connection, invite.topic_id)
        opened = questions.of_topic(connection, invite.topic_id)
    if any(question.is_frozen for question in opened):
        erased = {"label": "", "tags": None, "email": None, "revoked": True}
        credentials.change(connection, "invite", invite.scope, invite.id, **erased)
    else:
        credentials.remove_invite(connection, invite)


def _require_one_person(voter: str, traces: list[Trace]) -> None:
    """Refuses an id that may be several people: each application, and each topic's files, has its own ids."""
    applications = {(one.source, one.topic_id if one.source == "import" else None): one for one in traces}
    if len(applications) > 1 and not tokens.is_unique(voter):
        places = ", ".join(f"{one.source} on {one.slug!r}" for one in list(applications.values())[:5])
        message = f"{voter!r} may be several people: votes under that id came from {places}."
        raise Conflict("voter_is_ambiguous", f"{message} Name a source or a question.")


def _report(vote: StoredVote, known: Items, unit: int) -> VoteReport:
    return {
        "id": vote.id,
        "ranking": named(vote_text.decode(vote.ranking), known),
        "weight": amount(vote.weight, unit),
        "status": vote.status,
        "source": vote.source,
        "cast_at": as_time(vote.cast_at),
        "voter": vote.voter,
        "address": vote.address,
        "replaces": vote.replaces,
        "import_id": vote.import_id,
        "tags": tags.decode(vote.tags),
    }
