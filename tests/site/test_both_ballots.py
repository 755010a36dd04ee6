"""One list of what a voter can rely on, run on the ranking ballot and on the ballot of two cards."""

import pytest
from playwright.sync_api import expect

from tests.site.browsing import PHONE, ballot, button, confirm, counted_votes, ranked, second_tab
from tests.site.controls import cards, message, wait_until_idle
from tests.site.test_lost_answers import ANSWER_LOST, REQUEST_LOST, press
from tests.support.pictures import picture
from tests.support.question import Topic, ok

THUMB_PIXELS = 44
ABSTRACT = "We rebuilt our pipeline three times, and this talk says what broke each time. " * 8


class Ranking:
    size = 4

    def prepare(self, page):
        """Makes a vote ready to send, and returns it."""
        wait_until_idle(page)
        if button(page, "Rank some more").is_visible():
            press(page, "Rank some more")
        expect(page.locator("#pool .chip").first).to_be_visible()
        while ranked(page).count() < 2:
            page.locator("#pool .chip[aria-pressed=false]").first.press("Enter")
        return ranked(page).all_text_contents()

    def send(self, page, vote):
        press(page, "Submit ranking")

    def write_in(self, page, name):
        self.wait(page)
        if button(page, "Rank some more").is_visible():
            press(page, "Rank some more")
        page.get_by_label("write one in").fill(name)
        press(page, "Add")

    def give_up(self, page):
        for name in ranked(page).all_text_contents():
            press(page, f"Leave out: {name}")

    def undo(self, page):
        button(page, "Withdraw my vote").press("Enter")
        confirm(page)
        expect(message(page)).to_have_text("Your vote is withdrawn.")

    def wait(self, page):
        expect(page.locator("[data-step]:visible")).to_have_count(1)
        wait_until_idle(page)

    def vote(self, page):
        self.wait(page)
        vote = self.prepare(page)
        self.send(page, vote)
        return vote


class Pairs(Ranking):
    size = 2

    def prepare(self, page):
        return cards(page)

    def send(self, page, vote):
        press(page, vote[0])

    def write_in(self, page, name):
        self.wait(page)
        page.get_by_label("Suggest another").fill(name)
        press(page, "Add")

    def give_up(self, page):
        press(page, "Drop it")

    def undo(self, page):
        press(page, "Undo")


@pytest.fixture(params=[Ranking(), Pairs()], ids=["ranking", "pairs"])
def kind(request):
    return request.param


@pytest.fixture
def start(visitors, ask, kind):
    """Makes a question with this kind of ballot, and opens it on a phone."""
    visitors.expect_errors("ERR_FAILED", "422")

    def started(**settings):
        question = ask(**{"ballot_size": kind.size, "repeat": "add", **settings})
        page = visitors.open(ballot(question), viewport=PHONE)
        kind.wait(page)
        return question, page

    return started


def send_in_vain(kind, page, fault):
    vote = kind.prepare(page)
    page.route(*fault, times=1)
    kind.send(page, vote)
    expect(message(page)).to_contain_text("will not count your vote twice")
    return vote


def shown(page):
    return page.locator("[data-step]:visible")


def expect_shown(page, words, is_shown=True):
    expect(shown(page).get_by_text(words).locator("visible=true")).to_have_count(1 if is_shown else 0)


@pytest.mark.parametrize("fault", [ANSWER_LOST, REQUEST_LOST], ids=["answer", "request"])
def test_trying_again_after_a_failure_gives_one_vote(start, kind, fault):
    question, page = start()
    vote = send_in_vain(kind, page, fault)
    kind.send(page, vote)
    expect(page.locator(".problem:not(:empty)")).to_have_count(0)
    assert [stored["ranking"] for stored in question.stored_votes()] == [vote]


def test_a_reload_shows_a_vote_whose_answer_was_lost_and_can_undo_it(start, kind):
    question, page = start()
    vote = send_in_vain(kind, page, ANSWER_LOST)
    page.reload()
    expect_shown(page, " > ".join(vote))
    kind.undo(page)
    assert counted_votes(question) == []


