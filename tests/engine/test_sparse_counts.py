"""On long lists of seldom compared items: the same results as matrices give, at the cost of the votes."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.generated import generate_votes, item_names
from hammerrank.engine import pair_rows, sparse_counts
from hammerrank.engine.ballots import BallotPlanner
from hammerrank.engine.checkpoints import at_checkpoints
from hammerrank.engine.counts import Counts
from hammerrank.engine.methods import METHODS
from hammerrank.engine.methods.cycles import strong_components
from hammerrank.engine.ranking import rank
from hammerrank.engine.resampling import electorate
from hammerrank.engine.rules import Rules
from hammerrank.engine.sparse_counts import SparseCounts
from hammerrank.engine.votes import Votes
from hammerrank.reports.confidence import confidence_report
from hammerrank.reports.explanation import explanation_report
from hammerrank.reports.ranking import ranking_report
from tests.support.groups import groups_of

EACH_ONCE = Votes.from_places([[[item], [item + 1], [item + 2]] for item in range(0, 1_998, 3)])
MATRIX_BYTES = 8 * 1_998**2
RULES = [*((method, 5) for method in METHODS), ("ranked-pairs", "auto"), ("rough", "auto")]


def tied_and_weighted(items, count, seed):
    votes, random = generate_votes(items, count, seed, longest=4, noise=1), np.random.default_rng(seed)
    places = np.cumsum(random.random(len(votes.items)) < 0.85)
    return replace(votes, places=places, weights=random.integers(1, 4, count))


@pytest.fixture
def in_both_forms(monkeypatch):
    def run(work):
        monkeypatch.setattr(electorate, "CELLS_AT_ONCE", 1)  # so that both use the same random numbers
        for is_sparse in (False, True):
            monkeypatch.setattr(sparse_counts, "ALWAYS_DENSE", 0 if is_sparse else 10**6)
            monkeypatch.setattr(sparse_counts, "CELLS_PER_SPARSE_PAIR", 1)
            yield work()

    return run


@pytest.mark.parametrize(("method", "smoothing"), RULES)
@pytest.mark.parametrize("unranked", ["ignore", "last"])
def test_both_forms_rank_and_explain_alike(in_both_forms, method, smoothing, unranked):
    def reports():
        for seed in range(12):
            counts, names = (
                sparse_counts.count_votes(tied_and_weighted(24, 6 + 3 * seed, seed), 24),
                item_names(24),
            )
            shown = np.random.default_rng(seed).permutation(24)[:21]
            ranking = rank(counts, shown, Rules(method, unranked, smoothing, seed % 3))
            report = ranking_report(ranking, counts, names)
            whys = [explanation_report(ranking, counts, names, shown[0], other) for other in shown[1:]]
            scores = [row.pop("score") or 0 for row in report["ranking"]]
            yield type(ranking.counts), scores, report, [(why["sentence"], why["chain"]) for why in whys]

    for dense, sparse in zip(*in_both_forms(lambda: list(reports())), strict=True):
        assert (dense[0], sparse[0]) == (Counts, SparseCounts) or unranked == "last"
        assert sparse[1] == pytest.approx(dense[1], abs=2e-9)
        assert sparse[2:] == dense[2:]


@pytest.mark.parametrize("unranked", ["ignore", "last"])
def test_both_forms_give_the_same_intervals_and_groups(in_both_forms, unranked):
    inputs = (
        tied_and_weighted(30, 40, 0),
        np.full(40, -1),
        item_names(30),
        np.arange(2, 30),
        Rules(unranked=unranked),
    )
    dense, sparse = in_both_forms(lambda: (confidence_report(*inputs), groups_of(*inputs, k=3).report()))
    assert sparse == dense
    assert dense[1]["groups"][0]["differences"]


def test_an_item_far_ahead_of_all_the_others_keeps_its_exact_rough_score(in_both_forms):
    votes = Votes.from_places([[[0], [item]] for item in range(1, 40)], [10**12] * 39)
    dense, sparse = in_both_forms(lambda: rank(Counts.of(votes, 40), np.arange(40), Rules("rough")))
    assert sparse.ordering.scores == pytest.approx(dense.ordering.scores, rel=1e-12, abs=0)


def test_both_forms_give_the_same_rows_even_when_votes_are_taken_out(in_both_forms):
    votes = tied_and_weighted(30, 60, 0)
    batches = [votes, votes.take(np.arange(9)), replace(votes, weights=-votes.weights).take(np.arange(5, 40))]
    expected = pair_rows.rows_of(Counts.of(Votes.concatenate(batches), 30)).tolist()
    assert (
        list(in_both_forms(lambda: pair_rows.rows_for(Votes.concatenate(batches)).tolist())) == [expected] * 2
    )


def test_rows_overwrite_the_counts_and_carry_the_checksum_along():
    votes, counts, checksum = tied_and_weighted(30, 60, 0), None, 0
    for end in (0, 3, 4, 30, 60):
        so_far = Counts.of(votes.take(np.arange(end)), 30)
        rows = pair_rows.rows_of(so_far)
        earlier = [] if counts is None else pair_rows.rows_of(counts).tolist()
        changed = np.array([row for row in rows.tolist() if row not in earlier][::-1], int).reshape(-1, 5)
        counts, change = pair_rows.overwritten(counts, changed, 30 + end, so_far.total)
        checksum = (checksum + change) % pair_rows.CHECKSUM_MODULUS
        assert (pair_rows.rows_of(counts).tolist(), checksum) == (rows.tolist(), pair_rows.checksum(rows))


@pytest.mark.parametrize("density", [0, 0.01, 0.03, 0.5])
def test_components_are_the_items_that_reach_each_other(density):
    links = np.random.default_rng(0).random((70, 70)) < density
    reaches = np.linalg.matrix_power(links | np.eye(70, dtype=bool), 70)
    components = strong_components(links)
    assert np.array_equal(components[:, None] == components, reaches & reaches.T)
    assert np.array_equal(components[components], components)


def peak_bytes(work):
    work()  # so that loading a library is not counted
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("method", "smoothing"), RULES)
def test_items_that_each_appear_once_are_ranked_without_matrices_of_counts(method, smoothing):
    counts, ids, rules = (
        SparseCounts.of(EACH_ONCE, 1_998),
        np.arange(1_998),
        Rules(method, smoothing=smoothing),
    )
    assert set(rank(counts, ids, rules).ordering.ranks) == {1, 667, 1_333}
    assert peak_bytes(lambda: BallotPlanner(counts, ids, rules)) < 1.5 * MATRIX_BYTES
    assert peak_bytes(lambda: rank(counts, ids, rules)) < 1.5 * MATRIX_BYTES


def test_their_intervals_groups_and_rows_need_none_either_however_high_their_ids():
    votes = EACH_ONCE.renumber(50 * np.arange(1_998))
    inputs = votes, np.full(666, -1), item_names(100_000), 50 * np.arange(1_998), Rules(smoothing="auto")
    assert peak_bytes(lambda: confidence_report(*inputs)) < 1.5 * MATRIX_BYTES
    assert peak_bytes(lambda: groups_of(*inputs, k=2).report()) < MATRIX_BYTES
    assert peak_bytes(lambda: pair_rows.rows_for(votes)) < MATRIX_BYTES / 10


@pytest.mark.parametrize(
    "analyse",
    [
        lambda *inputs: confidence_report(*inputs),
        *(
            lambda *inputs, method=method: groups_of(*inputs, method=method, k=2).report()
            for method in ("mixture", "ukkonen", "kendall", "levenshtein")
        ),
    ],
)
def test_an_analysis_can_be_stopped_early_and_is_the_same_if_it_is_not(analyse):
    inputs, passed = (generate_votes(12, 80, 0), np.full(80, -1), item_names(12), np.arange(12), Rules()), []
    with at_checkpoints(lambda: passed.append(True)):
        watched = analyse(*inputs)
    assert len(passed) > 20
    with pytest.raises(IndexError), at_checkpoints(list(range(10)).pop):
        analyse(*inputs)
    assert analyse(*inputs) == watched
