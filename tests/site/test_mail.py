"""An election by mail, on a phone."""

import pytest
from playwright.sync_api import expect

from tests.site.browsing import PHONE, Visitors, ballot, button, confirm, pick, submit
from tests.support.mail import link_in, settled
from tests.support.question import Question, ok


@pytest.fixture
def people(browser, post, mailer):
    post.received.clear()
    with Visitors(browser, mailer, []) as opened:
        yield opened


def invites_tab(people, question):
    address = f"/admin/questions/{question.slug}/invites"
    return people.admin(address, viewport=PHONE, timezone_id="Europe/Paris")


def send_to(page, text):
    page.get_by_label("Names or addresses").fill(text)
    button(page, "Send the invitations").click()
    confirm(page)


def test_an_election_runs_by_mail_from_the_roll_to_the_result(people, post, mailer):
    people.expect_errors("422")
    deadline = "2090-01-05T17:00:00Z"
    question = Question(mailer).create(title="Chair", items=list("ABC"), voting="invite", closes_at=deadline)
    post.replies["cyy@example.org"] = ["550 5.1.1 <cyy@example.org>: Recipient address rejected"]
    page = invites_tab(people, question)
    page.get_by_label("Names or addresses").fill("ann@example.org, bob.example.org, cy@example.org")
    button(page, "Send the invitations").click()
    expect(page.locator("#inviting .problem")).to_contain_text("no address for “bob.example.org”")
    send_to(page, "Ann <ann@example.org>; bob@example; ANN@example.org")
    expect(page.locator("#inviting .problem")).to_contain_text("“ANN@example.org” is listed twice")
    page.get_by_label("Your message").fill("From the committee.")
    page.get_by_label("Mail everyone the result").check()
    page.get_by_text("See the mail").click()
    expect(page.locator("#mail-text")).to_contain_text("18:00 CET (Europe/Paris)")
    page.get_by_label("Your address").fill("me@example.org")
    page.get_by_label("Your address").press("Enter")
    assert "From the committee." in post.mail("me@example.org").get_content()
    send_to(page, "Ann <ann@example.org>; bob@example.org, Cy <cyy@example.org>")
    expect(page.locator("#mail-progress")).to_contain_text("2 sent, 1 refused")
    expect(page.get_by_text("Recipient address rejected")).to_be_visible()
    row = page.get_by_role("row").filter(has_text="Cy")
    row.locator("summary").click()
    row.get_by_label("E-mail address").fill("cy@example.org")
    button(row, "Save and send").click()
    confirm(page)
    post.mail("cy@example.org")

    ann = people.open(link_in(post.mail("ann@example.org")), viewport=PHONE)
    pick(ann, "B", "A")
    submit(ann)
    expect(page.locator("#turnout")).to_contain_text("1 of 3 have voted")
    button(page, "Remind the rest").click()
    confirm(page)
    assert post.mail("bob@example.org", 2)["Subject"] == "Reminder: Chair"
    bob = people.open(ballot(question), viewport=PHONE)
    bob.get_by_role("textbox", name="Lost your link?").fill("Bob@example.org ")
    button(bob, "Mail my link").click()
    expect(bob.locator(".lost-link:visible [role=status]")).to_be_visible()
    bob.goto(link_in(post.mail("bob@example.org", 3)))
    pick(bob, "B")
    submit(bob)
    settled(mailer, question.admin_path)
    question.change(closed=True)
    result = post.mail("ann@example.org", 2).get_content()
    ann.goto(result.split()[-1])
    expect(ann.locator("main")).to_contain_text(result.splitlines()[2])
    expect(page.locator("#mail-progress")).to_contain_text("The result: 3 sent")


@pytest.mark.parametrize(
    ("pasted", "labels"),
    [
        ('"Lee, Ann" <ann@example.org>, Ray, Bob <bob@example.org>;', ["Lee, Ann", "Ray, Bob"]),
        ("ann@example.org, bob@example.org", ["", ""]),
        ("ann@example.org\tx@example.org\nbob@example.org\ty@example.org", ["", ""]),
        ("ann@example.org bob@example.org\n\n", ["", ""]),
        ("Name\tEmail\nAnn\tann@example.org\nBob\tbob@example.org", ["Ann", "Bob"]),
        ("ann@example.org;Ann\nbob@example.org;Bob", ["Ann", "Bob"]),
    ],
)
def test_a_roll_is_read_as_it_was_pasted(people, mailer, pasted, labels):
    question = Question(mailer).create(items=list("AB"), voting="invite")
    page = invites_tab(people, question)
    send_to(page, pasted)
    expect(page.locator("#turnout")).to_contain_text("0 of 2")
    invites = ok(mailer.admin.get(f"{question.admin_path}/invites"))["invites"]
    assert [one["email"] for one in invites] == ["ann@example.org", "bob@example.org"]
    assert [one["label"] for one in invites] == labels
    settled(mailer, question.admin_path)
