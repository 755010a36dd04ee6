"""`python -m benchmarks [NAME ...]` runs `benchmarks/bench_NAME.py` and prints one Markdown table."""

import argparse
import importlib
import random
from pathlib import Path

from benchmarks.harness import print_line

COLUMNS = ["Work", "Through", "Input", "Time", "Peak MB", "Beside", "Its time", "Ours is", "Target", "Note"]


def duration(seconds):
    if seconds is None:
        return ""
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{rounded(seconds * scale)} {unit}"


def rounded(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def in_words(ratio):
    if ratio == 1:
        return "as fast"
    return f"{rounded(ratio)} times as fast" if ratio >= 1 else f"{rounded(1 / ratio)} times as slow"


def cells(row):
    ratio = row.peer_seconds / row.ours.seconds if row.peer_seconds else None
    return [
        row.work,
        row.interface,
        row.size,
        duration(row.ours.seconds),
        "" if row.ours.peak_mb is None else f"{row.ours.peak_mb:,.0f}",
        row.peer,
        duration(row.peer_seconds),
        in_words(ratio) if ratio else "",
        f"{in_words(row.target)}: {'met' if ratio >= row.target else '**missed**'}" if row.target else "",
        row.note,
    ]


def main():
    available = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(available)}")
    parser.add_argument("--seed", type=int, default=random.randrange(10_000), help="default: a fresh one")
    arguments = parser.parse_args()
    print(f"Seed {arguments.seed}.\n")
    print_line(COLUMNS)
    print_line(["---"] * len(COLUMNS))
    for name in arguments.names or available:
        for row in importlib.import_module(f"benchmarks.bench_{name}").rows(arguments.seed):
            print_line(cells(row))


if __name__ == "__main__":
    main()
