"""Each page, on a topic in which every name is markup: accessible, whole at any width, and all text."""

from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from hammerrank.http.routing import Route
from hammerrank.web.site import ROUTERS
from tests.site.browsing import TALL, button, new_topic, submit, wait_until_drawn
from tests.support.pictures import picture
from tests.support.question import Question, ok
from tests.support.tagged import import_dated

SCRIPT, IMAGE, QUOTE = "<script>alert(1)</script>", '"><img src=x onerror=alert(2)>', "'><img src=x> &amp;"
LONG_NAMES = [
    "Internationalisierung der Bundesverwaltung und ihrer nachgeordneten Behörden",
    "Stadtbibliotheken",
    "مكتبة الإسكندرية الجديدة 2002",
    "国立国会図書館関西館の資料を電子化して一般に公開する",
]
NAMES = [SCRIPT, IMAGE, QUOTE, "W" * 200, "</svg><img src=x>", "עברית (2)", *LONG_NAMES]
TITLE = f"{IMAGE} {SCRIPT} שאלה 7?"
LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text("utf-8")

PAGES = [
    "/",
    *(f"/topics/{{topic}}{view}" for view in ("", "/vote", "/items/0", "/face-off", "/scatter")),
    "/questions/{question}?tag={tag}",
    "/topics/{topic}/fit?want={topic}-1&avoid={question}",
    *(f"/questions/{{question}}{view}" for view in ("", "/log", "/vote", "/embed", "/room")),
    *(
        f"/admin{view}"
        for view in ("", "/creators", "/new/topics", "/import", "/topics/{topic}", "/topics/{topic}/files")
    ),
    *(
        f"/admin/questions/{{question}}{tab}"
        for tab in (
            "",
            "/settings",
            "/items",
            "/items/0",
            "/invites",
            "/organisers",
            "/keys",
            "/votes?source=admin&limit=5",
            "/files",
            "/judges",
        )
    ),
]
WITHOUT_NAMES = ["/", "/admin/creators", "/admin/new/topics", "/admin/import"]


@pytest.fixture(scope="module")
def slugs(site):
    topic = new_topic(site, title=TITLE, items=NAMES, settings={"write_ins": "review"})
    for number in (1, 2):
        question = Question(site, f"{topic}-{number}")
        question.change(title=f"{number} {TITLE}")
        sides = [(1, NAMES, IMAGE)] * 60 + [(2, NAMES[::-1], LONG_NAMES[2])] * 40
        votes = [(day, {"ranking": ranking, "tags": {SCRIPT: value}}) for day, ranking, value in sides]
        import_dated(question, votes)
        question.change(published_tag=SCRIPT)
    question.cast([f"{IMAGE}!", SCRIPT], voter=IMAGE)
    ok(question.upload(f"{SCRIPT}\t{QUOTE}\n", filename=IMAGE, format="tabs"), 201)
    ok(site.admin.post(f"{question.admin_path}/keys", json={"label": f"{IMAGE} Stadtbibliotheken"}), 201)
    ok(site.admin.post(f"{question.admin_path}/invites", json={"labels": [IMAGE, QUOTE, *LONG_NAMES]}), 201)
    for item, name in enumerate(NAMES[:2]):
        link = f"https://{'w' * 60}.example.org/{name}"
        question.change_item(item, description=f"{name}\n{LONG_NAMES[0]}", link=link)
        ok(question.put_picture(item, picture()))
    question.change(description=f"{SCRIPT}\n{IMAGE}")
    for links in (f"{question.admin_path}/organisers", "/api/admin/creators"):
        ok(site.admin.post(links, json={"label": f"{IMAGE} {LONG_NAMES[2]}"}), 201)
    question.change(title=f"2 {TITLE} {LONG_NAMES[2]}", closes_at="2090-01-01T00:00Z")
    return {"topic": topic, "question": question.slug, "tag": quote(f"{SCRIPT}:{IMAGE}")}


def require_names_as_text(page):
    assert page.locator('body script, img[src="x"], [onerror]').count() == 0


def layout_faults(page, width, height=1080):
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("new Promise(requestAnimationFrame)")  # by then the page has heard of its new size
    return [(width, fault) for fault in page.evaluate(LAYOUT_FAULTS)]


