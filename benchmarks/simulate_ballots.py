"""Do suggested ballots teach more than random ones? On generated voters."""

import argparse

import numpy as np

from benchmarks.simulated import Population
from hammerrank.engine.ballots import BallotPlanner
from hammerrank.engine.counts import Counts
from hammerrank.engine.methods import METHODS
from hammerrank.engine.ranking import rank
from hammerrank.engine.rules import Rules

VOTES = (100, 250, 500, 1_000, 2_000)
TOP = 5
LEAST_VOTERS_AT_ONCE = 5


def errors(order, items):
    """The percentage of pairs in the wrong order, and how many of the true top five are not found."""
    order = np.concatenate([order, np.setdiff1d(np.arange(items), order)[::-1]])
    wrong_pairs = np.triu(order[:, None] > order).sum() / (items * (items - 1) / 2)
    return 100 * wrong_pairs, np.count_nonzero(order[:TOP] >= TOP)


def one_poll(method, ballots, population, size, checkpoints, smoothing):
    """`ballots` is `random` or a focus. Voters come in waves that all get ballots from the same counts."""
    rules, counts = Rules(method, smoothing=smoothing), Counts.empty(population.items)
    for votes in checkpoints:
        while missing := votes - counts.total:
            if ballots == "random":
                asked = population.random_ballots(missing, size)
            else:
                planner = BallotPlanner(counts, population.by_name, rules)
                wave = min(missing, max(LEAST_VOTERS_AT_ONCE, counts.total // 10))
                asked = [planner.suggest(size, population.random, focus=ballots) for _ in range(wave)]
            counts.add(population.vote_on(asked))
        yield errors(rank(counts, population.by_name, rules).order, population.items)


def polls(method, ballots, trials, seed, items=50, size=5, noise=0.25, checkpoints=VOTES, smoothing="auto"):
    """Errors by trial, checkpoint and kind."""
    populations = (Population(items, noise, np.random.default_rng([seed, trial])) for trial in range(trials))
    return np.array(
        [list(one_poll(method, ballots, each, size, checkpoints, smoothing)) for each in populations]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=list(METHODS), choices=list(METHODS))
    parser.add_argument("--ballots", nargs="+", default=["random", "all", "top"])
    parser.add_argument("--items", type=int, default=50)
    parser.add_argument("--size", type=int, default=5)
    parser.add_argument("--noise", type=float, default=0.25)
    parser.add_argument("--trials", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    print("Mean percentage of pairs in the wrong order / mean number of the top five missed.\n")
    print("| Method | Ballots |", " | ".join(f"{votes:,} votes" for votes in VOTES), "|")
    print("| --- " * (len(VOTES) + 2) + "|")
    for method in given.methods:
        for ballots in given.ballots:
            found = polls(method, ballots, given.trials, given.seed, given.items, given.size, given.noise)
            cells = " | ".join(f"{wrong:.2f} / {missed:.2f}" for wrong, missed in found.mean(axis=0))
            print(f"| `{method}` | {ballots} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
