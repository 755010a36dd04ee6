"""What every benchmark shares: the row it reports, and ways to time a function or a command."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
COMMANDS = Path(sys.executable).parent


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_mb: float | None = None


@dataclass(frozen=True)
class Row:
    work: str
    interface: str
    """library, command, HTTP or page."""
    size: str
    ours: Measured
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None
    """The least that `peer_seconds / ours.seconds` should be."""
    note: str = ""


def print_line(values):
    print(f"| {' | '.join(values)} |", flush=True)


def best_seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def measure(work, repeats=3):
    """The best time, and the peak of what Python and NumPy allocate in one more run."""
    seconds = best_seconds(work, repeats)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Measured(seconds, peak / 1e6)


def measure_command(command, stdin="/dev/null", repeats=3, env=None):
    """The best time of a whole process, and its peak resident memory as GNU time reports it."""
    with tempfile.NamedTemporaryFile("r") as peak_kb:

        def run():
            with Path(stdin).open("rb") as source:
                timed = ["/usr/bin/time", "-f", "%M", "-o", peak_kb.name, *map(str, command)]
                subprocess.run(timed, stdin=source, capture_output=True, check=True, env=env)

        return Measured(best_seconds(run, repeats), int(peak_kb.read()) / 1e3)
