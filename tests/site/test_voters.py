"""Whose ballot it is, what it remembers, and what its voter is told."""

from playwright.sync_api import expect

from tests.site.browsing import ballot, button, chip, confirm, new_topic, pick, ranked, submit
from tests.site.controls import message
from tests.support.question import Topic, ok


def invite(site, path, *labels):
    return ok(site.admin.post(f"/api/admin{path}/invites", json={"labels": labels}), 201)["invites"]


def expect_invitee(page, name):
    expect(page.locator("#invitee")).to_contain_text(f"This ballot is for {name}.")


def test_each_invite_in_one_tab_keeps_its_own_ballot_through_back_and_forward(visitors, site, ask):
    question = ask(voting="invite", secret=False)
    first, second = invite(site, f"/questions/{question.slug}", "Seat 1", "Seat 2")
    page = visitors.open(first["link"])
    pick(page, "A")
    submit(page)
    page.goto(second["link"])
    expect_invitee(page, "Seat 2")
    pick(page, "B")
    submit(page)
    page.go_back()
    expect_invitee(page, "Seat 1")
    pick(page, "C")
    submit(page)
    page.go_forward()
    expect_invitee(page, "Seat 2")
    expect(ranked(page)).to_have_text(["B"])
    stored = {vote["voter"]: vote["ranking"] for vote in question.stored_votes(status="counted")}
    assert stored == {first["voter"]: ["A", "C"], second["voter"]: ["B"]}

    page.get_by_role("link", name="Your ranking").click()
    page.get_by_role("link", name="Add your ranking").click()
    expect_invitee(page, "Seat 2")
    button(page, "Not you?").click()
    expect(page.get_by_text("Voting is by invitation")).to_be_visible()
    page.evaluate("history.go(-2)")
    page.wait_for_function("() => navigation.currentEntry.index === navigation.entries().length - 3")
    expect(page.get_by_text("Voting is by invitation")).to_be_visible()


def test_ticks_and_drafts_belong_to_their_voter(visitors, site):
    first, second = invite(site, f"/topics/{new_topic(site)}", "Seat 1", "Seat 2")
    page = visitors.open(first["link"])
    button(page, "Tick all").click()
    button(page, "Continue").click()
    pick(page, "D", "C")
    page.goto(second["link"])
    expect_invitee(page, "Seat 2")
    expect(button(page, "Continue")).to_be_visible()
    expect(page.locator("#known :checked")).to_have_count(0)
    page.goto(first["link"])
    expect(ranked(page)).to_have_text(["D", "C"])


def test_a_topic_made_anew_asks_again_what_the_voter_knows(visitors, site):
    slug = new_topic(site)
    page = visitors.open(f"/topics/{slug}/vote")
    button(page, "Tick all").click()
    button(page, "Continue").click()
    expect(button(page, "Skip")).to_be_visible()
    ok(site.admin.delete(f"/api/topics/{slug}"), 204)
    ok(site.admin.put(f"/api/topics/{slug}", json={"items": list("WXYZ"), "questions": ["New"]}), 201)
    page.reload()
    expect(button(page, "Continue")).to_be_visible()
    expect(page.locator("#known :checked")).to_have_count(0)


