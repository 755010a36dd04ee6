"""Pictures, descriptions, pairs and merges, as a voter and an organiser meet them."""

from playwright.sync_api import expect

from tests.site.browsing import (
    PHONE,
    ballot,
    button,
    confirm,
    counted_votes,
    expect_done,
    expect_standings,
    new_topic,
    pick,
    submit,
)
from tests.site.controls import cards, choose_first, double_tap, freeze_time, message
from tests.support.pictures import picture
from tests.support.question import Question, Topic


def expect_picture(image, width=40):
    expect(image).to_have_js_property("naturalWidth", width)


def test_an_organiser_describes_an_item_and_a_voter_sees_that_on_the_ballot_and_the_results(visitors, ask):
    question = ask(description="Which tree?")
    page = visitors.admin(f"/admin/questions/{question.slug}/items", viewport=PHONE)
    page.get_by_role("link", name="Picture, details, merge: B").click()
    page.get_by_label("Description").fill("Tall.\nOld.")
    page.set_input_files("[type=file]", {"name": "b.png", "mimeType": "image/png", "buffer": b"no picture"})
    expect(message(page)).to_contain_text("is not a picture")
    page.set_input_files("[type=file]", {"name": "b.png", "mimeType": "image/png", "buffer": picture()})
    expect_done(page)
    page.get_by_role("textbox", name="Link").fill("https://www.example.org/b")
    button(page, "Save details").click()
    expect_done(page)

    voter = visitors.open(ballot(question), viewport=PHONE)
    for details, width in [("#pool", 40), (".standings", 64)]:
        expect(voter.locator(".lede")).to_contain_text("Which tree?")
        expect(voter.locator(f"{details} .description:visible")).to_have_text("Tall. Old.")
        expect(voter.get_by_role("link", name="example.org")).to_have_attribute(
            "href", "https://www.example.org/b"
        )
        expect_picture(voter.locator(f"{details} img"), width)
        if details == "#pool":
            pick(voter, "B", "A")
            submit(voter)
            voter.get_by_role("link", name="Go to the results").click()


def test_a_chosen_picture_stays_with_its_line_while_the_list_is_edited(visitors, site):
    page = visitors.admin("/admin/new/questions", viewport=PHONE)
    page.get_by_role("textbox", name="Title").fill("Trees")
    lines = page.locator("textarea[name=items]")
    lines.fill("Oak\nElm")
    file = {"name": "IMG_1.png", "mimeType": "image/png", "buffer": picture()}
    page.locator(".picture-tiles input").last.set_input_files(file)
    expect(page.locator(".picture-tiles canvas")).to_be_visible()
    for text in ("Ash\nOak\nElm", "Ash\nOak\nWych elm", "Ash\nWych elm", "Ash\nWych elm\nYew"):
        lines.fill(text)
    page.get_by_label("They do not know it").check()
    button(page, "Create and get the link").click()
    page.wait_for_url("**/admin/questions/*")
    items = Question(site, page.url.rpartition("/")[2].partition("?")[0]).get("items")["items"]
    assert [item["name"] for item in items if item["picture"]] == ["Wych elm"]


def test_an_organiser_merges_two_items_and_undoes_it(visitors, ask):
    question = ask()
    question.cast("D>B>A>C")
    results = visitors.open(f"/questions/{question.slug}")
    page = visitors.admin(f"/admin/questions/{question.slug}/items/3")
    page.get_by_label("Merge it into").select_option("A")
    button(page, "Merge").click()
    expect_standings(results, "ABC")
    page.get_by_role("link", name="Back to all items").click()
    button(page, "Undo merge of D").click()
    expect_standings(results, "DBAC")


def test_a_ballot_offers_as_many_items_as_its_question_says(visitors, ask):
    expect(visitors.open(ballot(ask(ballot_size=3))).locator("#pool .chip")).to_have_count(3)


def test_each_tap_on_a_pair_is_one_vote_and_no_pair_comes_twice(visitors, ask):
    question = ask(items=list("ABC"), ballot_size=2)
    page = visitors.open(ballot(question), viewport=PHONE)
    first = cards(page)
    freeze_time(page)
    double_tap(page, button(page, first[0]))
    assert counted_votes(question) == [first]
    button(page, "Undo").press("Enter")
    assert (cards(page), counted_votes(question)) == (first, [])
    choose_first(page)
    skipped = cards(page)
    page.reload()
    assert sorted(cards(page)) == sorted(skipped)
    button(page, "Can\u2019t decide").press("Enter")
    last = choose_first(page)
    expect(page.get_by_text("You have been through every pair")).to_be_visible()
    assert counted_votes(question) == [last, first]
    assert len({frozenset(pair) for pair in (first, skipped, last)}) == 3


def test_a_voter_of_pairs_is_told_of_held_votes_changed_rules_and_the_close(visitors, ask):
    visitors.expect_errors("409")
    question = ask(ballot_size=2, per_network=1)
    page = visitors.open(ballot(question), extra_http_headers={"x-forwarded-for": "203.0.113.9"})
    choose_first(page)
    expect(page.get_by_text("wait until the organiser accepts them")).to_be_hidden()
    choose_first(page)
    expect(page.get_by_text("wait until the organiser accepts them")).to_be_visible()
    question.change(closed=True)
    choose_first(page)
    expect(page.get_by_text("Voting has closed")).to_be_visible()
    question.change(closed=False)
    page.reload()
    cards(page)
    question.change(ballot_size=None, repeat="replace")
    choose_first(page)
    expect(message(page)).to_contain_text("The ballot has changed")
    assert [vote["status"] for vote in question.stored_votes()] == ["held", "counted"]


def test_pairs_in_a_topic_keep_to_the_items_that_the_voter_knows_and_take_a_write_in(visitors, site):
    topic = new_topic(site, questions=1, settings={"ballot_size": 2, "write_ins": "open"})
    page = visitors.open(f"/topics/{topic}/vote")
    for name in "BD":
        page.get_by_role("checkbox", name=name).check()
    button(page, "Continue").click()
    first = choose_first(page)
    page.get_by_label("Suggest another").fill("Yew")
    page.keyboard.press("Enter")
    second = choose_first(page)
    button(page, "Next question").click()
    expect(page.locator("#thanks")).to_contain_text("1 of 1")
    assert (sorted(first), second[0]) == (["B", "D"], "Yew")
    assert counted_votes(Question(site, f"{topic}-1")) == [second, first]


def test_hiding_an_item_in_a_closed_topic_says_where_it_stays_and_can_reach_there_too(visitors, site):
    topic = Topic(site, "ABC", {"min_votes": 0}, tall={"title": "Tall"}, old={"title": "Old"})
    for question in (topic.tall, topic.old):
        question.cast("A>B>C")
        question.change(closed=True)
    page = visitors.admin(f"/admin/topics/{topic.slug}/items")
    for verb, state, before, after in [
        ("Hide", "ranked", "A>B>C", "B>C"),
        ("Show", "hidden", "B>C", "A>B>C"),
    ]:
        button(page, f"{verb} A").press("Enter")
        expect(page.locator(".editable .notice")).to_contain_text(
            f"Still {state} in 2 closed questions: Tall, Old."
        )
        assert [topic.tall.order(), topic.old.order()] == [before] * 2
        button(page, f"{verb} there too A").press("Enter")
        confirm(page)
        expect(page.locator(".editable .notice")).to_have_count(0)
        assert [topic.tall.order(), topic.old.order()] == [after] * 2
