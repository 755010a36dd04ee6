"""What creators and organisers do on the site, with a link and nothing else."""

import re
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.site.browsing import PHONE, button, confirm, expect_done, expect_standings, pick, submit
from tests.site.controls import double_tap, freeze_time, message, record_writes
from tests.site.test_every_page import require_accessible
from tests.site.test_failed_requests import FAULTS
from tests.support.question import Question, Topic, new_slug, ok
from tests.support.server import COMMANDS, Server

ON_A_PHONE = {"viewport": PHONE, "permissions": ["clipboard-read", "clipboard-write"]}


@pytest.fixture
def creator_link(site):
    return ok(site.admin.post("/api/admin/creators"), 201)["link"]


def link(page, name):
    return page.get_by_role("link", name=name).first


def copied(page, name):
    button(page, name).click()
    expect(button(page, name)).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def revealed(page):
    expect(page.locator("#secret")).to_be_visible()
    text = page.locator("#secret textarea").input_value()
    button(page, "Close").click()
    return text


def create(page, site):
    button(page, "Create and get the link").click()
    page.wait_for_url("**/admin/questions/*")
    return Question(site, page.url.rpartition("/")[2])


def test_a_poll_with_pictures_is_made_and_shared_in_seven_actions(visitors, creator_link, tmp_path):
    files = [tmp_path / f"{name}.jpg" for name in ("Soup", "Tacos")]
    for file in files:
        Image.new("RGB", (1200, 900), "orange").save(file)
    page = visitors.open("/healthz", **ON_A_PHONE)
    # A phone is still opening its photos when Create is tapped.
    page.add_init_script(
        "const decode = createImageBitmap;"
        "createImageBitmap = (file) => new Promise((go) => setTimeout(go, 300)).then(() => decode(file));"
    )
    actions = [
        lambda: page.goto(creator_link),
        lambda: link(page, "New question").click(),
        lambda: page.get_by_role("textbox", name="Title").fill("Lunch"),
        lambda: page.get_by_label("Add items from pictures").set_input_files(files),
        lambda: page.get_by_label("They like it less").check(),
        lambda: button(page, "Create and get the link").click(),
        lambda: copied(page, "Copy: Link to vote"),
    ]
    *_, address = (action() for action in actions)
    assert len(actions) < 10
    voter = visitors.open(address, viewport=PHONE)
    expect(voter.locator("#pool img")).to_have_count(2)
    voter.wait_for_function(
        "() => [...document.querySelectorAll('#pool img')].every((one) => one.naturalWidth)"
    )
    pick(voter, "Tacos", "Soup")
    submit(voter)


def test_trying_again_after_a_picture_failed_makes_no_second_question(visitors, site, creator_link, tmp_path):
    Image.new("RGB", (8, 8)).save(file := tmp_path / "Soup.png")
    visitors.expect_errors("ERR_FAILED")
    page = visitors.open(creator_link)
    link(page, "New question").click()
    page.get_by_role("textbox", name="Title").fill("Lunch")
    page.get_by_label("Add items from pictures").set_input_files(file)
    page.get_by_label("They do not know it").check()
    page.get_by_text("Anyone on the internet").click()
    page.get_by_text("more settings").click()
    page.locator("[name=description]").fill("On Friday.\nBring cash.")
    page.get_by_label("Items on each ballot").fill("2")
    page.route("**/picture", FAULTS["lost"], times=1)
    button(page, "Create and get the link").click()
    expect(message(page)).to_contain_text("cannot be reached")
    question = create(page, site)
    (made,) = page.request.get("/api/organised").json()["questions"]
    assert (made["ballot_size"], made["repeat"], made["per_network"]) == (2, "add", 200)
    assert question.get("items")["items"][0]["picture"]

    link(page, "Settings").click()
    expect(page.locator("[name=description]")).to_have_value("On Friday.\nBring cash.")
    for name in ("description", "ballot_size"):
        page.locator(f"[name={name}]").fill("")
    button(page, "Save settings").click()
    expect_done(page)
    assert ok(site.admin.get(question.path)).items() >= {"description": "", "ballot_size": None}.items()