def test_a_vote_can_be_undone_after_a_reload_and_a_new_item_and_then_cast_again(start, kind):
    question, page = start()
    first, second = kind.vote(page), kind.vote(page)
    question.change(items=["E"])
    page.reload()
    kind.undo(page)
    assert counted_votes(question) == [first]
    assert kind.vote(page) == second
    assert counted_votes(question) == [second, first]


def test_two_tabs_that_send_the_same_vote_cast_it_once(start, kind):
    question, first = start()
    vote = kind.prepare(first)
    second = second_tab(first)
    kind.wait(second)
    assert kind.prepare(second) == vote
    for page in (first, second):
        kind.send(page, vote)
    assert counted_votes(question) == [vote]


def test_two_tabs_that_send_at_the_same_moment_cast_one_vote(start, kind):
    (question, first), held = start(), []
    vote = kind.prepare(first)
    second = second_tab(first)
    kind.wait(second)
    first.route("**/votes", held.append)
    with first.expect_request("**/votes"):
        first.locator("#submit:visible, #pair .chip").last.press("Enter")
    kind.send(second, vote)
    held[0].continue_()
    wait_until_idle(first)
    assert counted_votes(question) == [vote]


def test_a_voter_whose_votes_were_erased_can_vote_again(start, kind, site):
    question, page = start()
    vote = kind.vote(page)
    (stored,) = question.stored_votes()
    ok(site.admin.post("/api/admin/erasures", json={"voter": stored["voter"]}))
    page.reload()
    vote = kind.vote(page)
    assert counted_votes(question) == [vote]


def test_a_question_made_anew_starts_afresh(start, kind, site):
    question, page = start(items=list("AB"), write_ins="open")
    kind.vote(page)
    kind.write_in(page, "Yew")
    ok(site.admin.delete(question.path), 204)
    question.create(items=list("XY"), ballot_size=kind.size, repeat="add")
    page.reload()
    assert sorted(kind.vote(page)) == list("XY")
    assert question.total() == 1


def test_a_write_ins_fate_is_told_and_a_name_turned_down_is_not_voted_for_again(start, kind):
    question, page = start(write_ins="review")
    kind.write_in(page, "Yew")
    assert "Yew" in kind.vote(page)
    expect_shown(page, "approval: Yew")
    kind.vote(page)
    page.reload()
    expect_shown(page, "approval: Yew")
    question.change_item(4, status="hidden")
    page.reload()
    expect_shown(page, "removed by the organiser: Yew")
    kind.write_in(page, "yew")
    expect(message(page)).to_contain_text("turned down or removed “Yew”")
    question.change_item(4, status="shown")
    page.reload()
    kind.wait(page)
    expect_shown(page, "organiser: Yew", is_shown=False)


def test_a_write_in_outlives_a_reload_until_it_is_sent(start, kind):
    question, page = start(write_ins="open")
    kind.write_in(page, "Yew")
    page.reload()
    assert "Yew" in kind.vote(page)
    assert question.names() == [*"ABCD", "Yew"]


def test_a_write_in_given_up_after_a_failure_is_never_sent(start, kind):
    question, page = start(write_ins="open")
    kind.write_in(page, "Tpyo")
    send_in_vain(kind, page, REQUEST_LOST)
    kind.give_up(page)
    page.reload()
    kind.wait(page)
    if kind.size > 2:
        press(page, "A", "B")
    vote = kind.vote(page)
    assert (counted_votes(question), question.names()) == ([vote], list("ABCD"))


def test_holding_enter_is_one_press(start, kind):
    question, page = start(items=list("ABCDEFGH"), ballots_per_judge=9)
    kind.prepare(page)
    page.locator("#submit:visible, #pair .chip").first.focus()
    for _ in range(4):
        page.keyboard.down("Enter")
        wait_until_idle(page)
        page.locator("#pool .chip:visible, #pair .chip").first.focus()
    page.keyboard.up("Enter")
    assert (question.total(), ranked(page).count()) == (1, 0)


def test_the_buttons_fit_a_thumb(start, kind):
    _, page = start()
    kind.vote(page)
    kind.prepare(page)
    buttons = page.locator("#ranking button, #undo-pair, #undecided, [data-withdraw]").locator("visible=true")
    sides = [one.bounding_box()[side] for one in buttons.all() for side in ("width", "height")]
    assert min(sides) >= THUMB_PIXELS


