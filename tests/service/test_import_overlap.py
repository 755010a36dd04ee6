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


def full_log(count, models, seed, weights=(2, 3, 0.5, 1.25)):
    """Generated. `who`, `w`, `at` and `where` are read only if they are given a role."""
    chance = random.Random(seed)
    return [
        f"{row},p{chance.randrange(40)},{chance.choice(weights)},{1_767_268_800 + 600 * number},r{number % 3}"
        for number, row in enumerate(battles(count, models, seed))
    ]


def upload_log(question, rows, columns, **options):
    content = "\n".join(["model_a,model_b,winner,who,w,at,where", *rows])
    return question.upload(content, columns=f"4-7=ignored,{columns}", fresh=True, **options)


ONE_MORE_COLUMN = ["who=voter", "w=weight", "at=time", "where=tag", "who=voter,w=weight"]


@pytest.mark.parametrize("models", [2, 30])
@pytest.mark.parametrize("columns", ONE_MORE_COLUMN)
def test_a_grown_log_is_found_although_a_column_is_read_only_once(server, models, columns):
    rows = full_log(330, models, seed=5)
    for first, second in ((columns, ""), ("", columns)):
        question, rest = Question(server), Question(server)
        before = ok(upload_log(question, rows[:300], first), 201)["votes"]
        refused(upload_log(question, rows, second), 409, "already_imported")
        added = ok(upload_log(question, rows, second, only_new=True), 201)
        expected = ok(upload_log(rest, rows[300:], second), 201)["votes"]
        assert (added["rows"], question.total()) == (30, before + expected)


@pytest.mark.parametrize("models", [4, 30])
def test_so_is_one_that_was_also_sorted_another_way(server, models):
    rows, question = full_log(330, models, seed=6), Question(server)
    ok(upload_log(question, rows[:300], "who=voter"), 201)
    assert ok(upload_log(question, sorted(rows), "", only_new=True), 201)["votes"] == 30


def test_rows_cannot_replace_votes_that_were_stored_with_no_voter(server):
    rows, question = full_log(330, 5, seed=7), Question(server)
    ok(upload_log(question, rows[:300], ""), 201)
    refused(upload_log(question, rows, "who=voter", replace=True), 409, "already_imported")


@pytest.mark.parametrize("models", [2, 3, 30])
@pytest.mark.parametrize("columns", ["who=voter", "w=weight"])
@pytest.mark.parametrize("sizes", [(5, 400), (400, 5), (100, 150)], ids=str)
def test_other_votes_that_are_read_with_another_column_are_imported(new_question, models, columns, sizes):
    question = new_question()
    ok(upload_log(question, full_log(sizes[0], models, 8, weights=[0.5, 1.25]), columns), 201)
    ok(upload_log(question, full_log(sizes[1], models, 9), ""), 201)


def test_other_voters_may_say_the_very_same(new_question):
    question = new_question()
    ok(question.upload(json_lines(("A>B", "x"), ("B>C", "y"))), 201)
    ok(question.upload(json_lines(("A>B", "v"), ("B>C", "w"))), 201)


EXPORTS = ["jsonl", "csv", "tsv", "preflib", "abif"]


def live_votes(count, seed):
    chance = random.Random(seed)
    return [{"ranking": chance.sample("ABCD", 3), "voter": f"v{seed}-{number}"} for number in range(count)]


@pytest.mark.parametrize("format", EXPORTS)
def test_a_questions_own_export_adds_nothing_to_it(new_question, format):
    question = new_question()
    heavy = {"ranking": ["A", "B"], "weight": 3}
    if format in ("csv", "jsonl"):  # the others cannot hold one voter's weight
        heavy["voter"] = "board"
    question.cast_all([*live_votes(20, seed=1), heavy])
    ok(question.upload(json_lines(("B>A", "x"), ("C>A", "y"), ("D", "z"))), 201)
    ok(question.upload("4: A>C\n"), 201)
    question.cast(["D", "A"], voter="v1-0")
    question.change_item(question.names().index("D"), status="hidden")
    exported = question.export(format)
    refused(question.upload(exported), 409, "already_imported")
    question.cast_all(live_votes(3, seed=2))
    question.cast(["C", "B"], voter="v1-1")
    total = question.total()
    assert ok(question.upload(exported, only_new=True))["id"] is None
    assert question.total() == total


@pytest.mark.parametrize("format", ["jsonl", "csv", "tsv", "abif"])
def test_an_export_is_known_when_many_more_votes_have_come(new_question, format):
    question = new_question()
    question.cast_all(live_votes(10, seed=1))
    exported = question.export(format)
    question.cast_all(live_votes(300, seed=2))
    refused(question.upload(exported), 409, "already_imported")


def test_a_questions_published_ballots_add_nothing_to_it(server):
    question = Question(server).create(items=list("ABCD"), publish_ballots=True)
    question.cast_all(live_votes(20, seed=1))
    question.change(closed=True)
    ballots = question.admin.get(f"{question.path}/ballots").content
    question.change(closed=False)
    refused(question.upload(ballots), 409, "already_imported")


@pytest.mark.parametrize("format", EXPORTS)
@pytest.mark.parametrize("sizes", [(2, 200), (200, 2), (60, 60)], ids=str)
def test_another_questions_export_is_added(new_question, format, sizes):
    question, other = new_question(), new_question()
    question.cast_all(live_votes(sizes[0], seed=3))
    other.cast_all(live_votes(sizes[1], seed=4))
    ok(question.upload(other.export(format)), 201)
    assert question.total() == sum(sizes)
