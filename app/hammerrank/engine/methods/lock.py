"""Lock majorities, strongest first, unless they close a cycle; then read off the order.

Items are numbered by their place in the rough order, which settles whatever the majorities leave open.
Cycles are found as in Marchetti-Spaccamela, Nanni and Rohnert, "Maintaining a topological order under
edge insertions": most majorities agree with the order kept so far, and need no search at all.
"""

import numpy as np

from hammerrank.engine.arrays import Bools, Floats, Ints
from hammerrank.engine.compiled import compiled_when_hot

PAIRS_PER_CALL = 1 << 15  # between calls, a long lock can change over to compiled code


def locked_order(chances: Floats) -> Ints:
    size = len(chances)
    # With the columns reversed, flat order is the order for equal strengths: early winner, late loser.
    cells = _strongest_first(chances[:, ::-1].ravel())
    locked = np.zeros((size, size), np.bool_)
    order, position = np.arange(size), np.arange(size)
    for start in range(0, len(cells), PAIRS_PER_CALL):
        chunk = cells[start : start + PAIRS_PER_CALL]
        winners = chunk // size
        _lock(winners, (winners + 1) * size - 1 - chunk, locked, order, position)
    return _earliest_free_first(locked, locked.sum(axis=0))


def _strongest_first(chances: Floats) -> Ints:
    """The positions of the majorities, strongest first, equal ones in their present order."""
    cells = np.flatnonzero(chances > 0.5)
    # A stable sort is slow unless its input is nearly sorted. Plain integers sort ten times faster,
    # so first sort the leading bits of each strength with its position in place of the trailing ones.
    position_bits = (1 << len(chances).bit_length()) - 1
    keys = ~chances[cells].view(np.int64) & ~position_bits | cells
    keys.sort()
    cells = keys & position_bits
    return cells[np.argsort(-chances[cells], kind="stable")]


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
