"""`ukkonen`: k-means under cosine distance on the votes' vectors.

From A. Raskin, "Comparison of partial orders clustering techniques", section 3.1.
"""

import numpy as np

from hammerrank.engine.arrays import Floats
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.groups.model import Model, without_offsets
from hammerrank.engine.groups.profile import Profile, Random
from hammerrank.engine.groups.race import race, scouting_sample
from hammerrank.engine.groups.vectors import Vectors, unit_columns

STARTS = 12
STEPS_PER_STAGE = 5
MAX_STEPS = 100
SETTLED_WITHIN = 1e-5


def ukkonen(sample: Profile, k: int, random: Random) -> Model:
    scouts = Vectors(scouting_sample(sample, random))
    starts = [spread_centres(scouts, k, random) for _ in range(STARTS)]
    centres = race(starts, lambda centres: improve_centres(scouts, centres, STEPS_PER_STAGE))
    return nearest_centre(improve_centres(Vectors(sample), centres, MAX_STEPS)[1])


def nearest_centre(centres: Floats) -> Model:
    return without_offsets(lambda votes: Vectors(votes).along(centres), centres.shape[1])


def spread_centres(vectors: Vectors, k: int, random: Random) -> Floats:
    """A column for each of `k` votes, each likely to be far from those before it, as in k-means++."""
    centres = []
    distances = np.ones(len(vectors))
    for _ in range(k):
        odds = np.cumsum(vectors.shares * distances**2)
        chosen = np.zeros((len(vectors), 1))
        chosen[np.searchsorted(odds, random.random() * odds[-1])] = 1
        centres.append(vectors.combined(chosen))
        distances = np.minimum(distances, 1 - vectors.along(centres[-1])[:, 0])
    return np.hstack(centres)


def improve_centres(vectors: Vectors, centres: Floats, steps: int) -> tuple[float, Floats]:
    """Lloyd's steps. Gives the mean cosine between a vote and its centre, and the centres."""
    closeness = 0.0
    for _ in range(steps):
        checkpoint()
        sums = vectors.group_sums(vectors.along(centres).argmax(axis=1), centres.shape[1])
        centres = unit_columns(sums)
        before, closeness = closeness, float((sums * centres).sum())
        if closeness - before < SETTLED_WITHIN:
            break
    return closeness, centres
