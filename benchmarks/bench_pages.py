"""Every kind of page on a topic the size of Hammer Principle's: after a restart, after a vote, and warm."""

import itertools
import os
import statistics
import tempfile
import time
from contextlib import contextmanager
from unittest import mock

from benchmarks.generated import generate_rankings, item_names
from benchmarks.harness import SHARED, Measured, Row
from tests.support.question import Question, ok
from tests.support.server import Server

ITEMS, QUESTIONS, VOTES = 50, 110, 200_000
SIZE = f"{ITEMS} items, {QUESTIONS} questions, {VOTES:,} votes"
COLD_LIMIT, LIMIT = 1, 0.05
MOST_SLOWDOWN = 12
WARM_REPEATS, VOTE_REPEATS = 9, 3

CHOICE = "want=q0&want=q1&avoid=q2"
RESULTS = {
    "Topic": "/topics/t",
    "Item": "/topics/t/items/7",
    "Face-off": "/topics/t/face-off",
    "Scatter plot": "/topics/t/scatter",
    "The right tool": f"/topics/t/fit?{CHOICE}",
    "Results": "/questions/q0",
    "Embed": "/questions/q0/embed",
    "Room": "/questions/q0/room",
    "Live standings": "/questions/q0/parts/standings",
    "Heat map": "/questions/q0/parts/pairs",
    "Related questions": "/questions/q0/parts/related",
    "Explanation": "/questions/q0/parts/why?a=item+0001&b=item+0002",
    "Opinion groups": "/questions/q0/parts/groups",
    "Chart": "/questions/q0/chart.svg",
    "Admin's votes": "/admin/questions/q0/votes",
    "Admin's judges": "/admin/questions/q0/parts/judges",
}
"""Each has a restart to itself, since they share what is computed from the votes."""
FORMS = {
    "Front page": "/",
    "Topic's ballot": "/topics/t/vote",
    "Question's ballot": "/questions/q0/vote",
    "Log": "/questions/q0/log",
    "Admin's front page": "/admin",
    "Admin's new topic": "/admin/new/topics",
    "Admin's import": "/admin/import",
    "Admin's topic": "/admin/topics/t",
    **{
        f"Admin's {tab}": f"/admin/topics/t/{tab}"
        for tab in ("settings", "items", "invites", "organisers", "keys")
    },
    "Admin's files": "/admin/questions/q0/files",
}
"""These count no votes, so one restart serves them all."""
PAGES = RESULTS | FORMS


def rows(seed):
    with topic_server(VOTES // 10, seed) as server:
        tenth = running_times(server, seed)
    with topic_server(VOTES, seed) as server:
        for (state, name), seconds in running_times(server, seed).items():
            beside = {"peer": "a tenth of the votes", "peer_seconds": tenth[state, name]}
            yield page_row(f"{state}: {name}", SIZE, seconds, LIMIT, target=1 / MOST_SLOWDOWN, **beside)
        yield from cold_rows(server)
    yield from hammer_principle_rows()


def page_row(work, size, seconds, limit, **beside):
    note = f"under {1000 * limit:,.0f} ms: {'met' if seconds < limit else '**missed**'}"
    return Row(work, "page", size, Measured(seconds), note=note, **beside)


@contextmanager
def new_server():
    with tempfile.TemporaryDirectory() as folder, Server(f"sqlite:///{folder}/pages.db") as server:
        server.visitor = server.client()
        yield server


@contextmanager
def topic_server(votes, seed):
    with new_server() as server:
        asked = [{"slug": f"q{number}", "title": f"Statement number {number}"} for number in range(QUESTIONS)]
        ok(server.admin.put("/api/topics/t", json={"items": item_names(ITEMS), "questions": asked}), 201)
        for number in range(QUESTIONS):
            rankings = generate_rankings(ITEMS, len(range(number, votes, QUESTIONS)), seed + number)
            Question(server, f"q{number}").cast_all([{"ranking": ranking} for ranking in rankings])
        yield server


def seconds_for(server, address):
    started = time.perf_counter()
    (server.admin if address.startswith("/admin") else server.visitor).get(address).raise_for_status()
    return time.perf_counter() - started


def warm_seconds(server, address):
    seconds_for(server, address)
    return statistics.median(seconds_for(server, address) for _ in range(WARM_REPEATS))


def running_times(server, seed):
    """The median of each page when warm, and as the first view after a vote."""
    question, times = Question(server, "q0"), {}
    rankings = itertools.cycle(generate_rankings(ITEMS, 100, seed))

    def after_a_vote(address):
        question.cast(next(rankings))
        seconds = seconds_for(server, address)
        wait_for_analyses(question, address)
        return seconds

    for name, address in PAGES.items():
        seconds_for(server, address)
        wait_for_analyses(question, address)
        times["Warm", name] = warm_seconds(server, address)
        times["After a vote", name] = statistics.median(after_a_vote(address) for _ in range(VOTE_REPEATS))
    return times


def wait_for_analyses(question, address):
    """What a page has left running would slow the next view."""
    while "data-pending" in (question.server.visitor.get(address).text if "/parts/" in address else ""):
        time.sleep(0.05)
    while address in WITH_INTERVALS and question.get("confidence")["stale"]:
        time.sleep(0.05)


WITH_INTERVALS = [RESULTS[name] for name in ("Results", "Embed", "Room")]


def cold_rows(server):
    for name, address in RESULTS.items():
        restart(server)
        yield page_row(f"After a restart: {name}", SIZE, seconds_for(server, address), COLD_LIMIT)
    yield Row("A restart, until the server answers", "command", SIZE, Measured(restart(server)))
    for name, address in FORMS.items():
        yield page_row(f"After a restart: {name}", SIZE, seconds_for(server, address), COLD_LIMIT)
    # The results page leaves Numba compiling for its intervals, beside the views that follow.
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
        restart(server)
        for name in ("Results", "Topic", "Opinion groups"):
            seconds = seconds_for(server, RESULTS[name])
            yield page_row(
                f"The first start, with no Numba cache, in turn: {name}", SIZE, seconds, COLD_LIMIT
            )


def restart(server):
    server.stop()
    started = time.perf_counter()
    server.launch()
    server.wait_until_ready()
    return time.perf_counter() - started


def hammer_principle_rows():
    file = SHARED / "data/topics/hammer-principle-pairs.csv"
    with new_server() as server:
        server.command("import", "hammer", file, "--topic").check_returncode()
        slugs = [question["slug"] for question in ok(server.admin.get("/api/topics/hammer"))["questions"]]
        yield page_row("First view: Topic", file.name, seconds_for(server, "/topics/hammer"), COLD_LIMIT)
        for count in (3, 20):
            choice = "&".join(
                f"{'want' if n % 3 else 'avoid'}={slug}" for n, slug in enumerate(slugs[:count])
            )
            seconds = warm_seconds(server, f"/topics/hammer/fit?{choice}")
            yield page_row(f"Warm: The right tool, {count} statements", file.name, seconds, LIMIT)
