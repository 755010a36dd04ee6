"""Beat paths: the strongest chains of majorities.

Markus Schulze, "A new monotonic, clone-independent, reversal symmetric, and Condorcet-consistent
single-winner election method", 2011.
"""

import numpy as np

from hammerrank.engine.arrays import Bools, Ints
from hammerrank.engine.compiled import compiled
from hammerrank.engine.counts import PairCounts
from hammerrank.engine.methods.chances import Smoothing
from hammerrank.engine.ordering import Ordering

BITS = 62  # to a word, which keeps clear of the sign
MODULUS = 67  # each power of two in a word leaves another remainder
BIT_BY_REMAINDER = np.zeros(MODULUS, np.int64)
BIT_BY_REMAINDER[(1 << np.arange(BITS)) % MODULUS] = np.arange(BITS)


def winning_votes(counts: PairCounts) -> Ints:
    """Each majority's strength: more votes make it stronger, and with as many, fewer against it."""
    wins = counts.wins
    if wins.max(initial=0) >= 1 << BITS // 2:  # too large to share a word, and only their order matters
        wins = np.unique_inverse(wins).inverse_indices
    losses = counts.mirrored(wins)
    strengths = wins << BITS // 2
    strengths -= losses
    return np.where(wins > losses, strengths, 0)


def schulze(counts: PairCounts, smoothing: Smoothing) -> Ordering:
    return _by_paths(counts, winning_votes(counts))


def schulze_margins(counts: PairCounts, smoothing: Smoothing) -> Ordering:
    return _by_paths(counts, counts.margins())


def _by_paths(counts: PairCounts, links: Ints) -> Ordering:
    paths = strongest_paths(counts, links)
    defeats = paths > paths.swapaxes(-1, -2)
    layers = np.zeros(counts.appearances.shape, np.int64)
    least_defeated_first = defeats.sum(axis=-2, dtype=np.int32).argsort()
    for draw in counts.draw_indices():
        _fill_layers(layers[draw], defeats[draw], least_defeated_first[draw])
    return Ordering.from_levels(layers)


def strongest_paths(counts: PairCounts, links: Ints) -> Ints:
    """The weakest link in the strongest chain of majorities from `a` to `b`; 0 if there is no chain."""
    paths = np.zeros((*counts.appearances.shape, len(counts)), np.int64)
    is_majority = links > 0
    for draw in counts.draw_indices():
        strengths = links[draw].compress(is_majority[draw].ravel())
        winners, losers = counts.pairs_where(is_majority[draw])
        _connect(paths[draw], winners, losers, strengths, (-strengths).argsort())
    return paths


@compiled
def _fill_layers(layers: Ints, defeats: Bools, least_defeated_first: Ints) -> None:
    """Puts each item one layer below the lowest that defeats it.

    Defeats are transitive, so an item has fewer of them than any that it defeats.
    """
    for winner in least_defeated_first:
        below = layers[winner] + 1
        for item in range(len(layers)):
            layers[item] = max(layers[item], below if defeats[winner, item] else 0)


@compiled
def _connect(paths: Ints, winners: Ints, losers: Ints, strengths: Ints, strongest_first: Ints) -> None:
    """Add majorities, strongest first: the one that first connects two items is their path's strength.

    `over[a]` and `under[a]` are bit sets of the items that reach `a` and that `a` reaches. Only rows that
    gain a bit are visited, so this does a sixtieth of the work of Floyd and Warshall's loop at the worst.
    """
    size = len(paths)
    words = size // BITS + 1
    over, under = np.zeros((size, words), np.int64), np.zeros((size, words), np.int64)
    for item in range(size):
        over[item, item // BITS] = under[item, item // BITS] = 1 << item % BITS
    for pair in strongest_first:
        winner, loser = winners[pair], losers[pair]
        if under[winner, loser // BITS] >> loser % BITS & 1:
            continue
        for start_word in range(words):
            starts = over[winner, start_word] & ~over[loser, start_word]
            while starts:
                start_bit = starts & -starts
                starts ^= start_bit
                start = start_word * BITS + BIT_BY_REMAINDER[start_bit % MODULUS]
                for end_word in range(words):
                    ends = under[loser, end_word] & ~under[start, end_word]
                    under[start, end_word] |= ends
                    while ends:
                        end = end_word * BITS + BIT_BY_REMAINDER[(ends & -ends) % MODULUS]
                        ends &= ends - 1
                        over[end, start_word] |= start_bit
                        paths[start, end] = strengths[pair]