def require_accessible(page):
    """In light on a desktop, then in dark on phones."""
    page.evaluate(Axe().axe_script)
    faults = layout_faults(page, 390)
    for scheme, width in [("light", 1920), ("dark", 320)]:
        page.emulate_media(color_scheme=scheme)
        faults += layout_faults(page, width)
        violations = page.evaluate("axe.run({resultTypes: ['violations']}).then(found => found.violations)")
        faults += [(scheme, one["id"], one["impact"], one["nodes"][0]["html"]) for one in violations]
    assert faults == []


@pytest.mark.parametrize("address", PAGES)
def test_a_page_is_accessible_fits_a_phone_and_shows_names_as_text(visitors, slugs, address):
    page = visitors.open(address.format(**slugs), as_admin=address.startswith("/admin"), viewport=TALL)
    if page.locator(".fold").count():
        page.set_viewport_size({**TALL, "height": 6000})
        page.locator(".fold").evaluate_all("all => all.forEach((one) => (one.open = true))")
    wait_until_drawn(page)
    require_names_as_text(page)
    if address not in WITHOUT_NAMES:
        expect(page.locator("main")).to_contain_text(TITLE)
    require_accessible(page)


def test_the_layout_check_finds_each_kind_of_fault(visitors):
    page = visitors.open("/admin", bypass_csp=True)
    page.set_content(
        '<p style="width: 30px; overflow-wrap: anywhere">unbroken</p><p>1 > עברית > 2</p>'
        '<p style="height: 5px; overflow: auto">cut</p><p style="margin-left: 400px">far</p>'
        '<p>under</p><p style="margin-top: -34px">over</p>'
    )
    kinds = {fault.partition(":")[0] for _, fault in layout_faults(page, 320)}
    assert kinds == {
        "broken",
        "not isolated",
        "clipped",
        "off the side",
        "wider than the window",
        "overlapping",
    }


def test_a_rooms_screen_fits_twelve_long_names_without_scrolling(visitors, ask):
    names = [f"{number} {LONG_NAMES[number % 4]} {LONG_NAMES[0]}" for number in range(14)]
    question = ask(items=names, title=LONG_NAMES[0] * 2, closes_at="2090-01-01T00:00Z")
    question.cast(names)
    page = visitors.open(f"/questions/{question.slug}/room")
    for size in [(1920, 1080), (1280, 720), (800, 600)]:
        assert layout_faults(page, *size) == []
        expect(page.locator(".standings tbody tr").nth(11)).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollHeight") == size[1]


def test_the_embed_fits_its_last_row_into_its_frame(visitors):
    for slug in ("readable", "demo-election", "demo-judging", "demo-leaderboard"):
        page = visitors.open(f"/questions/{slug}/embed")
        wait_until_drawn(page)
        for width in (360, 700):
            assert layout_faults(page, width, 640) == []
            expect(page.locator("tbody tr").last).to_be_in_viewport(ratio=1)
            assert page.evaluate("document.documentElement.scrollHeight") == 640


def test_submit_comes_after_every_candidate_and_removing_a_row_does_not_scroll(visitors, ask):
    names = [f"{LONG_NAMES[0]} {number}" for number in range(9)]
    page = visitors.open(f"/questions/{ask(items=names, unranked='last').slug}/vote")
    wait_until_drawn(page)
    assert layout_faults(page, 360, 800) == []
    assert (
        button(page, "Submit ranking").bounding_box()["y"]
        > page.locator("#pool .chip").last.bounding_box()["y"]
    )
    for name in names:
        button(page, name).press("Enter")
    remove = button(page, f"Leave out: {names[2]}")
    remove.evaluate("button => button.scrollIntoView()")
    scrolled = page.evaluate("scrollY")
    remove.click()
    expect(page.locator("#ranked")).to_have_text("8 of 9 ranked.")
    assert page.evaluate("scrollY") == scrolled > 0


def test_no_page_is_missing_from_that_list():
    routes = [route for router in ROUTERS for route in router.routes if isinstance(route, Route)]
    addresses = [address.format(topic="t", question="q", tag="").partition("?")[0] for address in PAGES]
    unvisited = [route.path for route in routes if not any(map(route.path_regex.match, addresses))]
    files = (".svg", ".png", ".txt", ".xml", "/report.html")  # test_report.py visits the last
    assert [path for path in unvisited if "/parts/" not in path and not path.endswith(files)] == []


