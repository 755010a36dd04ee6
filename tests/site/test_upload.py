"""The upload page, on a phone."""

from playwright.sync_api import expect

from tests.site.browsing import PHONE, button, confirm, expect_done, new_topic
from tests.site.test_admin import downloaded
from tests.site.test_every_page import require_accessible, require_names_as_text
from tests.support.question import Question, ok

SURVEY = "Taste [Tea],Taste [Milk],Price [Tea],Price [Milk]\n1,2,2,1\n1,2,2,1\n2,1,2,1\n"


def open_upload(visitors, address="/admin/import"):
    visitors.expect_errors("422", "409")
    return visitors.admin(address, viewport=PHONE)


def choose_file(page, content, name="votes.csv"):
    page.set_input_files("[type=file]", {"name": name, "mimeType": "text/csv", "buffer": content.encode()})


def expect_preview(page, text):
    expect(page.locator("form:not(.waiting) .preview")).to_contain_text(text)


def created(page, kind):
    button(page, "Import these votes").click()
    page.wait_for_url(f"**/admin/{kind}/*")
    return page.url.rpartition("/")[2]


def test_an_upload_counts_only_once_confirmed_and_can_be_exported_and_undone(ask, visitors):
    question = ask()
    page = open_upload(visitors, f"/admin/questions/{question.slug}/files")
    choose_file(page, "B>A\nB>C\n", "more.txt")
    expect_preview(page, "2 votes on 3 items")
    assert question.total() == 0
    button(page, "Import these votes").click()
    expect_done(page)
    assert question.total() == 2
    assert downloaded(page, page.get_by_role("link", name="Tab-separated")).endswith("\nB\tA\nB\tC\n")
    button(page, "Undo more.txt").click()
    confirm(page)
    expect(page.get_by_text("Undone", exact=True)).to_be_visible()
    assert question.total() == 0


def test_a_refused_table_is_read_by_the_menus_over_its_columns(site, visitors):
    page, name = open_upload(visitors), "<img src=x>"
    choose_file(page, f"kto,a,b,{name}\nann,Elm,Oak,ok\nbo,Elm,{name},\ncy,Elm,Fir,\n")
    expect(page.get_by_role("alert")).not_to_be_empty()
    expect(button(page, "Import these votes")).to_be_disabled()
    page.get_by_label("Role of a", exact=True).select_option("winner")
    expect(page.get_by_role("alert")).to_contain_text("1 loser")
    require_accessible(page)
    page.get_by_label("Role of b", exact=True).select_option("loser")
    for sentence in ["Line 2 puts 'Elm' first, then 'Oak'.", "'Elm' comes first.", f"not read: kto, {name}."]:
        expect_preview(page, sentence)
    require_names_as_text(page)
    assert Question(site, created(page, "questions")).total() == 3


def test_one_role_can_be_given_to_many_columns(visitors):
    page = open_upload(visitors)
    choose_file(page, "kto,a,b,c\nann,Elm,Oak,Fir\nbo,Elm,Ash,Yew\n")
    page.get_by_label("Role of a", exact=True).select_option("place")
    page.get_by_role("button", name="columns to its right").click()
    expect_preview(page, "Line 2 puts 'Elm' first, then 'Oak', then 'Fir'.")


def test_a_doubt_is_settled_with_one_tap_and_forgotten_for_the_next_file(visitors):
    page = open_upload(visitors)
    choose_file(page, "Oak,Elm\n5,0\n4,1\n")
    choice = page.get_by_role("button", name="the highest is best")
    expect(choice).to_contain_text("2 items, 2 votes. Line 2 puts 'Oak' first")
    require_accessible(page)
    choice.click()
    expect_preview(page, "'Oak' comes first.")
    choose_file(page, "Oak,Elm\n2,1\n2,1\n1,2\n", "next.csv")
    expect_preview(page, "'Elm' comes first.")


def test_a_file_that_repeats_an_import_offers_its_new_votes_or_all(ask, visitors):
    question = ask()
    ok(question.upload("3: A>B\n"), 201)
    page = open_upload(visitors, f"/admin/questions/{question.slug}/files")
    for offer, shown, total in [("Only the new votes", "2 votes", 5), ("Every vote", "5 votes", 10)]:
        choose_file(page, "3: A>B\n2: C>D\n")
        page.get_by_role("button", name=offer).click()
        expect_preview(page, f"{shown} on 4 items")
        button(page, "Import these votes").click()
        expect_done(page)
        assert question.total() == total


