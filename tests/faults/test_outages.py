"""A database that fails gives a prompt 503, and the server recovers with no restart."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.faults.journal import Journal
from tests.faults.load import statuses
from tests.faults.outages import PROMPT_SECONDS, database_on, filled, held_lock, small_disk, stopped, survive
from tests.support.postgres import Postgres
from tests.support.question import Question, ok, refused
from tests.support.server import Server
from tests.support.waiting import wait_for

SHORT_TIMEOUTS = {"lock_seconds": 0.3, "queue_seconds": 2}


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_full_disk_refuses_votes_until_there_is_room(request, kind):
    postgres = request.getfixturevalue("postgres") if kind == "postgresql" else None
    with small_disk() as disk, database_on(disk, postgres) as url, Server(url) as server:
        question = Question(server).create()

        def is_named():
            many = [{"ranking": ["A", "B"]}] * 5_000  # more than fit in the pages that PostgreSQL has
            assert "disk is full" in refused(question.post_batch(many), 503, "disk_full")
            ready = server.admin.get("/readyz")
            # On a full disk PostgreSQL may also refuse new connections.
            assert ready.status_code == 200 or (postgres and refused(ready, 503, "disk_full"))

        survive(server, filled(disk), is_named)
        server.verify()


def test_a_full_disk_under_temporary_files_refuses_an_import(tmp_path, monkeypatch):
    with small_disk() as disk:
        server = Server(f"sqlite:///{tmp_path}/hammerrank.db")
        monkeypatch.setenv("TMPDIR", str(disk))
        with server:
            question = Question(server).create()
            ok(question.upload("A>B\n"), 201)
            with filled(disk):
                for votes in ("B>A\n", "B>A\n" * 10_000):
                    assert "No space left" in refused(question.upload(votes), 503, "no_scratch_space")
            assert question.total() == 1


def test_a_held_lock_refuses_writes_however_many_wait_and_lets_reads_through(new_database):
    with Server(new_database(), **SHORT_TIMEOUTS) as server:
        large = Journal(server, items=200, lengths=(200, 200))
        question = Question(server).create()
        question.cast("A>B")

        def pile_up():
            """Taken one by one, each of these queues would need longer than PROMPT_SECONDS."""
            assert question.order() == "A>B"
            with ThreadPoolExecutor(200) as threads:
                answers = list(threads.map(lambda _: large.cast_one(), range(200)))
            assert statuses(answers) == {503}
            assert max(answer.seconds for answer in answers) < PROMPT_SECONDS
            refused(server.admin.delete(f"{question.path}/votes/1"), 503, "database_unavailable")

        survive(server, held_lock(server.database_url), pile_up)
        assert large.check() == {}
        with held_lock(server.database_url):
            server.restart()
            assert question.order() == "A>B"
        server.verify()


@pytest.fixture(scope="module")
def on_postgres(postgres):
    with Server(postgres.new_database(), **SHORT_TIMEOUTS) as server:
        yield server


def test_on_postgresql_a_lock_on_one_question_refuses_no_vote_on_another(on_postgres):
    held, other = Journal(on_postgres), Journal(on_postgres)
    with (
        held_lock(on_postgres.database_url, held.question.slug),
        held.voting(2) as refusals,
        other.voting(2) as answers,
    ):
        wait_for(lambda: len(refusals) > 20 and len(answers) > 20)
    assert (statuses(refusals), statuses(answers)) == ({503}, {201})
    assert held.settle().keys() == {"absent"}
    on_postgres.verify()


def test_a_postgresql_that_does_not_answer_reads_gives_503(on_postgres):
    question = Question(on_postgres).create()
    with psycopg.connect(on_postgres.database_url) as connection:
        connection.execute("LOCK questions, credentials")
        paths = [
            "/readyz",
            "/api/questions",
            question.path,
            f"{question.path}/ranking",
            f"{question.path}/ranking",
        ]
        with ThreadPoolExecutor() as threads:
            assert {answer.status_code for answer in threads.map(on_postgres.admin.get, paths)} == {503}
    ok(on_postgres.admin.get("/readyz"))
    assert question.total() == 0
    on_postgres.verify()


def test_votes_and_readiness_follow_postgresql_through_a_restart_and_a_crash(postgres):
    with Postgres() as own, Server(own.new_database()) as server:

        def is_not_ready():
            refused(server.admin.get("/readyz"), 503, "database_unavailable")

        for mode in ("fast", "immediate"):
            survive(server, stopped(own, mode), is_not_ready)
        server.verify()
