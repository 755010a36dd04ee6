"""Peers that run in their own process: the Ruby gem, pref_voting, arena-rank and our own last release."""

import functools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import COMMANDS, SHARED

RELEASED = "f4b077c"

READ_VOTES = """
ranker = RankAggregation::Ranker.new
STDIN.each_line { |line| ranker.add_ranking(line.split("\\t").map(&:strip).reject(&:empty?)) }
"""
PRINT_RANKING = READ_VOTES + 'puts ranker.combined_rankings.join("\\t")'
PRINT_SECONDS_TO_ORDER = READ_VOTES + "started = Time.now; ranker.combined_rankings; puts Time.now - started"

PREF_VOTING_SECONDS_TO_ORDER = """
import json, sys, time
from pref_voting.margin_based_methods import ranked_pairs_defeat_tb
from pref_voting.weighted_majority_graphs import MarginGraph
size, margins = json.load(sys.stdin)
graph = MarginGraph(list(range(size)), [tuple(margin) for margin in margins])
started = time.perf_counter()
ranked_pairs_defeat_tb(graph)
print(time.perf_counter() - started)
"""

ARENA_RANK = """
import sys, time
import pandas as pd
from arena_rank.models.bradley_terry import BradleyTerry
from arena_rank.utils.data_utils import PairDataset
frame = pd.read_csv(sys.argv[1], usecols=["model_a", "model_b", "winner"])
for _ in range(int(sys.argv[2])):
    started = time.perf_counter()
    battles = PairDataset.from_pandas(frame)
    pd.DataFrame(BradleyTerry(len(battles.competitors)).compute_ratings_and_cis(battles))
    print(time.perf_counter() - started)
"""


# By default it would also shrink the effects, centre the features, and weigh every pair of models alike.
ARENA_RANK_WITH_CONTROLS = """
import json, sys, time
import pandas as pd
from arena_rank.models.contextual_bradley_terry import ContextualBradleyTerry
from arena_rank.utils.data_utils import ContextualPairDataset
frame = pd.read_csv(sys.argv[1], usecols=["model_a", "model_b", "winner", "length_a", "length_b"])
seconds = []
for _ in range(int(sys.argv[2])):
    started = time.perf_counter()
    frame["side"] = 1.0
    frame["length"] = (frame.length_a - frame.length_b) / (frame.length_a + frame.length_b)
    battles = ContextualPairDataset.from_pandas(
        frame, ["side", "length"], reweighted=False, normalize_features=False
    )
    model = ContextualBradleyTerry(len(battles.competitors), 2, reg=0.0)
    found = model.compute_ratings_and_cis(battles)
    ratings = dict(zip(found["competitors"], found["ratings"].tolist()))
    found["rating_lower"].tolist(), found["rating_upper"].tolist()  # JAX computes only when asked
    seconds.append(time.perf_counter() - started)
print(json.dumps({"ratings": ratings, "effects": found["coeffs"].tolist(), "seconds": min(seconds)}))
"""
ARENA_RANK_PYTHON = os.environ.get("ARENA_RANK_PYTHON", COMMANDS.parent / "arena_rank/bin/python")


@functools.cache
def _gem_folder():
    folder = tempfile.TemporaryDirectory()
    subprocess.run([sys.executable, SHARED / "tools/unpack-gem", folder.name], check=True)
    return folder


@functools.cache
def _released_folder():
    folder = tempfile.TemporaryDirectory()
    command = ["git", "-C", Path(__file__).parents[1], "archive", RELEASED, "app", "migrations"]
    archive = subprocess.run(command, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", folder.name], input=archive, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder.name], check=True)
    return folder


def released_command():
    """Its `hammerrank`, with this environment's packages."""
    return ["env", f"PYTHONPATH={_released_folder().name}/app", COMMANDS / "hammerrank"]


def gem_command(script=PRINT_RANKING):
    """By default, the gem's `rank`: tab-separated votes on standard input, the ranking out."""
    return ["ruby", "-I", f"{_gem_folder().name}/lib", "-r", "rank-aggregation", "-e", script]


def gem_seconds_to_order(rankings):
    """The gem's recomputation alone, after it has counted these votes."""
    lines = "".join("\t".join(ranking) + "\n" for ranking in rankings)
    command = gem_command(PRINT_SECONDS_TO_ORDER)
    return float(subprocess.run(command, input=lines, capture_output=True, text=True, check=True).stdout)


def pref_voting_seconds_to_order(counts):
    """Its ranked pairs for the whole order; `ranked_pairs_tb` would find the winner alone."""
    margins = counts.wins - counts.wins.T
    edges = [(int(a), int(b), int(margins[a, b])) for a, b in zip(*(margins > 0).nonzero(), strict=True)]
    command = [COMMANDS.parent / "pref_voting/bin/python", "-c", PREF_VOTING_SECONDS_TO_ORDER]
    given = json.dumps([len(counts), edges])
    return float(subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout)


def arena_rank_command(battle_log, rounds=1):
    """A leaderboard with its default intervals, which are its quickest, as its README makes one."""
    return [ARENA_RANK_PYTHON, "-c", ARENA_RANK, battle_log, str(rounds)]


def arena_rank_warm_seconds(battle_log):
    """From a DataFrame, once JAX has compiled."""
    printed = subprocess.run(arena_rank_command(battle_log, 4), capture_output=True, check=True).stdout
    return min(map(float, printed.split()))


def arena_rank_with_controls(battle_log, rounds):
    """Its ratings and effects under the side and the lengths, and its least time from a DataFrame."""
    command = [ARENA_RANK_PYTHON, "-c", ARENA_RANK_WITH_CONTROLS, battle_log, str(rounds)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
