"""Records what a real browser sends to a server on loopback, and sends it again as many phones would."""

import asyncio
import json
import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from httptools import HttpResponseParser
from playwright.sync_api import sync_playwright

from tests.site.browsing import PHONE

CONNECTIONS = 6
"""As many as a browser opens to one host."""
QUIET_MILLISECONDS = 700


@dataclass
class Recorded:
    method: str
    target: str
    headers: dict
    body: bytes
    after: list
    """The places, in its step, of the requests that had been answered when it was sent."""

    @property
    def is_stream(self):
        return self.headers.get("accept") == "text/event-stream"


class Recorder:
    def __init__(self, page):
        self.page, self._sent, self._answered = page, [], set()
        page.on("request", self._note_sent)
        page.on("requestfinished", self._answered.add)

    def _note_sent(self, request):
        after = [place for place, (earlier, _) in enumerate(self._sent) if earlier in self._answered]
        self._sent.append((request, after))

    def end_step(self):
        """Returns the requests since the last step, but for those that the browser's cache answered."""
        self.page.wait_for_timeout(QUIET_MILLISECONDS)
        sent, self._sent = self._sent, []
        step = {}
        for place, (request, after) in enumerate(sent):
            headers = request.all_headers()
            if "host" in headers:  # only what went to the network has one
                url = urlsplit(request.url)
                target = f"{url.path}?{url.query}" if url.query else url.path
                kept = [number for number, earlier in enumerate(step) if earlier in after]
                step[place] = Recorded(request.method, target, headers, request.post_data_buffer or b"", kept)
        return list(step.values())


@contextmanager
def recording(server):
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium)
        context = browser.new_context(
            base_url=server.url, viewport=PHONE, is_mobile=True, device_scale_factor=3
        )
        yield Recorder(context.new_page())
        browser.close()


@dataclass
class Answer:
    status: int = 0
    headers: dict = field(default_factory=dict)
    body: bytearray = field(default_factory=bytearray)


class Connection(asyncio.Protocol):
    """One request at a time. A stream's answer is given at its head, and its pieces go to `on_piece`."""

    def __init__(self, phone):
        self._phone, self._parser, self._done = phone, HttpResponseParser(self), None

    def connection_made(self, transport):
        self.transport = transport

    def connection_lost(self, _):
        if self._done and not self._done.done():
            self._done.set_exception(ConnectionResetError())

    def ask(self, request, on_piece):
        self._answer, self._done = Answer(), asyncio.get_running_loop().create_future()
        self._on_piece = on_piece
        self.transport.write(request)
        return self._done

    def data_received(self, data):
        self._phone.bytes_received += len(data)
        self._parser.feed_data(data)

    def on_header(self, name, value):
        self._answer.headers[name.decode().lower()] = value.decode()

    def on_headers_complete(self):
        self._answer.status = self._parser.get_status_code()
        if self._on_piece:
            self._done.set_result(self._answer)

    def on_body(self, piece):
        (self._on_piece or self._answer.body.extend)(piece)

    def on_message_complete(self):
        if not self._done.done():
            self._done.set_result(self._answer)


class Phone:
    """Keeps its own cookie and connections. `ranking` takes the place of the recorded vote's."""

    def __init__(self, port, ranking=None, on_piece=len):
        self._port, self._ranking, self._on_piece = port, ranking, on_piece
        self._free, self._opened, self._slots = [], [], asyncio.Semaphore(CONNECTIONS)
        self._cookie = None
        self.bytes_received = 0
        self.refusals = []

    async def play(self, step):
        async def in_turn(recorded):
            for place in recorded.after:
                await tasks[place]
            return await self.send(recorded)

        tasks = []
        for recorded in step:
            tasks.append(asyncio.create_task(in_turn(recorded)))
        return await asyncio.gather(*tasks)

    async def send(self, recorded):
        async with self._slots:
            connection = await self._connection()
            try:
                answer = await connection.ask(self._encode(recorded), recorded.is_stream and self._on_piece)
            except ConnectionResetError:  # the server closed it as idle; a browser tries once more
                connection = await self._connection()
                answer = await connection.ask(self._encode(recorded), recorded.is_stream and self._on_piece)
            if not recorded.is_stream:
                self._free.append(connection)
        if answer.status >= 400:
            self.refusals.append((answer.status, recorded.target))
        if cookie := answer.headers.get("set-cookie"):
            self._cookie = cookie.partition(";")[0]
        return answer

    async def _connection(self):
        while self._free:
            if not (connection := self._free.pop()).transport.is_closing():
                return connection
        loop = asyncio.get_running_loop()
        _, connection = await loop.create_connection(lambda: Connection(self), "127.0.0.1", self._port)
        self._opened.append(connection)
        return connection

    def _encode(self, recorded):
        headers, body = dict(recorded.headers), recorded.body
        headers.pop("cookie", None)
        if self._cookie:
            headers["cookie"] = self._cookie
        if self._ranking and b'"ranking"' in body:
            body = json.dumps({**json.loads(body), "ranking": self._ranking}).encode()
            headers["content-length"] = len(body)
        lines = [f"{recorded.method} {recorded.target} HTTP/1.1"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        return "\r\n".join(lines).encode() + b"\r\n\r\n" + body

    def close(self):
        for connection in self._opened:
            connection.transport.close()
