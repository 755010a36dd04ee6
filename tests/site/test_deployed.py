"""A vote from ballot to live result in other browsers, set up as docs/deploying.md says."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.site.browsing import ballot
from tests.site.other_browsers import firefox, listening, program, webkit
from tests.support.postgres import free_port
from tests.support.question import Question
from tests.support.server import Server
from tests.support.waiting import wait_for

DEPLOYING = Path(__file__).parents[2] / "docs" / "deploying.md"
ORDER = "[...document.querySelectorAll('.standings tbody th')].map((cell) => cell.innerText.trim()).join('')"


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


@pytest.mark.parametrize("launch", [firefox, webkit])
def test_a_vote_goes_from_the_ballot_to_a_page_that_is_live_over_a_stream(deployed, tmp_path, launch):
    server, address = deployed
    question = Question(server).create(items=list("ABC"), min_votes=0)
    wait_for(lambda: not server.metric("hammerrank_streams"))
    with launch(tmp_path) as browser:
        browser.open(address + ballot(question))
        for name in "CAB":
            browser.click(f"#pool [data-name={name}]")
        browser.click("#submit")
        browser.click("[data-step=receipt] a.primary")
        wait_for(lambda: browser.evaluate(ORDER) == "CAB")
        wait_for(lambda: server.metric("hammerrank_streams"))
        question.cast("B>A>C", weight=5)
        wait_for(lambda: browser.evaluate(ORDER) == "BAC")
        assert browser.evaluate("document.querySelector('.tag.live').offsetWidth") > 0
