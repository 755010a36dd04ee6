from itertools import groupby, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hammerrank
from benchmarks.generated import generate_rankings, generate_votes, item_names
from hammerrank.engine import compiled
from hammerrank.engine.counts import Counts
from hammerrank.engine.methods import lock
from hammerrank.engine.votes import Votes
from tests.engine.twin import Twin, kendall
from tests.support.strategies import ITEMS, weighted_votes

unranked_settings = st.sampled_from(["ignore", "last"])


def ranker_of(votes, items=ITEMS, **options):
    ranker = hammerrank.Ranker(items=items, **options)
    for ranking, weight in votes:
        ranker.add_ranking(ranking, weight)
    return ranker


def places_in(result):
    grouped = groupby(zip(result.ranks, result.order, strict=True), key=lambda entry: entry[0])
    return [[item for _, item in place] for _, place in grouped]


@settings(max_examples=300)
@given(weighted_votes, unranked_settings, st.sampled_from([1, 5]))
def test_the_engine_equals_its_naive_twin(votes, unranked, smoothing):
    ranker = ranker_of(votes, unranked=unranked, smoothing=smoothing)
    twin = Twin(votes, ITEMS, unranked, smoothing)
    assert ranker.rough_combined_rankings() == twin.rough
    assert places_in(ranker.result()) == twin.places


@pytest.mark.parametrize("seconds_to_load", [0, float("inf")], ids=["compiled", "interpreted"])
@pytest.mark.parametrize("seed", range(4))
def test_noisy_votes_rank_like_the_twin_whether_compiled_or_not(monkeypatch, seconds_to_load, seed):
    monkeypatch.setattr(compiled, "SECONDS_TO_LOAD_NUMBA", seconds_to_load)
    monkeypatch.setattr(compiled, "_may_load_in_background", False)  # another test may have made an app
    monkeypatch.setattr(lock, "PAIRS_PER_CALL", 50)
    votes = [(ranking, 1) for ranking in generate_rankings(30, 40, seed, longest=8, noise=seed / 2)]
    assert places_in(ranker_of(votes, ()).result()) == Twin(votes, item_names(30)).places


@given(weighted_votes, unranked_settings, st.randoms())
def test_shuffling_votes_and_items_changes_nothing(votes, unranked, random):
    shuffled = ranker_of(
        random.sample(votes, len(votes)), random.sample(ITEMS, len(ITEMS)), unranked=unranked
    )
    assert shuffled.result() == ranker_of(votes, unranked=unranked).result()


@given(weighted_votes, unranked_settings)
def test_without_shared_ranks_locked_pairs_hold_and_no_swap_of_neighbours_gains(votes, unranked):
    result, twin = ranker_of(votes, unranked=unranked).result(), Twin(votes, ITEMS, unranked)
    if len(set(result.ranks)) == len(result.ranks):
        assert all(result.order.index(a) < result.order.index(b) for a, b in twin.locked)
        assert all(twin.wins[a, b] >= twin.wins[b, a] for a, b in pairwise(result.order))


@given(weighted_votes, unranked_settings, st.integers(0, 6))
def test_the_kendall_score_equals_its_naive_twin(votes, unranked, min_votes):
    result = ranker_of(votes, unranked=unranked, min_votes=min_votes).result()
    rankings, weights = [ranking for ranking, _ in votes], [weight for _, weight in votes]
    score = hammerrank.average_kendall_distance(
        places_in(result), rankings, weights=weights, unranked=unranked
    )
    assert score == pytest.approx(
        kendall(dict(zip(result.order, result.ranks, strict=True)), votes, ITEMS, unranked)
    )


def test_strengths_that_differ_only_in_their_last_bits_keep_their_order():
    huge = 10**12
    votes = [("AB", huge), ("BA", 3), ("BC", huge), ("CB", 2), ("CA", huge), ("AC", 1)]
    votes += [(pair, huge) for pair, _ in votes]
    assert ranker_of(votes, ()).combined_rankings() == Twin(votes, "ABC").order == ["B", "C", "A"]


@pytest.mark.parametrize("weight", [1, -3])
def test_many_votes_on_a_short_list_count_as_they_do_a_few_at_a_time(weight):
    drawn = generate_votes(9, 1_000, seed=1, shortest=0)
    places = np.random.default_rng(1).integers(2, size=len(drawn.items)).cumsum()
    votes, slowly = Votes(drawn.items, places, drawn.lengths, drawn.weights * weight), Counts.empty(10)
    for rows in np.arange(1_000).reshape(10, 100):
        slowly.add(votes.take(rows))
    at_once = Counts.of(votes, 10)
    assert at_once.ties.any()
    assert np.array_equal([at_once.wins, at_once.ties], [slowly.wins, slowly.ties])


def test_counting_in_chunks_misses_no_pair():
    votes = generate_votes(600, 3, seed=1, shortest=500, longest=600)
    expected = np.zeros((600, 600), int)
    for vote in votes:
        order = np.ravel(vote)
        expected[np.ix_(order, order)] += np.triu(np.ones((len(order),) * 2, int), 1)
    assert np.array_equal(Counts.of(votes, 600).wins, expected)


@pytest.mark.parametrize("seed", [1, 3])
def test_on_sparse_votes_a_few_strays_do_not_tie_hundreds_of_items(seed):
    votes = [(ranking, 1) for ranking in generate_rankings(1_000, 2_000, seed, longest=2, noise=1)]
    assert max(map(len, places_in(ranker_of(votes, ()).result()))) < 50


def test_a_long_perfect_cycle_is_one_tie():
    assert set(ranker_of([([n, (n + 1) % 40], 1) for n in range(40)], ()).result().ranks) == {1}
