"""Counts and voters for each part of the votes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.segments.sums import Sums
from hammerrank.engine.segments.voters import Voters
from hammerrank.engine.votes import Votes

NO_PART = -1


class Labelled(NamedTuple):
    votes: Votes
    voters: Ints
    """Keys, as `voter_keys` gives them."""
    parts: Ints
    """The number of each vote's part, or `NO_PART`."""


@dataclass(frozen=True, eq=False)
class Part:
    sums: Sums = field(default_factory=Sums)
    voters: Voters = field(default_factory=Voters)

    def __add__(self, other: "Part") -> "Part":
        return Part(self.sums + other.sums, Voters.together([self.voters, other.voters]))


def rows_by_part(parts: Ints) -> Iterator[tuple[int, Ints]]:
    order = parts.argsort(kind="stable")
    numbers, starts = np.unique(parts[order], return_index=True)
    return zip(numbers.tolist(), np.split(order, starts)[1:], strict=True)


def split(batches: Iterable[Labelled], unit: int) -> dict[int, Part]:
    """By number, the parts that have votes. Of `NO_PART` only the weight and the voters are counted."""
    sums: dict[int, Sums] = {}
    voters: dict[int, list[Voters]] = {}
    for batch in batches:
        votes = replace(batch.votes, weights=batch.votes.weights_in(unit), unit=unit)
        for number, rows in rows_by_part(batch.parts):
            checkpoint()
            own = Sums((), int(votes.weights[rows].sum())) if number == NO_PART else Sums.of(votes.take(rows))
            sums[number] = sums.get(number, Sums()) + own
            voters.setdefault(number, []).append(Voters.of(batch.voters[rows]))
    return {
        number: Part(sums[number].summed(), Voters.together(voters.pop(number))) for number in sorted(sums)
    }
