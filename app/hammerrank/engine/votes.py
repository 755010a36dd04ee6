"""Many votes as four flat arrays, so that no loop runs once per vote."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from hammerrank.engine.arrays import Bools, Ints, new_ids_for, ranges, starts_of
from hammerrank.engine.weights import NO_VOTER, ONE_VOTER, require_exact

Places = Sequence[Sequence[int]]
"""One vote: its places, best first, each holding one item id or several tied ones."""

PAIRS_PER_CHUNK = 1 << 14  # small enough for the processor's cache, and for the allocator to reuse


def final_targets(merges: Mapping[int, int]) -> dict[int, int]:
    """Follows each item's merges to their end. Raises `ValueError` if they form a cycle."""
    targets = dict(merges)
    for _ in range(len(merges).bit_length()):
        targets = {item: targets.get(target, target) for item, target in targets.items()}
    if not targets.keys().isdisjoint(targets.values()):
        raise ValueError("The merges form a cycle")
    return targets


class Pairs(NamedTuple):
    """Pairs of items that share a vote. `first` is before `second`, unless they are `tied`."""

    vote: Ints
    first: Ints
    second: Ints
    tied: Bools


@dataclass(frozen=True, eq=False)
class Votes:
    items: Ints
    """The item ids of every vote, best first, one vote after another. None stands twice in a vote."""
    places: Ints
    """Beside each item, a number that never falls within a vote and is equal for tied items."""
    lengths: Ints
    weights: Ints
    """In `1 / unit`."""
    unit: int = field(default=1, kw_only=True)

    @classmethod
    def from_places(cls, votes: Iterable[Places], weights: Iterable[int] | None = None) -> Self:
        listed = list(votes)
        places = list(chain.from_iterable(listed))
        return cls(
            items=np.fromiter(chain.from_iterable(places), np.int64),
            places=np.repeat(np.arange(len(places)), np.fromiter(map(len, places), np.int64)),
            lengths=np.fromiter((sum(map(len, vote)) for vote in listed), np.int64),
            weights=np.ones(len(listed), np.int64) if weights is None else np.fromiter(weights, np.int64),
        )

    @classmethod
    def concatenate(cls, batches: Iterable["Votes"]) -> Self:
        listed = list(batches)
        if not listed:
            return cls.from_places([])
        unit = math.lcm(*(batch.unit for batch in listed))
        fields = [(batch.items, batch.places, batch.lengths, batch.weights_in(unit)) for batch in listed]
        items, places, lengths, weights = map(np.concatenate, zip(*fields, strict=True))
        return cls(items, places, lengths, weights, unit=unit)

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[list[list[int]]]:
        """Each vote as its places."""
        items = self.items.tolist()
        cuts = [*np.flatnonzero(self.opens_place).tolist(), len(items)]
        places = [items[start:end] for start, end in pairwise(cuts)]
        place_counts = np.bincount(self.owners[self.opens_place], minlength=len(self))
        return (places[start:end] for start, end in pairwise([0, *np.cumsum(place_counts).tolist()]))

    @cached_property
    def starts(self) -> Ints:
        """Where each vote begins in `items`."""
        return starts_of(self.lengths)

    @cached_property
    def owners(self) -> Ints:
        """Beside each item, the vote it belongs to."""
        return np.arange(len(self)).repeat(self.lengths)

    @cached_property
    def opens_place(self) -> Bools:
        """Beside each item, whether it is the first of its place."""
        opens = np.ones(len(self.items), np.bool_)
        opens[1:] = self.places[1:] != self.places[:-1]
        opens[self.starts[self.lengths > 0]] = True
        return opens

    @property
    def above(self) -> Ints:
        """Beside each item, how many items its vote puts strictly before it."""
        openings = np.maximum.accumulate(np.where(self.opens_place, np.arange(len(self.items)), 0))
        return openings - self.starts[self.owners]

    @cached_property
    def tie_sizes(self) -> Ints:
        """Beside each item, how many items share its place, itself included."""
        sizes = np.diff(np.flatnonzero(self.opens_place), append=len(self.items))
        return sizes.repeat(sizes)

    @property
    def pair_counts(self) -> Ints:
        """How many pairs of items each vote holds."""
        return self.lengths * (self.lengths - 1) // 2

    def weights_in(self, unit: int) -> Ints:
        """The weights in a finer unit, which is a multiple of their own."""
        if unit == self.unit:
            return self.weights
        require_exact(float(np.abs(self.weights).sum(dtype=np.float64)) * (unit // self.unit), unit)
        return self.weights * (unit // self.unit)

    def reduced(self) -> "Votes":
        """The same votes in the smallest unit that holds their weights: 1 if all are whole."""
        if self.unit == 1:
            return self
        common = int(np.gcd.reduce(self.weights, initial=self.unit))
        return replace(self, weights=self.weights // common, unit=self.unit // common)

    @property
    def weighs_as_several(self) -> Bools:
        """Whether each vote's weight is a whole number above 1, and so could be a count of people."""
        several: Bools = (self.weights % self.unit == 0) & (self.weights > self.unit)
        return several

    def is_crowd(self, voters: Ints) -> Bools:
        """Whether each vote stands for as many people as it weighs."""
        crowds: Bools = (voters == NO_VOTER) & (self.weights % self.unit == 0)
        return crowds

    def people(self, voters: Ints) -> Ints:
        """How many cast each vote. It is negative for a vote that is being taken out."""
        return np.where(self.is_crowd(voters), self.weights // self.unit, np.sign(self.weights))

    def one_voter_each(self, voters: Ints) -> Ints:
        """The voters' keys where every vote is one person's, whatever it weighs."""
        return np.where((voters == NO_VOTER) & (self.weights > self.unit), ONE_VOTER, voters)

    def take(self, rows: Ints) -> "Votes":
        if len(rows) == len(self) and (rows == np.arange(len(rows))).all():
            return Votes(self.items, self.places, self.lengths, self.weights, unit=self.unit)
        entries = ranges(self.starts[rows], self.lengths[rows])
        items, places = self.items[entries], self.places[entries]
        return Votes(items, places, self.lengths[rows], self.weights[rows], unit=self.unit)

    def renumber(self, new_ids: Ints) -> "Votes":
        """The same votes over other ids. An item whose new id is negative is left out."""
        items = new_ids[self.items]
        kept = items >= 0
        if kept.all():
            return Votes(items, self.places, self.lengths, self.weights, unit=self.unit)
        lengths = np.bincount(self.owners[kept], minlength=len(self))
        return Votes(items[kept], self.places[kept], lengths, self.weights, unit=self.unit)

    def merge(self, targets: Mapping[int, int]) -> "Votes":
        """These items count as their targets. A vote that then has one twice keeps the better place."""
        if not targets:
            return self
        new_ids = np.arange(max(self.items.max(initial=0), *targets, *targets.values()) + 1)
        new_ids[list(targets)] = list(targets.values())
        items = new_ids[self.items]
        (may_repeat,) = np.isin(items, list(targets.values())).nonzero()
        _, first = np.unique(self.owners[may_repeat] * len(new_ids) + items[may_repeat], return_index=True)
        kept = np.ones(len(items), np.bool_)
        kept[np.delete(may_repeat, first)] = False
        lengths = np.bincount(self.owners[kept], minlength=len(self))
        return Votes(items[kept], self.places[kept], lengths, self.weights, unit=self.unit)

    def among(self, ids: Ints) -> "Votes":
        """The same votes over only these items, renumbered in this order."""
        return self.renumber(new_ids_for(ids, max(self.items.max(initial=0), ids.max(initial=0)) + 1))

    def pairs(self) -> Iterator[Pairs]:
        """Every pair within every vote, in chunks of bounded size."""
        entries = np.arange(len(self.items))
        followers = self.lengths.cumsum().repeat(self.lengths) - entries - 1
        pairs_so_far = followers.cumsum()
        marks = range(PAIRS_PER_CHUNK, pairs_so_far[-1] if len(entries) else 0, PAIRS_PER_CHUNK)
        cuts = pairs_so_far.searchsorted(marks).tolist() if marks else []
        has_ties = np.count_nonzero(self.places[1:] == self.places[:-1])
        # Pairs are numbered in order. A pair's second entry is its number plus the shift of its first.
        shifts = entries + 1 + followers - pairs_so_far
        done = 0
        for start, end in pairwise([0, *cuts, len(entries)]):
            first = entries[start:end].repeat(followers[start:end])
            second = shifts.take(first) + np.arange(done, done + len(first))
            done += len(first)
            tied = (
                self.places.take(first) == self.places.take(second)
                if has_ties
                else np.zeros(len(first), np.bool_)
            )
            yield Pairs(self.owners.take(first), self.items.take(first), self.items.take(second), tied)
