"""The report in a browser, saved as a file."""

from tests.site.test_every_page import IMAGE, NAMES, SCRIPT, TITLE, require_accessible, require_names_as_text
from tests.support.question import Question, ok
from tests.support.surveys import Report, survey


def test_a_saved_report_loads_nothing_shows_names_as_text_and_fits_a_phone_and_paper(
    visitors, site, tmp_path
):
    question = Question(site).create(title=TITLE, description=SCRIPT)
    ok(question.upload(survey(NAMES, SCRIPT, "עברית (2)"), filename=IMAGE, tags="region"), 201)
    page = visitors.admin(f"/questions/{question.slug}")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(saved.as_uri())
    assert requests == [saved.as_uri()]
    require_names_as_text(page)
    assert page.locator("script").count() == 0
    assert page.locator(".standings, .places, .heat, .segments, .trend").count() == 5
    assert set(page.locator(".segments tbody th").all_text_contents()) == set(NAMES)
    require_accessible(page)

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 1000})  # A4, less its margins
    overflows = (
        "[...document.querySelectorAll('html, .scroller')].map(box => box.scrollWidth - box.clientWidth)"
    )
    assert set(page.evaluate(overflows)) == {0}
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


def test_the_demos_report_says_that_its_votes_are_generated(site):
    page = Report(site.client().get("/questions/fast/report.html").text)
    assert "The demo's generator added 400 votes" in page.words
