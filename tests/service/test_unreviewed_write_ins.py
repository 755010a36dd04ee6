"""No winner is declared while a write-in that could change the result awaits review."""

import io
import itertools
import random

import pytest

import hammerrank
from tests.support.databases import on_sqlite
from tests.support.question import Question, Topic, ok
from tests.support.surveys import Report

WAITING = "No winner yet: 1 write-in awaits review, which could change the result."


def closed_election(new_question, ballots, **settings):
    question = new_question(items=["Oak", "Elm"], voting="invite", write_ins="review", **settings)
    for ballot in ballots:
        question.cast(ballot, question.invite())
    question.change(closed=True)
    return question


def test_the_page_the_report_the_chart_and_the_ballots_wait_for_the_review(server, new_question):
    question = closed_election(new_question, ["Ash>Oak>Elm"] * 7 + ["Oak>Elm"] * 2, publish_ballots=True)
    visitor, path = server.client(), f"/questions/{question.slug}"
    verdict = question.get("verdict", visitor)
    assert question.get("ranking", visitor)["turnout"] == {"invited": 9, "voted": 9, "ballots": 9}
    assert (verdict["kind"], verdict["items"], verdict["sentence"]) == ("under_review", [], WAITING)
    for address in (path, f"{path}/report.html", f"{path}/room"):
        page = Report(visitor.get(address).text)
        assert (page.texts(".verdict"), page.select("tr.first")) == ([WAITING], [])
        assert page.texts(".turnout") == ["Invited: 9. Voted: 9. Ballots counted: 9."]
        assert "Ash" not in page.words
    assert "No winner yet" in visitor.get(f"{path}/chart.svg").text
    ballots = visitor.get(f"{question.path}/ballots").content
    assert b"Ash" not in ballots
    assert hammerrank.rank(io.BytesIO(ballots)).verdict["sentence"] == WAITING

    question.change_item(2, status="shown")
    assert question.get("verdict", visitor)["sentence"].startswith("Ash wins")


@on_sqlite
@pytest.mark.parametrize(
    ("ballots", "kind"),
    [
        (["Oak>Elm"] * 8 + ["Ash>Elm>Oak"], "wins"),
        (["Oak>Ash>Elm"] * 2 + ["Elm>Oak"], "wins"),
        (["Oak>Elm"] * 3 + ["Elm>Oak"] * 2 + ["Ash>Oak"] * 2, "under_review"),  # if Ash is Elm's nickname
        (["Ash"] * 3, "under_review"),
    ],
)
def test_a_write_in_that_cannot_change_the_winner_holds_nothing_up(new_question, ballots, kind):
    assert closed_election(new_question, ballots).get("verdict")["kind"] == kind


@on_sqlite
@pytest.mark.parametrize(("method", "unranked"), [("ranked-pairs", "last"), ("schulze", "ignore")])
def test_a_winner_that_is_declared_survives_every_decision(server, method, unranked):
    chance, declared = random.Random(0), 0
    for _ in range(12):
        question = Question(server).create(
            items=["a", "b"],
            voting="invite",
            secret=False,
            write_ins="review",
            method=method,
            unranked=unranked,
        )
        names = [chance.sample("abxy", chance.randint(1, 4)) for _ in range(4)]
        votes = [*names, *[["a", "x", "y", "b"]] * chance.randint(1, 12)]
        question.cast_all([{"ranking": one} for one in votes])
        question.change(closed=True)
        if (verdict := question.get("verdict"))["kind"] == "under_review":
            continue
        declared += 1
        for decisions in itertools.product(
            [{"merge_into": 0}, {"merge_into": 1}, {"status": "shown"}], repeat=2
        ):
            for item, decision in enumerate(decisions, 2):
                question.change_item(item, **decision)
            assert question.get("verdict")["items"] == verdict["items"]
            for item in (2, 3):
                ok(question.admin.patch(f"{question.path}/items/{item}", json={"merge_into": None}))
                question.change_item(item, status="hidden")
    assert 0 < declared < 12


def test_a_topics_page_waits_for_the_review_too(server):
    topic = Topic(server, ["Oak", "Elm"], {"voting": "invite", "write_ins": "review"}, chair={})
    for ballot in ["Ash>Oak"] * 5 + ["Oak>Elm"] * 2:
        topic.chair.cast(ballot, topic.chair.invite())
    topic.chair.change(closed=True)
    page = Report(server.client().get(f"/topics/{topic.slug}").text)
    assert (WAITING in page.words, page.select(".leaders")) == (True, [])
