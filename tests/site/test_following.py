"""Open pages, with their subject changed under them."""

import re

from playwright.sync_api import expect

from hammerrank.web.live import LiveRoute
from hammerrank.web.site import ROUTERS
from tests.site.browsing import PHONE, TALL, button, expect_standings, new_topic, second_tab
from tests.support.question import Question, ok

PUBLIC_PAGES = [
    "/",
    *(f"/topics/{{topic}}{view}" for view in ("", "/items/0-oak", "/face-off", "/scatter")),
    "/topics/{topic}/fit?want={topic}-1",
    *(f"/questions/{{topic}}-1{view}" for view in ("", "/log", "/embed", "/room")),
]
READ_PAGE = """markup => {
  const root = markup ? new DOMParser().parseFromString(markup, "text/html") : document;
  const main = root.querySelector("main").cloneNode(true);
  const madeByScripts = "time, noscript, #first-fits, [data-fetches-part]";
  for (const made of main.querySelectorAll(madeByScripts)) made.remove();
  const links = [...main.querySelectorAll("a")].map((link) => link.getAttribute("href"));
  return [root.title, main.textContent.replace(/\\s+/g, " "), links];
}"""


def as_reloaded(page):
    """Waits until the open page reads as a fresh copy of it does, and returns that reading."""
    for _ in range(300):
        fresh = page.evaluate(READ_PAGE, page.request.get(page.url).text())
        if page.evaluate(READ_PAGE) == fresh:
            break
        page.wait_for_timeout(100)
    assert page.evaluate(READ_PAGE) == fresh, page.url
    return fresh


def test_every_public_page_follows_its_subject(site, visitors):
    topic = new_topic(site, items=["Oak", "Elm", "Ash"], listed=True, settings={"min_votes": 0})
    path, first = f"/api/topics/{topic}", Question(site, f"{topic}-1")
    for question in (first, Question(site, f"{topic}-2")):
        question.cast("Oak>Elm>Ash")
    pages = {address: visitors.open(address.format(topic=topic)) for address in PUBLIC_PAGES}
    for page in pages.values():
        page.evaluate("window.isTheSameVisit = true")
    readings = {address: as_reloaded(page) for address, page in pages.items()}

    def unchanged_by(change):
        change()
        before = dict(readings)
        readings.update({address: as_reloaded(page) for address, page in pages.items()})
        return {
            address.rpartition("/")[2] or "front" for address in pages if readings[address] == before[address]
        }

    def put(**fields):
        return lambda: ok(site.admin.put(path, json=fields))

    assert unchanged_by(put(title="Trees")) == set()
    assert unchanged_by(lambda: first.cast("Ash>Elm>Oak", weight=3)) == {"front"}
    assert unchanged_by(lambda: first.change_item(0, name="Holm oak")) == {"front"}
    assert "face-off" not in unchanged_by(put(items=["Fir"]))
    assert "{topic}" not in unchanged_by(put(settings={"closed": True}))
    assert unchanged_by(put(settings={"results": "admin"})) == {"front"}
    assert [
        address for address, page in pages.items() if page.locator(".standings, .leaders, .placings").count()
    ] == []
    assert unchanged_by(put(settings={"results": "public"})) == {"front"}
    assert unchanged_by(lambda: ok(site.admin.delete(path), 204)) == set()
    assert all(page.evaluate("window.isTheSameVisit") for page in pages.values())


def test_no_public_page_is_missing_from_that_list():
    routes = [route for router in ROUTERS for route in router.routes]
    others = re.compile(r"/admin|/static|.*/parts/|.*/vote$|.*\.\w+$")  # the ballots have tests of their own
    pages = [route for route in routes if not others.match(route.path)]
    addresses = [address.format(topic="t").partition("?")[0] for address in PUBLIC_PAGES]
    assert [route.path for route in pages if not any(map(route.path_regex.match, addresses))] == []
    assert all(isinstance(route, LiveRoute) for route in pages)


def test_an_open_explanation_and_the_compare_menus_follow_too(ask, visitors):
    question = ask(items=["Oak", "Elm", "Ash"])
    question.cast("Oak>Elm>Ash")
    page = visitors.open(f"/questions/{question.slug}?open=pairs", viewport=TALL)
    page.get_by_label("With").select_option("Ash")
    button(page, "Why? Oak and Elm").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("Oak is above Elm")
    question.cast("Elm>Oak>Ash", weight=50)
    expect(dialog).to_contain_text("Elm is above Oak")
    question.change(items=["Fir"])
    question.change_item(0, status="hidden")
    expect(dialog).to_contain_text("no longer in the ranking")
    expect(page.locator("[name=b] option")).to_have_text(["Elm", "Ash", "Fir"])
    expect(page.locator("[name=b]")).to_have_value("Ash")
    visitors.expect_errors("403")
    question.change(results="admin")
    expect(dialog).to_have_count(0)
    expect(page.locator(".heat")).to_have_count(0)


