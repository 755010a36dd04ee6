"""Two servers that share nothing but the database, and perhaps Redis."""

import json
import random
import shutil
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import pytest

from hammerrank.store.database import Database
from hammerrank.store.database.migrate import migrate
from tests.support.postgres import free_port
from tests.support.question import Question, new_slug, ok, refused
from tests.support.required import missing
from tests.support.server import Server, verify
from tests.support.waiting import wait_for


@contextmanager
def started_together(database_url, **settings):
    servers = [Server(database_url, **settings) for _ in range(2)]
    with ExitStack() as running:
        for server in servers:
            server.launch()
            running.push(server)
        for server in servers:
            server.wait_until_ready()
        yield servers


@pytest.fixture(scope="module")
def pair(new_database):
    with started_together(new_database(), event_seconds=0.1, lock_seconds=30, queue_seconds=60) as servers:
        yield servers


def test_servers_started_at_once_on_an_empty_database_migrate_once(pair, new_database, caplog):
    assert sum(server.log.count("Migrated the database") for server in pair) == 1
    # Processes seldom reach the database in the same millisecond. Threads can be made to.
    url, together = new_database(), threading.Barrier(4)

    def start(_):
        with closing(Database(url, lock_seconds=30)) as database:
            together.wait()
            migrate(database)

    with caplog.at_level("INFO", "hammerrank"), ThreadPoolExecutor(4) as threads:
        list(threads.map(start, range(4)))
    assert caplog.text.count("Migrated the database") == 1
    verify(url)


def test_tokens_streams_and_freshness_hold_across_servers(pair):
    here = Question(pair[0]).create()
    there = Question(pair[1], here.slug)
    with there.server.client().stream("GET", f"{there.path}/events") as stream:
        totals = (json.loads(line[5:])["votes"] for line in stream.iter_lines() if line.startswith("data:"))
        assert next(totals) == 0
        first = here.post("A>B", here.server.client())
        assert next(totals) == 1
    visitor = there.server.client(voter_token=first.headers["voter-token"])
    assert there.cast("B>A", visitor)["replaced"] == first.json()["id"]
    assert len({vote["address"] for vote in here.stored_votes()}) == 1

    key = ok(here.admin.post(f"{here.admin_path}/keys"), 201)
    back_ends = [server.client(key["token"], idempotency_key="once") for server in pair]
    assert here.cast("A>B", back_ends[0]) == there.cast("A>B", back_ends[1])
    ok(here.admin.delete(f"{here.admin_path}/keys/{key['id']}"), 204)
    refused(there.post("A>B", back_ends[1]), 401, "invalid_token")

    for total in range(3, 40):
        writer, reader = (here, there) if total % 2 else (there, here)
        writer.cast("A>B")
        assert reader.total() == total
    pair[0].verify()


def test_opposite_votes_write_ins_and_retractions_from_both_lose_no_count(pair):
    topic, slugs = new_slug(), [new_slug() for _ in range(3)]
    entries = [{"slug": slug, "write_ins": "open"} for slug in slugs[:2]]
    ok(pair[0].admin.put(f"/api/topics/{topic}", json={"questions": entries}), 201)
    Question(pair[0], slugs[2]).create()

    def work(number):
        """Returns the slug of each vote that it leaves standing."""
        chance, standing, direction = random.Random(number), [], (1, -1)[number % 2]
        for turn in range(24):
            question = Question(pair[number % 2], slugs[::direction][turn % 3])
            vote = question.cast(["A", "B", "C", f"new {turn // 2}"][::direction])
            question.cast(["A", "C"][::direction], voter="shared")
            if chance.random() < 0.4:
                ok(pair[1 - number % 2].admin.delete(f"{question.path}/votes/{vote['id']}"), 204)
            else:
                standing.append(question.slug)
        return standing

    with ThreadPoolExecutor(8) as threads:
        standing = [slug for some in threads.map(work, range(8)) for slug in some]
    for server in pair:
        assert [Question(server, slug).total() for slug in slugs] == [standing.count(s) + 1 for s in slugs]
        assert "The database failed" not in server.log
    assert len(ok(pair[1].admin.get(f"/api/topics/{topic}"))["items"]) == 3 + 12
    pair[0].verify()


@pytest.fixture
def redis(tmp_path):
    if not shutil.which("redis-server"):
        missing("Redis")
    port, log = free_port(), tmp_path / "redis.log"
    log.touch()
    options = ["--bind", "127.0.0.1", "--port", str(port), "--save", "", "--logfile", log]
    with subprocess.Popen(["redis-server", *options], cwd=tmp_path) as process:
        try:
            wait_for(lambda: "Ready to accept" in log.read_text())
            yield process, f"redis://127.0.0.1:{port}"
        finally:
            process.kill()


def test_redis_shares_the_rate_limit_and_without_it_each_server_keeps_its_own(redis, postgres):
    process, url = redis
    limit = {"rate_limit": "404/hour", "rate_limit_storage": url}  # four votes of one pair
    with started_together(postgres.new_database(), **limit) as pair:
        slug = Question(pair[0]).create().slug
        visitors = [server.client() for server in pair]

        def vote_on(*which):
            return [Question(pair[one], slug).post("A>B", visitors[one]).status_code for one in which]

        assert vote_on(0, 1, 0, 1, 0, 1) == [201] * 4 + [429] * 2
        process.send_signal(signal.SIGSTOP)
        assert vote_on(0, 0, 0, 0, 0) == [201] * 4 + [429]
        process.kill()
        assert vote_on(1, 1, 1, 1, 1) == [201] * 4 + [429]
        assert all("counts alone" in server.log for server in pair)
        pair[0].verify()
