"""A short way through FastAPI for the two requests that come by the thousand: a vote, and a ranking."""

import re
from typing import Any

from fastapi import Response
from pydantic import BaseModel, ValidationError
from starlette.types import Receive, Scope, Send

from hammerrank.http.call import Call
from hammerrank.http.routing import Route
from hammerrank.names import SLUG_PATTERN

_is_slug = re.compile(SLUG_PATTERN).fullmatch


class BusyRoute(Route):
    """For an endpoint that takes a call, a slug and perhaps a body, and returns a `Response`.

    FastAPI's general way of finding arguments costs as much as all the rest of such a request. Whatever is
    unusual or wrong still goes that way, so its errors are the same as on any route.
    """

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        slug = scope["path_params"]["slug"]
        if scope["method"] not in (self.methods or ()) or scope["query_string"] or not _is_slug(slug):
            return await super().handle(scope, receive, send)
        call = await self.open_call(scope, receive)
        try:
            body = [await self._body_of(call)] if self.body_field else []
        except ValidationError:
            return await super().handle(scope, _again(await call.body()), send)
        response: Response = await self.endpoint(call, slug, *body)
        return await response(scope, receive, send)

    async def _body_of(self, call: Call) -> BaseModel:
        model: Any = self.body_field and self.body_field.field_info.annotation
        parsed: BaseModel = model.model_validate(await call.json() if await call.body() else None)
        return parsed


def _again(body: bytes) -> Receive:
    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    return receive
