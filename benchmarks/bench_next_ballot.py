"""`next-ballot` on a long list while votes come in, so that no request finds the counts unchanged."""

import random
import tempfile
import time

import numpy as np

from benchmarks.generated import item_names
from benchmarks.harness import Measured, Row, best_seconds
from tests.support.question import Question
from tests.support.server import Server

ITEMS, VOTES, BATCH = 1_500, 150_000, 2_000
SECONDS = 12
"""Long enough for the planner to be renewed twice."""
TARGET_SECONDS = 0.02
SHAPES = {
    "pairs": {"purpose": "leaderboard", "ballot_size": 2},
    "ballots of 5, ranked pairs": {"ballot_size": 5},
    "ballots of 10, a hidden cut-off": {"purpose": "judging", "ballot_size": 10, "winners": 100},
}


def rows(seed):
    chance, names = random.Random(seed), item_names(ITEMS)

    def vote(size):
        dealt = chance.sample(range(ITEMS), size)
        return [names[item] for item in sorted(dealt, key=lambda item: chance.gauss(item, ITEMS / 4))]

    with tempfile.TemporaryDirectory() as folder, Server(f"sqlite:///{folder}/hammerrank.db") as server:
        for shape, settings in SHAPES.items():
            question, size = Question(server).create(items=names, **settings), settings["ballot_size"]
            for _ in range(VOTES // BATCH):
                question.cast_all([{"ranking": vote(size)} for _ in range(BATCH)])
            first = _time_a_ballot(question, visitor := server.client())
            times, end = [], time.monotonic() + SECONDS
            while time.monotonic() < end:
                question.cast(vote(size))
                times.append(_time_a_ballot(question, visitor))
                time.sleep(0.05)
            note = f"19 in 20 within {1000 * np.quantile(times, 0.95):.0f} ms; the first took {first:.2f} s"
            described, median = f"{ITEMS:,} items, {VOTES:,} {shape}", Measured(float(np.median(times)))
            yield Row("next-ballot after a vote", "HTTP", described, median, "20 ms", TARGET_SECONDS, 1, note)


def _time_a_ballot(question, visitor):
    return best_seconds(lambda: question.get("next-ballot", visitor), 1)
