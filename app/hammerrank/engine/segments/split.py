"""Counts and voters for each part of the votes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.pair_counter import PairCounter
from hammerrank.engine.pair_table import PairTable
from hammerrank.engine.resampling.sample import SampledVotes, SampleSize, SamplingUnit
from hammerrank.engine.segments.voters import Voters

NO_PART = -1


class Labelled(NamedTuple):
    sampled: SampledVotes
    parts: Ints
    """The number of each vote's part, or `NO_PART`."""


@dataclass(frozen=True, eq=False)
class Part:
    counts: PairTable = field(default_factory=PairTable.empty)
    voters: Voters = field(default_factory=Voters)
    prompts: Voters = field(default_factory=Voters)
    """They are counted as voters are."""
    people: int = 0
    """The votes, with each counted once for every person that it stands for."""

    def __add__(self, other: "Part") -> "Part":
        voters = Voters.together([self.voters, other.voters])
        prompts = Voters.together([self.prompts, other.prompts])
        return Part(self.counts + other.counts, voters, prompts, self.people + other.people)

    def count(self, unit: SamplingUnit) -> int:
        """How many voters, prompts or single votes it has."""
        if unit == "vote":
            return self.people
        distinct = self.voters if unit == "voter" else self.prompts
        return len(distinct) + self.people - distinct.all_votes if distinct.unnamed else len(distinct)


def rows_by_part(parts: Ints) -> Iterator[tuple[int, Ints]]:
    order = parts.argsort(kind="stable")
    numbers, starts = np.unique(parts[order], return_index=True)
    return zip(numbers.tolist(), np.split(order, starts)[1:], strict=True)


def split(batches: Iterable[Labelled]) -> tuple[dict[int, Part], SampleSize]:
    """The parts that have votes, by number, and the size of the whole sample, with `NO_PART` in it."""
    counters: dict[int, PairCounter] = defaultdict(PairCounter)
    voters: dict[int, list[Voters]] = defaultdict(list)
    prompts: dict[int, list[Voters]] = defaultdict(list)
    people, size = Counter[int](), SampleSize()
    for batch in batches:
        size.add(batch.sampled)
        for number, rows in rows_by_part(batch.parts):
            checkpoint()
            if number != NO_PART:
                own = batch.sampled.take(rows)
                counters[number].add_votes(own.votes)
                voters[number].append(Voters.of(own.voters))
                prompts[number].append(Voters.of(own.prompts))
                people[number] += int(own.votes.people(own.voters).sum())
    parts = {
        number: Part(
            counters.pop(number).table(),
            Voters.together(voters.pop(number)),
            Voters.together(prompts.pop(number)),
            people[number],
        )
        for number in sorted(counters)
    }
    return parts, size
