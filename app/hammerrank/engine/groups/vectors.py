"""Votes as sparse unit vectors, from A. Ukkonen, "Clustering Algorithms for Chains" (JMLR 12, 2011)."""

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.groups.profile import Profile


class Vectors:
    """A vote's vector holds each item's position less the middle one, so it adds up to zero.

    Under `unranked: last` the left-out items all hold one value. That value is taken from the whole
    row, which keeps it sparse and changes no product with another vector that adds up to zero.
    """

    def __init__(self, profile: Profile) -> None:
        from scipy.sparse import csr_array

        votes = profile.votes
        shift = votes.lengths / 2 * (profile.left_out > 0)
        norms = np.sqrt(np.add.reduceat(profile.positions**2, votes.starts) + profile.left_out * shift**2)
        values = (profile.positions - shift[votes.owners]) / norms[votes.owners]
        bounds = np.append(votes.starts, len(values))
        self._rows = csr_array((values, votes.items, bounds), shape=(len(votes), profile.size))
        if profile.spans is not None:  # a voter's vector is the sum of their votes', at unit length
            spans = np.append(0, profile.spans.cumsum())
            sums = csr_array((np.ones(len(votes)), np.arange(len(votes)), spans)) @ self._rows
            squares = sums.power(2).sum(axis=1) - sums.sum(axis=1) ** 2 / profile.size
            self._rows = csr_array(sums * (np.maximum(squares, 1e-6) ** -0.5)[:, None])
        self._columns = self._rows.T
        self.shares: Floats = profile.weights / profile.weight

    def __len__(self) -> int:
        return len(self.shares)

    def along(self, directions: Floats) -> Floats:
        """Each vote's product with each column of `directions`, which must add up to zero."""
        return np.asarray(self._rows @ directions)

    def combined(self, amounts: Floats) -> Floats:
        """For each column of `amounts`, the sum of that much of each vote's vector."""
        sums = np.asarray(self._columns @ amounts)
        centred: Floats = sums - sums.sum(axis=0) / len(sums)
        return centred

    def group_sums(self, labels: Ints, k: int) -> Floats:
        """A column for each group: its votes' vectors, added up by their share of the weight."""
        amounts = np.zeros((len(self), k))
        amounts[np.arange(len(self)), labels] = self.shares
        return self.combined(amounts)


def unit_columns(columns: Floats) -> Floats:
    scaled: Floats = columns / np.maximum(np.sqrt((columns**2).sum(axis=0)), 1e-300)
    return scaled
