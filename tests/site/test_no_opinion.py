"""The ballot of an election that counts as CIVS does, where the untouched tie for last."""

from playwright.sync_api import expect

from tests.site.browsing import PHONE, ballot, button, counted_votes, pick, ranked, submit
from tests.site.controls import message
from tests.site.test_every_page import require_accessible
from tests.site.test_secret_voting import counted_at_the_close, election, expect_vote, paste
from tests.support.question import Topic

CIVS = {"purpose": "election", "method": "schulze", "unranked": "ignore", "items": list("ABCDE")}


def no_opinion(page, *names):
    for name in names:
        button(page, f"No opinion: {name}").click()


def expect_ballot(page, places, last, unjudged):
    expect(ranked(page)).to_have_text(list(places))
    expect(page.locator("#ranked")).to_have_text(
        f"{len(places)} ranked, {len(last)} last, {len(unjudged)} with no opinion."
    )
    for words, names in (("Last", last), ("Not judged", unjudged)):
        rows = page.locator("#rest li").filter(has_text=words).locator("bdi")
        assert sorted(rows.all_inner_texts()) == list(names)


def test_a_secret_vote_is_what_was_shown_and_comes_back_from_a_draft_and_a_receipt(visitors, site, ask):
    question, (link, _) = election(site, ask, **CIVS)
    page = visitors.open(link, viewport=PHONE)
    no_opinion(page, "B", "E")
    pick(page, "B")
    page.reload()
    expect_ballot(page, "B", "ACD", "E")
    require_accessible(page)
    submit(page)
    expect_vote(page, "B > A = C = D. No opinion: E")

    other = visitors.open(link, viewport=PHONE)
    paste(other, page.get_by_role("textbox", name="Your receipt").input_value())
    button(other, "Change my vote").click()
    expect_ballot(other, "B", "ACD", "E")
    pick(other, "D")
    button(other, "Tie with the one above: D").click()
    no_opinion(other, "E", "A")
    submit(other)
    assert counted_at_the_close(question) == [[["B", "D"], ["C", "E"]]]


def test_a_ballot_that_says_nothing_is_not_taken(visitors, ask):
    question = ask(**CIVS)
    page = visitors.open(ballot(question), viewport=PHONE)
    for unjudged in ("", "ABCDE"):
        no_opinion(page, *unjudged)
        button(page, "Submit ranking").click()
        expect(message(page)).to_have_text("Pick at least one first.")
    pick(page, "A")
    button(page, "Submit ranking").click()
    expect(message(page)).to_contain_text("would count for nothing")
    assert counted_votes(question) == []


def test_a_new_candidate_is_put_last_only_by_a_voter_who_saw_them(visitors, ask):
    question = ask(**CIVS)
    page = visitors.open(ballot(question), viewport=PHONE)
    pick(page, "A")
    question.change(items=["F"])
    button(page, "Submit ranking").click()
    expect(message(page)).to_contain_text("The ballot has changed")
    expect_ballot(page, "A", "BCDEF", "")
    submit(page)

    question.change(items=["G"])
    page.reload()
    expect_ballot(page, "A", "BCDEF", "G")
    expect(page.get_by_text("such as any added since")).to_be_visible()
    submit(page)
    assert counted_votes(question) == [["A", list("BCDEF")]]


def test_a_write_in_is_sent_only_while_it_is_ranked(visitors, ask):
    question = ask(**CIVS, write_ins="review")
    page = visitors.open(ballot(question), viewport=PHONE)
    pick(page, "A", "B", "C", "D", "E")
    for name in ("Zed", "Typo"):
        page.get_by_label("write one in").fill(name)
        page.keyboard.press("Enter")
    button(page, "Leave out: Typo").click()
    button(page, "Tie with the one above: Zed").click()
    for _ in range(2):
        expect_ballot(page, [*"ABCDE", "Zed"], "", "")
        button(page, "Submit ranking").click()
        expect(page.locator(".receipt .places")).to_have_text("A > B > C > D > E = Zed")
        page.reload()


def test_on_a_list_longer_than_a_vote_the_ballot_says_that_the_rest_are_not_judged(visitors, ask):
    names = [f"N{number}" for number in range(101)]
    question = ask(**CIVS | {"items": names[:100]}, write_ins="review")
    page = visitors.open(ballot(question), viewport=PHONE)
    pick(page, "N1")
    page.get_by_label("write one in").fill("Zed")
    page.keyboard.press("Enter")
    button(page, "Submit ranking").click()
    expect(message(page)).to_contain_text("Mark 1 more as No opinion")
    button(page, "Leave out: Zed").click()

    question.change(items=names)
    page.reload()
    expect(page.get_by_text("neither for nor against them")).to_be_visible()
    expect(page.get_by_text("The rest tie for last")).to_be_hidden()
    pick(page, "N100")
    submit(page)
    assert counted_votes(question) == [["N1", "N100"]]


def test_under_another_method_those_left_out_are_not_judged(visitors, ask):
    question = ask(**CIVS | {"method": "ranked-pairs", "results": "public"})
    page = visitors.open(ballot(question), viewport=PHONE)
    pick(page, "B", "A")
    expect(button(page, "No opinion: C")).to_have_count(0)
    submit(page)
    assert counted_votes(question) == [["B", "A"]]


def test_a_topics_voter_is_not_asked_whom_they_know_since_the_ballot_has_everyone(visitors, site):
    settings = {name: value for name, value in CIVS.items() if name != "items"}
    topic = Topic(site, "ABC", settings, chair={})
    page = visitors.open(f"/topics/{topic.slug}/vote", viewport=PHONE)
    expect_ballot(page, "", "ABC", "")
