"""The summary, the anchor and the one verdict, as `rank` prints them."""

import json

import pytest

from tests.support.surveys import Report, survey

CLOSE = "winner,loser\n" + "m1,m2\n" * 11 + "m2,m1\n" * 10 + "m2,m3\n" * 9 + "m3,m1\n"


def test_a_polls_table_and_json_have_the_places(rank):
    _, out, _ = rank(survey(), "FILE", "--table")
    assert "\nItem  Named  First  Top three  Last  Mean place\n" in out
    assert "\nB        83      3         83     0        2.45\n" in out
    assert json.loads(rank(survey(), "FILE", "--json", "--confidence")[1])["summary"]["voters"] == 83
    assert "Top three" not in rank(survey(), "FILE", "--table", "--purpose", "leaderboard")[1]


@pytest.mark.parametrize("options", [["--table"], ["--json", "--confidence"], ["--chart", "chart.svg"]])
def test_a_close_result_is_never_said_to_have_a_first(rank, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, out, err = rank(CLOSE, "FILE", *options)
    assert "too close to call" in out + err
    assert "comes first" not in out + err


def test_a_table_names_proportional_winners_once(rank):
    _, out, err = rank("A > B > C * 6\nC > B * 5\n", "FILE", "--table", "--proportional", "--winners", "2")
    assert out.splitlines()[0] not in err
    assert "Meek" in err


def test_an_anchor_fixes_a_rating(rank):
    report = json.loads(rank(CLOSE, "FILE", "--json", "--anchor", "M2=1500")[1])
    assert report["anchor"] == {"item": "m2", "elo": 1500}
    assert {row["item"]: row["elo"] for row in report["ranking"]}["m2"] == 1500
    assert "is not ranked" in rank(CLOSE, "FILE", "--anchor", "m3=1", "--min-votes", "15")[2]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--anchor", "m22=1000"], "The nearest is 'm2'"),
        (["--anchor", "m2=nan"], "is a number from"),
        (["--anchor", "m2=1000", "--method", "schulze"], "Add --method bradley-terry"),
    ],
)
def test_an_anchor_that_cannot_hold_is_refused(rank, options, words):
    status, _, err = rank(CLOSE, "FILE", *options)
    assert status == 1
    assert words in err


def test_a_report_gives_no_advice_and_has_groups_last_on_request(rank, tmp_path):
    table, path = "A,B,C,D\n" + "1,2,3,4\n4,3,2,1\n" * 30, tmp_path / "report.html"
    assert "--cells" in rank(table, "FILE", "--report", path)[2]
    report = Report(path.read_text("utf-8"))
    assert "1 was read as best." in report.words
    assert "--" not in report.words
    assert report.texts("h2")[:2] == ["The ranking", "First choices and places"]
    assert "Opinion groups" not in report.words
    rank(table, "FILE", "--report", path, "--groups")
    assert Report(path.read_text("utf-8")).texts("h2")[-1] == "Opinion groups"
