"""A large secret election: what a late voter costs beside an early one, and a rush before the deadline."""

import random
import statistics
import time

from benchmarks.harness import Measured, Row
from benchmarks.load import databases
from tests.support.elections import fill_box, invite_many, rush, vote_as_the_page_does
from tests.support.question import Topic
from tests.support.server import Server

PAIRS_OF_VOTERS = 40
RUSH_BALLOTS, RUSH_RATE, RUSH_SECONDS = 18_000, 15, 60


def new_election(server, candidates):
    return Topic(
        server, [f"Candidate {number}" for number in range(candidates)], election={"voting": "invite"}
    )


def first_and_late_voters(server, candidates, chance):
    """Returns the median time of each. They take turns, and each first voter has a new election."""
    full, client = new_election(server, candidates), server.client()
    fill_box(full.election, 20_000, chance)
    ranking, first, late = full.election.names(), [], []
    for _ in range(PAIRS_OF_VOTERS):
        for topic, times in ((new_election(server, candidates), first), (full, late)):
            (token,) = invite_many(topic.election, 1)
            started = time.perf_counter()
            assert vote_as_the_page_does(client, topic.election, token, ranking).is_success
            times.append(time.perf_counter() - started)
    return statistics.median(first), statistics.median(late)


def rows(seed):
    chance = random.Random(seed)
    for name, new_database in databases():
        with Server(new_database()) as server:
            for candidates in (10, 100):
                first, late = first_and_late_voters(server, candidates, chance)
                size = f"{candidates} candidates, all ranked; {name}"
                yield Row("The 20,000th secret voter", "page", size, Measured(late), "The first", first, 0.5)
        with Server(new_database()) as server:
            topic = new_election(server, 10)
            fill_box(topic.election, RUSH_BALLOTS, chance)
            outcome = rush(topic.election, RUSH_RATE, RUSH_SECONDS, margin=0.5)
            assert topic.election.total() == RUSH_BALLOTS + RUSH_RATE * RUSH_SECONDS - outcome.refused
            yield Row(
                "A bystander's slowest answer in the last minute and the count",
                "page",
                f"{RUSH_BALLOTS:,} ballots, {RUSH_RATE} voters a second; {name}",
                Measured(outcome.slowest_bystander),
                note=f"{outcome.refused} of {RUSH_RATE * RUSH_SECONDS} refused; the slowest voter took "
                f"{outcome.slowest_voter:.2f} s; the result took {outcome.result_after:.2f} s",
            )
