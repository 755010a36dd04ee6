import sys

import pytest

from hammerrank.cli.rank import main


@pytest.fixture
def rank(tmp_path, capsys, monkeypatch):
    """Runs `rank` with `content` as standard input, and as the file that FILE stands for."""

    def run(content, *arguments):
        path = tmp_path / "votes.txt"
        path.write_text(content, "utf-8")
        with path.open() as stdin:
            monkeypatch.setattr(sys, "stdin", stdin)
            status = main([str(path if argument == "FILE" else argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
