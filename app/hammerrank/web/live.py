"""Routes whose pages can be followed: asked for an event stream, they give the page and then each change."""

import re
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial
from typing import get_args

from fastapi import Response
from starlette.types import Message, Receive, Scope, Send

from hammerrank.http.call import Call
from hammerrank.http.disconnects import while_connected
from hammerrank.http.problems import Malformed
from hammerrank.http.routing import AdminRoute, Route
from hammerrank.names import SLUG_PATTERN
from hammerrank.service.access.owners import Owner, OwnerKind
from hammerrank.service.results.feeds import Draw

EVENT_STREAM = "text/event-stream"
GZIP_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"


class LiveRoute(Route):
    """The page is drawn by an ordinary GET of its address, so it can show no more than a reload would."""

    async def answer(
        self, scope: Scope, receive: Receive, endpoint: Callable[[Call], Awaitable[Response]]
    ) -> Response:
        if scope["method"] == "GET" and (b"accept", EVENT_STREAM.encode()) in scope["headers"]:
            endpoint = self._open_stream
        return await super().answer(scope, receive, endpoint)

    async def _open_stream(self, call: Call) -> Response:
        call.service.events.require_room(call.caller.address)
        # Visitors share one drawing, which is made with nobody's cookies.
        has_rights = call.caller.is_trusted or bool(call.caller.links)
        kept = (b"host", b"cookie", b"authorization") if has_rights else (b"host",)
        headers = [header for header in call.scope["headers"] if header[0] in kept]
        key = call.scope["scheme"], call.scope["path"], call.scope["query_string"], *headers
        return _PageStream(
            call, key, self._subject(call), partial(self._draw, {**call.scope, "headers": headers})
        )

    def _subject(self, call: Call) -> Owner | None:
        slug = call.path_params.get("slug", "")
        for kind in get_args(OwnerKind):
            if self.path.startswith(f"/{kind}/") and re.fullmatch(SLUG_PATTERN, slug):
                return Owner(kind, slug)
        return None

    async def _draw(self, scope: Scope) -> str | None:
        answer: Message = {}

        async def receive() -> Message:
            return {"type": "http.request"}

        async def send(message: Message) -> None:
            answer.update(message)

        # With a state of its own, it is not cancelled when the first viewer leaves.
        await self.app({**scope, "state": {"service": scope["state"]["service"]}}, receive, send)
        is_passing_fault = answer["status"] == 429 or answer["status"] >= 500
        return None if is_passing_fault else str(answer["body"], "utf-8")


class LiveAdminRoute(LiveRoute, AdminRoute):
    """A page of the admin's that can be followed."""


class _PageStream(Response):
    def __init__(self, call: Call, key: object, subject: Owner | None, draw: Draw) -> None:
        super().__init__()
        self._events, self._address = call.service.events, call.caller.address
        self._messages = self._events.pages.follow(key, subject, draw)
        self._is_gzipped = "gzip" in call.fields.get("accept-encoding", "")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._events.counted(self._address), suppress(Malformed):  # which says that the viewer has gone
            await while_connected(scope, self._send_all(send))

    async def _send_all(self, send: Send) -> None:
        headers = [(b"content-type", EVENT_STREAM.encode()), (b"x-accel-buffering", b"no")]
        if self._is_gzipped:
            headers.append((b"content-encoding", b"gzip"))
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        if self._is_gzipped:
            await send({"type": "http.response.body", "body": GZIP_HEADER, "more_body": True})
        async with aclosing(self._messages):
            async for message in self._messages:
                body = message.deflated if self._is_gzipped else message.plain
                await send({"type": "http.response.body", "body": body, "more_body": True})
        await send({"type": "http.response.body"})  # the server is stopping, and no checksum is needed
