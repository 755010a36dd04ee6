import gzip
import subprocess
import sys

import pytest

from tests.formats.reading import workbook

ROWS = [["Oak", "Elm", "Fir"], [2, 1, 3], [3, 1, 2], [2, 1, 3]]
TABLE = "".join(",".join(map(str, row)) + "\n" for row in ROWS).encode()
RANK = [sys.executable, "-c", "import sys, hammerrank.cli.rank as m; sys.exit(m.main())"]


@pytest.mark.parametrize("content", [gzip.compress(TABLE), workbook(Votes=ROWS)], ids=["gzip", "xlsx"])
def test_what_cannot_be_plain_text_is_recognised_on_standard_input(tmp_path, content):
    path = tmp_path / "votes"
    path.write_bytes(content)
    assert subprocess.check_output(RANK, input=content).split() == [b"Elm", b"Oak", b"Fir"]
    with path.open("rb") as file:
        assert subprocess.check_output(RANK, stdin=file).split() == [b"Elm", b"Oak", b"Fir"]
