"""Databases from earlier releases open whole, and those from later ones not at all."""

from typing import get_args

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from hammerrank.analysis.turnout import FinalTurnout
from hammerrank.store import closings, questions
from hammerrank.store.tables import change_conflicts, link_requests, metadata
from hammerrank.store.votes import Status
from tests.faults import stored
from tests.support.postgres import free_port
from tests.support.question import Question, ok, refused
from tests.support.server import Server, hammerrank, sql, verify


def cut_to(shape, value):
    """Without the fields that later releases have added."""
    if isinstance(shape, dict):
        return {name: cut_to(shape[name], value[name]) for name in shape}
    if isinstance(shape, list):
        return [cut_to(*pair) for pair in zip(shape, value, strict=True)]
    return value


@pytest.mark.parametrize("schema", stored.SCHEMAS)
def test_a_stored_database_of_each_schema_opens_whole(new_database, schema):
    url = new_database()
    saved = stored.load(schema, url)
    with Server(url) as server:
        for path, answer in saved["answers"].items():
            assert cut_to(answer, ok(server.admin.get(path))) == answer
        tall, old = Question(server, "tall"), Question(server, "old")
        assert {vote["status"] for vote in tall.stored_votes()} == {*get_args(Status)} - {"held"}
        assert tall.cast(by=server.client(saved["key"]), **stored.RETRIED) == saved["receipt"]
        assert tall.cast("Ash>Birch", server.client(voter_token=saved["visitor"]))["replaced"]
        assert old.cast("Ash>Birch", server.client(voter_token=saved["invite"]))["replaced"]
        if "mailed" in saved:
            mailed = server.client(voter_token=saved["mailed"])
            assert Question(server, "sealed").cast("Ash", mailed)["receipt"]
        Question(server).create().cast("A>B")
        with sql(url) as connection:
            assert compare_metadata(MigrationContext.configure(connection), metadata) == []
            lasting = set(metadata.sorted_tables) - {change_conflicts, link_requests}
            if schema == stored.SCHEMAS[0]:
                assert all(connection.execute(table.select()).all() for table in lasting)
            if url.startswith("sqlite"):  # a dump does not record it
                assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        server.verify()


def test_what_the_first_release_stored_keeps_its_meaning(new_database):
    """The stored database, as it would be had a second import replaced a vote and the election closed."""
    url = new_database()
    stored.load("0001", url)
    with sql(url) as connection:
        for statement in (
            "UPDATE questions SET method = 'schulze', results = 'admin' WHERE topic_id = 1",
            "UPDATE questions SET closed = true WHERE slug = 'old'",
            "UPDATE votes SET voter = 'v9' WHERE question_id = 1 AND id IN (1, 6)",
            """UPDATE imports SET effects = '{"added_items": [], "replaced_votes": [1]}' WHERE id = 1""",
        ):
            assert connection.exec_driver_sql(statement).rowcount
    with Server(url) as server:
        tall, old = Question(server, "tall"), Question(server, "old")
        final = old.get("ranking")
        assert final["method"] == "schulze-margins"
        added = ok(server.admin.put("/api/topics/trees", json={"items": ["Fir"], "questions": ["New"]}))
        assert (added["questions"][-1]["results"], old.get("ranking")) == ("admin", final)
        assert tall.stored_votes(ids=[1])[0]["status"] == "replaced"
        tall.undo(1)
        assert [vote["status"] for vote in tall.stored_votes(voter="v9")] == ["retracted", "counted"]
        server.verify()


def test_a_command_says_that_it_migrates_and_the_planner_knows_the_votes(new_database):
    url = new_database()
    stored.load("0001", url)
    assert (
        f"Migrating the database from schema 0001 to {stored.SCHEMAS[0]}" in hammerrank(url, "verify").stderr
    )
    assert "Migrating" not in hammerrank(url, "verify").stderr
    if url.startswith("postgresql"):
        with sql(url) as connection:
            assert connection.exec_driver_sql("SELECT 1 FROM pg_stats WHERE tablename = 'votes'").first()


def test_what_the_second_release_stored_keeps_its_meaning(new_database):
    """The stored database, as it would be had its held vote been excluded and its election closed."""
    url = new_database()
    stored.load("0002", url)
    with sql(url) as connection:
        for statement in (
            "UPDATE votes SET status = 'excluded', previous_status = 'held' WHERE status = 'held'",
            "UPDATE questions SET held_votes = 0",
            "UPDATE questions SET closed = true WHERE slug = 'old'",
            "INSERT INTO log_entries SELECT id, '1700000000000000000aaaaaaaa000000000', 1, 'closed', "
            "'Old.', 0 FROM questions WHERE slug = 'tall'",
        ):
            assert connection.exec_driver_sql(statement).rowcount
    with Server(url) as server:
        alone, sealed = Question(server, "alone"), Question(server, "sealed")
        assert (alone.moderate("restore"), alone.total(), alone.get("ranking")["held"]) == (1, 1, 1)
        archived, *own = Question(server, "tall").get("log")["entries"]
        assert (archived["unverified"], {entry["unverified"] for entry in own}) == (True, {False})
        Question(server, "old").invite()
        with sql(url) as connection:
            assert closings.turnout_at_close(connection, questions.get(connection, "old")) == FinalTurnout(
                1, 1, 1
            )
        refused(server.admin.patch(sealed.path, json={"method": "rough"}), 409, "election_frozen")
        sealed.change(closed=True)
        assert "Invited: 1. Voted: 1. Ballots counted: 1." in sealed.get("log")["entries"][-1]["words"]
        server.verify()


def test_a_database_from_a_newer_release_is_refused_and_left_alone(new_database):
    url, newest = new_database(), stored.SCHEMAS[0]
    stored.load(newest, url)
    with sql(url) as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    outcome = hammerrank(url, "serve", "--port", free_port())
    assert (outcome.returncode, "schema 9999, from a newer release" in outcome.stderr) == (1, True)
    with sql(url) as connection:
        put_back = f"UPDATE alembic_version SET version_num = '{newest}' WHERE version_num = '9999'"
        assert connection.exec_driver_sql(put_back).rowcount == 1
    verify(url)
