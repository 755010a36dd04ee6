"""Nobody can tell how an invite voted."""

import json
import random
import re
import sqlite3
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from fastapi.routing import APIRoute

from hammerrank.server import create_app
from hammerrank.store import ballot_boxes, questions
from tests.support.elections import cast_many, fill_box, invite_many, rush
from tests.support.question import Question, Topic, ok, refused
from tests.support.server import Server, sql


def once():
    return {"idempotency-key": uuid.uuid4().hex}


@pytest.fixture
def election(new_question):
    return new_question(voting="invite", items=["A", "B", "C"])


@pytest.mark.parametrize(
    ("settings", "is_secret"),
    [
        ({"voting": "invite"}, True),
        ({"voting": "invite", "results": "admin"}, True),
        ({"voting": "invite", "secret": False}, False),
        ({"voting": "invite", "repeat": "add"}, False),
        ({"voting": "invite", "results": "public"}, False),
        ({}, False),
    ],
)
def test_an_election_is_secret_by_default(server, new_question, settings, is_secret):
    assert new_question(**settings).change()["secret"] is is_secret
    assert Topic(server, "AB", settings).change(questions=["Later"])["questions"][0]["secret"] is is_secret


def test_what_voters_were_promised_cannot_change(server, election):
    for broken in ({"voting": "public"}, {"repeat": "add"}, {"results": "public"}):
        assert "secret: false" in refused(
            server.admin.patch(election.path, json=broken), 422, "invalid_setting"
        )
    election.cast("A", election.invite())
    refused(server.admin.patch(election.path, json={"secret": False}), 409, "secret_is_fixed")
    refused(server.admin.patch(election.path, json={"publish_ballots": True}), 409, "too_late_to_publish")
    election.change(closed=True)
    refused(server.admin.patch(election.path, json={"closed": False}), 409, "cannot_reopen")


def test_only_the_receipt_shows_changes_or_withdraws_a_vote(server, election):
    invited = election.invite()
    assert election.get("votes/mine", invited) == {"votes": [], "has_voted": False}
    answer = election.cast("A>B", invited)
    assert election.get("votes/mine", invited) == {"votes": [], "has_voted": True}
    refused(invited.delete(f"{election.path}/votes/{answer['id']}"), 404, "unknown_vote")
    invites = f"{election.admin_path}/invites"
    reissued = ok(server.admin.post(f"{invites}/{ok(server.admin.get(invites))['invites'][0]['id']}/reissue"))
    refused(election.post("C", server.client(voter_token=reissued["token"])), 409, "invite_spent")

    holder = server.client(voter_token=answer["receipt"])
    assert election.get("votes/mine", holder)["votes"][0]["ranking"] == ["A", "B"]
    ok(holder.delete(f"{election.path}/votes/{answer['id']}"), 204)
    assert election.get("votes/mine", holder) == {"votes": [], "has_voted": True}
    election.cast("B>C", holder)
    election.change(closed=True)
    assert (election.order(server.client()), election.total()) == ("B>C>A", 1)
    (own,) = election.get("votes/mine", holder)["votes"]
    assert (own["ranking"], own["code"], own["cast_at"]) == (["B", "C"], answer["code"], None)
    refused(election.post("A", holder), 409, "question_closed")


def test_only_invites_and_their_receipts_cast_or_withdraw_a_ballot(server, election, new_question):
    organiser = server.client(ok(server.admin.post(f"{election.admin_path}/organisers"), 201)["token"])
    for _ in ("before the first ballot", "after it"):
        for trusted in (server.admin, organiser, election.key()):
            for response in (
                election.post("C", trusted),
                election.post("C", trusted, voter="v", weight=1000),
                election.post_batch(["C"], trusted),
                trusted.post(f"{election.path}/abstentions"),
                trusted.delete(f"{election.path}/votes/1"),
            ):
                assert "secret: false" in refused(response, 409, "election_frozen")
        election.cast("A", election.invite())
    election.change(closed=True)
    assert (election.order(), election.total()) == ("A>B=C", 2)
    new_question(voting="invite", secret=False).cast("C", voter="v", weight=1000)


def test_a_receipt_casts_no_vote_elsewhere(server, election, new_question):
    holder = server.client(voter_token=election.cast("A", election.invite())["receipt"])
    refused(new_question(voting="invite").post("A", holder), 404, "unknown_vote")
    refused(new_question(voting="invite", secret=False).post("A", holder), 403, "wrong_scope")


