"""A vote from ballot to live result in other browsers, set up as docs/deploying.md says."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.site.browsing import PATIENCE_MILLISECONDS, ballot, pick, submit
from tests.support.postgres import free_port
from tests.support.question import Question
from tests.support.required import missing
from tests.support.server import Server

DEPLOYING = Path(__file__).parents[2] / "docs" / "deploying.md"
ORDER = "return [...document.querySelectorAll('.standings tbody th')].map((cell) => cell.innerText).join('')"


def program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or missing(name)


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_MILLISECONDS / 1000
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@contextmanager
def listening(port, *command, **options):
    def is_listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            wait_for(is_listening)
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


def nginx_configuration(folder, port, upstream):
    documented = re.search(r"```nginx\n(.*?)```", DEPLOYING.read_text("utf-8"), re.DOTALL)[1]
    for given, own in [
        ("127.0.0.1:8000", f"127.0.0.1:{upstream}"),
        ("listen 443", f"listen 127.0.0.1:{port}"),
        ("/etc/letsencrypt/live/votes.example.org", str(folder)),
    ]:
        assert given in documented
        documented = documented.replace(given, own)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    process = f"daemon off; master_process off; pid {folder}/pid; error_log stderr;"
    return f"{process} events {{}} http {{ access_log off; {scratch}\n{documented} }}"


@pytest.fixture(scope="module")
def deployed(postgres, tmp_path_factory):
    """The server, and its address behind nginx."""
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    address = f"https://127.0.0.1:{port}"
    certificate = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    )
    subprocess.run([program("openssl"), *certificate.split()], cwd=folder, check=True, capture_output=True)
    settings = {"public_url": address, "trusted_proxies": "127.0.0.1", "event_seconds": 0.1}
    with Server(postgres.new_database(), "--workers", 2, **settings) as server:
        (folder / "nginx.conf").write_text(nginx_configuration(folder, port, server.port))
        with listening(port, program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"):
            yield server, address


def test_a_vote_reaches_a_live_page_in_firefox_over_a_stream(deployed):
    server, address = deployed
    question = Question(server).create(items=list("ABC"), min_votes=0)
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        browser = playwright.firefox.launch(channel="moz-firefox", executable_path=program("firefox-esr"))
        no_emulation = dict.fromkeys(["color_scheme", "reduced_motion", "forced_colors", "contrast"], "null")
        context = browser.new_context(base_url=address, ignore_https_errors=True, **no_emulation)
        watcher, voter = context.new_page(), context.new_page()
        watcher.goto(f"/questions/{question.slug}/room")
        wait_for(lambda: server.metric("hammerrank_streams"))
        voter.goto(ballot(question))
        pick(voter, *"CAB")
        submit(voter)
        expect(watcher.locator(".standings tbody th")).to_have_text(list("CAB"))
        expect(watcher.locator(".tag.live")).to_be_visible()
        assert [(one["name"], one["secure"]) for one in context.cookies()] == [("hammerrank_voter", True)]
        browser.close()


def test_a_vote_reaches_a_live_page_in_webkit(deployed, tmp_path):
    """Playwright drives only its own build of WebKit, so this speaks WebDriver."""
    (server, address), port = deployed, free_port()
    question = Question(server).create(items=list("ABC"), min_votes=0)
    command = [program("xvfb-run"), "--auto-servernum", program("WebKitWebDriver"), f"--port={port}"]
    with (
        listening(port, *command, env=os.environ | {"HOME": str(tmp_path)}),
        httpx.Client(base_url=f"http://127.0.0.1:{port}/session", timeout=60, trust_env=False) as driver,
    ):

        def call(path, **body):
            response = driver.post(f"{str(driver.base_url).rstrip('/')}{path}", json=body)
            assert response.is_success, response.text
            return response.json()["value"]

        def run(script):
            return call(f"{session}/execute/sync", script=script, args=[])

        def click(selector):
            wait_for(lambda: run(f"return document.querySelector(`{selector}`)?.offsetWidth"))
            wait_for(lambda: run("return !document.querySelector('.shield')"))
            (element,) = call(f"{session}/element", using="css selector", value=selector).values()
            call(f"{session}/element/{element}/click")

        session = "/" + call("", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})["sessionId"]
        call(f"{session}/url", url=address + ballot(question))
        for selector in [
            *(f"#pool [data-name={name}]" for name in "CAB"),
            "#submit",
            "[data-step=receipt] .primary",
        ]:
            click(selector)
        wait_for(lambda: run(ORDER) == "CAB")
        question.cast("B>A>C", weight=5)
        wait_for(lambda: run(ORDER) == "BAC")
        driver.delete(session)
