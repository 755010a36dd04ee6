"""The ASGI application."""

import asyncio
import functools
import signal
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from types import FrameType
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.middleware.cors import CORSMiddleware

from hammerrank.api import (
    credentials,
    files,
    items,
    mail,
    moderation,
    openapi,
    operations,
    organisers,
    questions,
    results,
    topics,
    votes,
)
from hammerrank.http import problems
from hammerrank.http.busy_route import BusyShortcut
from hammerrank.http.call import VOTER_HEADER
from hammerrank.http.envelope import Envelope
from hammerrank.http.static_files import StaticFiles, StaticFolder
from hammerrank.service.runtime.context import Context
from hammerrank.service.wiring import Service
from hammerrank.settings import Settings

# Routes are tried in order, so the busiest come first.
ROUTERS = [
    votes.busy_router,
    results.busy_router,
    votes.router,
    results.router,
    *(module.router for module in (questions, topics, mail, organisers, operations, openapi)),
    *(
        module.admin_router
        for module in (results, questions, topics, credentials, mail, moderation, files, operations)
    ),
    # Last, as their patterns would also match the admin's routes for a question named `items`.
    items.router,
    items.admin_router,
]


def create_api(
    settings: Settings, pages: list[APIRouter], static: list[StaticFolder], answer_error: Callable[..., Any]
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Service]]:
        service = Service(Context.open(settings))
        _on_stop_signal(service.events.close)
        try:
            yield {"service": service}
        finally:
            service.close()

    app = FastAPI(
        title="Hammerrank",
        version=version("hammerrank"),
        routes=[route for router in (*ROUTERS, *pages) for route in router.routes],
        exception_handlers=dict.fromkeys(problems.HANDLED, answer_error),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.openapi = functools.cache(functools.partial(openapi.describe, app))  # type: ignore[method-assign]
    app.add_middleware(BusyShortcut, routes=app.routes, answer_error=answer_error)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["*"],
            allow_headers=[
                "Authorization",
                "Content-Type",
                "Idempotency-Key",
                "If-Match",
                "If-None-Match",
                VOTER_HEADER,
            ],
            expose_headers=["ETag", "Retry-After", VOTER_HEADER],
        )
    app.add_middleware(StaticFiles, folders=[*static, openapi.FILES])
    app.add_middleware(Envelope, access_log=settings.access_log)
    return app


def _on_stop_signal(callback: Callable[[], None]) -> None:
    """Uvicorn waits for open streams before it ends the lifespan, so they must hear of the signal first."""
    if threading.current_thread() is not threading.main_thread():
        return
    loop = asyncio.get_running_loop()

    def chained(
        handler: Callable[[int, FrameType | None], object], number: int, frame: FrameType | None
    ) -> None:
        loop.call_soon_threadsafe(callback)
        handler(number, frame)

    for number in (signal.SIGINT, signal.SIGTERM):
        if callable(handler := signal.getsignal(number)):
            signal.signal(number, functools.partial(chained, handler))