def test_a_topic_resumes_where_it_was_left_with_its_draft_and_its_skips(visitors, site):
    topic = Topic(site, "ABCDE", {"write_ins": "open"}, **{f"q{number}": {} for number in range(4)})
    page = visitors.open(f"/topics/{topic.slug}/vote")
    for name in "ABC":
        page.get_by_role("checkbox", name=name).check()
    page.reload()
    button(page, "Continue").press("Enter")
    expect(button(page, "Skip")).to_be_visible()
    skipped = page.locator("h1").text_content()
    button(page, "Skip").press("Enter")
    expect(page.locator("h1")).not_to_have_text(skipped)
    current = page.locator("h1").text_content()
    pick(page, "C", "A")
    page.get_by_label("write one in").fill("Half a na")
    topic.change_item(0, name="Z")

    page = page.context.new_page()
    page.goto(f"/topics/{topic.slug}/vote")
    expect(page.locator("h1")).to_have_text(current)
    button(page, "Change the items I know").press("Enter")
    page.get_by_role("checkbox", name="E").check()
    button(page, "Continue").press("Enter")
    expect(chip(page, "E")).to_be_visible()
    expect(ranked(page)).to_have_text(["C", "Z"])
    expect(page.get_by_label("write one in")).to_have_value("Half a na")
    expect(page.get_by_text("is not submitted")).to_be_visible()
    for count in (1, 2, 3):
        expect(page.locator("#question-list .tag")).to_have_text(["Skipped"] * count)
        expect(page.locator("h1")).not_to_have_text(skipped)
        button(page, "Skip").press("Enter")
    button(page, "Go through the ones I skipped").press("Enter")
    expect(page.locator("h1")).to_have_text(skipped)


def test_the_arrows_and_the_equals_sign_work_on_an_item_or_its_row(visitors, ask):
    page = visitors.open(ballot(ask()))
    pick(page, *"ABC")
    page.keyboard.press("ArrowUp")
    expect(ranked(page)).to_have_text(list("ACB"))
    ranked(page).first.click()
    for key in ("ArrowDown", "ArrowDown", "="):
        page.keyboard.press(key)
    submit(page)
    expect(page.locator(".receipt .places:visible")).to_have_text("C > B = A")


def test_a_voter_follows_a_held_vote_with_write_ins_to_the_close(visitors, site):
    topic = Topic(site, "AB", {"write_ins": "review", "per_network": 1, "results": "after-close"}, one={})
    question, network = topic.one, {"X-Forwarded-For": "203.0.113.9"}
    question.cast("A>B", site.client(**network))
    page = visitors.open(f"/topics/{topic.slug}/vote", extra_http_headers=network)
    pick(page, "A")
    for name in "XY":
        page.get_by_label("write one in").fill(name)
        page.keyboard.press("Enter")
    button(page, "Submit ranking").click()
    told = page.locator(".stored:visible")
    expect(told).to_contain_text("not counted yet")
    expect(told).to_contain_text("approval: X, Y")

    question.moderate("release")
    question.change_item(2, status="hidden")
    page.goto(ballot(question))
    for words in ("not all of it counts", "approval: Y", "removed by the organiser: X"):
        expect(told).to_contain_text(words)
    for item in (2, 3):
        question.change_item(item, status="shown")
    question.change(closed=True)
    page.reload()
    expect(told).to_contain_text("Your vote stands")
    page.goto(f"/topics/{topic.slug}/vote")
    expect(page.get_by_text("The votes that you gave stand")).to_be_visible()


def test_the_votes_tab_finds_what_it_shows_and_acts_on_no_more(visitors, site, ask):
    question, voter = ask(), site.client()
    for ranking in ("A>B", "B>A"):
        question.cast(ranking, voter)
    page = visitors.admin(f"/admin/questions/{question.slug}/votes", timezone_id="UTC")
    shown = page.locator(".votes li").first.locator(".facts")
    second = shown.locator("time").get_attribute("datetime")[:19]
    voter_id = shown.get_by_text("by ").text_content()
    page.get_by_text("Filter by").click()
    page.get_by_label("Until").evaluate("(field, value) => (field.value = value)", second)
    page.get_by_label("Voter", exact=True).fill(voter_id.removeprefix("by"))
    button(page, "Filter").click()
    expect(page.get_by_role("heading", name="2 votes found, 1 counted")).to_be_visible()

    page.goto(f"/admin/questions/{question.slug}/votes?source=visitor")
    question.cast("C>D", site.client())
    question.moderate("exclude", ids=[2])
    button(page, "Exclude all that match").click()
    confirm(page)
    expect(message(page)).to_contain_text("none was changed")
    assert question.total() == 1
