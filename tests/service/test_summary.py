"""The summary's figures, for files and for questions."""

import csv
import io
import json
import random

import numpy as np
import pytest

import hammerrank
from tests.support.question import Question, ok, refused
from tests.support.shared import SHARED, needs_shared
from tests.support.surveys import Report, survey

SCREENS = "voter,shown1,shown2,shown3,shown4,best,worst\n" + "".join(
    f"v{number},A,B,C,D,A,D\nv{number},B,C,D,E,{'BC'[number % 2]},E\n" for number in range(12)
)


def summary_of(text, **options):
    return hammerrank.rank(io.BytesIO(text.encode()), confidence=True, **options).summary


def column(summary, name):
    return {row["item"]: row[name] for row in summary["items"]}


@needs_shared
def test_the_star_wars_survey_has_the_counts_of_its_cells():
    path = SHARED / "data/surveys/surveymonkey-star-wars.csv"
    _, films, *rows = (row[9:15] for row in csv.reader(path.read_text("cp1252").splitlines()))
    result = hammerrank.rank(path, confidence=True)
    assert (result.summary["voters"], result.summary["effective_voters"]) == (836, None)
    assert list(result.to_frame("pandas").first_choices[:2]) == [289, 204]
    for film, cells in zip(films, zip(*rows, strict=True), strict=True):
        places = [int(cell) for cell in cells if cell]
        (found,) = (row for row in result.summary["items"] if row["item"].split() == film.split())
        assert (found["named"], found["first_choices"]) == (len(places), places.count(1))
        # Two people left a film out, so their later places close up.
        assert found["places"] == pytest.approx([places.count(place) for place in range(1, 7)], abs=2)
        assert found["mean_place"] == pytest.approx(np.mean(places), abs=0.005)


def test_the_places_are_those_of_a_plain_count_with_ties_and_long_votes():
    chance, names, lines = random.Random(0), [f"n{number}" for number in range(11)], []
    expected = {name: np.zeros(len(names)) for name in names}
    for _ in range(60):
        left, weight, places, above = chance.sample(names, chance.randint(2, 11)), chance.randint(1, 3), [], 0
        while tied := left[above : above + chance.choice([1, 1, 2, 4])]:
            for name in tied:
                expected[name][above : above + len(tied)] += weight / len(tied)
            places.append(" = ".join(tied))
            above += len(tied)
        lines.append(f"{' > '.join(places)} * {weight}\n")
    for row in summary_of("".join(lines), unranked="ignore")["items"]:
        own = expected[row["item"]]
        assert row["places"] == pytest.approx([*own[:7], own[7:].sum()])
        assert row["top_three"] == pytest.approx(own[:3].sum())
        assert row["mean_place"] == pytest.approx(own @ np.arange(1, 12) / own.sum(), abs=1e-4)


def test_the_last_of_some_favourites_is_no_last_choice():
    votes = "A > B > C * 2\nA > B\nB > A = C\nC\n"
    assert column(summary_of(votes, unranked="ignore"), "last_choices") == {"A": 0.5, "B": 1, "C": 2.5}
    assert column(summary_of(votes, unranked="last", purpose="poll"), "last_choices") == {
        "A": 0.5,
        "B": 0,
        "C": 2.5,
    }


@pytest.mark.parametrize(
    ("role", "rows", "voters", "effective"),
    [
        ("count", ["1,2,,3", "2,1,,1"], 4, None),
        ("weight", ["1,2,,3", "2,1,,1", "2,1,,0.5", "1,2,,0.5"], 4, 2),
        ("weight", ["1,2,ann,1", "2,1,ann,1", "2,1,ann,1", "1,2,bo,1"], 2, None),
        ("weight", ["1,2,ann,9", "2,1,ann,9", "2,1,bo,1", "1,2,cy,1"], 3, 1),
    ],
)
def test_voters_are_people_whatever_they_weigh(role, rows, voters, effective):
    reading = {"columns": f"1-2=item,3=voter,4={role}", "cells": "ranks"}
    found = summary_of("\n".join(["A,B,who,weight", *rows]), **reading)
    assert (found["voters"], found["effective_voters"]) == (voters, effective)


