"""The admin's changes to items, votes, keys and invites. Only erasing loses a raw vote."""

import csv
import io

from hammerrank.service import sweep
from hammerrank.service.runtime.context import Context
from hammerrank.settings import Settings
from tests.support.question import Question, Topic, json_lines, new_slug, ok, refused
from tests.support.server import ADMIN_TOKEN, Server, sql


def change_item(question, item_id, **changes):
    return question.admin.patch(f"{question.path}/items/{item_id}", json=changes)


def test_hiding_and_renaming_an_item_loses_no_vote(server, new_question):
    question = new_question()
    question.cast("A>B>C")
    ok(change_item(question, 1, status="hidden"))
    assert question.order() == "A>C"
    assert [item["name"] for item in question.get("items", server.client())["items"]] == ["A", "C"]
    refused(change_item(question, 0, name="b"), 409, "name_taken")
    ok(change_item(question, 1, status="shown", name="Bee"))
    assert question.order() == "A>Bee>C"


def test_a_write_in_under_review_keeps_its_vote_and_shows_only_once_approved(server, new_question):
    question, visitor = new_question(items=["A", "B"], write_ins="review"), server.client()
    question.cast("Secret>A>B", server.client())
    for view in ("", "/ranking", "/pairs", "/items", "/items/2", "/next-ballot", "/confidence", "/groups"):
        assert "Secret" not in visitor.get(question.path + view).text
    assert "Secret" not in visitor.get(f"{question.path}/explain?a=Secre&b=A").text
    ok(change_item(question, 2, status="shown"))
    assert question.order() == "Secret>A>B"


def test_a_burst_of_spam_can_be_excluded_and_restored(server, new_question):
    question = new_question()
    question.cast_all(["A>B>C"] * 5)
    honest = question.get("ranking")["ranking"]
    spammer = server.client()
    for _ in range(50):
        spammer.cookies.clear()
        question.cast("C>B>A", spammer)
    first = question.stored_votes(source="visitor")[-1]
    for which in ({"since": first["cast_at"]}, {"address": first["address"]}, {"source": "visitor"}):
        assert question.moderate("exclude", **which) == 50
        assert (question.get("ranking")["ranking"], len(question.stored_votes())) == (honest, 55)
        assert question.moderate("restore", **which) == 50
        assert (question.order(), question.total()) == ("C>B>A", 55)
    refused(question.admin.post(f"{question.admin_path}/votes/exclude", json={}), 422, "filter_required")


def test_restoring_never_gives_a_voter_two_votes(new_question):
    question = new_question()
    question.cast("A>B", voter="x")
    question.moderate("exclude", voter="x")
    question.cast("B>A", voter="x")
    assert (question.moderate("restore"), question.total()) == (0, 1)


def test_votes_are_paged_newest_first(new_question):
    question = new_question()
    question.cast_all(["A>B"] * 3)
    page = ok(question.admin.get(f"{question.admin_path}/votes?limit=2"))
    assert ([vote["id"] for vote in page["votes"]], page["matching"]) == ([3, 2], 3)
    assert [vote["id"] for vote in question.stored_votes(before=page["next"])] == [1]


def test_erasing_a_voter_removes_all_their_votes_everywhere_and_reuses_no_id(server, new_question):
    questions, visitor = [new_question(), new_question()], server.client()
    for question in questions:
        question.cast("A>B")
        question.cast("B>A", visitor)
        question.cast("B>A", visitor)
    voter = questions[0].stored_votes()[0]["voter"]
    assert ok(server.admin.post("/api/admin/erasures", json={"voter": voter})) == {"changed": 4}
    for question in questions:
        assert (question.order(), len(question.stored_votes()), question.cast("A>B")["id"]) == ("A>B", 1, 4)


def test_a_revoked_key_stops_at_once(server, new_question):
    question = new_question()
    key = question.key()
    question.cast("A>B", key)
    (listed,) = ok(server.admin.get(f"{question.admin_path}/keys"))["keys"]
    ok(server.admin.delete(f"{question.admin_path}/keys/{listed['id']}"), 204)
    refused(question.post("A>B", key), 401, "invalid_token")
    assert ("token" in listed, question.total()) == (False, 1)


