"""`python -m benchmarks.soak [NAME ...]`: the long versions of tests/faults, on both databases.

Prints one Markdown table, and stops at the first broken promise.
"""

import argparse
import random
import tempfile
from collections import Counter
from contextlib import ExitStack

import pytest

from benchmarks.harness import print_line
from benchmarks.soak_size import bytes_per_vote
from tests.faults import fuzzing, outages
from tests.faults.faulty import FaultyServer
from tests.faults.kills import kill_rounds
from tests.faults.load import percentile
from tests.faults.pressure import overload
from tests.faults.writes import WRITES, fail_each_step
from tests.support.postgres import Postgres
from tests.support.server import Server

KILL_ROUNDS = 100
OVERLOAD_SECONDS = 20
FUZZ_EXAMPLES = 50


def kills(new_database, postgres, seed):
    with Server(new_database()) as server:
        figures = kill_rounds(server, KILL_ROUNDS, seed, votes_per_round=(20, 1_000))
    yield (
        f"{KILL_ROUNDS} rounds of SIGKILL",
        f"{figures['acknowledged']:,} acknowledged, none lost. Of the unanswered, {figures['stored']:,} were "
        f"stored and {figures['absent']:,} not; each is there once after a retry",
    )


def statements(new_database, postgres, seed):
    with FaultyServer(new_database()) as server:
        steps = sum(fail_each_step(server, write) for write in WRITES.values())
        server.verify()
    yield "Each statement failed", f"{steps} steps of {len(WRITES)} kinds of write; old state or new"


def outage(new_database, postgres, seed):
    def row(name, server, fault):
        slowest, recovery = outages.survive(server, fault)
        server.verify()
        return name, f"Slowest 503 {slowest:.2f} s; 20 more votes {recovery:.2f} s after it ends"

    with Server(new_database()) as server:
        yield row("Held lock", server, outages.held_lock(server.database_url))
        if postgres:
            yield row("Restart", server, outages.stopped(postgres, "fast"))
            yield row("Crash", server, outages.stopped(postgres, "immediate"))
    with outages.small_disk() as disk, outages.database_on(disk, postgres) as url, Server(url) as server:
        yield row("Full disk", server, outages.filled(disk))


def load(new_database, postgres, seed):
    with Server(new_database()) as server:
        outcome = overload(server, OVERLOAD_SECONDS, seed)
        server.verify()
    yield (
        "Overload",
        f"Takes {outcome.capacity:.0f} votes a second, sent {outcome.offered:.0f}: {tally(outcome.votes)}. "
        f"Memory from {outcome.megabytes_before:.0f} to {outcome.megabytes_at_peak:.0f} MB. "
        f"Health: {delays(outcome.health)}",
    )


def fuzz(new_database, postgres, seed):
    with Server(new_database()) as server:
        generated = fuzzing.generate(server, FUZZ_EXAMPLES, seed)
        answers = fuzzing.send(server, generated)
        server.verify()
    succeeded = len({operation for operation, status in answers if status < 300})
    yield (
        "Schemathesis",
        f"{answers.total():,} requests to {len(generated)} operations, {succeeded} of which gave a 2xx; "
        "no 5xx, nothing undocumented",
    )


def size(new_database, postgres, seed):
    for kind, count in bytes_per_vote(new_database, seed):
        yield f"Bytes per vote, {kind}", f"{count:.0f}"


RUNS = {run.__name__: run for run in (kills, statements, outage, load, fuzz, size)}


def tally(answers):
    counts = Counter(answer.status for answer in answers)
    return ", ".join(f"{count:,} of {status}" for status, count in sorted(counts.items()))


def delays(answers):
    median, high, slowest = (1000 * percentile(answers, share) for share in (0.5, 0.99, 1))
    return f"median {median:,.0f} ms, p99 {high:,.0f} ms, slowest {slowest:,.0f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(RUNS)}")
    parser.add_argument("--database", choices=["sqlite", "postgresql"], help="default: both")
    parser.add_argument("--seed", type=int, default=random.randrange(10_000), help="default: a fresh one")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - RUNS.keys():
        parser.error(f"there is no run {min(unknown)!r}")
    print(f"Seed {arguments.seed}.\n")
    print_line(["Run", "Database", "Result"])
    print_line(["---"] * 3)
    for kind in [arguments.database] if arguments.database else ["sqlite", "postgresql"]:
        with ExitStack() as stack:
            postgres = stack.enter_context(Postgres(fsync=True)) if kind == "postgresql" else None

            def new_sqlite(stack=stack):
                return f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/hammerrank.db"

            for name in arguments.names or RUNS:
                try:
                    for run, result in RUNS[name](
                        postgres.new_database if postgres else new_sqlite, postgres, arguments.seed
                    ):
                        print_line([run, kind, result])
                except pytest.skip.Exception as reason:
                    print_line([name, kind, f"Not finished: {reason}"])


if __name__ == "__main__":
    main()
