"""Stopping ends streams, finishes queued writes, and does not wait for long work."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from tests.faults.faulty import FaultyServer
from tests.faults.load import AS_ADMIN, Line
from tests.faults.outages import held_lock
from tests.support.question import Question, refused
from tests.support.server import Server
from tests.support.waiting import wait_for

DEADLINE_SECONDS = 40
"""Generous, for a busy machine. The stalled work would take 300."""


def open_stream(question, stack):
    lines = stack.enter_context(
        question.server.client().stream("GET", f"{question.path}/events")
    ).iter_lines()
    assert next(lines) == "event: ranking"
    return lines


def queue_votes(question, count, stack):
    """Each on a connection that the server has accepted, and sent by the time this returns."""
    lines = [stack.enter_context(closing(Line(question.server))) for _ in range(count)]
    for line in lines:
        assert line.call("GET", "/healthz").status == 200
        headers = {**AS_ADMIN, "content-type": "application/json"}
        line.request("POST", f"{question.path}/votes", json.dumps({"ranking": ["A", "B"]}).encode(), headers)
    return lines


def test_stopping_ends_streams_and_finishes_queued_votes(new_database):
    url = new_database()
    workers = 2 if url.startswith("sqlite") else 1  # the next test has them the other way round
    long_timeouts = {"lock_seconds": 60, "queue_seconds": 60}
    with Server(url, "--workers", workers, **long_timeouts) as server, ExitStack() as stack:
        question = Question(server).create()
        streams = [open_stream(question, stack) for _ in range(6)]
        assert server.metric("hammerrank_streams") == 6
        with held_lock(server.database_url):
            lines = queue_votes(question, 20, stack)
            server.process.terminate()
            wait_for(lambda: server.log.count("Shutting down") == workers)
        assert [line.getresponse().status for line in lines] == [201] * 20
        for stream in streams:
            list(stream)  # raises if it was cut off instead of ended
        assert server.process.wait(DEADLINE_SECONDS) == 0
        assert "ERROR" not in server.log
        assert server.command("verify").stdout.startswith(f"{question.slug}: 20 votes, ok")


def test_stopping_does_not_wait_for_a_long_analysis_or_import(new_database):
    url = new_database()
    # Ctrl-C for one worker, and for two the signal that a supervisor sends.
    workers, stop = (1, signal.SIGINT) if url.startswith("sqlite") else (2, signal.SIGTERM)
    with FaultyServer(url, "--workers", workers) as server, ThreadPoolExecutor() as threads:
        question = Question(server).create()
        question.cast("A>B")
        with server.ordered("stall"):
            analysis = threads.submit(server.admin.get, f"{question.path}/groups")
            upload = threads.submit(question.upload, "B,A\nB,A\n")
            wait_for(lambda: len(list(server.orders.glob("stalled-*"))) == 2)
            server.process.send_signal(stop)
            assert server.process.wait(DEADLINE_SECONDS) == 0
        for request in (analysis, upload):
            refused(request.result(), 503, "shutting_down")
        assert server.command("verify").stdout.startswith(f"{question.slug}: 1 votes, ok")
