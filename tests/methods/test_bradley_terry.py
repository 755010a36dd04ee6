import csv
import math

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.generated import generate_votes
from hammerrank.engine.counts import Counts
from hammerrank.engine.methods.bradley_terry import PRIOR_PRECISION, Posterior
from hammerrank.engine.ranking import name_order, rank
from hammerrank.engine.rules import Rules
from hammerrank.engine.votes import Votes
from hammerrank.formats import read_votes
from tests.methods.polls import ranker_of
from tests.support.shared import SHARED, needs_shared


def assert_most_probable(wins):
    """A naive Newton step from the fitted scores goes nowhere."""
    counts = Counts.empty(len(wins))
    counts.wins = wins = wins.astype(np.int64) * (1 - np.eye(len(wins), dtype=np.int64))
    scores = Posterior(counts).scores
    chances = expit(scores[:, None] - scores)
    slope = (wins * chances.T - wins.T * chances).sum(axis=1) - PRIOR_PRECISION * scores
    information = (wins + wins.T) * chances * chances.T
    precision = np.diag(information.sum(axis=1) + PRIOR_PRECISION) - information
    assert np.abs(np.linalg.solve(precision, slope)).max() < 1e-6


@pytest.mark.parametrize("items", [10, 300])
def test_ordinary_votes_get_their_most_probable_scores(items):
    assert_most_probable(Counts.of(generate_votes(items, 2_000, seed=0), items).wins)


def test_lopsided_sparse_weights_get_their_most_probable_scores():
    random = np.random.default_rng(0)
    for size in random.integers(2, 30, 100):
        assert_most_probable((random.random((size, size)) < 0.15) * 10 ** (7 * random.random((size, size))))


def test_huge_weights_beside_small_ones_on_a_long_list_converge():
    random = np.random.default_rng(0)
    for size in random.integers(100, 160, 12):
        assert_most_probable((random.random((size, size)) < 0.015) * 10 ** (9 * random.random((size, size))))


def test_a_long_chain_of_landslides_does_not_overflow():
    assert_most_probable(np.eye(300, k=1) * 1_000_000)


def test_one_sided_scores_are_finite_and_do_not_depend_on_names():
    scores = ranker_of("5*A>B").result("bradley-terry").scores
    assert 0 < scores[0] == -scores[1] < 5
    assert ranker_of("5*Z>B").result("bradley-terry").scores == scores


def test_a_gap_is_the_log_odds_and_a_tie_is_half_a_win():
    first, second = ranker_of("2000*A>B 2000*A=B").result("bradley-terry").scores
    assert first - second == pytest.approx(math.log(3), abs=1e-3)


@needs_shared
def test_the_llmfao_battles_get_evalicas_order_and_scores():
    with (SHARED / "data/battles/llmfao-crowd-comparisons.csv").open("rb") as source:
        reading = read_votes(source)
        votes = Votes.concatenate(batch.votes for batch in reading.batches)
    rows = csv.DictReader((SHARED / "data/battles/llmfao-golden.csv").read_text().splitlines())
    golden = {
        row["item"]: math.log(float(row["score"])) for row in rows if row["algorithm"] == "bradley_terry"
    }
    ranking = rank(Counts.of(votes, len(golden)), name_order(reading.names), Rules("bradley-terry"))
    expected = np.array([golden[reading.names[item]] for item in ranking.order])
    scores = ranking.ordering.scores[ranking.ordering.order]
    assert scores == pytest.approx(expected - expected.mean(), abs=0.005)
    assert (np.diff(expected) < 0).all()
