"""`python -m benchmarks.groups_experiments` makes the tables and plots on groups in benchmarks/README.md.

The plots repeat the experiments of A. Raskin, "Comparison of partial orders clustering techniques".
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.groups_elections import ELECTIONS, held_out_check
from benchmarks.groups_planted import adjusted_rand_index, plant, plant_battles
from benchmarks.harness import SHARED, print_line

IMAGES = Path(__file__).resolve().parent / "images"
TRIALS = 20
STYLES = {
    "ukkonen": {"color": "#e69f00", "marker": "s"},
    "levenshtein": {"color": "#009e73", "marker": "^"},
    "kendall": {"color": "#cc79a7", "marker": "D"},
    "mixture": {"color": "#0072b2", "marker": "o"},
    "true orders": {"color": "black", "linestyle": ":"},
}
SHAPES = [(20, 3, 0), (20, 4, 0), (20, 6, 0), (20, 10, 0), (20, 10, 6), (20, 20, 0), (50, 5, 0)]
LENGTHS = {20: [2, 3, 4, 5, 6, 8, 10, 12, 16, 20], 50: [2, 3, 4, 5, 7, 10, 15, 20, 30, 50]}
VARIANCES = [0, 1, 2, 4, 6, 9, 16, 25, 36]


def indices(seeds, **shape):
    """A row for each seed, and a column for each of `STYLES`."""
    trials = (plant(seed, **shape) for seed in seeds)
    return np.array(
        [[*map(trial.index, list(STYLES)[:-1]), trial.index_of_true_orders()] for trial in trials]
    )


def print_table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print_line(map(str, row))
    print()


def index_rows(seeds):
    for items, length, spread in SHAPES:
        found = indices(seeds, items=items, length=length, spread=spread)
        cells = [f"{column.mean():z.2f} ({column.std():.2f})" for column in found.T]
        yield [items, f"{length} ± {spread}" if spread else length, *cells]


def choice_rows(seeds):
    cases = [("Uniformly random", 1, 1e9), ("One noisy order", 1, 4)]
    for name, groups, noise in cases + [(f"{groups} groups", groups, 4) for groups in range(2, 6)]:
        chosen = Counter(plant(seed, groups, noise=noise).find().k for seed in seeds)
        right = chosen.pop(groups, 0)
        yield [name, f"{right} of {len(seeds)}", ", ".join(map(str, sorted(chosen.elements())))]


def battle_rows(seeds):
    for groups, battles in [(1, 20), (2, 5), (2, 20), (3, 20)]:
        trials = [(planted := plant_battles(seed, groups, 100, battles), planted.find()) for seed in seeds]
        right = sum(found.k == groups for _, found in trials)
        index = groups > 1 and np.mean(
            [adjusted_rand_index(one.groups, found.labels) for one, found in trials]
        )
        yield [groups, battles, f"{right} of {len(seeds)}", f"{index:.2f}" if groups > 1 else ""]


def election_rows(seed):
    for election in ELECTIONS:
        for unranked in ("ignore", "last"):
            k, one, many, error = held_out_check(election, unranked, seed)
            yield [election, unranked, k, f"{one:.3f}", f"{many:.3f}", f"{many - one:.3f} ± {error:.3f}"]


def plot(name, x_label, panels):
    """`panels` maps a title to its x values and their `indices`."""
    figure = Figure(figsize=(9, 4), layout="constrained")
    axes = figure.subplots(1, len(panels), sharey=True)
    for panel, (title, (xs, found)) in zip(axes, panels.items(), strict=True):
        lines = zip(STYLES.items(), np.mean(found, axis=1).T, np.std(found, axis=1).T, strict=True)
        for (label, style), mean, deviation in lines:
            panel.plot(xs, mean, label=label, markersize=4, **style)
            if "marker" in style:
                low, high = mean - deviation, np.minimum(mean + deviation, 1)
                panel.fill_between(xs, low, high, color=style["color"], alpha=0.15, linewidth=0)
        panel.set(title=title, xlabel=x_label, ylim=(-0.03, 1.03))
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.2)
    axes[0].set_ylabel("Adjusted Rand Index")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.suptitle(f"Generated votes: 3 groups, 1,000 votes; mean and deviation of {TRIALS} seeds", size=10)
    figure.savefig(IMAGES / f"groups-{name}.png", dpi=120)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000, help=f"the first of {TRIALS}")
    first = parser.parse_args().seed
    seeds = range(first, first + TRIALS)
    print_table(["Items", "Vote length", *STYLES], index_rows(seeds))
    print_table(["Generated votes", "Right", "Otherwise"], choice_rows(seeds))
    print_table(["Groups", "Battles a judge", "Right k", "Index"], battle_rows(seeds))
    if SHARED.is_dir():
        print_table(["Ballots", "unranked", "k", "One group", "k groups", "Gain"], election_rows(first))
    else:
        print(f"The elections are skipped: {SHARED} is absent.\n")
    by_share = {
        f"{items} items": (
            np.divide(lengths, items),
            [indices(seeds, items=items, length=n) for n in lengths],
        )
        for items, lengths in LENGTHS.items()
    }
    plot("share-ranked", "Share of the items that a vote ranks", by_share)
    by_variance = {
        f"20 items, mean length {mean}": (
            VARIANCES,
            [indices(seeds, length=mean, spread=v**0.5) for v in VARIANCES],
        )
        for mean in (6, 10)
    }
    plot("length-variance", "Variance of vote length", by_variance)
    print(f"The plots are in {IMAGES}.")


if __name__ == "__main__":
    main()
