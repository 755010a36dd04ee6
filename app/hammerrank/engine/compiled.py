"""Numba, loaded only when it pays: importing it takes longer than most rankings do."""

import functools
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import islice
from time import thread_time
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

if TYPE_CHECKING:  # like hashlib, it is loaded with Numba, so that `import hammerrank` stays quick
    from pathlib import Path

P = ParamSpec("P")
R = TypeVar("R")

SECONDS_TO_LOAD_NUMBA = 0.4
SHORT_CALL_SECONDS = 0.005


class _Kernel:
    """A compiled function that works whatever state Numba's cache on disk is in."""

    def __init__(self, function: Callable[..., Any]) -> None:
        from pathlib import Path

        import numba

        self._uncached: Any = numba.njit(function, nogil=True)
        self._name = f"{Path(function.__code__.co_filename).stem}.{function.__name__}"
        self._versions = 0
        try:
            self._dispatcher: Any = numba.njit(function, nogil=True, cache=True)
            self._folder = Path(self._dispatcher.stats.cache_path)
            self._checksum_file = self._folder / f"{self._name}.sha256"
            self._clear_cache_if_damaged()
        except (RuntimeError, OSError):  # the first is for want of any writable folder
            self._dispatcher = self._uncached

    def __call__(self, *args: Any) -> Any:
        if (dispatcher := self._dispatcher) is self._uncached:
            return dispatcher(*args)
        try:
            answer = dispatcher(*args)
        except Exception as error:
            # Compiled code adds no frame to a traceback. Any other error came before the code could run.
            if not (error.__traceback__ and error.__traceback__.tb_next):
                raise
            self._dispatcher = self._uncached
            return self(*args)
        if self._versions < len(dispatcher.overloads):
            self._versions = len(dispatcher.overloads)
            if dispatcher.stats.cache_misses:
                with suppress(OSError):
                    self._checksum_file.write_bytes(self._checksum())
        return answer

    def _clear_cache_if_damaged(self) -> None:
        """Numba checks nothing, and damaged machine code would crash the process or give wrong answers."""
        if not self._checksum_file.exists() or self._checksum_file.read_bytes() != self._checksum():
            for file in self._cache_files():
                file.unlink(missing_ok=True)

    def _checksum(self) -> bytes:
        import hashlib

        return hashlib.sha256(b"".join(file.read_bytes() for file in self._cache_files())).digest()

    def _cache_files(self) -> list["Path"]:
        return sorted(self._folder.glob(f"{self._name}-*.nb[ic]"))


_kernels: dict[object, _Kernel] = {}
_kernels_lock = threading.Lock()


def _compile(function: Callable[P, R]) -> Callable[P, R]:
    with _kernels_lock:
        if function not in _kernels:
            _kernels[function] = _Kernel(function)
        kernel: Callable[..., R] = _kernels[function]
    return kernel


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Compile at the first call. For scalar loops that are useless when interpreted."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        return _compile(function)(*args, **kwargs)

    return call


_seconds_interpreted = 0.0


_may_load_in_background = False


def load_numba_in_background() -> None:
    """For a server: from now on a short call stays interpreted while Numba loads, and waits for nothing."""
    global _may_load_in_background
    _may_load_in_background = True


def with_foresight(parts: Iterable[R], count: int) -> Iterator[R]:
    """Yields `count` parts of a job. If the first shows that Numba will pay, the rest do not wait for it."""
    global _seconds_interpreted
    before, rest = _seconds_interpreted, iter(parts)
    yield from islice(rest, 1)
    if (_seconds_interpreted - before) * (count - 1) >= SECONDS_TO_LOAD_NUMBA:
        _seconds_interpreted += SECONDS_TO_LOAD_NUMBA
    yield from rest


def compiled_when_hot(function: Callable[P, R]) -> Callable[P, R]:
    """Interpret until that has cost as much as loading Numba would, then compile.

    For integer code only, so that the answer cannot depend on which way it ran.
    """
    loading, loaded, last_seconds = threading.Lock(), threading.Event(), 0.0

    def load(*args: Any) -> None:
        run: Callable[..., R] = _compile(function)
        run(*args)
        loaded.set()

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        global _seconds_interpreted
        nonlocal last_seconds
        if _seconds_interpreted >= SECONDS_TO_LOAD_NUMBA:
            if loaded.is_set() or not _may_load_in_background or last_seconds > SHORT_CALL_SECONDS:
                return _compile(function)(*args, **kwargs)
            if loading.acquire(blocking=False):  # never released, so only one thread is started
                # Numba compiles for the arguments of a call, and the function may change them.
                threading.Thread(target=load, args=deepcopy(args), daemon=True).start()
        started = thread_time()
        answer = function(*args, **kwargs)
        last_seconds = thread_time() - started
        _seconds_interpreted += last_seconds
        return answer

    return call
