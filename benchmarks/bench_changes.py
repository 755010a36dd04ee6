"""Excluding, restoring, repairing, merging and undoing two million votes, while people go on voting."""

import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.generated import generate_rankings
from benchmarks.harness import Measured, Row, best_seconds
from benchmarks.load import databases, peak_mb, votes_file
from tests.support.question import Question, ok
from tests.support.server import Server, sql

ITEMS, VOTES = 300, 2_000_000


def rows(seed):
    (ranking,) = generate_rankings(ITEMS, 1, seed)
    with votes_file(ITEMS, VOTES, seed) as file:
        for name, new_database in databases():
            with Server(new_database()) as server:
                yield from _changes(name, Question(server), file, ranking)


def _changes(database, question, file, ranking):
    server = question.server
    assert server.command("import", question.slug, file).returncode == 0
    (imported,) = ok(server.admin.get(f"{question.admin_path}/imports"))["imports"]

    def repair():
        with sql(server.database_url) as connection:
            connection.exec_driver_sql("UPDATE pairs SET wins = wins + 1 WHERE a = 0 AND b = 1")
        assert "repaired" in server.command("verify", "--repair").stdout

    for work, change in {
        "an exclusion": lambda: question.moderate("exclude", source="import"),
        "a restoration": lambda: question.moderate("restore"),
        "a repair": repair,
        "a merge": lambda: question.change_item(1, merge_into=0),
        "an undo": lambda: question.undo(imported["id"]),
    }.items():
        waits, totals, started = [], set(), time.perf_counter()
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(change)
            while not running.done():
                waits.append(best_seconds(lambda: question.cast(ranking, voter="live"), 1))
                totals.add(question.total())
                time.sleep(0.05)
            running.result()
        assert totals <= {1, VOTES + 1}, "A reader saw half a change."
        note = f"{len(waits):,} live votes in {time.perf_counter() - started:.0f} s"
        size, slowest = f"{database}, {ITEMS} items, {VOTES:,} votes", Measured(max(waits), peak_mb(server))
        yield Row(
            f"The slowest live vote during {work}", "HTTP", size, slowest, "half a second", 0.5, 1, note
        )
    server.verify()
