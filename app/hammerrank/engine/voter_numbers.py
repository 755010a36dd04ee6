"""Numbers voters from 0, in the order they appear, for resampling and groups."""

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.weights import NO_VOTER

V = TypeVar("V", bound=Hashable)


class VoterNumbers(Generic[V]):
    def __init__(self) -> None:
        self.numbers: dict[V, int] = {}

    def of(self, voters: Iterable[V | None]) -> Ints:
        """Each voter's number, or `NO_VOTER` for None and the empty string."""
        numbers = self.numbers
        return np.fromiter(
            (
                NO_VOTER if voter is None or voter == "" else numbers.setdefault(voter, len(numbers))
                for voter in voters
            ),
            np.int64,
        )
