"""The forms and the pages of each purpose, on a phone."""

import csv
import io
import random

from playwright.sync_api import expect

from tests.site.browsing import PHONE, button, pick, ranked, submit
from tests.site.test_admin import do, downloaded
from tests.site.test_every_page import require_accessible
from tests.site.test_organisers import create, link
from tests.site.test_upload import choose_file, created, expect_preview, open_upload
from tests.support.favourites import FAVOURITES
from tests.support.question import Question, ok


def new_form(visitors, title="A vote"):
    page = visitors.admin("/admin/new/questions", viewport=PHONE)
    page.get_by_role("textbox", name="Title").fill(title)
    return page


def shown_settings(page):
    return page.locator("[data-setting]:visible").evaluate_all("all => all.map((box) => box.dataset.setting)")


def settings_of(question, *names):
    stored = ok(question.admin.get(question.path))
    return tuple(stored[name] for name in names)


def test_a_new_poll_must_say_what_leaving_an_item_out_means(visitors, site):
    page = new_form(visitors)
    button(page, "Create and get the link").click()
    expect(page.get_by_label("They like it less")).to_be_focused()
    page.get_by_label("Items on each ballot").fill("4")
    page.get_by_label("They like it less").check()
    expect(page.get_by_label("Items on each ballot")).to_be_hidden()
    require_accessible(page)
    assert settings_of(create(page, site), "purpose", "unranked", "ballot_size") == ("poll", "last", None)


def test_the_form_shows_what_bears_on_the_purpose_and_keeps_what_was_chosen(visitors, site):
    page = new_form(visitors)
    page.get_by_label("They do not know it").check()
    page.get_by_label("An election").check()
    assert shown_settings(page) == ["winners", "rule", "secret", "publish_ballots", "results"]
    expect(page.get_by_label("They like it less")).to_be_hidden()
    methods = page.get_by_label("Ranking method").locator("option")
    assert not {"rough", "schulze-margins"} & set(methods.evaluate_all("all => all.map((one) => one.value)"))
    page.get_by_label("Who sees the results").select_option("admin")

    page.get_by_label("A leaderboard").check()
    assert shown_settings(page) == ["results", "ballot_size", "repeat", "per_network", "method"]
    names = ("purpose", "method", "repeat", "ballot_size", "unranked", "results", "secret", "publish_ballots")
    expected = ("leaderboard", "bradley-terry", "add", 2, "ignore", "admin", False, False)
    assert settings_of(create(page, site), *names) == expected


def test_what_only_the_api_sets_is_shown_and_kept_by_the_form(visitors, ask):
    question = ask(purpose="judging", method="rough", smoothing=3, unranked="last")
    page = visitors.admin(f"/admin/questions/{question.slug}/settings", viewport=PHONE)
    expect(page.get_by_label("Ranking method")).to_have_value("rough")
    expect(page.get_by_label("An item left out")).to_have_value("last")
    expect(page.get_by_text("Smoothing is set to 3,")).to_be_visible()
    expect(page.get_by_label("Secret ballot")).to_have_count(0)
    page.get_by_label("What it is for").select_option("leaderboard")
    do(page, "Save settings")
    assert settings_of(question, "purpose", "method", "smoothing", "unranked") == (
        "leaderboard",
        "rough",
        3,
        "last",
    )


def test_an_upload_of_favourites_asks_and_goes_on(visitors, site):
    page = open_upload(visitors)
    choose_file(page, FAVOURITES, "lunch.txt")
    expect(page.get_by_role("alert")).to_contain_text("75% of the votes name only one item")
    expect(button(page, "Import these votes")).to_be_disabled()
    button(page.get_by_role("alert"), "Is not judged").click()
    expect_preview(page, "'Salad' comes first.")
    expect(page.get_by_text("If each line is simply a list")).to_be_visible()
    expect(page.get_by_text("says how it is read")).to_be_hidden()
    choose_file(page, FAVOURITES, "again.txt")  # the answer was about the other file
    button(page.get_by_role("alert"), "Counts as last").click()
    expect_preview(page, "'Pizza' comes first.")
    assert Question(site, created(page, "questions")).order().startswith("Pizza>")


def test_the_judging_guide_ends_with_intervals_on_the_page_in_the_csv_and_in_the_report(visitors, site):
    talks, chance = [f"Talk {letter}" for letter in "ABCDEFGHIJKL"], random.Random(1)

    def judged(names):
        return sorted(names, key=lambda name: talks.index(name) + chance.gauss(0, 3))

    page = new_form(visitors, "Talks")
    page.get_by_label("One on each line").fill("\n".join(talks))
    page.get_by_label("Judging a long list").check()
    expect(page.get_by_label("Invited people")).to_be_checked()
    question = create(page, site)
    link(page, "Invites").click()
    page.locator("textarea:visible").first.fill("\n".join(f"Judge {number}" for number in range(6)))
    invites = downloaded(page, button(page, "Make links as CSV"))
    button(page, "Close").click()
    first, *others = [row[-1] for row in list(csv.reader(io.StringIO(invites)))[1:]]

    judge = visitors.open(first, viewport=PHONE)
    for _ in range(2):
        expect(ranked(judge)).to_have_count(0)
        expect(judge.locator("#pool button")).to_have_count(10)
        expect(judge.locator("#pool")).to_be_visible()
        pick(judge, *judged(judge.locator("#pool button").all_inner_texts())[:4])
        submit(judge)
        button(judge, "Rank some more").click()
    for address in others:
        client = site.client(voter_token=address.rpartition("=")[2])
        for _ in range(2):
            question.cast(judged(chance.sample(talks, 10)), client)

    link(page, "Overview").click()
    do(page, "Close voting")
    page.goto(f"/questions/{question.slug}")
    expect(page.locator(".standings .interval")).to_have_count(12)
    expect(page.locator(".legend").first).to_contain_text("95%")
    expect(page.locator("main")).not_to_contain_text("Elo")
    page.locator("#judges summary").click()
    expect(page.locator("#judges")).to_contain_text("There are 6 judges.")

    rows = list(csv.DictReader(io.StringIO(downloaded(page, link(page, "Download the ranking as CSV")))))
    assert len(rows) == 12
    for row in rows:
        assert int(row["best_rank"]) <= int(row["rank"]) <= int(row["worst_rank"])
        assert float(row["score_low"]) < float(row["score_high"])

    link(page, "Open the report, to print").click()
    expect(page.get_by_text("Hammerrank report")).to_be_visible()
    expect(page.locator(".standings .interval")).to_have_count(12)
    expect(page.locator("#judges")).to_contain_text("There are 6 judges.")
    expect(page.locator("main")).not_to_contain_text("no margin of error")
