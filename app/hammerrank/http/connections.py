"""Uvicorn's HTTP protocol with a limit on a request's head, of which it would keep any amount.

Uvicorn does not document this class, so pyproject.toml bounds its version.
"""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 256_000


class BoundedProtocol(HttpToolsProtocol):
    _bytes_outside_body = 0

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
