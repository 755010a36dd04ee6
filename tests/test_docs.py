"""The manual keeps up with the product."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from hammerrank.server import create_app
from hammerrank.settings import Settings
from tests.support.processes import COMMANDS
from tests.support.required import missing
from tests.support.server import ADMIN_TOKEN, Server, environment

CHECKOUT = Path(__file__).parents[1]
README = CHECKOUT / "README.md"
PAGES = [README, *sorted((CHECKOUT / "docs").rglob("*.md"))]
FOR_CONTRIBUTORS = [CHECKOUT / "benchmarks/README.md", CHECKOUT / "tests/README.md"]
GUIDES = sorted((CHECKOUT / "docs/guides").glob("*.md"))
# The others' examples install packages, or need the tokens of an election.
REFERENCES = ["api", "purposes", "right-tool", "segments"]
if os.environ.get("EXHAUSTIVE"):  # each of these starts several processes
    REFERENCES += ["commands", "files", "groups", "rank"]
WITH_EXAMPLES = [README, *GUIDES, *(CHECKOUT / f"docs/reference/{name}.md" for name in REFERENCES)]
STRICT = 'set -euo pipefail; curl() { command curl --silent --fail-with-body --noproxy "*" "$@"; }\n'


def test_every_setting_is_documented_and_no_other():
    documented = re.findall(
        r"^\| `HAMMERRANK_(\w+)`", (CHECKOUT / "docs/reference/settings.md").read_text("utf-8"), re.M
    )
    assert {name.lower() for name in documented} == set(Settings.model_fields)


def test_every_route_is_documented():
    manual = (CHECKOUT / "docs/reference/api.md").read_text("utf-8")
    documented = set(re.findall(r" (/[^\s`?]*)[`?]", manual))
    assert set(create_app().openapi()["paths"]) - documented == set()


def named(page):
    return page.relative_to(CHECKOUT).as_posix()


def example_of(page):
    """Its `sh` and `console` blocks as one script, less `make` and benchmarks, and the outputs shown."""
    commands, shown = [], []
    for language, block in re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if language == "console":
            commands += re.findall(r"^\$ (.*)", block, re.M)
            shown += re.split(r"^\$ .*\n|^\.\.\.\n", block, flags=re.M)
        elif not block.startswith(("make ", "python -m benchmarks")):
            commands.append(block)
    return "\n".join(commands), shown


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


@pytest.mark.parametrize("page", [*PAGES, *FOR_CONTRIBUTORS, CHECKOUT / "CHANGELOG.md"], ids=named)
def test_links_lead_somewhere(page):
    assert [path for path, _ in links(page) if not path.exists()] == []
    assert [(path, anchor) for path, anchor in links(page) if anchor and anchor not in anchors(path)] == []


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert set(PAGES[1:]) - {path for path, _ in links(README)} == set()
    pictures = {*(CHECKOUT / "docs/images").iterdir(), *(CHECKOUT / "benchmarks/images").iterdir()}
    assert pictures <= {path for page in [*PAGES, *FOR_CONTRIBUTORS] for path, _ in links(page)}


def test_what_the_guides_put_in_bold_is_written_on_the_site():
    sources = [path for kind in ("html", "js", "py") for path in (CHECKOUT / "app").rglob(f"*.{kind}")]
    written = "".join(path.read_text("utf-8") for path in sources)
    tabs = (CHECKOUT / "app/hammerrank/web/templates/admin/tabs.html").read_text("utf-8")
    guides = " ".join(word for guide in GUIDES for word in guide.read_text("utf-8").split())
    labels = re.findall(r"\*\*(.+?)\*\*", guides)
    assert [label for label in labels if label not in written and f'"{label.lower()}"' not in tabs] == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Server(f"sqlite:///{tmp_path_factory.mktemp('docs')}/demo.db", "--demo") as server:
        yield server


@pytest.mark.parametrize("page", [page for page in WITH_EXAMPLES if example_of(page)[0]], ids=named)
def test_the_examples_run_and_print_what_is_shown(page, demo, tmp_path):
    if not shutil.which("curl"):
        missing("curl")
    shutil.copytree(CHECKOUT / "docs/examples", tmp_path, dirs_exist_ok=True)
    script, shown = example_of(page)
    run = subprocess.run(
        ["bash", "-c", STRICT + script.replace("http://127.0.0.1:8000", demo.url)],
        env=environment(demo.database_url)
        | {"ADMIN_TOKEN": ADMIN_TOKEN, "PATH": f"{COMMANDS}{os.pathsep}{os.environ['PATH']}"},
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert run.returncode == 0, run.stdout
    assert [output for output in shown if output not in run.stdout] == [], run.stdout