def test_screens_have_best_and_worst_counts_which_hiding_an_item_leaves_alone(new_question):
    question = new_question(repeat="add", items=list("ABCDE"))
    ok(question.upload(SCREENS), 201)
    found = question.get("summary")
    assert (found["kind"], found["votes"], found["voters"]) == ("best-worst", 24, 12)
    assert found["items"] == summary_of(SCREENS)["items"]
    assert column(found, "shown") == {"A": 12, "B": 24, "C": 24, "D": 24, "E": 12}
    assert column(found, "best_minus_worst") == {"A": 1, "B": 0.25, "C": 0.25, "D": -0.5, "E": -1}
    report = Report(question.admin.get(f"/questions/{question.slug}/report.html").text)
    assert "24 votes cast so far, from 12 voters." in report.words
    assert report.texts("#places tbody tr:first-child > :not(.spread)") == ["A", "12", "12", "0", "+1.00"]
    chart = question.admin.get(f"/questions/{question.slug}/chart.svg").text
    assert "24 votes from 12 voters" in chart
    assert "+1.00 net" in chart

    question.change_item(0, status="hidden")
    assert column(question.get("summary"), "best") == {"B": 6, "C": 6, "D": 0, "E": 0}


def test_the_places_follow_segments_and_are_kept_from_those_who_may_not_see_them(server, new_question):
    question, visitor = new_question(published_tag="region"), server.client()
    ok(question.upload(survey(), tags="region"), 201)
    north = question.get("summary", visitor, tag="region:North")
    assert (north["voters"], column(north, "first_choices")) == (40, {"A": 40, "B": 0, "C": 0, "D": 0})
    refused(visitor.get(f"{question.path}/summary?tag=region:Island"), 403, "segment_hidden")
    assert column(question.get("summary", tag="region:Island"), "first_choices")["B"] == 3
    table = csv.DictReader(io.StringIO(visitor.get(f"{question.path}/ranking.csv").text))
    assert {row["item"]: row["first_choices"] for row in table} == {"A": "40", "B": "3", "C": "0", "D": "40"}
    question.change(results="admin")
    refused(visitor.get(f"{question.path}/summary"), 403, "results_hidden")


def test_the_public_sees_no_places_of_under_ten_voters(server, new_question):
    question, visitor = new_question(), server.client()
    question.cast_all(["A>B>C"] * 9)
    chart = f"/questions/{question.slug}/chart.svg"
    assert column(question.get("summary"), "first_choices")["A"] == 9
    assert "9 first" in question.admin.get(chart).text
    assert question.get("summary", visitor)["items"] == []
    assert "9 first" not in visitor.get(chart).text
    assert "first_choices" not in visitor.get(f"{question.path}/ranking.csv").text
    question.cast("A>B>C")
    assert "first_choices" in visitor.get(f"{question.path}/ranking.csv").text


def test_a_question_with_no_votes_has_a_summary(server):
    for settings in ({}, {"purpose": "judging", "items": ["A", "B", "C"]}):
        found = Question(server).create(**settings).get("summary")
        assert (found["voters"], found["reliability"]) == (0, None)


def test_a_secret_elections_summary_waits_for_the_close_and_a_polls_follows_an_undo(server, new_question):
    election = new_question(voting="invite", items=["A", "B", "C"])
    election.cast("A>B", election.invite())
    ok(election.invite().post(f"{election.path}/abstentions", json={}), 201)
    refused(server.client().get(f"{election.path}/summary"), 403, "results_hidden")
    election.change(closed=True)
    found = election.get("summary", server.client())
    assert (found["votes"], found["voters"], found["items"]) == (1, 1, [])

    poll = new_question()
    poll.cast("A>B>C")
    added = ok(poll.upload("C>B>A\n"), 201)["id"]
    assert poll.get("summary")["voters"] == 2
    ok(server.admin.delete(f"{poll.admin_path}/imports/{added}"), 204)
    assert column(poll.get("summary"), "first_choices") == {"A": 1, "B": 0, "C": 0}


