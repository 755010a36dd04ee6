"""Reading a JSON body: once, and no further than its first fault."""

import json
from typing import Annotated

import pytest
from fastapi import APIRouter, Depends, Header
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from hammerrank.api.app import ROUTERS
from hammerrank.http import bodies
from hammerrank.http.busy_route import BusyRoute
from tests.support.databases import on_sqlite
from tests.support.question import refused

MODELS = {
    model for router in ROUTERS for route in router.routes if (model := getattr(route, "body_model", None))
}
FAULTS = [None] * 1_000


@pytest.mark.parametrize("model", sorted(MODELS, key=lambda model: model.__name__))
def test_no_body_makes_more_than_a_few_errors(model):
    unknown = dict.fromkeys(map(str, range(1_000)))
    for field in model.model_fields:
        for value in (FAULTS, [FAULTS], unknown, [unknown], [{"ranking": FAULTS}] * 100, {"items": FAULTS}):
            with pytest.raises(ValidationError) as refusal:
                TypeAdapter(model).validate_python({field: value})
            assert refusal.value.error_count() < 10


def test_the_models_of_votes_batches_and_topics_are_among_those_checked():
    assert {"Vote", "VoteBatch", "TopicChanges", "NewKey"} < {model.__name__ for model in MODELS}


def marks_in(value):
    if not isinstance(value, list | dict):
        return 0
    return max(len(value), 1) + sum(map(marks_in, value.values() if isinstance(value, dict) else value))


TEXTS = st.text('a,[{"\\', max_size=6)


@given(st.recursive(TEXTS | st.none(), lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner)))
def test_values_are_counted_whatever_the_strings_hold(value):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bodies, "BYTES_PER_STEP", 5)
        body, marks = json.dumps(value).encode(), marks_in(value)
        assert (bodies._has_more_values(body, marks - 1), bodies._has_more_values(body, marks)) == (
            True,
            False,
        )


@on_sqlite
def test_too_long_a_batch_is_refused_before_its_votes_are_looked_at(new_question):
    refused(new_question().post_batch([{"ranking": 1}] * 10_001), 422, "too_many_votes")


@pytest.mark.parametrize("query", ["", "?_=1"])
@pytest.mark.parametrize(
    ("body", "detail"),
    [
        (b"", "body: Field required."),
        (b'{"ranking": ["A", 1, 2]}', "ranking.1: Input should be a valid string."),
    ],
)
@on_sqlite
def test_a_busy_route_refuses_as_any_other_does(server, new_question, query, body, detail):
    headers = {"content-type": "application/json"}
    response = server.admin.post(f"{new_question().path}/votes{query}", content=body, headers=headers)
    assert refused(response, 422, "invalid_request") == detail


def test_a_busy_route_cannot_be_given_what_it_would_skip():
    async def plain(slug: str): ...
    async def with_dependency(slug: str, checked: Annotated[None, Depends(plain)]): ...
    async def with_header(slug: str, accept: Annotated[str, Header()]): ...

    router = APIRouter(route_class=BusyRoute)
    router.get("/{slug}")(plain)
    for endpoint, dependencies in ((with_dependency, []), (with_header, []), (plain, [Depends(plain)])):
        with pytest.raises(TypeError, match="would skip"):
            router.get("/{slug}", dependencies=dependencies)(endpoint)
