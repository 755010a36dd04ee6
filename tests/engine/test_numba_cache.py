"""Compiled code runs whatever has become of its cache."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hammerrank.engine import compiled as loading
from hammerrank.engine.compiled import compiled

SCRIPT = """
import os, pathlib, shutil
from hammerrank.engine import compiled

def triple(number):
    return 3 * number

def loaded_from_cache():
    "As a new process would find it."
    kernel = compiled._Kernel(triple)
    assert kernel(14) == kernel(14) == 42
    return bool(kernel._dispatcher.stats.cache_hits)

cache = pathlib.Path(os.environ["NUMBA_CACHE_DIR"])
assert [loaded_from_cache(), loaded_from_cache()] == [False, True]
for pattern in ("*.nbi", "*.nbc"):
    for damage in (lambda data: data[:60], lambda data: data[:200] + bytes(len(data[200:900])) + data[900:]):
        (file,) = cache.rglob(pattern)
        file.write_bytes(damage(file.read_bytes() + b"more"))
        assert [loaded_from_cache(), loaded_from_cache()] == [False, True]

# Permissions would not stop root, so folders stand in for files that cannot be replaced.
file.unlink()
file.mkdir()
assert not loaded_from_cache()

# The folder is lost between looking at the cache and saving to it.
shutil.rmtree(cache)
kernel = compiled._Kernel(triple)
shutil.rmtree(cache)
cache.touch()
assert kernel(14) == 42

# No folder can be made at all.
pathlib.Path(__file__).with_name("__pycache__").touch()
assert not loaded_from_cache()
"""


def test_a_damaged_cache_is_rebuilt_and_an_unwritable_one_is_done_without(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    folders = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"), str(tmp_path / "cache"))
    run = subprocess.run(
        [sys.executable, tmp_path / "script.py"], env=os.environ | folders, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr


@compiled
def count_then_divide(calls, divisor):
    calls[0] += 1
    return 1 // divisor


def test_an_error_in_compiled_code_is_raised_and_the_code_is_not_run_again():
    calls = bytearray(1)
    with pytest.raises(ZeroDivisionError):
        count_then_divide(calls, 0)
    assert calls[0] == 1


def count_then_overflow(calls, number):
    calls[0] += 1
    return number * 4


def test_in_a_server_a_short_call_does_not_wait_for_numba(monkeypatch):
    monkeypatch.setattr(loading, "SECONDS_TO_LOAD_NUMBA", 0)
    monkeypatch.setattr(loading, "_may_load_in_background", True)
    calls, function = bytearray(1), loading.compiled_when_hot(count_then_overflow)
    others = set(threading.enumerate())
    with ThreadPoolExecutor(1) as thread, loading._kernels_lock:  # as while Numba is being imported
        assert thread.submit(function, calls, 2**62).result(30) == 2**64
    for loader in set(threading.enumerate()) - others:
        loader.join(60)
    assert (function(calls, 2**62), calls[0]) == (0, 2)  # only compiled code wraps round


@pytest.mark.parametrize(("parts", "is_due"), [(3, False), (100, True)])
def test_a_long_job_loads_numba_after_its_first_part(monkeypatch, parts, is_due):
    monkeypatch.setattr(loading, "_seconds_interpreted", 0.0)
    job = loading.with_foresight(range(parts), parts)
    next(job)
    loading._seconds_interpreted += loading.SECONDS_TO_LOAD_NUMBA / 10
    assert list(job) == list(range(1, parts))
    assert (loading._seconds_interpreted >= loading.SECONDS_TO_LOAD_NUMBA) == is_due
