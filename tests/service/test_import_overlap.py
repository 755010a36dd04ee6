"""A file that repeats votes which are stored already."""

import random

import pytest

from tests.support.question import Question, json_lines, ok, refused


def battles(count, models, seed):
    """Generated."""
    chance, names = random.Random(seed), [f"model {number}" for number in range(models)]
    return [
        f"{','.join(chance.sample(names, 2))},{chance.choice(['model_a', 'model_b', 'tie'])}"
        for _ in range(count)
    ]


def log(rows):
    return "\n".join(["model_a,model_b,winner", *rows])


@pytest.mark.parametrize("models", [3, 100])
def test_a_log_that_has_grown_is_refused_or_adds_only_its_new_rows(server, models):
    rows, question, whole = battles(3_000, models, seed=1), Question(server), Question(server)
    first = ok(question.upload(log(rows[:2_000])), 201)["id"]
    grown = log(random.Random(2).sample(rows[:2_500], 2_500))
    for options in ({}, {"dry_run": True}):
        message = refused(question.upload(grown, **options), 409, "already_imported")
        assert f"2,000 of the file's 2,500 votes match import {first}." in message
        assert "only the other 500, use `only_new=true`" in message
    outcome = ok(question.upload(grown, only_new=True), 201)
    assert (outcome["votes"], outcome["already_imported"], question.total()) == (500, 2_000, 2_500)
    assert ok(question.upload(grown, only_new=True))["id"] is None
    ok(question.upload(log(rows[::-1]), only_new=True), 201)
    ok(whole.upload(log(rows)), 201)
    assert [question.get("pairs")[name] for name in ("wins", "ties")] == [
        whole.get("pairs")[name] for name in ("wins", "ties")
    ]
    ok(question.upload(grown, again=True), 201)
    assert question.total() == 5_500


def test_the_command_names_its_flags(server, tmp_path):
    question, rows = Question(server), battles(30, 10, seed=3)
    ok(question.upload(log(rows[:20])), 201)
    (path := tmp_path / "log.csv").write_text(log(rows))
    refusal = server.command("import", question.slug, path)
    assert (refusal.returncode, "--only-new" in refusal.stderr, "--again" in refusal.stderr) == (
        1,
        True,
        True,
    )
    assert server.command("import", question.slug, path, "--only-new").returncode == 0
    assert question.total() == 30


def test_a_window_that_has_moved_on_and_an_older_copy_are_refused(server):
    rows, question = battles(1_500, 200, seed=4), Question(server)
    ok(question.upload(log(rows[:1_000])), 201)
    for part in (rows[500:], rows[:100]):
        refused(question.upload(log(part), add_items=True), 409, "already_imported")


@pytest.mark.parametrize("models", [6, 30, 200])
def test_other_votes_that_happen_to_be_alike_are_imported(new_question, models):
    question = new_question()
    for seed, count in enumerate([1_000, 1_000, 900, 5]):
        ok(question.upload(log(battles(count, models, seed))), 201)
    assert question.total() == 2_905


def test_counts_that_have_grown_add_their_difference(server):
    question = Question(server)
    ok(question.upload("40: A>B\n3: B>A\n"), 201)
    ok(question.upload("3: B>A\n45: A>B\n", only_new=True), 201)
    assert question.get("pairs")["wins"] == [[0, 45], [3, 0]]


def test_rows_that_replace_their_voters_votes_cannot_count_twice(new_question):
    question = new_question()
    ok(question.upload(json_lines(("A>B", "x"))), 201)
    ok(question.upload(json_lines(("A>B", "x"), ("B>A", "y")), replace=True), 201)
    assert question.total() == 2


def test_a_questions_own_archive_is_not_added_to_it(new_question):
    question = new_question()
    question.cast_all(["A>B", "B>A"])
    assert "the votes cast here" in refused(question.upload(question.export()), 409, "already_imported")
