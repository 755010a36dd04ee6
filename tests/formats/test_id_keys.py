"""Voters and prompts get the same keys, whether or not their cells become Python strings."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hammerrank
from benchmarks.planted import planted_battles
from hammerrank.engine.fingerprints import voter_keys
from hammerrank.formats.extras.tag_reader import as_prompts
from hammerrank.formats.tables import body
from hammerrank.formats.tables.id_keys import id_keys
from hammerrank.library import frames

PLAIN = ["u1", "7", "a" * 63 + "1", "0123456789abcdef", "x-99"]
ODD = [
    "",
    None,
    "alice",
    " u1",
    "u1 ",
    "-99",
    "-99.0",
    "#DIV/0!",
    "n/a",
    "no 2nd choice",
    "ｕ１",
    "é1",
    "a\tb1",
]
ODD += ["~row:1", "b" * 64 + "1", "b" * 64 + "2", "c1" * 200, "u1\0", "\0u1"]
FRAMES = {
    "pandas": lambda cells: pd.DataFrame({"id": cells}),
    "objects": lambda cells: pd.DataFrame({"id": cells}, dtype=object),
    "polars": lambda cells: pl.DataFrame({"id": cells}),
}


@pytest.fixture(autouse=True, params=["with pyarrow", "without"])
def pyarrow(request, monkeypatch):
    if request.param == "without":
        monkeypatch.setattr(frames, "find_spec", lambda name: None)


def rows_of(frame):
    [rows] = frames.frame_of(frame).blocks()
    return rows


@pytest.mark.parametrize("ids_in", [as_prompts, body._voter_ids])
@pytest.mark.parametrize(
    "cells",
    [PLAIN + ODD, PLAIN + ODD[2:-2], PLAIN + ODD[-2:], ODD[:2], [3, -99, 10**15]],
    ids=["texts", "no gaps", "zeros", "blanks", "numbers"],
)
@pytest.mark.parametrize("library", FRAMES)
def test_keys_from_bytes_are_those_from_strings(library, cells, ids_in):
    rows = rows_of(FRAMES[library](cells * 2)[1:]).take(slice(1, None))
    assert np.array_equal(id_keys(rows, 0, ids_in), voter_keys(ids_in(rows.cells([0]).listed())))


@pytest.mark.parametrize("library", FRAMES)
def test_only_odd_ids_become_strings(library):
    seen = []
    id_keys(rows_of(FRAMES[library]([*PLAIN, "alice"])), 0, lambda cells: seen.extend(cells) or cells)
    assert seen == ["alice"]


def test_a_column_of_mixed_objects_is_read():
    rows = rows_of(pd.DataFrame({"id": ["u1"] * 200 + [7, "\ud800"]}, dtype=object))
    assert np.array_equal(id_keys(rows, 0, list), voter_keys(rows.cells([0]).listed()))


@pytest.mark.parametrize("heading", ["judge", "prompt"])
def test_a_frame_a_file_and_votes_that_were_read_give_the_same_intervals(monkeypatch, heading):
    monkeypatch.setattr(body, "_CELLS_PER_BATCH", 20_000)
    frame = planted_battles(25_000, 5, seed=0, judges=300)[0].rename(columns={"judge": heading})
    sources = [frame, io.BytesIO(frame.to_csv(index=False).encode()), hammerrank.read_votes(frame)]
    first, *others = (hammerrank.rank(source, confidence=True).confidence for source in sources)
    assert others == [first, first]
