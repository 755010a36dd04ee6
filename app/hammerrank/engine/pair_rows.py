"""Counts as the rows that are stored: `a, b, wins, losses, ties`, one for each pair with `a < b`.

A row with `a == b` holds that item's appearances in `wins`.
"""

from collections.abc import Sequence

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.counts import PairCounts
from hammerrank.engine.sparse_counts import SparseCounts, count_votes, pair_keys, pairs_of, sum_by_key
from hammerrank.engine.votes import Votes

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
    a, b = a[upper], b[upper]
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


def _as_rows(keys: Ints, columns: Ints) -> Ints:
    return np.vstack([*pairs_of(keys), columns]).T


def overwritten(
    counts: SparseCounts | None, rows: Ints, size: int, total: int, unit: int = 1
) -> tuple[SparseCounts, int]:
    """New counts, of `size` items, with these rows in place of the old; and the change in their checksum."""
    is_own = rows[:, 0] == rows[:, 1]
    own, pairs = rows[is_own], rows[~is_own]
    keys = pair_keys(pairs[:, 0], pairs[:, 1])
    order = keys.argsort(kind="stable")
    keys, columns = keys[order], pairs[:, 2:].T.take(order, axis=1)
    appearances, change = np.zeros(size, np.int64), checksum(rows)
    if counts is not None:
        appearances[: len(counts)] = counts.appearances
        earlier = np.vstack([_as_rows(keys, counts.columns_at(keys)), own * [1, 1, 0, 0, 0]])
        earlier[len(keys) :, 2] = appearances[own[:, 0]]
        change -= checksum(earlier)
        keys, columns = _merged(counts.keys, counts.columns, keys, columns)
    appearances[own[:, 0]] = own[:, 2]
    return SparseCounts.from_columns(keys, columns, appearances, total, unit), change


def _merged(keys: Ints, columns: Ints, new_keys: Ints, new_columns: Ints) -> tuple[Ints, Ints]:
    at = keys.searchsorted(new_keys)
    is_new = at == keys.searchsorted(new_keys, side="right")
    columns[:, at[~is_new]] = new_columns[:, ~is_new]
    if not is_new.any():
        return keys, columns
    at = at[is_new]
    return np.insert(keys, at, new_keys[is_new]), np.insert(columns, at, new_columns[:, is_new], axis=1)


def checksum(rows: Ints) -> int:
    """Linear in the counts, so the checksum of a change can be added to that of the whole."""
    mixed = (rows[:, :1] << 32 | rows[:, 1:2] + 1) * _MULTIPLIERS
    mixed = (mixed ^ mixed >> 29) * _MULTIPLIERS | 1
    return int((mixed * rows[:, 2:]).sum()) % CHECKSUM_MODULUS


def summed(parts: Sequence[Ints]) -> Ints:
    """One row for each pair, without those that come to zero."""
    rows = np.concatenate([np.zeros((0, 5), np.int64), *parts])
    return _as_rows(*sum_by_key(pair_keys(rows[:, 0], rows[:, 1]), rows[:, 2:].T))


def compacted(parts: Sequence[Ints]) -> list[Ints]:
    """The parts, or their sum once they outgrow the first. So memory follows the pairs, not the votes."""
    return [summed(parts)] if parts and sum(map(len, parts)) > 4 * len(parts[0]) else list(parts)


def negated(rows: Ints) -> Ints:
    return np.hstack([rows[:, :2], -rows[:, 2:]])
