"""Answers that are compressed for the clients that ask, once however often the same bytes are sent."""

import asyncio
import gzip
import re

from cachetools import LRUCache
from fastapi import Response
from starlette.types import Receive, Scope, Send

SHORTEST_BYTES = 300
"""A shorter body gains less than the added headers cost."""
MOST_BYTES_WITHOUT_THREAD = 50_000
"""This many take about a millisecond, which the event loop can spare."""
CACHE_BYTES = 16_000_000

_gzip_accepted = re.compile(rb"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)
_recent: LRUCache[bytes, tuple[bytes, int]] = LRUCache(CACHE_BYTES, getsizeof=lambda entry: entry[1])
"""By body: the body compressed, and the size of the two together."""


class CompressedResponse(Response):
    """A response that may be kept, and sent to any number of clients."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body, headers = bytes(self.body), [*self.raw_headers, (b"vary", b"accept-encoding")]
        if len(body) >= SHORTEST_BYTES and _accepts_gzip(scope):
            body = await _compressed(body)
            headers = [header for header in headers if header[0] != b"content-length"]
            headers += [(b"content-encoding", b"gzip"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": self.status_code, "headers": headers})
        await send({"type": "http.response.body", "body": body})


def _accepts_gzip(scope: Scope) -> bool:
    for name, value in scope["headers"]:
        if name == b"accept-encoding":
            return _gzip_accepted.search(value) is not None
    return False


async def _compressed(body: bytes) -> bytes:
    if entry := _recent.get(body):
        return entry[0]
    if len(body) <= MOST_BYTES_WITHOUT_THREAD:
        compressed = _compress(body)
    else:
        compressed = await asyncio.to_thread(_compress, body)
    size = len(body) + len(compressed)
    if size <= CACHE_BYTES:
        _recent[body] = (compressed, size)
    return compressed


def _compress(body: bytes) -> bytes:
    return gzip.compress(body, compresslevel=6, mtime=0)
