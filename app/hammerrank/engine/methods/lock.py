"""Lock majorities, strongest first, unless they close a cycle; then read off the order.

The rough order settles whatever the majorities leave open.
Cycles are found as in Marchetti-Spaccamela, Nanni and Rohnert, "Maintaining a topological order under
edge insertions": most majorities agree with the order kept so far, and need no search at all.
"""

from typing import NamedTuple, Self

import numpy as np

from hammerrank.engine.arrays import Bools, Floats, Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.compiled import compiled_when_hot

PAIRS_PER_CALL = 1 << 15  # between calls, a long lock can change over to compiled code


class Majorities(NamedTuple):
    winners: Ints
    losers: Ints
    levels: Ints
    """The lower, the stronger. They leave room in 64 bits for two items."""

    @classmethod
    def of(cls, winners: Ints, losers: Ints, chances: Floats, size: int) -> Self:
        levels = ((1 - chances) * 2.0 ** (63 - 2 * size.bit_length())).astype(np.int64)
        # Numbering the chances is slow, and needed only if two differ in nothing but the bits cut off.
        gaps = np.diff(np.sort(chances))
        if np.count_nonzero((gaps > 0) & (gaps < 2.0 ** (2 * size.bit_length() - 63))):
            levels = np.unique_inverse(-chances).inverse_indices
        return cls(winners, losers, levels)


def locked_order(majorities: Majorities, rough_order: Ints) -> Ints:
    size, place = len(rough_order), np.argsort(rough_order)
    bits, last = size.bit_length(), (1 << size.bit_length()) - 1
    # Strongest first, then early winner, then late loser. One integer sorts ten times faster than three.
    keys = (majorities.levels << bits | place[majorities.winners]) << bits | last - place[majorities.losers]
    keys.sort()
    locked = np.zeros((size, size), np.bool_)
    order, position = np.arange(size), np.arange(size)
    for start in range(0, len(keys), PAIRS_PER_CALL):
        checkpoint()
        chunk = keys[start : start + PAIRS_PER_CALL]
        _lock(chunk >> bits & last, last - (chunk & last), locked, order, position)
    return rough_order[topological_order(locked)]


def topological_order(is_over: Bools) -> Ints:
    """The next item is always the earliest that no remaining item is over."""
    return _earliest_free_first(is_over, is_over.sum(axis=0))


@compiled_when_hot
def _lock(winners: Ints, losers: Ints, locked: Bools, order: Ints, position: Ints) -> None:
    """`order`, and its inverse `position`, are kept in agreement with every locked pair."""
    under_loser = np.empty(len(order), np.bool_)
    for pair in range(len(winners)):
        winner, loser = winners[pair], losers[pair]
        start, end = position[loser], position[winner]
        if end < start:
            locked[winner, loser] = True
            continue
        # Only the items between the two can lie on a chain from the loser to the winner.
        under_loser.fill(False)
        under_loser[loser] = True
        between = order[start : end + 1]
        for item in between:
            if under_loser[item]:
                if locked[item, winner]:
                    break
                np.logical_or(under_loser, locked[item], under_loser)
        else:
            locked[winner, loser] = True
            rising = [item for item in between if not under_loser[item]]
            sinking = [item for item in between if under_loser[item]]
            for place, item in enumerate(rising + sinking, start):
                order[place], position[item] = item, place


@compiled_when_hot
def _earliest_free_first(locked: Bools, blockers: Ints) -> Ints:
    order = np.empty(len(blockers), np.int64)
    for position in range(len(order)):
        item = order[position] = blockers.argmin()
        blockers -= locked[item]
        blockers[item] = len(order)
    return order
