"""`opens_at` and `closes_at` hold exactly: a vote is judged by when it arrived."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.pictures import picture
from tests.support.question import Question, Topic, ok, refused
from tests.support.server import Server, sql


def in_seconds(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def let_deadline_pass(question):
    """Behind the server's back, as time does."""
    with sql(question.server.database_url) as connection:
        moment = time.time_ns() // 1_000_000
        connection.exec_driver_sql(
            f"UPDATE questions SET closes_at = {moment} WHERE slug = '{question.slug}'"
        )


def end_soon(question, seconds=1):
    """Returns a function that sleeps until the deadline has passed."""
    deadline = datetime.fromisoformat(question.change(closes_at=in_seconds(seconds))["closes_at"])
    return lambda: time.sleep(max((deadline - datetime.now(UTC)).total_seconds() + 0.05, 0))


@contextmanager
def locked(question):
    """Holds its topic's lock, which on SQLite is the whole database's."""
    with sql(question.server.database_url) as connection:
        topic = f"SELECT topic_id FROM questions WHERE slug = '{question.slug}'"
        connection.exec_driver_sql(f"UPDATE topics SET title = title WHERE id = ({topic})")
        yield


@pytest.fixture(scope="module")
def two_servers(new_database):
    url = new_database()
    with Server(url, lock_seconds=20) as first, Server(url, lock_seconds=20) as second:
        yield first, second
        first.verify()


@pytest.fixture
def threads():
    with ThreadPoolExecutor(32) as pool:
        yield pool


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


@pytest.mark.parametrize(
    "add_item",
    [
        lambda topic: topic.change(items=["Z"]),
        lambda topic: topic.going_on.change(items=["Z"]),
        lambda topic: Question(topic.server).create(topic=topic.slug, items=["Z"]),
        lambda topic: ok(topic.going_on.upload(b"Z>A\nA>B\n"), 201),
    ],
    ids=["topic", "sibling", "new question", "upload"],
)
def test_an_organisers_item_after_the_deadline_does_not_reach_the_question(server, add_item):
    topic = Topic(server, "AB", {"write_ins": "open"}, ending={}, going_on={})
    let_deadline_pass(topic.ending)
    add_item(topic)
    assert (topic.ending.names(), topic.going_on.names()) == (["A", "B"], ["A", "B", "Z"])


def test_a_command_closes_what_is_overdue_in_the_topic_though_no_server_runs(new_database, tmp_path):
    (file := tmp_path / "votes.txt").write_text("Z>A\nA>B\n")
    with Server(new_database()) as server:
        topic = Topic(server, "AB", {"write_ins": "open"}, ending={}, going_on={})
    let_deadline_pass(topic.ending)
    assert server.command("import", topic.going_on.slug, str(file)).returncode == 0
    assert '"Z"' not in server.command("export", topic.ending.slug).stdout
    assert '"Z"' in server.command("export", topic.going_on.slug).stdout


def test_a_picture_after_the_deadline_does_not_reach_the_question(server):
    topic = Topic(server, "AB", ending={}, going_on={})
    let_deadline_pass(topic.ending)
    ok(topic.going_on.put_picture(0, picture()))
    assert topic.going_on.get("items")["items"][0]["picture"]
    assert topic.ending.get("items")["items"][0]["picture"] is None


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


@pytest.mark.parametrize("secret", [True, False])
@pytest.mark.parametrize("read_from", ["the same worker", "another worker", "a command"])
def test_what_arrived_in_time_counts_though_a_reader_comes_while_it_waits(
    two_servers, threads, secret, read_from
):
    server, other = two_servers
    question = Question(server).create(
        voting="invite", secret=secret, results="after-close", items=["A", "B"]
    )
    withdrawer, first, second, abstainer, latecomer = (question.invite() for _ in range(5))
    earlier = question.cast("A", withdrawer)
    if secret:
        withdrawer = server.client(voter_token=earlier["receipt"])
    readers = {
        "the same worker": question.total,
        "another worker": Question(other, question.slug).total,
        "a command": lambda: other.command("export", question.slug, "--format", "tsv").stdout.count("\nB"),
    }
    wait_for_deadline = end_soon(question, 1.5)
    try:
        with locked(question):
            sent = [threads.submit(question.post, "B", first)]
            time.sleep(0.2)  # the first now waits for the lock, and the others wait behind it
            sent.append(threads.submit(question.post, "B", second))
            sent.append(threads.submit(withdrawer.delete, f"{question.path}/votes/{earlier['id']}"))
            if secret:
                sent.append(threads.submit(abstainer.post, f"{question.path}/abstentions"))
            wait_for_deadline()
            late, reading = threads.submit(question.post, "A", latecomer), threads.submit(readers[read_from])
            time.sleep(0.2)
            server.process.send_signal(signal.SIGSTOP)  # so that whoever else would close it is first
        time.sleep(1)
    finally:
        server.process.send_signal(signal.SIGCONT)
    assert [answer.result().text for answer in sent if not answer.result().is_success] == []
    refused(late.result(), 409, "question_closed")
    assert (reading.result(), question.order(), question.total()) == (2, "B>A", 2)


