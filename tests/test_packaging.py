"""Installed outside the checkout, it migrates and serves from an empty folder."""

import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest

from tests.support.exhaustive import EXHAUSTIVE
from tests.support.question import Question
from tests.support.server import Server

CHECKOUT = Path(__file__).parents[1]
VERSION = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]["version"]


def built_wheel(folder):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=CHECKOUT, check=True
    )
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url] if EXHAUSTIVE else [built_wheel])
def test_an_installed_copy_serves_from_an_empty_folder(tmp_path, monkeypatch, source):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    home, empty = tmp_path / "venv", tmp_path / "empty"
    venv.create(home, symlinks=True)
    # It borrows our dependencies, so that no network is needed, but not our editable install.
    (site_packages,) = home.glob("lib/*/site-packages")
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    install = ["-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    subprocess.run([home / "bin/python", *install, source(tmp_path)], check=True)
    empty.mkdir()
    monkeypatch.chdir(empty)

    where = subprocess.check_output(
        [home / "bin/python", "-c", "import hammerrank; print(hammerrank.__file__)"]
    )
    assert where.decode().startswith(str(site_packages))
    assert subprocess.check_output([home / "bin/rank"], input=b"B\tA\n") == b"B\tA\n"
    for command in ("rank", "hammerrank"):
        assert subprocess.check_output([home / "bin" / command, "--version"], text=True) == f"{VERSION}\n"
    with Server("", "--demo", program=[home / "bin/hammerrank"]) as server:
        assert Question(server, "readable").total() > 0
        assert server.admin.get("/questions/readable").headers["content-type"].startswith("text/html")
    assert (empty / "hammerrank.db").exists()