def test_an_update_keeps_what_the_reader_typed_and_chose(site, visitors):
    topic = new_topic(site, questions=13)
    page = visitors.open(f"/topics/{topic}")
    page.get_by_label("Against").select_option("D")
    page.get_by_label("Find a question").fill("13")
    Question(site, f"{topic}-13").cast("B>A")
    Question(site, f"{topic}-2").change(closed=True, title="Renamed")
    ok(site.admin.put(f"/api/topics/{topic}", json={"items": ["E"]}))
    expect(page.locator("#items a")).to_have_count(5)
    expect(page.locator("#questions > li:visible")).to_have_text([re.compile(r"Question 13\s+1 vote")])
    expect(page.get_by_label("Find a question")).to_be_focused()
    expect(page.get_by_label("Against")).to_have_value("D")


def test_nothing_is_computed_for_a_finding_until_the_reader_scrolls_to_it(site, ask, visitors):
    def computed():
        views = ("groups_part", "trend_part", "segments_part", "heat_map", "places_part")
        return [site.metric("hammerrank_computations_total", view=view) for view in views]

    question = ask(published_tag="region")
    before = computed()
    question.cast_all(["A>B>C>D"] * 30)
    page = visitors.open(f"/questions/{question.slug}", viewport={**PHONE, "height": 400})
    expect(page.locator(".standings .interval")).to_have_count(4)
    assert computed() == before
    page.set_viewport_size(TALL)
    expect(page.locator("#groups summary")).to_contain_text("do not split")
    expect(page.locator("#trend summary")).to_contain_text("no trend yet")
    expect(page.locator("#segments summary")).to_contain_text("Too few have voted")
    assert computed() == [*(count + 1 for count in before[:3]), *before[3:]]


def test_a_finding_on_its_line_follows_the_votes_and_opens_once_there_is_one(ask, visitors):
    question = ask()
    question.cast_all(["A>B>C>D"] * 30)
    page = visitors.open(f"/questions/{question.slug}", viewport=TALL)
    expect(page.locator("#groups summary")).to_contain_text("do not split")
    expect(page.locator("#groups .finding")).to_be_hidden()
    question.cast_all(["D>C>B>A"] * 30)
    expect(page.locator("#groups .finding")).to_contain_text("fall into 2 groups")
    expect(page.locator("#groups .finding")).to_be_visible()


def test_eight_windows_of_one_browser_all_load_and_follow(ask, visitors):
    question = ask(items=list("AB"))
    pages = [visitors.open(f"/questions/{question.slug}/embed")]
    pages += [second_tab(pages[0]) for _ in range(7)]
    question.cast("B>A")
    for page in pages:
        expect_standings(page, "BA")


def test_a_hidden_tab_lets_go_of_its_stream_and_catches_up(site, ask, visitors):
    def set_hidden(is_hidden):
        script = """value => {
          Object.defineProperty(document, "hidden", { value, configurable: true });
          document.dispatchEvent(new Event("visibilitychange"));
        }"""
        page.evaluate(script, is_hidden)

    question = ask(items=list("AB"))
    page = visitors.open("/healthz")
    with page.expect_request(lambda request: request.resource_type == "eventsource") as stream:
        page.goto(f"/questions/{question.slug}")
    expect(page.locator(".tag.live")).to_be_visible()
    with page.expect_event("requestfailed", lambda request: request == stream.value):
        set_hidden(True)
    question.cast("B>A")
    set_hidden(False)
    expect_standings(page, "BA")


def test_the_organiser_sees_the_turnout_of_a_secret_election_rise(ask, visitors):
    question = ask(voting="invite", secret=True)
    voter = question.invite()
    pages = [visitors.admin(f"/admin/questions/{question.slug}{tab}") for tab in ("", "/invites", "/votes")]
    pages[1].get_by_label("Names or addresses").fill("Ann")
    question.cast("A>B", voter)
    for page in pages:
        expect(page.locator("#turnout")).to_contain_text("1 of 1 have voted")
    expect(pages[1].get_by_label("Names or addresses")).to_have_value("Ann")
