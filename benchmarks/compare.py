"""`python -m benchmarks.compare CHECKOUT ...`: votes and cached rankings over HTTP, beside other checkouts.

Each checkout's server runs with this environment's packages. They take short turns, and a ratio is the median
of those within each round, so that a slow spell of the machine hits all alike.
"""

import argparse
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import psycopg

from benchmarks.generated import generate_rankings, item_names
from benchmarks.harness import COMMANDS, print_line
from benchmarks.load import NO_RATE_LIMIT, databases, requests_a_second
from tests.faults import pressure
from tests.support.question import Question
from tests.support.server import Server

HERE = Path(__file__).resolve().parents[1]
ITEMS = 50
WORK = [("votes", 64), ("votes", 1), ("ranking", 64), ("ranking", 1)]


def cpu_seconds(server):
    """Of the server, and of the PostgreSQL processes that serve it."""
    pids = [server.process.pid]
    if server.database_url.startswith("postgresql"):
        with psycopg.connect(server.database_url) as connection:
            others = "datname = current_database() AND pid <> pg_backend_pid() AND client_addr IS NOT NULL"
            pids += [pid for (pid,) in connection.execute(f"SELECT pid FROM pg_stat_activity WHERE {others}")]
    return sum(map(pressure.cpu_seconds, pids))


def measure(question, view, connections, rankings, seconds):
    """Requests a second, and microseconds of CPU for each."""
    server, bodies = question.server, rankings if view == "votes" else None
    before = cpu_seconds(server)
    rate = requests_a_second(server.port, f"{question.path}/{view}", connections, bodies, seconds)
    return rate, 1e6 * (cpu_seconds(server) - before) / (rate * seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path, metavar="CHECKOUT")
    parser.add_argument("--rounds", type=int, default=15, help="default: %(default)s")
    parser.add_argument("--seconds", type=int, default=1, help="of each round; default: %(default)s")
    arguments = parser.parse_args()
    checkouts = [HERE, *(checkout.resolve() for checkout in arguments.checkouts)]
    if wrong := [checkout for checkout in checkouts if not (checkout / "app/hammerrank").is_dir()]:
        parser.error(f"{wrong[0]} is not a checkout of Hammerrank")
    rankings = generate_rankings(ITEMS, 5_000, 0)
    columns = ["Database", "Work", "Connections", "Checkout", "A second", "CPU µs each", "Our rate over its"]
    print_line(columns)
    print_line(["---"] * len(columns))
    for database, new_database in databases():
        with ExitStack() as servers:
            questions = []
            for checkout in checkouts:
                program = ("env", f"PYTHONPATH={checkout}/app", COMMANDS / "hammerrank")
                server = Server(new_database(), program=program, rate_limit=NO_RATE_LIMIT)
                questions.append(Question(servers.enter_context(server)).create(items=item_names(ITEMS)))
                measure(questions[-1], "votes", 64, rankings, 1)  # to warm it up
            for view, connections in WORK:
                rounds = [
                    [measure(one, view, connections, rankings, arguments.seconds) for one in questions]
                    for _ in range(arguments.rounds)
                ]
                our_rates = [measured[0][0] for measured in rounds]
                for checkout, runs in zip(checkouts, zip(*rounds, strict=True), strict=True):
                    rates, cpu = zip(*runs, strict=True)
                    ratio = median(ours / its for ours, its in zip(our_rates, rates, strict=True))
                    figures = f"{median(rates):,.0f}", f"{median(cpu):,.0f}", f"{ratio:.2f}"
                    print_line([database, view, str(connections), checkout.name, *figures])


if __name__ == "__main__":
    main()
