"""Nothing is computed unless someone reads, and a read never misses an acknowledged vote."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.databases import on_sqlite
from tests.support.question import Question, ok, refused
from tests.support.server import Server, sql


def computations(server):
    return server.metric("hammerrank_computations_total", view="ranking")


def events_of(response):
    return (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:"))


@on_sqlite
def test_votes_cause_no_computation_and_fifty_readers_cause_one(server, new_question):
    question, before = new_question(), computations(server)
    for _ in range(100):
        question.cast("A>B>C")
    assert computations(server) == before
    with ThreadPoolExecutor(50) as threads:
        assert list(threads.map(lambda _: question.total(), range(50))) == [100] * 50
    assert computations(server) == before + 1


def test_an_etag_holds_until_the_ranking_changes_and_only_for_those_who_may_read(server, new_question):
    question, visitor = new_question(), server.client()
    question.cast("A>B")
    known = {"if-none-match": visitor.get(f"{question.path}/ranking").headers["etag"]}
    assert visitor.get(f"{question.path}/ranking", headers=known).status_code == 304
    question.cast("A>B")
    assert ok(visitor.get(f"{question.path}/ranking", headers=known))["votes"] == 2
    question.change(results="admin")
    known = {"if-none-match": server.admin.get(f"{question.path}/ranking").headers["etag"]}
    refused(visitor.get(f"{question.path}/ranking", headers=known), 403, "results_hidden")


@pytest.fixture(scope="module")
def two_workers(new_database):
    with Server(new_database(), "--workers", 2) as server:
        server.admin.headers["connection"] = "close"  # so that requests reach both
        yield server
        server.verify()


@on_sqlite
def test_on_two_workers_a_read_includes_every_vote_acknowledged_before_it(two_workers):
    question = Question(two_workers).create()

    def vote_then_read(_):
        answer, ranking = question.cast("A>B"), question.get("ranking")
        return ranking["votes"] >= answer["id"] and ranking["revision"] >= answer["revision"]

    with ThreadPoolExecutor(6) as threads:
        assert all(threads.map(vote_then_read, range(300)))
    assert two_workers.metric("hammerrank_request_seconds_count", status="201", method="POST") == 300


@on_sqlite
def test_on_two_workers_a_cache_does_not_outlive_its_question(two_workers):
    question = Question(two_workers)
    for order in ("A>B", "B>A"):
        question.create().cast(order)
        with ThreadPoolExecutor(8) as threads:
            assert set(threads.map(lambda _, q=question: q.order(), range(40))) == {order}
        ok(two_workers.admin.delete(question.path), 204)


def test_a_cache_does_not_outlive_a_restored_backup(new_database):
    with Server(new_database()) as server:
        question = Question(server).create(items=["A", "B", "C", "D"], min_votes=0)
        question.cast("C>D")
        with sql(server.database_url) as connection:
            for table in ("questions", "pairs", "votes"):
                connection.exec_driver_sql(f"CREATE TABLE saved_{table} AS SELECT * FROM {table}")
        question.cast("A>B")
        assert question.order() == "A=C>B=D"
        with sql(server.database_url) as connection:
            for table in ("questions", "pairs", "votes"):
                connection.exec_driver_sql(f"DELETE FROM {table}")
                connection.exec_driver_sql(f"INSERT INTO {table} SELECT * FROM saved_{table}")
        question.cast("D>C")
        question.cast("D>C")
        assert question.order() == "D>C"


def test_a_cache_too_small_for_anything_still_gives_right_answers(new_database):
    with Server(new_database(), cache_bytes=1) as server:
        question = Question(server).create()
        question.cast("A>B")
        assert [question.order(), question.order()] == ["A>B", "A>B"]
        assert computations(server) == 2


@on_sqlite
def test_watchers_share_one_computation_at_a_bounded_rate(server, new_question):
    question = new_question()
    url = f"{server.url}{question.path}/events"
    with httpx.Client(timeout=30, limits=httpx.Limits(), trust_env=False) as client:
        streams = [client.send(client.build_request("GET", url), stream=True) for _ in range(20)]
        watchers = list(map(events_of, streams))
        assert [next(watcher)["votes"] for watcher in watchers] == [0] * 20
        before = computations(server)
        question.cast("A>B")
        assert [next(watcher)["votes"] for watcher in watchers] == [1] * 20
        assert computations(server) == before + 1
        started = time.monotonic()
        for _ in range(200):
            question.cast("A>B")
        beats = (time.monotonic() - started) / server.settings["event_seconds"]
        assert next(sent for sent, event in enumerate(watchers[0], 1) if event["votes"] == 201) <= beats + 2
        for stream in streams:
            stream.close()


def test_a_stream_ends_when_its_results_are_hidden(server, new_question):
    question = new_question()
    with server.client().stream("GET", f"{question.path}/events") as response:
        events = events_of(response)
        next(events)
        question.change(results="admin")
        question.cast("A>B")
        assert list(events) == []
