"""A topic's pages, when a link has outlived its subject or the votes cannot say what is asked."""

import io

import numpy as np
from bs4 import BeautifulSoup
from PIL import Image

from hammerrank.web.addresses import item_path
from tests.support.question import Question, Topic, ok


def main_of(client, address, status=200):
    response = client.get(address)
    assert response.status_code == status
    return BeautifulSoup(response.text, "html.parser").main


def two_questions(server, items="ABCD", **settings):
    return Topic(server, items, {"min_votes": 0, **settings}, one={}, two={})


def test_an_items_address_has_its_name_and_earlier_ones_still_answer(server):
    names = ["Common Lisp", "C++", "C#", "हिन्दी", "../?", "42"]
    topic, visitor = two_questions(server, names), server.client()
    path = f"/topics/{topic.slug}"
    links = [link["href"] for link in main_of(visitor, path).select("#items a")]
    assert links == [item_path(topic.slug, *item) for item in enumerate(names)]
    assert [link.rpartition("/")[2] for link in links[:3]] == ["0-common-lisp", "1-c++", "2-c%23"]
    assert [main_of(visitor, link).h1.text for link in links] == names
    topic.change_item(0, name="Scheme")
    for address in (links[0], f"{path}/items/0"):
        assert main_of(visitor, address).h1.text == "Scheme"
        assert f'{path}/items/0-scheme">' in visitor.get(address).text


def test_a_link_to_what_has_gone_keeps_the_visitor_in_the_topic(server):
    topic, visitor = two_questions(server), server.client()
    path = f"/topics/{topic.slug}"
    topic.change_item(0, status="hidden")
    topic.change_item(1, name="Bee")
    topic.change_item(3, merge_into=2)
    for item in ("0-a", "99", "9" * 30, "oak"):
        page = main_of(visitor, f"{path}/items/{item}", 404)
        assert [link.text for link in page.select("#items a")] == ["Bee", "C"]
    merged = main_of(visitor, f"{path}/items/3-d")
    assert (merged.h1.text, "merged into this one" in merged.text) == ("C", True)
    for query, heading, is_told in [("a=D&b=B", "C against Bee", False), ("a=A&b=C", "C against Bee", True)]:
        page = main_of(visitor, f"{path}/face-off?{query}")
        assert (page.h1.text, "not in the topic now" in page.text) == (heading, is_told)
    assert "has been deleted" not in main_of(visitor, f"{path}/scatter?x={topic.two.slug}").text
    topic.two.change(results="admin")
    for slug in (topic.two.slug, "Never was"):
        assert "has been deleted" in main_of(visitor, f"{path}/scatter?x={slug}").text


def test_an_item_that_a_closed_question_keeps_has_a_page_while_its_results_are_shown(server):
    topic, visitor = two_questions(server), server.client()
    topic.one.cast("A>B>C")
    topic.change(settings={"closed": True})
    topic.two.change(results="admin")
    topic.change_item(0, status="hidden", name="Renamed out of sight")
    link = main_of(visitor, f"/questions/{topic.one.slug}").select_one(".standings a")["href"]
    page = main_of(visitor, link)
    assert (page.h1.text, page.select_one(".place").text) == ("A", "1 of 3")
    assert "not on this topic’s list now" in page.text
    topic.one.change(results="admin")
    main_of(visitor, link, 404)


def test_places_likenesses_and_correlations_stay_within_sets_that_met(server):
    topic = two_questions(server, "ABCDE")
    topic.one.cast_all(["A>B>C", "D>E"])
    topic.two.cast("D>E>C>B>A")
    profile = ok(server.admin.get(f"{topic.path}/items/4"))
    places = {one["question"]: (one["rank"], one["of"], one["never_met"]) for one in profile["placings"]}
    assert places == {topic.one.slug: (2, 2, 2), topic.two.slug: (2, 5, 0)}
    likenesses = {one["item"]: one["likeness"] for one in profile["most_similar"] + profile["least_similar"]}
    assert likenesses == {"A": 0.25, "B": 0.5, "C": 0.75, "D": 0.375}
    query = f"scatter?x={topic.one.slug}&y={topic.two.slug}"
    scatter = ok(server.admin.get(f"{topic.path}/{query}"))
    assert [(point["item"], point["x"]) for point in scatter["points"]] == [("A", 1), ("B", 2), ("C", 3)]
    assert (scatter["correlation"], scatter["never_met"]) == (-1, 2)
    assert "2 items cannot be placed" in main_of(server.admin, f"/topics/{topic.slug}/{query}").text


def test_pair_counts_have_no_voters_to_group_but_the_battles_of_named_judges_do(server, new_question):
    counts = Question(server)
    ok(counts.upload(",A,B,C\nA,,60,70\nB,40,,55\nC,30,45,\n"), 201)
    report = counts.get("groups")
    assert (report["k"], report["map"], "no voters to group" in report["message"]) == (0, [], True)
    battles = new_question(repeat="add")
    battles.cast_all([{"ranking": list(pair), "voter": f"v{n}"} for n in range(30) for pair in ("AB", "BC")])
    assert battles.get("groups")["map"]


def test_a_ranking_shows_small_squares_of_its_pictures(server, new_question):
    question, visitor = new_question(items=list("AB"), min_votes=0), server.client()
    question.cast("A>B")
    for seed in range(2):  # a new picture is a new thumbnail
        blotches = np.random.default_rng(seed).integers(0, 256, (30, 40, 3), np.uint8)
        Image.fromarray(blotches).resize((1200, 900)).save(file := io.BytesIO(), "JPEG")
        full = visitor.get(ok(question.put_picture(0, file.getvalue()))["picture"]).content
        small = visitor.get(main_of(visitor, f"/questions/{question.slug}").img["src"])
        assert "max-age" in small.headers["cache-control"]
        assert len(small.content) < min(len(full) / 10, 3_000)
        middle = Image.open(io.BytesIO(full)).crop((100, 0, 700, 600)).resize((64, 64))
        assert np.abs(np.asarray(Image.open(io.BytesIO(small.content)), int) - np.asarray(middle)).mean() < 30
    address = str(small.url)
    question.change_item(0, status="hidden")
    assert visitor.get(address).status_code == 404
