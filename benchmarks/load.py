"""Servers to measure, and load for them. It goes to loopback only, and stops by itself."""

import json
import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks.generated import generate_rankings
from tests.support.postgres import Postgres

NO_RATE_LIMIT = "1000000000000/minute"
"""All the load comes from one address. It is still charged, so the limiter's cost is measured."""

POST_EACH_LINE = """
local requests, sent = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
"""


def databases():
    """The name and a maker of empty databases, for each kind."""
    with tempfile.TemporaryDirectory() as folder:
        yield "SQLite", lambda: f"sqlite:///{tempfile.mkdtemp(dir=folder)}/bench.db"
    with Postgres(fsync=True) as postgres:
        yield "PostgreSQL", postgres.new_database


def requests_a_second(port, path, connections, rankings=None, seconds=3):
    """With `rankings`, each is posted as a vote in turn. Any answer but a success is an error."""
    command = [
        "wrk",
        "-t1",
        f"-c{connections}",
        f"-d{seconds}s",
        "--timeout=20s",
        f"http://127.0.0.1:{port}{path}",
    ]
    with tempfile.TemporaryDirectory() as folder:
        if rankings:
            script, bodies = Path(folder, "post.lua"), Path(folder, "bodies")
            script.write_text(POST_EACH_LINE)
            bodies.write_text("".join(json.dumps({"ranking": ranking}) + "\n" for ranking in rankings))
            command += ["-s", script, "--", bodies]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(report)
    return float(re.search(r"Requests/sec:\s+([\d.]+)", report)[1])


def peak_mb(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1e3


@contextmanager
def votes_file(items, votes, seed):
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as file:
        file.writelines("\t".join(ranking) + "\n" for ranking in generate_rankings(items, votes, seed))
        file.flush()
        yield file.name
