"""Load on a test server: loopback only, and bounded in count and time."""

import http.client
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import NamedTuple

from tests.support.server import ADMIN_TOKEN
from tests.support.waiting import wait_for

AS_ADMIN = {"authorization": f"Bearer {ADMIN_TOKEN}"}
TIMEOUT_SECONDS = 90
MOST_SECONDS = 600
MOST_CALLS = 200_000


class Answer(NamedTuple):
    status: int | None
    """None if the connection failed, so that the outcome is unknown."""
    body: bytes
    seconds: float


class Line(http.client.HTTPConnection):
    """One connection. It takes a fraction of the time that httpx would take from the server's cores."""

    def __init__(self, server):
        super().__init__("127.0.0.1", server.port, timeout=TIMEOUT_SECONDS)

    def call(self, method, path, body=None, headers=None):
        content = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        started = time.monotonic()
        try:
            self.request(method, path, content, {"content-type": "application/json", **(headers or {})})
            response = self.getresponse()
            return Answer(response.status, response.read(), time.monotonic() - started)
        except (OSError, http.client.HTTPException):
            self.close()
            return Answer(None, b"", time.monotonic() - started)


@contextmanager
def repeating(server, call, connections=1, pause=0.0):
    """Runs `call(line)` over and over while the block lasts. Gives the growing list of what it returned."""
    results, stop, deadline = [], threading.Event(), time.monotonic() + MOST_SECONDS

    def repeat():
        with closing(Line(server)) as line:
            while not stop.wait(pause) and len(results) < MOST_CALLS and time.monotonic() < deadline:
                results.append(answer := call(line))
                if answer.status is None:
                    stop.wait(0.05)

    with ThreadPoolExecutor(connections) as threads:
        running = [threads.submit(repeat) for _ in range(connections)]
        try:
            yield results
        finally:
            stop.set()
    for one in running:
        one.result()


def wait_for_more(results, count):
    enough = len(results) + count
    wait_for(lambda: len(results) >= enough)


def statuses(answers):
    return {answer.status for answer in answers}


def percentile(answers, share):
    seconds = sorted(answer.seconds for answer in answers)
    return seconds[min(int(share * len(seconds)), len(seconds) - 1)]
