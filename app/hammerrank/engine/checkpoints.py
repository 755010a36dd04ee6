"""Points at which a long computation can be paused or dropped by whoever runs it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_hook: ContextVar[Callable[[], None] | None] = ContextVar("checkpoint", default=None)


def checkpoint() -> None:
    """For each round of a long loop. It may wait or raise, but never changes a result."""
    if hook := _hook.get():
        hook()


@contextmanager
def at_checkpoints(hook: Callable[[], None]) -> Iterator[None]:
    """Call `hook` at each checkpoint that this thread passes."""
    token = _hook.set(hook)
    try:
        yield
    finally:
        _hook.reset(token)
