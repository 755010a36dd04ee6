"""A hurried organiser's mistakes, and what the pages do about them."""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.site.browsing import LAPTOP, PHONE, button, confirm, expect_done, new_topic
from tests.site.controls import message, wait_for_parts
from tests.site.test_organisers import create, link, revealed
from tests.site.test_upload import choose_file, created, expect_preview, open_upload
from tests.support.pictures import picture
from tests.support.question import Question, json_lines, new_slug, ok

API_WORD = re.compile(r"[a-z]_[a-z]|\b[a-z]+: (true|false|null|invite|add|ignore|replace)\b|\b[45]\d\d\b")
BATTLES = "model_a,model_b,winner,region,age\nElm,Oak,model_a,North,old\nOak,Fir,model_b,South,young\n"


def new_creator(site, label="Ann"):
    return ok(site.admin.post("/api/admin/creators", json={"label": label}), 201)


def new_question_form(visitors, site, who, kind="questions"):
    if who == "admin":
        return visitors.admin(f"/admin/new/{kind}", viewport=PHONE)
    page = visitors.open(new_creator(site, who)["link"], viewport=PHONE)
    link(page, f"New {kind[:-1]}").click()
    return page


def fill_poll(page, title, items):
    page.get_by_role("textbox", name="Title").fill(title)
    page.locator("[name=items]").fill(items)
    page.get_by_label("They like it less").check()


def titled(site, title):
    listed = ok(site.admin.get("/api/questions", params={"limit": 1000}))["questions"]
    return [Question(site, one["slug"]) for one in listed if one["title"] == title]


def fail_to_upload_a_picture(visitors, page, title):
    visitors.expect_errors("ERR_FAILED")
    fill_poll(page, title, "Soup\nTpyo\nPie")
    file = {"name": "Soup.png", "mimeType": "image/png", "buffer": picture()}
    page.get_by_label("Add items from pictures").set_input_files(file)
    page.route("**/picture", lambda route: route.abort(), times=1)
    button(page, "Create and get the link").click()
    expect(message(page)).to_contain_text("cannot be reached")


@pytest.mark.parametrize("who", ["admin", "creator"])
def test_a_form_corrected_after_a_failed_picture_makes_what_it_now_says(site, visitors, who):
    page, title = new_question_form(visitors, site, who), new_slug()
    fail_to_upload_a_picture(visitors, page, title)
    page.locator("[name=items]").fill("Soup\nPie")
    page.get_by_label("An election").check()
    question = create(page, site)
    assert question.names() == ["Soup", "Pie"]
    assert ok(site.admin.get(question.path))["smoothing"] == 5  # only a new election gets this
    assert [bool(item["picture"]) for item in question.get("items")["items"]] == [True, False]
    assert [one.slug for one in titled(site, title)] == [question.slug]


def test_a_first_try_that_has_had_a_vote_is_not_thrown_away(site, visitors):
    page, title = new_question_form(visitors, site, "admin"), new_slug()
    fail_to_upload_a_picture(visitors, page, title)
    (first,) = titled(site, title)
    first.cast("Pie>Soup")
    page.locator("[name=items]").fill("Soup\nPie")
    button(page, "Create and get the link").click()
    expect(message(page)).to_contain_text("is in use")
    assert first.total() == 1


@pytest.mark.parametrize("mistake", ["Tpyo", "Refused as too long " * 20], ids=["made", "refused"])
def test_a_form_corrected_after_a_lost_answer_leaves_no_second_question(site, visitors, mistake):
    page, title = new_question_form(visitors, site, "creator"), new_slug()
    visitors.expect_errors("ERR_FAILED", "422")
    fill_poll(page, title, f"Soup\n{mistake}")
    page.route("**/api/questions", lambda route: (route.fetch(), route.abort()), times=1)
    button(page, "Create and get the link").click()
    expect(message(page)).to_contain_text("cannot be reached")
    page.locator("[name=items]").fill("Soup\nPie")
    create(page, site)
    assert [one.names() for one in titled(site, title)] == [["Soup", "Pie"]]


