"""Every kind of page on a topic the size of Hammer Principle's: after a restart, after a vote, and warm."""

import json
import os
import statistics
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

from benchmarks.generated import generate_rankings, item_names
from benchmarks.harness import SHARED, Measured, Row
from hammerrank.service.results.views import GATHERING_SECONDS, LONGEST_SHARED_SECONDS, SHARED_TIMES_ITS_COST
from tests.support.question import Question, ok
from tests.support.server import Server

ITEMS, QUESTIONS, VOTES = 50, 110, 200_000
SIZE = f"{ITEMS} items, {QUESTIONS} questions, {VOTES:,} votes"
COLD_LIMIT, LIMIT = 1, 0.05
WARM, VOTED, COLD, FIRST_START = "Warm", "After a vote", "After a restart", "First start, no Numba cache"
LIMITS = {WARM: LIMIT, VOTED: LIMIT, COLD: COLD_LIMIT, FIRST_START: COLD_LIMIT}
MOST_SLOWDOWN = 12
WARM_REPEATS, VOTE_REPEATS = 9, 3

FROM_COUNTS = {
    "Topic": "/topics/t",
    "Item": "/topics/t/items/7-item-0007",
    "Face-off": "/topics/t/face-off",
    "Scatter plot": "/topics/t/scatter",
    "The right tool": "/topics/t/fit?want=q0&want=q1&avoid=q2",
    "Results": "/questions/q0",
    "Embed": "/questions/q0/embed",
    "Room": "/questions/q0/room",
    "Heat map": "/questions/q0/parts/pairs",
    "Related questions": "/questions/q0/parts/related",
    "Explanation": "/questions/q0/parts/why?a=item+0001&b=item+0002",
}
FROM_VOTES = {
    "Results of one segment": "/questions/q0?tag=region:1",
    "First choices": "/questions/q0/parts/places",
    "Opinion groups": "/questions/q0/parts/groups",
    "Choice of segment": "/questions/q0/parts/narrowing",
    "Segments": "/questions/q0/parts/segments",
    "Trend": "/questions/q0/parts/trend",
    "Chart": "/questions/q0/chart.svg",
    "Chart as PNG": "/questions/q0/chart.png",
    "Report": "/questions/q0/report.html",
    "Admin's votes": "/admin/questions/q0/votes",
    "Admin's judges": "/admin/questions/q0/parts/judges",
}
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
PAGES = FROM_COUNTS | FROM_VOTES | FORMS


def rows(seed):
    with topic_server(VOTES // 10, seed) as server:
        tenth = running_times(server, seed) | cold_times(server, FROM_VOTES)
    with topic_server(VOTES, seed) as server:
        times = running_times(server, seed) | cold_times(server, FROM_COUNTS | FROM_VOTES)
        yield Row("A restart, until the server answers", "command", SIZE, Measured(restart(server)))
        times |= {(COLD, name): seconds_for(server, address) for name, address in FORMS.items()}
        times |= first_start_times(server)
    for state, limit in LIMITS.items():
        for name in (name for own, name in times if own == state):
            row = page_row(f"{state}: {name}", SIZE, times[state, name], limit)
            if smaller := tenth.get((state, name)):
                row = replace(
                    row, peer="a tenth of the votes", peer_seconds=smaller, target=1 / MOST_SLOWDOWN
                )
            yield row
    yield from hammer_principle_rows()


def page_row(work, size, seconds, limit):
    note = f"under {1000 * limit:,.0f} ms: {'met' if seconds < limit else '**missed**'}"
    return Row(work, "page", size, Measured(seconds), note=note)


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
        for number in range(1, QUESTIONS):
            rankings = generate_rankings(ITEMS, len(range(number, votes, QUESTIONS)), seed + number)
            Question(server, f"q{number}").cast_all([{"ranking": ranking} for ranking in rankings])
        question = Question(server, "q0")
        ok(question.upload(tagged_and_dated(len(range(0, votes, QUESTIONS)), seed)), 201)
        question.change(published_tag="region")
        yield server


def tagged_and_dated(votes, seed):
    """As JSON Lines: five regions, and twelve months."""
    lines = (
        {
            "ranking": ranking,
            "voter": f"voter {number}",
            "tags": {"region": str(number % 5)},
            "cast_at": f"2026-{number % 12 + 1:02}-15T12:00:00Z",
        }
        for number, ranking in enumerate(generate_rankings(ITEMS, votes, seed))
    )
    return "\n".join(map(json.dumps, lines))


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
    rankings = iter(generate_rankings(ITEMS, len(PAGES) * VOTE_REPEATS, seed + QUESTIONS))

    def settled_view(address):
        seconds = seconds_for(server, address)
        wait_until_idle(server)
        # Or the next view would be given this one's answer, and time nothing.
        time.sleep(min(max(SHARED_TIMES_ITS_COST * seconds, GATHERING_SECONDS), LONGEST_SHARED_SECONDS))
        return seconds

    def after_a_vote(address):
        question.cast(next(rankings), tags={"region": "1"})
        return settled_view(address)

    for name, address in PAGES.items():
        settled_view(address)
        times[WARM, name] = warm_seconds(server, address)
        times[VOTED, name] = statistics.median(after_a_vote(address) for _ in range(VOTE_REPEATS))
    return times


def wait_until_idle(server):
    """A page can leave an analysis running, which would slow the next view."""

    def cpu_ticks():
        return Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]

    earlier = None
    while earlier != (earlier := cpu_ticks()):
        time.sleep(0.04)


def cold_times(server, pages):
    times = {}
    for name, address in pages.items():
        restart(server)
        times[COLD, name] = seconds_for(server, address)
    return times


def first_start_times(server):
    """One after another, so each runs beside what those before it have left running."""
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
        restart(server)
        names = ("Results", "Topic", "Opinion groups")
        return {(FIRST_START, name): seconds_for(server, PAGES[name]) for name in names}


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
        wishes = [f"{'want' if number % 3 else 'avoid'}={slug}" for number, slug in enumerate(slugs)]
        for count in (3, 20):
            seconds = warm_seconds(server, f"/topics/hammer/fit?{'&'.join(wishes[:count])}")
            yield page_row(f"{WARM}: The right tool, {count} statements", file.name, seconds, LIMIT)
