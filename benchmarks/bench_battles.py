"""A leaderboard with intervals from a million battles, with and without controls, beside arena-rank."""

import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import hammerrank
from benchmarks.generated_files import write_battle_log
from benchmarks.harness import COMMANDS, Measured, Row, best_seconds, measure_command
from benchmarks.peers import arena_rank_command, arena_rank_warm_seconds, arena_rank_with_controls
from benchmarks.planted import CONTROLS, planted_battles

MILLION = 1_000_000
RANK = COMMANDS / "rank"


def rows(seed):
    with tempfile.TemporaryDirectory() as name:
        # Keep compiled modules, as an installation does, whatever this shell says.
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": name}
        yield from plain_rows(Path(name) / "battles.csv", partial(measure_command, env=env), seed)
        yield controlled_row(Path(name) / "controlled.csv", seed)


def plain_rows(path, run, seed):
    write_battle_log(path, MILLION, seed)
    size = "a million generated battles, 200 models, with judges and prompts"
    ours, theirs = run([RANK, path, "--confidence"]), run(arena_rank_command(path))
    note = f"under 250 MB: {'met' if ours.peak_mb < 250 else '**missed**'}; it takes {theirs.peak_mb:,.0f} MB"
    yield Row("rank --confidence", "command", size, ours, "arena-rank", theirs.seconds, 4, note)

    frame, theirs = pd.read_csv(path), arena_rank_warm_seconds(path)
    three = "the same, with only the three columns that arena-rank reads"
    for label, given in ((size, frame), (three, frame[["model_a", "model_b", "winner"]])):
        ours = Measured(best_seconds(partial(hammerrank.rank, given, confidence=True), 4))
        yield Row("rank(DataFrame, confidence=True)", "library", label, ours, "arena-rank, warm", theirs, 4)


def controlled_row(path, seed):
    frame, _ = planted_battles(MILLION, 200, seed, judges=10_000)
    frame.loc[::5, "winner"] = "tie"
    frame.to_csv(path, index=False)
    theirs = arena_rank_with_controls(path, rounds=3)
    work = partial(hammerrank.rank, frame, confidence=True, control=CONTROLS)
    ours, result = Measured(best_seconds(work)), work()
    table = result.to_frame()
    gap = (table.elo - table["item"].map(theirs["ratings"])).abs().max()
    effect_gap = np.abs(np.subtract([one["effect"] for one in result.controls], theirs["effects"])).max()
    note = f"ratings differ by at most {gap:.2f} points, and effects by {effect_gap:.4f} in log odds"
    size = "a million generated battles, 200 models, with judges"
    name = "rank(DataFrame, confidence=True), with two controls"
    return Row(name, "library", size, ours, "arena-rank, warm", theirs["seconds"], 2, note)
