"""A source of votes that are at hand, in memory or in a temporary file."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from hammerrank.analysis.source import Column, Parameters, T, VoteColumns, VoteSource
from hammerrank.engine.pair_counter import count_pairs
from hammerrank.engine.pair_table import PairTable
from hammerrank.subset import Subset
from hammerrank.tags import decode
from hammerrank.times import NO_TIME


@dataclass(eq=False, kw_only=True)
class BatchSource(VoteSource):
    batches: Iterable[VoteColumns]
    """They hold every column that will be scanned."""
    counted: PairTable | None = None
    """The counts of the batches, if they are known already."""
    _results: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @cached_property
    def counts(self) -> PairTable:
        table = self.counted
        if table is None or self.subset:
            table = count_pairs(batch.votes for batch in self.scan("votes"))
        return table.with_size(len(self.names))

    def scan(self, *columns: Column) -> Iterator[VoteColumns]:
        for batch in self.batches:
            some = _narrowed(batch, self.subset) if self.subset else batch
            if len(some.votes):
                yield some

    def where(self, subset: Subset | None) -> Self:
        return replace(self, subset=subset)

    def once(self, analysis: Callable[[Self, *Parameters], T], *parameters: *Parameters) -> T:
        key = analysis, parameters
        if key not in self._results:
            self._results[key] = analysis(self, *parameters)
        result: T = self._results[key]
        return result


def _narrowed(batch: VoteColumns, subset: Subset) -> VoteColumns:
    is_in = np.ones(len(batch.votes), np.bool_)
    if subset.tags:
        admitted = {text: subset.admits(decode(text)) for text in set(batch.tags)}
        is_in = np.fromiter(map(admitted.__getitem__, batch.tags), np.bool_, len(batch.tags))
    if subset.has_times:
        is_in &= batch.times != NO_TIME
    if subset.since is not None:
        is_in &= batch.times >= subset.since
    if subset.until is not None:
        is_in &= batch.times <= subset.until
    return batch.take(np.flatnonzero(is_in))
