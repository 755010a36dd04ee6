"""Votes and rankings over HTTP, on one worker, beside what FastAPI and the database allow."""

import asyncio
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from statistics import median

from benchmarks.generated import generate_rankings, item_names
from benchmarks.harness import Measured, Row
from benchmarks.load import NO_RATE_LIMIT, databases, peak_mb, requests_a_second
from tests.support.postgres import free_port
from tests.support.question import Question
from tests.support.server import Server, environment

ROUNDS = 3
WATCHERS = 500
POLLERS, POLL_SECONDS = 100, 0.5


def rows(seed):
    rankings = generate_rankings(50, 20_000, seed)
    for name, new_database in databases():
        with Server(new_database(), rate_limit=NO_RATE_LIMIT) as server:
            yield from _rows(name, server, rankings)


def _rows(database, server, rankings):
    question = Question(server, "ours").create(items=item_names(50))
    Question(server, "plain").create(items=item_names(50))

    def votes(connections, port=server.port, path=f"{question.path}/votes"):
        return lambda: requests_a_second(port, path, connections, rankings)

    def row(work, ours, peer, theirs, target=None):
        """Both sides run in turn, several times, so that a noisy moment hits neither alone."""
        ours, theirs = map(median, zip(*[(ours(), theirs()) for _ in range(ROUNDS)], strict=True))
        note = f"{ours:,.0f} a second, beside {theirs:,.0f}"
        return Row(
            work,
            "HTTP",
            f"{database}, 50 items",
            Measured(1 / ours, peak_mb(server)),
            peer,
            1 / theirs,
            target,
            note,
        )

    votes(64)()
    with _plain_service(server, len(server.admin.get(f"{question.path}/ranking").content)) as port:
        parse, plain = votes(64, port, "/parse/plain"), votes(64, port, "/transaction/plain")
        yield row("Votes, 64 connections", votes(64), "only parsing", parse)
        yield row("Votes, 64 connections", votes(64), "a transaction each", plain)
        lone = votes(1, port, "/transaction/plain")
        yield row("Votes, one connection", votes(1), "a transaction each", lone)
        yield row(
            "A cached ranking, 64 connections",
            lambda: requests_a_second(server.port, f"{question.path}/ranking", 64),
            "fixed bytes",
            lambda: requests_a_second(port, "/fixed/plain", 64),
            0.7,
        )
    work = f"Votes while {WATCHERS} streams watch and {POLLERS} readers poll twice a second"
    yield row(
        work,
        lambda: asyncio.run(_while_watched(server.port, question.path, votes(64))),
        "votes alone",
        votes(64),
        0.7,
    )


@contextmanager
def _plain_service(server, fixed_bytes):
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "--factory", "benchmarks.plain_service:create_app"]
    options = ["--port", str(port), "--no-access-log", "--no-proxy-headers", "--log-level", "warning"]
    env = environment(server.database_url) | {"FIXED_BYTES": str(fixed_bytes)}
    with subprocess.Popen(command + options, env=env) as process:
        try:
            for _ in range(300):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield port
        finally:
            process.kill()


async def _while_watched(port, path, measure):
    async def follow(view, delay, pause):
        """Reads one stream, or with a pause asks again and again."""
        await asyncio.sleep(delay)
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        try:
            while True:
                writer.write(f"GET {path}/{view} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
                next_poll = time.monotonic() + pause
                head = await reader.readuntil(b"\r\n\r\n")
                assert head.startswith(b"HTTP/1.1 200"), head
                while not pause and await reader.read(1 << 16):
                    pass
                await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
                await asyncio.sleep(next_poll - time.monotonic())
        finally:
            writer.close()

    async with asyncio.TaskGroup() as group:
        readers = [group.create_task(follow("events", 0, 0)) for _ in range(WATCHERS)]
        readers += [
            group.create_task(follow("ranking", POLL_SECONDS * n / POLLERS, POLL_SECONDS))
            for n in range(POLLERS)
        ]
        await asyncio.sleep(1)
        rate = await asyncio.to_thread(measure)
        for reader in readers:
            reader.cancel()
    return rate
