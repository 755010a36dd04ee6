"""`python -m benchmarks.floods [NAME ...]`: what a flood on one question costs the users of another.

Each flood has a new server with default settings and 2 GB of address space. All requests come from one
address, and all votes are generated.
"""

import argparse
import itertools
import random
import resource
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from benchmarks.bench_subsets import add_tagged, tagged_file
from benchmarks.generated import generate_rankings, item_names
from benchmarks.harness import COMMANDS, print_line
from benchmarks.load import databases
from tests.faults.load import AS_ADMIN, Line, repeating
from tests.faults.pressure import peak_megabytes
from tests.support.question import Question, Topic, new_slug, ok
from tests.support.server import Server

ADDRESS_SPACE = 2 << 30
ACCENTS = ('{"ranking": ["a' + "\u0315" * 30_000 + "\u0316" * 30_000 + '"]}').encode()


def methods_of(server):
    """As the server lists them, so that an earlier release can be measured too."""
    schemas = ok(server.admin.get("/openapi.json"))["components"]["schemas"]
    method = schemas["QuestionChanges"]["properties"]["method"]
    return next(kind["enum"] for kind in (method, *method.get("anyOf", ())) if "enum" in kind)


class Bystander(Question):
    """A small question whose visitor votes, reads the ranking in each method, and opens the page."""

    def __init__(self, server):
        super().__init__(server)
        self.create(items=item_names(10), repeat="add")
        self.cast_all([{"ranking": ranking} for ranking in generate_rankings(10, 200, 0, noise=2)])
        reads = [f"{self.path}/ranking?method={method}" for method in methods_of(server)]
        self.steps = [("POST", f"{self.path}/votes", {"ranking": item_names(3)})]
        self.steps += [("GET", path) for path in (*reads, f"/questions/{self.slug}")]
        self._steps = itertools.cycle(self.steps)

    def step(self, line):
        return line.call(*next(self._steps))

    def visit(self):
        with closing(Line(self.server)) as line:
            return [line.call(*step) for step in self.steps]


def cycling(*requests):
    """A call that makes each of these requests in turn."""
    turns = itertools.cycle(requests)
    return lambda line: line.call(*next(turns))


def send_all(server, requests, connections=8):
    def send(share):
        with closing(Line(server)) as line:
            return [line.call(*request) for request in share]

    with ThreadPoolExecutor(connections) as threads:
        shares = threads.map(send, (requests[start::connections] for start in range(connections)))
        return [answer for share in shares for answer in share]


def repeated(opening, entry, count, ending=b"]}"):
    return opening + b",".join([entry] * count) + ending


def ones(count=63_000):
    return repeated(b'{"ranking":[', b"1", count)


def bad_votes(server):
    path = f"{Question(server).create().path}/votes"
    return [(cycling(("POST", path, ones())), 16)]


def bad_votes_anywhere(server):
    body, path = ones(), f"{Question(server).create().path}/votes"
    return [
        (lambda line: line.call("POST", f"/api/questions/{new_slug()}/votes", body), 15),
        (cycling(("POST", path, ACCENTS)), 1),
    ]


def bad_bodies_from_a_key(server):
    question = Question(server).create()
    key = {"authorization": question.key().headers["authorization"]}
    votes = [
        ones(3_000_000),
        ones(7_900_000),
        repeated(b'{"ranking":[', b"[]", 5_000_000),
        repeated(b'{"ranking":[', b'{"a":1}', 490_000),
        repeated(b'{"ranking":[', b'["a"]', 490_000),
        repeated(b'{"ranking":[', b'"a name of 12"', 990_000),
    ]
    requests = [("POST", f"{question.path}/votes", body, key) for body in votes]
    batch = repeated(b'{"votes":[', b'{"ranking":["a"]}', 330_000)
    return [(cycling(*requests, ("POST", f"{question.path}/votes/batch", batch, key)), 16)]


def write_in_votes(paths, votes=666):
    """Each vote is a new visitor's, with three new names."""
    bodies = ({"ranking": [f"name {vote} {letter}" for letter in "abc"]} for vote in range(votes))
    return [("POST", f"{path}/votes", body) for path, body in zip(itertools.cycle(paths), bodies)]


def write_in(server, paths):
    assert {answer.status for answer in send_all(server, write_in_votes(paths))} == {201}


def every_view(question):
    methods = methods_of(question.server)
    views = [f"{view}?method={method}" for view in ("ranking", "confidence") for method in methods]
    paths = [f"{question.path}/{view}" for view in (*views, "groups", "groups?k=10", "next-ballot")]
    return [("GET", path) for path in (f"/questions/{question.slug}", *paths)]


def write_ins(server, **settings):
    question = Question(server).create(write_ins="open", **settings)
    write_in(server, [question.path])
    vote = ("POST", f"{question.path}/votes", {"ranking": ["name 0 a", "name 1 a"]})
    return [(cycling(vote, *every_view(question)), 8)]


def long_votes(server):
    """The longest that a visitor may send, and misspelt ones, on the longest list, while it is analysed."""
    names = item_names(2_000)
    question, chance = Question(server).create(items=names), random.Random(0)
    path = f"{question.path}/votes"
    return [
        (lambda line: line.call("POST", path, {"ranking": chance.sample(names, 100)}), 16),
        (cycling(("POST", path, {"ranking": ["no such item " * 8]})), 16),
        (cycling(*every_view(question)), 8),
    ]


