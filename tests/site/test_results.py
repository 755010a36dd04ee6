from playwright.sync_api import expect

from tests.site.browsing import (
    PHONE,
    TALL,
    button,
    expect_standings,
    new_topic,
    pick,
    submit,
    unfold,
    wait_until_drawn,
)
from tests.support.question import Question, ok


def test_a_second_window_changes_without_a_reload_and_keeps_its_focus(ask, visitors):
    question = ask(items=list("ABC"))
    watcher = visitors.open(f"/questions/{question.slug}?open=pairs", viewport=TALL)
    expect(watcher.get_by_text("No votes yet")).to_be_visible()
    watcher.evaluate("window.isTheSameVisit = true")
    voter = visitors.open(f"/questions/{question.slug}/vote")
    pick(voter, "C", "A", "B")
    submit(voter)
    expect_standings(watcher, "CAB")
    expect(watcher.locator(".heat tbody th")).to_have_text(list("CAB"))

    button(watcher, "Why? A and B").focus()
    question.cast_all(["A>B>C"] * 3)
    expect_standings(watcher, "ABC")
    expect(button(watcher, "Why? A and B")).to_be_focused()
    expect(watcher.locator(".standings .interval")).to_have_count(3)
    assert watcher.evaluate("window.isTheSameVisit")


def test_a_page_that_is_refused_a_stream_still_follows_the_votes(ask, visitors):
    question = ask(items=list("AB"))
    page = visitors.open("/topics/languages")
    visitors.expect_errors("503")
    page.route(
        "**/room",
        lambda route: (
            route.fulfill(status=503) if route.request.resource_type == "eventsource" else route.fallback()
        ),
    )
    page.goto(f"/questions/{question.slug}/room")
    expect(page.locator(".tag.live")).to_be_visible()
    question.cast("B>A")
    expect_standings(page, "BA")


def test_a_click_on_a_square_a_row_or_the_form_explains_an_order(ask, visitors):
    question = ask(items=list("ABC"))
    question.cast_all(["A>B>C"] * 8 + ["B>C>A"] * 6 + ["C>A>B"] * 4)
    page = visitors.open(f"/questions/{question.slug}", viewport=TALL)
    unfold(page, "Head to head")
    square = page.locator(".heat tbody tr").first.locator("td").nth(2)
    expect(square).to_have_text("44")
    for control, pair in [
        (square, "AC"),
        (button(page, "Why? B and C"), "BC"),
        (button(page, "Explain their order"), "AB"),
    ]:
        control.click()
        sentence = question.get("explain", a=pair[0], b=pair[1])["sentence"]
        expect(page.get_by_role("dialog")).to_contain_text(sentence)
        page.keyboard.press("Escape")


def test_a_click_is_not_lost_to_an_update_that_arrives_during_it(ask, visitors):
    question = ask(items=list("AB"))
    question.cast("A>B")
    page = visitors.open(f"/questions/{question.slug}", viewport=TALL)
    wait_until_drawn(page)
    button(page, "Why? A and B").hover()
    page.mouse.down()
    question.cast("B>A", weight=2)
    expect_standings(visitors.open(page.url), "BA")
    page.wait_for_timeout(500)  # by which time the first page has been sent the same
    expect_standings(page, "AB")
    page.mouse.up()
    expect(page.get_by_role("dialog")).to_contain_text("B is above A")
    expect_standings(page, "BA")


def test_a_voter_is_shown_their_own_opinion_group(ask, visitors):
    question = ask(items=list("ABCDEF"))
    question.cast_all(["A>B>C>D>E>F"] * 60 + ["F>E>D>C>B>A"] * 40)
    page = visitors.open(f"/questions/{question.slug}/vote", viewport=TALL)
    pick(page, *"FEDCBA")
    submit(page)
    page.get_by_role("link", name="Go to the results").click()
    own = page.locator(".group-card", has=page.locator("[data-own]:visible"))
    expect(own.locator("ol li")).to_have_text(list("FEDCB"))
    expect(page.locator(".map .centre")).to_have_count(2)


def test_a_finding_opens_when_there_is_something_to_see_and_is_otherwise_one_line(ask, visitors):
    question = ask(items=list("ABCDEF"))
    question.cast_all(["A>B>C>D>E>F"] * 60 + ["F>E>D>C>B>A"] * 40)
    page = visitors.open(f"/questions/{question.slug}", viewport=TALL)
    expect(page.locator(".group-card").first).to_be_visible()
    expect(page.locator("#trend summary")).to_contain_text("There is no trend yet")
    assert page.locator(".fold[open]").evaluate_all("all => all.map(({ id }) => id)") == ["groups"]
    assert page.url.endswith(question.slug)
    unfold(page, "Opinion groups")
    expect(page.get_by_text("fall into 2 groups").locator("visible=true")).to_have_count(1)
    page.locator("#groups [data-part]").dispatch_event("drawn")
    expect(page.locator(".group-card").first).to_be_hidden()


