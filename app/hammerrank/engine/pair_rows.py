"""Counts as the rows that are stored: `a, b, wins, losses, ties`, one for each pair with `a < b`.

A row with `a == b` holds that item's appearances in `wins`.
"""

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.counts import Counts, PairCounts
from hammerrank.engine.sparse_counts import SparseCounts, count_votes, pair_keys, pairs_of, sum_by_key
from hammerrank.engine.votes import Votes

MOST_IDS_IN_MATRICES = 2_000
CHECKSUM_MODULUS = 1 << 62
_MULTIPLIERS = np.array([0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 0x369DEA0F31A53F85])


def rows_of(counts: PairCounts) -> Ints:
    """The rows that hold anything but zeros, in order."""
    if isinstance(counts, SparseCounts):
        (named,) = counts.appearances.nonzero()
        own = np.outer([1, 0, 0], counts.appearances[named])
        keys = np.append(counts.keys, pair_keys(named, named))
        return _as_rows(*sum_by_key(keys, np.hstack([counts.columns, own])))
    held = counts.wins | counts.wins.T | counts.ties
    held.flat[:: len(counts) + 1] = counts.appearances
    a, b = held.nonzero()
    upper = a <= b
    return rows_at(counts, a[upper], b[upper])


def rows_at(counts: PairCounts, a: Ints, b: Ints) -> Ints:
    wins = np.where(a == b, counts.appearances[a], counts.wins[a, b])
    return np.array([a, b, wins, counts.wins[b, a], counts.ties[a, b]]).T


def rows_for(votes: Votes) -> Ints:
    """The changes that these votes make, at a cost that does not depend on the items they leave out."""
    is_named = np.bincount(votes.items) > 0
    (named,) = is_named.nonzero()
    compact = Votes((is_named.cumsum() - 1)[votes.items], votes.places, votes.lengths, votes.weights)
    rows = rows_of(count_votes(compact, len(named)))
    rows[:, :2] = named[rows[:, :2]]
    return rows


class RowCounter:
    """Adds up the rows of many batches of votes on item ids below `size`, which may be very many."""

    def __init__(self, size: int) -> None:
        self.total = 0
        self._matrices = Counts.empty(size) if size <= MOST_IDS_IN_MATRICES else None
        self._parts = [np.zeros((0, 5), np.int64)]

    def add(self, votes: Votes) -> None:
        self.total += int(votes.weights.sum())
        if self._matrices is not None:
            self._matrices.add(votes)
            return
        self._parts.append(rows_for(votes))
        if sum(map(len, self._parts[1:])) > len(self._parts[0]):
            self._parts = [self.rows()]

    def rows(self) -> Ints:
        if self._matrices is not None:
            return rows_of(self._matrices)
        rows = np.concatenate(self._parts)
        return _as_rows(*sum_by_key(pair_keys(rows[:, 0], rows[:, 1]), rows[:, 2:].T))


def _as_rows(keys: Ints, columns: Ints) -> Ints:
    return np.vstack([*pairs_of(keys), columns]).T


def overwrite(counts: Counts, rows: Ints) -> None:
    own = rows[:, 0] == rows[:, 1]
    counts.appearances[rows[own, 0]] = rows[own, 2]
    a, b, wins, losses, ties = rows[~own].T
    counts.wins[a, b], counts.wins[b, a] = wins, losses
    counts.ties[a, b] = counts.ties[b, a] = ties


def checksum(rows: Ints) -> int:
    """Linear in the counts, so the checksum of a change can be added to that of the whole."""
    mixed = (rows[:, :1] << 32 | rows[:, 1:2] + 1) * _MULTIPLIERS
    mixed = (mixed ^ mixed >> 29) * _MULTIPLIERS | 1
    return int((mixed * rows[:, 2:]).sum()) % CHECKSUM_MODULUS


def summed(parts: list[Ints]) -> Ints:
    """One row for each pair, without those that come to zero."""
    rows = np.concatenate([np.zeros((0, 5), np.int64), *parts])
    keys = rows[:, 0] << 32 | rows[:, 1]
    order = keys.argsort(kind="stable")  # quick, as each part is sorted already
    rows, starts = rows[order], np.flatnonzero(np.diff(keys[order], prepend=-1))
    total: Ints = rows[starts]
    total[:, 2:] = np.add.reduceat(rows[:, 2:], starts)
    return total.compress(total[:, 2:].any(axis=1), axis=0)


def negated(rows: Ints) -> Ints:
    return np.hstack([rows[:, :2], -rows[:, 2:]])