def test_a_lost_answer_neither_loses_nor_doubles_the_vote(election):
    invited, key = election.invite(), once()
    refused(election.post("A", invited, {"idempotency-key": "1"}), 422, "invalid_idempotency_key")
    refused(election.post("Z", invited, key), 422, "unknown_item")
    with ThreadPoolExecutor(4) as threads:
        first, *retries = threads.map(lambda _: election.cast("A>B", invited, headers=key), range(4))
    assert retries == [first] * 3
    refused(election.post("C", invited, once()), 409, "invite_spent")
    election.change(closed=True)
    assert (election.order(), election.total()) == ("A>B>C", 1)


def test_an_abstention_counts_for_turnout_alone(server, election, new_question):
    election.cast("A", election.invite())
    ok(election.invite().post(f"{election.path}/abstentions"), 201)
    election.invite()
    election.change(closed=True)
    turnout = ok(server.admin.get(f"{election.admin_path}/invites"))
    assert (turnout["invited"], turnout["voted"], election.total()) == (3, 2, 1)
    refused(server.client().post(f"{new_question().path}/abstentions"), 422, "cannot_abstain")


def totals(election):
    with sql(election.server.database_url) as connection:
        return ballot_boxes.totals(connection, questions.get(connection, election.slug))._asdict()


def test_the_box_keeps_its_totals_and_counts_no_retry_as_a_change(server, election):
    assert totals(election) == {"voted": 0, "ballots": 0, "blank": 0, "changes": 0}
    invited, key = election.invite(), once()
    for ranking in ("A", "A", "B"):
        election.cast(ranking, invited, headers=key)
    holder = server.client(voter_token=election.cast("A", election.invite())["receipt"])
    for _ in range(2):
        ok(holder.delete(f"{election.path}/votes/1"), 204)
    ok(election.invite().post(f"{election.path}/abstentions"), 201)
    abstainer = ok(election.invite().post(f"{election.path}/abstentions"), 201)["receipt"]
    election.cast("C", server.client(voter_token=abstainer))
    expected = {"voted": 4, "ballots": 2, "blank": 2, "changes": 3}
    assert totals(election) == expected
    election.change(closed=True)
    assert (totals(election), election.total()) == (expected, 2)


def test_each_part_of_a_box_hides_a_voter_among_many_and_stays_small(server, election):
    """A database shows which rows one transaction wrote, so a vote must write no row of only a few voters."""
    tokens, receipts = invite_many(election, 450), []
    for voted, part_count in ((1, 1), (199, 1), (200, 2), (399, 2), (400, 4), (450, 4)):
        receipts += cast_many(election, tokens[len(receipts) : voted], "A>B")
        with sql(server.database_url) as connection:
            parts = ballot_boxes.ballot_box_parts
            is_ours = parts.c.question_id == questions.get(connection, election.slug).id
            rows = connection.execute(parts.select().where(is_ours)).all()
        assert len(rows) == part_count
        for lists in ([row.spent_invites for row in rows], [list(row.ballots) for row in rows]):
            assert sum(map(len, lists)) == voted
            assert all(one == sorted(one) and min(voted, 50) <= len(one) < 260 for one in lists)
    for token, receipt in zip(tokens[::45], receipts[::45], strict=True):
        refused(election.post("C", server.client(voter_token=token)), 409, "invite_spent")
        election.cast("C", server.client(voter_token=receipt))
    election.change(closed=True)
    voters = [vote["voter"] for vote in election.stored_votes()[::-1]]
    assert (len(voters), voters) == (450, sorted(voters))
    assert ok(server.admin.get(f"{election.admin_path}/invites"))["voted"] == 450
    assert totals(election)["changes"] == 10


def test_a_rush_before_the_deadline_is_counted_whole(server):
    topic = Topic(server, "ABC", election={"voting": "invite"})
    fill_box(topic.election, 790, random.Random(1))  # so the box splits during the rush
    assert rush(topic.election, voters_a_second=15, seconds=2, margin=3).refused == 0
    assert topic.election.total() == 820


def test_write_ins_appear_only_at_the_close(server):
    topic = Topic(server, "AB", {"voting": "invite", "write_ins": "open"}, chair={}, treasurer={})
    (invite,) = ok(server.admin.post(f"/api/admin/topics/{topic.slug}/invites", json={"count": 1}), 201)[
        "invites"
    ]
    invited = server.client(voter_token=invite["token"])
    topic.chair.cast("Zed>A", invited)
    topic.chair.cast("zed>Y", topic.chair.invite())
    assert len(topic.chair.get("items")["items"]) == 2
    assert ok(invited.get(f"{topic.path}/progress"))["answered"] == [topic.chair.slug]
    topic.treasurer.cast("B", invited)
    topic.change(settings={"closed": True})
    assert (topic.chair.order().lower(), topic.treasurer.order()) == ("zed>a=y>b", "B>A")


