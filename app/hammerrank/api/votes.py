"""Casting, seeing and retracting votes."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from typing_extensions import TypedDict

from hammerrank import tags
from hammerrank.http.busy_route import BusyRoute
from hammerrank.http.call import LONGEST_COOKIE_SECONDS, VOTER_COOKIE, VOTER_HEADER, Call
from hammerrank.http.routing import JSON, routers
from hammerrank.service.access import identity, tokens
from hammerrank.service.results.suggestions import Ballot, BallotQuery
from hammerrank.service.runtime.fields import Slug, VoteId
from hammerrank.service.voting import own_votes, voter_state
from hammerrank.service.voting.own_votes import OwnVotes
from hammerrank.service.voting.submissions import BatchAnswer, Vote, VoteAnswer, VoteBatch
from hammerrank.service.voting.voter_state import VoterState

IDEMPOTENT = {
    "parameters": [
        {
            "name": "Idempotency-Key",
            "in": "header",
            "description": "A retry with the same key gets the first answer, and adds nothing.",
            "schema": {"type": "string", "minLength": 1, "maxLength": 255},
        }
    ]
}

router, _ = routers("Votes")
busy_router = APIRouter(tags=router.tags, route_class=BusyRoute)


class Voter(TypedDict):
    token: str


class Identity(TypedDict):
    role: str
    """`visitor`, `invite`, `receipt`, `key`, `organiser` or `admin`."""
    name: str | None
    """The label of an invite or a key."""
    voter: str | None
    """An invite's voter id, which stays the same when its link is reissued."""
    tags: dict[str, str]
    """The tags that an invite gives its votes."""


class Progress(TypedDict):
    answered: list[str]


@busy_router.post(
    "/api/questions/{slug}/votes", status_code=201, response_model=VoteAnswer, openapi_extra=IDEMPOTENT
)
async def cast_vote(call: Call, slug: Slug, vote: Vote) -> Response:
    """Answers once the vote is on disk. A visitor's first vote also brings their token."""
    caller, token = call.caller, call.fields.get("voter-token")
    if is_new := caller.token_hash is None:
        token = tokens.new_token("voter")
        caller = caller._replace(voter=identity.visitor(token, caller.address).voter)
    answer = await call.service.voting.cast(caller, slug, vote, call.fields.get("idempotency-key"))
    response = Response(answer, 201, {VOTER_HEADER: token} if token else None, JSON)
    if is_new and token:
        call.set_cookie(response, VOTER_COOKIE, token, LONGEST_COOKIE_SECONDS)
    return response


@router.post(
    "/api/questions/{slug}/votes/batch", status_code=201, response_model=BatchAnswer, openapi_extra=IDEMPOTENT
)
async def cast_batch(call: Call, slug: Slug, batch: VoteBatch) -> Response:
    """Casts many votes, all or none. It needs a key."""
    answer = await call.service.voting.cast(call.caller, slug, batch, call.fields.get("idempotency-key"))
    return Response(answer, 201, media_type=JSON)


@router.post(
    "/api/questions/{slug}/abstentions", status_code=201, response_model=VoteAnswer, openapi_extra=IDEMPOTENT
)
async def abstain(call: Call, slug: Slug) -> Response:
    """Abstains on a secret question, which counts for turnout alone."""
    answer = await call.service.voting.cast(call.caller, slug, None, call.fields.get("idempotency-key"))
    return Response(answer, 201, media_type=JSON)


@router.get("/api/questions/{slug}/votes/mine")
async def own_votes_on_question(call: Call, slug: Slug) -> OwnVotes:
    """The caller's latest votes that stand, newest first."""
    return await call.run(own_votes.own_votes, slug)


@router.get("/api/questions/{slug}/voter-state")
async def read_voter_state(call: Call, slug: Slug, items: bool = False) -> VoterState:
    """The question and the caller's votes on it, as a ballot needs them. `items` adds the items' details."""
    return await call.run(voter_state.read, slug, items, call.fields.get("idempotency-key"))


@router.delete("/api/questions/{slug}/votes/{vote_id}", status_code=204)
async def retract_vote(call: Call, slug: Slug, vote_id: VoteId) -> None:
    await call.service.voting.retract(call.caller, slug, vote_id)


@router.post("/api/voters", status_code=201)
async def get_voter_token(call: Call, response: Response) -> Voter:
    """A visitor's token, before any vote. One who shows a token gets the same back."""
    shown = call.fields.get("voter-token") or call.cookies.get(VOTER_COOKIE)
    token = shown if shown and call.caller.voter else tokens.new_token("voter")
    response.headers[VOTER_HEADER] = token
    if call.caller.role not in ("invite", "receipt"):
        call.set_cookie(response, VOTER_COOKIE, token, LONGEST_COOKIE_SECONDS)
    return {"token": token}


@router.get("/api/voters/me")
async def identify_voter(call: Call) -> Identity:
    """Who the request's token or cookie says the caller is."""
    credential = call.caller.credential
    if credential is None:
        return {"role": call.caller.role, "name": None, "voter": None, "tags": {}}
    return {
        "role": call.caller.role,
        "name": credential.name,
        "voter": credential.voter,
        "tags": tags.decode(credential.tags),
    }


@router.get("/api/questions/{slug}/next-ballot")
async def next_ballot(call: Call, slug: Slug, query: Annotated[BallotQuery, Query()]) -> Ballot:
    """The few items whose ranking would teach the most."""
    return await call.service.suggestions.next_ballot(call.caller, slug, query)


@router.get("/api/topics/{slug}/progress")
async def own_progress_in_topic(call: Call, slug: Slug) -> Progress:
    """The questions on which the caller has a vote, or as many as a judge is asked for."""
    return {"answered": await call.run(own_votes.questions_answered, slug)}
