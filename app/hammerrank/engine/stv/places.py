"""Ballots as sequences of numbered places, so that following one needs no look at its ties."""

import numpy as np

from hammerrank.engine.arrays import Ints, ranges, starts_of
from hammerrank.engine.stv.ballots import Ballots


class Places:
    """A place that holds one candidate has that candidate's number. Each tie has a higher one of its own."""

    def __init__(self, ballots: Ballots) -> None:
        alone, tied = np.arange(ballots.candidates), ballots.tied_marks
        opens_tie = ballots.opens_place[tied]
        self._members = np.concatenate([alone, ballots.marks[tied]])
        self._number_of_member = np.concatenate([alone, len(alone) - 1 + opens_tie.cumsum()])
        self.sizes = np.bincount(self._number_of_member)
        self._first_member = starts_of(self.sizes)
        numbers = ballots.marks.astype(np.min_scalar_type(len(self.sizes)))
        numbers[tied] = self._number_of_member[len(alone) :]
        self.sequence = numbers[ballots.opens_place]
        """The places of every ballot, best first, one ballot after another."""
        mark_ends = ballots.lengths.cumsum()
        self.ends = mark_ends - tied[~opens_tie].searchsorted(mark_ends)
        """Where each ballot ends in `sequence`."""

    def holding(self, candidate: int) -> Ints:
        places: Ints = self._number_of_member[self._members == candidate]
        return places

    def members(self, places: Ints) -> Ints:
        """The candidates of these places, one place after another."""
        return self._members[ranges(self._first_member[places], self.sizes[places])]
