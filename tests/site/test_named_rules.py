"""Several winners on the forms and the ballot, on a phone."""

import pytest
from playwright.sync_api import expect

from tests.site.browsing import PHONE, ballot, button, new_topic, pick, submit
from tests.site.test_admin import do
from tests.site.test_every_page import require_accessible
from tests.site.test_organisers import create, link
from tests.site.test_purposes import new_form, settings_of
from tests.site.test_voters import invite
from tests.support.question import Question

RULE = "How the votes are counted"
COUNTING = ("method", "unranked", "proportional", "winners")


@pytest.mark.parametrize(
    ("rule", "settings", "guidance", "elected"),
    [
        ("Head to head", ("ranked-pairs", "last", False), "count as last, below", "Ann, Bo and Cy"),
        ("As CIVS and Elekto count", ("schulze", "ignore", False), "unless you mark them", "Ann, Bo and Cy"),
        ("Proportional", ("ranked-pairs", "last", True), "You have one vote", "Ann, Di and Bo"),
    ],
)
def test_three_seats_from_the_form_to_the_report(visitors, site, rule, settings, guidance, elected):
    page = new_form(visitors, "The board")
    page.get_by_label("One on each line").fill("Ann\nBo\nCy\nDi\nEd")
    page.get_by_label("An election").check()
    page.get_by_role("spinbutton", name="Seats").fill("3")
    page.get_by_role("radio", name=rule).first.check()
    require_accessible(page)
    question = create(page, site)
    assert settings_of(question, *COUNTING) == (*settings, 3)
    expect(page.get_by_text(f"Seats: 3. {rule}.")).to_be_visible()

    labels = [f"Member {number}" for number in range(5)]
    rankings = 3 * [("Ann", "Bo", "Cy")] + 2 * [("Di",)]
    for one, ranking in zip(invite(site, f"/questions/{question.slug}", *labels), rankings, strict=True):
        voter = visitors.open(one["link"], viewport=PHONE)
        expect(voter.get_by_text("3 candidates will be elected.")).to_be_visible()
        expect(voter.get_by_text(guidance)).to_be_visible()
        pick(voter, *ranking)
        submit(voter)

    link(page, "Settings").click()
    expect(page.get_by_text(f"{RULE}: {rule}")).to_be_visible()
    expect(page.get_by_text("Seats: 3")).to_be_visible()
    link(page, "Overview").click()
    do(page, "Close voting")
    page.goto(f"/questions/{question.slug}")
    expect(page.get_by_text(f"{elected} are elected").first).to_be_visible()
    link(page, "Open the report, to print").click()
    expect(page.get_by_text("Hammerrank report")).to_be_visible()
    expect(page.get_by_text(f"{elected} are elected").first).to_be_visible()


def test_settings_that_fit_no_named_rule_are_told_and_kept_until_one_is_chosen(visitors, ask):
    question = ask(purpose="election", method="kemeny")
    page = visitors.admin(f"/admin/questions/{question.slug}/settings", viewport=PHONE)
    chosen = page.get_by_label(RULE).locator("option:checked")
    expect(chosen).to_have_text("Kemeny. A candidate left out of a vote counts as last")
    page.get_by_role("spinbutton", name="Seats").fill("2")
    do(page, "Save settings")
    assert settings_of(question, *COUNTING) == ("kemeny", "last", False, 2)
    page.get_by_label(RULE).select_option("civs")
    do(page, "Save settings")
    assert settings_of(question, *COUNTING) == ("schulze", "ignore", False, 2)
    expect(chosen).to_have_text("As CIVS and Elekto count")
    require_accessible(page)


def test_a_topics_rule_reaches_its_questions_only_when_it_is_chosen(visitors, site):
    topic = new_topic(site, settings={"purpose": "election"})
    first, second = Question(site, f"{topic}-1"), Question(site, f"{topic}-2")
    first.change(proportional=True, winners=3)
    page = visitors.admin(f"/admin/topics/{topic}/settings", viewport=PHONE)
    expect(page.get_by_label(RULE).locator("option:checked")).to_have_text("As each question has it")
    page.get_by_label(RULE).select_option("civs")
    do(page, "Save settings")
    assert settings_of(first, *COUNTING) == ("schulze", "ignore", False, 3)
    assert settings_of(second, *COUNTING) == ("schulze", "ignore", False, 1)


def test_judging_asks_how_many_and_drops_a_rule_chosen_for_an_election(visitors, site):
    page = new_form(visitors)
    page.get_by_label("An election").check()
    page.get_by_role("radio", name="Proportional").check()
    expect(page.get_by_text("judges may notice")).to_be_hidden()
    page.get_by_label("Judging a long list").check()
    expect(page.get_by_text("judges may notice")).to_be_visible()
    page.get_by_label("How many will be chosen").fill("12")
    assert settings_of(create(page, site), *COUNTING) == ("bradley-terry", "ignore", False, 12)


def test_an_open_ballot_is_shown_again_if_the_seats_have_changed(visitors, ask):
    question = ask()
    page = visitors.open(ballot(question), viewport=PHONE)
    pick(page, "A", "B")
    organiser = visitors.admin(f"/admin/questions/{question.slug}/settings", viewport=PHONE)
    organiser.get_by_label("Number of winners").fill("2")
    do(organiser, "Save settings")
    button(page, "Submit ranking").click()
    expect(page.get_by_text("2 will be chosen in all.").first).to_be_visible()
    assert question.total() == 0


def test_a_candidate_who_is_passed_over_stays_on_the_ballot_with_the_reason(visitors, ask):
    question = ask(purpose="election", winners=2)
    question.change_item(1, passed_over="<b>Withdrew</b>")
    page = visitors.open(ballot(question), viewport=PHONE)
    card = page.locator(".item-card").filter(has=button(page, "B"))
    expect(card).to_contain_text("Passed over, and cannot win: <b>Withdrew</b>")
    pick(page, "B", "A")
    submit(page)


def test_the_form_makes_no_election_as_civs_counts_whose_candidates_are_written_in(visitors):
    page = new_form(visitors, "The chair")
    page.get_by_label("An election").check()
    page.get_by_role("radio", name="As CIVS and Elekto count").first.check()
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_text("needs every candidate on the ballot")).to_be_visible()