def open_topic(visitors, site, kind, **settings):
    settings = {"ballot_size": kind.size, "repeat": "add", **settings}
    topic = Topic(site, "ABCD", settings, one={}, two={})
    page = visitors.open(f"/topics/{topic.slug}/vote", viewport=PHONE)
    press(page, "Tick all", "Continue")
    return page


def test_in_a_topic_a_reload_stays_on_the_question_and_an_undone_vote_is_no_answer(visitors, site, kind):
    page = open_topic(visitors, site, kind)
    title = page.locator("h1").text_content()
    kind.vote(page)
    expect(page.locator("#answered")).to_have_text("1 of 2 questions answered")
    page.get_by_text("All questions").press("Enter")
    press(page, title)
    kind.prepare(page)
    page.reload()
    kind.wait(page)
    expect(page.locator("h1")).to_have_text(title)
    kind.undo(page)
    expect(page.locator("#answered")).to_have_text("0 of 2 questions answered")
    expect(page.locator("#question-list .tag")).to_have_count(0)


def test_a_judge_sees_how_many_are_done_and_is_thanked_at_the_end(start, kind):
    question, page = start(ballots_per_judge=2)
    for done in (0, 1):
        expect_shown(page, f"{done} of 2 done")
        expect_shown(page, "Thank you", is_shown=False)
        expect_shown(page, "stop when you like", is_shown=False)
        kind.vote(page)
    page.reload()
    expect_shown(page, "Thank you")
    kind.undo(page)
    expect_shown(page, "1 of 2 done")
    kind.vote(page)
    expect_shown(page, "Thank you")
    page.get_by_role("button", name="some more").press("Enter")
    kind.vote(page)
    assert question.total() == 3


def test_in_a_topic_a_question_is_answered_once_a_judge_has_done_its_ballots(visitors, site, kind):
    page = open_topic(visitors, site, kind, ballots_per_judge=2)
    title = page.locator("h1").text_content()
    kind.vote(page)
    page.reload()
    expect_shown(page, "1 of 2 done")
    expect(page.locator("h1")).to_have_text(title)
    expect(page.locator("#answered")).to_have_text("0 of 2 questions answered")
    kind.vote(page)
    expect(page.locator("#answered")).to_have_text("1 of 2 questions answered")


def test_a_voter_goes_on_after_one_vote_is_excluded_and_is_stopped_once_all_are(start, kind):
    question, page = start()
    kind.vote(page), kind.vote(page)
    question.moderate("exclude", ids=[2])
    page.reload()
    kind.vote(page)
    assert question.total() == 2
    question.moderate("exclude", ids=[1, 3])
    page.reload()
    expect_shown(page, "You cannot vote on this again")


def test_a_vote_after_the_close_is_told_to_be_too_late(start, kind, visitors):
    visitors.expect_errors("409")
    question, page = start()
    question.change(closed=True)
    kind.vote(page)
    expect_shown(page, "Voting has closed")
    expect(message(page)).to_contain_text("too late")


def test_a_new_phone_makes_one_request_and_another_if_items_are_dealt(visitors, ask, kind):
    page, asked = visitors.open("/healthz"), []
    page.on("request", lambda request: "/api/" in request.url and asked.append(request.url))
    page.goto(ballot(ask(ballot_size=kind.size)))
    kind.wait(page)
    ends = {url.rpartition("/")[2] for url in asked}
    assert ends - {"next-ballot?size=2"} == {"voter-state?items=true"}


