import pytest
from playwright.sync_api import expect

from tests.site.browsing import PHONE, ballot, button, chip, confirm, counted_votes, new_topic, pick, submit
from tests.support.question import Question, ok


def row(page, name):
    return page.locator(f'#ranking [data-name="{name}"]')


def point_in(locator, down=0.5, across=0.3):
    box = locator.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def tab_to(page, target, key="Tab"):
    expect(target).to_be_visible()
    for _ in range(60):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press(key)
    pytest.fail("The keyboard does not reach it.")


def press_on(page, target, key="Enter"):
    tab_to(page, target)
    page.keyboard.press(key)


def offered(page):
    expect(page.locator("#pool .chip").first).to_be_visible()
    return page.locator("#pool .chip").all_text_contents()


def test_a_visitor_votes_by_mouse_dragging_to_reorder_to_tie_and_to_add(ask, visitors):
    question = ask()
    page = visitors.open(ballot(question))
    pick(page, "A", "B", "C")
    drag(page, point_in(row(page, "C")), point_in(row(page, "A"), down=0.1))
    drag(page, point_in(row(page, "B")), point_in(row(page, "A")))
    drag(page, point_in(chip(page, "D")), point_in(row(page, "C"), down=0.9))
    submit(page)
    assert counted_votes(question) == [["C", "D", ["A", "B"]]]


def test_a_visitor_votes_through_a_topic_by_keyboard_alone(site, visitors):
    topic = new_topic(site, questions=1, items=list("ABCDE"))
    page = visitors.open(f"/topics/{topic}")
    press_on(page, page.get_by_role("link", name="Start ranking"))
    for name in "ABCD":
        press_on(page, page.get_by_role("checkbox", name=name), "Space")
    press_on(page, button(page, "Continue"))
    for name in "ABCD":
        press_on(page, chip(page, name))
    press_on(page, button(page, "Move up: D"))
    page.keyboard.press("Enter")  # the focus has followed the item
    expect(page.locator("#moves")).to_have_text("D is number 2.")
    press_on(page, button(page, "Tie with the one above: B"))
    press_on(page, button(page, "Leave out: C"))
    press_on(page, button(page, "Submit ranking"))
    expect(page.get_by_text("That was the last question")).to_be_visible()
    assert counted_votes(Question(site, f"{topic}-1")) == [["A", ["D", "B"]]]


def test_a_visitor_votes_by_touch_on_a_phone(ask, visitors):
    question = ask()
    page = visitors.open(ballot(question), viewport=PHONE, has_touch=True, is_mobile=True)
    for name in "ABC":
        chip(page, name).tap()
    row(page, "B").evaluate("row => row.scrollIntoView({block: 'center'})")
    screen = page.context.new_cdp_session(page)
    start, end = point_in(row(page, "C").locator(".grip")), point_in(row(page, "A"), down=0.1)
    for kind, points in [
        ("Start", [start]),
        ("Move", [point_in(row(page, "B"))]),
        ("Move", [end]),
        ("End", []),
    ]:
        touches = [{"x": x, "y": y} for x, y in points]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    expect(page.locator("#ranking .name")).to_have_text(["C", "A", "B"])
    submit(page)
    assert counted_votes(question) == [["C", "A", "B"]]


def test_a_tie_is_undone_by_its_button_or_by_moving_out_of_it(ask, visitors):
    page = visitors.open(ballot(ask()))
    pick(page, *"ABCD")
    for name, ranks in [
        ("Tie with the one above: B", "1134"),
        ("Tie with the one above: C", "1114"),
        ("Tie with the one above: B", "1224"),
        ("Move down: B", "1234"),
    ]:
        button(page, name).click()
        expect(page.locator("#ranking .place")).to_have_text(list(ranks))
    expect(page.locator("#ranking .name")).to_have_text(list("ACBD"))


def test_items_start_in_random_order_and_an_untouched_ballot_is_not_submitted(ask, visitors):
    question = ask(items=list("ABCDEFGHIJKL"))
    page = visitors.open(ballot(question))
    first = offered(page)
    page.reload()
    assert first != offered(page)
    assert sorted(first) == list("ABCDEFGHIJKL")
    button(page, "Submit ranking").click()
    expect(page.locator("#ballot .problem")).to_have_text("Pick at least two first.")
    assert question.stored_votes() == []


def test_a_voter_comes_back_to_change_their_vote_and_to_withdraw_it(ask, visitors):
    question = ask()
    page = visitors.open(ballot(question))
    expect(page.get_by_text("under a random id")).to_be_visible()
    pick(page, "A", "B")
    submit(page)
    page.reload()
    expect(page.locator("#ranking .name")).to_have_text(["A", "B"])
    button(page, "Move down: A").click()
    submit(page)
    assert counted_votes(question) == [["B", "A"]]
    button(page, "Withdraw my vote").click()
    confirm(page)
    expect(page.locator("#toast")).to_have_text("Your vote is withdrawn.")
    assert question.total() == 0


