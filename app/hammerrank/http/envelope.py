"""Middleware for every response: default headers, metrics and the access log."""

import asyncio
import functools
import logging
import time

from prometheus_client import Histogram
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hammerrank.errors import Unavailable
from hammerrank.http import problems
from hammerrank.service.runtime import metrics

log = logging.getLogger("hammerrank")

KNOWN_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
DEFAULT_HEADERS = {
    b"cache-control": b"no-store",
    b"x-content-type-options": b"nosniff",
    b"x-robots-tag": b"noindex",  # listed pages say otherwise
    b"content-security-policy": b"default-src 'none'; frame-ancestors 'none'",
}


class Envelope:
    def __init__(self, app: ASGIApp, access_log: bool) -> None:
        self._app, self._access_log = app, access_log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, has_answered = time.perf_counter(), False

        async def send_wrapped(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered = True
                own = dict(message["headers"])
                message["headers"] = [
                    *message["headers"],
                    *(h for h in DEFAULT_HEADERS.items() if h[0] not in own),
                ]
                if message["status"] == 405 and isinstance(scope.get("route"), Route):
                    others = (header for header in message["headers"] if header[0] != b"allow")
                    message["headers"] = [*others, (b"allow", _allowed_methods(scope).encode())]
                self._record(scope, message["status"], time.perf_counter() - started)
            await send(message)

        try:
            await self._app(scope, receive, send_wrapped)
        except asyncio.CancelledError:  # by uvicorn, when the time for shutting down is up
            if scope["type"] != "http":
                raise
            if not has_answered:
                refusal = Unavailable("shutting_down", "The server is stopping. Try again shortly.")
                await problems.response(refusal)(scope, receive, send_wrapped)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's pattern, never the path or query, which are the caller's text.
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in KNOWN_METHODS else "other"
        _timer(method, route, status).observe(seconds)
        if self._access_log:
            log.info("%s %s %d %.1f ms", method, route, status, seconds * 1000)


def _allowed_methods(scope: Scope) -> str:
    """The methods of all routes with this path. Starlette would name only those of the first."""
    routes = [route for route in scope["app"].routes if route.path == scope["route"].path]
    methods = {method for route in routes for method in route.methods}
    if "GET" in methods:
        methods.add("HEAD")
    return ", ".join(sorted(methods))


@functools.cache
def _timer(method: str, route: str, status: int) -> Histogram:
    return metrics.REQUESTS.labels(method, route, status)
