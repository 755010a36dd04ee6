"""`rank` by segment, by period and on some of the votes, at two sizes, each beside a plain `rank`."""

import os
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.generated_files import write_battle_log
from benchmarks.harness import COMMANDS, Row, measure_command

RANK = COMMANDS / "rank"
SIZES = (100_000, 1_000_000)
OPTIONS = (["--by", "category"], ["--trend", "week"], ["--tag", "category:math", "--since", "2026-01-08"])


def rows(seed):
    with tempfile.TemporaryDirectory() as folder:
        # Keep compiled modules, as an installation does, whatever this shell says.
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        run, path = partial(measure_command, env=env, repeats=2), Path(folder, "battles.csv")
        tenths = {}
        for battles in SIZES:
            write_battle_log(path, battles, seed)
            size, plain = f"{battles:,} generated battles, 200 models", run([RANK, path]).seconds
            for options in OPTIONS:
                work, ours = f"rank {' '.join(options)}", run([RANK, path, *options])
                if (tenth := tenths.setdefault(work, ours)) is ours:
                    yield Row(work, "command", size, ours, "a plain rank", plain)
                else:
                    note = f"{ours.seconds / plain:.1f} times as long as a plain rank"
                    yield Row(
                        work, "command", size, ours, "a tenth of the votes", tenth.seconds, 1 / 12, note
                    )
