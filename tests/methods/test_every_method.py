import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hammerrank.engine.methods import METHODS
from tests.methods.polls import outcome, ranker_of
from tests.support.strategies import weighted_votes

NEW_METHODS = ["kemeny", "schulze", "schulze-margins", "bradley-terry"]


@pytest.mark.parametrize("method", NEW_METHODS)
@pytest.mark.parametrize(
    ("votes", "expected"),
    [
        ("A>B B>A", "A=B"),
        ("A>B>C B>C>A C>A>B", "A=B=C"),
        ("A>C>B C>B>A B>A>C", "A=B=C"),
        ("3*A=B=C", "A=B=C"),
        ("A>B C>D", "A=C>B=D"),
        ("A>B B>C C>D", "A>B>C>D"),
        ("A>B=C B=C>A A>B=C", "A>B=C"),
        ("5*A>B", "A>B"),
        ("5*Z>B", "Z>B"),
        ("1000001*B>A 1000000*A>B", "B>A"),
        ("T>A>B>C>Z T>B>C>A>Z T>C>A>B>Z", "T>A=B=C>Z"),
    ],
)
def test_small_polls(method, votes, expected):
    assert outcome(votes, method) == expected


@pytest.mark.parametrize("method", METHODS)
def test_a_poll_with_nothing_to_compare_ranks_nothing(method):
    result = ranker_of("A", items=["B"]).result(method)
    assert (result.order, result.no_data) == ([], ["A", "B"])


@pytest.mark.parametrize("method", NEW_METHODS)
@settings(max_examples=40)
@given(votes=weighted_votes, random=st.randoms())
def test_the_arrival_order_changes_nothing(method, votes, random):
    assert ranker_of(votes).result(method) == ranker_of(random.sample(votes, len(votes))).result(method)


@pytest.mark.parametrize("method", NEW_METHODS)
def test_renaming_items_changes_no_rank(method):
    random = np.random.default_rng(0)
    for _ in range(150):
        size = random.integers(3, 8)
        votes = [random.permutation(size)[: random.integers(2, 4)] for _ in range(random.integers(2, 9))]
        new_name = random.permutation(size)
        before = ranker_of([(vote.tolist(), 1) for vote in votes]).result(method)
        after = ranker_of([(new_name[vote].tolist(), 1) for vote in votes]).result(method)
        assert set(zip(new_name[before.order], before.ranks, strict=True)) == set(
            zip(after.order, after.ranks, strict=True)
        )
