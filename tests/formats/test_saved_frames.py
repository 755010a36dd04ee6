"""A DataFrame gives the same result after pandas has summed it up or saved it."""

import io
import random

import pandas as pd
import polars as pl
import pytest

import hammerrank

TREES = ["Oak", "Elm", "Fir", "Ash"]


@pytest.fixture
def games():
    chance = random.Random(0)
    pairs = [chance.sample(TREES, 2) for _ in range(200)]
    won = [sorted(pair, key=lambda name: TREES.index(name) + chance.gauss(0, 2)) for pair in pairs]
    return pd.DataFrame([pair[::-1] for pair in won], columns=["loser", "winner"])


def result_of(source):
    source = io.BytesIO(source.encode()) if isinstance(source, str) else source
    found = hammerrank.rank(source, method="bradley-terry", confidence=True)
    return found.order, [round(score, 6) for score in found.scores], found.summary["voters"]


SAVED = {
    "split": lambda games: games.to_json(orient="split"),
    "index": lambda games: games.to_json(orient="index"),
    "size": lambda games: games.groupby(["winner", "loser"], as_index=False).size(),
    "len": lambda games: pl.from_pandas(games).group_by("winner", "loser").len(),
    "crosstab": lambda games: pd.crosstab(games.winner, games.loser),
    "crosstab of losers": lambda games: pd.crosstab(games.loser, games.winner),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_form_of_the_games_gives_their_result(games, form):
    assert result_of(SAVED[form](games)) == result_of(games)


def test_row_numbers_do_not_take_the_place_of_judges(games):
    games["judge"] = [f"judge {row % 8}" for row in range(len(games))]
    assert result_of(games.to_json(orient="index")) == result_of(games)
    assert result_of(games)[2] == 8


def test_ids_in_a_column_with_blanks_stay_the_same_items():
    rows = [[101, 102, 103], [103, 101, None], [102, 103, 101], [101, 103, 102]]
    saved = pd.DataFrame(rows, columns=["First choice", "Second choice", "Third choice"]).to_csv(index=False)
    assert "103.0" in saved
    assert sorted(result_of(saved)[0]) == ["101", "102", "103"]
