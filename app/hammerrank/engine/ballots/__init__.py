"""Which few items to ask a voter about next.

Every pair of items has a value: how much comparing it once more would teach the question's method. A ballot
is drawn item by item, in proportion to value, so that voters who ask at once get different ballots. On a
long list it is drawn from a shortlist of its own. At first, though, the items with the fewest looks go first.
"""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from hammerrank.engine.arrays import Bools, Floats, Ints
from hammerrank.engine.ballots.pair_values import MOST_ITEMS_AT_ONCE, Focus, PairValues
from hammerrank.engine.counts import PairCounts
from hammerrank.engine.pair_table import counts_among
from hammerrank.engine.ranking import sort_out
from hammerrank.engine.rules import Rules, require_choice, require_whole

__all__ = ["BallotPlanner", "Focus", "least_seen"]

SHARPNESS = 2  # above 1, so that the many pairs of little value do not outweigh the few of much
SHORTLIST = 150
EVEN_LOOKS = 5
"""Looks are shared evenly until the median item has had this many."""


class BallotPlanner:
    """Suggests ballots from one revision's counts. Threads may share it.

    With several `winners`, the focus `all` favours the items whose side of the cut-off is in doubt.
    """

    def __init__(self, counts: PairCounts, by_name: Ints, rules: Rules) -> None:
        self._ids = by_name
        self._index = {item: index for index, item in enumerate(by_name.tolist())}
        self._is_new = np.zeros(len(by_name), np.bool_)
        self._looks: Floats | None = None
        self._values: PairValues | None = None
        self._matrices: dict[Focus, Floats] = {}
        # Where a left-out item loses, being shown more often would be an advantage: ballots stay random.
        if rules.unranked == "ignore":
            counts = counts_among(counts, by_name)
            _, compared, established = sort_out(counts, rules)
            self._is_new = ~established
            if not compared.any() or np.median(counts.appearances) < EVEN_LOOKS * counts.unit:
                self._looks = counts.appearances / counts.unit
            else:
                self._values = PairValues(counts, rules)

    def suggest(
        self,
        size: int,
        rng: np.random.Generator,
        known: Ints | None = None,
        focus: Focus = "all",
        kept: Sequence[int] = (),
    ) -> list[int]:
        """Up to `size` of the `known` ids, in random order, to be ranked beside the ids in `kept`."""
        require_choice("focus", focus, get_args(Focus))
        require_whole("size", size, 1)
        beside = self._indices(kept)
        is_open = np.full(len(self._ids), known is None)
        if known is not None:
            is_open[self._indices(known.tolist())] = True
        is_open[beside] = False
        chosen = np.flatnonzero(is_open)
        if self._looks is not None:
            chosen = chosen[least_seen(self._looks[chosen], size, rng)]
        elif self._values and size < len(chosen):
            chosen = self._choose(self._values, focus, chosen, beside, size, rng)
        ballot: list[int] = self._ids[rng.permutation(chosen)[:size]].tolist()
        return ballot

    @property
    def is_sharing_looks(self) -> bool:
        """Whether it is too early, or unfair, to favour any item."""
        return self._values is None

    def suggest_singly(self, size: int, rng: np.random.Generator, known: Ints) -> list[int]:
        """Up to `size` of the `known` ids, for a voter who may not see the results.

        Each is drawn by its own value and not a pair's, so the ballots tell only how often an item comes,
        and neither which items are close to each other nor on which side of the cut-off they are.
        """
        assert self._values is not None
        candidates = np.array(self._indices(known.tolist()), np.int64)
        chosen = self._by_own_value(self._values, "all", candidates, rng)[:size]
        ballot: list[int] = self._ids[chosen].tolist()
        return ballot

    def _by_own_value(
        self, values: PairValues, focus: Focus, candidates: Ints, rng: np.random.Generator
    ) -> Ints:
        """The candidates in the order of a draw by value, after one that is new, if any is."""
        clocks = rng.exponential(size=len(candidates)) / values.of_items(focus)[candidates]
        if len(new := np.flatnonzero(self._is_new[candidates])):
            clocks[rng.choice(new)] = 0
        return candidates[np.argsort(clocks)]

    def _indices(self, ids: Sequence[int]) -> list[int]:
        return [self._index[item] for item in ids if item in self._index]

    def _choose(
        self,
        values: PairValues,
        focus: Focus,
        candidates: Ints,
        beside: list[int],
        size: int,
        rng: np.random.Generator,
    ) -> Ints:
        if len(self._ids) <= MOST_ITEMS_AT_ONCE:
            if focus not in self._matrices:
                self._matrices[focus] = values.among(np.arange(len(self._ids)), focus)
            return _draw(self._matrices[focus], self._is_new, candidates, beside, size, rng)
        shortlist = self._by_own_value(values, focus, candidates, rng)[: max(size, SHORTLIST)]
        if size == len(shortlist):
            return shortlist
        items = np.append(shortlist, rng.permutation(np.array(beside, np.int64))[:SHORTLIST])
        listed, kept = np.arange(len(shortlist)), list(range(len(shortlist), len(items)))
        return items[_draw(values.among(items, focus), self._is_new[items], listed, kept, size, rng)]


def least_seen(looks: Floats, size: int, rng: np.random.Generator) -> Ints:
    """Half the seats go to the very least seen items, and the rest to any with at most the median's looks.

    Were all seats given the first way, a few items that no voter knows would fill every ballot.
    """
    by_looks, first = np.lexsort((rng.random(len(looks)), looks)), (size + 1) // 2
    if size >= len(looks):
        return by_looks
    eligible = max(size, int(np.count_nonzero(looks <= looks[by_looks[(len(looks) - 1) // 2]])))
    return np.append(by_looks[:first], rng.permutation(by_looks[first:eligible])[: size - first])


def _draw(
    values: Floats, is_new: Bools, candidates: Ints, beside: list[int], size: int, rng: np.random.Generator
) -> Ints:
    is_open = np.zeros(len(values))
    is_open[candidates] = 1
    gains = values[beside].sum(axis=0)
    chosen = np.empty(size, np.int64)
    for seat in range(size):
        odds = is_open * (gains**SHARPNESS if seat or beside else values @ is_open)
        if seat == 0 and is_new[candidates].any():
            odds = is_open * is_new
        # The first of these exponential clocks to ring is a draw in proportion to the odds.
        item = chosen[seat] = np.argmax(odds / rng.exponential(size=len(odds)))
        is_open[item] = 0
        gains += values[item]
    return chosen
