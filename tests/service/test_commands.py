"""The `hammerrank` command."""

import os
import pty
import re

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from hammerrank.store.tables import metadata
from tests.support.postgres import free_port
from tests.support.processes import running
from tests.support.question import Question, ok, refused
from tests.support.server import COMMANDS, Server, environment, hammerrank, sql


def test_the_migrations_build_the_schema_that_the_code_describes(server):
    with sql(server.database_url) as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE pairs SET losses = 9 WHERE a < b",
        "DELETE FROM pairs WHERE a = 0",
        "UPDATE questions SET total_weight = 9",
    ],
)
def test_verify_finds_damage_and_repair_mends_it_under_a_running_server(new_database, damage):
    with Server(new_database()) as server:
        question = Question(server).create()
        question.cast("A>B>C")
        with sql(server.database_url) as connection:
            connection.exec_driver_sql(damage)
        assert (question.order(), question.total()) != ("A>B>C", 1)
        found = server.command("verify")
        assert (found.returncode, "--repair" in found.stdout) == (1, True)
        assert "repaired" in server.command("verify", "--repair").stdout
        assert (question.order(), question.total()) == ("A>B>C", 1)
        server.verify()


def test_there_is_no_default_token_and_a_new_one_ends_the_old(new_database):
    with Server(new_database(), admin_token="") as server:
        assert "hammerrank token" in server.log
        refused(server.admin.get("/metrics"), 401, "invalid_token")
        old = server.client(server.command("token").stdout.strip())
        ok(old.post("/api/admin/session"), 204)
        browser = server.client(cookie=f"hammerrank_admin={old.cookies['hammerrank_admin']}")
        new = server.client(server.command("token").stdout.strip())
        assert [client.get("/metrics").status_code for client in (old, browser, new)] == [401, 401, 200]


def test_a_first_start_on_a_terminal_shows_a_token_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def start():
        terminal, attached = pty.openpty()
        command = [COMMANDS / "hammerrank", "serve", "--port", str(free_port())]
        with os.fdopen(attached, "w") as screen, running(command, environment("", admin_token=""), screen):
            screen.close()  # so that reading fails if the server ends
            shown = b""
            while b"Uvicorn running" not in shown:
                shown += os.read(terminal, 1000)
        os.close(terminal)
        return len(re.findall(rb"admin_\w+", shown))

    assert [start(), start()] == [1, 0]
    assert (tmp_path / "hammerrank.db").exists()


def test_the_demo_is_added_once_and_says_that_its_votes_are_generated(new_database):
    with Server(new_database(), "--demo") as server:
        question = Question(server, "readable")
        question.cast("Python>Go>C=Rust>Perl", server.client())
        total = question.total()
        server.restart()
        assert question.total() == total == len(question.stored_votes(source="generated")) + 1
        assert "generated" in ok(server.client().get("/api/topics"))["topics"][0]["title"]
        listed = [one for one in ok(server.client().get("/api/questions"))["questions"] if not one["topic"]]
        assert [one["purpose"] for one in listed] == ["election", "judging", "leaderboard"]
        for one in listed:
            assert "generated" in one["title"]
            assert one["votes"] == len(Question(server, one["slug"]).stored_votes(source="generated"))
        assert len(Question(server, "demo-election").get("verdict")["winners"]) == 3
        server.verify()


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"trusted_proxies": "*"}, "HAMMERRANK_TRUSTED_PROXIES"),
        ({"cors_origins": "example.org"}, "HAMMERRANK_CORS_ORIGINS"),
        ({"rate_limit": "lots"}, "HAMMERRANK_RATE_LIMIT"),
        ({}, "There is no database"),
    ],
)
def test_a_bad_setting_or_a_missing_database_is_named(tmp_path, settings, named):
    outcome = hammerrank(f"sqlite:///{tmp_path}/none.db", "verify", **settings)
    assert (outcome.returncode, named in outcome.stderr, list(tmp_path.iterdir())) == (1, True, [])


def test_both_spellings_of_a_postgresql_url_work(postgres):
    url = postgres.new_database().replace("postgresql://", "postgres://")
    assert hammerrank(url, "verify").stdout == "0 checked, 0 wrong.\n"


def test_the_api_docs_load_nothing_from_another_host(server):
    links = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', server.admin.get("/docs").text)
    assert [(link[0], server.admin.get(link).status_code) for link in links] == [("/", 200)] * 3
    assert "/api/questions/{slug}/votes" in ok(server.admin.get("/openapi.json"))["paths"]
