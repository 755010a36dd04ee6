"""What every grouping method returns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.groups.profile import Profile


class Model(NamedTuple):
    """A voter belongs to the group whose offset, with the scores of all their votes, is highest."""

    scores: Callable[[Profile], Floats]
    """By vote and group, for a profile of single votes."""
    offsets: Floats

    def labels(self, profile: Profile) -> Ints:
        labels: Ints = (profile.by_row(self.scores(profile.single_votes)) + self.offsets).argmax(axis=1)
        return labels

    def only(self, groups: Ints) -> "Model":
        """These groups, renumbered in this order."""
        return Model(lambda profile: self.scores(profile)[:, groups], self.offsets[groups])


def without_offsets(scores: Callable[[Profile], Floats], k: int) -> Model:
    return Model(scores, np.zeros(k))
