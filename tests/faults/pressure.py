"""Too much load from everyone, and what load costs a server."""

import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from tests.faults.journal import Journal
from tests.faults.load import Answer, percentile, repeating, statuses
from tests.support.required import missing

MOST_CONNECTIONS = 400
FEWEST_VOTES = 100
BEHIND_A_PROXY = {"trusted_proxies": "127.0.0.1"}


def peak_megabytes(server):
    status = Path(f"/proc/{server.process.pid}/status")
    if not status.exists():
        missing("Linux's /proc")
    return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) / 1000


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def cost_to(server):
    """Gives an object that ends up with the block's `cpu_seconds`, and the `megabytes` added at its peak."""
    peak_megabytes(server)  # skips the test where there is no /proc
    Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")  # resets the peak
    cost, megabytes, seconds = SimpleNamespace(), peak_megabytes(server), cpu_seconds(server.process.pid)
    yield cost
    cost.megabytes = peak_megabytes(server) - megabytes
    cost.cpu_seconds = cpu_seconds(server.process.pid) - seconds


class Overload(NamedTuple):
    capacity: float
    offered: float
    """Both in votes a second."""
    votes: list[Answer]
    health: list[Answer]
    megabytes_before: float
    megabytes_at_peak: float


def overload(server, seconds, seed=0):
    """Sends votes at ten times the rate the server has just managed, without waiting for answers.

    They are large, since the sender shares the machine and could not send small ones that fast.
    """
    journal = Journal(server, seed, items=200, lengths=(200, 200))
    with journal.voting(connections=2) as answers:
        journal.wait_for_votes(10 + round(3 * seconds))
    capacity = 2 / percentile(answers, 0.5)  # the median, so that a pause of the machine does not lower it
    megabytes_before, count = peak_megabytes(server), max(round(10 * capacity * seconds), FEWEST_VOTES)
    sent_at = []

    def cast():
        sent_at.append(time.monotonic())
        return journal.cast_one()

    with (
        repeating(server, lambda line: line.call("GET", "/healthz"), pause=0.02) as health,
        ThreadPoolExecutor(MOST_CONNECTIONS) as threads,
    ):
        started, sending = time.monotonic(), []
        for number in range(count):
            time.sleep(max(started + number / (10 * capacity) - time.monotonic(), 0))
            sending.append(threads.submit(cast))
    votes, megabytes_at_peak = [one.result() for one in sending], peak_megabytes(server)
    assert statuses(votes) == {201, 503}
    assert statuses(health) == {200}
    journal.check()
    assert journal.cast_one().status == 201
    return Overload(
        capacity, count / (max(sent_at) - started), votes, health, megabytes_before, megabytes_at_peak
    )
