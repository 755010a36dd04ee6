"""Starts `hammerrank` as a process of its own, without paying for its imports each time.

They take most of a second, and the tests start hundreds. So under pytest each is forked from a process that
has done the imports. Benchmarks, and commands that begin with any other program, start in the usual way.
"""

import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from multiprocessing.reduction import DupFd
from operator import methodcaller
from pathlib import Path

COMMANDS = Path(sys.executable).parent
PRELOADED = [
    "hammerrank.cli.commands",
    "hammerrank.cli.main",
    "hammerrank.cli.serve",
    "hammerrank.http.connections",
    "hammerrank.server",
    "psycopg",
    "pytest",  # a child imports its parent's main script
    "sqlalchemy.dialects.postgresql",
    "uvloop",
    __name__,
]

_context = None
_lock = threading.Lock()  # multiprocessing reads a child's exit status from any thread that starts another


def use_forks():
    global _context
    _context = multiprocessing.get_context("forkserver")
    _context.set_forkserver_preload(PRELOADED)


def start(command, env, stdin, stdout, stderr):
    """In a new session. The streams are open files."""
    command = list(map(str, command))
    script = command[1:] if command[0] == sys.executable else command
    if _context and (script[0] == str(COMMANDS / "hammerrank") or script[0].endswith((".py", "-c"))):
        return _Forked(script, env, [stdin, stdout, stderr])
    return subprocess.Popen(
        command, env=env, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
    )


@contextmanager
def running(command, env, stderr=None):
    """Killed at the end of the block."""
    with Path(os.devnull).open("r+") as nothing:
        process = start(command, env, nothing, nothing, stderr or nothing)
    try:
        yield process
    finally:
        kill(process)


def kill(process):
    """With its children."""
    process.send_signal(signal.SIGKILL)  # it may not have made its session yet
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class _Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, script, env, streams):
        self._process = _context.Process(target=_run, args=(script, env, [*map(_Inherited, streams)]))
        with _lock:
            self._process.start()
        self.args, self.pid = script, self._process.pid

    def poll(self):
        with _lock:
            return self._process.exitcode

    def wait(self, timeout=None):
        if self.poll() is None and not wait([self._process.sentinel], timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)


class _Inherited:
    """An open file, which reaches the child as a descriptor."""

    def __init__(self, file):
        self._descriptor = file.fileno()

    def __reduce__(self):
        return methodcaller("detach"), (DupFd(self._descriptor),)


def _run(script, env, streams):
    os.setsid()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)
    os.environ.clear()
    os.environ.update(env)
    if script[0] == "-c":
        sys.argv = ["-c", *script[2:]]
        exec(script[1], {"__name__": "__main__"})
    else:
        sys.argv = script
        runpy.run_path(script[0], run_name="__main__")