def test_an_election_goes_from_a_creator_link_to_a_count_that_a_voter_checks(
    visitors, site, creator_link, tmp_path
):
    page = visitors.open(creator_link, timezone_id="America/New_York", **ON_A_PHONE)
    link(page, "New question").click()
    page.get_by_role("textbox", name="Title").fill("Chair")
    page.locator("[name=items]").fill("Oak\nElm\nFir")
    page.get_by_label("An election").check()
    page.locator("[name=closes_at]").fill("2090-01-10T18:00")
    question = create(page, site)
    assert ok(site.admin.get(question.path))["closes_at"] == "2090-01-10T23:00:00+00:00"
    expect(page.locator(".schedule")).to_contain_text("10 Jan 2090, 18:00")

    link(page, "Make the invites").click()
    page.get_by_label("Names or addresses").fill('Seat 1\nSeat 2\nSeat "3", back\nSeat 4')
    button(page, "Make links as CSV").click()
    invites = [copied(page, f"Copy the link of Seat {seat}") for seat in ("1", "2", '"3", back')]
    require_accessible(page)
    button(page, "Close").click()
    for invite, names in zip(invites, [["Oak"], ["Elm", "Oak"], ["Elm", "Fir"]], strict=True):
        voter = visitors.open(invite, viewport=PHONE)
        expect(voter.get_by_text("After the close, the ballots are published")).to_be_visible()
        pick(voter, *names)
        submit(voter)
    code = voter.locator("code:visible").text_content()

    page.get_by_role("link", name="Votes", exact=True).click()
    expect(page.get_by_text("Sealed until voting closes")).to_be_visible()
    expect(page.get_by_text("3 of 4 have voted")).to_be_visible()
    link(page, "Files").click()
    expect(page.get_by_text("nothing can be exported")).to_be_visible()
    link(page, "Settings").click()
    expect(page.get_by_label("Secret ballot")).to_have_count(0)
    expect(page.locator("[name=closes_at]")).to_have_value("2090-01-10T18:00")
    page.locator("[name=closes_at]").fill("")
    button(page, "Save settings").click()
    expect_done(page)
    assert ok(site.admin.get(question.path))["closes_at"] is None

    link(voter, "Go to the results").click()
    expect(voter.get_by_text("Sealed")).to_be_visible()
    # The form takes whole minutes, which is too long to wait.
    question.change(closes_at=(datetime.now(UTC) + timedelta(seconds=1)).isoformat())
    expect_standings(voter, ["Elm", "Oak", "Fir"])
    link(voter, "Log and ballots").click()
    expect(voter.locator(".log li").last).to_contain_text("Voting closed at its deadline")
    for typed, outcome in [
        ("0" * 12, "No published ballot"),
        (code.upper(), "among 3 published ballots: Elm > Fir"),
    ]:
        voter.get_by_label("code").fill(typed)
        voter.keyboard.press("Enter")
        expect(voter.locator("[data-ballots]")).to_contain_text(outcome)
    require_accessible(voter)
    with voter.expect_download() as download:
        link(voter, "Download the ballots").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    assert re.findall("Oak|Elm|Fir", subprocess.check_output([COMMANDS / "rank", file], text=True)) == [
        "Elm",
        "Oak",
        "Fir",
    ]
    expect(voter.locator(".log li").first).to_contain_text(
        "deadline was changed from Tue, 10 Jan 2090, 23:00 UTC to none"
    )
    link(voter, "the voting page").click()
    button(voter, "Find it among the published ballots").click()
    expect(voter.locator("output")).to_contain_text("Elm > Fir")

    link(page, "Overview").click()
    expect(page.get_by_text("cannot be reopened")).to_be_visible()
    expect(button(page, "Reopen voting")).to_be_hidden()


def test_the_kind_of_vote_and_its_voters_set_the_rest(visitors, site, creator_link):
    page = visitors.open(creator_link)
    link(page, "New question").click()
    names = ("voting", "unranked", "results", "repeat", "per_network", "secret", "publish_ballots")
    for choices, settings in [
        ([], ("public", "ignore", "public", "replace", None, False, False)),
        (["on the internet"], ("public", "ignore", "public", "replace", 10, False, False)),
        (["Invited people"], ("invite", "ignore", "public", "replace", "auto", False, False)),
        (
            ["Invited people", "Secret ballot"],
            ("invite", "ignore", "after-close", "replace", "auto", True, False),
        ),
        (["An election"], ("invite", "last", "after-close", "replace", "auto", True, True)),
        (["An election", "A room"], ("public", "last", "after-close", "replace", None, False, True)),
        (["An election", "Judging"], ("invite", "ignore", "after-close", "add", "auto", False, False)),
    ]:
        page.goto("/admin/new/questions")
        page.get_by_role("textbox", name="Title").fill("A vote")
        page.get_by_label("They do not know it").check()
        for choice in choices:
            page.get_by_label(choice).press("Space")
        stored = ok(site.admin.get(create(page, site).path))
        assert tuple(stored[name] for name in names) == settings, choices


