"""Uvicorn's HTTP protocol, with a limit on a request's head and an end to reads whose client has gone.

It also sends an answer's head and body together.
Uvicorn does not document this class, so pyproject.toml bounds its version.
"""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 256_000
READING_TASK = "reading_task"
"""In a request's state: the task to cancel if the connection is lost."""


class _HeadWithBody:
    """A transport that keeps a head back for its body, since each write costs a system call and a packet.

    The head of a stream goes at once: it states no length, and its first piece may be long in coming.
    """

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._head = transport, b""
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if head := self._head:
            self._head = b""
            self._transport.writelines((head, data))
        elif data[:9] == b"HTTP/1.1 " and b"\r\ncontent-length: " in data:
            self._head = data
        else:
            self._transport.write(data)

    def flush(self) -> None:
        if self._head and not self.is_closing():
            self.write(b"")

    def close(self) -> None:
        self.flush()
        self._transport.close()


class BoundedProtocol(HttpToolsProtocol):
    _bytes_outside_body = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._output = _HeadWithBody(transport)
        super().connection_made(cast(asyncio.Transport, self._output))

    def on_response_complete(self) -> None:
        self._output.flush()  # the answer to HEAD has no body
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self.scope and (task := self.scope["state"].pop(READING_TASK, None)):
            task.cancel()

    def data_received(self, data: bytes) -> None:
        self._bytes_outside_body += len(data)
        super().data_received(data)
        if self._bytes_outside_body > MAX_HEAD_BYTES:  # a head that never ends
            self._refuse()

    def on_headers_complete(self) -> None:
        self._bytes_outside_body = 0
        if len(self.url) + sum([len(name) + len(value) + 4 for name, value in self.headers]) > MAX_HEAD_BYTES:
            self._refuse()
        elif not self.transport.is_closing():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._bytes_outside_body = 0
        if not self.transport.is_closing():
            super().on_body(body)

    def on_message_complete(self) -> None:
        self._bytes_outside_body = 0
        if not self.transport.is_closing():
            super().on_message_complete()

    def _refuse(self) -> None:
        if not self.transport.is_closing():
            self.send_400_response(f"The request's headers are longer than {MAX_HEAD_BYTES:,} bytes.")
