"""How often is "leads clearly" said when the top two are equal, and when they are not? On generated votes."""

import argparse
import io
import json

import numpy as np

from benchmarks.generated import item_names
from benchmarks.harness import print_line
from hammerrank import rank

METHODS = ("ranked-pairs", "bradley-terry")
SHAPES = [
    (2, 2, 12, 1),
    (2, 2, 1_000, 1),
    (3, 2, 25_000, 1),
    (5, 5, 100, 1),
    (20, 5, 500, 1),
    (4, 2, 6, 100),
    (4, 2, 30, 30),
]
"""Items, items in a vote, voters, and votes from each."""


def poll(random, items, size, voters, each, lead):
    """Items are seen through normal noise. Half of it is the voter's taste, the same in all their votes."""
    positions = np.arange(items) / items
    positions[0] = positions[1] - lead
    tastes = random.normal(size=(voters, items)).repeat(each, axis=0)
    seen = positions + 0.25 * (tastes + random.normal(size=tastes.shape)) / np.sqrt(2)
    ballots = random.random(seen.shape).argsort(axis=1)[:, :size]
    order = np.take_along_axis(seen, ballots, axis=1).argsort(axis=1)
    names = np.array(item_names(items))[random.permutation(items)]
    return names[np.take_along_axis(ballots, order, axis=1)].tolist(), np.arange(voters).repeat(each).tolist()


def share_clear(method, shape, lead, trials, seed):
    said = 0
    for trial in range(trials):
        rankings, voters = poll(np.random.default_rng([seed, trial]), *shape, lead)
        lines = (
            json.dumps({"ranking": vote, "voter": f"v{voter}"})
            for vote, voter in zip(rankings, voters, strict=True)
        )
        said += (
            rank(io.BytesIO("\n".join(lines).encode()), method, confidence=True).verdict["kind"] == "clear"
        )
    return said / trials


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    print("Each cell: with the top two equal / with a leader ahead by the deviation of the noise.\n")
    print_line(["Items", "In a vote", "Voters", "Votes each", *(f"`{method}`" for method in METHODS)])
    print_line(["---"] * (4 + len(METHODS)))
    for shape in SHAPES:
        cells = [
            f"{share_clear(method, shape, 0, given.trials, given.seed):.1%} / "
            f"{share_clear(method, shape, 0.25, given.trials // 4, given.seed):.0%}"
            for method in METHODS
        ]
        print_line([*(f"{number:,}" for number in shape), *cells])


if __name__ == "__main__":
    main()