def write_ins_at_once(server):
    """Sent while the bystander is timed, on a connection for each."""
    requests = iter(write_in_votes([Question(server).create(write_ins="open").path]))
    return [(lambda line: line.call(*next(requests, ("GET", "/healthz"))), 666, 0.5)]


def topic_views(topic, paths):
    views = [f"/topics/{topic.slug}{view}" for view in ("", "/items/0", "/face-off", "/scatter")]
    return [("GET", path) for path in (*views, "/", f"{paths[0]}/related")]


def new_topic(server, questions, items, **settings):
    topic = Topic(server, item_names(items), settings, **{f"q{number}": {} for number in range(questions)})
    return topic, [f"/api/questions/{topic.slug}-q{number}" for number in range(questions)]


def write_ins_under_review(server):
    topic, paths = new_topic(server, 20, 2, write_ins="review")
    write_in(server, paths)
    votes = [("POST", f"{path}/votes", {"ranking": item_names(2)}) for path in paths]
    return [(cycling(*topic_views(topic, paths)), 4), (cycling(*votes), 1)]


def fill_topic(server, questions, votes=400):
    topic, paths = new_topic(server, questions, 500)
    batch = {"votes": [{"ranking": one} for one in generate_rankings(500, votes, 0, shortest=10, longest=10)]}
    answers = send_all(server, [("POST", f"{path}/votes/batch", batch, AS_ADMIN) for path in paths], 1)
    assert {answer.status for answer in answers} == {201}
    return topic, paths


def large_topic(server, questions):
    return [(cycling(*topic_views(*fill_topic(server, questions))), 4)]


def analyses_across_a_topic(server):
    _, paths = fill_topic(server, 20)
    views = ("confidence", "groups", "ranking?method=kemeny", "pairs", "next-ballot")
    return [(cycling(*(("GET", f"{path}/{view}") for view in views for path in paths)), 32)]


def many_subsets(server, votes=100_000, regions=150):
    """Every view of every published segment, and of some that do not exist, while votes arrive."""
    with tagged_file(votes, 0, regions) as file:
        path = add_tagged(server, file).path
    views = ("ranking", "pairs", "confidence", "trend", "ranking.csv", "groups")
    reads = [
        ("GET", f"{path}/{view}?tag=region:r{region}") for region in range(regions + 20) for view in views
    ]
    return [(cycling(*reads), 32), (cycling(("POST", f"{path}/votes", {"ranking": item_names(3)})), 1, 0.01)]


def hall_votes(server, voters=1_000):
    path, chance = f"{Question(server).create(items=item_names(50)).path}/votes", random.Random(0)
    return [("POST", path, {"ranking": chance.sample(item_names(50), 50)}) for _ in range(voters)]


FLOODS = {
    "bad-votes": bad_votes,
    "bad-votes-anywhere": bad_votes_anywhere,
    "bad-bodies-from-a-key": bad_bodies_from_a_key,
    "long-votes": long_votes,
    "write-ins": write_ins,
    "write-ins-at-once": write_ins_at_once,
    "write-ins-unranked-last": partial(write_ins, unranked="last"),
    "write-ins-under-review": write_ins_under_review,
    "topic-44": partial(large_topic, questions=44),
    "topic-200": partial(large_topic, questions=200),
    "analyses-across-a-topic": analyses_across_a_topic,
    "many-subsets": many_subsets,
    "hall": None,
}
"""Each sets a server up, and gives the calls to repeat, each with its number of connections and any pause."""


def run(server, flood, seconds):
    """The bystander's answers, and the flood's."""
    bystander = Bystander(server)
    bystander.visit()  # so that loading compiled code is not counted
    resource.prlimit(server.process.pid, resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    calls = flood(server) if flood else []
    with ExitStack() as loads:
        floods = [loads.enter_context(repeating(server, *call)) for call in calls]
        with repeating(server, bystander.step, pause=0.01) as answers:
            if flood:
                time.sleep(seconds)
            else:
                floods.append(send_all(server, hall_votes(server), connections=500))
        flooded = [answer for some in floods for answer in list(some)]
        megabytes = peak_megabytes(server) if server.process.poll() is None else None
        server.kill()
    return answers, flooded, megabytes


def tally(answers):
    return ", ".join(
        f"{n:,} × {status}" for status, n in Counter(one.status for one in answers).most_common()
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(FLOODS)}")
    parser.add_argument("--seconds", type=float, default=10, help="of each flood; default: %(default)s")
    parser.add_argument("--database", help="only this one, as the table names it")
    parser.add_argument("--checkout", type=Path, default=Path(__file__).parents[1], help="whose server runs")
    given = parser.parse_args()
    program = ("env", f"PYTHONPATH={given.checkout.resolve()}/app", COMMANDS / "hammerrank")
    columns = ["Database", "Flood", "Its answers", "The bystander's", "Their slowest, s", "Peak MB"]
    print_line(columns)
    print_line(["---"] * len(columns))
    for database, new_database in databases():
        for name in (given.names or FLOODS) if given.database in (None, database) else ():
            server = Server(new_database(), program=program).__enter__()  # its log may hold tracebacks
            try:
                answers, flooded, megabytes = run(server, FLOODS[name], given.seconds)
            finally:
                server.kill()
            slowest = f"{max(answer.seconds for answer in answers):.2f}"
            peak = "died" if megabytes is None else f"{megabytes:,.0f}"
            print_line([database, name, tally(flooded), tally(answers), slowest, peak])


if __name__ == "__main__":
    main()
