"""What pages hold and cost, seen without a browser."""

import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from bs4 import BeautifulSoup

from hammerrank.service.results.views import GATHERING_SECONDS
from hammerrank.web.home import PAGE_SIZE
from tests.site.browsing import new_topic
from tests.support.question import Question, ok, refused
from tests.support.server import Server
from tests.support.waiting import wait_for

SERVER_WHOSE_INTERVALS_NEVER_COME = """
import sys, time
from hammerrank.cli.main import main
from hammerrank.service.results import stored_source

stored_source.kept_resampler = lambda source: time.sleep(300) if source.question.slug == "slow" else 1 / 0
sys.exit(main())
"""


def read(client, address, status=200):
    response = client.get(address)
    assert (response.status_code, response.headers["content-type"]) == (status, "text/html; charset=utf-8")
    return BeautifulSoup(response.text, "html.parser")


def texts(page, selector):
    return [element.get_text(strip=True) for element in page.select(selector)]


def computed(site, view):
    return site.metric("hammerrank_computations_total", view=view)


def test_the_demo_lists_each_purpose_and_has_intervals_groups_and_opposed_questions(site):
    visitor = site.client()
    assert len([title for title in texts(read(visitor, "/"), ".headline") if "generated" in title]) == 4
    assert len(read(visitor, "/questions/readable/parts/groups").select(".group-card")) == 2
    assert len(texts(read(visitor, "/questions/readable/parts/related"), "h3")) == 2
    intervals = [row["rank_interval"] for row in Question(site, "readable").get("confidence")["ranking"]]
    drawn = texts(read(visitor, "/questions/readable"), "td.range")
    assert drawn == [str(best) if best == worst else f"{best}–{worst}" for best, worst in intervals]


def test_the_front_page_pages_through_what_is_listed_and_nothing_else(tmp_path):
    with Server(f"sqlite:///{tmp_path}/site.db", public_url="https://vote.example") as server:
        assert "Nothing is listed yet" in read(server.admin, "/").text
        slugs = [f"q{number:03}" for number in range(PAGE_SIZE + 1)]
        for slug in slugs:
            Question(server, slug).create(listed=True)
        Question(server, "private").create()
        ok(server.admin.put("/api/topics/z", json={"listed": True}), 201)
        first = read(server.admin, "/")
        second = read(server.admin, "/" + first.find("a", string="More")["href"])
        assert texts(first, ".headline") + texts(second, ".headline") == [*slugs[:-1], "z", slugs[-1]]
        assert "https://vote.example/topics/z/vote" in server.client().get("/topics/z/qr.svg").text


@pytest.mark.parametrize("fields", [{"items": [], "questions": 0}, {"items": []}, {"items": ["A"]}, {}])
def test_every_page_of_a_topic_with_nothing_in_it_is_drawn(site, fields):
    topic = new_topic(site, **fields)
    for view in ("", "/vote", "/face-off", "/scatter", *["/items/0"] * (fields.get("items") != [])):
        assert read(site.admin, f"/topics/{topic}{view}").h1
    for tab in ("", "/settings", "/items", "/invites", "/keys"):
        assert read(site.admin, f"/admin/topics/{topic}{tab}").h1
    if fields.get("questions") != 0:
        for view in ("", "/room", "/parts/pairs", "/parts/groups", "/parts/related"):
            assert read(site.admin, f"/questions/{topic}-1{view}").p
        assert "No judges to list" in read(site.admin, f"/admin/questions/{topic}-1/parts/judges").text


@pytest.mark.parametrize("method", ["ranked-pairs", "rough", "kemeny", "schulze", "bradley-terry"])
def test_the_standings_follow_the_questions_method_and_list_what_has_no_rank(site, ask, method):
    question = ask(method=method, min_votes=2)
    question.cast_all(["B>A", "B>A", "C>A"])
    page = read(site.client(), f"/questions/{question.slug}")
    assert texts(page, ".standings tbody th") == ["B", "A"]
    assert texts(page, ".unranked") == ["Too few votes to rank:C", "Not compared yet:D"]


