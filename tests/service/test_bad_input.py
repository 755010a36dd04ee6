"""Bad input gets a clear 4xx and stores nothing."""

import json

import pytest

from tests.support.question import Question, ok, refused
from tests.support.server import Server

JSON = {"content-type": "application/json"}


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        (rb'{"ranking": ["A", "B\u0000"]}', 422, "invalid_name"),
        (rb'{"ranking": ["A", "B"], "voter": "\u0000"}', 422, "invalid_request"),
        (rb'{"ranking": ["A", "\ud800"]}', 400, "invalid_json"),
        (rb'{"ranking": ["A", "B"], "\ud800": 1}', 400, "invalid_json"),
        (b'{"ranking": ["A", "\xff"]}', 400, "invalid_json"),
        (b'{"ranking": ["A", "B"], "weight": NaN}', 400, "invalid_json"),
        (b'{"ranking": ["A", "B"], "weight": 1e999}', 422, "invalid_request"),
        (b'{"ranking": ["A", "B"], "weight": 1' + b"0" * 30 + b"}", 422, "weight_too_large"),
        (b'{"ranking": ["A", "B"], "weight": 1' + b"0" * 9000 + b"}", 400, "invalid_json"),
        (b'{"ranking": ["A", "B"], "weight": 0}', 422, "invalid_request"),
        (b'{"ranking": ["A", "B"], "weight": true}', 422, "invalid_request"),
        (b'{"ranking": ["A", "B"], "wieght": 2}', 422, "invalid_request"),
        (b'{"ranking": ["New", "A", "A"]}', 422, "repeated_item"),
        (b'{"ranking": ["New", ["A", "a "]]}', 422, "repeated_item"),
        (b'{"ranking": ["New", " "]}', 422, "invalid_name"),
        (b'{"ranking": ["New", "' + b"x" * 201 + b'"]}', 422, "name_too_long"),
        (b'{"ranking": []}', 422, "invalid_request"),
        (b'{"ranking": ["A", []]}', 422, "invalid_request"),
        (b'{"ranking": [["A", ["B"]]]}', 422, "invalid_request"),
        (b'{"ranking": [1, 2]}', 422, "invalid_request"),
        (b'{"ranking": "A>B"}', 422, "invalid_request"),
        (b'["A", "B"]', 422, "invalid_request"),
        (b"null", 422, "invalid_request"),
        (b"", 422, "invalid_request"),
        (b'{"ranking": ["A", "B"]', 400, "invalid_json"),
        (b"[" * 100_000, 400, "invalid_json"),
        (b" " * 16_000_001, 413, "body_too_large"),
    ],
    ids=lambda value: repr(value[:50]) if isinstance(value, bytes) else None,
)
def test_a_bad_vote(server, new_question, body, status, code):
    question = new_question(items=["A", "B"], write_ins="open")
    before = ok(server.admin.get(question.path))
    assert refused(server.admin.post(f"{question.path}/votes", content=body, headers=JSON), status, code)
    assert ok(server.admin.get(question.path)) == before


def test_an_unknown_item_is_answered_with_the_nearest_name(new_question):
    assert "'Python'" in refused(
        new_question(items=["Perl", "Python"]).post("Pyhton>Perl"), 422, "unknown_item"
    )


def test_a_missing_content_type_is_named(server, new_question):
    response = server.admin.post(f"{new_question().path}/votes", content=b'{"ranking": ["A"]}')
    assert "Content-Type: application/json" in refused(response, 415, "json_required")


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/questions/a%00b/ranking", 422),
        ("/api/questions/%ED%A0%80", 422),
        ("/api/questions?after=%00", 422),
        ("/api/admin/questions/{slug}/votes?voter=%00", 422),
        ("/api/admin/questions/{slug}/votes?before=" + "9" * 30, 422),
        ("/api/admin/questions/{slug}/votes?import_id=" + "9" * 12, 422),
        ("/api/questions/{slug}/items/" + "9" * 30, 422),
        ("/api/questions/{slug}/ranking?method=borda", 422),
        ("/api/questions/{slug}/explain?a=%00&b=B", 422),
        ("/api/questions/{slug}/groups?k=1000", 422),
        ("/api/nothing", 404),
        ("/api/voters", 405),
    ],
)
def test_a_bad_address(server, new_question, path, status):
    response = server.admin.get(path.format(slug=new_question().slug))
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")


def test_each_limit_is_named_and_stores_nothing(server, new_question):
    names = [f"item {number}" for number in range(2_001)]
    question, visitor = new_question(items=names[:1_998], write_ins="open"), server.client()
    scattered = [{"ranking": names[start : start + 200]} for start in range(0, 1_800, 200)]
    endless = (b" " * 50_000 for _ in range(5))
    for response, status, limit in [
        (question.post(names[:101], visitor), 422, "up to 100 items"),
        (new_question().post("A>B>C>D", visitor), 422, "up to 3 new items"),
        (question.post(names[-3:], visitor), 422, "room for 2,000 items"),
        (server.admin.patch(question.path, json={"items": names}), 422, "room for 2,000 items"),
        (question.post("A>B", weight=1_000_001), 422, "max_weight"),
        (question.post_batch(["A"] * 10_001), 422, "max_batch_votes"),
        (question.post(names[:500]), 422, "max_pairs"),
        (question.post_batch(scattered), 422, "max_pairs"),
        (
            visitor.post(f"{question.path}/votes", content=endless, headers=JSON),
            413,
            "up to 128,000 bytes",
        ),
    ]:
        assert (response.status_code, limit in response.json()["detail"]) == (status, True), response.text
    assert (question.total(), len(question.get("items")["items"])) == (0, 1_998)
    assert question.cast_all([{"ranking": names[:200]}] * 9)["accepted"] == 9


def test_a_forwarded_address_is_not_believed_unless_the_proxy_is_trusted(new_database):
    with Server(new_database(), rate_limit="150/minute") as server:
        question = Question(server).create()
        question.cast("A>B", server.client(x_forwarded_for="192.0.2.1"))
        stopped = question.post("A>B", server.client(x_forwarded_for="192.0.2.2"))
        assert "from your network" in refused(stopped, 429, "rate_limited")
        assert 1 <= int(stopped.headers["retry-after"]) <= 60
        question.cast("A>B", question.key())


def test_a_trusted_proxy_gives_each_visitor_their_own_limit(new_database):
    with Server(new_database(), trusted_proxies="127.0.0.1", rate_limit="150/hour") as server:
        question = Question(server).create()
        addresses = ["192.0.2.1", "192.0.2.2", "192.0.2.1", "2001:db8::1", "2001:db8::2"]
        answers = [question.post("A>B", server.client(x_forwarded_for=address)) for address in addresses]
        assert [answer.status_code for answer in answers] == [201, 201, 429, 201, 429]
        assert "192.0.2" not in json.dumps(question.stored_votes())
