"""How many people cast some votes, and how many they are worth under their weights."""

from typing import NamedTuple

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.votes import Votes

EQUAL_WITHIN = 1e-9


class VoterCount(NamedTuple):
    people: int
    distinct: int
    """As the rule on too few voters counts them: a vote with no voter is one, whatever it weighs."""
    effective: int | None
    """Kish's effective sample size. None if everyone weighs the same."""


class Respondents:
    """A voter with several votes weighs their mean, so that voting more often is not taken for a weight."""

    def __init__(self) -> None:
        self._keys: list[Ints] = [np.zeros(0, np.int64)]
        self._weights: list[Floats] = [np.zeros(0)]
        self._unnamed_votes = self._unnamed_people = 0
        self._unnamed_weight = self._unnamed_squares = 0.0

    def add(self, votes: Votes, voters: Ints) -> None:
        weights, is_named = votes.weights / votes.unit, voters >= 0
        self._keys.append(voters[is_named])
        self._weights.append(weights[is_named])
        people = votes.people(voters)[~is_named]
        self._unnamed_votes += len(people)
        self._unnamed_people += int(people.sum())
        self._unnamed_weight += weights[~is_named].sum()
        self._unnamed_squares += (weights[~is_named] ** 2 / people).sum()

    def count(self) -> VoterCount:
        means = _mean_by_key(np.concatenate(self._keys), np.concatenate(self._weights))
        people = len(means) + self._unnamed_people
        weight, squares = means.sum() + self._unnamed_weight, means @ means + self._unnamed_squares
        is_weighted = weight**2 < people * squares * (1 - EQUAL_WITHIN)
        effective = round(weight**2 / squares) if is_weighted else None
        return VoterCount(people, len(means) + self._unnamed_votes, effective)


def _mean_by_key(keys: Ints, weights: Floats) -> Floats:
    if len(keys) and weights.min() == weights.max():  # sorting the keys alone is several times as fast
        return np.full(1 + np.count_nonzero(np.diff(np.sort(keys))), weights[0])
    _, owners, votes = np.unique(keys, return_inverse=True, return_counts=True)
    return np.bincount(owners, weights) / votes
