"""Files in through HTTP and the command, and out again."""

import json
import subprocess
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hammerrank.service import sweep
from hammerrank.service.runtime.context import Context
from hammerrank.settings import Settings
from tests.support.databases import on_sqlite
from tests.support.processes import running
from tests.support.question import Question, ok, refused
from tests.support.server import COMMANDS, Server, environment, sql
from tests.support.shared import SHARED, needs_shared
from tests.support.strategies import rankings

BATTLES = b"model_a,model_b,winner,judge\nA,B,model_a,ann@example.org\nA,B,model_b,ann@example.org\n"


def test_an_import_creates_its_question_with_the_layouts_defaults(server):
    question = Question(server)
    outcome = ok(question.upload(b"851: A>B\n207: B>A\n"), 201)
    assert [outcome[name] for name in ("layout", "items", "votes", "rows", "created")] == [
        "abif",
        2,
        1058,
        2,
        True,
    ]
    created = ok(server.admin.get(question.path))
    assert [created[name] for name in ("title", "voting", "unranked")] == [question.slug, "key", "last"]
    assert [vote["weight"] for vote in question.stored_votes()] == [207, 851]
    assert question.order() == "A>B"


def test_a_dry_run_stores_nothing(server, new_question):
    for question in (Question(server), new_question()):
        before = server.admin.get(question.path).json()
        assert ok(question.upload(b"A>B\nB>C\n", dry_run=True))["new_items"] == ["A", "B", "C"]
        assert server.admin.get(question.path).json() == before


def test_a_bad_row_stops_the_whole_import_and_is_named(server):
    question = Question(server)
    response = question.upload(b"model_a,model_b,winner\n" + b"A,B,tie\n" * 30_000 + b"A,B,maybe\n")
    assert (response.status_code, "30002" in response.json()["detail"].replace(",", "")) == (422, True)
    refused(server.admin.get(question.path), 404, "unknown_question")


def test_the_same_votes_are_refused_the_second_time_unless_asked_for_or_undone(new_question):
    question = new_question()
    first = ok(question.upload(b"A>B\nB>C\n"), 201)["id"]
    assert "again=true" in refused(
        question.upload(b"\xef\xbb\xbfA > B\r\nB > C\r\n"), 409, "already_imported"
    )
    second = ok(question.upload(b"A>B\nB>C\n", again=True), 201)["id"]
    assert question.total() == 4
    question.undo(second)
    question.undo(first)
    assert (question.total(), question.get("items")["items"], len(question.stored_votes())) == (0, [], 4)
    ok(question.upload(b"A>B\nB>C\n"), 201)
    assert question.order() == "A>B>C"


def test_undoing_an_import_leaves_the_items_that_other_votes_use(new_question):
    question = new_question(unranked="last")
    imported = ok(question.upload(b"A>B>C>D\n"), 201)["id"]
    question.cast("B>A")
    spam = {"ids": [question.cast("C>A")["id"]]}
    ok(question.admin.post(f"{question.admin_path}/votes/exclude", json=spam))
    question.undo(imported)
    assert question.order() == "B>A>C"


def test_unknown_names_need_leave_to_become_items(new_question):
    question = new_question(items=["Go", "Rust"])
    assert "add_items=true" in refused(question.upload(b"go>Rsut\n"), 422, "unknown_item")
    assert ok(question.upload(b"go>Zig\n", add_items=True), 201)["new_items"] == ["Zig"]
    assert question.order() == "Go>Zig"


def test_an_import_changes_no_setting(new_question):
    refused(new_question().upload(b"A>B\n", unranked="last"), 409, "setting_differs")


def test_judges_replace_nothing(new_question):
    question = new_question(repeat="replace")
    ok(question.upload(BATTLES), 201)
    ok(question.upload(BATTLES, again=True), 201)
    voters = [vote["voter"] for vote in question.stored_votes()]
    assert (question.total(), set(voters)) == (4, {"ann@example.org"})


def test_when_asked_each_voters_last_row_replaces_their_vote_until_the_import_is_undone(new_question):
    question = new_question()
    for voter in "xy":
        question.cast("A>B", voter=voter)
    rows = [
        {"ranking": list(order), "voter": voter} for order, voter in [("AB", "x"), ("BA", "x"), ("BA", "y")]
    ]
    imported = ok(question.upload("\n".join(map(json.dumps, rows)), replace=True), 201)["id"]
    assert question.get("pairs")["wins"] == [[0, 0], [2, 0]]
    question.cast("B>A", voter="y", weight=5)
    question.undo(imported)
    assert question.get("pairs")["wins"] == [[0, 1], [5, 0]]


def test_an_upload_past_the_limit_or_as_a_form_is_refused(server):
    question = Question(server)
    refused(server.admin.post(f"{question.admin_path}/imports", files={"file": b"A>B"}), 415, "file_as_body")
    endless = (b"A>B\n" * 250_000 for _ in range(101))
    assert "max_upload_bytes" in refused(question.upload(endless), 413, "body_too_large")


