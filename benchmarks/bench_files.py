"""Large files and DataFrames beside their peers, and how each reader and output grows with the votes."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import generated_files as files
from benchmarks.harness import COMMANDS, Row, measure_command

RANK = COMMANDS / "rank"
MILLION = 1_000_000
CSV_PASS = """
import collections, csv, sys
collections.deque(csv.reader(open(sys.argv[1], encoding="utf-8", newline="")), maxlen=0)
"""
OUTPUTS = (["--table"], ["--score"], ["--groups"], ["--chart", "chart.svg"])


def rows(seed):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Keep compiled modules, as an installation does, whatever this shell says.
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": name}
        run = partial(measure_command, env=env)
        yield from survey_rows(folder / "survey.csv", run, seed)
        yield from reader_rows(folder, run, seed)
        yield from output_rows(folder, run, seed)


def survey_rows(path, run, seed):
    for label, dialect in (("", {}), (", every cell quoted", files.ALL_QUOTED)):
        files.write_survey(path, MILLION, seed, **dialect)
        theirs = run([sys.executable, "-c", CSV_PASS, path]).seconds
        size = f"a million generated survey rows, 8 items{label}"
        yield Row("rank", "command", size, run([RANK, path]), "one pass of csv", theirs, 1 / 1.5)


def reader_rows(folder, run, seed):
    for layout, (write, votes) in files.LAYOUTS.items():
        paths = [folder / "few", folder / "many"]
        for path, count in zip(paths, (votes // 10, votes), strict=True):
            write(path, count, seed)
        yield growth("rank", f"{votes:,} generated votes as {layout}", run, paths)


def output_rows(folder, run, seed):
    paths = [folder / "few", folder / "many"]
    for path, count in zip(paths, (MILLION // 10, MILLION), strict=True):
        files.write_survey(path, count, seed)
    for flag, *names in OUTPUTS:
        options = [flag, *(folder / name for name in names)]
        yield growth(f"rank {flag}", "a million generated survey rows", run, paths, options)
    files.write_survey(paths[0], 100, seed)
    ours, plain = run([RANK, paths[0], "--table"], repeats=9), run([RANK, paths[0]], repeats=9)
    yield Row("rank --table", "command", "100 generated survey rows", ours, "without --table", plain.seconds)


def growth(work, size, run, paths, options=()):
    tenth, whole = (run([RANK, path, *options], repeats=2) for path in paths)
    note = f"a tenth takes {tenth.peak_mb:,.0f} MB"
    return Row(work, "command", size, whole, "a tenth of the votes", tenth.seconds, 1 / 12, note)
