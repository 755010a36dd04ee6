"""Counts of only the pairs that have met, so that a long list of seldom compared items costs little."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hammerrank.engine.arrays import Bools, Floats, Ints, Scalar, new_ids_for
from hammerrank.engine.counts import Counts, PairCounts
from hammerrank.engine.votes import Votes

ALWAYS_DENSE = 200
"""Up to this many items, matrices are the faster however few pairs have met."""
CELLS_PER_SPARSE_PAIR = 16


@dataclass(eq=False, kw_only=True)
class SparseCounts(PairCounts):
    """A value for each pair has two rows: the lower id against the higher, and the reverse."""

    keys: Ints
    """`pair_keys` of the pairs, in rising order."""

    @classmethod
    def from_columns(cls, keys: Ints, columns: Ints, appearances: Ints, total: int, unit: int = 1) -> Self:
        """`columns` holds the lower id's wins, its losses and the ties, each as a row."""
        ties = np.broadcast_to(columns[2], (2, len(keys)))
        return cls(columns[:2], ties, appearances, total, unit, keys=keys)

    @classmethod
    def of(cls, votes: Votes, size: int) -> Self:
        keys, columns = [np.zeros(0, np.int64)], [np.zeros((3, 0), np.int64)]
        for vote, first, second, tied in votes.pairs():
            keys.append(pair_keys(first, second))
            outcome = np.where(tied, 2, first > second)
            columns.append((outcome == np.arange(3)[:, None]) * votes.weights[vote])
        appearances = np.zeros(size, np.int64)
        np.add.at(appearances, votes.items, votes.weights[votes.owners])
        summed = sum_by_key(np.concatenate(keys), np.hstack(columns))
        return cls.from_columns(*summed, appearances, int(votes.weights.sum()), votes.unit)

    @property
    def columns(self) -> Ints:
        return np.vstack([self.wins, self.ties[0]])

    def plus(self, other: "SparseCounts") -> "SparseCounts":
        """Both must have the same items and unit."""
        summed = sum_by_key(np.append(self.keys, other.keys), np.hstack([self.columns, other.columns]))
        return self.from_columns(
            *summed, self.appearances + other.appearances, self.total + other.total, self.unit
        )

    def columns_at(self, keys: Ints) -> Ints:
        """Zeros for a pair that has not met."""
        if not len(self.keys):
            return np.zeros((3, len(keys)), np.int64)
        at = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        found: Ints = np.vstack([self.wins[:, at], self.ties[0, at]]) * (self.keys[at] == keys)
        return found

    @cached_property
    def sides(self) -> tuple[Ints, Ints]:
        both = np.stack(pairs_of(self.keys))
        return both, both[::-1]

    def mirrored(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        return values[::-1]

    def pairs_where(self, chosen: Bools) -> tuple[Ints, Ints]:
        return self.sides[0][chosen], self.sides[1][chosen]

    def sums(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        sums = np.zeros(len(self), values.dtype)
        np.add.at(sums, self.sides[0].ravel(), values.ravel())
        return sums

    def product(self, values: Floats, by_item: Floats) -> Floats:
        return self.sums(values * by_item[self.sides[1]])

    def as_matrix(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        matrix = np.zeros((len(self), len(self)), values.dtype)
        matrix[self.sides] = values
        return matrix

    def select(self, ids: Ints) -> Counts:
        if len(ids) ** 2 > len(self.keys) // CELLS_PER_SPARSE_PAIR:
            return self._as_dense(ids, *self._among(ids))
        a, b = np.nonzero(ids[:, None] < ids)
        return self._as_dense(ids, a, b, *self.columns_at(pair_keys(ids[a], ids[b])))

    def subset(self, ids: Ints) -> PairCounts:
        a, b, wins, losses, ties = among = self._among(ids)
        if not _is_sparse(len(ids), np.count_nonzero(wins) + np.count_nonzero(losses)):
            return self._as_dense(ids, *among)
        columns = np.where(a < b, [wins, losses, ties], [losses, wins, ties])
        summed = sum_by_key(pair_keys(a, b), columns)
        return self.from_columns(*summed, self.appearances[ids], self.total, self.unit)

    def under(self, unranked: str) -> PairCounts:
        # Under `last` a vote compares its items with all the others, so every pair has met.
        return self if unranked == "ignore" else self.select(np.arange(len(self))).under(unranked)

    def _among(self, ids: Ints) -> tuple[Ints, ...]:
        """The two items, renumbered, and the wins, losses and ties of each pair within `ids`."""
        new_ids = new_ids_for(ids, len(self))
        a, b = (new_ids[side] for side in pairs_of(self.keys))
        kept = (a >= 0) & (b >= 0)
        columns = (a, b, self.wins[0], self.wins[1], self.ties[0])
        return columns if kept.all() else tuple(column[kept] for column in columns)

    def _as_dense(self, ids: Ints, *pairs: Ints) -> Counts:
        a, b, wins, losses, ties = pairs
        empty = Counts.empty(len(ids))
        counts = replace(empty, appearances=self.appearances[ids], total=self.total, unit=self.unit)
        counts.wins[a, b], counts.wins[b, a] = wins, losses
        tied = np.flatnonzero(ties)
        counts.ties[a[tied], b[tied]] = counts.ties[b[tied], a[tied]] = ties[tied]
        return counts


def pair_keys(a: Ints, b: Ints) -> Ints:
    """One number for each pair, whichever item is named first."""
    keys: Ints = np.minimum(a, b) << 32 | np.maximum(a, b)
    return keys


def pairs_of(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> 32, keys & 0xFFFF_FFFF


def sum_by_key(keys: Ints, columns: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, each with the sum of its columns. Those that sum to zeros are dropped."""
    order = keys.argsort(kind="stable")  # quick where they come in sorted runs, as they often do
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    sums = np.add.reduceat(columns.take(order, axis=1), starts, axis=1)
    held = sums.any(axis=0)
    return keys[starts[held]], sums.compress(held, axis=1)


def count_votes(votes: Votes, size: int) -> PairCounts:
    """In whichever form is the cheaper."""
    pairs = int(votes.pair_counts.sum())
    return SparseCounts.of(votes, size) if _is_sparse(size, pairs) else Counts.of(votes, size)


def counts_among(counts: PairCounts, ids: Ints) -> PairCounts:
    """Only these items, renumbered in this order, in whichever form is the cheaper.

    The form follows from their counts alone, since the last bits of a score can depend on it.
    """
    if len(ids) <= ALWAYS_DENSE:
        return counts.select(ids)
    if isinstance(counts, SparseCounts):
        return counts.subset(ids)
    dense = counts.select(ids)
    if not _is_sparse(len(ids), np.count_nonzero(dense.wins != 0)):  # several times faster on booleans
        return dense
    met = np.concatenate([pair_keys(*dense.pairs_where(values != 0)) for values in (dense.wins, dense.ties)])
    keys = np.unique(met)
    a, b = pairs_of(keys)
    columns = np.stack([dense.wins[a, b], dense.wins[b, a], dense.ties[a, b]])
    return SparseCounts.from_columns(keys, columns, dense.appearances, dense.total, dense.unit)


def _is_sparse(size: int, pairs: int | np.intp) -> bool:
    return bool(size > ALWAYS_DENSE and CELLS_PER_SPARSE_PAIR * pairs < size**2)
