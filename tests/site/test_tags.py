"""Tags in the browser: the questions before the ballot, pasted invite lists, and what voters are told."""

from playwright.sync_api import expect

from tests.site.browsing import PHONE, ballot, button, expect_done, new_topic, pick, ranked, submit
from tests.site.controls import message
from tests.support.question import Question, ok

REGION = {"tag": "region", "title": "Where do you live?", "choices": ["North", "South"]}
AGE = {"tag": "age", "title": "How old are you?", "choices": ["Young", "Old"]}


def press(page, name):
    """By key, as a second click in the same place is ignored for a moment."""
    button(page, name).press("Enter")


def answer(page, *choices):
    for number, choice in enumerate(choices):
        page.locator("#asked fieldset").nth(number).get_by_label(choice).press("Space")
    press(page, "Continue")


def rank(page, names="AB"):
    for name in names:
        press(page, name)
    press(page, "Submit ranking")


def counted_tags(question):
    return [vote["tags"] for vote in reversed(question.stored_votes(status="counted"))]


def test_an_organiser_asks_and_a_voter_answers_declines_and_changes_their_mind(visitors, ask):
    question = ask()
    admin = visitors.admin(f"/admin/questions/{question.slug}/settings", viewport=PHONE)
    admin.get_by_text("Add a first question").click()
    admin.locator("[name=first-title]").fill(REGION["title"])
    admin.locator("[name=first-choices]").fill("North, South")
    press(admin, "Save settings")
    expect(message(admin)).to_contain_text("one on each line")
    admin.locator("[name=first-choices]").fill("North\n\nSouth\nPrefer not to say")
    admin.locator("[name=first-tag]").fill("region")
    admin.get_by_label("Let everyone compare").fill("region")
    press(admin, "Save settings")
    expect_done(admin)
    assert (question.change()["voter_questions"], question.change()["published_tag"]) == ([REGION], "region")

    page = visitors.open(ballot(question), viewport=PHONE)
    expect(page.locator("#about")).to_contain_text("It does so by “region”.", use_inner_text=True)
    press(page, "Continue")
    expect(message(page)).to_contain_text("Answer “Where do you live?”")
    answer(page, "North")
    pick(page, "A")
    page.reload()
    expect(page.locator("#recorded b")).to_have_text("region: North")
    rank(page, "B")
    expect(page.locator(".receipt [data-tags]")).to_have_text("region: North")
    admin.goto(f"/admin/questions/{question.slug}/votes")
    expect(admin.locator(".votes")).to_contain_text("region: North")

    page.evaluate("localStorage.clear()")  # as on another device
    page.reload()
    press(page, "Change my answers")
    expect(page.get_by_label("North")).to_be_checked()
    answer(page, "Prefer not to say")
    expect(page.get_by_text("changes only when you submit it again")).to_be_visible()
    submit(page)
    assert counted_tags(question) == [{}]


def test_a_stale_page_asks_again_and_keeps_the_ranking(visitors, ask):
    question = ask(voter_questions=[REGION, AGE])
    page = visitors.open(ballot(question))
    answer(page, "North", "Old")
    expect(page.locator("#ballot")).to_be_visible()
    question.change(voter_questions=[{**REGION, "choices": ["East", "West"]}, AGE])
    rank(page)
    expect(message(page)).to_contain_text("Your ranking is kept")
    expect(page.get_by_label("Old", exact=True)).to_be_checked()
    answer(page, "West")
    expect(ranked(page)).to_have_text(["A", "B"])

    # This time it changes between the page's check and its vote.
    visitors.expect_errors("422")
    page.route("**/votes", lambda route: (question.change(voter_questions=[AGE]), route.continue_()), times=1)
    press(page, "Submit ranking")
    expect(message(page)).to_contain_text("it was not saved")
    submit(page)
    assert counted_tags(question) == [{"age": "Old"}]


def test_a_topic_asks_each_invitee_once_and_only_what_their_invite_does_not_say(visitors, site):
    settings = {"voting": "invite", "secret": False, "voter_questions": [REGION, AGE]}
    topic = new_topic(site, settings=settings)
    first, second = (Question(site, f"{topic}-{number}") for number in (1, 2))
    second.change(unranked="ignore", repeat="add", ballot_size=2)
    listed = [{"label": "Ann", "tags": {"region": "North"}}, {"label": "Bob"}]
    ann, bob = ok(site.admin.post(f"/api/admin/topics/{topic}/invites", json={"invites": listed}), 201)[
        "invites"
    ]

    def begin(page, *asked):
        press(page, "Tick all")
        press(page, "Continue")
        expect(page.locator("#asked legend")).to_have_text([one["title"] for one in asked])
        expect(page.locator("#asked :checked")).to_have_count(0)

    page = visitors.open(ann["link"])
    begin(page, AGE)
    answer(page, "Young")
    rank(page)
    expect(page.locator("#pairs #recorded b")).to_have_text("age: Young · region: North")
    page.locator("#pair .chip").first.press("Enter")
    expect(page.locator("#compared")).to_have_text("1 vote")
    assert counted_tags(first) == counted_tags(second) == [{"age": "Young", "region": "North"}]
    page.goto(bob["link"])  # in the same browser
    begin(page, REGION, AGE)


def test_pasted_rows_are_said_back_and_only_chosen_columns_are_sent(visitors, site, ask):
    question = ask(voting="invite", secret=False)
    invites = f"{question.admin_path}/invites"
    (taken,) = ok(site.admin.post(invites, json={"labels": ["Cy"]}), 201)["invites"]
    page = visitors.admin(f"/admin/questions/{question.slug}/invites", viewport=PHONE)
    box, understood = page.get_by_label("Names or addresses"), page.locator("#understood")
    box.fill("Smith, Ann\nJones, Bob")
    expect(understood).to_have_text("Each line is read as one name.")
    rows = 'Team\tName\tSalary\nSales\t"Ann ""A"""\t10\nsales\tBob\t20\n\tCy\t30\n'
    box.fill(rows)
    expect(understood).to_contain_text(
        '3 invites. The first is for “Ann "A"”, with no tags.Not kept: “Team”, “Salary”.'
    )
    page.locator("#columns select").first.select_option("tag")
    expect(understood).to_contain_text(
        "“Team” has 1 value, taking upper and lower case as the same, and is blank in 1 row."
    )
    visitors.expect_errors("409")
    press(page, "Make links as CSV")
    expect(message(page)).to_contain_text("already has an invite")
    box.fill(rows.replace("Cy", "Di"))
    with page.expect_request("**/invites?format=csv") as sent:
        press(page, "Make links as CSV")
    sales = {"Team": "Sales"}
    wanted = [
        {"label": 'Ann "A"', "tags": sales},
        {"label": "Bob", "tags": sales},
        {"label": "Di", "tags": {}},
    ]
    assert sent.value.post_data_json == {"invites": wanted}
    expect(page.locator("#pasted")).to_be_hidden()
    press(page, "Close")

    row = page.get_by_role("row").filter(has_text="Cy")
    row.get_by_text("No tags").press("Enter")
    row.get_by_label("Team").fill("Legal")
    press(row, "Save tags")
    expect_done(page)
    page.goto(taken["link"])
    expect(page.locator("#recorded")).to_have_text(
        "Recorded with your vote: Team: Legal", use_inner_text=True
    )