def test_hidden_results_are_on_no_page_even_after_the_admin_has_had_them_drawn(site):
    topic = new_topic(site, settings={"results": "admin", "min_votes": 0})
    question, visitor = Question(site, f"{topic}-1"), site.client()
    question.cast("D>C>B>A", weight=98_765)
    path = f"/questions/{question.slug}"
    for view in (
        "parts/places",
        "parts/voters",
        "parts/pairs",
        "parts/groups",
        "parts/related",
        "parts/why?a=A&b=B",
        "chart.svg",
        "chart.png",
        "report.html",
    ):
        assert site.admin.get(f"{path}/{view}").status_code == 200
        read(visitor, f"{path}/{view}", 403)
    for address in (path, f"/topics/{topic}", f"/topics/{topic}/face-off"):
        assert "98,765" in read(site.admin, address).text
        assert "98,765" not in read(visitor, address).text
    assert '"votes": null' in read(visitor, f"{path}/vote").select_one("#voting")["data-setup"]
    for view in ("embed", "room"):
        assert not read(site.admin, f"{path}/{view}").select(".standings")


def test_a_small_group_that_the_admin_was_shown_is_not_shown_to_a_visitor(site, ask):
    question = ask()
    question.cast_all(["A>B>C>D"] * 3)
    address = f"/questions/{question.slug}/parts/groups"
    assert read(site.admin, address).select(".map")
    assert not read(site.client(), address).select(".map")


def test_many_watchers_cost_one_ranking_and_one_rendering(site, ask):
    question, watcher = ask(), site.client()
    question.cast("A>B")
    views = ("ranked_standings", "page-standings", "page-pairs")
    before = [computed(site, view) for view in views]
    question.get("confidence")
    addresses = [f"/questions/{question.slug}{view}" for view in ("", "/parts/pairs")] * 20
    with ThreadPoolExecutor(10) as pool:
        assert len({response.text for response in pool.map(watcher.get, addresses)}) == 2
    assert [computed(site, view) - count for view, count in zip(views, before, strict=True)] == [1, 1, 1]


def test_a_crowd_that_votes_and_reads_shares_rankings_that_have_each_readers_vote(site, ask):
    question, visitor = ask(), site.client()

    def vote_and_read(_):
        revision = question.cast("A>B")["revision"]
        page = read(visitor, f"/questions/{question.slug}")
        return int(page.select_one("[data-revision]")["data-revision"]) >= revision

    before, started = computed(site, "ranked_standings"), time.monotonic()
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(vote_and_read, range(24)))
    turns = (time.monotonic() - started) / GATHERING_SECONDS + 1
    # Those who arrive during a computation need a second one.
    assert computed(site, "ranked_standings") - before <= 2 * turns


def test_a_part_that_lacks_a_vote_is_marked_to_be_fetched_again(site, ask):
    question, visitor = ask(), site.client()
    question.cast_all([{"ranking": ["A", "B"], "voter": f"v{number}"} for number in range(12)])
    address = f"/questions/{question.slug}/parts/places"
    before = read(visitor, address).get_text()
    question.cast("B>A", voter="late")

    def is_settled():
        part = read(visitor, address)
        is_pending = bool(part.select("[data-pending]"))
        assert is_pending == (part.get_text() == before)
        return not is_pending

    wait_for(is_settled)


def test_a_vote_on_one_question_does_not_recompute_the_other_109(site):
    topic, visitor = new_topic(site, questions=110, settings={"min_votes": 0}), site.client()
    read(visitor, f"/topics/{topic}")
    before = computed(site, "order")
    Question(site, f"{topic}-7").cast("C>A")
    assert texts(read(visitor, f"/topics/{topic}"), ".leaders li") == ["C", "A"]
    for view in ("items/0", "face-off", "scatter"):
        read(visitor, f"/topics/{topic}/{view}")
    read(visitor, f"/questions/{topic}-8/parts/related")
    assert computed(site, "order") == before + 1


def test_the_ranking_is_shown_though_its_intervals_hang_or_fail(tmp_path):
    program = [sys.executable, "-c", SERVER_WHOSE_INTERVALS_NEVER_COME]
    server = Server(f"sqlite:///{tmp_path}/site.db", program=program)
    with pytest.raises(AssertionError, match="ZeroDivisionError"), server:  # noqa: PT012
        drawn = []
        for slug in ("slow", "failing"):
            Question(server, slug).create(min_votes=0).cast("B>A")
            for view in ("", "/embed"):
                page = read(server.admin, f"/questions/{slug}{view}")
                drawn.append((texts(page, ".standings tbody th"), bool(page.select(".tally[data-pending]"))))
    assert drawn == [(["B", "A"], True)] * 4


