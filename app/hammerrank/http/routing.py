"""Routes that know their caller before they read a body, and the answers they share."""

from collections.abc import Callable, Coroutine
from functools import cached_property
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.routing import APIRoute
from starlette.types import Receive, Scope

from hammerrank.http.call import Call
from hammerrank.http.queries import checked_query, parameter_names
from hammerrank.names import SLUG_PATTERN
from hammerrank.service.access import policy
from hammerrank.service.results.documents import Document

JSON = "application/json"

After = Annotated[str, Query(pattern=f"^$|{SLUG_PATTERN}", description="The `next` of the page before.")]
PageSize = Annotated[int, Query(ge=1, le=1_000)]


class Route(APIRoute):
    """Gives the endpoint a `Call`. A dependency could not, as FastAPI reads the body before those run."""

    @cached_property
    def query_names(self) -> list[str]:
        return list(parameter_names(self.dependant))

    def admit(self, call: Call) -> None:
        """Raises if this caller may not use the route at all."""

    async def open_call(self, scope: Scope, receive: Receive) -> Call:
        call = Call(scope, receive)
        call.service = scope["state"]["service"]
        call.caller = await call.identify()
        self.admit(call)
        if scope["query_string"]:
            scope["query_string"] = checked_query(scope["query_string"], self.query_names, self.path)
        if self.body_field:
            await call.read_json()
        return call

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_call(request: Request) -> Response:
            return await handle(await self.open_call(request.scope, request.receive))

        return handle_call


class AdminRoute(Route):
    """Asks for a token before the body is read. What that token may do is the use case's to decide."""

    def admit(self, call: Call) -> None:
        policy.require_token(call.caller)


def routers(tag: str) -> tuple[APIRouter, APIRouter]:
    """One for anybody's routes, and one for the admin's."""
    return APIRouter(tags=[tag], route_class=Route), APIRouter(tags=[tag], route_class=AdminRoute)


def serve(call: Call, document: Document) -> Response:
    """Access has been checked by now, so a 304 gives nothing away."""
    headers = {"etag": document.etag, "cache-control": "private, no-cache"}
    known = call.fields.get("if-none-match")
    if known and (document.etag in known or known == "*"):
        return Response(None, 304, headers)
    return Response(document.body, 200, headers, JSON)


def as_download(name: str) -> dict[str, str]:
    """`name` is made of a slug, so it needs no escaping."""
    return {"content-disposition": f'attachment; filename="{name}"'}


def answers_in(*media_types: str, status: int = 200) -> dict[int | str, dict[str, Any]]:
    """Documents an answer that is not JSON."""
    return {status: {"content": {media_type: {} for media_type in media_types}}}
