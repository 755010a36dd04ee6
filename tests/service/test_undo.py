"""Undoing imports, and other changes to many votes that are made while people vote."""

import pytest

from hammerrank.service import sweep
from hammerrank.service.access.callers import LOCAL_ADMIN
from hammerrank.service.files.import_history import undo_import
from hammerrank.service.runtime.context import Context
from hammerrank.service.voting import changes, moderation, recount
from hammerrank.service.voting.moderation import VoteFilter
from hammerrank.settings import Settings
from tests.support.question import Topic, json_lines, ok
from tests.support.server import sql


def standing(question):
    return {
        (vote["voter"], ">".join(vote["ranking"]), vote["status"])
        for vote in question.stored_votes()
        if vote["status"] in ("counted", "excluded")
    }


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_undoing_in_any_order_gives_what_would_have_been(new_question, order):
    question, rankings = new_question(), ["B>A", "C>A"]
    for voter in "xy":
        question.cast("A>B", voter=voter)
    question.moderate("exclude", voter="y")
    ids = [
        ok(question.upload(json_lines((one, "x"), (one, "y")), replace=True), 201)["id"] for one in rankings
    ]
    question.undo(ids[order[0]])
    assert standing(question) == {(voter, rankings[order[1]], "counted") for voter in "xy"}
    question.undo(ids[order[1]])
    assert standing(question) == {("x", "A>B", "counted"), ("y", "A>B", "excluded")}
    assert (question.total(), question.names()) == (1, ["A", "B"])


def test_an_item_goes_with_the_last_import_that_names_it(server):
    topic = Topic(server, "AB", {"write_ins": "open"}, election={"unranked": "last"}, poll={})
    first, second = (ok(topic.election.upload(text), 201)["id"] for text in ("X>Y>A\n", "X>B\n"))
    topic.poll.cast("Y>A")
    topic.election.undo(first)
    assert (topic.election.names(), topic.poll.names()) == (["A", "B", "X"], ["A", "B", "X", "Y"])
    topic.election.undo(second)
    assert (topic.election.names(), topic.poll.names()) == (["A", "B"], ["A", "B", "Y"])


@pytest.fixture
def context(server, monkeypatch):
    """Beside the server, as a command runs. Its changes go two votes at a time."""
    monkeypatch.setattr(changes, "IDS_PER_SLICE", 2)
    opened = Context.open(Settings(database_url=server.database_url))
    yield opened
    opened.database.close()


def between_slices(monkeypatch, *steps):
    waiting = list(steps)
    monkeypatch.setattr(changes, "let_others_write", lambda: waiting and waiting.pop(0)())
    return waiting


def test_during_an_exclusion_people_vote_and_readers_see_the_old_result(
    server, new_question, context, monkeypatch
):
    question = new_question()
    key, voters = question.key(), [f"{question.slug}-{number}" for number in range(8)]
    ok(question.post_batch([{"ranking": ["A", "B"], "voter": voter} for voter in voters], key), 201)
    source = question.stored_votes()[0]["source"]

    def check(total):
        assert question.total() == len(question.stored_votes(status="counted")) == total
        assert question.get("confidence")["votes"] == question.export().count(b'"counted"') == total
        server.verify(question.slug)

    waiting = between_slices(
        monkeypatch,
        lambda: (question.cast("B>A", voter=voters[0]), question.cast("B>A", voter=voters[7]), check(8)),
        lambda: (ok(server.admin.delete(f"{question.path}/votes/3"), 204), check(7)),
        lambda: (ok(server.admin.post("/api/admin/erasures", json={"voter": voters[4]})), check(6)),
    )
    moderation.exclude(context, LOCAL_ADMIN, question.slug, VoteFilter(source=source))
    assert (waiting, question.order()) == ([], "B>A")
    check(2)


def test_a_voter_who_votes_during_an_undo_ends_with_one_vote(server, new_question, context, monkeypatch):
    for step in range(3):
        question = new_question()
        question.cast("A>B", voter="x")
        question.cast("A>B", voter="y")
        imported = ok(question.upload(json_lines(("B>A", "x"), ("B>A", "y")), replace=True), 201)["id"]
        waiting = between_slices(monkeypatch, *[list] * step, lambda q=question: q.cast("C>A", voter="x"))
        undo_import(context, LOCAL_ADMIN, question.slug, imported)
        assert (waiting, standing(question)) == ([], {("x", "C>A", "counted"), ("y", "A>B", "counted")})
        server.verify(question.slug)


def test_a_change_whose_process_died_is_never_seen_and_is_rolled_back(
    server, new_question, context, monkeypatch
):
    question = new_question()
    question.cast_all([{"ranking": ["A", "B"], "voter": str(number)} for number in range(6)])

    def die():
        monkeypatch.setattr(changes.changes, "abandon", lambda *_: None)
        raise KeyboardInterrupt

    between_slices(monkeypatch, list, die)
    with pytest.raises(KeyboardInterrupt):
        moderation.exclude(context, LOCAL_ADMIN, question.slug, VoteFilter(source="admin"))
    question.cast("B>A", voter="0")
    assert (question.total(), question.stored_votes(status="excluded")) == (6, [])
    monkeypatch.undo()
    monkeypatch.setattr(changes, "SILENCE", -1_000)
    sweep.sweep(context)
    assert (question.total(), question.stored_votes(status="excluded")) == (6, [])
    assert (question.moderate("exclude", voter="1"), question.total()) == (1, 5)
    server.verify(question.slug)


def test_votes_that_arrive_during_a_repair_are_kept(server, new_question, context, monkeypatch):
    question = new_question()
    question.cast_all(["A>B"] * 3)
    with sql(server.database_url) as connection:
        own = f"question_id = (SELECT id FROM questions WHERE slug = '{question.slug}')"
        connection.exec_driver_sql(f"UPDATE pairs SET losses = 9 WHERE a < b AND {own}")
    monkeypatch.setattr(changes.Change, "keep_alive", lambda _: question.cast("B>A"))
    (found,) = recount.verify(context, LOCAL_ADMIN, question.slug, repair=True)
    assert (len(found.faults), question.get("pairs")["wins"]) == (1, [[0, 3], [1, 0]])
    server.verify(question.slug)
