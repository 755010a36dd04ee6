import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.site.browsing import PATIENCE_MILLISECONDS, Visitors
from tests.support.question import Question
from tests.support.required import missing
from tests.support.server import Server

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    # Fewer processes take less time.
    "--disable-software-rasterizer",
    "--enable-features=NetworkServiceInProcess2",
    "--in-process-gpu",
]


class BlankPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<!doctype html><title>Another site</title><body>")

    def log_message(self, *_):
        pass


@contextmanager
def another_site():
    """On another port of our host, so that browsers do send it our cookies."""
    with ThreadingHTTPServer(("127.0.0.1", 0), BlankPage) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def allowed_origin():
    with another_site() as origin:
        yield origin


@pytest.fixture(scope="session")
def foreign_origin():
    with another_site() as origin:
        yield origin


@pytest.fixture(scope="session")
def site(tmp_path_factory, allowed_origin):
    """Serves the demo too. At the end, whatever the pages did, all counts must equal a recount."""
    database = f"sqlite:///{tmp_path_factory.mktemp('site')}/hammerrank.db"
    with Server(
        database, "--demo", event_seconds=0.1, cors_origins=allowed_origin, trusted_proxies="127.0.0.1"
    ) as server:
        yield server
        server.verify()


@pytest.fixture
def ask(site):
    return lambda **settings: Question(site).create(**{"items": list("ABCD"), "min_votes": 0, **settings})


# Not for the whole session: Playwright keeps an event loop running, which other tests' would clash with.
@pytest.fixture(scope="package")
def browser():
    # The shell takes half the CPU time of the whole browser.
    if (chromium := shutil.which("chromium-headless-shell") or shutil.which("chromium")) is None:
        missing("Chromium")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="package")
def spare_pages():
    return []


@pytest.fixture
def visitors(browser, site, spare_pages):
    """Any script error, policy violation or unexpected refusal in their browsers fails the test."""
    with Visitors(browser, site, spare_pages) as opened:
        yield opened
