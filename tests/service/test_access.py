"""Every route, walked without the right token."""

import re

import pytest
from fastapi.routing import APIRoute

from hammerrank.server import create_app
from tests.support.databases import on_sqlite
from tests.support.question import Question, Topic, new_slug, ok, refused
from tests.support.server import ADMIN_TOKEN, Server

OPEN_TO_ALL = {
    *["GET /", "GET /admin", "GET /docs", "GET /healthz", "GET /readyz"],
    *[
        "GET /api/questions",
        "GET /api/topics",
        "POST /api/voters",
        "GET /api/organised",
        "GET /api/voters/me",
    ],
    # Settings, items and the caller's own votes.
    *["GET /api/questions/{slug}", "GET /api/topics/{slug}", "GET /api/{kind}/{slug}/items"],
    *["GET /robots.txt", "GET /sitemap.xml"],
    "GET /api/{kind}/{slug}/items/{item_id}/picture",
    "POST /api/{kind}/{slug}/lost-links",
    *["GET /api/questions/{slug}/votes/mine", "GET /api/topics/{slug}/progress"],
    "GET /api/questions/{slug}/voter-state",
    *["GET /api/questions/{slug}/next-ballot", "GET /questions/{slug}/vote", "GET /topics/{slug}/vote"],
    *["GET /questions/{slug}/qr.svg", "GET /topics/{slug}/qr.svg"],
    # These leave out the results that the caller may not see, as the next test shows.
    *["GET /questions/{slug}", "GET /questions/{slug}/embed", "GET /questions/{slug}/room"],
    "GET /questions/{slug}/log",
    *["GET /topics/{slug}", "GET /topics/{slug}/items/{item_id}", "GET /api/{kind}/{slug}/items/{item_id}"],
    *["GET /api/topics/{slug}/groups", "GET /topics/{slug}/fit"],
    *["GET /topics/{slug}/face-off", "GET /api/topics/{slug}/face-off", "GET /api/topics/{slug}/leaders"],
    "GET /topics/{slug}/scatter",
}
ORGANISERS_OWN = {"POST /api/admin/session", "DELETE /api/admin/session", "POST /api/admin/previews"}
BODIES = {
    "tags": {"tags": {}},
    "votes": {"ranking": ["Ant", "Bee"]},
    "batch": {"votes": [{"ranking": ["Ant", "Bee"]}]},
    "invites": {"count": 1},
    "exclude": {"ids": [1]},
    "erasures": {"voter": "someone"},
    "email": {"email": "ann@example.org"},
    "tests": {"email": "ann@example.org"},
}
ITEMS = ["Ant", "Bee", "Cat", "Dog"]


@pytest.fixture(scope="module")
def routes():
    return [
        (method, route.path)
        for route in create_app().routes
        if isinstance(route, APIRoute)
        for method in route.methods
    ]


class Secret:
    """A topic with hidden results, whose votes differ from another's in all that a view could show."""

    def __init__(self, server, order, weight, voters, **settings):
        self.slug = new_slug()
        self.question, self.other = Question(server, self.slug), Question(server, f"{self.slug}-2")
        questions = [{"slug": one.slug, "title": "Title"} for one in (self.question, self.other)]
        body = {
            "title": "Title",
            "items": ITEMS,
            "questions": questions,
            "settings": {"results": "admin", **settings},
        }
        ok(server.admin.put(f"/api/topics/{self.slug}", json=body), 201)
        for question in (self.question, self.other):
            votes = [
                {"ranking": order, "weight": weight, "voter": f"{self.slug}voter{n}"} for n in range(voters)
            ]
            for start in range(0, voters, 12):  # so that the revisions differ too
                question.cast_all(votes[start : start + 12])

    def requests(self, routes):
        pair, axes = {"a": "Ant", "b": "Bee"}, {"x": self.slug, "y": self.other.slug}
        queries = {"explain": pair, "why": pair, "face-off": pair, "scatter": axes}
        queries["segments"] = {"by": "region"}
        queries["fit"] = {"want": self.slug, "avoid": self.other.slug}
        for method, pattern in routes:
            for kind in ("questions", "topics") if "{kind}" in pattern else [""]:
                path = re.sub(r"{\w+}", "1", pattern.replace("{slug}", self.slug).replace("{kind}", kind))
                yield method, pattern, path, queries.get(path.rpartition("/")[2], {})


