"""Methods, confidence, explanations, groups and ballots, as HTTP gives them."""

import asyncio
import sys
import threading
from collections import Counter
from functools import partial

import pytest

from hammerrank.errors import RateLimited
from hammerrank.service.runtime.pool import Pool
from tests.support.databases import on_sqlite
from tests.support.question import Question, Topic, ok
from tests.support.server import Server
from tests.support.waiting import wait_for

METHODS = ["ranked-pairs", "rough", "kemeny", "schulze", "schulze-margins", "bradley-terry"]


@on_sqlite
def test_every_method_works_as_a_setting_and_as_a_parameter(new_question):
    question = new_question()
    question.cast_all(["A>B>C"] * 3 + ["B>A"])
    for method in METHODS:
        asked = question.get("ranking", method=method)
        question.change(method=method)
        assert (asked["method"], question.order()) == (method, "A>B>C")
        assert question.get("ranking")["ranking"] == asked["ranking"]
    assert ok(question.admin.get(f"{question.admin_path}/kendall"))["methods"] == dict.fromkeys(METHODS, 0.25)


@on_sqlite
def test_an_explanation_shows_the_chain_that_overruled_a_majority(new_question):
    question = new_question(smoothing=5)
    for order, weight in [("A>B", 9), ("B>C", 8), ("C>A", 2)]:
        question.cast(order, weight=weight)
    answer = question.get("explain", a="c", b="A")
    assert (answer["higher"], answer["reason"], [link["winner"] for link in answer["chain"]]) == (
        "A",
        "chain",
        ["A", "B"],
    )