@pytest.mark.parametrize("kind", [Pairs()], ids=["pairs"])
class TestPairsAlone:
    def test_undo_after_cant_decide_brings_that_pair_back_and_withdraws_nothing(self, start, kind):
        question, page = start()
        vote, skipped = kind.vote(page), cards(page)
        press(page, "Can\u2019t decide")
        page.reload()
        kind.undo(page)
        assert (cards(page), counted_votes(question)) == (skipped, [vote])
        kind.undo(page)
        assert (cards(page), counted_votes(question)) == (vote, [])

    def test_cant_decide_keeps_a_suggestion_and_its_pair_is_not_asked_again(self, start, kind):
        question, page = start(items=list("AB"), write_ins="open")
        kind.write_in(page, "Yew")
        first = cards(page)
        press(page, "Can\u2019t decide")
        assert cards(page) == ["Yew", "A" if first == ["Yew", "B"] else "B"]
        for _ in range(3):
            kind.vote(page)
        expect_shown(page, "You have been through every pair")
        assert len({frozenset(vote) for vote in counted_votes(question)}) == question.total() == 3

    def test_a_name_that_was_merged_is_not_taken_for_a_new_one(self, start, kind):
        question, page = start(items=list("AB"), write_ins="review")
        kind.write_in(page, "Yew")
        kind.vote(page)
        question.change_item(2, merge_into=0)
        page.reload()
        kind.write_in(page, "yew")
        expect(message(page)).to_contain_text("“A” has been suggested or listed already")

    def test_a_judge_who_ticked_too_few_items_can_still_finish(self, visitors, site, kind):
        settings = {"ballot_size": 2, "ballots_per_judge": 2}
        topic = Topic(site, list("ABCD"), settings, only={})
        page = visitors.open(f"/topics/{topic.slug}/vote", viewport=PHONE)
        for name in "AB":
            page.locator("#known").get_by_text(name, exact=True).click()
        page.locator("#ticking button.primary").click()
        for _ in range(2):
            kind.vote(page)
        expect(page.locator("#answered")).to_have_text("1 of 1 question answered")

    def test_another_device_asks_only_the_pairs_that_are_left(self, visitors, ask, kind):
        question = ask(items=list("ABC"), ballot_size=2, voting="invite")
        judge = question.invite()
        for vote in ("A>B", "C>A"):
            question.cast(vote, judge)
        page = visitors.open(f"{ballot(question)}#invite={judge.headers['voter-token']}")
        assert sorted(cards(page)) == list("BC")
        question.cast("C>B", judge)
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect_shown(page, "You have been through every pair")

    def test_skipped_pairs_can_be_asked_again(self, start, kind):
        question, page = start(items=list("AB"))
        press(page, "Can\u2019t decide", "Go through the pairs I skipped")
        assert [kind.vote(page)] == counted_votes(question)

    def test_a_pair_with_pictures_and_abstracts_fits_a_phone(self, visitors, ask, kind):
        items = [{"name": f"A talk about {name}", "description": ABSTRACT} for name in "AB"]
        question = ask(
            title="Which talk should we accept?",
            items=items,
            ballot_size=2,
            voting="invite",
            ballots_per_judge=1,
        )
        for item in (0, 1):
            ok(question.put_picture(item, picture(size=(800, 600))))
        link = f"{ballot(question)}#invite={question.invite().headers['voter-token']}"
        page = visitors.open(link, viewport=PHONE)
        cards(page)
        pair, below = page.locator("#pair").bounding_box(), page.locator("#undecided").bounding_box()
        assert pair["y"] + pair["height"] <= below["y"] <= PHONE["height"] - below["height"]


def test_after_the_close_a_voter_is_told_of_all_their_votes(start, kind):
    question, page = start()
    kind.vote(page), kind.vote(page)
    kind.wait(page)
    question.change(closed=True)
    page.reload()
    expect_shown(page, "You cast 2 votes. The last is below.")


def test_a_judge_who_has_finished_can_still_write_one_in(start, kind):
    question, page = start(ballots_per_judge=1, write_ins="review")
    kind.vote(page)
    expect_shown(page, "Thank you")
    kind.write_in(page, "Late")
    assert "Late" in kind.vote(page)
    expect_shown(page, "Thank you")
    question.change(closed=True)
    page.reload()
    expect_shown(page, "not all of it counts")
    expect_shown(page, "The order of the other items counts", is_shown=False)  # there is one other


@pytest.mark.parametrize("kind", [Ranking()], ids=["ranking"])
@pytest.mark.parametrize(("target", "kept"), [(3, ["D", "B", "C"]), (2, ["C", "B"])])
def test_an_unsent_ranking_keeps_the_place_of_an_item_that_is_merged(start, kind, target, kept):
    question, page = start(items=list("ABCD"))
    for name in "ABC":
        page.locator(f'#pool .chip[data-name="{name}"]').press("Enter")
    question.change_item(0, merge_into=target)
    page.reload()
    expect(ranked(page)).to_have_text(kept)
