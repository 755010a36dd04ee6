"""Files that never change, served from memory under addresses that browsers may keep for good."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath

from fastapi import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from hammerrank.http.compression import CompressedResponse

# Not `mimetypes`, which on Windows may call a script plain text. No browser then runs it.
TEXT_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
PICTURE_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".webp": "image/webp"}
HEADERS = {"cache-control": "public, max-age=31536000, immutable", "x-robots-tag": "all"}


class StaticFolder:
    """Files by name, under a prefix that changes whenever one of them does."""

    def __init__(self, contents: Mapping[str, bytes]) -> None:
        fingerprint = hashlib.sha256()
        for name in sorted(contents):
            fingerprint.update(contents[name])
        self.prefix = f"/static/{fingerprint.hexdigest()[:10]}"
        self.responses = {f"{self.prefix}/{name}": _response(name, body) for name, body in contents.items()}


def read_folder(folder: Path) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}


def _response(name: str, body: bytes) -> Response:
    suffix = PurePath(name).suffix.lower()
    if suffix in TEXT_TYPES:
        return CompressedResponse(body, headers=HEADERS, media_type=TEXT_TYPES[suffix])
    return Response(body, headers=HEADERS, media_type=PICTURE_TYPES.get(suffix, "application/octet-stream"))


class StaticFiles:
    """Middleware that answers before any routing, as a new visitor asks for many files."""

    def __init__(self, app: ASGIApp, folders: Iterable[StaticFolder]) -> None:
        self._app = app
        self._responses = {path: one for folder in folders for path, one in folder.responses.items()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["method"] in ("GET", "HEAD"):
            answer: ASGIApp = self._responses.get(scope["path"], self._app)
        else:
            answer = self._app
        await answer(scope, receive, send)