def judged(spread, size, looks):
    """Returns the true scores of 200 items, and ballots that put each item before `looks` judges."""
    rng = np.random.default_rng(1)
    truth = rng.normal(0, 1, 200)
    ballots = np.concatenate([rng.permutation(200).reshape(-1, size) for _ in range(looks)])
    orders = [ballot[np.argsort(-spread * truth[ballot] - rng.gumbel(size=size))] for ballot in ballots]
    text = "".join(" > ".join(f"n{item}" for item in order) + "\n" for order in orders)
    return truth, hammerrank.rank(io.BytesIO(text.encode()), purpose="judging", confidence=True)


@pytest.mark.parametrize(("spread", "size", "looks"), [(1, 2, 20), (0.7, 10, 6), (0, 10, 12), (1.5, 5, 10)])
def test_the_reliability_is_near_the_share_of_the_spread_that_is_real(spread, size, looks):
    truth, result = judged(spread, size, looks)
    frame = result.to_frame("pandas")
    real = np.corrcoef(frame.score, truth[[int(name[1:]) for name in frame.item]])[0, 1] ** 2
    assert result.summary["reliability"]["value"] == pytest.approx(real, abs=0.12)


def test_the_ballots_that_the_reliability_calls_for_bring_it_near_the_standard():
    reached = []
    for spread, size, looks in [(0.8, 5, 3), (0.8, 5, 5), (0.8, 2, 8), (0.6, 10, 6), (1.2, 2, 8)]:
        early = judged(spread, size, looks)[1].summary["reliability"]
        assert early["value"] < 0.7
        assert f"About {early['more_ballots']:,} more ballots would bring it to" in early["sentence"]
        looks += round(early["more_ballots"] * size / 200)
        reached.append(judged(spread, size, looks)[1].summary["reliability"]["value"])
    assert np.mean(reached) == pytest.approx(0.8, abs=0.05)


def test_items_that_form_no_one_scale_have_no_reliability():
    assert summary_of("A > B\nC > D\n" * 5, purpose="judging")["reliability"] is None


@pytest.mark.parametrize(
    ("votes", "reason"),
    [
        (["A>B>C"] * 3, "The places are shown from ten voters on."),
        (["A>B"] * 3, "No vote names more than two items"),
        (["A>B"] * 12, "No vote names more than two items"),
        ([{"ranking": ["A", "B", "C"], "weight": 300}], "stands for several people counts as one"),
    ],
)
def test_the_page_says_why_it_has_no_places(server, votes, reason):
    question = Question(server).create(items=list("ABC"))
    question.cast_all(votes)
    assert reason in server.client().get(f"/questions/{question.slug}/parts/places").text


@pytest.mark.parametrize("purpose", ["poll", "judging", "leaderboard"])
def test_the_csv_and_the_frame_have_the_same_figures(new_question, purpose):
    question, chance = new_question(purpose=purpose, method="bradley-terry"), random.Random(0)
    orders = [sorted("ABCDE", key=lambda name: ord(name) + chance.gauss(0, 2)) for _ in range(36)]
    lines = [json.dumps({"ranking": order, "voter": f"v{row % 12}"}) for row, order in enumerate(orders)]
    ok(question.upload("\n".join(lines)), 201)
    table = list(csv.DictReader(io.StringIO(question.admin.get(f"{question.path}/ranking.csv").text[1:])))
    frame = hammerrank.rank(io.BytesIO(question.export()), confidence=True).to_frame("pandas")
    assert {row["total_voters"] for row in table} == {"12"}
    assert ("reliability" in table[0]) == ("reliability" in frame) == (purpose == "judging")
    assert ("first_choices" in table[0]) == ("first_choices" in frame) == (purpose == "poll")
    assert bool(table[0]["elo_low"]) == (purpose == "leaderboard")
    for name in {"score", "total_voters", "reliability", "first_choices"} & set(frame):
        assert [float(row[name]) for row in table] == pytest.approx(list(frame[name]))
    assert (frame.score_low < frame.score).all()
    assert (frame.score < frame.score_high).all()
