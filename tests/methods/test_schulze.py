import numpy as np
import pytest

from hammerrank.engine.methods.schulze import strongest_paths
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
    assert np.array_equal(strongest_paths(wins - wins.T), naive_paths(wins - wins.T))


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
def test_schulzes_published_examples(votes, expected):
    assert outcome(votes, "schulze") == expected
