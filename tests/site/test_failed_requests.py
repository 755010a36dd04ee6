"""Every request lost, delayed or answered by something else, and what the page then says and keeps."""

import itertools

from playwright.sync_api import expect

from tests.site.browsing import ballot, button, confirm, counted_votes, new_topic, pick, ranked, submit
from tests.site.controls import (
    each_control,
    fill_in,
    freeze_time,
    message,
    press,
    wait_for_parts,
    wait_until_idle,
)
from tests.support.exhaustive import EXHAUSTIVE
from tests.support.question import Question
from tests.support.server import ADMIN_TOKEN

FAULTS = {
    "lost": lambda route: route.abort(),
    "gateway": lambda route: route.fulfill(status=504, json={"message": "Gateway Timeout"}),
    "portal": lambda route: route.fulfill(
        status=200, content_type="text/html", body="<h1>Join our Wi-Fi</h1>"
    ),
    "hung": lambda route: None,
    "answer lost": lambda route: (route.fetch(), route.abort()),
}
NETWORK_ERRORS = ("ERR_FAILED", "504")


def in_turn(faults):
    """Yields the faults for one request after another: the next one, or with EXHAUSTIVE=1 all."""
    return itertools.cycle([faults] if EXHAUSTIVE else [[fault] for fault in faults])


class Network:
    """Spoils one of the page's requests to the API."""

    def __init__(self, page):
        self._page, self._fault = page, None
        page.route("**/api/**", self._handle)

    def spoil(self, fault, is_wanted):
        self._fault, self._is_wanted, self.has_struck = fault, is_wanted, False

    def _handle(self, route):
        if self._fault and not self.has_struck and self._is_wanted(route.request):
            self.has_struck = True
            FAULTS[self._fault](route)
        else:
            route.continue_()

    def wait(self):
        """Until the page is idle. A hung request must first be mentioned, then given up."""
        page = self._page
        while not self.has_struck and page.locator("[aria-busy=true]").count():
            page.wait_for_timeout(5)
        if self.has_struck and self._fault == "hung":
            page.clock.run_for(4_000)
            expect(message(page)).to_contain_text("Still waiting")
            page.clock.fast_forward(600_000)
        wait_until_idle(page)


def test_each_of_the_admins_controls_says_that_no_answer_came_and_keeps_what_was_typed(visitors, site):
    visitors.expect_errors(*NETWORK_ERRORS)
    network, faults = None, in_turn(["lost", "gateway", "portal", "hung"])
    # One script sends for all of them.
    for page, control, _ in itertools.islice(each_control(visitors, site), 0, None, 1 if EXHAUSTIVE else 3):
        network = network or Network(page)
        field, typed = fill_in(control)
        for fault in next(faults):
            wait_for_parts(page)
            network.spoil(fault, lambda request: request.method != "GET")
            with page.expect_request(lambda request: request.method != "GET"):
                press(page, control)
            network.wait()
            expect(message(page)).to_contain_text("No answer came")
            expect(message(page)).to_be_in_viewport()
            if field:
                expect(field).to_have_value(typed)


def test_whichever_request_of_a_vote_fails_it_is_told_and_trying_again_adds_one_vote(visitors, ask):
    question = ask(repeat="add")
    page = visitors.open(ballot(question))
    visitors.expect_errors(*NETWORK_ERRORS)
    freeze_time(page)
    network = Network(page)
    # The state is read before the vote and after it. Only a first vote asks for a token.
    faults = in_turn(["lost", "gateway", "hung", "portal"])
    trials = [(next(faults)[0], "/voters")]
    trials += [(fault, step) for step in ("before", "/votes", "after") for fault in next(faults)]
    trials += [("answer lost", step) for step in ("/votes", "after")]
    for count, (fault, step) in enumerate(trials, 1):
        for name in "AB":
            button(page, name).press("Enter")

        def is_wanted(request, step=step, count=count):
            if "/voter-state" in request.url:
                return step == ("after" if question.total() == count else "before")
            return request.url.endswith(step)

        network.spoil(fault, is_wanted)
        button(page, "Submit ranking").press("Enter")
        network.wait()
        expect(message(page)).to_contain_text("will not count your vote twice")
        # The same ranking made anew, or every other time another one if the first was not stored.
        is_changed = count % 2 == 0 and question.total() < count
        for name in "C" if is_changed else "BB":
            button(page, name).press("Enter")
        button(page, "Submit ranking").press("Enter")
        button(page, "Rank some more").press("Enter")
        votes = counted_votes(question)
        assert (len(votes), votes[0]) == (count, list("ABC" if is_changed else "AB")), (fault, step)


