"""Visitors with browsers of their own, and the things they do on a page."""

import re

from playwright.sync_api import expect

from tests.support.question import new_slug, ok
from tests.support.server import ADMIN_TOKEN

PATIENCE_MILLISECONDS = 60_000
# A part is not fetched until it, or its finding's line, can be seen.
PENDING = "[data-pending]:not(details:not([open], [data-fetches-part]) *)"
PHONE = {"width": 360, "height": 740}
LAPTOP = {"width": 1280, "height": 720}
TALL = {"width": 1200, "height": 2400}


class Visitors:
    """A new page costs as much as a short test, so one with no special options is wiped and used again."""

    def __init__(self, browser, site, spare_pages):
        self._browser, self._site, self._spare_pages = browser, site, spare_pages
        self._opened, self._errors, self._expected = [], [], []
        self._listeners = {
            "pageerror": lambda error: self._errors.append(str(error)),
            "console": lambda message: message.type == "error" and self._errors.append(message.text),
            "dialog": lambda dialog: self._errors.append(f"A script opened a dialog: {dialog.message}"),
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        errors = [error for error in self._errors if not any(text in error for text in self._expected)]
        for page, options in self._opened:
            if not (options or errors) and page.context.pages == [page] and self._wipe(page):
                self._spare_pages.append(page)
            else:
                page.context.close()
        assert errors == []

    def _wipe(self, page):
        """Whether it is as new. A clock that a test has installed cannot be removed."""
        page.unroute_all(behavior="ignoreErrors")
        page.goto("/healthz")
        for event, listener in self._listeners.items():
            page.remove_listener(event, listener)
        page.context.clear_cookies()
        page.emulate_media(media="null", color_scheme="light")
        page.mouse.move(0, 0)
        return page.evaluate("localStorage.clear(), sessionStorage.clear(), !globalThis.__pwClock")

    def open(self, address, as_admin=False, viewport=LAPTOP, **options):
        if self._spare_pages and not options:
            page = self._spare_pages.pop()
            page.set_viewport_size(viewport)
        else:
            page = self._browser.new_context(base_url=self._site.url, viewport=viewport, **options).new_page()
            page.context.set_default_timeout(PATIENCE_MILLISECONDS)
        self._opened.append((page, options))
        if as_admin:
            assert page.request.post(
                "/api/admin/session", headers={"authorization": f"Bearer {ADMIN_TOKEN}"}
            ).ok
        for event, listener in self._listeners.items():
            page.on(event, listener)
        page.goto(address)
        return page

    def admin(self, address, **options):
        return self.open(address, as_admin=True, **options)

    def expect_errors(self, *texts):
        self._expected += texts


def new_topic(site, questions=2, **fields):
    """Its slug. Its questions are SLUG-1, SLUG-2 and so on."""
    slug = new_slug()
    asked = [
        {"slug": f"{slug}-{number}", "title": f"Question {number}"} for number in range(1, questions + 1)
    ]
    ok(site.admin.put(f"/api/topics/{slug}", json={"items": list("ABCD"), "questions": asked, **fields}), 201)
    return slug


def second_tab(page):
    other = page.context.new_page()
    other.goto(page.url)
    return other


def ballot(question):
    return f"/questions/{question.slug}/vote"


def ranked(page):
    return page.locator("#ranking .name")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def chip(page, name):
    return button(page.locator("#pool"), name)


def pick(page, *names):
    for name in names:
        chip(page, name).click()


def submit(page):
    button(page, "Submit ranking").click()
    expect(page.locator(".receipt").get_by_text("Your vote is counted")).to_be_visible()


def confirm(page):
    page.locator("#confirm [value=yes]").click()


def counted_votes(question):
    return [vote["ranking"] for vote in question.stored_votes(status="counted")]


def expect_standings(page, names):
    expect(page.locator(".standings tbody th")).to_have_text(list(names))


def expect_done(page):
    """An admin's change has gone through, and the page has been redrawn."""
    expect(page.locator("#toast")).to_have_text(re.compile(r"^(?!Nothing|No |Still).*\w\.$"))
    page.locator("#toast").evaluate("toast => toast.replaceChildren()")


def unfold(page, heading):
    page.locator(".fold > summary", has_text=heading).click()


def wait_until_drawn(page):
    """Needs a TALL window, as a part is fetched only when it is near the view."""
    expect(page.locator(PENDING)).to_have_count(0)
    if page.locator("#voting").count():
        expect(page.locator("[data-step]:visible")).to_have_count(1)
