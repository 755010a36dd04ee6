"""Lock majorities, strongest first, unless they close a cycle; then read off the order.

The rough order settles whatever the majorities leave open.
Cycles are found as in Marchetti-Spaccamela, Nanni and Rohnert, "Maintaining a topological order under
edge insertions": most majorities agree with the order kept so far, and need no search at all.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hammerrank.engine.arrays import Bools, Floats, Ints, flat_indices
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.compiled import compiled_when_hot
from hammerrank.engine.counts import CountStack, DrawIndex, PairCounts
from hammerrank.engine.methods.chances import Chances

PAIRS_PER_CALL = 1 << 15  # between calls, a long lock can change over to compiled code
CELLS_PER_WORD = 8

Items = NDArray[np.integer[Any]]


class Majorities(NamedTuple):
    counts: PairCounts
    is_majority: Bools
    """Whether each pair that the counts hold is one."""
    cells: Ints
    """Where the majorities are in the flattened `is_majority`."""
    levels: Ints
    """For each majority, draw after draw. The lower, the stronger. A level and two items fit 64 bits."""

    @classmethod
    def of(cls, counts: PairCounts, chances: Chances) -> Self:
        cells = np.flatnonzero(chances.favoured)
        values = chances.values.take(cells)
        scale = 2.0 ** (63 - 2 * len(counts).bit_length())
        levels = ((1 - values) * scale).astype(np.int64)
        # Numbering the chances is slow. Only the last bits of a chance are cut off, which no draw needs.
        if not isinstance(counts, CountStack) and _are_any_closer_than(1 / scale, values):
            levels = np.unique_inverse(-values).inverse_indices
        return cls(counts, chances.favoured, cells, levels)


def _are_any_closer_than(distance: float, values: Floats) -> bool:
    gaps = np.diff(np.sort(values))
    return bool(((gaps > 0) & (gaps < distance)).any())


def locked_order(majorities: Majorities, rough_order: Ints, draws: Iterable[DrawIndex]) -> Ints:
    """The items in order, best first. In a stack, any draw but `draws` is left in its rough order."""
    counts, is_majority, cells, levels = majorities
    bits = len(counts).bit_length()
    last = (1 << bits) - 1
    # Strongest first, then early winner, then late loser. One integer sorts ten times faster than three.
    position = rough_order.argsort().astype(np.min_scalar_type(last << bits))
    winner, _ = counts.on_both_sides(position << bits)
    _, loser = counts.on_both_sides(last - position)
    keys = levels << 2 * bits
    keys |= (winner | loser).take(cells)
    sizes = is_majority.sum(axis=(-2, -1), dtype=np.int32)
    starts = sizes.cumsum().reshape(sizes.shape) - sizes
    ends = np.array(starts)
    for draw in draws:
        ends[draw] += sizes[draw]
        keys[starts[draw] : ends[draw]].sort()
    order = _lock_all(keys, np.ravel(starts), np.ravel(ends), len(counts))
    return rough_order.take(flat_indices(order)).reshape(rough_order.shape)


def _lock_all(keys: Ints, starts: Ints, ends: Ints, size: int) -> Ints:
    """An order for each draw, whose sorted keys lie between its start and its end."""
    bits = size.bit_length()
    last = (1 << bits) - 1
    locked = np.zeros((len(starts), size, size + -size % CELLS_PER_WORD), np.bool_)
    order = np.tile(np.arange(size, dtype=np.uint32), (len(starts), 1))  # unsigned indices need no check
    position = order.copy()
    for done in range(0, len(keys), PAIRS_PER_CALL):
        checkpoint()
        chunk = keys[done : done + PAIRS_PER_CALL]
        winners, losers = (chunk >> bits).astype(np.uint32) & last, ~chunk.astype(np.uint32) & last
        _lock(winners, losers, starts - done, ends - done, locked, order, position)
    each_draw = np.arange(len(order))[:, None]
    if locked[each_draw, order[:, :-1], order[:, 1:]].all():  # no other order keeps every locked pair
        return order.astype(np.int64)
    return topological_orders(locked)


@compiled_when_hot
def _lock(
    winners: Items, losers: Items, starts: Ints, ends: Ints, locks: Bools, orders: Items, positions: Items
) -> None:
    """Locks each pair that closes no cycle. A draw's order and its inverse, the positions, stay in step.

    What a search finds under an item is locked under it too, which changes no order and spares searches.
    """
    sinking = np.empty_like(orders[0])
    for draw in range(len(locks)):
        locked, order, position = locks[draw], orders[draw], positions[draw]
        words = locked.view(np.uint64)
        for pair in range(max(starts[draw], 0), min(ends[draw], len(winners))):
            winner, loser = winners[pair], losers[pair]
            start, end = position[loser], position[winner]
            if end < start:
                locked[winner, loser] = True
                continue
            if locked[loser, winner]:
                continue
            # Only the items between the two can lie on a chain from the loser to the winner.
            under_loser = words[loser]
            for item in order[start:end]:
                if locked[loser, item]:
                    np.bitwise_or(under_loser, words[item], under_loser)
                    if locked[loser, winner]:
                        break
            else:
                locked[winner, loser] = True
                sunk = 0
                for place in range(start, end + 1):
                    item = order[place]
                    if item == loser or locked[loser, item]:
                        sinking[sunk] = item
                        sunk += 1
                    else:
                        order[place - sunk], position[item] = item, place - sunk
                for place, item in enumerate(sinking[:sunk], end + 1 - sunk):
                    order[place], position[item] = item, place


@compiled_when_hot
def topological_orders(is_over: Bools) -> Ints:
    """For each matrix, an order in which the next item is the earliest that no remaining item is over."""
    draws, size, width = is_over.shape
    orders = np.empty((draws, size), np.int64)
    for draw in range(draws):
        blockers = np.zeros(width, np.int32)
        blockers[size:] = size  # the padding is never free
        for row in is_over[draw]:
            np.add(blockers, row, blockers)
        for position in range(size):
            item = orders[draw, position] = blockers.argmin()
            np.subtract(blockers, is_over[draw, item], blockers)
            blockers[item] = size
    return orders