def test_confidence_counts_voters_and_not_their_votes(new_question):
    def chance_first(voters):
        question = new_question(repeat="add")
        votes = [["A", "B"]] * 60 + [["B", "A"]] * 30
        question.cast_all([{"ranking": vote, "voter": n * voters // 90} for n, vote in enumerate(votes)])
        return question.get("confidence")["ranking"][0]["chance_first"]

    assert chance_first(6) < 0.9 < 0.97 < chance_first(90)


def test_a_voter_learns_their_own_group_and_only_the_admin_sees_members_or_small_groups(server, new_question):
    question, visitor, odd = new_question(), server.client(), server.client()
    camps = [("ABCDEF", 40), ("FEDCBA", 25), ("CFADBE", 3)]
    question.cast_all(
        [{"ranking": list(order), "voter": f"{order}{n}"} for order, size in camps for n in range(size)]
    )
    question.cast(list("FEDCBA"), visitor)
    question.cast(list("CFADBE"), odd)
    assert [group["voters"] for group in question.get("groups", k=3)["groups"]] == [40, 26, 4]
    public = question.get("groups", visitor, k=3)
    assert [group["ranking"][0]["item"] for group in public["groups"]] == ["A", "F"]
    assert "ABCDEF0" not in str(public)
    assert [question.get("groups/mine", one, k=3)["group"] for one in (visitor, odd, server.client())] == [
        2,
        None,
        None,
    ]
    assert ok(server.admin.get(f"{question.admin_path}/groups?k=3"))["members"]["ABCDEF0"] == 1


def test_a_topics_voters_fall_into_camps_across_the_questions_whose_results_show(server):
    topic, visitor = Topic(server, "ABC", fast={}, fun={}, hidden={"results": "admin"}), server.client()
    assert "Nobody has answered two" in ok(server.admin.get(f"{topic.path}/groups"))["message"]
    pairs = ["AB", "BC", "AC"]
    for question, step in ((topic.fast, 1), (topic.fun, -1), (topic.hidden, 1)):
        votes = [list(pairs[voter % 3][:: step if voter < 36 else -step]) for voter in range(60)]
        question.cast_all([{"ranking": vote, "voter": f"v{voter}"} for voter, vote in enumerate(votes)])
    topic.fast.cast("C>A>B", visitor)
    public = ok(visitor.get(f"{topic.path}/groups"))["groups"]
    assert [group["voters"] for group in public] == [36, 24]
    orders = [["".join(one["order"]) for one in group["questions"]] for group in public]
    assert orders == [["ABC", "CBA"], ["CBA", "ABC"]]
    assert topic.hidden.slug not in str(public)
    assert len(ok(server.admin.get(f"{topic.path}/groups"))["groups"][0]["questions"]) == 3


def test_analyses_of_a_question_with_no_votes_are_plain_answers(new_question):
    question = new_question()
    assert question.get("groups")["message"]
    assert question.get("confidence")["ranking"] == question.get("next-ballot")["items"] == []


@pytest.mark.parametrize("results", ["public", "admin"])
def test_a_ballot_holds_known_items_and_extends_a_returning_voters_vote(server, new_question, results):
    question, visitor = new_question(items=list("ABCDEFGH"), results=results), server.client()
    question.cast_all(["A>B>C>D>E>F>G>H"])
    ballots = [question.get("next-ballot", visitor, size=3, known=list("abcde")) for _ in range(12)]
    assert all(
        len(set(ballot["items"]) & set("ABCDE")) == 3 and ballot["current"] is None for ballot in ballots
    )
    assert len({tuple(ballot["items"]) for ballot in ballots}) > 3
    question.cast("H>A=B", visitor)
    extended = question.get("next-ballot", visitor, size=2, focus="top")
    assert (extended["current"], len(set(extended["items"]) - set("HAB")), len(extended["items"])) == (
        ["H", ["A", "B"]],
        2,
        5,
    )


@on_sqlite
def test_judges_who_may_not_see_the_results_still_share_their_looks_evenly(server, new_question):
    question, judge = new_question(items=[f"entry {n}" for n in range(40)], results="admin"), server.client()
    looks = Counter(item for _ in range(30) for item in question.get("next-ballot", judge, size=4)["items"])
    assert (len(looks), min(looks.values()) >= 2, max(looks.values()) <= 4) == (40, True, True)


@on_sqlite
def test_ballots_say_nothing_of_hidden_results(server, new_question):
    question, before = (
        new_question(items=list("ABCD"), results="admin"),
        server.metric("hammerrank_computations_total"),
    )
    question.cast_all(["A>B>C"] * 50)
    visitor = server.client()
    # A planner would put the unseen item on every ballot.
    assert not all("D" in question.get("next-ballot", visitor, size=2)["items"] for _ in range(40))
    assert server.metric("hammerrank_computations_total") == before


SERVER_WHOSE_TAGS_WAIT_FOR_A_FILE = """
import os, sys, time
from hammerrank.cli.main import main
from hammerrank.service.results.stored_source import StoredSource
from hammerrank.errors import InvalidInput
from hammerrank.service.results import views
views.STALE_AFTER_SECONDS = 0.05
real = StoredSource.scan
def waiting(source, *columns):
    while os.path.exists(os.environ["HOLD"]):
        time.sleep(0.01)
    if source.question.title == "Refused":
        raise InvalidInput("refused", "No.")
    return real(source, *columns)
StoredSource.scan = waiting
sys.exit(main())
"""


def test_a_slow_analysis_answers_stale_while_it_refreshes_but_not_after_a_refusal_or_the_close(
    tmp_path, monkeypatch
):
    hold = tmp_path / "hold"
    monkeypatch.setenv("HOLD", str(hold))
    program = [sys.executable, "-c", SERVER_WHOSE_TAGS_WAIT_FOR_A_FILE]
    with Server(f"sqlite:///{tmp_path}/slow.db", program=program) as server:
        question = Question(server).create(items=["A", "B"])

        def read():
            answer = server.admin.get(f"{question.admin_path}/tags").json()
            return answer.get("revision"), answer.get("stale")

        def read_as_the_hold_ends():
            hold.touch()
            threading.Timer(0.3, hold.unlink).start()
            return read()

        assert read() == (0, False)
        question.cast("A>B")
        hold.touch()
        assert read() == (0, True)
        hold.unlink()
        wait_for(lambda: read() == (1, False))
        question.change(closed=True)
        assert read_as_the_hold_ends() == (2, False)
        question.change(title="Refused")
        assert read_as_the_hold_ends() == (2, True)
        wait_for(lambda: not hold.exists() and read() == (None, None))
        assert read_as_the_hold_ends() == (None, None)
        wait_for(lambda: not hold.exists())


def test_one_address_cannot_fill_the_pool_or_go_before_the_others():
    pool, all_have_asked, done = Pool(1, 8), threading.Event(), []

    def work(owner):
        all_have_asked.wait()
        done.append(owner)

    async def scenario():
        jobs = [pool.run(owner, partial(work, owner)) for owner in ["greedy"] * 6 + ["other"]]
        outcomes = asyncio.gather(*jobs, return_exceptions=True)
        await asyncio.sleep(0)
        all_have_asked.set()
        return await outcomes

    assert sum(isinstance(outcome, RateLimited) for outcome in asyncio.run(scenario())) == 2
    assert done == ["greedy", "other", "greedy", "greedy", "greedy"]
