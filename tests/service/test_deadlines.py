"""`opens_at` and `closes_at` hold exactly, with no timer."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.question import Topic, ok, refused
from tests.support.server import sql


def in_seconds(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def let_deadline_pass(question):
    """Behind the server's back, as time does."""
    with sql(question.server.database_url) as connection:
        moment = time.time_ns() // 1_000_000
        connection.exec_driver_sql(
            f"UPDATE questions SET closes_at = {moment} WHERE slug = '{question.slug}'"
        )


def test_votes_are_taken_only_between_the_two_times(server, new_question):
    question = new_question(opens_at=in_seconds(3600), closes_at=in_seconds(7200))
    refused(question.post("A>B", server.client()), 409, "question_not_open")
    assert question.change(opens_at=None)["closes_at"] is not None
    question.cast("A>B", server.client())
    deadline = datetime.fromisoformat(question.change(closes_at=in_seconds(1.5))["closes_at"])
    time.sleep(max((deadline - datetime.now(UTC)).total_seconds(), 0))
    refused(question.post("B>A", server.client()), 409, "question_closed")
    reopened = question.change(closed=False)
    assert (reopened["closed"], reopened["closes_at"], reopened["votes"]) == (False, None, 1)


@pytest.mark.parametrize(
    "first_read",
    [
        lambda topic, client: client.get(f"{topic.election.path}/ranking").json()["votes"],
        lambda topic, client: client.get(topic.election.path).json()["votes"],
        lambda topic, client: client.get(f"{topic.path}/leaders").json()["questions"][0]["votes"],
        lambda topic, _: topic.election.export().count(b"~ballot"),
        lambda topic, _: topic.server.command("export", topic.election.slug).stdout.count("~ballot"),
    ],
    ids=["ranking", "question", "topic", "export", "command"],
)
def test_whoever_comes_first_after_the_deadline_gets_the_final_result(server, first_read):
    topic = Topic(server, "AB", election={"voting": "invite", "closes_at": in_seconds(3600)})
    topic.election.cast("B", topic.election.invite())
    refused(server.admin.get(f"{topic.election.path}/ranking"), 403, "results_hidden")
    let_deadline_pass(topic.election)
    assert first_read(topic, server.client()) == 1


def test_a_write_in_after_the_deadline_does_not_reach_a_sibling(server):
    topic = Topic(server, "AB", {"write_ins": "open"}, ending={}, going_on={})
    let_deadline_pass(topic.ending)
    topic.going_on.cast("Z>A")
    assert topic.ending.names() == ["A", "B"]


def test_a_mistyped_time_closes_nothing(server, new_question):
    question = new_question()
    for times in ({"closes_at": in_seconds(-60)}, {"opens_at": in_seconds(120), "closes_at": in_seconds(60)}):
        refused(server.admin.patch(question.path, json=times), 422, "invalid_setting")
        refused(server.admin.post("/api/questions", json=times), 422, "invalid_setting")
    read = question.change(closes_at="2200-01-01T12:00:00+02:00")
    assert (read["closed"], read["closes_at"]) == (False, "2200-01-01T10:00:00+00:00")
    assert ok(server.admin.put(question.path, json=read)) == read


def test_a_topic_that_is_reopened_after_its_deadline_takes_new_questions(server):
    topic = Topic(server, "AB", {"closes_at": in_seconds(1)}, one={})
    while not ok(server.admin.get(topic.one.path))["closed"]:
        time.sleep(0.1)
    topic.change(settings={"closed": False})
    asked = topic.change(questions=["Another"])["questions"]
    assert [(one["closed"], one["closes_at"]) for one in asked] == [(False, None)] * 2