def test_a_retry_after_a_lost_answer_adds_no_second_vote(ask, visitors):
    question = ask(repeat="add")
    page = visitors.open(ballot(question))
    visitors.expect_errors("ERR_FAILED")
    page.route("**/votes", lambda route: (route.fetch(), route.abort()), times=1)
    pick(page, "A", "B")
    button(page, "Submit ranking").click()
    expect(page.locator("#ballot .problem")).to_contain_text("cannot be reached")
    assert question.total() == 1
    submit(page)
    assert question.total() == 1


def test_a_write_in_joins_the_vote_and_a_known_name_is_not_doubled(ask, visitors):
    question = ask(write_ins="open")
    page = visitors.open(ballot(question))
    for typed in ("New one", "b"):
        page.get_by_label("write one in").fill(typed)
        button(page, "Submit ranking").click()
        expect(page.locator("#ballot .problem")).to_contain_text("Press Add")
        button(page, "Add").click()
    submit(page)
    assert counted_votes(question) == [["New one", "B"]]


def test_the_ballot_says_what_leaving_out_means_and_offers_all_where_it_means_last(ask, visitors):
    names = [f"item {number}" for number in range(150)]
    page = visitors.open(ballot(ask(items=names)))
    assert len(offered(page)) == 6
    expect(page.get_by_text("neither for nor against")).to_be_visible()
    page.goto(ballot(ask(items=names, unranked="last")))
    assert sorted(offered(page)) == sorted(names)
    expect(page.get_by_text("you leave out count as last")).to_be_visible()
    expect(page.get_by_text("neither for nor against")).to_be_hidden()
    page.get_by_role("searchbox").fill("m 149")
    expect(page.locator("#pool .chip:visible")).to_have_text(["item 149"])


def test_a_topic_asks_once_what_you_know_and_shows_progress_through_skips(site, visitors):
    topic = new_topic(site, questions=3, items=list("ABCDEFGH"))
    page = visitors.open(f"/topics/{topic}/vote")
    for name in "BDF":
        page.get_by_role("checkbox", name=name).check()
    button(page, "Continue").click()
    assert sorted(offered(page)) == list("BDF")
    skipped = page.locator("h1").text_content()
    button(page, "Skip").click()
    expect(page.locator("h1")).not_to_have_text(skipped)
    answered = page.locator("h1").text_content()
    pick(page, "F", "B")
    button(page, "Submit ranking").click()
    expect(page.get_by_text("1 of 3 questions answered")).to_be_visible()

    page.reload()
    assert sorted(offered(page)) == list("BDF")
    expect(page.locator("h1")).not_to_have_text(answered)
    page.get_by_text("All questions, and your earlier votes").click()
    button(page, answered).click()
    expect(page.locator("#ranking .name")).to_have_text(["F", "B"])
    totals = {one["title"]: one["votes"] for one in ok(site.admin.get(f"/api/topics/{topic}"))["questions"]}
    assert (totals[answered], sum(totals.values())) == (1, 1)


def test_an_invite_gives_one_vote_from_any_browser_and_opening_it_spends_nothing(ask, visitors):
    question = ask(voting="invite", secret=False)
    (invite,) = ok(question.admin.post(f"{question.admin_path}/invites", json={"count": 1}), 201)["invites"]
    first = visitors.open(invite["link"])
    expect(first.get_by_text("The organiser can see whether and how you voted")).to_be_visible()
    assert invite["token"] not in first.url
    assert ok(question.admin.get(f"{question.admin_path}/invites"))["voted"] == 0
    first.reload()
    pick(first, "A")
    submit(first)

    second = visitors.open(invite["link"])
    pick(second, "C")
    submit(second)
    assert counted_votes(question) == [["A", "C"]]

    ok(question.admin.delete(f"{question.admin_path}/invites/{invite['id']}"), 204)
    visitors.expect_errors("401")
    second.reload()
    expect(second.get_by_text("This invite is no longer valid")).to_be_visible()


def test_a_topics_invite_takes_its_voter_through_the_questions_in_order(site, visitors):
    topic = new_topic(site, settings={"voting": "invite", "secret": False})
    (invite,) = ok(site.admin.post(f"/api/admin/topics/{topic}/invites", json={"count": 1}), 201)["invites"]
    page = visitors.open(invite["link"])
    for number, name in enumerate("AB", 1):
        expect(page.locator("h1")).to_have_text(f"Question {number}")
        pick(page, name)
        button(page, "Submit ranking").click()
    expect(page.get_by_text("You answered 2 of 2")).to_be_visible()
    assert Question(site, f"{topic}-2").stored_votes()[0]["voter"] == invite["voter"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"closed": True}, "has closed"),
        ({"voting": "invite"}, "by invitation"),
        ({"voting": "key"}, "no votes from"),
    ],
)
def test_a_visitor_who_may_not_vote_is_told_why_and_gets_no_ballot(ask, visitors, settings, words):
    page = visitors.open(ballot(ask(**settings)))
    expect(page.get_by_text(words)).to_be_visible()
    expect(page.locator("#ballot")).to_be_hidden()