@pytest.mark.parametrize("viewport", [PHONE, LAPTOP])
def test_nothing_covers_the_column_menus_and_their_table_has_the_whole_width(ask, visitors, viewport):
    for address in ("/admin/import", f"/admin/questions/{ask(items=[]).slug}/files"):
        page = visitors.admin(address, viewport=viewport)
        choose_file(page, BATTLES)
        expect_preview(page, "2 votes")
        menu = page.locator("[data-table] select").first
        menu.evaluate("menu => menu.scrollIntoView({block: 'end'})")
        assert menu.evaluate("""menu => {
            const { x, y, height } = menu.getBoundingClientRect();
            return document.elementFromPoint(x + 20, y + height / 2) === menu;
        }""")
        assert page.locator(".scroller").bounding_box()["width"] > 0.8 * viewport["width"]


@pytest.mark.parametrize("typed", ["region,age=Years", "4,5=Years", '"REGION"=Area, age=Years'])
def test_not_read_drops_a_tag_however_it_was_chosen(site, visitors, typed):
    page = open_upload(visitors)
    choose_file(page, BATTLES)
    page.get_by_text("More options").click()
    page.get_by_label("Columns to keep as tags").fill(typed)
    page.keyboard.press("Tab")
    expect(page.get_by_label("Role of region", exact=True)).to_have_value("tag")
    page.get_by_label("Role of region", exact=True).select_option(label="Not read")
    expect_preview(page, "Columns not read: region.")
    assert Question(site, created(page, "questions")).stored_votes()[0]["tags"] == {"Years": "young"}


@pytest.mark.parametrize("then", ["import", "change a menu"])
def test_a_file_that_changed_on_disk_is_asked_for_again(site, visitors, tmp_path, then):
    page, file = open_upload(visitors), tmp_path / "games.csv"
    visitors.expect_errors("ERR_UPLOAD_FILE_CHANGED")
    file.write_text(BATTLES)
    os.utime(file, (1e9, 1e9))  # the browser notices no change within a second
    page.set_input_files("[type=file]", file)
    expect_preview(page, "2 votes")
    file.write_text(BATTLES + "Elm,Fir,model_a,North,old\n")
    if then == "import":
        button(page, "Import these votes").click()
    else:
        page.get_by_label("Role of age", exact=True).select_option("tag")
    expect(message(page)).to_contain_text("“games.csv” has been changed or moved since you chose it")
    expect(button(page, "Import these votes")).to_be_disabled()
    page.set_input_files("[type=file]", file)
    expect_preview(page, "3 votes")
    assert Question(site, created(page, "questions")).total() == 3


def test_the_list_names_an_import_as_messages_do(ask, visitors):
    question = ask()
    ok(question.upload("3: A>B\n", filename="monday.txt"), 201)
    page = open_upload(visitors, f"/admin/questions/{question.slug}/files")
    choose_file(page, "3: A>B\n")
    (number,) = re.findall(r"import (\d+)", message(page).text_content())
    expect(page.get_by_role("rowheader")).to_have_text(f"Import {number}: monday.txt")


def test_a_lost_link_is_replaced_in_the_way_that_the_sign_in_page_says(site, visitors):
    name, title = new_slug(), new_slug()
    maker = new_question_form(visitors, site, name)
    fill_poll(maker, title, "Soup\nPie")
    question = create(maker, site)
    expect(maker.get_by_text("creator link of")).to_have_count(0)

    visitors.expect_errors("401")
    lost = visitors.open(f"/admin/questions/{question.slug}", viewport=PHONE)
    lost.get_by_text("I have lost my organiser link").click()
    expect(lost.get_by_text("On its Organisers tab, Reissue")).to_be_visible()

    admin = visitors.admin("/admin/creators", viewport=PHONE)
    admin.get_by_role("row", name=name).get_by_role("link", name=title).click()
    expect(admin.get_by_text(f"Made with the creator link of {name}")).to_be_visible()
    link(admin, "Organisers").click()
    admin.get_by_role("button", name="Reissue").click()
    confirm(admin)
    lost.get_by_label("Admin token, or your link").fill(revealed(admin))
    button(lost, "Sign in").click()
    expect(lost.get_by_role("heading", name=title)).to_be_visible()


