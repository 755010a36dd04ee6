"""What was sampled: voters, prompts or single votes. Intervals, segments and the trend all go by it.

The votes of one voter, or on one prompt, are alike, so they are taken or left together.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.fingerprints import scramble
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import ONE_VOTER

SamplingUnit = Literal["voter", "prompt", "vote"]

FEWEST_UNITS = 5
"""Fewer voters or prompts are too few to show how much they differ."""
SLOTS = 1 << 16


class SampledVotes(NamedTuple):
    votes: Votes
    voters: Ints
    """Keys, as `voter_keys` gives them."""
    prompts: Ints
    """Keys from 0 up, and negative for a vote with no prompt."""

    @classmethod
    def concatenate(cls, batches: Sequence["SampledVotes"]) -> "SampledVotes":
        none = np.zeros(0, np.int64)
        return cls(
            Votes.concatenate(batch.votes for batch in batches),
            np.concatenate([none, *(batch.voters for batch in batches)]),
            np.concatenate([none, *(batch.prompts for batch in batches)]),
        )

    def take(self, rows: Ints) -> "SampledVotes":
        return SampledVotes(self.votes.take(rows), self.voters[rows], self.prompts[rows])

    def keys(self, unit: SamplingUnit) -> Ints:
        """Each vote's key as a voter's would be, were the unit the voter."""
        if unit == "voter":
            return self.voters
        alone = np.where(self.voters >= 0, ONE_VOTER, self.voters)
        if unit == "vote":
            return alone
        return np.where(self.prompts >= 0, self.prompts, alone)


class SampleSize:
    """Counts voters, prompts and single votes, in memory that does not grow with them."""

    def __init__(self) -> None:
        self.votes = 0
        """A vote that stands for several people counts once for each."""
        self._voters, self._prompts = _DistinctKeys(), _DistinctKeys()

    def add(self, batch: SampledVotes) -> None:
        """A negative weight takes a vote out again."""
        people = batch.votes.people(batch.voters)
        self.votes += int(people.sum())
        self._voters.add(batch.voters, people)
        self._prompts.add(batch.prompts, people)

    @property
    def voters(self) -> int:
        return self._voters.named + self._voters.unnamed

    @property
    def prompts(self) -> int:
        """It is 0 if no vote has one. Otherwise each vote without one is taken to have its own."""
        named = self._prompts.named
        return named + self._prompts.unnamed if named else 0

    def count(self, unit: SamplingUnit) -> int:
        return {"voter": self.voters, "prompt": self.prompts, "vote": self.votes}[unit]

    def unit(self, candidates: Sequence[SamplingUnit] = ("voter", "prompt")) -> SamplingUnit:
        """The scarcest of the candidates, among those that are enough; or else the single vote."""
        enough = [unit for unit in candidates if self.count(unit) >= FEWEST_UNITS]
        return min(enough, key=self.count, default="vote")


class _DistinctKeys:
    def __init__(self) -> None:
        self.unnamed = 0
        self._slots = np.zeros(SLOTS, np.int64)

    def add(self, keys: Ints, people: Ints) -> None:
        is_named = keys >= 0
        self.unnamed += int(people[~is_named].sum())
        np.add.at(self._slots, scramble(keys[is_named].view(np.uint64)) % SLOTS, people[is_named])

    @property
    def named(self) -> int:
        """Close up to a few thousand, and too low beyond."""
        return int(np.count_nonzero(self._slots))
