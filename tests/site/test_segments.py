"""Narrowing a results page, and its segments and trend."""

from playwright.sync_api import expect

from tests.site.browsing import PHONE, TALL, button, expect_standings, wait_until_drawn
from tests.support.tagged import import_dated, tagged


def regions(ask, **settings):
    question = ask(items=list("AB"), **settings)
    north, south = (
        tagged("AB", 30, region="North & East", age="old"),
        tagged("BA", 20, region="South", age="young"),
    )
    import_dated(question, [(1, vote) for vote in north] + [(20, vote) for vote in south])
    return question


def test_an_organiser_narrows_every_part_of_the_page_and_it_stays_live(ask, visitors):
    question = regions(ask)
    page = visitors.admin(f"/questions/{question.slug}", viewport={**PHONE, "height": TALL["height"]})
    expect(page.locator("#segments h3")).to_have_text("By age")
    button(page, "region").click()
    expect(page.locator("#segments .finding")).to_contain_text("differ by")
    expect(page.locator("#segments h3")).to_have_text("By region")
    expect(page.locator("#trend .trend")).to_be_visible()
    button(page, "week").click()
    expect(page.locator("#trend .legend")).to_contain_text("Each week")
    page.reload()  # the address holds the whole view
    expect(page.locator("#segments h3")).to_have_text("By region")
    expect(page.locator("#trend .legend")).to_contain_text("Each week")

    page.get_by_text("Show only some of the votes").click()
    page.get_by_label("From").fill("2026-01-10")
    button(page, "Show").click()
    expect(page.locator("#subset")).to_contain_text("from Sat, 10 Jan 2026, 00:00")
    expect(page.locator("#subset")).to_contain_text("visitors see all the votes")
    expect(page.get_by_label("From")).to_have_value("2026-01-10")
    expect_standings(page, "BA")
    page.get_by_role("button", name="Why?").first.click()
    expect(page.locator("#why .score b")).to_have_text(["20", "0"])
    csv = page.get_by_role("link", name="CSV").get_attribute("href")
    assert page.request.get(csv).text().splitlines()[1].startswith("1,B,")
    question.cast_all(["A>B"] * 21)
    expect_standings(page, "AB")
    expect(page.locator(".tally")).to_contain_text("41 votes")


def test_a_visitor_follows_a_published_segment_and_is_told_of_one_that_is_not(ask, visitors):
    question = regions(ask, published_tag="region")
    page = visitors.open(f"/questions/{question.slug}?tag=age:young&open=segments&by=age", viewport=TALL)
    expect(page.locator("main")).to_contain_text("These are the results of all the votes.")
    wait_until_drawn(page)
    expect(page.locator("#segments")).to_contain_text("a tag that only the organiser can see")
    assert "young" not in page.locator("main").inner_html()
    page.locator("#segments").get_by_role("link", name="North & East").click()
    expect(page.locator(".tally")).to_contain_text("30 votes")
    page.get_by_label("region").select_option("South")
    button(page, "Show").click()
    expect_standings(page, "BA")


def test_the_form_keeps_all_that_the_address_chose_and_outlives_a_mistake(ask, visitors):
    path = f"/questions/{regions(ask).slug}"
    chosen = "tag=region:South&tag=region:North+%26+East&tag=age:old&until=2026-01-01T12:00:00.5Z"
    page = visitors.admin(f"{path}?{chosen}", viewport=PHONE, timezone_id="UTC")
    words = page.locator("#subset").inner_text()
    page.get_by_label("From").fill("2025-12-31")
    button(page, "Show").press("Enter")
    expect(page.locator("#subset")).to_have_text(
        words.replace("up to", "from Wed, 31 Dec 2025, 00:00 UTC, up to")
    )
    expect(page.locator(".tally")).to_contain_text("30 votes")
    assert "-age-old-region-North-East" in page.get_by_role("link", name="PNG").get_attribute("download")
    table = page.request.get(page.get_by_role("link", name="CSV").get_attribute("href"))
    assert "-age-old-region-North-East" in table.headers["content-disposition"]

    page.get_by_label("From").fill("2026-02-01")
    button(page, "Show").press("Enter")
    expect(page.locator("main")).to_contain_text("with the earlier one first")
    expect(page.get_by_label("From")).to_be_visible()


def test_a_span_of_days_is_in_the_readers_zone(ask, visitors):
    """Noon on 1 January in UTC is 01:00 on the 2nd in Auckland."""
    page = visitors.admin(f"/questions/{regions(ask).slug}", viewport=TALL, timezone_id="Pacific/Auckland")
    page.get_by_text("Show only some of the votes").click()
    for label in ("From", "Up to"):
        page.get_by_label(label).fill("2026-01-02")
    button(page, "Show").click()
    expect(page.locator("#subset strong")).to_have_text(
        "from Fri, 2 Jan 2026, 00:00 GMT+13, up to Fri, 2 Jan 2026, 23:59 GMT+13"
    )
    expect(page.locator(".tally").first).to_contain_text("30 votes")
    for label in ("From", "Up to"):
        expect(page.get_by_label(label)).to_have_value("2026-01-02")