@on_sqlite
def test_every_route_refuses_a_stranger_unless_it_is_listed_as_open(server, routes, new_question):
    """Another question's key gets past the check for a token, so it is the use case that must refuse."""
    secret, other = Secret(server, ITEMS, 1, 2, voting="invite", secret=False), new_question()
    before = secret.question.export()

    def answered(client):
        for method, pattern, path, query in secret.requests(routes):
            body = None if method == "GET" else BODIES.get(path.rpartition("/")[2], {})
            with client.stream(method, path, params=query, json=body) as response:
                if response.status_code not in (401, 403):
                    yield f"{method} {pattern}"

    assert set(answered(server.client())) == OPEN_TO_ALL
    for stranger in (other.invite(), other.key()):
        assert set(answered(stranger)) == OPEN_TO_ALL
    for path in (
        f"{other.admin_path}/organisers",
        f"/api/admin/topics/{Topic(server, 'AB').slug}/organisers",
    ):
        token = ok(server.admin.post(path), 201)["token"]
        for organiser in (server.client(token), server.client(cookie=f"hammerrank_links={token}")):
            assert set(answered(organiser)) == OPEN_TO_ALL | ORGANISERS_OWN
    assert secret.question.export() == before
    for own in (secret.question.invite(), secret.question.key()):
        assert [route for route in answered(own) if "/admin/" in route] == []


@on_sqlite
def test_no_route_gives_away_hidden_results_or_others_votes(server, routes, new_question):
    one, two = Secret(server, ITEMS, 1, 12), Secret(server, ITEMS[::-1], 7, 30)
    per_question = [route for route in routes if route[0] == "GET" and "{slug}" in route[1]]

    def seen(secret, client):
        # Ballots are random and QR codes spell the slug; each has a test of its own.
        walked = [
            request
            for request in secret.requests(per_question)
            if not re.search("next-ballot|qr", request[1])
        ]
        answers = {}
        for _, pattern, path, query in walked:
            with client.stream("GET", path, params=query) as response:
                text = (
                    next(response.iter_text(), "") if "/events" in path else response.read().decode("latin-1")
                )
            if path.endswith("/voter-state"):  # the two questions were not made at the same moment
                text = re.sub(r'"created_at":\d+', "", text)
            text = re.sub(r'"topicKey": "\w+"', "", text)  # nor are they of one topic
            answers[path.replace(secret.slug, "")] = (response.status_code, text.replace(secret.slug, ""))
            assert response.status_code < 500, pattern
        return answers

    assert seen(one, one.question.invite()) == seen(two, two.question.invite())
    for stranger in (server.client(), new_question().key()):
        assert seen(one, stranger) == seen(two, stranger)
    for_admin = seen(one, server.admin), seen(two, server.admin)
    assert sum(for_admin[0][path] != for_admin[1][path] for path in for_admin[0]) > 15


def test_public_results_never_name_a_voter(server, routes):
    secret = Secret(server, ITEMS, 1, 12)
    secret.question.change(results="public")
    for client in (server.client(), secret.question.key()):
        for method, _, path, query in secret.requests(routes):
            if method == "GET" and "/events" not in path:
                assert f"{secret.slug}voter" not in client.get(path, params=query).text, path


@pytest.mark.parametrize(
    "foreign", [{"origin": "http://elsewhere.test"}, {"origin": "null"}, {"sec-fetch-site": "same-site"}]
)
def test_another_origin_cannot_act_with_the_admins_cookie(server, new_question, foreign):
    question, browser = new_question(results="admin"), server.client()
    ok(browser.post("/api/admin/session", headers={"authorization": f"Bearer {ADMIN_TOKEN}"}), 204)
    refused(
        browser.post(f"{question.admin_path}/imports", content=b"A>B", headers=foreign), 403, "foreign_origin"
    )
    refused(browser.get(f"{question.path}/ranking", headers=foreign), 403, "results_hidden")
    ok(browser.post(f"{question.admin_path}/imports", content=b"A>B", headers={"origin": server.url}), 201)


def test_signing_out_ends_the_session_itself(server):
    browser = server.client()
    ok(browser.post("/api/admin/session", headers={"authorization": f"Bearer {ADMIN_TOKEN}"}), 204)
    copied = server.client(cookie=f"hammerrank_admin={browser.cookies['hammerrank_admin']}")
    assert copied.get("/metrics").status_code == 200
    ok(browser.delete("/api/admin/session"), 204)
    assert copied.get("/metrics").status_code == 401


def test_an_allowed_origin_may_vote_and_read_without_cookies(tmp_path):
    with Server(
        f"sqlite:///{tmp_path}/cors.db", cors_origins="https://friend.test, https://other.test/"
    ) as server:
        question, page = Question(server).create(), server.client(origin="https://friend.test")
        asked = {
            "access-control-request-method": "POST",
            "access-control-request-headers": "content-type,voter-token",
        }
        assert page.options(f"{question.path}/votes", headers=asked).status_code == 200
        answer = question.post("A>B", page)
        assert "Voter-Token" in answer.headers["access-control-expose-headers"]
        assert "access-control-allow-credentials" not in answer.headers
        assert question.cast("A>B", page)["replaced"] is None
        stranger = server.client(origin="https://stranger.test")
        assert "access-control-allow-origin" not in stranger.get(f"{question.path}/ranking").headers
