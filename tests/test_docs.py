"""The manual keeps up with the product."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from hammerrank.server import create_app
from hammerrank.settings import Settings
from tests.support.question import Question
from tests.support.required import missing
from tests.support.server import Server

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]


def test_every_setting_is_documented_and_no_other():
    documented = re.findall(
        r"^\| `HAMMERRANK_(\w+)`", (CHECKOUT / "docs/reference/settings.md").read_text("utf-8"), re.M
    )
    assert {name.lower() for name in documented} == set(Settings.model_fields)


def test_every_route_is_documented():
    manual = (CHECKOUT / "docs/reference/api.md").read_text("utf-8")
    assert [path for path in create_app().openapi()["paths"] if f" {path}`" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readmes_curl_command_votes_in_the_demo(tmp_path):
    if not shutil.which("curl"):
        missing("curl")
    command = re.search(r"^curl (?:.*\\\n)*.*", PAGES[0].read_text("utf-8"), re.M)[0]
    with Server(f"sqlite:///{tmp_path}/demo.db", "--demo") as server:
        before = Question(server, "readable").total()
        subprocess.run(command.replace("127.0.0.1:8000", f"127.0.0.1:{server.port}"), shell=True, check=True)
        assert Question(server, "readable").total() == before + 1