def test_the_admin_makes_and_revokes_a_creator_link(visitors):
    admin, name = visitors.admin("/admin"), new_slug()
    link(admin, "Creator links").click()
    admin.get_by_label("Whom it is for").fill(name)
    button(admin, "Make link").click()
    address = revealed(admin)
    page = visitors.open(address)
    expect(link(page, "New question")).to_be_visible()
    assert "#" not in page.url
    button(admin, f"Revoke {name}").click()
    confirm(admin)
    expect_done(admin)
    visitors.expect_errors("401")
    page.reload()
    page.goto(address)
    expect(message(page)).to_contain_text("has been replaced or revoked")


def test_an_organiser_link_is_kept_shared_and_reissued(visitors, site, creator_link):
    visitors.expect_errors("401", "ERR_FAILED")
    page = visitors.open(creator_link, **ON_A_PHONE)
    link(page, "New question").click()
    page.get_by_role("textbox", name="Title").fill("Lunch")
    page.get_by_label("They do not know it").check()
    freeze_time(page)
    writes = record_writes(page)
    double_tap(
        page, button(page, "Create and get the link"), lambda page: page.wait_for_url("**/questions/*")
    )
    assert len(writes) == 1
    page.clock.resume()
    kept = copied(page, "Copy: Your organiser link")

    laptop = visitors.open("/healthz")
    laptop.route("**/session", FAULTS["lost"], times=1)
    laptop.goto(kept)
    expect(message(laptop)).to_contain_text("cannot be reached")
    laptop.reload()
    link(laptop, "Organise").click()
    expect(laptop.locator(".index a")).to_have_text(["Lunch"])
    expect(link(laptop, "New question")).to_be_hidden()

    link(page, "Organisers").click()
    page.get_by_label("Whom it is for").fill("Deputy")
    button(page, "Make link").click()
    deputy = visitors.open(revealed(page))
    page.route("**/api/**", FAULTS["answer lost"], times=1)
    button(page, "Reissue The first organiser").click()
    confirm(page)
    expect(message(page)).to_contain_text("No answer came")
    button(page.get_by_role("row").filter(has_text="You"), "Reissue The first organiser").click()
    confirm(page)
    reissued = revealed(page)
    link(page, "Overview").click()
    expect(page.get_by_role("textbox", name="Your organiser link")).to_have_value(reissued)
    laptop.reload()
    expect(laptop.get_by_role("heading", name="Sign in")).to_be_visible()
    link(deputy, "Results →").click()
    expect(link(deputy, "Manage")).to_be_visible()


def test_an_organiser_is_offered_only_what_they_may_do(visitors, site):
    topic = Topic(site, "AB", one={}, two={})
    topic.one.cast("A>B", voter="v1")
    visitors.expect_errors("401")
    page = visitors.open(ok(site.admin.post(f"{topic.one.admin_path}/organisers"), 201)["link"])
    expect(button(page, "Close voting")).to_be_visible()
    waiting = [f"/admin/questions/{topic.one.slug}/votes?voter=v1", f"/questions/{topic.two.slug}", "/admin"]
    seen = set(waiting)
    while waiting:
        answer = page.request.get(address := waiting.pop())
        assert answer.ok, address
        assert not re.search("everywhere<|front page|data-slug|<h1>Sign in", answer.text()), address
        found = set(re.findall('href="(/admin[^"]*)"', answer.text())) - seen
        seen |= found
        waiting += found
    assert len(seen) >= 10


def test_closing_a_secret_election_asks_first(visitors, ask):
    question = ask(voting="invite")
    question.cast("A", question.invite())
    page = visitors.admin(f"/admin/questions/{question.slug}")
    button(page, "Close voting").click()
    expect(page.locator("#confirm")).to_contain_text("cannot be reopened")
    assert not ok(question.admin.get(question.path))["closed"]
    confirm(page)
    expect(page.get_by_role("heading", name="Voting is closed")).to_be_visible()
    expect(button(page, "Reopen voting")).to_be_hidden()


def test_where_anyone_may_create_a_stranger_starts_from_the_front_page(visitors, tmp_path):
    with Server(f"sqlite:///{tmp_path}/open.db", who_may_create="anyone") as server:
        page = visitors.open(server.url)
        link(page, "Start a vote").click()
        page.get_by_role("textbox", name="Title").fill("Lunch")
        page.get_by_label("They do not know it").check()
        create(page, server)
        expect(page.get_by_role("textbox", name="Your organiser link")).to_have_value(
            re.compile("#link=organiser_")
        )
        link(page, "Organise").click()
        expect(page.locator(".index a")).to_have_text(["Lunch"])
        require_accessible(page)
