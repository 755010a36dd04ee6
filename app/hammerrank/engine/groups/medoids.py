"""K-medoids under any distance: swap medoids within a sample, then give every vote its nearest.

PAM and CLARA, from L. Kaufman and P. Rousseeuw, "Clustering by means of medoids" (1987).
"""

import math
from collections.abc import Callable

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.groups.model import Model, without_offsets
from hammerrank.engine.groups.profile import Profile, Random

Distances = Callable[[Profile, Profile], Floats]
"""A row for each vote of the first profile, a column for each of the second."""

MAX_CANDIDATES = 1_000
MAX_COMPARED_ENTRIES = 20_000_000
STARTS = 4
MAX_ROUNDS = 10


def k_medoids(distances: Distances, sample: Profile, k: int, random: Random) -> Model:
    sample = sample.single_votes
    affordable = math.sqrt(MAX_COMPARED_ENTRIES / sample.mean_length)
    all_fit = len(sample) <= MAX_CANDIDATES and len(sample) * len(sample.votes.items) <= MAX_COMPARED_ENTRIES
    candidates = sample if all_fit else sample.draw(min(int(affordable), MAX_CANDIDATES), random)
    costs = (distances(candidates, candidates) * candidates.votes.weights).astype(np.float32)
    starts = [random.permutation(len(candidates))[:k] for _ in range(STARTS)]
    _, medoids = min((_swap(costs, start) for start in starts), key=lambda entry: entry[0])
    chosen = candidates.take(medoids)
    return without_offsets(lambda votes: -distances(chosen, votes).T, len(medoids))


def _swap(costs: np.typing.NDArray[np.float32], medoids: Ints) -> tuple[float, Ints]:
    """Replace each medoid in turn by the best vote for its seat, until that gains nothing."""
    cost = math.inf
    for _ in range(MAX_ROUNDS):
        before = cost
        for seat in range(len(medoids)):
            checkpoint()
            without = costs[np.delete(medoids, seat)].min(axis=0, initial=np.inf)
            totals = np.minimum(costs, without).sum(axis=1)
            medoids[seat], cost = totals.argmin(), float(totals.min())
        if cost >= before:
            break
    return cost, medoids
