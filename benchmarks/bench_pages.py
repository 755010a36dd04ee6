"""Warm pages of a topic the size of Hammer Principle's, beside the same pages on a tenth of the votes."""

import statistics
import tempfile
import time

from benchmarks.generated import generate_rankings, item_names
from benchmarks.harness import Measured, Row
from tests.support.question import Question, ok
from tests.support.server import Server

LIMIT_SECONDS = 0.05
MOST_SLOWDOWN = 12
REPEATS = 15
SHAPES = [(50, 110, 200_000), (300, 10, 20_000)]
"""Items, questions and votes."""

PAGES = {
    "Topic": "/topics/t",
    "Item": "/topics/t/items/7",
    "Face-off": "/topics/t/face-off",
    "Scatter plot": "/topics/t/scatter",
    "Topic's ballot": "/topics/t/vote",
    "Results": "/questions/q0",
    "Live standings": "/questions/q0/parts/standings",
    "Opinion groups": "/questions/q0/parts/groups",
    "Related questions": "/questions/q0/parts/related",
    "Explanation": "/questions/q0/parts/why?a=item+0001&b=item+0002",
    "Question's ballot": "/questions/q0/vote",
    "Embed": "/questions/q0/embed",
    "Chart": "/questions/q0/chart.svg",
    "Chart as PNG": "/questions/q0/chart.png",
    "Report": "/questions/q0/report.html",
    "Admin's topic": "/admin/topics/t",
    "Admin's votes": "/admin/questions/q0/votes",
}


def rows(seed):
    for items, questions, votes in SHAPES:
        whole, tenth = (page_times(items, questions, count, seed) for count in (votes, votes // 10))
        for name, seconds in whole.items():
            yield Row(
                f"Warm page: {name}",
                "page",
                f"{items} items, {questions} questions, {votes:,} votes",
                Measured(seconds),
                peer="a tenth of the votes",
                peer_seconds=tenth[name],
                target=1 / MOST_SLOWDOWN,
                note=f"median; under 50 ms: {'met' if seconds < LIMIT_SECONDS else '**missed**'}",
            )


def page_times(items, questions, votes, seed):
    with tempfile.TemporaryDirectory() as folder, Server(f"sqlite:///{folder}/pages.db") as server:
        asked = [{"slug": f"q{number}", "title": f"Statement number {number}"} for number in range(questions)]
        ok(server.admin.put("/api/topics/t", json={"items": item_names(items), "questions": asked}), 201)
        for number in range(questions):
            rankings = generate_rankings(items, len(range(number, votes, questions)), seed + number)
            Question(server, f"q{number}").cast_all([{"ranking": ranking} for ranking in rankings])
        Question(server, "q0").get("confidence")  # so that the pages timed have their intervals
        visitor = server.client()
        return {
            name: median_seconds(server.admin if address.startswith("/admin") else visitor, address)
            for name, address in PAGES.items()
        }


def median_seconds(client, address):
    times = []
    for _ in range(1 + REPEATS):
        started = time.perf_counter()
        client.get(address).raise_for_status()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])