def test_a_ballot_takes_no_edit_while_its_vote_is_on_the_way(visitors, ask):
    question, held = ask(), []
    page = visitors.open(ballot(question))
    pick(page, "A", "B")
    page.route("**/votes", held.append)
    with page.expect_request("**/votes"):
        button(page, "Submit ranking").click()
    pick(page, "C")
    button(page, "Move up: B").press("ArrowUp")
    expect(ranked(page)).to_have_text(["A", "B"])
    held[0].continue_()
    expect(page.locator(".receipt .places:visible")).to_have_text("A > B")


def test_opening_skipping_moving_on_and_withdrawing_each_survive_a_failure(visitors, site):
    topic = new_topic(site, questions=3, settings={"unranked": "last", "repeat": "add"})
    page = visitors.open("/healthz")
    visitors.expect_errors(*NETWORK_ERRORS)
    network = Network(page)
    network.spoil("gateway", lambda request: request.url.endswith("/progress"))
    page.goto(f"/topics/{topic}/vote")
    button(page, "Try again").click()
    expect(button(page, "Skip")).to_be_visible()
    network.spoil("lost", lambda request: request.url.endswith("items=true"))
    button(page, "Skip").click()
    expect(message(page)).to_contain_text("cannot be reached")
    network.spoil("lost", lambda request: request.url.endswith("items=true"))
    pick(page, "A")
    submit(page)  # the next question did not come, so this one's receipt does
    network.spoil("answer lost", lambda request: request.method == "DELETE")
    for words in ("cannot be reached", "Your vote is withdrawn"):
        button(page, "Withdraw my vote").click()
        confirm(page)
        expect(message(page)).to_contain_text(words)
    assert sum(Question(site, f"{topic}-{number}").total() for number in (1, 2, 3)) == 0


def test_a_page_is_live_only_while_it_hears_from_the_server(visitors, ask):
    question = ask()
    page = visitors.open("/healthz")
    visitors.expect_errors(*NETWORK_ERRORS, "EventSource's response has a MIME type")
    freeze_time(page)
    page.goto(f"/questions/{question.slug}/room")
    live, lost = page.locator(".tag.live"), page.get_by_text("The connection is lost")
    for fault in ("lost", "gateway", "portal", "hung"):
        expect(live).to_be_visible()
        page.route("**/room", FAULTS[fault])
        while not lost.is_visible():  # the open stream seems silent, and nothing else gets through
            page.clock.fast_forward(30_000)
        expect(live).to_be_hidden()
        page.unroute("**/room")
        while lost.is_visible():
            page.clock.fast_forward(2_000)


def test_an_expired_sign_in_is_renewed_in_place_and_the_form_then_saved(visitors, ask):
    question = ask()
    page = visitors.admin(f"/admin/questions/{question.slug}/items")
    visitors.expect_errors("401")
    page.get_by_label("New items").fill("E\nA")
    page.context.clear_cookies()
    button(page, "Add items").click()
    page.get_by_label("Admin token").fill(ADMIN_TOKEN)
    page.keyboard.press("Enter")
    expect(message(page)).to_contain_text("1 item added. The rest are there already")
    assert question.names() == list("ABCDE")


def test_a_refused_export_is_a_page(visitors, ask):
    question = ask()
    question.cast("A=B>C")
    page = visitors.admin(f"/admin/questions/{question.slug}/files")
    visitors.expect_errors("422", "409")
    detail = question.admin.get(f"{question.admin_path}/export?format=tsv").json()["detail"]
    page.get_by_role("link", name="Tab-separated").click()
    expect(page.locator("[data-detail]")).to_have_text(detail)


def test_invites_whose_answer_was_lost_are_shown_on_the_next_try_and_made_once(visitors, site, ask):
    question = ask(voting="invite")
    page = visitors.admin(f"/admin/questions/{question.slug}/invites")
    visitors.expect_errors(*NETWORK_ERRORS)
    Network(page).spoil("answer lost", lambda request: request.method == "POST")
    page.get_by_label("Names or addresses").fill("Ann\nBob")
    button(page, "Make links as CSV").press("Enter")
    expect(message(page)).to_contain_text("will not be made twice")
    button(page, "Make links as CSV").press("Enter")
    expect(page.locator("#invite-links input")).to_have_count(2)
    assert site.admin.get(f"{question.admin_path}/invites").json()["invited"] == 2
