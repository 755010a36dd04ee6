from playwright.sync_api import expect

from tests.site.browsing import button, new_topic
from tests.support.question import Question

PHONE = {"width": 320, "height": 640}


def box(page, statement, wish):
    return page.get_by_role("group", name=statement, exact=True).get_by_label(wish)


def expect_fitting(page, names):
    expect(page.locator(".fitting .headline")).to_have_text(list(names))


def test_the_list_and_the_address_follow_the_ticks_and_back_takes_one_back(site, visitors):
    topic = new_topic(site, questions=14)
    Question(site, f"{topic}-1").cast("A>B>C>D", weight=12)
    Question(site, f"{topic}-14").cast("A>C>B", weight=3)
    page = visitors.open(f"/topics/{topic}", viewport=PHONE)
    page.get_by_role("link", name="Find the right tool").click()

    box(page, "Question 1", "Want").press("Space")
    expect_fitting(page, "ABCD")
    expect(page.locator("#first-fits")).to_be_in_viewport()
    expect(box(page, "Question 14", "Want")).to_be_hidden()
    page.get_by_label("Find a statement").fill("14 quest")
    for key in ("Tab", "Enter", "Tab", "Enter"):  # Want, and then Avoid in its place
        page.keyboard.press(key)
    expect_fitting(page, "BACD")
    expect(box(page, "Question 14", "Want")).not_to_be_checked()
    expect(page.locator(".fitting > li").first).to_contain_text("3 of 3?")
    expect(page.locator(".fitting > li").last).to_contain_text("No data")
    assert page.url.endswith(f"/fit?want={topic}-1&avoid={topic}-14")
    expect_fitting(visitors.open(page.url), "BACD")

    page.go_back()
    expect_fitting(page, "ABCD")
    expect(box(page, "Question 14", "Want")).to_be_checked()
    page.get_by_role("link", name="Remove: Question 1", exact=True).press("Enter")
    expect_fitting(page, "ACB")
    expect(page.locator("#fits")).to_be_focused()


def test_a_failed_request_leaves_no_list_that_is_for_another_choice(visitors):
    visitors.expect_errors("ERR_FAILED")
    page = visitors.open("/topics/languages/fit?want=fast")
    page.route("**/fit?*&*", lambda route: route.abort())
    box(page, "This language suits a quick script", "Want").check()
    expect(page.locator("#fits")).to_contain_text("The server cannot be reached")
    expect(page.locator(".fitting")).to_be_hidden()
    page.unroute("**/fit?*&*")
    button(page, "Try again").press("Enter")
    expect(page.locator(".chosen li")).to_have_count(2)
    page.get_by_role("link", name="Show more").press("Enter")
    expect(page.locator(".fitting .headline").nth(10)).to_be_focused()
