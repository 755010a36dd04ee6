"""A site with its owner's name, logo and stylesheet, and what it tells search engines."""

import io
import re
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

from hammerrank.settings import Settings
from tests.site.browsing import PHONE, Visitors
from tests.site.test_every_page import IMAGE, layout_faults, require_names_as_text
from tests.support.question import Question, ok
from tests.support.server import Server, refusal_at_start

NAME = "Tools & <Trades> of the Worshipful Company"
QUESTION_VIEWS = ("", "/vote", "/log", "/embed", "/room", "/report.html")
TOPIC_VIEWS = ("", "/vote", "/items/0", "/face-off", "/scatter", "/fit")


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    Image.new("RGB", (600, 60), "green").save(folder / "Logo.PNG")
    (folder / "own.css").write_text(":root { --paper: rgb(1, 2, 3); }")
    files = {"site_logo": folder / "Logo.PNG", "site_css": folder / "own.css"}
    with Server(f"sqlite:///{folder}/own.db", site_name=NAME, **files) as server:
        for slug, listed in [("tools", True), ("private", False)]:
            questions = [{"slug": f"{slug}-{number}", "title": f"Question {number}"} for number in (1, 2)]
            topic = {"title": slug, "listed": listed, "items": ["Saw & plane", "Awl", "Axe"]}
            ok(server.admin.put(f"/api/topics/{slug}", json={**topic, "questions": questions}), 201)
            Question(server, f"{slug}-1").cast("Awl>Axe")
        ok(server.admin.patch("/api/topics/tools/items/2", json={"status": "hidden"}))
        Question(server, "lunch").create(items=["Soup"], listed=True, description=f'Say "which"\n{IMAGE}')
        Question(server, "pay").create(items=["More"])
        yield server


@pytest.fixture
def guests(browser, own):
    spare = []
    with Visitors(browser, own, spare) as opened:
        yield opened
    for page in spare:
        page.context.close()


def test_the_name_logo_and_stylesheet_are_the_owners(guests):
    page = guests.open("/topics/tools", viewport=PHONE)
    expect(page).to_have_title(f"tools · {NAME}")
    expect(page.locator(".brand")).to_have_text(NAME)
    expect(page.locator("[property='og:site_name']")).to_have_attribute("content", NAME)
    expect(page.locator("body")).to_have_css("background-color", "rgb(1, 2, 3)")
    expect(page.locator(".brand img")).to_have_js_property("naturalWidth", 600)
    icon = page.request.get(page.locator("[rel=icon]").get_attribute("href"))
    assert Image.open(io.BytesIO(icon.body())).size == (600, 60)
    assert layout_faults(page, 320) == []


@pytest.mark.parametrize(
    "path",
    [
        *("/", "/admin", "/admin/questions/pay", "/questions/none"),
        *(f"/topics/tools{view}" for view in TOPIC_VIEWS),
        *(f"/questions/tools-1{view}" for view in QUESTION_VIEWS),
    ],
)
def test_no_page_names_the_program(own, path):
    text = own.client().get(path, follow_redirects=True).text
    assert "Tools &amp; &lt;Trades&gt;" in text
    assert "Hammerrank" not in text


def test_mail_comes_from_the_site_unless_its_sender_has_a_name():
    assert Settings(site_name="Tools", mail_from="a@example.org").mail_from == "Tools <a@example.org>"
    assert Settings(site_name="Tools", mail_from="Ann <a@example.org>").mail_from == "Ann <a@example.org>"


@pytest.mark.parametrize(
    ("setting", "value", "words"),
    [
        ("site_logo", "logo.gif", ".svg, .png"),
        ("site_logo", "absent.png", "cannot be read"),
        ("site_css", ".", "cannot be read"),
        ("site_name", " ", "not blank"),
    ],
)
def test_a_bad_setting_stops_the_start(tmp_path, setting, value, words):
    message = refusal_at_start(f"sqlite:///{tmp_path}/a.db", **{setting: value})
    assert f"HAMMERRANK_{setting.upper()}" in message
    assert words in message


def test_a_page_describes_its_subject(guests):
    page = guests.open("/healthz")
    for path, description in {
        "/topics/tools": "A vote on 2 questions. The 2 items, in no particular order: Saw & plane, Awl.",
        "/topics/tools/items/1": "Where Awl ranks on each question of “tools”, and what is most like it.",
        "/questions/tools-1": "A vote. The 2 items, in no particular order: Saw & plane, Awl.",
        "/questions/lunch": f'Say "which" {IMAGE}',
    }.items():
        page.goto(path)
        require_names_as_text(page)
        for meta in ("[name=description]", "[property='og:description']"):
            expect(page.locator(f"meta{meta}")).to_have_attribute("content", description)


def test_the_sitemap_has_what_is_listed_and_each_page_of_it_may_be_indexed(own):
    (address,) = re.findall(r"^Sitemap: (.*)$", own.client().get("/robots.txt").text, re.MULTILINE)
    sitemap = ElementTree.fromstring(own.admin.get(address).content)  # the admin is shown no more
    addresses = [location.text for location in sitemap.iterfind(".//{*}loc")]
    assert [address.removeprefix(own.url) for address in addresses] == [
        *("/", "/topics/tools", "/questions/lunch", "/questions/tools-1", "/questions/tools-2"),
        *("/topics/tools/items/0-saw-plane", "/topics/tools/items/1-awl"),
    ]
    for address in addresses:
        response = own.client().get(address)
        assert (response.status_code, response.headers["x-robots-tag"]) == (200, "all"), address


def test_whatever_is_unlisted_asks_not_to_be_indexed(own):
    for path in [
        *("/admin", "/admin/topics/tools", "/questions/pay", "/api/questions/pay"),
        *(f"/topics/private{view}" for view in TOPIC_VIEWS),
        *(f"/questions/private-1{view}" for view in (*QUESTION_VIEWS, "/chart.svg", "/qr.svg")),
    ]:
        response = own.admin.get(path, follow_redirects=True)
        assert (response.status_code, response.headers["x-robots-tag"]) == (200, "noindex"), path
