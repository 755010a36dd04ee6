"""One request: who is calling, and its body, read no further than that caller may send."""

from collections.abc import AsyncIterator, Callable
from functools import cached_property
from typing import Any, Concatenate, ParamSpec, TypeVar

from fastapi import Request, Response
from pydantic_core import from_json
from starlette.requests import ClientDisconnect

from hammerrank.errors import Forbidden, TooLarge, Unauthenticated
from hammerrank.http.problems import Malformed, WrongMediaType
from hammerrank.service.access.callers import Caller
from hammerrank.service.runtime.context import Context
from hammerrank.service.wiring import Service

P = ParamSpec("P")
T = TypeVar("T")

VOTER_HEADER = "Voter-Token"
VOTER_COOKIE = "hammerrank_voter"
SESSION_COOKIE = "hammerrank_admin"
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class Call(Request):
    service: Service
    caller: Caller

    @cached_property
    def fields(self) -> dict[str, str]:
        """The headers by lower-case name. A miss costs a tenth of what it does in `headers`."""
        return {name.decode("latin-1"): value.decode("latin-1") for name, value in self.scope["headers"]}

    @property
    def base_address(self) -> str:
        """For links that leave the page, with no closing slash."""
        return (self.service.settings.public_url or str(self.base_url)).rstrip("/")

    async def run(
        self, use_case: Callable[Concatenate[Context, Caller, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self.service.run(self.caller, use_case, *args, **kwargs)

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
        if scheme and scheme.lower() != "basic":  # that one is for a proxy in front of us
            raise Unauthenticated("invalid_token", "Write the header as Authorization: Bearer <token>.")
        if token := fields.get("voter-token", ""):
            return await identity.of_voter_token(token, address)
        # Another origin's page never acts with our cookies, though a link from one is followed with them.
        if "cookie" not in fields or (is_foreign and not self._is_followed_link()):
            return Caller("visitor", address)
        return await identity.of_cookies(
            self.cookies.get(VOTER_COOKIE), self.cookies.get(SESSION_COOKIE), address
        )

    def set_cookie(self, response: Response, name: str, value: str, seconds: int) -> None:
        is_secure = self.scope["scheme"] == "https" or (self.service.settings.public_url or "").startswith(
            "https"
        )
        cookie = f"{name}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{'; Secure' * is_secure}"
        response.raw_headers.append((b"set-cookie", cookie.encode()))

    async def limited_stream(self, setting: str) -> AsyncIterator[bytes]:
        """The body, refused as soon as it is known to be longer than that setting allows."""
        limit, received = getattr(self.service.settings, setting), 0
        try:
            if int(self.fields.get("content-length", 0)) <= limit:
                async for piece in self.stream():
                    if (received := received + len(piece)) > limit:
                        break
                    yield piece
                else:
                    return
        except ClientDisconnect:
            raise Malformed("incomplete_body", "The connection closed before the body had arrived.") from None
        raise TooLarge("body_too_large", f"The body is longer than {setting}, {limit:,} bytes.")

    async def read_json(self) -> None:
        """Leaves the body where FastAPI looks for it."""
        setting = "max_body_bytes" if self.caller.is_trusted else "max_visitor_body_bytes"
        self._body = b"".join([piece async for piece in self.limited_stream(setting)])
        media_type = self.fields.get("content-type", "").partition(";")[0].strip().lower()
        if not self._body:
            return
        if not (media_type.startswith("application/") and media_type.endswith(("/json", "+json"))):
            raise WrongMediaType("json_required", "Send the header Content-Type: application/json.")
        try:
            self._json: Any = from_json(self._body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
        except ValueError as error:
            raise Malformed("invalid_json", f"The body is not valid JSON: {error}.") from None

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