def test_an_invite_gives_one_vote_even_when_reissued(server, new_question):
    question = new_question(voting="invite", secret=False, items=["A", "B"])
    path = f"{question.admin_path}/invites"
    made = server.admin.post(path, params={"format": "csv"}, json={"labels": ["=1+1", "second"]})
    first, second = csv.DictReader(io.StringIO(made.content.decode("utf-8-sig")))
    assert first["label"] == "'=1+1"
    assert first["link"].startswith(f"{server.url}/questions/{question.slug}/vote#invite=")
    invited, other = (server.client(voter_token=row["link"].partition("=")[2]) for row in (first, second))
    question.cast("A>B", invited)
    again = server.client(voter_token=ok(server.admin.post(f"{path}/{first['id']}/reissue"))["token"])
    refused(question.post("A>B", invited), 401, "invalid_token")
    question.cast("B>A", again)
    assert (question.order(), question.total()) == ("B>A", 1)
    turnout = ok(server.admin.get(path))
    assert (turnout["invited"], turnout["voted"], [one["voted"] for one in turnout["invites"]]) == (
        2,
        1,
        [True, False],
    )
    ok(server.admin.delete(f"{path}/{second['id']}"), 204)
    refused(question.post("A>B", other), 401, "invalid_token")


def test_no_token_or_address_is_stored_and_hashed_addresses_go_after_thirty_days(new_database):
    with Server(new_database()) as server:
        question = Question(server).create()
        tokens = [
            ADMIN_TOKEN,
            question.key().headers["authorization"][7:],
            question.invite().headers["voter-token"],
        ]
        tokens += [question.post("A>B", server.client()).headers["voter-token"] for _ in range(2)]
        with sql(server.database_url) as connection:
            tables = ("votes", "credentials", "secrets")
            stored = str([connection.exec_driver_sql(f"SELECT * FROM {table}").all() for table in tables])
            connection.exec_driver_sql(
                f"UPDATE votes SET cast_at = cast_at - {sweep.RETENTION + 1} WHERE id = 1"
            )
        assert not any(secret in stored for secret in [*tokens, "127.0.0.1"])
        context = Context.open(Settings(database_url=server.database_url))
        sweep.sweep(context)
        context.database.close()
        assert [vote["address"] is None for vote in question.stored_votes()] == [False, True]


def test_an_id_that_two_applications_use_is_erased_only_once_one_is_named(server, new_question):
    voter, (shop, forum, blog) = new_slug(), [new_question() for _ in range(3)]
    for question in (shop, forum, blog):
        question.cast("A>B", question.key(), voter=voter)

    def erase(**which):
        return server.admin.post("/api/admin/erasures", json={"voter": voter, **which})

    source = shop.stored_votes()[0]["source"]
    assert f"{source} on '{shop.slug}'" in refused(erase(), 409, "voter_is_ambiguous")
    assert [question.total() for question in (shop, forum, blog)] == [1, 1, 1]
    ok(erase(source=source))
    assert [question.total() for question in (shop, forum, blog)] == [0, 1, 1]
    ok(erase(question=forum.slug))
    assert [question.total() for question in (shop, forum, blog)] == [0, 0, 1]
    assert ok(erase()) == {"changed": 1}


def test_files_in_two_topics_may_number_their_voters_alike(server, new_question):
    voter = new_slug()
    for question in (new_question(), new_question()):
        ok(question.upload(json_lines(("A>B", voter))), 201)
    refused(server.admin.post("/api/admin/erasures", json={"voter": voter}), 409, "voter_is_ambiguous")


def test_one_label_never_gets_two_invites_to_a_question(server):
    topic = Topic(server, "AB", {"voting": "invite"}, chair={}, treasurer={})
    of_topic = f"/api/admin/topics/{topic.slug}"

    def invite(path, *labels):
        return server.admin.post(f"{path}/invites", json={"labels": labels})

    assert "'SEAT  1' is listed twice" in refused(invite(of_topic, "seat 1", "SEAT  1"), 409, "label_taken")
    (first,) = ok(invite(of_topic, "seat 1"), 201)["invites"]
    ok(server.admin.delete(f"{of_topic}/invites/{first['id']}"), 204)
    for path in (of_topic, topic.chair.admin_path):
        assert "'Seat 1' already has" in refused(invite(path, "seat 9", "Seat 1"), 409, "label_taken")
    for question in (topic.chair, topic.treasurer):
        ok(invite(question.admin_path, "seat 2"), 201)
    assert topic.treasurer.slug in refused(invite(of_topic, "seat 2"), 409, "label_taken")
    assert len(ok(server.admin.get(f"{of_topic}/invites"))["invites"]) == 1
