"""The report and the PNG: from a file, and from a question just after a vote."""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.generated import item_names
from benchmarks.harness import COMMANDS, Measured, Row, measure_command
from tests.support.question import Question, ok
from tests.support.server import Server

ITEMS, VOTES, CATEGORIES, DAYS = 50, 1_000_000, 5, 360
MOST_SLOWDOWN = 12


def rows(seed, votes=VOTES):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in (votes // 10, votes):
            (folder / f"{count}.csv").write_text(battles(count, seed))
        yield from command_rows(folder, votes)
        yield from page_rows(folder, votes // 10)


def battles(count, seed):
    """Generated, each with a date and a category."""
    random, names = np.random.default_rng(seed), item_names(ITEMS)
    first = random.integers(ITEMS, size=count)
    second = (first + random.integers(1, ITEMS, size=count)) % ITEMS
    first_wins = random.logistic(size=count) < (second - first) / 20
    days = np.datetime64("2026-01-01") + random.integers(DAYS, size=count)
    columns = first, second, first_wins, days.astype(str), random.integers(CATEGORIES, size=count)
    return "model_a,model_b,winner,date,category\n" + "".join(
        f"{names[a]},{names[b]},model_{'a' if won else 'b'},{day},c{category}\n"
        for a, b, won, day, category in zip(*(column.tolist() for column in columns), strict=True)
    )


def command_rows(folder, votes):
    def rank(count, *options):
        return measure_command([COMMANDS / "rank", folder / f"{count}.csv", *options], repeats=2)

    tenth = votes // 10
    svg, png = (rank(tenth, "--chart", folder / f"chart.{kind}") for kind in ("svg", "png"))
    yield Row("rank --chart OUT.png", "command", size_of(tenth), png, "OUT.svg", svg.seconds)
    small, large = (
        rank(count, "--by", "category", "--report", folder / "r.html") for count in (tenth, votes)
    )
    peer = "a tenth of the votes", small.seconds, 1 / MOST_SLOWDOWN
    yield Row("rank --by --report", "command", size_of(votes), large, *peer, note="with groups and a trend")


def page_rows(folder, votes):
    with Server(f"sqlite:///{folder}/report.db") as server, ThreadPoolExecutor(1) as other:
        question, visitor = Question(server).create(published_tag="category"), server.client()
        ok(question.upload((folder / f"{votes}.csv").read_bytes(), tags="category"), 201)

        def seconds(address, client=visitor):
            started = time.perf_counter()
            client.get(address, timeout=100).raise_for_status()
            return time.perf_counter() - started

        for work, view in (("Chart as PNG", "chart.png"), ("Report", "report.html")):
            times, waits = [], []
            for _ in range(4):
                question.cast(item_names(2))
                drawing = other.submit(seconds, f"/questions/{question.slug}/{view}")
                while not drawing.done():
                    waits.append(seconds(f"{question.path}/ranking", server.admin))
                    time.sleep(0.02)
                times.append(drawing.result())
            note = f"median; a ranking read meanwhile took {statistics.median(waits) * 1e3:.0f} ms"
            measured = Measured(statistics.median(times[1:]))
            yield Row(f"{work}, first after a vote", "page", size_of(votes), measured, note=note)


def size_of(votes):
    return f"{votes:,} battles, {ITEMS} items"
