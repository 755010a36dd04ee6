"""Many invited voters at once."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import NamedTuple

from hammerrank.store import questions
from hammerrank.store.ballot_boxes import BallotBox
from tests.support.question import Question, ok
from tests.support.server import sql

INVITES_PER_REQUEST = 1_000


def invite_many(election, count):
    """Returns their tokens."""
    tokens = []
    while len(tokens) < count:
        wanted = {"count": min(count - len(tokens), INVITES_PER_REQUEST)}
        made = ok(election.admin.post(f"{election.admin_path}/invites", json=wanted), 201)
        tokens += [invite["token"] for invite in made["invites"]]
    return tokens


def cast_many(election, tokens, ranking):
    """Returns their receipts, in the same order."""
    client = election.server.client()

    def cast(token):
        return election.cast(ranking, client, headers={"voter-token": token})["receipt"]

    with ThreadPoolExecutor(8) as threads:
        return list(threads.map(cast, tokens))


def fill_box(election, count, chance):
    """Invites so many voters, and puts a generated ballot for each straight into the box."""
    invite_many(election, count)
    invites = ok(election.admin.get(f"{election.admin_path}/invites"))["invites"][-count:]
    places = [[item] for item in range(len(election.names()))]
    with sql(election.server.database_url) as connection:
        box = BallotBox(connection, questions.get(connection, election.slug))
        for invite in invites:
            box.add(invite["id"], chance.randbytes(12).hex(), chance.sample(places, len(places)))
        box.save()


def vote_as_the_page_does(client, election, token, ranking):
    """Returns the answer to the vote."""
    invited = {"voter-token": token}
    assert client.get(f"/questions/{election.slug}/vote").status_code == 200
    ok(client.get("/api/voters/me", headers=invited))
    ok(client.get(f"{election.path}/voter-state?items=true", headers=invited))
    ok(client.get(f"{election.path}/next-ballot", headers=invited))
    answer = election.post(ranking, client, {**invited, "idempotency-key": uuid.uuid4().hex})
    if answer.is_success:
        assert ok(client.get(f"{election.path}/voter-state", headers=invited))["has_voted"]
        own = ok(client.get(f"{election.path}/votes/mine", headers={"voter-token": answer.json()["receipt"]}))
        assert own["votes"][0]["ranking"] == ranking
    return answer


class Rush(NamedTuple):
    refused: int
    slowest_voter: float
    slowest_bystander: float
    result_after: float
    """From the deadline to the final ranking. All times are in seconds."""


def rush(election, voters_a_second, seconds, margin):
    """Voters open the ballot at an even pace, the last of them `margin` seconds before the deadline."""
    server, ranking = election.server, election.names()
    tokens, client = invite_many(election, voters_a_second * seconds), server.client()
    poll = Question(server).create(items=["A", "B"])
    deadline = time.time() + 1 + seconds + margin
    election.change(closes_at=datetime.fromtimestamp(deadline, UTC).isoformat())

    def vote(token):
        started = time.time()
        answer = vote_as_the_page_does(client, election, token, ranking)
        return answer.is_success, time.time() - started

    def await_result():
        time.sleep(max(deadline + 0.01 - time.time(), 0))
        election.total()
        return time.time() - deadline

    with ThreadPoolExecutor(len(tokens) + 2) as threads:
        result = threads.submit(await_result)
        bystander = threads.submit(_stand_by, poll, until=result.done)
        voters = []
        for still_to_come, token in reversed(list(enumerate(tokens))):
            time.sleep(max(deadline - margin - still_to_come / voters_a_second - time.time(), 0))
            voters.append(threads.submit(vote, token))
    counted, waits = zip(*(voter.result() for voter in voters), strict=True)
    return Rush(counted.count(False), max(waits), bystander.result(), result.result())


def _stand_by(poll, until):
    """Returns the slowest answer to a visitor who opens another question, votes and reads its ranking."""
    visitor, slowest = poll.server.client(), 0
    steps = [
        lambda: visitor.get(f"/questions/{poll.slug}/vote"),
        lambda: poll.post("A>B", visitor),
        lambda: visitor.get(f"{poll.path}/ranking"),
    ]
    while not until():
        for step in steps:
            started = time.time()
            assert step().is_success
            slowest = max(slowest, time.time() - started)
        time.sleep(0.1)
    return slowest
