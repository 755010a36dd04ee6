"""A question of 300 items at a hundred thousand votes and at a million: from import to undo."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from benchmarks.generated import generate_rankings
from benchmarks.harness import COMMANDS, Measured, Row, best_seconds, measure_command
from benchmarks.load import databases, peak_mb, votes_file
from benchmarks.peers import RELEASED, gem_seconds_to_order, released_command
from tests.support.question import Question, ok
from tests.support.server import Server, environment

ITEMS, USUAL, LARGE = 300, 100_000, 1_000_000
TENTH = "a tenth of the votes"
OURS = [COMMANDS / "hammerrank"]


def rows(seed):
    rankings = generate_rankings(ITEMS, USUAL, seed)
    gem_seconds = gem_seconds_to_order(rankings)
    with votes_file(ITEMS, USUAL, seed) as usual, votes_file(ITEMS, LARGE, seed) as large:
        for name, new_database in databases():
            with Server(new_database()) as server:
                stored = _Stored(name, server, rankings)
                yield from stored.imports(usual, large)
                yield from stored.reads(gem_seconds)
                yield from stored.passes_over_the_votes()
                yield from stored.changes()
            yield from _beside_the_release(name, new_database, large)
            if name == "SQLite":
                yield _backup(new_database, usual, large)


def _run(program, database_url, *arguments):
    return measure_command([*program, *arguments], repeats=1, env=environment(database_url))


def _size(database):
    return f"{database}, {ITEMS} items, {LARGE:,} votes"


def _beside_the_release(database, new_database, file):
    """Each side has a database of its own. They take turns, and the better of two rounds counts."""
    sides, target = (
        [(OURS, new_database()), (released_command(), new_database())],
        2 if database == "SQLite" else None,
    )
    for work, arguments in ("Import", [file]), ("Export", []):
        rounds = [
            [_run(*side, work.lower(), slug, *arguments) for side in sides] for slug in ("first", "second")
        ]
        ours, theirs = (min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True))
        note = f"{theirs.peak_mb:,.0f} MB there"
        yield Row(work, "command", _size(database), ours, RELEASED, theirs.seconds, target, note)


def _backup(new_database, *files):
    def back_up(file):
        _run(OURS, url := new_database(), "import", "only", file)
        with tempfile.TemporaryDirectory() as folder:
            return _run(OURS, url, "backup", Path(folder, "copy.db"))

    tenth, ours = map(back_up, files)
    note = f"{tenth.peak_mb:,.0f} MB on a tenth"
    return Row("Backup", "command", _size("SQLite"), ours, TENTH, tenth.seconds, 1 / 12, note)


class _Stored:
    def __init__(self, database, server, rankings):
        self.database, self.server, self.rankings = database, server, rankings
        self.size = _size(database)
        self.usual, self.large = Question(server, "usual"), Question(server, "large")

    def command(self, *arguments):
        return _run(OURS, self.server.database_url, *arguments)

    def beside_a_tenth(self, work, interface, measure):
        tenth, ours = measure(self.usual), measure(self.large)
        note = f"{tenth.peak_mb:,.0f} MB on a tenth" if interface == "command" else ""
        return Row(work, interface, self.size, ours, TENTH, tenth.seconds, 1 / 12, note)

    def imports(self, usual, large):
        files = {self.usual: usual, self.large: large}
        row = self.beside_a_tenth(
            "Import", "command", lambda question: self.command("import", question.slug, files[question])
        )
        yield row
        rate = 50_000 if self.database == "SQLite" else 25_000
        note = f"{LARGE / row.ours.seconds:,.0f} a second"
        yield Row("Import", "command", self.size, row.ours, f"{rate:,} votes a second", LARGE / rate, 1, note)

        def upload(question):
            content = Path(files[question]).read_bytes()
            return Measured(
                best_seconds(lambda: ok(Question(self.server).upload(content), 201), 1), peak_mb(self.server)
            )

        yield self.beside_a_tenth("Import", "HTTP", upload)
        for interface, work in [
            ("command", lambda: self.command("import", "beside", large)),
            ("HTTP", lambda: upload(self.large)),
        ]:
            slowest = Measured(self.slowest_vote_during(work))
            yield Row(
                f"The slowest live vote during an import by {interface}",
                "HTTP",
                self.size,
                slowest,
                "half a second",
                0.5,
                1,
            )

    def slowest_vote_during(self, work):
        waits = []
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(work)
            while not running.done():
                waits.append(best_seconds(lambda: self.usual.cast(self.rankings[len(waits)]), 1))
                time.sleep(0.02)
            running.result()
        return max(waits)

    def reads(self, gem_seconds):
        self.server.restart()
        first = Measured(best_seconds(self.large.total, 1), peak_mb(self.server))
        yield Row("The first ranking after a start", "HTTP", self.size, first, "two seconds", 2, 1)

        def vote_then_read(question, ranking):
            return best_seconds(lambda: (question.cast(ranking), question.total()), 1)

        rounds = [
            [vote_then_read(one, ranking) for one in (self.usual, self.large)]
            for ranking in self.rankings[:200]
        ]
        usual, large = map(median, zip(*rounds, strict=True))
        work, size = "A vote, then the fresh ranking", f"{self.database}, {ITEMS} items, {USUAL:,} votes"
        yield Row(
            work,
            "HTTP",
            size,
            Measured(usual, peak_mb(self.server)),
            "the gem's recomputation",
            gem_seconds,
            50,
        )
        yield Row(work, "HTTP", self.size, Measured(large, peak_mb(self.server)), TENTH, usual, 1)

    def passes_over_the_votes(self):
        yield self.beside_a_tenth("Export", "command", lambda question: self.command("export", question.slug))
        yield self.beside_a_tenth("Verify", "command", lambda question: self.command("verify", question.slug))
        for work, path in [
            ("Export", "/api/admin/questions/{}/export"),
            ("Kendall score of every method", "/api/admin/questions/{}/kendall"),
            ("Groups", "/api/questions/{}/groups"),
        ]:
            yield self.beside_a_tenth(work, "HTTP", lambda question, path=path: self.uncached(question, path))

        yield self.beside_a_tenth("The first confidence after a start", "HTTP", self.first_confidence)
        usual, large = (min(self.confidence(one) for _ in range(3)) for one in (self.usual, self.large))
        refreshed = Measured(large, peak_mb(self.server))
        yield Row("Confidence after a new vote", "HTTP", self.size, refreshed, TENTH, usual, 1 / 1.5)

    def changes(self):
        def undo(question):
            (imported,) = ok(self.server.admin.get(f"{question.admin_path}/imports"))["imports"]
            question.undo(imported["id"])

        def timed(change):
            return lambda question: Measured(best_seconds(lambda: change(question), 1), peak_mb(self.server))

        for work, change in {
            "Excluding an import's votes": lambda question: question.moderate("exclude", source="import"),
            "Restoring them": lambda question: question.moderate("restore"),
            "Undoing the import": undo,
        }.items():
            yield self.beside_a_tenth(work, "HTTP", timed(change))

    def first_confidence(self, question):
        self.server.restart()
        return Measured(self.confidence(question), peak_mb(self.server))

    def confidence(self, question):
        def read():
            while question.get("confidence")["stale"]:
                pass

        question.cast(self.rankings[0])
        return best_seconds(read, 1)

    def uncached(self, question, path):
        def read():
            with self.server.admin.stream("GET", path.format(question.slug)) as response:
                assert response.status_code == 200
                for _ in response.iter_raw():
                    pass

        times = []
        for smoothing in (4, 5):  # a new setting is never answered from the cache; the first run loads code
            question.change(smoothing=smoothing)
            times.append(best_seconds(read, 1))
        return Measured(min(times), peak_mb(self.server))
