"""The ballots of an election in compact arrays, and the lot that is drawn from them."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hammerrank.engine.arrays import Bools, Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.votes import Votes
from hammerrank.errors import LimitExceeded

MOST_CANDIDATES = 1_000
"""Each round lists every candidate, so the result grows with the square of their number."""

_MARK = np.dtype("<u2")
"""A candidate's number on a ballot, with `_TIED` added if it shares the place of the one before."""
_TIED = 1 << 15


@dataclass(frozen=True, eq=False)
class Ballots:
    candidates: int
    marks: NDArray[np.uint16]
    """The candidates of every ballot, best first, one ballot after another."""
    opens_place: Bools
    """Beside each mark, whether it is the first of its place."""
    lengths: Ints
    weights: Ints
    """In `1 / unit`."""
    unit: int

    @property
    def tied_marks(self) -> Ints:
        """The positions of the marks that share a place."""
        is_tied = ~self.opens_place
        is_tied[:-1] |= ~self.opens_place[1:]
        return np.flatnonzero(is_tied)

    def lot(self, candidate: int) -> bytes:
        """The candidate's ticket in a draw that nobody can know before the last ballot is in."""
        return hashlib.sha256(self._digest + candidate.to_bytes(2, "little")).digest()

    @cached_property
    def _digest(self) -> bytes:
        """A hash that depends only on what the voters said: not on the ballots' order, or their units."""
        totals: Counter[bytes] = Counter()
        for ballot, weight in zip(self._as_bytes(), self.weights.tolist(), strict=True):
            totals[ballot] += weight
        distinct = sorted(totals)
        common = math.gcd(*totals.values())
        weights = np.array([totals[ballot] // common for ballot in distinct], "<i8")
        lengths = np.array([len(ballot) // _MARK.itemsize for ballot in distinct], "<i8")
        return hashlib.sha256(lengths.tobytes() + weights.tobytes() + b"".join(distinct)).digest()

    def _as_bytes(self) -> Iterable[bytes]:
        """Ballots that say the same give the same bytes, however their ties are listed."""
        marks = self.marks.astype(_MARK)
        tied = self.tied_marks
        place_numbers = self.opens_place[tied].cumsum()
        marks[tied] = np.sort(place_numbers * MOST_CANDIDATES + marks[tied]) % MOST_CANDIDATES
        marks[~self.opens_place] += _TIED
        joined = marks.tobytes()
        ends = (self.lengths.cumsum() * _MARK.itemsize).tolist()
        return (joined[start:end] for start, end in pairwise([0, *ends]))


def gather_ballots(batches: Iterable[Votes], standing: Ints) -> Ballots:
    """Candidates are numbered by their position in `standing`. A ballot that names none is dropped."""
    if len(standing) > MOST_CANDIDATES:
        message = f"A proportional count takes up to {MOST_CANDIDATES:,} candidates, not {len(standing):,}."
        raise LimitExceeded("too_many_items", message)
    parts = [_compact(Votes.from_places([]), standing)]
    for batch in batches:
        checkpoint()
        parts.append(_compact(batch, standing))
    unit = math.lcm(*(part.unit for part in parts))
    return Ballots(
        candidates=len(standing),
        marks=np.concatenate([part.marks for part in parts]),
        opens_place=np.concatenate([part.opens_place for part in parts]),
        lengths=np.concatenate([part.lengths for part in parts]),
        weights=np.concatenate([part.weights * (unit // part.unit) for part in parts]),
        unit=unit,
    )


def _compact(batch: Votes, standing: Ints) -> Ballots:
    votes = batch.among(standing)
    votes = votes.take(np.flatnonzero((votes.lengths > 0) & (votes.weights != 0)))
    marks = votes.items.astype(np.uint16)
    return Ballots(len(standing), marks, votes.opens_place, votes.lengths, votes.weights, votes.unit)