def test_pages_load_only_our_own_files_and_only_the_embed_may_be_framed(site):
    for address in ("/", "/admin", "/nothing", "/questions/readable/vote", "/questions/readable/embed"):
        policy = site.client().get(address).headers["content-security-policy"]
        sources = {source for directive in policy.split(";") for source in directive.split()[1:]}
        assert policy.startswith("default-src 'none'")
        assert sources == {"'none'", "'self'"}
        assert ("frame-ancestors 'none'" in policy) != address.endswith("/embed")


def test_an_error_is_a_page_for_people_and_json_for_programs(site):
    visitor = site.client()
    assert read(visitor, "/questions/none", 404).h1.text == "There is nothing here"
    for address, status in [("/questions/readable/log?page=x", 422), ("/topics/languages/none", 404)]:
        page = read(visitor, address, status)
        assert not re.search(rf"{status}|Unprocessable|Not Found|page:", page.text)
        assert page.select_one("main .primary")["href"] == address.rpartition("/")[0]
    assert "since" in read(site.admin, "/admin/questions/readable/votes?since=soon", 422).text
    assert read(visitor, "/admin/questions/readable/votes", 401).h1.text == "Sign in"
    refused(visitor.get("/api/questions/none"), 404, "unknown_question")
    refused(visitor.get("/metrics"), 401, "admin_only")


def test_the_admins_long_lists_are_searched_and_paged(site, ask):
    names = [f"Item {number}" for number in range(250)]
    address = f"/admin/questions/{ask(items=names).slug}/items"
    for query, wanted in [("page=3", names[200:]), ("find=item+24&page=9", [names[24], *names[240:]])]:
        assert [
            box["value"] for box in read(site.admin, f"{address}?{query}").select(".editable input")
        ] == wanted


def test_a_tie_for_first_is_shown_as_one_and_the_heat_map_says_how_ties_count(site):
    topic, visitor = new_topic(site, questions=1, settings={"min_votes": 0}), site.client()
    Question(site, f"{topic}-1").cast("A=B>C=D")
    page = read(visitor, f"/topics/{topic}")
    assert [one["data-rank"] for one in page.select(".leaders li")] == ["=1", "=1", "=3"]
    assert "A tie for first" in page.text
    assert "Place 3 is shared with 1 more" in page.text
    page = read(visitor, f"/questions/{topic}-1")
    assert texts(page, "td.rank") == ["=1", "=1", "=3", "=3"]
    assert "counts half" in read(visitor, f"/questions/{topic}-1/parts/pairs").text


def test_the_organiser_is_told_when_links_open_only_on_this_computer(site, ask):
    question = ask()
    for tab in ("", "/invites"):
        path = f"/admin/questions/{question.slug}{tab}"
        assert "only on this computer" in site.admin.get(path).text
        assert "only on this computer" not in site.admin.get(path, headers={"host": "127.example.org"}).text


def test_an_invited_judge_goes_by_their_label_for_whoever_may_see_the_invite(site):
    topic = new_topic(site)
    question = Question(site, f"{topic}-1")
    for owner, label in (
        (f"topics/{topic}", "Of the topic"),
        (f"questions/{question.slug}", "Of the question"),
    ):
        (invite,) = ok(site.admin.post(f"/api/admin/{owner}/invites", json={"labels": [label]}), 201)[
            "invites"
        ]
        question.cast(["A", "B"], by=site.client(voter_token=invite["token"]))
    organiser = site.client(ok(site.admin.post(f"{question.admin_path}/organisers", json={}), 201)["token"])
    for tab in ("votes", "parts/judges"):
        texts = [by.get(f"/admin/questions/{question.slug}/{tab}").text for by in (site.admin, organiser)]
        assert [("Of the topic" in text, "Of the question" in text) for text in texts] == [
            (True, True),
            (False, True),
        ]
