"""`python -m benchmarks.compare_draws CHECKOUT`: rankings and their confidence, beside another checkout.

Each checkout runs in a process of its own, with its compiled code loaded. They take turns, and the figure is
the least CPU time of several runs.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.__main__ import rounded
from benchmarks.generated import generate_rankings
from benchmarks.harness import SHARED, print_line

HERE = Path(__file__).resolve().parents[1]
METHODS = [
    ("ranked-pairs", 5),
    ("ranked-pairs", "auto"),
    ("bradley-terry", 5),
    ("schulze", 5),
    ("schulze-margins", 5),
    ("kemeny", 5),
    ("rough", 5),
]
GENERATED = {
    "confidence": [(5, 12), (5, 1_000), (20, 1_000), (59, 1_000), (100, 1_000)],
    "ranking": [(5, 100), (20, 1_000), (100, 1_000), (1_000, 600), (1_000, 20_000)],
}
REAL = [
    "preflib/apa-00028-00000001.soi",
    "preflib/f1seasons-00052-00000071.soi",
    "battles/llmfao-crowd-comparisons.csv",
]

WORKER = """
import functools, json, sys, time
import numpy as np
import hammerrank
from hammerrank.engine import compiled, counts, ranking, rules, votes

compiled.SECONDS_TO_LOAD_NUMBA = 0
read = functools.cache(hammerrank.read_votes)

@functools.cache
def counts_of(path):
    rankings = [line.split() for line in open(path)]
    ids = {name: number for number, name in enumerate(sorted(set().union(*rankings)))}
    cast = votes.Votes.from_places([[[ids[name]] for name in each] for each in rankings])
    return counts.Counts.of(cast, len(ids))

def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started

for line in sys.stdin:
    what, path, method, smoothing = json.loads(line)
    if what == "ranking":
        counted, chosen = counts_of(path), rules.Rules(method=method, smoothing=smoothing)
        once = functools.partial(ranking.rank, counted, np.arange(len(counted)), chosen)
        spent = min(seconds(once) for _ in range(5 + 1_000 // len(counted)))
    else:
        once = functools.partial(hammerrank.rank, read(path), method, smoothing=smoothing, unranked="ignore")
        spent = seconds(lambda: once(confidence=True)) - min(seconds(once), seconds(once))
    print(spent, flush=True)
"""


def worker(checkout):
    environment = os.environ | {"PYTHONPATH": str(checkout / "app"), "OPENBLAS_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", WORKER], env=environment, **pipes)


def seconds(process, job):
    print(json.dumps(job), file=process.stdin, flush=True)
    return float(process.stdout.readline())


def inputs(what, folder, seed):
    for items, votes in GENERATED[what]:
        path = folder / f"{items}-{votes}.tsv"
        rankings = generate_rankings(items, votes, seed, longest=8)
        path.write_text("".join("\t".join(each).replace(" ", "") + "\n" for each in rankings))
        yield f"{items:,} items, {votes:,} votes", path
    if what == "confidence":
        yield from ((Path(name).name, SHARED / "data" / name) for name in REAL)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--what", choices=GENERATED, default="confidence")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", metavar="TEXT", help="the rows whose names hold it")
    parser.add_argument("--turns", type=int, default=3)
    arguments = parser.parse_args()
    print("Each cell has this checkout's time as a multiple of the other's, and in milliseconds.\n")
    print_line(["Votes", *(method if smoothing == 5 else f"{method}, auto" for method, smoothing in METHODS)])
    print_line(["---"] * (1 + len(METHODS)))
    with tempfile.TemporaryDirectory() as folder, worker(HERE) as ours, worker(arguments.checkout) as theirs:
        for name, path in inputs(arguments.what, Path(folder), arguments.seed):
            if arguments.only not in name:
                continue
            cells = []
            for method, smoothing in METHODS:
                job = [arguments.what, str(path), method, smoothing]
                turns = [(seconds(ours, job), seconds(theirs, job)) for _ in range(arguments.turns)]
                own, other = map(min, zip(*turns, strict=True))
                cells.append(f"{own / other:.2f} ({rounded(own * 1000)})")
            print_line([name, *cells])


if __name__ == "__main__":
    main()
