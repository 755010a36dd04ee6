"""Tables with no header that are not lists."""

import random

import pytest

from hammerrank.formats.tables import recognition
from tests.formats.reading import read, refusal
from tests.formats.test_suggestions import GAMES, ORDERS, SIGNED, TREES, answer, table

SCORES = [(2, 1), (3, 1), (3, 2)] * 4
SCORED = table(
    *(
        [won, high, low, lost] if at % 5 % 2 else [lost, low, high, won]
        for at, ((won, lost), (high, low)) in enumerate(zip(GAMES, SCORES, strict=True))
    )
)
JUDGED = table(["Oak", 1, 2, 1], ["Elm", 2, 1, 3], ["Fir", 3, 4, 2], ["Yew", 4, 3, 5], ["Ash", 5, 5, 4])
BESIDE_IDS = table(*([f"v{at}", *(TREES[place] for place in order)] for at, order in enumerate(ORDERS)))


def test_games_with_few_distinct_scores_are_not_taken_for_lists():
    stated = refusal(SCORED).suggestions[0].options
    assert read(SCORED, **stated).votes == [f"{won}>{lost}" for won, lost in GAMES]


def test_names_that_are_numbers_may_stand_among_others():
    content = "1984,Dune,Emma\nDune,1984,Emma\nEmma,Dune,1984\n1984,Emma,Dune\nDune,Emma,1984\n"
    assert read(content).names == ["1984", "Dune", "Emma"]


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_the_finders_makes_no_difference(monkeypatch, seed):
    files = [SCORED, SIGNED, JUDGED, BESIDE_IDS]
    expected, in_order, generator = list(map(answer, files)), recognition.finders, random.Random(seed)
    assert all(isinstance(found, list) or found[1] for found in expected)  # read, or with a suggestion

    def shuffled(options):
        entries = list(in_order(options).items())
        return dict(generator.sample(entries, len(entries)))

    monkeypatch.setattr(recognition, "finders", shuffled)
    assert list(map(answer, files)) == expected
