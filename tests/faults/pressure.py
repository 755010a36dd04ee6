"""Too much load from everyone, and too much from one visitor."""

import itertools
import os
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple, get_args

from hammerrank.engine.methods import METHODS
from hammerrank.reports.groups import GroupMethod
from tests.faults.journal import Journal
from tests.faults.load import Answer, percentile, repeating, statuses, wait_for, wait_for_more
from tests.support.question import Question, ok
from tests.support.required import missing

MOST_CONNECTIONS = 400
FEWEST_VOTES = 100
BEHIND_A_PROXY = {"trusted_proxies": "127.0.0.1"}
GREEDY = {"x-forwarded-for": "192.0.2.1"}
ORDINARY = {"x-forwarded-for": "192.0.2.2"}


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


class Crowd(Question):
    """A public question that is costly to analyse, on a server that is `BEHIND_A_PROXY`."""

    def __init__(self, server, items, votes, seed=0):
        super().__init__(server)
        self.chance, self.names = random.Random(seed), [f"item number {number}" for number in range(items)]
        self.create(items=self.names)
        ok(self.upload("\n".join(",".join(self.chance.sample(self.names, 10)) for _ in range(votes))), 201)
        views = [f"groups?method={method}&k={k}" for k in range(2, 7) for method in get_args(GroupMethod)]
        views += [f"{view}?method={method}" for view in ("confidence", "ranking") for method in METHODS]
        self._views = itertools.cycle(self.chance.sample([*views, "pairs"], len(views) + 1))

    def largest_vote(self, line):
        return line.call(
            "POST", f"{self.path}/votes", {"ranking": self.chance.sample(self.names, 100)}, GREEDY
        )

    def misspelt_vote(self, line):
        return line.call("POST", f"{self.path}/votes", {"ranking": ["no such number " * 7]}, GREEDY)

    def costly_analysis(self, line):
        return line.call("GET", f"{self.path}/{next(self._views)}", headers=GREEDY)


def beside(server, greedy_calls, rounds, greedy_rounds=1):
    """One visitor's answers, voting and reading while another makes each call on 16 connections.

    It ends by killing the server, so that nobody has to wait for the analyses.
    """
    question, turns = Question(server).create(items=["A", "B", "C"]), itertools.cycle([True, False])

    def visit(line):
        if next(turns):
            return line.call("POST", f"{question.path}/votes", {"ranking": ["B", "A"]}, ORDINARY)
        return line.call("GET", f"{question.path}/ranking", headers=ORDINARY)

    with ExitStack() as loads:
        greedy = [loads.enter_context(repeating(server, call, 16)) for call in greedy_calls]
        ordinary = loads.enter_context(repeating(server, visit, pause=0.01))
        loads.callback(server.kill)
        wait_for_more(ordinary, 2 * rounds)
        for count in range(greedy_rounds):
            wait_for(lambda count=count: all(len(some) > count for some in greedy))
        answers, greedy_answers = list(ordinary), [answer for some in greedy for answer in list(some)]
    assert statuses(answers) == {200, 201}
    assert statuses(greedy_answers) <= {200, 201, 422, 429, 503}
    return answers, greedy_answers
