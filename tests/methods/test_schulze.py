import numpy as np
import pytest

from hammerrank.engine.counts import Counts
from hammerrank.engine.methods.schulze import schulze, strongest_paths
from tests.methods.polls import outcome


def naive_paths(margins):
    paths = margins.clip(min=0)
    for via in range(len(paths)):
        paths = np.maximum(paths, np.minimum(paths[:, [via]], paths[[via]]))
    np.fill_diagonal(paths, 0)
    return paths


@pytest.mark.parametrize("size", [2, 5, 30, 62, 63, 130])
@pytest.mark.parametrize(("density", "heaviest"), [(0.03, 3), (0.3, 3), (1, 10**12)])
def test_paths_equal_the_naive_twins(size, density, heaviest):
    random = np.random.default_rng(size)
    wins = random.integers(0, heaviest, (size, size)) * (random.random((size, size)) < density)
    assert np.array_equal(strongest_paths(Counts.empty(size), wins - wins.T), naive_paths(wins - wins.T))


@pytest.mark.parametrize(
    ("votes", "expected"),
    [
        pytest.param(
            "5*A>C>B>E>D 5*A>D>E>C>B 8*B>E>D>A>C 3*C>A>B>E>D 7*C>A>E>B>D 2*C>B>A>D>E 7*D>C>E>B>A 8*E>B>A>D>C",
            "E>A>C>B>D",
            id="45 voters",
        ),
        pytest.param("8*A>C>D>B 2*B>A>D>C 4*C>D>B>A 4*D>B>A>C 3*D>C>B>A", "D>A>C>B", id="21 voters"),
        pytest.param("3*A>B>C>D 2*D>A>B>C 2*D>B>C>A 2*C>B>D>A", "B=D>A=C", id="two possible winners"),
    ],
)
@pytest.mark.parametrize("method", ["schulze", "schulze-margins"])
def test_schulzes_published_examples(votes, expected, method):
    assert outcome(votes, method) == expected


@pytest.mark.parametrize(("method", "expected"), [("schulze", "B>A>C"), ("schulze-margins", "A>C>B")])
def test_the_two_strengths_differ_on_short_ballots(method, expected):
    assert outcome("49*A 24*B 27*C>B", method, unranked="last") == expected


@pytest.mark.parametrize("scale", [1, 100_000])
def test_fewer_opposing_votes_break_a_tie_in_winning_votes(scale):
    weights = {"A>B": 9, "B>A": 1, "B>C": 9, "C>B": 3, "C>A": 9, "A>C": 2}
    assert outcome(" ".join(f"{n * scale}*{pair}" for pair, n in weights.items()), "schulze") == "C>A>B"


def winners_by_dropping_defeats(wins):
    """Debian's rule: drop the weakest defeats within the Schwartz set until it holds none."""
    defeats, strength = wins > wins.T, lambda pair: (wins[pair], -wins[pair[::-1]])
    while True:
        reaches = naive_paths(defeats.astype(int)) > 0
        schwartz = ~(reaches & ~reaches.T).any(axis=0)
        within = list(zip(*np.nonzero(defeats & schwartz & schwartz[:, None]), strict=True))
        if not within:
            return set(np.flatnonzero(schwartz))
        defeats &= schwartz[:, None]
        defeats[np.ix_(schwartz, ~schwartz)] = True
        weakest = min(map(strength, within))
        for pair in within:
            defeats[pair] = strength(pair) > weakest


@pytest.mark.parametrize("scale", [1, 10**15])
def test_the_winners_are_those_of_debians_rule(scale):
    random = np.random.default_rng(0)
    for _ in range(300):
        counts = Counts.empty(size := random.integers(2, 8))
        counts.wins += scale * random.integers(0, 6, (size, size)) * ~np.eye(size, dtype=bool)
        ranks = schulze(counts, 5).rank_by_item()
        assert set(np.flatnonzero(ranks == 1)) == winners_by_dropping_defeats(counts.wins)
