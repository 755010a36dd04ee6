"""A vote whose request or answer is lost, where the ballots differ. `test_both_ballots.py` has the rest."""

import pytest
from playwright.sync_api import expect

from tests.site.browsing import PHONE, ballot, button, confirm, counted_votes, new_topic, ranked, second_tab
from tests.site.controls import cards, choose_first, message, wait_until_idle
from tests.support.question import Question

ANSWER_LOST = ("**/votes", lambda route: (route.fetch(), route.abort()))
REQUEST_LOST = ("**/votes", lambda route: route.abort())
AB, ABC, CD = list("AB"), list("ABC"), list("CD")


@pytest.fixture
def open_page(visitors):
    visitors.expect_errors("ERR_FAILED", "422")
    return lambda address: visitors.open(address, viewport=PHONE)


def press(page, *names):
    for name in names:
        button(page, name).press("Enter")
        wait_until_idle(page)


def press_in_vain(page, name, fault):
    page.route(*fault, times=1)
    press(page, name)
    expect(message(page)).to_contain_text("will not count your vote twice")


def submit_in_vain(page, names, fault=ANSWER_LOST):
    press(page, *names)
    press_in_vain(page, "Submit ranking", fault)


def submit(page, names=""):
    press(page, *names, "Submit ranking")


def expect_shown_as_counted(page, places):
    expect(page.locator("#ballot .stored")).to_contain_text("Your vote is counted")
    expect(page.locator("#ballot .stored .places")).to_have_text(places)


@pytest.mark.parametrize("second", [CD, AB], ids=["another", "the same"])
def test_a_vote_that_a_reload_shows_as_counted_stands_beside_the_next(open_page, ask, second):
    question = ask(repeat="add")
    page = open_page(ballot(question))
    submit_in_vain(page, AB)
    page.reload()
    expect_shown_as_counted(page, "A > B")
    expect(ranked(page)).to_have_count(0)
    submit(page, second)
    assert counted_votes(question) == [second, AB]


def test_a_ranking_edited_after_its_answer_was_lost_outlives_a_reload_as_a_second_vote(open_page, ask):
    question = ask(repeat="add")
    page = open_page(ballot(question))
    submit_in_vain(page, AB)
    press(page, "C")
    page.reload()
    expect_shown_as_counted(page, "A > B")
    submit(page)
    assert counted_votes(question) == [ABC, AB]


@pytest.mark.parametrize("withdraws", [False, True])
def test_one_who_edits_a_ranking_that_was_stored_unseen_chooses_what_stands(open_page, ask, withdraws):
    question = ask(repeat="add")
    page = open_page(ballot(question))
    submit_in_vain(page, AB)
    submit(page, "C")
    expect(message(page)).to_contain_text("An earlier ranking of yours was saved")
    expect_shown_as_counted(page, "A > B")
    assert counted_votes(question) == [AB]
    if withdraws:
        press(page, "Withdraw my vote")
        confirm(page)
        expect(message(page)).to_have_text("Your vote is withdrawn.")
    submit(page)
    assert counted_votes(question) == ([ABC] if withdraws else [ABC, AB])


@pytest.mark.parametrize("repeat", ["add", "replace"])
def test_a_request_that_arrives_after_its_correction_changes_nothing(open_page, ask, repeat):
    question, delayed = ask(repeat=repeat), []
    page = open_page(ballot(question))
    submit_in_vain(page, AB, ("**/votes", lambda route: (delayed.append(route.request), route.abort())))
    page.reload()
    submit(page, "C")
    page.request.fetch(delayed[0])
    assert [vote["ranking"] for vote in question.stored_votes()] == [ABC]


@pytest.mark.parametrize("repeat", ["add", "replace"])
def test_a_ranking_that_never_arrived_is_kept_and_does_not_touch_the_vote_before(open_page, ask, repeat):
    question = ask(repeat=repeat)
    page = open_page(ballot(question))
    submit(page, AB)
    page.reload()
    submit_in_vain(page, AB if repeat == "add" else "C", REQUEST_LOST)
    page.reload()
    expect(ranked(page)).to_have_text(AB if repeat == "add" else ABC)
    assert counted_votes(question) == [AB]
    submit(page)
    assert counted_votes(question) == ([AB, AB] if repeat == "add" else [ABC])


@pytest.mark.parametrize("reloads", [False, True])
def test_where_a_vote_replaces_the_last_an_edit_after_a_lost_answer_does_so(open_page, ask, reloads):
    question = ask(repeat="replace")
    page = open_page(ballot(question))
    submit_in_vain(page, AB)
    if reloads:
        page.reload()
    submit(page, "C")
    assert [vote["status"] for vote in question.stored_votes()] == ["counted", "replaced"]
    assert counted_votes(question) == [ABC]


