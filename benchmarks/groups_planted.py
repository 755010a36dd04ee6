"""Generated votes from planted groups, and the index that says how well the groups were found again."""

from dataclasses import dataclass

import numpy as np

from hammerrank.engine.groups.grouping import find_groups
from hammerrank.engine.votes import Votes


@dataclass(frozen=True)
class Planted:
    votes: Votes
    groups: np.ndarray
    positions: np.ndarray
    """Each item's true position, a row for each group."""
    voters: np.ndarray | None = None

    def find(self, **settings):
        return find_groups(self.votes, np.arange(self.positions.shape[1]), voters=self.voters, **settings)

    def index(self, method):
        """The Adjusted Rand Index of a method that is told the number of groups."""
        return adjusted_rand_index(self.groups, self.find(method=method, k=len(self.positions)).labels)

    def index_of_true_orders(self):
        """The index when each vote goes to the true order that reverses the fewest of its pairs."""
        reversals = np.zeros((len(self.votes), len(self.positions)))
        for vote, first, second, _ in self.votes.pairs():
            np.add.at(reversals, vote, (self.positions[:, first] > self.positions[:, second]).T)
        return adjusted_rand_index(self.groups, reversals.argmin(axis=1))


def plant(seed, groups=3, items=20, votes=1000, length=6, spread=0, noise=0, each=1):
    """Each group has a random total order. A voter sees its positions through noise, and ranks a few items.

    `length` is a mean with deviation `spread`, or the pair of a shortest and a longest.
    A voter casts `each` votes.
    """
    random = np.random.default_rng(seed)
    positions = np.array([random.permutation(items) for _ in range(groups)])
    membership = random.integers(groups, size=votes // each).repeat(each)
    if isinstance(length, tuple):
        lengths = random.integers(*length, votes, endpoint=True)
    else:
        lengths = np.rint(random.normal(length, spread, votes)).clip(2, items).astype(np.int64)
    ranked = []
    for start in range(0, votes, 10_000):
        batch = slice(start, start + 10_000)
        chosen = random.random((len(lengths[batch]), items), np.float32).argsort()[:, : lengths.max()]
        kept = np.arange(lengths.max()) < lengths[batch, None]
        seen = positions[membership[batch, None], chosen] + random.normal(0, noise, chosen.shape)
        ranked.append(np.take_along_axis(chosen, np.where(kept, seen, np.inf).argsort(), axis=1)[kept])
    generated = Votes(np.concatenate(ranked), np.arange(lengths.sum()), lengths, np.ones(votes, np.int64))
    return Planted(generated, membership, positions, np.arange(votes) // each if each > 1 else None)


def plant_battles(seed, groups, judges, battles):
    return plant(seed, groups, votes=judges * battles, length=2, noise=3, each=battles)


def adjusted_rand_index(first, second):
    """Hubert and Arabie's: 1 for the same partition, about 0 for unrelated ones."""

    def pairs(*labels):
        sizes = np.unique(np.column_stack(labels), axis=0, return_counts=True)[1]
        return float((sizes * (sizes - 1)).sum())

    expected = pairs(first) * pairs(second) / (len(first) * (len(first) - 1))
    return (pairs(first, second) - expected) / ((pairs(first) + pairs(second)) / 2 - expected)