def everything_readable(server, question, clients):
    """What each GET about the question tells each of these."""
    seen = {}
    for route in create_app().routes:
        if isinstance(route, APIRoute) and "GET" in route.methods and "{slug}" in route.path:
            path = re.sub(
                r"{\w+}", "1", route.path.replace("{slug}", question.slug).replace("{kind}", "questions")
            )
            query = {"a": "A", "b": "B"} if re.search("explain|why", path) else {}
            if not re.search("events|next-ballot|qr", path):  # streamed, random, and no vote in it
                for number, client in enumerate(clients):
                    response = client.get(path, params=query)
                    assert response.status_code < 500, path
                    seen[path, number] = response.status_code, response.text
    return seen


def backup(server, folder, postgres):
    """Every row, in the order in which it is stored."""
    if server.database_url.startswith("sqlite"):
        copy = folder / f"{uuid.uuid4()}.db"
        assert server.command("backup", copy).returncode == 0
        with closing(sqlite3.connect(copy)) as connection:
            return [line for line in connection.iterdump() if line.startswith("INSERT")]
    command = [postgres().binaries / "pg_dump", "--inserts", "--data-only", server.database_url]
    return [
        line for line in subprocess.check_output(command, text=True).splitlines() if line.startswith("INSERT")
    ]


def test_no_route_export_log_or_backup_joins_an_invite_to_a_vote(new_database, tmp_path, request):
    """Six invites cast six different votes. All that could be read must fit any other pairing and order."""
    rankings = ["A>B>C", "A>C>B", "B>A>C", "B>C>A", "C>A>B", "C>B>A"]
    with Server(new_database(), access_log=True, trusted_proxies="127.0.0.1") as server:
        election = Question(server).create(voting="invite", items=["A", "B", "C"], publish_ballots=True)
        invites = ok(server.admin.post(f"{election.admin_path}/invites", json={"count": 6}), 201)["invites"]
        voters = [server.client(voter_token=one["token"], x_forwarded_for="203.0.113.9") for one in invites]
        readers = [server.admin, election.key(), voters[0]]

        def rows():
            return backup(server, tmp_path, lambda: request.getfixturevalue("postgres"))

        before, keys = rows(), [once() for _ in rankings]
        answers = [election.cast(rankings[n], voters[n], headers=keys[n]) for n in (4, 0, 5, 2, 1, 3)]
        codes = sorted(answer["code"] for answer in answers)

        # Until the close, a changed vote changes nothing that can be read, and only the box in a backup.
        sealed, during = everything_readable(server, election, readers), rows()
        election.cast("A", server.client(voter_token=answers[0]["receipt"]))
        assert everything_readable(server, election, readers) == sealed
        for command in (["export", election.slug], ["export", election.slug, "--format", "csv"]):
            assert "when voting closes" in server.command(*command).stderr
        (question_row,), _, (part,) = (
            [row for row in during if row not in before and table in row]
            for table in ("questions", "ballot_boxes", "ballot_box_parts")
        )
        assert len(set(during) - set(before)) == 3
        assert re.findall(r"\d{6,}", question_row) == re.findall(
            r"\d{6,}", next(row for row in set(before) - set(during))
        )
        spent, ballots = map(json.loads, re.findall("'(.*?)'", part))
        assert (spent, [key[:12] for key in ballots]) == (sorted(one["id"] for one in invites), codes)

        election.change(closed=True)
        stored, after = election.stored_votes()[::-1], rows()
        assert [vote["voter"].removeprefix("~ballot:")[:12] for vote in stored] == codes
        assert (
            len({(vote["cast_at"], vote["address"], vote["source"], vote["replaces"]) for vote in stored})
            == 1
        )
        vote_rows = [row for row in after if re.match(r'INSERT INTO ("|public.)votes', row)]
        assert [re.search(r"~ballot:(\w{12})", row)[1] for row in vote_rows] == codes
        assert {vote["address"] for vote in stored} == {None}

        texts = [text for _, text in everything_readable(server, election, readers).values()]
        assert [
            text for text in texts + after if "~invite" in text and ("~ballot" in text or codes[0] in text)
        ] == []
        private = (
            [answer["receipt"] for answer in answers]
            + [key["idempotency-key"] for key in keys]
            + ["203.0.113.9"]
        )
        assert [word for word in private if word in "".join(texts + during + after)] == []
        identifying = private + codes + [one["token"] for one in invites] + [one["voter"] for one in invites]
        assert [word for word in identifying if word in server.log] == []
        assert [row for row in after if "receipts" in row] == []
        server.verify()