@pytest.mark.parametrize("address", ["/admin", "/questions/none"])
def test_the_sign_in_and_error_pages_are_accessible(visitors, address):
    visitors.expect_errors("404")
    require_accessible(visitors.open(address))


def test_a_filled_ballot_its_receipt_and_an_explanation_are_accessible_and_all_text(visitors, slugs):
    page = visitors.open("/questions/{question}/vote".format(**slugs))
    chosen = [*NAMES[:4], *NAMES[5:]]
    for name in chosen:
        button(page, name).press("Enter")
    button(page, f"Tie with the one above: {IMAGE}").click()
    expect(page.locator("#ranking .name")).to_have_text(chosen)
    require_accessible(page)
    submit(page)
    expect(page.locator(".receipt .places")).to_contain_text(f"{SCRIPT} = {IMAGE} > {QUOTE}")
    require_names_as_text(page)

    page.get_by_role("link", name="Go to the results").click()
    button(page, f"Why? {SCRIPT} and {IMAGE}").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"{SCRIPT} is above {IMAGE}")
    require_names_as_text(page)
    require_accessible(page)


def test_a_pair_of_cards_is_accessible_and_all_text(visitors, ask):
    items = [{"name": name, "description": IMAGE, "link": "https://example.org"} for name in NAMES[3:7:3]]
    question = ask(items=items, ballot_size=2, description=SCRIPT, write_ins="review")
    ok(question.put_picture(0, picture()))
    page = visitors.open(f"/questions/{question.slug}/vote")
    expect(page.locator("#description")).to_have_text(SCRIPT)
    require_names_as_text(page)
    require_accessible(page)


def test_names_in_an_uploads_preview_stay_text(visitors):
    page = visitors.admin("/admin/import")
    page.set_input_files(
        "[type=file]",
        {"name": IMAGE, "mimeType": "text/plain", "buffer": f"{SCRIPT}\t{IMAGE}\n".encode() * 2},
    )
    expect(page.locator(".preview")).to_contain_text(f"{SCRIPT}, {IMAGE}")
    require_names_as_text(page)


def test_names_in_the_chart_stay_text(site, slugs):
    chart = ElementTree.fromstring(site.client().get("/questions/{question}/chart.svg".format(**slugs)).text)
    assert {SCRIPT, IMAGE} <= {element.text for element in chart.iter()}
    assert {element.tag.rpartition("}")[2] for element in chart.iter()} <= {
        "svg",
        "title",
        "g",
        "rect",
        "text",
        "line",
        "circle",
    }


def test_tags_fit_a_phone_and_stay_text(visitors, site, ask):
    values = [name[:100] for name in NAMES]
    asked = [{"tag": IMAGE, "title": TITLE, "choices": values}]
    question = ask(voter_questions=asked, published_tag=IMAGE, title=TITLE)
    tags = {"__proto__": SCRIPT, "עברית": values[3], "שאלה": LONG_NAMES[2]}
    made = site.admin.post(f"{question.admin_path}/invites", json={"invites": [{"tags": tags}]})

    def check():
        require_names_as_text(page)
        assert layout_faults(page, 320) == []

    page = visitors.admin(ok(made, 201)["invites"][0]["link"], viewport=TALL)
    page.get_by_label(QUOTE).check()
    check()
    button(page, "Continue").press("Enter")
    for name in ("A", "B"):
        button(page, name).press("Enter")
    check()
    submit(page)
    assert question.stored_votes()[0]["tags"] == {**tags, IMAGE: QUOTE}
    for tab in ("votes", "settings", "invites"):
        page.goto(f"/admin/questions/{question.slug}/{tab}")
        page.locator("details").evaluate_all("all => all.forEach((one) => (one.open = true))")
        if tab == "invites":
            page.get_by_label("Names or addresses").fill(
                f"Name\t{IMAGE}\n{SCRIPT}\t{LONG_NAMES[2]}\nAnn\t{values[3]}"
            )
            page.locator("#columns select").last.select_option("tag")
        check()
