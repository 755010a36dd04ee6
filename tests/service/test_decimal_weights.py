"""Weights with decimals are stored exactly, and mix with whole ones."""

import json

import pytest

from tests.support.question import Question, ok, refused

SURVEY = "id,Oak,Elm,Fir,weight\n1,1,2,3,0.5\n2,2,1,3,2.25\n3,1,3,2,0.8\n"


def lines(*votes):
    return "".join(
        json.dumps({"ranking": list(order), "weight": w, "voter": v}) + "\n" for order, w, v in votes
    )


def is_sound(server, question):
    return server.command("verify", question.slug).returncode == 0


def test_decimal_and_whole_votes_add_up_exactly_through_every_change(server):
    question = Question(server).create(items=["A", "B"])
    question.cast("A>B", voter="ann", weight=2)
    question.cast("B>A", voter="bo")
    assert question.get("pairs")["wins"] == [[0, 2], [1, 0]]
    first = ok(question.upload(lines(("BA", 0.1, "cy"), ("BA", 0.2, "di"), ("BA", 0.7, "ed"))), 201)["id"]
    assert (question.get("pairs")["wins"], question.order()) == ([[0, 2], [2, 0]], "A=B")
    question.cast("A>B", voter="cy", weight=3)  # replaces 0.1
    question.cast("A>B", voter="bo")
    assert (question.get("pairs")["wins"], question.total()) == ([[0, 6], [0.9, 0]], 6.9)
    second = ok(question.upload(lines(("BA", 1, "ann"), ("AB", 4, "di")), replace=True), 201)["id"]
    assert question.get("pairs")["wins"] == [[0, 8], [1.7, 0]]
    assert question.moderate("exclude", voter="ed") == 1
    assert question.total() == 9
    question.moderate("restore", voter="ed")
    question.undo(second)
    assert ok(server.admin.get(question.path))["votes"] == 6.9
    assert sorted(vote["weight"] for vote in question.stored_votes(status="counted")) == [0.2, 0.7, 1, 2, 3]
    ok(server.admin.post("/api/admin/erasures", json={"voter": "di", "question": question.slug}))
    assert (question.total(), is_sound(server, question)) == (6.7, True)
    question.undo(first)
    assert (question.get("pairs")["wins"], is_sound(server, question)) == ([[0, 6], [0, 0]], True)


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_decimals_survive_an_export(server, format):
    question, copy = Question(server), Question(server)
    assert ok(question.upload(SURVEY + "4,3,2,1,0.000001\n"), 201)["votes"] == 3.550001
    question.cast("Fir>Oak", weight=7)
    ok(copy.upload(question.export(format)), 201)
    assert (copy.get("pairs")["wins"], copy.total()) == (question.get("pairs")["wins"], 10.550001)
    refused(server.admin.get(f"{question.admin_path}/export?format=preflib"), 422, "cannot_export")


def test_every_view_gives_decimals(server):
    question = Question(server)
    ok(question.upload(SURVEY), 201)
    assert (question.order(), question.get("confidence")["votes"]) == ("Elm>Oak>Fir", 3.55)
    assert question.get("explain", a="Oak", b="Elm")["sentence"].endswith("by 2.25 to 1.3.")
    assert "3.55" in server.admin.get(f"/questions/{question.slug}").text


def test_a_survey_that_has_grown_adds_only_its_new_rows(server):
    question = Question(server)
    ok(question.upload(SURVEY), 201)
    grown = SURVEY + "4,1,2,3,0.25\n"
    assert "3 of the file's 4 votes" in refused(question.upload(grown), 409, "already_imported")
    ok(question.upload(grown, only_new=True), 201)
    assert question.total() == 3.8


def test_weights_too_heavy_to_count_in_millionths_are_refused(server):
    heavy = Question(server).create(items=["A", "B"])
    heavy.cast_all([{"ranking": ["A", "B"], "weight": 1_000_000}] * 1000)
    refused(heavy.upload(lines(("BA", 0.5, None))), 422, "weight_too_large")
    assert (heavy.total(), is_sound(server, heavy)) == (10**9, True)
