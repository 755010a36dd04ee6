import csv

import pytest

from tests.support.question import Question, Topic, ok, refused


def rows_of(question):
    return list(csv.DictReader(question.admin.get(f"{question.path}/ranking.csv").text[1:].splitlines()))


def page_of(question, part=""):
    return question.admin.get(f"/questions/{question.slug}{part}").text


def test_a_leaderboard_has_a_verdict_and_its_csv_the_intervals(new_question):
    question = new_question(purpose="leaderboard")
    assert question.get("verdict")["kind"] == "too_few"
    question.cast_all(["Oak>Elm"] * 75 + ["Elm>Oak"] * 25)
    first = rows_of(question)[0]
    assert (first["best_rank"], first["worst_rank"], round(float(first["elo"]))) == ("1", "1", 1095)
    assert float(first["score_low"]) < float(first["score"]) < float(first["score_high"])
    verdict = question.get("verdict")
    assert (verdict["kind"], verdict["items"], verdict["votes"], verdict["stale"]) == (
        "clear",
        ["Oak"],
        100,
        False,
    )
    assert "Oak leads clearly." in page_of(question)


def test_a_closed_election_is_a_count_and_shows_no_intervals(server, new_question):
    question, visitor = new_question(unranked="last", results="after-close"), server.client()
    question.cast_all(["Oak>Elm"] * 11 + ["Elm>Oak"] * 10)
    refused(visitor.get(f"{question.path}/verdict"), 403, "results_hidden")
    assert question.get("verdict")["kind"] == "too_close"
    question.change(closed=True)
    sentence = "Oak wins, beating every other candidate head to head."
    assert question.get("verdict", visitor)["sentence"] == sentence
    assert rows_of(question)[0]["best_rank"] == ""
    for drawn in (page_of(question), page_of(question, "/chart.svg"), page_of(question, "/room")):
        assert (sentence in drawn, "11–10" in drawn, "Plausible" in drawn) == (True, True, False)


def test_shares_say_only_who_is_first_and_the_page_waits_for_nothing(server):
    question = Question(server)
    ok(question.upload(",A,B,C\nA,,0.6,0.7\nB,0.4,,0.55\nC,0.3,0.45,\n", cells="shares"), 201)
    verdict, board, standings = question.get("verdict"), page_of(question, "/embed"), page_of(question, "")
    assert (verdict["sentence"], verdict["stale"]) == ("A comes first.", False)
    assert ("data-pending" in board, "shares, not counts" in standings) == (False, True)
    assert question.get("ranking")["settings"]["smoothing"] == 5


def test_sets_that_never_met_are_named_in_every_view(server):
    topic = Topic(server, "ABCD", one={})
    question = topic.one
    question.cast_all(["A>B"] * 30 + ["C>D"] * 20)
    assert question.get("ranking")["never_met"] == [["A", "B"], ["C", "D"]]
    assert question.get("verdict")["kind"] == question.get("explain", a="A", b="C")["reason"] == "never_met"
    assert {row["item"]: row["set"] for row in rows_of(question)} == {"A": "1", "B": "1", "C": "2", "D": "2"}
    assert "Set 2" in page_of(question)
    assert "2 sets that never met" in server.admin.get(f"/topics/{topic.slug}").text


@pytest.mark.parametrize(
    ("settings", "smoothing"),
    [
        ({}, "auto"),
        ({"unranked": "last"}, 5),
        ({"voting": "invite", "unranked": "ignore"}, 5),
        ({"voting": "invite", "smoothing": "auto"}, "auto"),
    ],
)
def test_new_questions_but_elections_are_smoothed_by_auto(new_question, settings, smoothing):
    question = new_question(**settings)
    assert ok(question.admin.get(question.path))["smoothing"] == smoothing


def test_the_setting_changes_the_ranking_and_an_archive_carries_it(server, new_question):
    question = new_question(smoothing=5, min_votes=0)
    question.cast_all(["A>B"] * 60 + ["B>C"] * 60 + ["New>A"])
    assert question.order() == "New>A>B>C"
    assert question.change(smoothing="auto")["smoothing"] == "auto"
    copy = Question(server)
    ok(copy.upload(question.export()), 201)
    assert copy.order() == question.order() != "New>A>B>C"
    assert copy.get("ranking")["settings"]["smoothing"] == "auto"
