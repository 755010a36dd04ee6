"""The tests share pages, and none may see what an earlier one did."""

from tests.site.browsing import Visitors
from tests.site.controls import freeze_time


def test_a_page_is_used_again_only_with_no_trace_of_its_last_visitor(browser, site):
    spare_pages = []
    with Visitors(browser, site, spare_pages) as visitors:
        first = visitors.admin("/healthz")
        first.evaluate("localStorage.left = sessionStorage.left = 1")
    with Visitors(browser, site, spare_pages) as visitors:
        page = visitors.open("/healthz")
        assert page is first
        assert (page.context.cookies(), page.evaluate("localStorage.length + sessionStorage.length")) == (
            [],
            0,
        )
        freeze_time(page)
    assert spare_pages == []