def judged(ask, site):
    question = ask(purpose="judging", voting="invite", ballots_per_judge=5)
    names = ["Ann Lee", "Bo", "Ed"]
    for invite in ok(site.admin.post(f"{question.admin_path}/invites", json={"labels": names}), 201)[
        "invites"
    ]:
        for ranking in ("A>B>C", "B>C>D"):
            question.cast(ranking, site.client(voter_token=invite["token"]))
    return question


def test_both_tabs_ask_a_judge_for_no_more_pairs_than_there_are(ask, site, visitors):
    question = ask(items=list("ABC"), purpose="judging", voting="invite", ballot_size=2, ballots_per_judge=20)
    question.cast("A>B", question.invite())
    question.invite()
    page = visitors.admin(f"/admin/questions/{question.slug}/invites")
    expect(page.locator("td[id^=state-]")).to_have_text(["1 of 3 Behind", "0 of 3 Behind"])
    link(page, "Judges").click()
    expect(page.get_by_text("in 1 vote of the 3 asked for")).to_be_visible()


def find_judge(page, name):
    page.get_by_label("Find a judge").fill(name)
    button(page, "Filter").click()
    page.wait_for_url(f"**find={name}*")
    wait_for_parts(page)


def test_a_judge_is_found_by_name_and_stays_listed_once_excluded(ask, site, visitors):
    question = judged(ask, site)
    page = visitors.admin(f"/admin/questions/{question.slug}/judges?limit=1", viewport=PHONE)
    find_judge(page, "lee")
    expect(page.get_by_role("rowheader")).to_have_text(["Ann Lee"])
    expect(page.get_by_text("in 2 votes of the 5 asked for")).to_be_visible()
    link(page, "Review or exclude Ann Lee").click()
    button(page, "Exclude all that match").click()
    confirm(page)
    expect_done(page)
    assert question.total() == 4
    link(page, "Judges").click()
    wait_for_parts(page)
    expect(page.locator("#excluded tbody tr")).to_contain_text([re.compile(r"Ann Lee\s+2 votes excluded")])
    find_judge(page, "ann")
    link(page, "Review or restore Ann Lee").click()
    button(page, "Restore all that match").click()
    expect_done(page)
    assert question.total() == 6


def test_votes_are_found_by_an_invites_name_unless_that_is_a_voters_id(ask, site, visitors):
    question = judged(ask, site)
    ok(question.upload(json_lines(("D>A", "Bo"))), 201)
    page = visitors.admin(f"/admin/questions/{question.slug}/votes?voter=ann+lee")
    expect(page.get_by_role("heading", level=2)).to_have_text("2 votes found")
    expect(page.locator("#filters .tag")).to_have_text("Ann Lee")
    page.goto(f"/admin/questions/{question.slug}/votes?voter=Bo")
    expect(page.get_by_role("heading", level=2)).to_have_text("1 vote found")


def test_every_tab_gives_and_takes_times_in_the_browsers_zone(ask, visitors):
    question = ask()
    ok(question.upload("date,winner,loser\n2026-05-01T20:00Z,A,B\n2026-05-02T20:00Z,A,C\n"), 201)
    question.key()
    page = visitors.admin("/healthz", timezone_id="Asia/Tokyo")
    for tab in ("keys", "files", "votes"):
        page.goto(f"/admin/questions/{question.slug}/{tab}")
        expect(page.locator("time").first).to_contain_text("GMT+9")
        assert "UTC" not in page.locator("main").text_content()
    page.get_by_text("Filter by time").click()
    page.get_by_label("From").fill("2026-05-03T04:59:30")
    button(page, "Filter").click()
    expect(page.get_by_role("heading", level=2)).to_have_text("1 vote found")
    expect(page.get_by_label("From")).to_have_value("2026-05-03T04:59:30")
    page.goto(f"/admin/questions/{question.slug}/votes?until=2026-05-01T20:00")
    expect(page.get_by_label("Until")).to_have_value("2026-05-02T05:00")
    for extreme in ("since=0001-01-01T00:00%2B05:00", "until=9999-12-31T23:59:59-05:00"):
        assert page.goto(f"/admin/questions/{question.slug}/votes?{extreme}").ok


