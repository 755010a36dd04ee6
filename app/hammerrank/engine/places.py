"""At which places the votes put each item."""

import numpy as np

from hammerrank.engine.votes import Votes

MOST_PLACES = 8
"""Lower places are counted with this one."""
FEWEST_ON_A_SCREEN = 4
"""Picking the best and the worst of fewer items gives an ordinary ranking."""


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
        items, above, tied, size = votes.items, votes.above, votes.tie_sizes, self._size
        weights, lengths = votes.weights_in(self._unit)[votes.owners], votes.lengths[votes.owners]
        shares = weights / tied
        self.longest = max(self.longest, int(lengths.max(initial=0)))
        self.named += np.bincount(items, weights, size)
        self.place_sums += np.bincount(items, weights * (above + (tied + 1) / 2), size)
        for place in range(min(self.longest, MOST_PLACES - 1)):
            is_here = (above <= place) & (place < above + tied)
            self.places[:, place] += np.bincount(items[is_here], shares[is_here], size)
        lower_places = (above + tied - (MOST_PLACES - 1)).clip(0, tied)
        self.places[:, -1] += np.bincount(items, shares * lower_places, size)
        is_last = (above + tied == lengths) & (lengths > 1)
        self.last += np.bincount(items[is_last], shares[is_last], size)
        is_last &= lengths == size
        self.last_of_all += np.bincount(items[is_last], shares[is_last], size)


class PickCounts:
    """Sums of weights in `1 / unit`, by item id, of the votes read as best-worst (MaxDiff) screens."""

    def __init__(self, size: int, unit: int) -> None:
        self._size, self._unit = size, unit
        self.best, self.worst = np.zeros(size), np.zeros(size)
        self.screens = 0
        """The weight of the votes that pick one best and one worst, and tie all their other items."""

    def add(self, votes: Votes) -> None:
        weights, above, tied = votes.weights_in(self._unit)[votes.owners], votes.above, votes.tie_sizes
        below = votes.lengths[votes.owners] - above - tied
        is_best = (tied == 1) & (above == 0) & (below > 0)
        is_worst = (tied == 1) & (below == 0) & (above > 0)
        self.best += np.bincount(votes.items[is_best], weights[is_best], self._size)
        self.worst += np.bincount(votes.items[is_worst], weights[is_worst], self._size)
        is_middle = (above == 1) & (below == 1) & (tied >= FEWEST_ON_A_SCREEN - 2)
        self.screens += int(weights[is_middle & votes.opens_place].sum())
