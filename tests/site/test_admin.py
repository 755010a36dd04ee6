import csv
from pathlib import Path

from playwright.sync_api import expect

from tests.site.browsing import (
    button,
    confirm,
    counted_votes,
    expect_done,
    expect_standings,
    new_topic,
    pick,
    submit,
)
from tests.support.question import Question, ok
from tests.support.server import ADMIN_TOKEN


def manage(visitors, question, tab=""):
    return visitors.admin(f"/admin/questions/{question.slug}/{tab}".rstrip("/"))


def do(page, name):
    asks = button(page, name).get_attribute("data-confirm")
    button(page, name).click()
    if asks:
        confirm(page)
    expect_done(page)


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return Path(download.value.path()).read_text("utf-8-sig")


def test_an_admin_goes_from_nothing_to_a_shared_link_and_a_closed_vote(visitors):
    page = visitors.open("/admin", permissions=["clipboard-read", "clipboard-write"])
    visitors.expect_errors("401")
    page.get_by_label("Admin token").fill("a guess")
    button(page, "Sign in").click()
    expect(page.get_by_role("alert")).to_have_text("That is not the admin token.")
    page.get_by_label("Admin token").fill(ADMIN_TOKEN)
    button(page, "Sign in").click()
    page.get_by_role("link", name="New question").click()
    page.get_by_role("textbox", name="Title", exact=True).fill("Où déjeuner?")
    page.get_by_label("One on each line").fill("Soup\n\n Tacos \nNoodles")
    page.get_by_label("They do not know it").check()
    button(page, "Create and get the link").click()
    button(page, "Copy: Link to vote").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    link = page.evaluate("navigator.clipboard.readText()")
    assert "/questions/ou-dejeuner-" in link

    voter = visitors.open(link)
    pick(voter, "Tacos", "Soup", "Noodles")
    submit(voter)
    voter.get_by_role("link", name="Go to the results").click()
    expect_standings(voter, ["Tacos", "Soup", "Noodles"])
    do(page, "Close voting")
    expect(voter.locator(".tally")).to_contain_text("Closed")
    expect(voter.get_by_role("link", name="Add your ranking")).to_be_hidden()

    assert page.evaluate("[document.cookie, localStorage.length, sessionStorage.length]") == ["", 0, 0]
    button(page, "Sign out").click()
    expect(page.get_by_role("heading", name="Sign in", exact=True)).to_be_visible()


def test_without_its_script_the_sign_in_form_sends_the_token_nowhere(visitors):
    page = visitors.open("/admin", java_script_enabled=False)
    requests = []
    page.on("request", lambda request: requests.append(f"{request.url} {request.post_data}"))
    page.get_by_label("Admin token").fill(ADMIN_TOKEN)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Hammerrank").click()
    page.wait_for_url("**/")
    assert requests
    assert not any(ADMIN_TOKEN in request for request in requests)


def test_a_new_topic_cannot_take_a_used_address_and_later_questions_share_its_settings(site, visitors):
    page = visitors.admin("/admin/new/topics")
    visitors.expect_errors("404")
    for name, text in {"title": "Games", "items": "Go\nChess", "questions": "Is deep"}.items():
        page.locator(f"[name={name}]").fill(text)
    page.get_by_label("An election").check()
    page.get_by_text("More settings").click()
    page.locator("[data-slug]").fill("languages")
    button(page, "Create and get the link").click()
    expect(page.get_by_role("alert")).to_contain_text("is taken")
    page.locator("[data-slug]").fill("games")
    button(page, "Create and get the link").click()
    page.get_by_label("More questions").fill("Is quick")
    do(page, "Add questions")
    questions = ok(site.admin.get("/api/topics/games"))["questions"]
    assert [(one["title"], one["voting"], one["results"]) for one in questions] == [
        ("Is deep", "invite", "after-close"),
        ("Is quick", "invite", "after-close"),
    ]