def test_groups_that_fail_leave_the_page_working_and_are_asked_for_again(ask, visitors):
    question = ask(items=list("AB"))
    page = visitors.open("/", viewport=TALL)
    visitors.expect_errors("503")
    page.route("**/parts/groups", lambda route: route.fulfill(status=503))
    page.goto(f"/questions/{question.slug}?open=groups")
    expect(page.locator("#groups")).to_contain_text("could not be worked out")
    page.unroute("**/parts/groups")
    expect(page.locator("#groups")).to_contain_text("there are no groups")


def test_a_rooms_screen_hides_results_even_from_the_admin_until_voting_closes(ask, visitors):
    question = ask(items=list("AB"), results="after-close")
    question.cast("B>A")
    page = visitors.admin(f"/questions/{question.slug}/room")
    expect(page.get_by_text("The results are shown when voting closes")).to_be_visible()
    question.change(closed=True)
    expect_standings(page, "BA")
    question.change(results="admin")
    expect(page.get_by_text("Only the organiser sees the results")).to_be_visible()


def test_a_long_ranking_shows_its_top_and_moves_its_heat_map_on_request(ask, visitors):
    names = [f"item {number:03}" for number in range(120)]
    question = ask(items=names)
    question.cast(names)
    page = visitors.open(f"/questions/{question.slug}")
    expect_standings(page, names[:60])
    unfold(page, "Head to head")
    button(page, "Lower").click()
    expect(page.locator(".heat tbody th")).to_have_text(names[10:30])
    assert page.url.endswith("?open=pairs&start=10")
    page.get_by_role("link", name="Show all 120").click()
    expect_standings(page, names)


def test_a_topic_leads_to_an_item_a_face_off_and_a_scatter_plot(site, visitors):
    topic = new_topic(site, items=["C", "C++", "C#"], settings={"min_votes": 0})
    Question(site, f"{topic}-1").cast_all([{"ranking": ["C#", "C", "C++"], "weight": 7}])
    Question(site, f"{topic}-2").cast_all([{"ranking": ["C++", "C", "C#"], "weight": 5}])
    page = visitors.open(f"/topics/{topic}")
    button(page, "Plot questions").click()
    expect(page.get_by_text("the correlation is −1.00")).to_be_visible()
    page.get_by_role("link", name="C#").click()
    expect(page.locator("section", has_text="Ranks highest").get_by_role("link")).to_have_text(["Question 1"])
    page.get_by_role("link", name="Face-off with C++").click()
    expect(page.locator(".comparisons b")).to_have_text(["C# 7", "C++ 0", "C# 0", "C++ 5"])


def test_a_deadline_in_the_log_is_in_the_readers_zone_and_a_name_stays_as_it_is(ask, visitors):
    question = ask()
    question.cast("A>B")
    question.change(closes_at="2099-02-01T12:00:00Z", items=["1 Feb 2099, 12:00 UTC"])
    page = visitors.open(f"/questions/{question.slug}/log", timezone_id="Asia/Tokyo")
    expect(page.locator(".log")).to_contain_text("from none to Sun, 1 Feb 2099, 21:00 GMT+9.")
    expect(page.locator(".log")).to_contain_text("“1 Feb 2099, 12:00 UTC”")


def test_the_voters_are_stated_beside_the_votes_where_they_differ(site, ask, visitors):
    judging = ask(purpose="judging", results="public")
    judging.cast_all([{"ranking": ["A", "B"], "voter": f"judge {number % 3}"} for number in range(12)])
    page = visitors.open(f"/questions/{judging.slug}")
    expect(page.locator(".answer .tally")).to_contain_text("12 votes from 3 voters")

    survey = Question(site)
    ok(survey.upload("weight,1st choice,2nd choice\n" + "0.25,A,B\n" * 4), 201)
    page.goto(f"/questions/{survey.slug}")
    expect(page.locator(".answer .tally")).to_contain_text("1 vote from 4 voters")


def test_a_phone_shows_the_ranks_from_which_a_leaderboards_verdict_is_read(visitors):
    page = visitors.open("/questions/demo-leaderboard", viewport=PHONE)
    expect(page.locator(".standings td.won").first).to_have_text("1–2")
    expect(page.locator(".standings td.won").first).to_be_visible()
