"""A 64-bit hash of what each vote says."""

import numpy as np
from numpy.typing import NDArray

from hammerrank.engine.votes import Votes


def fingerprints(votes: Votes) -> NDArray[np.uint64]:
    """Equal for votes that say the same, however their ties are listed."""
    places = np.cumsum(votes.opens_place, dtype=np.int64)
    places -= places[votes.starts[votes.owners]]
    prints = np.zeros(len(votes), np.uint64)
    np.add.at(prints, votes.owners, scramble((places << 32 | votes.items).view(np.uint64)))
    return prints


def scramble(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The output function of the SplitMix64 generator."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        values ^= values >> np.uint64(shift)
        values *= np.uint64(factor)
    return values
