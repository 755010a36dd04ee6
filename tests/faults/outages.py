"""Ways to take the database away, and what must hold while it is gone and after."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psycopg

from tests.faults.journal import Journal
from tests.faults.load import statuses
from tests.support.required import missing
from tests.support.waiting import wait_for

PROMPT_SECONDS = 30
"""Generous, for a busy machine."""


def survive(server, outage, while_down=lambda: None):
    """Votes through an outage. Returns the slowest 503, and how long recovery took, in seconds."""
    journal = Journal(server)
    process = server.process
    with journal.voting() as answers:
        journal.wait_for_votes(20)
        with outage:
            wait_for(lambda: sum(answer.status == 503 for answer in answers) >= 16)
            assert server.admin.get("/healthz").status_code == 200
            while_down()
        ended = time.monotonic()
        journal.wait_for_votes(20)
        recovery = time.monotonic() - ended
    slowest = max(answer.seconds for answer in answers if answer.status == 503)
    assert statuses(answers) == {201, 503}
    assert slowest < PROMPT_SECONDS
    assert (server.process, process.poll()) == (process, None)
    assert server.admin.get("/readyz").status_code == 200
    journal.settle()
    return slowest, recovery


@contextmanager
def held_lock(database_url, slug=None):
    """As by another program in mid-write: all of SQLite, or PostgreSQL's topics, or one question's."""
    if database_url.startswith("sqlite"):
        with closing(sqlite3.connect(database_url.removeprefix("sqlite:///"), timeout=60)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield
        return
    with psycopg.connect(database_url) as connection:
        which = "SELECT topic_id FROM questions WHERE slug = coalesce(%s, slug)"
        connection.execute(f"SELECT 1 FROM topics WHERE id IN ({which}) ORDER BY id FOR UPDATE", [slug])
        yield


@contextmanager
def stopped(postgres, mode):
    postgres.stop(mode)
    try:
        yield
    finally:
        postgres.start()


@contextmanager
def small_disk():
    with tempfile.TemporaryDirectory() as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=32m,mode=777", "tmpfs", folder]
        if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
            missing("A small tmpfs, which only root on Linux can mount,")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def database_on(disk, postgres=None):
    """Gives its URL. PostgreSQL has its tables there; a full disk under its log would stop it."""
    if postgres is None:
        yield f"sqlite:///{disk}/hammerrank.db"
        return
    (disk / "tables").mkdir()
    if postgres.user:
        shutil.chown(disk / "tables", postgres.user)
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
        connection.execute(f"CREATE TABLESPACE small LOCATION '{disk}/tables'")
        url = postgres.new_database("TABLESPACE small")
        try:
            yield url
        finally:
            connection.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")
            connection.execute("DROP TABLESPACE small")


@contextmanager
def filled(disk):
    filler = disk / "filler"
    with filler.open("wb", buffering=0) as file, suppress(OSError):
        for _ in range(64):
            file.write(bytes(1 << 20))
    assert os.statvfs(disk).f_bavail == 0
    try:
        yield
    finally:
        filler.unlink()
