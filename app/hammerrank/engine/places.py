"""At which places the votes put each item."""

from dataclasses import dataclass

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.votes import Votes

MOST_PLACES = 8
"""Lower places are counted with this one."""
FEWEST_ON_A_SCREEN = 4
"""Picking the best and the worst of fewer items gives an ordinary ranking."""


@dataclass(frozen=True, eq=False)
class _Entries:
    """Each array has a value beside each item of each vote."""

    items: Ints
    weights: Ints
    above: Ints
    tied: Ints
    """It includes the item itself."""
    below: Ints

    @classmethod
    def of(cls, votes: Votes, unit: int) -> "_Entries":
        (openings,) = votes.opens_place.nonzero()
        sizes = np.diff(openings, append=len(votes.items))
        above, tied = openings.repeat(sizes) - votes.starts[votes.owners], sizes.repeat(sizes)
        below = votes.lengths[votes.owners] - above - tied
        return cls(votes.items, votes.weights_in(unit)[votes.owners], above, tied, below)


class PlaceCounts:
    """Sums of weights in `1 / unit`, by item id. Tied items share their places equally."""

    def __init__(self, size: int, unit: int) -> None:
        self._size, self._unit = size, unit
        self.named, self.place_sums = np.zeros(size), np.zeros(size)
        self.places = np.zeros((size, MOST_PLACES))
        self.last, self.last_of_all = np.zeros(size), np.zeros(size)
        """Last in a vote that names several items, and in one that names every item."""
        self.longest = 0

    def add(self, votes: Votes) -> None:
        entries = _Entries.of(votes, self._unit)
        items, above, tied = entries.items, entries.above, entries.tied
        shares, lengths = entries.weights / tied, votes.lengths[votes.owners]
        self.longest = max(self.longest, int(lengths.max(initial=0)))
        self.named += self._sums(items, entries.weights)
        self.place_sums += self._sums(items, entries.weights * (above + (tied + 1) / 2))
        for place in range(min(self.longest, MOST_PLACES - 1)):
            is_here = (above <= place) & (place < above + tied)
            self.places[:, place] += self._sums(items[is_here], shares[is_here])
        lower_places = (above + tied - (MOST_PLACES - 1)).clip(0, tied)
        self.places[:, -1] += self._sums(items, shares * lower_places)
        is_last = (entries.below == 0) & (lengths > 1)
        self.last += self._sums(items[is_last], shares[is_last])
        is_last &= lengths == self._size
        self.last_of_all += self._sums(items[is_last], shares[is_last])

    def _sums(self, items: Ints, weights: Ints | Floats) -> Floats:
        return np.bincount(items, weights, self._size).astype(np.float64)


class PickCounts:
    """Sums of weights in `1 / unit`, by item id, of the votes read as best-worst (MaxDiff) screens."""

    def __init__(self, size: int, unit: int) -> None:
        self._size, self._unit = size, unit
        self.best, self.worst = np.zeros(size), np.zeros(size)
        self.screens = 0
        """The weight of the votes that pick one best and one worst, and tie all their other items."""

    def add(self, votes: Votes) -> None:
        entries = _Entries.of(votes, self._unit)
        is_best = (entries.tied == 1) & (entries.above == 0) & (entries.below > 0)
        is_worst = (entries.tied == 1) & (entries.below == 0) & (entries.above > 0)
        self.best += np.bincount(entries.items[is_best], entries.weights[is_best], self._size)
        self.worst += np.bincount(entries.items[is_worst], entries.weights[is_worst], self._size)
        is_middle = (entries.above == 1) & (entries.below == 1) & (entries.tied >= FEWEST_ON_A_SCREEN - 2)
        self.screens += int(entries.weights[is_middle & votes.opens_place].sum())
