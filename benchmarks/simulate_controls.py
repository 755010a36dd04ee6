"""`python -m benchmarks.simulate_controls`: how often intervals under controls hold the planted values."""

import argparse

import numpy as np

import hammerrank
from benchmarks.harness import print_line
from benchmarks.planted import CONTROLS, EFFECTS, planted_battles

SHAPES = [
    (40, 4, 0, 0.7),
    (300, 4, 5, 0.7),
    (900, 4, 30, 0.7),
    (200, 40, 0, 0.7),
    (2_000, 20, 0, 0.7),
    (600, 20, 0, 2.5),
]
"""Battles, models, judges and the deviation of the scores."""


def shares_held(battles, models, judges, spread, seeds):
    """The shares of intervals that hold the scores, the side's effect and the length's."""
    held = []
    for seed in seeds:
        frame, scores = planted_battles(battles, models, seed, spread=spread, judges=judges)
        try:
            result = hammerrank.rank(frame, confidence=True, control=CONTROLS, min_votes=0)
        except hammerrank.InvalidInput as error:
            if error.code != "confounded_control":
                raise
            continue
        rows = result.confidence["ranking"]
        of_scores = np.mean([holds(row["score_interval"], scores[row["item"]]) for row in rows])
        intervals = [effect["effect_interval"] for effect in result.controls]
        held.append([of_scores, *map(holds, intervals, EFFECTS)])
    return np.mean(held, axis=0)


def holds(interval, value):
    return interval[0] <= value <= interval[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    seeds = range(parser.parse_args().trials)
    headings = ["Battles", "Models", "Judges", "Deviation", "Scores held", "Side held", "Length held"]
    print_line(headings)
    print_line(["---"] * len(headings))
    for shape in SHAPES:
        print_line(
            [*(f"{one:,}" for one in shape), *(f"{share:.0%}" for share in shares_held(*shape, seeds))]
        )


if __name__ == "__main__":
    main()
