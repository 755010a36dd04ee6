"""Ends a read whose client has gone, and with it any computation that only it waited for."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from starlette.types import Scope

from hammerrank.http.connections import READING_TASK
from hammerrank.http.problems import Malformed

T = TypeVar("T")


async def while_connected(scope: Scope, answer: Awaitable[T]) -> T:
    """uvicorn would let the endpoint run to its end."""
    state = scope["state"]
    task = state[READING_TASK] = asyncio.current_task()
    try:
        return await answer
    except asyncio.CancelledError:
        if READING_TASK in state or task is None or task.uncancel():  # cancelled for another reason
            raise
        raise Malformed("connection_closed", "The connection closed before the answer.") from None
    finally:
        state.pop(READING_TASK, None)
