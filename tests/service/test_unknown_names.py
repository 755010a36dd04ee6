"""A misspelt parameter or field is refused with the nearest name, on every route."""

import re

import pytest
from fastapi.routing import APIRoute

from hammerrank.server import create_app
from tests.support.databases import on_sqlite
from tests.support.question import Question, new_slug, ok, refused

TRACKING = {"utm_source": "mail", "fbclid": "x", "mc_cid": "y", "_ga": "z"}


@pytest.fixture(scope="module")
def document(server):
    return ok(server.admin.get("/openapi.json"))


@pytest.fixture(scope="module")
def operations(document):
    """With a slug that nothing has, so that a request which gets through changes nothing that is shared."""
    return [
        (method, re.sub(r"{\w+}", "1", path.replace("{slug}", new_slug()).replace("{kind}", "topics")), about)
        for path, methods in document["paths"].items()
        for method, about in methods.items()
        if path.startswith("/api/")
    ]


@on_sqlite
def test_every_route_of_the_api_refuses_an_unknown_parameter(server, operations):
    misspelt = 0
    for method, path, about in operations:
        response = server.admin.request(method, path, params={"utm_source": "mail"})
        assert "no parameter 'utm_source'" in refused(response, 422, "invalid_request"), path
        for name in (one["name"] for one in about.get("parameters", []) if one["in"] == "query"):
            response = server.admin.request(method, path, params={name + name[-1]: "1"})
            assert repr(name) in refused(response, 422, "invalid_request"), path
            misspelt += 1
    assert misspelt > 30


@on_sqlite
def test_a_name_that_begins_with_an_underscore_changes_no_answer(server, operations):
    for method, path, _ in operations:
        if method == "get":
            plain, busted = (server.admin.get(path + query) for query in ("", "?_=1&_cache=2"))
            assert plain.status_code == busted.status_code, path


@on_sqlite
def test_known_parameters_keep_their_values_beside_ignored_ones(new_question):
    names = ["A & B", "C+D=100%", "É"]
    question = new_question(items=[*names, "F"])
    assert sorted(question.get("next-ballot", known=names, _="1")["items"]) == names


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("metod=kemeny", "There is no parameter 'metod'; the nearest is 'method'."),
        ("METHOD=kemeny", "There is no parameter 'METHOD'; the nearest is 'method'."),
        (
            "algorithm=kemeny",
            "There is no parameter 'algorithm'; there are 'method', 'tag', 'since', 'until'.",
        ),
    ],
)
@on_sqlite
def test_the_refusal_says_what_to_write(server, new_question, query, advice):
    assert (
        refused(server.admin.get(f"{new_question().path}/ranking?{query}"), 422, "invalid_request") == advice
    )


@on_sqlite
def test_every_body_refuses_a_misspelt_field(server, document, operations):
    misspelt = 0
    for method, path, about in operations:
        body = about.get("requestBody", {}).get("content", {}).get("application/json")
        for model in re.findall(r"schemas/(\w+)", str(body)):
            for name in document["components"]["schemas"][model]["properties"]:
                response = server.admin.request(method, path, json={name + name[-1]: None})
                assert f"the nearest is {name!r}" in refused(response, 422, "invalid_request"), path
                misspelt += 1
    assert misspelt > 30


@on_sqlite
def test_a_misspelt_field_within_a_body_is_placed(new_question):
    response = new_question().post_batch(["A>B", {"ranking": ["A"], "wieght": 2}])
    advice = "votes.1: There is no field 'wieght'; the nearest is 'weight'."
    assert refused(response, 422, "invalid_request") == advice


@on_sqlite
def test_every_page_accepts_tracking_parameters(server):
    slug = new_slug()
    ok(
        server.admin.put(f"/api/topics/{slug}", json={"items": ["A", "B"], "questions": [{"slug": slug}]}),
        201,
    )
    pages = [route for route in create_app().routes if isinstance(route, APIRoute) and "GET" in route.methods]
    shown = 0
    for route in pages:
        if not route.path.startswith("/api/"):
            path = re.sub(r"{\w+}", "1", route.path.replace("{slug}", slug).replace("{kind}", "questions"))
            plain, tracked = server.admin.get(path), server.admin.get(path, params=TRACKING)
            assert plain.status_code == tracked.status_code, path
            shown += plain.status_code == 200
    assert shown > 20
    assert server.client().get(f"/questions/{slug}?from=a-newsletter").status_code == 200
    assert server.client().get("/?aftre=a").status_code == 422


def test_the_admins_votes_page_ignores_no_filter(server):
    question = Question(server).create()
    question.cast("Oak>Elm", voter="ann")
    question.cast("Fir>Yew", voter="bob")
    path = f"/admin/questions/{question.slug}/votes"
    page = server.admin.get(path, params={"voter": "ann", "since": "", "status": "", **TRACKING})
    assert (page.status_code, "Oak" in page.text, "Fir" in page.text) == (200, True, False)
    for name in ("votr", "user"):
        page = server.admin.get(path, params={name: "ann"})
        assert (page.status_code, "voter" in page.text, "Fir" in page.text) == (422, True, False)