def test_a_lost_request_never_replaces_a_later_vote_from_another_device(open_page, ask):
    question = ask(repeat="replace", voting="invite", secret=False)
    laptop = question.invite()
    page = open_page(f"{ballot(question)}#invite={laptop.headers['voter-token']}")
    submit_in_vain(page, AB, REQUEST_LOST)
    question.cast("C>D", laptop)
    page.reload()
    expect_shown_as_counted(page, "C > D")
    expect(page.get_by_text("The ranking below is not submitted")).to_be_visible()
    assert counted_votes(question) == [CD]


def test_another_tab_neither_withdraws_nor_doubles_a_vote_whose_answer_was_lost(open_page, ask):
    question = ask(repeat="add")
    first = open_page(ballot(question))
    submit_in_vain(first, AB)
    second = second_tab(first)
    expect_shown_as_counted(second, "A > B")
    submit(second, CD)
    submit(first)
    expect(first.locator(".receipt .places:visible")).to_have_text("A > B")
    assert counted_votes(question) == [CD, AB]


def test_in_a_topic_a_vote_whose_answer_was_lost_stands_when_its_question_comes_again(open_page, site):
    topic = new_topic(site, settings={"unranked": "last", "repeat": "add"})
    page = open_page(f"/topics/{topic}/vote")
    submit_in_vain(page, AB)
    title = page.locator("h1").text_content()
    press(page, "Skip")
    submit(page, "D")
    page.get_by_text("All questions, and your earlier votes").press("Enter")
    press(page, title)
    expect_shown_as_counted(page, "A > B")
    submit(page, CD)
    votes = {f"Question {n}": counted_votes(Question(site, f"{topic}-{n}")) for n in (1, 2)}
    assert (votes.pop(title), *votes.values()) == ([CD, AB], [["D"]])


def choose_in_vain(page, fault=ANSWER_LOST):
    pair = cards(page)
    press_in_vain(page, pair[0], fault)
    return pair


@pytest.mark.parametrize("then", ["the same", "the other", "neither"])
def test_a_choice_whose_answer_was_lost_is_one_vote_until_it_is_undone(open_page, ask, then):
    question = ask(ballot_size=2)
    page = open_page(ballot(question))
    pair = choose_in_vain(page)
    press(page, {"the same": pair[0], "the other": pair[1], "neither": "Can\u2019t decide"}[then])
    if then != "the same":
        expect(message(page)).to_contain_text(f"Your earlier choice of “{pair[0]}” on that pair was saved")
    expect(page.locator("#compared")).to_have_text("1 vote")
    assert counted_votes(question) == [pair]
    press(page, "Undo", pair[1])
    assert counted_votes(question) == [pair[::-1]]


def test_a_choice_whose_answer_was_lost_is_not_doubled_once_an_item_is_renamed(open_page, ask):
    question = ask(items=AB, ballot_size=2)
    page = open_page(ballot(question))
    pair = choose_in_vain(page)
    question.change_item(0, name="Z")
    press(page, pair[1])
    expect(message(page)).to_contain_text("on that pair was saved")
    assert question.total() == 1


def test_a_choice_that_never_arrived_is_not_cast_by_what_the_voter_does_next(open_page, ask):
    question = ask(ballot_size=2)
    page = open_page(ballot(question))
    choose_in_vain(page, REQUEST_LOST)
    press(page, "Can\u2019t decide")
    pair = choose_in_vain(page, REQUEST_LOST)
    press(page, pair[1])
    assert [vote["ranking"] for vote in question.stored_votes()] == [pair[::-1]]


def test_undoing_one_pair_or_writing_an_item_in_withdraws_no_vote_on_another(open_page, ask):
    question = ask(ballot_size=2, write_ins="open")
    page = open_page(ballot(question))
    choose_first(page)
    unanswered = choose_in_vain(page)
    press(page, "Undo")
    assert counted_votes(question) == [unanswered]
    again = choose_in_vain(page)
    page.get_by_label("Suggest another").fill("Yew")
    press(page, "Add")
    written_in = choose_first(page)
    assert counted_votes(question) == [written_in, again, unanswered]


def test_a_choice_in_another_tab_withdraws_no_vote_on_another_pair(open_page, ask):
    question = ask(ballot_size=2)
    first = open_page(ballot(question))
    second = second_tab(first)
    cards(second)
    press(first, "Can\u2019t decide")
    unanswered = choose_in_vain(first)
    other = choose_first(second)
    choose_first(first)
    assert counted_votes(question) == [other, unanswered]


def test_in_a_topic_a_choice_whose_answer_was_lost_stands_when_the_known_items_change(open_page, site):
    topic = new_topic(site, questions=1, settings={"ballot_size": 2})
    page = open_page(f"/topics/{topic}/vote")

    def tick(names):
        for name in "ABCD":
            page.get_by_role("checkbox", name=name).set_checked(name in names)
        press(page, "Continue")

    tick("AB")
    unanswered = choose_in_vain(page)
    press(page, "Change the items I know")
    tick("CD")
    other = choose_first(page)
    assert counted_votes(Question(site, f"{topic}-1")) == [other, unanswered]
