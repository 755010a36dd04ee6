"""How many votes does `smoothing: auto` save? On real votes, with a random half held out."""

import argparse
import csv
from collections import defaultdict

import numpy as np

from benchmarks.harness import SHARED, print_line
from hammerrank.engine.counts import Counts
from hammerrank.engine.ranking import rank
from hammerrank.engine.rules import Rules

SHARES = {"All": 1, "A third": 1 / 3, "A tenth": 1 / 10, "A thirtieth": 1 / 30}
SMOOTHINGS = (5, "auto")
THIN = 1 / 4
"""An item is thinly voted if it has less than this share of the median item's comparisons."""


def hammer_principle():
    """By question: the items' names, their wins, and their ties above the diagonal."""
    pairs = defaultdict(list)
    with (SHARED / "data/topics/hammer-principle-pairs.csv").open() as file:
        for row in csv.DictReader(file):
            pairs[row["question"]].append((row["a"], row["b"], int(row["a_wins"]), int(row["b_wins"]), 0))
    return {question: _matrices(rows) for question, rows in pairs.items()}


def llmfao():
    with (SHARED / "data/battles/llmfao-crowd-comparisons.csv").open() as file:
        rows = [
            (row["left"], row["right"], *(row["winner"] == side for side in ("left", "right", "tie")))
            for row in csv.DictReader(file)
        ]
    return {"llmfao": _matrices(rows)}


def _matrices(rows):
    names = sorted({name for row in rows for name in row[:2]})
    ids = {name: number for number, name in enumerate(names)}
    wins, ties = np.zeros((2, len(names), len(names)), np.int64)
    for a, b, a_wins, b_wins, tied in rows:
        wins[ids[a], ids[b]] += a_wins
        wins[ids[b], ids[a]] += b_wins
        ties[*sorted((ids[a], ids[b]))] += tied
    return names, wins, ties


def ranking_of(wins, ties, smoothing):
    """Each comparison is one vote, as when a table of pairs is imported."""
    met = wins + wins.T + ties + ties.T
    counts = Counts(wins, ties + ties.T, met.sum(axis=1), int(met.sum()) // 2)
    return rank(counts, np.arange(len(wins)), Rules(smoothing=smoothing))


def disagreement(ranking, held_out):
    """The percentage of these wins that the ranking has the wrong way round. No verdict counts half."""
    ranks = ranking.rank_by_id(len(held_out))
    wrong = (np.sign(ranks[:, None] - ranks) * np.outer(ranks > 0, ranks > 0) + 1) / 2
    return 100 * (held_out * wrong).sum() / held_out.sum()


def held_out(questions, share, splits, seed):
    """The mean disagreement under each smoothing. Every share is tested on the same halves."""
    found = []
    for number, (_, wins, ties) in enumerate(questions.values()):
        for split in range(splits):
            random = np.random.default_rng([seed, number, split])
            half = random.binomial([wins, ties], 1 / 2)
            training = random.binomial(half, share)
            found.append([disagreement(ranking_of(*training, each), wins - half[0]) for each in SMOOTHINGS])
    return np.mean(found, axis=0)


def thin_leaders(questions, smoothing):
    """How many of the questions a thinly voted item leads, given all their votes."""
    rankings = (ranking_of(wins, ties, smoothing) for _, wins, ties in questions.values())
    return sum(
        bool(each.counts.appearances[each.ordering.order[0]] < THIN * np.median(each.counts.appearances))
        for each in rankings
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    print_line(["Votes", "`smoothing`", *SHARES, "Led by a thinly voted item"])
    print_line(["---"] * (len(SHARES) + 3))
    for name, questions, splits in [("Hammer Principle", hammer_principle(), 4), ("LLMFAO", llmfao(), 200)]:
        columns = np.array([held_out(questions, share, splits, seed) for share in SHARES.values()])
        for smoothing, figures in zip(SMOOTHINGS, columns.T, strict=True):
            thin = f"{thin_leaders(questions, smoothing)} of {len(questions)}"
            print_line([name, f"`{smoothing}`", *(f"{figure:.2f}" for figure in figures), thin])


if __name__ == "__main__":
    main()
