"""A question's report and its chart as PNG."""

import sys

import pytest

from tests.support.databases import on_sqlite
from tests.support.question import Question, ok
from tests.support.server import Server
from tests.support.surveys import Report, survey

SERVER_WHOSE_SECOND_INTERVALS_NEVER_COME = """
import sys, time
from hammerrank.cli.main import main
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.service.results import reports, stored_source

reports.REPORT_SECONDS = 2
real = stored_source.kept_resampler

def endless(source):
    while source.question.weight > 20:
        time.sleep(0.01)
        checkpoint()
    return real(source)

stored_source.kept_resampler = endless
sys.exit(main())
"""


def fetch(question, client=None, view="report.html", **parameters):
    return (client or question.admin).get(f"/questions/{question.slug}/{view}", params=parameters)


def report(question, client=None, **parameters):
    response = fetch(question, client, **parameters)
    assert response.status_code == 200, response.text
    return Report(response.text)


@pytest.fixture(scope="module")
def surveyed(new_question):
    question = new_question(title="Best?", published_tag="region")
    ok(question.upload(survey(), filename="staff.jsonl", tags="region,team"), 201)
    return question


def test_an_organisers_report_has_every_part_and_no_small_segment(surveyed):
    page = report(surveyed)
    assert page.texts("h2") == [
        *["The ranking", "First choices and places", "By region", "By team", "Over time", "Head to head"],
        *["Where the votes came from", "The log", "The method"],
    ]
    assert page.texts(".verdict") == [surveyed.get("verdict")["sentence"]]
    assert page.texts(".standings tbody th") == [row["item"] for row in surveyed.get("ranking")["ranking"]]
    assert "It covers the 83 votes cast so far. Made on " in page.words
    assert "staff.jsonl" in page.words
    assert len(page.select(".interval")) == 4
    assert not page.select(".notice")
    assert "Island" not in page.words
    assert "voter-" not in page.words
    assert report(surveyed, by="team").texts(".by-tag h2") == ["By team"]


@on_sqlite
def test_a_visitors_report_has_only_the_published_tag_and_no_files_name(server, surveyed):
    report(surveyed)
    visitor = server.client()
    page = report(surveyed, visitor)
    assert page.texts(".by-tag h2") == ["By region"]
    assert "added 83 votes" in page.words
    assert "staff.jsonl" not in page.words
    for view in ("report.html", "chart.png"):
        for parameters in ({"tag": "team:x"}, {"tag": "region:Island"}, {"since": "2026-02-01"}):
            assert fetch(surveyed, visitor, view, **parameters).status_code == 403
    assert fetch(surveyed, visitor, by="team").status_code == 403


@on_sqlite
def test_a_narrowed_report_and_chart_say_which_votes_they_cover(surveyed):
    page = report(surveyed, tag="region:South", until="2026-02-28")
    assert "27 votes cast so far that match region: South, up to 2026-02-28 (UTC)." in page.words
    assert page.texts(".standings tbody th") == list("DCBA")
    assert page.texts(".by-tag h2") == ["By team"]
    assert (
        "Only the votes that match region: South"
        in fetch(surveyed, view="chart.svg", tag="region:South").text
    )
    small = fetch(surveyed, tag="region:Island")
    assert (small.status_code, "needs 10 voters or more" in small.text) == (422, True)


@on_sqlite
def test_a_group_that_the_organiser_sees_is_left_out_if_it_is_small(new_question):
    question = new_question()
    question.cast_all(["A>B>C>D>E>F>G"] * 60 + ["G>F>E>D>C>B>A"] * 8)
    assert [group["voters"] for group in question.get("groups")["groups"]] == [60, 8]
    assert not report(question).select(".group-card")


def test_a_closed_election_is_a_count_and_a_secret_one_has_no_report_until_then(new_question):
    question = new_question(items=list("AB"), voting="invite", secret=True)
    for ranking in ("A>B", "A>B", "B>A"):
        question.cast(ranking, question.invite())
    assert [fetch(question, view=view).status_code for view in ("report.html", "chart.png")] == [403, 403]
    question.change(closed=True)
    page = report(question)
    assert page.texts(".verdict") == ["A wins, beating every other candidate head to head."]
    assert "3 votes cast before voting closed" in page.words
    assert not page.select(".interval, .notice")


@on_sqlite
def test_a_report_follows_votes_and_undoing_and_says_why_shares_have_no_intervals(new_question):
    question = new_question()
    assert "Nothing is ranked." in report(question).words
    imported = ok(question.upload(",A,B\nA,,0.7\nB,0.3,\n"), 201)
    (notice,) = report(question).texts(".notice")
    assert notice.startswith("This report lacks the intervals. These results were given as shares")
    question.undo(imported["id"])
    question.cast("B>A")
    page = report(question)
    assert (page.texts(".standings tbody th"), page.texts(".notice")) == (["B", "A"], [])


def test_earlier_intervals_are_left_out_of_a_report_and_labelled_on_a_chart(tmp_path):
    program = [sys.executable, "-c", SERVER_WHOSE_SECOND_INTERVALS_NEVER_COME]
    with Server(f"sqlite:///{tmp_path}/slow.db", program=program) as server:
        question = Question(server).create()
        question.cast_all(["A>B"] * 20)
        question.get("confidence")
        question.cast("A>B")
        page = report(question)
        assert page.texts(".notice")[0].startswith("This report lacks the intervals. The server was too busy")
        assert (page.texts(".verdict"), page.select(".interval")) == (["A comes first."], [])
        assert "with the intervals of 20 votes" in fetch(question, view="chart.svg").text
        server.kill()


@on_sqlite
def test_a_links_preview_is_the_chart_only_where_results_are_public(new_question):
    for results, previews in (("public", 1), ("admin", 0)):
        question = new_question(results=results)
        page = Report(question.admin.get(f"/questions/{question.slug}").text)
        pictures = [meta["content"] for meta in page.select("meta[property='og:image']")]
        assert pictures == [f"{question.server.url}/questions/{question.slug}/chart.png"] * previews


@on_sqlite
def test_a_png_is_drawn_once_for_each_revision(server, surveyed):
    surveyed.get("confidence")
    before = server.metric("hammerrank_computations_total", view="chart-png")
    first, second = (fetch(surveyed, view="chart.png") for _ in range(2))
    assert (first.headers["content-type"], first.content[:4]) == ("image/png", b"\x89PNG")
    assert second.content == first.content
    assert server.metric("hammerrank_computations_total", view="chart-png") == before + 1