SECRET = {"purpose": "poll", "voting": "invite", "secret": True, "results": "after-close"}


@pytest.mark.parametrize(
    ("settings", "field", "value", "words"),
    [
        (SECRET, "voting", "public", "A secret ballot needs invited voters only. Otherwise turn"),
        (SECRET, "repeat", "add", "A secret ballot needs a second vote to replace the first."),
        (SECRET, "published_tag", "region", "cannot be a secret ballot"),
        ({"purpose": "poll", "unranked": "last"}, "ballot_size", "3", "give no ballot size."),
        ({}, "ballot_size", "2", "Let a second vote count as well, with no secrecy."),
        ({"purpose": "election", "proportional": True}, "purpose", "poll", "or count head to head."),
        ({}, "per_network", "9" * 12, "“Votes that count from one network”: "),
        ({}, "published_tag", "a:b", ""),
        ({"purpose": "leaderboard"}, "anchor-item", "Nobody", "Nobody"),
    ],
)
def test_a_refused_setting_is_explained_in_the_forms_words(ask, visitors, settings, field, value, words):
    visitors.expect_errors("422")
    page = visitors.admin(f"/admin/questions/{ask(**settings).slug}/settings")
    page.locator(f"[name={field}]").evaluate("(field, value) => { field.value = value; }", value)
    button(page, "Save settings").click()
    expect(message(page)).to_contain_text(words)
    assert not API_WORD.search(message(page).text_content())


@pytest.mark.parametrize("purpose", ["poll", "election", "judging", "leaderboard"])
def test_the_anchor_and_a_judges_share_are_offered_only_where_they_bear(ask, visitors, purpose):
    page = visitors.admin("/admin/new/questions")
    page.locator(f"[name=purpose][value={purpose}]").check()
    page.get_by_text("Description and more settings").click()
    for address in (None, f"/admin/questions/{ask(purpose=purpose).slug}/settings"):
        if address:
            page.goto(address)
        expect(page.get_by_label("Ballots for each judge")).to_be_visible(visible=purpose == "judging")
        expect(page.get_by_label("Item with a fixed rating")).to_be_visible(visible=purpose == "leaderboard")


def test_a_new_question_takes_only_the_setting_of_its_final_purpose(site, visitors):
    page = new_question_form(visitors, site, "creator")
    fill_poll(page, "Models", "Oak\nElm")
    page.get_by_label("Judging a long list").check()
    page.get_by_label("Ballots for each judge").fill("20")
    page.get_by_label("A leaderboard").check()
    page.get_by_text("Description and more settings").click()
    page.get_by_label("Item with a fixed rating").fill("Elm")
    page.get_by_label("Its Elo rating").fill("1200")
    stored = ok(site.admin.get(create(page, site).path))
    assert (stored["anchor"], stored["ballots_per_judge"]) == ({"item": "Elm", "elo": 1200}, None)


def test_a_topics_anchor_is_set_changed_and_cleared(site, visitors):
    slug = new_topic(site, settings={"purpose": "leaderboard"})
    page = visitors.admin(f"/admin/topics/{slug}/settings", viewport=PHONE)
    page.get_by_label("Its Elo rating").fill("1500")
    button(page, "Save settings").click()
    expect(message(page)).to_have_text("Type the name of the item whose rating is to be 1500.")
    for label, typed, anchor in [
        ("Item with a fixed rating", "B", {"item": "B", "elo": 1500}),
        ("Its Elo rating", "0", {"item": "B", "elo": 0}),
        ("Item with a fixed rating", "", None),
    ]:
        page.get_by_label(label).fill(typed)
        button(page, "Save settings").click()
        expect_done(page)
        assert ok(site.admin.get(f"/api/questions/{slug}-2"))["anchor"] == anchor


