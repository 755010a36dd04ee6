"""The pair counts of some votes, added up batch by batch."""

from dataclasses import dataclass

from hammerrank.engine import pair_rows
from hammerrank.engine.arrays import Ints
from hammerrank.engine.sparse_counts import SparseCounts
from hammerrank.engine.votes import Votes


@dataclass(frozen=True, eq=False)
class Sums:
    rows: tuple[Ints, ...] = ()
    weight: int = 0

    @classmethod
    def of(cls, votes: Votes) -> "Sums":
        """A negative weight takes a vote out again."""
        return cls((pair_rows.rows_for(votes),), int(votes.weights.sum()))

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(tuple(pair_rows.compacted(self.rows + other.rows)), self.weight + other.weight)

    def summed(self) -> "Sums":
        """With one array, which has one row for each pair."""
        return self if len(self.rows) == 1 else Sums((pair_rows.summed(self.rows),), self.weight)

    def counts(self, size: int, unit: int) -> SparseCounts:
        return pair_rows.overwritten(None, self.summed().rows[0], size, self.weight, unit)[0]
