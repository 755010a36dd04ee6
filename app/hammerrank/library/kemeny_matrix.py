"""The library's Kemeny order for a matrix that did not come from votes."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.counts import Counts
from hammerrank.engine.methods.kemeny import fewest_disagreements
from hammerrank.engine.ranking import apply_method
from hammerrank.engine.rules import Rules
from hammerrank.errors import InvalidInput

MAX_CELL = 1e100


@dataclass(frozen=True)
class KemenyOrder:
    order: list[int]
    """Row indices, best first."""
    optimal: bool
    """Whether it is proven that no order has fewer disagreements."""
    disagreements: float
    """The sum of `matrix[i][j]` over the pairs that have `j` before `i`."""
    lower_bound: float
    """No order has fewer disagreements than this."""


def kemeny_order(matrix: ArrayLike) -> KemenyOrder:
    """The order that goes against the least weight. `matrix[i][j]` is the weight of `i` before `j`."""
    weights = _checked(matrix)
    counts = Counts.empty(len(weights))
    counts.wins = cast(Ints, weights)  # both steps read them as floats, so fractions do
    order, found = fewest_disagreements(counts, apply_method(counts, Rules()).order)
    return KemenyOrder(order.tolist(), found.optimal, found.disagreements, found.lower_bound)


def _checked(matrix: ArrayLike) -> Floats:
    try:
        weights = np.array(matrix, np.float64, order="C")
    except (TypeError, ValueError):
        raise InvalidInput("invalid_matrix", "The matrix must be equally long rows of numbers.") from None
    if weights.shape == (0,):
        return weights.reshape(0, 0)
    if weights.ndim != 2 or len(weights) != len(weights.T):
        raise InvalidInput("invalid_matrix", f"The matrix must be square, not of shape {weights.shape}.")
    np.fill_diagonal(weights, 0)
    if not ((weights >= 0) & (weights <= MAX_CELL)).all():
        raise InvalidInput("invalid_matrix", f"Every weight must be a number from 0 to {MAX_CELL:g}.")
    return weights
