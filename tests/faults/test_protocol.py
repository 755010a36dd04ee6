"""The limits and answers of HTTP itself."""

import re
import socket
from contextlib import suppress

import pytest

from hammerrank.http.connections import MAX_HEAD_BYTES


def statuses_for(server, request):
    answer = b""
    with socket.create_connection(("127.0.0.1", server.port), 60) as connection:
        with suppress(ConnectionError):  # the server may refuse it before it is all sent
            connection.sendall(request)
        with suppress(ConnectionError):
            while piece := connection.recv(1 << 16):
                answer += piece
    return [int(status) for status in re.findall(rb"HTTP/1.1 (\d+)", answer)]


def head(size, lines=1, start=b"GET /healthz HTTP/1.1\r\nConnection: close\r\n"):
    return start + (b"X-Filler: " + b"x" * (size // lines - 12) + b"\r\n") * lines + b"\r\n"


@pytest.mark.parametrize("lines", [1, 1_000])
def test_headers_are_limited_however_they_arrive(server, lines):
    assert statuses_for(server, head(MAX_HEAD_BYTES - 1_000, lines)) == [200]
    for size in (MAX_HEAD_BYTES + 1_000, 400_000, 2_000_000):
        assert statuses_for(server, head(size, lines)) == [400]
        assert statuses_for(server, head(size, lines)[:-4]) == [400]
        with_body = b"POST /api/questions/none/votes HTTP/1.1\r\nContent-Length: 2\r\n"
        assert statuses_for(server, head(size, lines, with_body) + b"{}") == [400]
        assert statuses_for(server, b"GET /healthz HTTP/1.1\r\n\r\n" + head(size, lines))[-1] == 400


def test_an_answer_without_a_body_does_not_wait_for_one(server):
    with socket.create_connection(("127.0.0.1", server.port), 60) as connection:
        for _ in range(2):
            connection.sendall(b"HEAD /healthz HTTP/1.1\r\n\r\n")
            assert re.fullmatch(
                rb"(?s)HTTP/1.1 200 .*content-length: [1-9].*\r\n\r\n", connection.recv(1 << 16)
            )
    assert statuses_for(server, b"HEAD /healthz HTTP/1.1\r\nConnection: close\r\n\r\n") == [200]


def test_a_405_names_every_method_of_its_path(server):
    paths = server.admin.get("/openapi.json").json()["paths"]
    expected = {path: {method.upper() for method in methods} for path, methods in paths.items()}
    assert expected["/api/questions/{slug}"] == {"GET", "PUT", "PATCH", "DELETE"}
    for path, methods in (expected | {"/": {"GET"}}).items():
        response = server.admin.request("TRACE", re.sub(r"\{\w+\}", "1", path.replace("{kind}", "topics")))
        allowed = methods | {"HEAD"} if "GET" in methods else methods
        assert (response.status_code, set(response.headers["allow"].split(", "))) == (405, allowed), path
