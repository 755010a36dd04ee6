"""One visitor cannot stall the rest: short forms of `benchmarks/floods.py`.

They go by the order in which answers come, by work counted and by memory, not by the clock.
"""

import json
from contextlib import ExitStack, closing

import pytest

from benchmarks import floods
from benchmarks.generated import generate_rankings, item_names
from tests.faults.load import AS_ADMIN, Line, statuses
from tests.faults.pressure import cost_to, cpu_seconds
from tests.support.databases import on_sqlite
from tests.support.question import Question, new_slug
from tests.support.server import Server
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def plain(new_database):
    """With the default limits, and a cache that twelve questions' matrices of 500 items would not fit."""
    with Server(new_database(), cache_bytes=40_000_000) as server:
        server.bystander = floods.Bystander(server)
        server.bystander.visit()
        yield server
        server.verify()


def call(server, *request):
    with closing(Line(server)) as line:
        return line.call(*request)


def computations(server, view):
    return server.metric("hammerrank_computations_total", view=view)


@on_sqlite
def test_a_long_bad_vote_costs_about_what_a_good_one_of_its_length_does(plain):
    path = f"{Question(plain).create().path}/votes"
    costs = {}
    for status, body in ((201, b'{"ranking": ["A"]}'.ljust(126_000)), (422, floods.ones())):
        with cost_to(plain) as costs[status]:
            assert statuses(floods.send_all(plain, [("POST", path, body, AS_ADMIN)] * 20, 1)) == {status}
    assert costs[422].cpu_seconds < 5 * costs[201].cpu_seconds + 0.1


@on_sqlite
def test_a_long_run_of_accents_is_refused_before_it_is_normalised(plain):
    with cost_to(plain) as cost:
        answer = call(plain, "POST", f"{Question(plain).create().path}/votes", floods.ACCENTS)
    assert (json.loads(answer.body)["code"], cost.cpu_seconds < 0.5) == ("name_too_long", True)


@on_sqlite
def test_long_bad_bodies_from_a_key_take_little_memory(plain):
    question = Question(plain).create()
    key = {"authorization": question.key().headers["authorization"]}
    bodies = [floods.ones(100_000), floods.repeated(b'{"ranking":[', b"[]", 1_100_000, b"], 1}")] * 4
    with cost_to(plain) as cost:
        answers = floods.send_all(plain, [("POST", f"{question.path}/votes", body, key) for body in bodies])
    assert cost.megabytes < 40
    assert statuses(answers) == {413, 422}


@on_sqlite
def test_refusals_are_charged_and_lock_out_no_invited_voter_and_no_other_question(new_database):
    with Server(new_database(), rate_limit="60000/hour") as server:
        election = Question(server).create(items=item_names(100), voting="invite")
        poll, invited = Question(server).create(), election.invite()
        uninvited = ("POST", f"{election.path}/votes", {"ranking": item_names(100)})
        assert statuses(floods.send_all(server, [uninvited] * 90, 1)) == {403, 429}
        election.cast(item_names(100), invited)
        poll.cast("A>B", server.client())

        body = b'{"ranking": [1]}'.ljust(100_000)
        scattered = [("POST", f"/api/questions/{new_slug()}/votes", body) for _ in range(5)]
        assert floods.send_all(server, scattered, 1)[-1].status == 429
        poll.cast("A>B", server.client())


def test_a_hall_of_a_thousand_ranks_fifty_items_each(plain):
    assert statuses(floods.send_all(plain, floods.hall_votes(plain), 20)) == {201}


@on_sqlite
def test_write_ins_that_each_have_one_vote_take_little_memory_in_any_view(plain):
    question = Question(plain).create(write_ins="open")
    question.cast_all([body for _, _, body in floods.write_in_votes([""])])
    paths = [f"{question.path}/{view}" for view in ("ranking?method=kemeny", "groups", "next-ballot")]
    with cost_to(plain) as cost:
        for path in (*paths, f"/questions/{question.slug}", f"{question.path}/confidence"):
            assert call(plain, "GET", path).status == 200
    assert cost.megabytes < 150


@on_sqlite
def test_a_vote_passes_a_crowd_of_write_ins_on_another_question(plain):
    question = Question(plain).create(items=item_names(1_200), write_ins="open")
    with ExitStack() as stack:
        lines = [stack.enter_context(closing(Line(plain))) for _ in range(250)]
        for line, (method, path, body) in zip(lines, floods.write_in_votes([question.path]), strict=False):
            line.request(method, path, json.dumps(body).encode(), {"content-type": "application/json"})
        assert call(plain, *plain.bystander.steps[0]).status == 201
        assert question.total() < 250
        assert {line.getresponse().status for line in lines} == {201}
    assert question.total() == 250


@on_sqlite
def test_write_ins_under_review_size_no_matrix(plain):
    topic, paths = floods.new_topic(plain, 20, 2, write_ins="review")
    votes = [body for _, _, body in floods.write_in_votes([""])]
    with cost_to(plain) as cost:
        for start, path in enumerate(paths):
            batch = {"votes": votes[start :: len(paths)]}
            assert call(plain, "POST", f"{path}/votes/batch", batch, AS_ADMIN).status == 201
        assert statuses(floods.send_all(plain, floods.topic_views(topic, paths), 1)) == {200}
    assert cost.megabytes < 30


@on_sqlite
def test_a_topic_whose_counts_do_not_fit_the_cache_is_ranked_once(plain):
    topic, paths = floods.fill_topic(plain, 12, votes=100)
    before = computations(plain, "order")
    assert statuses(floods.send_all(plain, floods.topic_views(topic, paths) * 2, 4)) == {200}
    assert computations(plain, "order") - before == 12


@pytest.fixture(scope="module")
def costly(plain):
    """Its intervals take seconds."""
    question = Question(plain).create(items=item_names(300))
    question.cast_all([{"ranking": one} for one in generate_rankings(300, 600, 0, shortest=15, noise=9)])
    return question


def begin_reading(server, path):
    """Returns the connection once the server is at work on it."""
    line, before = Line(server), cpu_seconds(server.process.pid)
    line.request("GET", path)
    wait_for(lambda: cpu_seconds(server.process.pid) > before + 0.15)
    return line


@on_sqlite
def test_another_question_is_answered_in_every_method_before_a_long_analysis_ends(plain, costly):
    before = computations(plain, "confidence")
    with closing(begin_reading(plain, f"{costly.path}/confidence?method=kemeny")):
        assert statuses(floods.send_all(plain, plain.bystander.steps[:-1], 1)) == {200, 201}
        assert computations(plain, "confidence") == before


@on_sqlite
def test_an_analysis_ends_when_its_reader_has_gone(plain, costly):
    before = computations(plain, "confidence")
    begin_reading(plain, f"{costly.path}/confidence?method=schulze").close()
    costly.get("confidence", method="rough")  # which comes after it in the same queue
    assert computations(plain, "confidence") == before + 1