@needs_shared
@pytest.mark.parametrize(
    ("name", "items", "votes"),
    [
        ("surveys/gforms-frc-captains-2020.xlsx", 7, 29),
        ("surveys/surveymonkey-star-wars.csv", 6, 836),
        ("battles/llmfao-crowd-comparisons.csv", 59, 8_931),
        ("preflib/spotifycountry-00048-00000001.soi", 319, 31),
    ],
)
def test_the_import_command_and_rank_agree_on_real_files(server, name, items, votes):
    question, path = Question(server), SHARED / "data" / name
    assert f"{items} items, {votes:,} votes" in server.command("import", question.slug, path).stdout
    alone = json.loads(
        subprocess.run([COMMANDS / "rank", "--json", path], capture_output=True, check=True).stdout
    )
    assert question.get("ranking")["ranking"] == alone["ranking"]


AWKWARD = ["a,b", 'x"y', "#1", "a>b", "=1+1", "蘇", "Muñoz"]


@settings(max_examples=8)
@given(
    st.lists(st.tuples(rankings(AWKWARD), st.integers(1, 3)), min_size=2, max_size=6),
    st.sampled_from(["ignore", "last"]),
)
@on_sqlite
def test_export_then_import_gives_the_same_ranking(server, new_question, votes, unranked):
    question = new_question(items=AWKWARD, unranked=unranked)
    question.cast_all([{"ranking": ranking, "weight": weight} for ranking, weight in votes])
    has_ties = any(isinstance(place, list) for ranking, _ in votes for place in ranking)
    for format in ("jsonl", "csv", "tsv", "preflib", "abif"):
        if format == "tsv" and has_ties:
            refused(server.admin.get(f"{question.admin_path}/export?format=tsv"), 422, "cannot_export")
            continue
        copy = Question(server)
        ok(copy.upload(question.export(format)), 201)
        for field in ("ranking", "votes", "no_data"):
            assert copy.get("ranking")[field] == question.get("ranking")[field], format


def test_json_lines_moves_a_question_from_sqlite_to_postgresql_whole(tmp_path, postgres):
    with Server(f"sqlite:///{tmp_path}/old.db") as old, Server(postgres.new_database()) as new:
        here = Question(old).create(
            title="Moving", items=["A", "B", "Unused"], write_ins="review", smoothing=2
        )
        token = here.post("A>B=Waiting", old.client()).headers["voter-token"]
        here.cast("B>A", voter="erased")
        for order in ("A>B", "B>A"):
            here.cast(order, voter="~x", weight=3)
        ok(old.admin.delete(f"{here.path}/votes/{here.cast('A>B')['id']}"), 204)
        ok(old.admin.post(f"{here.admin_path}/votes/exclude", json={"ids": [here.cast("A>B")["id"]]}))
        ok(old.admin.post("/api/admin/erasures", json={"voter": "erased"}))
        ok(old.admin.patch(f"{here.path}/items/2", json={"status": "hidden"}))

        there = Question(new, here.slug)
        moved = new.command("import", here.slug, "-", input=old.command("export", here.slug).stdout)
        assert moved.returncode == 0, moved.stderr
        copied, original = (list(map(json.loads, one.export().splitlines())) for one in (there, here))
        assert copied[0]["log"].pop()["words"].startswith("An uploaded file (import 1) added")
        assert copied == original
        assert there.get("items") == here.get("items")
        assert there.get("ranking") | {"revision": 0} == here.get("ranking") | {"revision": 0}
        assert there.cast("B>A", new.client(voter_token=token)) | {"revision": 0} == {
            "id": 7,
            "revision": 0,
            "replaced": 1,
            "status": "counted",
        }
        new.verify()


@pytest.mark.parametrize(
    "line",
    [
        '{"ranking": ["A"], "status": "lost"}',
        '{"ranking": ["A"], "voter": "\\u0000"}',
        '{"ranking": ["A"], "id": -1}',
    ],
)
def test_a_damaged_archive_is_refused(server, line):
    header = '{"hammerrank": 1, "question": {}, "items": [{"name": "A"}]}\n'
    assert refused(Question(server).upload(header + line), 422, "invalid_vote").startswith("Vote 1:")


@pytest.mark.parametrize("exists", [True, False], ids=["into a question", "creating one"])
def test_a_killed_import_leaves_nothing_visible_and_is_swept(new_database, tmp_path, monkeypatch, exists):
    def stored_rows(table="votes"):
        with sql(server.database_url) as connection:
            return connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar()

    (path := tmp_path / "votes.txt").write_text("A>B>New\n" * 400_000)
    with Server(new_database()) as server:
        question = Question(server)
        if exists:
            question.create().cast("B>A")
        command = [COMMANDS / "hammerrank", "import", question.slug, path]
        with running(command, environment(server.database_url)) as importing:
            while stored_rows() < 2 and importing.poll() is None:
                time.sleep(0.02)
            if exists:
                question.cast("B>A")
        assert 2 < stored_rows() < 400_000
        if exists:
            assert (question.order(), question.total(), len(question.stored_votes())) == ("B>A", 2, 2)
            assert b"New" not in question.export() + server.admin.get(f"{question.path}/items").content
        assert len(ok(server.admin.get("/api/questions"))["questions"]) == exists
        server.verify()

        monkeypatch.setattr(sweep, "IMPORT_SILENCE", -1_000)
        context = Context.open(Settings(database_url=server.database_url))
        sweep.sweep(context)
        context.database.close()
        assert [stored_rows(table) for table in ("votes", "imports", "topics")] == [2 * exists, 0, exists]
        ok(question.upload(b"NEW>A\n"), 201)
        assert "NEW" in question.order()