def test_a_lost_answer_makes_no_second_question(site, visitors):
    page, addresses = open_upload(visitors), []
    visitors.expect_errors("ERR_FAILED")

    def lose_the_answer(route):
        addresses.append(route.fetch(post_data="3: A>B\n").json()["question"])
        route.abort()

    page.route("**/imports?*dry_run=true*", lambda route: route.abort(), times=1)
    page.route("**/imports?*dry_run=false*", lose_the_answer, times=1)
    choose_file(page, "3: A>B\n")
    button(page, "Try again").click()
    button(page, "Import these votes").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    assert [created(page, "questions")] == addresses
    assert Question(site, addresses[0]).total() == 3


def test_one_question_of_a_survey_is_chosen(site, visitors):
    page = open_upload(visitors)
    choose_file(page, SURVEY)
    expect(page.get_by_role("alert")).to_contain_text("Choose one above, or import them all as a topic.")
    button(page, "Price").click()
    expect_preview(page, "3 votes on 2 items")
    assert Question(site, created(page, "questions")).order() == "Milk>Tea"


def test_a_survey_becomes_a_topic(site, visitors):
    page = open_upload(visitors)
    choose_file(page, SURVEY, "Drinks.csv")
    page.get_by_label("Import every question").check()
    expect_preview(page, "2 questions, with 6 votes")
    require_accessible(page)
    topic = ok(site.admin.get(f"/api/topics/{created(page, 'topics')}"))
    assert (topic["title"], [one["title"] for one in topic["questions"]]) == ("Drinks", ["Taste", "Price"])


def test_a_topic_takes_a_file_with_new_items_once_they_are_allowed(site, visitors):
    slug = new_topic(site)
    page = open_upload(visitors, f"/admin/topics/{slug}/files")
    choose_file(page, SURVEY)
    button(page, "Add unknown names as items").click()
    expect_preview(page, "2 questions, with 6 votes")
    button(page, "Import these votes").click()
    expect(page.get_by_text("6 votes imported.")).to_be_visible()
    assert len(ok(site.admin.get(f"/api/topics/{slug}"))["questions"]) == 4


def test_a_column_becomes_a_tag_and_a_date_is_settled_by_a_button(site, visitors):
    page = open_upload(visitors)
    choose_file(page, "date,region,winner,loser\n3/4/2026,North,Elm,Oak\n3/5/2026,South,Oak,Elm\n")
    expect(page.get_by_role("alert")).to_contain_text("may have the day or the month first")
    expect(page.get_by_label("Role of date", exact=True)).to_have_value("time")
    page.get_by_role("button", name="If the day comes first").click()
    expect_preview(page, "Kept the times in 'date': 2026-04-03 to 2026-05-03.")
    page.get_by_label("Role of region", exact=True).select_option("tag")
    expect_preview(page, "Kept the tag 'region', with 2 values.")
    question = Question(site, created(page, "questions"))
    assert question.order(tag="region:South") == question.order(since="2026-05-01") == "Oak>Elm"


def test_a_grown_log_is_read_as_the_first_upload_was_unless_that_is_turned_off(site, visitors):
    log = "model_a,model_b,winner,kto,region\nElm,Oak,model_a,ann,North\nOak,Fir,model_b,bo,South\n"
    page = open_upload(visitors)
    choose_file(page, log)
    page.get_by_label("Role of kto", exact=True).select_option("voter")
    page.get_by_label("Role of region", exact=True).select_option("tag")
    expect_preview(page, "Kept the tag 'region'")
    question = Question(site, created(page, "questions"))
    page.goto(f"{site.url}/admin/questions/{question.slug}/files")
    grown = log + "Fir,Elm,model_a,cy,East\n"
    choose_file(page, grown)
    expect(page.get_by_label("Role of kto", exact=True)).to_have_value("voter")
    button(page, "Only the new votes").click()
    expect_preview(page, "read with the choices made for import")
    page.get_by_text("More options").click()
    page.get_by_role("button", name="A fresh reading").click()
    expect_preview(page, "Columns not read: kto, region.")
    expect(page.get_by_label("Role of kto", exact=True)).to_have_value("ignored")
    page.get_by_label("A fresh reading").uncheck()
    expect_preview(page, "Kept the tag 'region'")
    button(page, "Import these votes").click()
    expect_done(page)
    latest = question.stored_votes()[0]
    assert (question.total(), latest["voter"], latest["tags"]) == (3, "cy", {"region": "East"})


def test_a_secret_election_offers_no_upload(ask, visitors):
    page = open_upload(visitors, f"/admin/questions/{ask(voting='invite', secret=True).slug}/files")
    expect(page.get_by_text("no file can be uploaded")).to_be_visible()
    expect(page.locator("[type=file]")).to_have_count(0)


def test_the_note_about_sides_names_its_option_in_words(visitors):
    page = open_upload(visitors)
    choose_file(page, "model_a,model_b,winner\n" + "Ash,Elm,model_a\nElm,Ash,model_a\n" * 20)
    expect_preview(page, "more than chance allows")
    assert "under their option “control”, set to “side”." in page.locator(".preview").inner_text()
