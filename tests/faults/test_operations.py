"""Backups, logs and metrics."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing

from tests.faults.journal import Journal
from tests.faults.load import Line
from tests.support.question import Question, ok
from tests.support.server import ADMIN_TOKEN, Server, hammerrank
from tests.support.waiting import wait_for

FORWARDED = {"x-forwarded-for": "192.0.2.1"}
SERVER_WITH_FEW_FILES = """
import resource, sys
from hammerrank.cli.main import main

resource.setrlimit(resource.RLIMIT_NOFILE, (64, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
sys.exit(main())
"""


def back_up_sqlite(server, file, _):
    assert server.command("backup", file).returncode == 0
    return f"sqlite:///{file}"


def back_up_postgresql(server, file, request):
    postgres = request.getfixturevalue("postgres")
    restored = postgres.new_database()
    for program, *arguments in (
        ["pg_dump", "--format=custom", "--file", file, server.database_url],
        ["pg_restore", "--no-owner", "--single-transaction", "--dbname", restored, file],
    ):
        subprocess.run([postgres.binaries / program, *arguments], check=True)
    return restored


def test_a_backup_taken_under_load_restores_every_vote_acknowledged_before_it(faulty, tmp_path, request):
    back_up = back_up_sqlite if faulty.database_url.startswith("sqlite") else back_up_postgresql
    journal = Journal(faulty)
    with journal.voting(connections=2) as answers:
        journal.wait_for_votes(50)
        promised = dict(journal.acknowledged)
        url = back_up(faulty, tmp_path / "backup", request)
        journal.wait_for_votes(1)
    assert {answer.status for answer in answers} == {201}
    with Server(url) as restored:
        question = Question(restored, journal.question.slug)
        stored = journal.check(question, promised)
        assert question.cast(journal.names)["id"] == len(stored) + 1
        Question(restored).create().cast("A>B")
        restored.verify(question.slug)


def test_a_backup_does_not_migrate_the_database_that_it_copies(tmp_path):
    original, copy = tmp_path / "old.db", tmp_path / "copy.db"
    with closing(sqlite3.connect(original)) as connection:
        connection.execute("CREATE TABLE earlier (id)")
    assert hammerrank(f"sqlite:///{original}", "backup", copy).returncode == 0
    for file in (original, copy):
        with closing(sqlite3.connect(file)) as connection:
            assert connection.execute("SELECT name FROM sqlite_master").fetchall() == [("earlier",)]


def test_a_damaged_database_is_named_without_a_traceback(tmp_path):
    (tmp_path / "damaged.db").write_bytes(b"not a database" * 100)
    outcome = hammerrank(f"sqlite:///{tmp_path}/damaged.db", "verify")
    assert (outcome.returncode, "Traceback" in outcome.stderr) == (1, False)
    assert "file is not a database" in outcome.stderr


def test_logs_and_metrics_hold_no_token_address_or_name(faulty):
    question, visitor = Question(faulty).create(), faulty.client(**FORWARDED)
    token = question.post("Secret>B", visitor).headers["voter-token"]
    key = ok(faulty.admin.post(f"{question.admin_path}/keys"), 201)["token"]
    assert faulty.client(f"{key}x", **FORWARDED).get(f"/nowhere/{token}?token={key}").status_code == 404
    assert faulty.client(f"{key}x", **FORWARDED).get(question.path).status_code == 401
    for step in range(1, 10):
        with faulty.ordered("countdown", step):
            question.post("Secret>B", faulty.client(key, **FORWARDED), voter="someone@example.org")
    log, metrics = faulty.log, faulty.admin.get("/metrics").text
    assert "POST /api/questions/{slug}/votes 503" in log
    assert 'route="/api/questions/{slug}/votes",status="503"' in metrics
    private = [token, key, ADMIN_TOKEN, *FORWARDED.values(), "Secret", "someone", question.slug]
    assert [word for word in private if word in log + metrics] == []
    faulty.verify(question.slug)


def test_a_dead_worker_is_replaced_and_its_streams_leave_the_metrics(tmp_path):
    with Server(f"sqlite:///{tmp_path}/hammerrank.db", "--workers", 2) as server:
        question = Question(server).create()
        server.admin.headers["connection"] = "close"
        with server.client().stream("GET", f"{question.path}/events") as stream:
            lines = stream.iter_lines()
            next(lines)
            assert server.metric("hammerrank_streams") == 1
            # Paused, as a supervisor that pings a dying worker waits 30 seconds for its answer.
            server.process.send_signal(signal.SIGSTOP)
            for pid in re.findall(r"Started server process \[(\d+)\]", server.log):
                os.kill(int(pid), signal.SIGKILL)
            time.sleep(0.2)
            server.process.send_signal(signal.SIGCONT)
            wait_for(lambda: server.log.count("startup complete") == 4)
        assert server.metric("hammerrank_streams") == 0
        assert server.metric("hammerrank_request_seconds_count", method="PUT") == 1
        server.verify()


def test_a_low_limit_on_open_files_does_not_limit_streams(tmp_path):
    limited = (sys.executable, "-c", SERVER_WITH_FEW_FILES)
    with Server(f"sqlite:///{tmp_path}/hammerrank.db", program=limited) as server, ExitStack() as stack:
        question = Question(server).create()
        for _ in range(100):
            line = stack.enter_context(closing(Line(server)))
            line.request("GET", f"{question.path}/events")
            assert stack.enter_context(line.getresponse()).status == 200
        question.cast("A>B")
        server.verify()


def test_one_address_gets_half_of_the_streams_and_a_closed_one_frees_its_place(tmp_path):
    with Server(f"sqlite:///{tmp_path}/hammerrank.db", max_streams=4, trusted_proxies="127.0.0.1") as server:
        path = f"{Question(server).create().path}/events"
        with ExitStack() as streams:

            def watch(host):
                line = streams.enter_context(closing(Line(server)))
                line.request("GET", path, headers={"x-forwarded-for": f"192.0.2.{host}"})
                response = streams.enter_context(line.getresponse())
                return response.status, response.readline() == b"event: ranking\n"

            served, statuses = (200, True), [watch(host) for host in (1, 1, 1, 2, 2, 3)]
            assert statuses == [served, served, (429, False), served, served, (503, False)]
        wait_for(lambda: server.metric("hammerrank_streams") == 0)