def test_a_judges_share_is_set_and_cleared(ask, site, visitors):
    question = ask(purpose="judging")
    page = visitors.admin(f"/admin/questions/{question.slug}/settings", viewport=PHONE)
    for typed, stored in [("20", 20), ("", None)]:
        page.get_by_label("Ballots for each judge").fill(typed)
        button(page, "Save settings").click()
        expect_done(page)
        assert ok(site.admin.get(question.path))["ballots_per_judge"] == stored


def test_names_typed_on_one_line_are_queried_before_they_become_one_item(site, visitors):
    page, title = new_question_form(visitors, site, "admin"), new_slug()
    fill_poll(page, title, "Soup, Pie, Tacos")
    button(page, "Create and get the link").click()
    expect(page.locator("#confirm")).to_contain_text("“Soup, Pie, Tacos” is one item")
    button(page, "Cancel").click()
    page.locator("[name=items]").fill("Soup, hot\nPie")
    create(page, site)
    assert [one.names() for one in titled(site, title)] == [["Soup, hot", "Pie"]]


def test_one_voters_votes_and_only_the_buttons_that_apply_are_on_a_phones_first_screen(ask, site, visitors):
    question = ask()
    question.cast("A>B", site.client())
    page = visitors.admin(f"/admin/questions/{question.slug}/judges", viewport=PHONE)
    wait_for_parts(page)
    expect(page.get_by_role("rowheader")).to_have_text(re.compile(r"^Visitor \w{8}$"))
    link(page, "Review or exclude").click()
    expect(page.locator(".votes li > p").first).to_be_in_viewport()
    expect(button(page, "Restore all that match")).to_have_count(0)
    assert "~visitor" not in page.locator("main").inner_text()
    button(page, "Exclude all that match").click()
    confirm(page)
    expect(button(page, "Restore all that match")).to_be_visible()
    expect(button(page, "Exclude all that match")).to_have_count(0)


def test_the_overview_says_when_the_link_to_the_results_shows_none(ask, visitors):
    question = ask(results="after-close")
    page = visitors.admin(f"/admin/questions/{question.slug}")
    expect(page.get_by_text("Visitors see no results there")).to_be_visible()
    button(page, "Close voting").click()
    expect(page.get_by_text("Visitors see no results there")).to_have_count(0)


def test_a_closed_question_asks_for_no_file(ask, visitors):
    page = visitors.admin(f"/admin/questions/{ask(closed=True).slug}/files")
    expect(page.get_by_text("Voting is closed, so no file can be uploaded")).to_be_visible()
    expect(page.locator("[type=file]")).to_have_count(0)


def test_an_uploads_note_names_a_setting_as_the_form_does(ask, visitors):
    page = open_upload(visitors, f"/admin/questions/{ask().slug}/files")
    choose_file(page, "A\nB\nA>B>C>D\n")
    expect_preview(page, "“Counts as last” in the question’s Settings")
    assert not API_WORD.search(page.locator(".preview").text_content())


def test_fields_side_by_side_are_level_and_an_items_links_are_apart(ask, visitors):
    page = visitors.admin("/admin/new/questions")
    results, size = (page.locator(f"[name={name}]").bounding_box() for name in ("results", "ballot_size"))
    assert results["y"] == pytest.approx(size["y"], abs=3)
    page.goto(f"/admin/questions/{ask().slug}/items")
    first, second = (one.bounding_box() for one in page.locator(".editable li").first.locator("a").all())
    assert second["x"] - first["x"] - first["width"] >= 12
