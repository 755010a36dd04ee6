"""`--control` and `control=`: a ranking of battles that allows for the side, or for two columns."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.optimize import minimize

import hammerrank
from benchmarks.planted import CONTROLS, EFFECTS, planted_battles
from benchmarks.simulate_controls import shares_held
from hammerrank import InvalidInput

FLAGS = [word for control in CONTROLS for word in ("--control", control)]


@pytest.fixture
def frame():
    return planted_battles(600, 4, seed=1, judges=30)[0]


def controlled(source, control=CONTROLS, **options):
    return hammerrank.rank(source, confidence=True, control=control, **options)


def scores_of(result):
    return {row["item"]: row["score"] for row in result.confidence["ranking"]}


def width(effect):
    return np.ptp(effect["effect_interval"])


def test_planted_effects_and_scores_are_recovered():
    frame, scores = planted_battles(60_000, 12, seed=0)
    result = controlled(frame)
    assert [one["control"] for one in result.controls] == CONTROLS
    assert [one["effect"] for one in result.controls] == pytest.approx(EFFECTS, abs=0.06)
    assert scores_of(result) == pytest.approx(scores, abs=0.07)
    assert result.order == sorted(scores, key=scores_of(result).get, reverse=True)
    assert scores_of(controlled(frame, [])) != pytest.approx(scores, abs=0.2)


def test_the_fit_is_that_of_a_general_optimiser_with_ties_and_weights(frame):
    frame.loc[::4, "winner"] = "tie"
    frame["weight"] = np.resize([0.5, 1, 2.25], len(frame))
    names = sorted(set(frame.model_a))
    sides = (frame.model_a.to_numpy()[:, None] == names) * 1.0 - (frame.model_b.to_numpy()[:, None] == names)
    length = (frame.length_a - frame.length_b) / (frame.length_a + frame.length_b)
    design = np.column_stack([sides, np.ones(len(frame)), length])
    won = frame.winner.map({"model_a": 1, "tie": 0.5, "model_b": 0}).to_numpy()
    precisions = 0.1 * np.array([1, 1, 1, 1, 1, np.average(length**2, weights=frame.weight)])

    def loss(values):
        odds = design @ values
        return frame.weight @ (np.logaddexp(0, odds) - won * odds) + precisions @ values**2 / 2

    result = controlled(frame)
    found = [*map(scores_of(result).get, names), *(one["effect"] for one in result.controls)]
    assert found == pytest.approx(minimize(loss, np.zeros(6)).x, abs=1e-4)


@pytest.mark.parametrize("shape", [(300, 4, 5, 0.7), (200, 40, 0, 0.7)], ids=["five judges", "sparse"])
def test_the_intervals_hold_the_planted_values(shape):
    assert min(shares_held(*shape, range(40))) >= 0.875


@pytest.mark.parametrize(("heading", "unit"), [("judge", "voter"), ("prompt", "prompt")])
def test_copies_of_a_units_battles_add_no_certainty(frame, heading, unit):
    frame = frame.rename(columns={"judge": heading})
    copies = pd.concat([frame] * 9, ignore_index=True)
    once, copied, loose = map(controlled, (frame, copies, copies.drop(columns=heading)))
    assert (copied.confidence["unit"], copied.confidence["units"]) == (unit, 30)
    assert width(copied.controls[0]) == pytest.approx(width(once.controls[0]), rel=0.2)
    assert width(loose.controls[0]) < width(once.controls[0]) / 2


def test_a_count_is_so_many_battles(frame):
    frame = frame.drop(columns="judge")
    counted, listed = controlled(frame.assign(count=9)), controlled(pd.concat([frame] * 9, ignore_index=True))
    assert counted.controls == listed.controls


def test_the_verdict_is_read_from_the_bands():
    kinds = set()
    for seed in range(12):
        result = controlled(planted_battles(300, 4, seed)[0])
        reach_first = [row["item"] for row in result.confidence["ranking"] if row["rank_interval"][0] == 1]
        assert result.verdict["items"] == reach_first
        assert [row["item"] for row in result.confidence["ranking"]] == result.order
        kinds.add(result.verdict["kind"])
    assert kinds == {"clear", "too_close"}


def test_a_lead_that_the_side_gave_is_taken_away():
    rows = [("A", "B", "model_a")] * 320 + [("A", "B", "model_b")] * 80
    rows += [("B", "A", "model_a")] * 36 + [("B", "A", "model_b")] * 4
    frame = pd.DataFrame(rows, columns=["model_a", "model_b", "winner"])
    assert controlled(frame, []).verdict["sentence"] == "A leads clearly."
    assert controlled(frame, "side").verdict["sentence"] == "B and A are too close to call."


def test_the_answer_is_the_same_in_any_order_and_from_any_source(frame, tmp_path):
    frame.to_csv(tmp_path / "log.csv", index=False)
    frame.to_parquet(tmp_path / "log.parquet")
    expected = controlled(frame)
    for source in (frame[::-1], pl.from_pandas(frame), tmp_path / "log.csv", tmp_path / "log.parquet"):
        assert controlled(source).controls == expected.controls
    read = hammerrank.read_votes(frame, control=CONTROLS)
    assert hammerrank.rank(read).controls == expected.controls


def test_some_of_the_votes_are_fitted_on_their_own(frame):
    frame["category"] = np.resize(["code", "prose"], len(frame))
    alone = controlled(frame[frame.category == "code"])
    assert controlled(frame, tag="category:code").controls == alone.controls


def test_rows_that_are_no_battle_between_ranked_items_are_left_out(frame):
    others = pd.DataFrame(
        [
            ("model-0", "new", "model_b", 5, 9),
            ("model-1", "model-1", "tie", 1, 2),
            ("model-1", "model-2", "", None, None),
        ],
        columns=["model_a", "model_b", "winner", "length_a", "length_b"],
    )
    result = controlled(pd.concat([others, frame], ignore_index=True))
    assert result.provisional == ["new"]
    assert result.controls == controlled(frame).controls


def test_a_table_of_winners_and_losers_has_columns_but_no_sides(frame):
    rows = [
        (a, b, long_a, long_b) if winner == "model_a" else (b, a, long_b, long_a)
        for a, b, long_a, long_b, _, winner in frame.itertuples(index=False)
    ]
    table = pd.DataFrame(rows, columns=["winner", "loser", "words: w", "words: l"])
    expected = controlled(frame, CONTROLS[1]).controls[0]["effect"]
    assert controlled(table, "words: w:words: l").controls[0]["effect"] == pytest.approx(expected)
    with pytest.raises(InvalidInput, match="only winners and losers"):
        controlled(table, "side")


def test_a_side_that_always_wins_has_a_finite_effect(frame):
    [effect] = controlled(frame.assign(winner="model_a"), "side").controls
    assert 3 < effect["effect_interval"][0] <= effect["effect"] < 10


@pytest.mark.parametrize("weight", [1e-4, 1e6])
def test_the_scale_of_the_weights_does_not_matter(frame, weight):
    weighed, plain = controlled(frame.assign(weight=weight)).controls[0], controlled(frame).controls[0]
    assert weighed["effect_interval"] == pytest.approx(plain["effect_interval"], abs=0.04)


def test_an_effect_that_only_the_items_show_is_refused(frame):
    always_at_home = frame[frame.model_a == "model-0"]
    with pytest.raises(InvalidInput, match="cannot tell the effect of control='side' from the items'"):
        controlled(always_at_home, "side")
    sizes = {"model-0": 7, "model-1": 70}
    two = frame[frame.model_a.isin(sizes) & frame.model_b.isin(sizes)]
    fixed = two.assign(length_a=two.model_a.map(sizes), length_b=two.model_b.map(sizes))
    for table in (fixed, frame.assign(length_a=0, length_b=0)):
        with pytest.raises(InvalidInput, match="effect of control='length_a:length_b'"):
            controlled(table)


def test_every_output_has_each_effect_with_its_interval(rank, frame, tmp_path):
    content, result = frame.to_csv(index=False), controlled(frame)
    chart, report = tmp_path / "chart.svg", tmp_path / "report.html"
    _, order, told = rank(content, "FILE", *FLAGS)
    assert order.split() == result.order
    table = rank(content, "FILE", *FLAGS, "--table", "--chart", chart, "--report", report)[1]
    assert json.loads(rank(content, "FILE", *FLAGS, "--json")[1])["controls"] == result.controls
    for effect, row in zip(result.controls, result.to_frame(of="controls").itertuples(), strict=True):
        low, high = effect["elo_interval"]
        assert f"gains {effect['elo']:.0f} Elo (95%: {low:.0f} to {high:.0f})" in effect["sentence"]
        assert (row.control, row.elo_low, row.elo_high) == (effect["control"], low, high)
        for output in (told, table, chart.read_text(), report.read_text(), repr(result)):
            assert effect["sentence"] in output
    assert "Elo" not in controlled(frame, purpose="judging").controls[0]["sentence"]


def test_no_plain_figure_passes_for_a_controlled_one(rank, frame, tmp_path):
    content, report = frame.to_csv(index=False), tmp_path / "report.html"
    assert "Win rate" in rank(content, "FILE", "--table", "--report", report)[1]
    assert "with nothing allowed for" not in report.read_text()
    assert "Win rate" not in rank(content, "FILE", *FLAGS, "--table", "--report", report)[1]
    assert "with nothing allowed for" in report.read_text()
    assert "win_rate" in repr(controlled(frame, []))
    assert "win_rate" not in repr(controlled(frame))


def test_controlled_scores_are_not_given_the_reliability_of_the_plain_ones(rank, frame):
    assert controlled(frame, [], purpose="judging").summary["reliability"]
    assert controlled(frame, purpose="judging").summary["reliability"] is None
    table = rank(frame.to_csv(index=False), "FILE", *FLAGS, "--purpose", "judging", "--table")[1]
    assert "reliability" not in table


def test_a_controlled_report_does_not_apologise_for_a_trend_that_nobody_asked_for(rank, frame, tmp_path):
    report = tmp_path / "report.html"
    rank(frame.to_csv(index=False), "FILE", *FLAGS, "--report", report)
    assert "This report lacks" not in report.read_text()


def test_the_note_about_sides_names_the_option_until_it_is_given(rank, frame):
    assert "under --control side." in rank(frame.to_csv(index=False), "FILE")[2]
    assert "more than chance" not in rank(frame.to_csv(index=False), "FILE", "--control", "side")[2]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--method", "schulze"], "needs --method bradley-terry"),
        (["--unranked", "last"], "needs --unranked ignore"),
        (["--purpose", "election"], "counted as an election"),
        (["--by", "judge"], "Segments and the trend cannot allow for controls"),
        (["--min-votes", "9999"], "needs a battle between two ranked items"),
        (["--control", "length"], "takes side, or two columns as A:B"),
        (["--control", "length_a:lenght_b"], "The nearest is 'length_b'"),
        (["--control", "judge:length_b"], "Line 2: --control needs a number from 0 up under 'judge'"),
        (["--control", "length_b:length_a"], "and the other controls"),
    ],
)
def test_what_controls_cannot_do_is_refused(rank, frame, flags, words):
    status, out, error = rank(frame.to_csv(index=False), "FILE", *FLAGS, *flags)
    assert (status, out) == (1, "")
    assert words in error


@pytest.mark.parametrize("cell", [None, -1, np.inf])
def test_a_battle_without_a_usable_number_is_refused(frame, cell):
    frame = frame.astype({"length_b": float})
    frame.loc[6, "length_b"] = cell
    with pytest.raises(InvalidInput, match=r"Row 7: .* needs a number from 0 up under 'length_b'"):
        controlled(frame)


def test_only_battles_take_controls(rank):
    assert "is for a table of battles" in rank("A\tB\tC\nB\tA\tC\n", "--control", "side")[2]


def test_ties_leave_equal_items_intervals_around_their_scores_in_any_order_of_the_rows():
    rng, size = np.random.default_rng(5), 20_000
    first = rng.integers(4, size=size)
    second = (first + rng.integers(1, 4, size=size)) % 4
    winner = rng.choice(["tie", "model_a", "model_b"], size, p=[0.25, 0.45, 0.3])
    names = np.array(["Ash", "Elm", "Fir", "Oak"])
    battles = pd.DataFrame({"model_a": names[first], "model_b": names[second], "winner": winner})
    for rows in (battles, battles[::-1]):
        for row in controlled(rows, ["side"]).confidence["ranking"]:
            assert np.mean(row["score_interval"]) == pytest.approx(row["score"], abs=0.004)