def test_a_vote_is_not_made_late_by_the_look_up_of_its_invite(postgres, threads):
    with Server(postgres.new_database()) as server:
        question = Question(server).create(voting="invite", items=["A", "B"])
        invited, wait_for_deadline = question.invite(), end_soon(question)
        with sql(server.database_url) as connection:
            connection.exec_driver_sql("LOCK TABLE credentials")
            vote = threads.submit(question.post, "A", invited)
            wait_for_deadline()
            reading = threads.submit(question.total)
            time.sleep(0.5)
        assert (vote.result().status_code, reading.result()) == (201, 1)


def test_a_body_that_ends_after_the_deadline_is_late_and_holds_up_no_result(server, new_question):
    question = new_question(voting="invite", items=["A", "B"])
    invited, wait_for_deadline, totals = question.invite(), end_soon(question), []

    def slow_body():
        yield b'{"ranking": '
        wait_for_deadline()
        totals.append(ok(server.admin.get(f"{question.path}/ranking", timeout=10))["votes"])
        yield b'["A"]}'

    headers = {"content-type": "application/json"}
    refused(
        invited.post(f"{question.path}/votes", content=slow_body(), headers=headers), 409, "question_closed"
    )
    assert totals == [0]


@pytest.mark.parametrize("is_shared", [True, False])
def test_a_write_in_that_waited_past_a_siblings_deadline_closes_out_no_vote(two_servers, threads, is_shared):
    server, _ = two_servers
    topic = Topic(server, "AB", {"write_ins": "open"}, ending={}, other={})
    wait_for_deadline = end_soon(topic.ending, 1.5)
    if is_shared:
        topic.other.change(closes_at=ok(server.admin.get(topic.ending.path))["closes_at"])
    with locked(topic.ending):
        sent = []
        for question, ranking in ((topic.other, "A>B"), (topic.other, "Z>A"), (topic.ending, "B>A")):
            sent.append(threads.submit(question.post, ranking))
            time.sleep(0.1)
        wait_for_deadline()
    assert [answer.result().status_code for answer in sent] == [201] * 3
    assert (topic.ending.total(), topic.other.total()) == (1, 2)
    assert ("Z" in topic.ending.names()) is is_shared


def test_a_worker_that_was_killed_delays_one_close_for_a_bounded_time(new_database):
    url = new_database()
    with Server(url, queue_seconds=1, lock_seconds=1) as server:
        with Server(url), Server(url) as killed:
            first, second = Question(server).create(), Question(server).create()
            first.cast("A>B")
            with sql(url) as connection:
                assert connection.exec_driver_sql("SELECT count(*) FROM workers").scalar() == 3
            killed.kill()
        let_deadline_pass(first)
        assert ok(server.admin.get(first.path))["closed"]
        with sql(url) as connection:
            assert connection.exec_driver_sql("SELECT count(*) FROM workers").scalar() == 1
        let_deadline_pass(second)
        assert ok(server.admin.get(second.path))["closed"]


def test_other_pages_do_not_wait_for_a_topic_that_is_locked_at_its_deadline(two_servers, threads):
    server, _ = two_servers
    topic = Topic(server, "AB", ending={"voting": "invite"}, sibling={})
    topic.ending.cast("B", topic.ending.invite())
    elsewhere, visitor = Question(server).create(items=["A", "B"]), server.client()
    wait_for_deadline = end_soon(topic.ending)
    with locked(topic.ending):
        wait_for_deadline()
        pages = [topic.ending.path, f"{topic.ending.path}/ranking", f"{topic.path}/leaders"] * 8
        waiting = [threads.submit(visitor.get, page) for page in pages]
        time.sleep(0.3)
        for question in (elsewhere, topic.sibling):
            page = f"/questions/{question.slug}"
            for path in ("/", page, f"{page}/vote", question.path, f"{question.path}/votes/mine"):
                assert visitor.get(path, timeout=10).status_code == 200
        assert server.admin.get(
            f"/admin/questions/{elsewhere.slug}", timeout=10, follow_redirects=True
        ).is_success
        assert server.admin.get(f"{elsewhere.admin_path}/export", timeout=10).is_success
        assert server.command("export", elsewhere.slug, lock_seconds=1).returncode == 0
        listed = ok(server.admin.get("/api/questions", params={"after": topic.slug}, timeout=10))["questions"]
        for ending in (listed[0], ok(visitor.get(topic.path, timeout=10))["questions"][0]):
            assert (ending["slug"], ending["closed"], ending["votes"]) == (topic.ending.slug, True, None)
        if server.database_url.startswith("postgresql"):
            elsewhere.cast("A>B", visitor)
            end_soon(elsewhere, 0.3)()
            assert ok(visitor.get(elsewhere.path, timeout=10))["closed"]
        assert not any(answer.done() for answer in waiting)
    assert [answer.result().status_code for answer in waiting] == [200] * len(pages)
    assert waiting[0].result().json()["votes"] == waiting[1].result().json()["votes"] == 1