def test_saving_a_topics_settings_leaves_alone_those_on_which_its_questions_differ(site, visitors):
    topic = new_topic(site)
    Question(site, f"{topic}-1").change(results="admin")
    page = visitors.admin(f"/admin/topics/{topic}/settings")
    page.get_by_label("Ranking method").select_option("schulze")
    page.get_by_label("Votes needed").fill("2")
    do(page, "Save settings")
    questions = ok(site.admin.get(f"/api/topics/{topic}"))["questions"]
    assert [(one["method"], one["min_votes"], one["results"]) for one in questions] == [
        ("schulze", 2, "admin"),
        ("schulze", 2, "public"),
    ]
    button(page, "Delete this topic").click()
    confirm(page)
    page.wait_for_url("**/admin")
    assert site.admin.get(f"/api/topics/{topic}").status_code == 404


def test_hiding_showing_renaming_and_approving_items_loses_no_vote(ask, visitors):
    question = ask(items=list("ABC"), write_ins="review")
    question.cast("A>B>C>D", question.server.client())
    page = manage(visitors, question, "items")
    expect(page.get_by_text("1 to review")).to_be_visible()
    for action, order in [("Hide B", "A>C"), ("Show B", "A>B>C"), ("Approve D", "A>B>C>D")]:
        do(page, action)
        assert question.order() == order
    page.get_by_label("Name of A").fill("Z")
    do(page, "Rename A")
    assert question.order() == "Z>B>C>D"


def test_spam_is_excluded_by_its_source_and_restored_and_a_voter_is_erased(ask, visitors):
    question = ask(items=list("AB"))
    question.cast_all([{"ranking": ["A", "B"], "voter": f"v{number}"} for number in range(5)])
    ok(question.post_batch(["B>A"] * 50, question.key()), 201)
    page = manage(visitors, question, "votes")
    page.get_by_role("link", name="key:").first.click()
    do(page, "Exclude all that match")
    assert (question.total(), question.order()) == (5, "A>B")
    do(page, "Restore all that match")
    assert (question.total(), question.order()) == (55, "B>A")

    page.get_by_text("Filter by time").click()
    page.get_by_label("Source").fill("")
    page.get_by_label("From").fill("2001-01-01T00:00")
    page.get_by_label("Voter", exact=True).fill("v3")
    button(page, "Filter").click()
    expect(page.get_by_role("heading", name="1 vote found")).to_be_visible()
    do(page, "Erase this voter here")
    assert len(question.stored_votes()) == 54


def test_invites_come_as_a_csv_and_are_counted_reissued_and_revoked(ask, visitors):
    question = ask(voting="invite", secret=False)
    page = manage(visitors, question, "invites")
    page.get_by_label("Names or addresses").fill("seat 1\nseat 2")
    first, _ = csv.DictReader(downloaded(page, button(page, "Make links as CSV")).splitlines())
    voter = visitors.open(first["link"])
    pick(voter, "B")
    submit(voter)
    page.reload()
    expect(page.get_by_text("1 of 2 have voted")).to_be_visible()
    do(page, "Revoke seat 2")
    expect(page.get_by_text("1 of 1 have voted")).to_be_visible()

    button(page, "Reissue seat 1").click()
    confirm(page)
    expect(page.get_by_role("dialog")).to_be_visible()
    voter.goto(page.locator("#secret textarea").input_value())
    pick(voter, "A")
    submit(voter)
    assert counted_votes(question) == [["B", "A"]]


def test_a_key_is_shown_once_and_works_until_it_is_revoked(ask, visitors):
    question = ask(voting="key")
    page = manage(visitors, question, "keys")
    page.get_by_label("What it is for").fill("kiosk")
    button(page, "Make key").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    kiosk = question.server.client(page.locator("#secret textarea").input_value())
    question.cast("A>B", kiosk)
    button(page, "Close").click()
    do(page, "Revoke kiosk")
    assert question.post("A>B", kiosk).status_code == 401


def test_a_doubtful_judge_is_found_and_excluded(ask, visitors):
    question = ask(items=list("AB"))
    question.cast_all([{"ranking": list("AB" if n else "BA"), "voter": f"judge{n}"} for n in range(4)])
    page = manage(visitors, question, "judges")
    expect(page.locator("tbody tr").first).to_contain_text("0% of 1 comparison")
    page.get_by_role("link", name="Review or exclude").first.click()
    do(page, "Exclude vote 1")
    expect(page.get_by_role("button", name="Restore vote 1")).to_be_visible()
    assert question.total() == 3
