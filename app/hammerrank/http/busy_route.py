"""A short way through FastAPI for the requests that come by the thousand, such as votes and rankings."""

import re
from collections.abc import Awaitable
from typing import Any

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from starlette.types import Receive, Scope, Send

from hammerrank.http.call import Call
from hammerrank.http.routing import Route
from hammerrank.http.subsets import read_subset
from hammerrank.names import SLUG_PATTERN

_is_slug = re.compile(SLUG_PATTERN).fullmatch


class BusyRoute(Route):
    """For an endpoint that takes a call, a slug and perhaps a body, and returns a `Response`.

    FastAPI's general way of finding arguments costs as much as all the rest of such a request. A request
    with a query or a bad slug still goes that way, so its errors are the same as on any route.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        needs = self.dependant
        others = [one for one in needs.dependencies if one.call is not read_subset]  # it reads only the query
        if others or needs.header_params or needs.cookie_params:
            raise TypeError(f"BusyRoute would skip the dependencies, headers or cookies of {self.name}.")

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        slug = scope["path_params"]["slug"]
        if scope["method"] not in (self.methods or ()) or scope["query_string"] or not _is_slug(slug):
            return await super().handle(scope, receive, send)
        response = await self.answer(scope, receive, self._call_endpoint)
        return await response(scope, receive, send)

    def _call_endpoint(self, call: Call) -> Awaitable[Response]:
        if self.body_model and call.content is None:
            raise RequestValidationError([{"loc": ("body",), "msg": "Field required"}])
        body = [call.content] if self.body_model else []
        response: Awaitable[Response] = self.endpoint(call, call.scope["path_params"]["slug"], *body)
        return response
