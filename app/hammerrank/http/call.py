"""One request: who is calling, and its body, read no further than that caller may send."""

import math
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import nullcontext
from typing import Concatenate, ParamSpec, TypeVar

from fastapi import Request, Response
from pydantic import BaseModel
from starlette.types import Receive, Scope

from hammerrank.engine.methods import Method
from hammerrank.errors import Forbidden, TooLarge, Unauthenticated
from hammerrank.http.bodies import parse_body
from hammerrank.http.problems import Malformed, WrongMediaType
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.identity import LINK_SEPARATOR, MOST_LINKS
from hammerrank.service.access.policy import Action
from hammerrank.service.access.tokens import kind_of
from hammerrank.service.results.views import View
from hammerrank.service.runtime.context import Context
from hammerrank.service.wiring import Service
from hammerrank.subset import Subset

P = ParamSpec("P")
T = TypeVar("T")

VOTER_HEADER = "Voter-Token"
VOTER_COOKIE = "hammerrank_voter"
SESSION_COOKIE = "hammerrank_admin"
LINKS_COOKIE = "hammerrank_links"
LONGEST_COOKIE_SECONDS = 400 * 86_400  # the most that browsers allow
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
LONG_BODY_BYTES = 1_000_000


class Call(Request):
    service: Service
    caller: Caller
    content: BaseModel | None = None
    bytes_read = 0
    _has_more_body = True

    def __init__(self, scope: Scope, receive: Receive) -> None:
        super().__init__(scope, receive)
        self.fields: dict[str, str] = {
            name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]
        }
        """The headers by lower-case name. Looking for an absent one is ten times as fast as in `headers`."""

    @property
    def base_address(self) -> str:
        """The server's address for links that leave the page, with no closing slash."""
        return (self.service.settings.public_url or str(self.base_url)).rstrip("/")

    def admin_link(self, token: str, path: str = "") -> str:
        """Returns the address of an organiser's or a creator's link."""
        return f"{self.base_address}/admin{path}#link={token}"

    async def run(
        self, use_case: Callable[Concatenate[Context, Caller, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self.service.run(self.caller, use_case, *args, **kwargs)

    def view(
        self,
        slug: str,
        subset: Subset | None = None,
        method: Method | None = None,
        action: Action = "results",
    ) -> Awaitable[View]:
        return self.service.views.open(self.caller, slug, subset, method, action)

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await self.service.in_thread(self.caller, work)

    async def identify(self) -> Caller:
        identity, fields, client = self.service.identity, self.fields, self.scope.get("client")
        address = identity.hide_address(client[0] if client else "")
        is_foreign = self._is_from_another_origin()
        if is_foreign and self.method not in SAFE_METHODS and not self._is_from_an_allowed_origin():
            raise Forbidden(
                "foreign_origin", "Pages on that origin may not call this server. See CORS_ORIGINS."
            )
        scheme, _, token = fields.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return await identity.of_bearer(token.strip(), address)
        if scheme and scheme.lower() != "basic":  # Basic is meant for a proxy in front of us
            raise Unauthenticated("invalid_token", "Write the header as Authorization: Bearer <token>.")
        if token := fields.get("voter-token", ""):
            return await identity.of_voter_token(token, address)
        # Another origin's page never acts with our cookies, though a link from one is followed with them.
        if "cookie" not in fields or (is_foreign and not self._is_followed_link()):
            return Caller("visitor", address)
        return await identity.of_cookies(
            self.cookies.get(VOTER_COOKIE),
            self.cookies.get(SESSION_COOKIE),
            self.cookies.get(LINKS_COOKIE, ""),
            address,
        )

    def set_cookie(self, response: Response, name: str, value: str, seconds: int) -> None:
        cookie = f"{name}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax"
        public_url = self.service.settings.public_url or ""
        if self.scope["scheme"] == "https" or public_url.startswith("https"):
            cookie += "; Secure"
        response.raw_headers.append((b"set-cookie", cookie.encode()))

    async def held_links(self) -> dict[str, int]:
        """The ids of the links in this browser's cookie, by token."""
        held = await self.service.identity.live_links(self.cookies.get(LINKS_COOKIE, ""))
        return {token: link.id for token, link in held.items()}

    async def remember_link(self, response: Response, token: str) -> None:
        """Adds the link to those in this browser's cookie."""
        held = dict.fromkeys([*await self.held_links(), token])
        # The oldest are dropped, but not the creator link that made them all.
        kept = sorted(held, key=lambda one: kind_of(one) == "creator")[-MOST_LINKS:]
        self.set_cookie(response, LINKS_COOKIE, LINK_SEPARATOR.join(kept), LONGEST_COOKIE_SECONDS)

    @property
    def bearer(self) -> str:
        return self.fields.get("authorization", "").partition(" ")[2].strip()

    @property
    def stated_length(self) -> float:
        """The body's length by the headers. It is infinite for a body that comes in chunks."""
        return math.inf if "transfer-encoding" in self.fields else int(self.fields.get("content-length", 0))

    async def limited_stream(self, setting: str) -> AsyncIterator[bytes]:
        """The body, refused as soon as it is known to be longer than that setting allows."""
        while self._has_more_body:
            yield await self._next_piece(setting)

    async def _next_piece(self, setting: str) -> bytes:
        limit = getattr(self.service.settings, setting)
        if int(self.fields.get("content-length", 0)) <= limit:
            event = await self.receive()
            if event["type"] == "http.disconnect":
                raise Malformed("incomplete_body", "The connection closed before the body had arrived.")
            piece: bytes = event.get("body", b"")
            self.bytes_read += len(piece)
            self._has_more_body = event.get("more_body", False)
            if self.bytes_read <= limit:
                return piece
        if self.caller.may_send_much:
            raise TooLarge(
                "body_too_large", f"That is too large. The most is {limit:,} bytes (setting: {setting})."
            )
        raise TooLarge("body_too_large", f"That is too long. You can send up to {limit:,} bytes at once.")

    async def discard_body(self) -> None:
        """Waits for a body that the route has no use for, so that half a request is never carried out."""
        if self.stated_length:
            async for _ in self.limited_stream(self._body_limit_setting):
                pass

    @property
    def _body_limit_setting(self) -> str:
        return "max_body_bytes" if self.caller.may_send_much else "max_visitor_body_bytes"

    async def read_json(self, model: type[BaseModel]) -> None:
        """Reads the body and puts its model in `content`, which stays None if there is no body."""
        if self.caller.may_send_much and self.stated_length > LONG_BODY_BYTES:
            async with self.service.throttle.one_at_a_time(self.caller):
                return await self._read_json(model)
        return await self._read_json(model)

    async def body(self) -> bytes:
        """FastAPI asks this only to learn whether there is a body."""
        return b"" if self.content is None else b"{}"

    async def json(self) -> BaseModel | None:
        """FastAPI takes a model as it is, so nothing is validated twice."""
        return self.content

    async def _read_json(self, model: type[BaseModel]) -> None:
        pieces = []
        while self._has_more_body:  # an asynchronous generator costs more than reading a vote does
            pieces.append(await self._next_piece(self._body_limit_setting))
        if not (body := b"".join(pieces)):
            return
        media_type = self.fields.get("content-type", "").partition(";")[0].strip().lower()
        if not (media_type.startswith("application/") and media_type.endswith(("/json", "+json"))):
            raise WrongMediaType("json_required", "Send the header Content-Type: application/json.")
        is_long = len(body) > LONG_BODY_BYTES
        with self.service.throttle.parsing_long_body() if is_long else nullcontext():
            self.content = parse_body(body, model, self.service.settings)

    def _is_from_another_origin(self) -> bool:
        if site := self.fields.get("sec-fetch-site"):
            return site not in ("same-origin", "none")
        # Browsers send only Origin to a server that is neither local nor HTTPS.
        origin = self.fields.get("origin")
        if origin is None or origin == (self.service.settings.public_url or "").rstrip("/"):
            return False
        return origin.partition("://")[2] != self.fields.get("host")

    def _is_from_an_allowed_origin(self) -> bool:
        allowed = self.service.settings.cors_origins
        return "*" in allowed or self.fields.get("origin") in allowed

    def _is_followed_link(self) -> bool:
        return self.method in SAFE_METHODS and self.fields.get("sec-fetch-dest") == "document"
