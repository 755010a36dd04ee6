"""A secret ballot in the browser: its receipt, lost answers, other devices and other people."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.site.browsing import PHONE, ballot, button, confirm, counted_votes, pick, ranked, submit
from tests.site.controls import message
from tests.site.test_every_page import require_accessible
from tests.site.test_failed_requests import FAULTS
from tests.site.test_voters import expect_invitee, invite
from tests.support.question import Topic, ok


def election(site, ask, **settings):
    question = ask(voting="invite", **settings)
    return question, [one["link"] for one in invite(site, f"/questions/{question.slug}", "Seat 1", "Seat 2")]


def counted_at_the_close(question):
    question.change(closed=True)
    return sorted(counted_votes(question))


def expect_vote(page, words):
    expect(page.locator(".places:visible")).to_have_count(0)
    page.get_by_text("Show my vote").click()
    expect(page.locator(".places:visible")).to_have_text(words)


def paste(page, receipt):
    page.get_by_label("Receipt of your vote").fill(receipt)
    page.keyboard.press("Enter")


def test_a_lost_answer_and_a_reload_neither_lose_nor_double_a_vote(visitors, site, ask):
    question, links = election(site, ask)
    visitors.expect_errors("ERR_FAILED")
    first, second = map(visitors.open, links)
    for page in (first, second):
        page.route("**/votes", FAULTS["answer lost"], times=1)
        pick(page, "A")
        button(page, "Submit ranking").click()
        expect(message(page)).to_contain_text("will not count your vote twice")
    first.reload()
    expect_vote(first, "A")
    pick(second, "B")
    submit(second)
    expect_vote(second, "A > B")
    assert "ranking" not in second.evaluate("JSON.stringify(localStorage)")
    assert counted_at_the_close(question) == [["A"], ["A", "B"]]


def test_a_ranking_that_never_arrived_does_not_replace_the_vote_when_its_receipt_is_fetched(
    visitors, site, ask
):
    question, (link, _) = election(site, ask, write_ins="open")
    visitors.expect_errors("ERR_FAILED")
    page = visitors.open(link)
    pick(page, "A")
    page.route("**/votes", FAULTS["answer lost"], times=1)
    button(page, "Submit ranking").press("Enter")
    expect(message(page)).to_contain_text("will not count your vote twice")
    page.get_by_label("write one in").fill("Tpyo")
    page.keyboard.press("Enter")
    page.route("**/votes", FAULTS["lost"], times=1)
    button(page, "Submit ranking").press("Enter")
    expect(message(page)).to_contain_text("will not count your vote twice")
    page.reload()
    expect_vote(page, "A")
    assert (counted_at_the_close(question), question.names()) == ([["A"]], list("ABCD"))


def test_on_another_device_the_link_is_spent_and_the_receipt_changes_the_vote(visitors, site, ask):
    question, (link, _) = election(site, ask)
    visitors.expect_errors("409")
    page, other = visitors.open(link, permissions=["clipboard-read", "clipboard-write"]), visitors.open(link)
    expect(page.get_by_text("This ballot is secret")).to_be_visible()
    expect(page.get_by_text("The ballots will not be published")).to_be_visible()
    pick(other, "D")
    pick(page, "B", "A")
    submit(page)
    require_accessible(page)
    button(page, "Copy: Your receipt").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    receipt = page.evaluate("navigator.clipboard.readText()")

    button(other, "Submit ranking").click()
    expect(other.get_by_text("The vote cast with this link stands")).to_be_visible()
    expect(message(other)).to_contain_text("was not saved")
    paste(other, receipt[:-1])
    expect(message(other)).to_contain_text("not a whole receipt")
    require_accessible(other)

    other = visitors.open(ballot(question))  # the receipt needs no link
    paste(other, f" {receipt} ")
    button(other, "Change my vote").click()
    expect(ranked(other)).to_have_text(["B", "A"])
    pick(other, "C")
    assert other.evaluate("localStorage.length") == 0
    submit(other)
    assert counted_at_the_close(question) == [["B", "A", "C"]]


def test_a_second_person_at_the_same_browser_does_not_see_the_first_ones_vote(visitors, site, ask):
    _, (first, second) = election(site, ask)
    page = visitors.open(first)
    pick(page, "C", "A")
    submit(page)
    left_open = page.context.new_page()
    left_open.goto(first)
    expect_vote(left_open, "C > A")
    page.goto(second)
    expect_invitee(page, "Seat 2")
    expect(button(page, "Submit ranking")).to_be_visible()
    expect(ranked(page)).to_have_count(0)
    page.go_back()
    for tab in (page, left_open):
        expect(tab.get_by_text("Voting is by invitation")).to_be_visible()

    page.goto(first)
    expect_vote(page, "C > A")
    button(page, "Shared device? Forget my vote here").click()
    confirm(page)
    expect(page.get_by_text("Voting is by invitation")).to_be_visible()
    page.goto(first)
    expect(page.get_by_text("This link has been used to vote")).to_be_visible()


def test_a_reissued_link_finds_the_receipt_that_the_browser_has(visitors, site, ask):
    question = ask(voting="invite")
    (first,) = invite(site, f"/questions/{question.slug}", "Seat 1")
    page = visitors.open(first["link"])
    pick(page, "D")
    submit(page)
    with page.expect_event("load"):
        page.goto(ok(site.admin.post(f"{question.admin_path}/invites/{first['id']}/reissue"))["link"])
    expect_vote(page, "D")


def test_each_question_of_a_topic_election_has_its_receipt_and_one_can_abstain(visitors, site):
    topic = Topic(site, "ABC", {"voting": "invite"}, chair={"title": "Chair"}, clerk={"title": "Clerk"})
    page = visitors.open(invite(site, f"/topics/{topic.slug}", "Seat 1")[0]["link"], viewport=PHONE)
    pick(page, "B")
    submit(page)
    receipt = page.get_by_role("textbox", name="Your receipt")
    first = receipt.input_value()
    button(page, "Next question").click()
    button(page, "Abstain").click()
    confirm(page)
    expect(page.get_by_text("You have abstained")).to_be_visible()
    expect(receipt).not_to_have_value(first)
    page.reload()
    expect(page.get_by_text("You answered 2 of 2")).to_be_visible()
    page.get_by_text("All questions").click()
    button(page, "Chair").click()
    button(page, "Change my vote").click()
    pick(page, "C")
    submit(page)
    assert (counted_at_the_close(topic.chair), counted_at_the_close(topic.clerk)) == ([["B", "C"]], [])


def test_a_ballot_waits_for_its_opening_by_the_servers_clock_and_tells_times_in_the_readers_zone(
    visitors, ask
):
    question = ask(opens_at="2090-07-01T09:00:00Z", closes_at="2090-07-01T18:00:00Z")
    page = visitors.open("/healthz", timezone_id="Asia/Tokyo")
    page.clock.install(time=datetime(2095, 1, 1, tzinfo=UTC))
    page.goto(ballot(question))
    expect(page.get_by_text("It opens on")).to_contain_text("1 Jul 2090, 18:00")
    question.change(opens_at=(datetime.now(UTC) + timedelta(seconds=2)).isoformat())
    page.reload()
    expect(page.locator("#ballot").get_by_text("Voting closes on")).to_contain_text("2 Jul 2090, 03:00")


def test_an_excluded_voter_is_told_and_offered_no_ballot(visitors, ask):
    question = ask()
    page = visitors.open(ballot(question))
    pick(page, "A", "B")
    submit(page)
    question.moderate("exclude", ids=[1])
    page.reload()
    expect(page.get_by_text("the organiser has excluded it")).to_be_visible()
    expect(button(page, "Submit ranking")).to_be_hidden()
