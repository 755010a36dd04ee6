"""Names for the array types that the engine passes around, and small operations on them."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
SmallInts = NDArray[np.signedinteger[Any]]
"""Integers of any width, to save memory."""
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Scalar = TypeVar("Scalar", bound=np.generic)

MOST_FLAGS_PER_KEY = 64  # beyond this, sorting keys is quicker than marking them off


def starts_of(lengths: Ints) -> Ints:
    """Where each run begins when runs of these lengths are laid end to end."""
    ends: Ints = lengths.cumsum()
    return ends - lengths


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for every run, laid end to end."""
    shifts = (starts - starts_of(lengths)).repeat(lengths)
    return np.arange(len(shifts)) + shifts


def are_distinct(keys: Ints, limit: int) -> bool:
    """Whether no key occurs twice. The keys are below `limit`, and nearly in order."""
    if limit > MOST_FLAGS_PER_KEY * len(keys):
        return bool(np.diff(np.sort(keys, kind="stable")).all())
    is_present = np.zeros(limit, np.bool_)
    is_present[keys] = True
    return bool(np.count_nonzero(is_present) == len(keys))


def submatrix(matrix: NDArray[Scalar], ids: Ints) -> NDArray[Scalar]:
    """These rows and columns, in this order. Several times faster than `np.ix_`."""
    return matrix.take(ids, axis=0).take(ids, axis=1)


def flat_indices(indices: Ints) -> Ints:
    """Turns indices within each row into those that `take` and `put` need for an array of this shape."""
    if indices.ndim == 1:
        return indices
    return indices + np.arange(0, indices.size, indices.shape[-1])[:, None]


def fill_diagonals(matrices: Ints | Floats, values: Floats | int) -> None:
    """Sets the diagonal of a matrix, or of each matrix in a stack."""
    np.einsum("...ii->...i", matrices)[...] = values


def new_ids_for(ids: Ints, size: int) -> Ints:
    """For each id below `size`, its position in `ids`; -1 if it is not among them."""
    new_ids = np.full(size, -1)
    new_ids[ids] = np.arange(len(ids))
    return new_ids


def widened(values: SmallInts, largest: int | np.int64) -> SmallInts:
    """The same values in a type that also holds `largest`."""
    needed = np.min_scalar_type(-abs(int(largest)) - 1)
    return values.astype(np.promote_types(values.dtype, needed), copy=False)


def sum_by_key(keys: Ints, columns: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, each with the sum of its columns. Those that sum to zeros are dropped."""
    # A stable sort is quick for keys in sorted runs, as they often are, and for any that fit two bytes.
    are_small = keys.max(initial=0) <= np.iinfo(np.uint16).max
    order = (keys.astype(np.uint16) if are_small else keys).argsort(kind="stable")
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    sums = np.add.reduceat(columns.take(order, axis=1), starts, axis=1)
    held = sums.any(axis=0)
    return keys[starts[held]], sums.compress(held, axis=1)
