"""What a change to votes does to their question's counts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import Connection

from hammerrank.engine import pair_rows
from hammerrank.engine.arrays import Ints
from hammerrank.engine.counts import Counts
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import require_exact
from hammerrank.store import merges, pairs, scans, vote_text
from hammerrank.store.questions import Question
from hammerrank.store.votes import Selection

FEW_ITEMS = 64
CELLS_PER_PAIR = 4


class Delta:
    def __init__(self, unit: int, stored_merges: str) -> None:
        self.unit = unit
        """The question's, by the time that this is saved."""
        self._targets = merges.targets(stored_merges)
        self.weight = self.held = 0
        self._parts: list[Ints] = []
        self._dense: Counts | None = None
        """The votes that were cheaper to add to a matrix than to turn into rows."""

    @property
    def rows(self) -> Ints:
        if self._dense is not None:
            self._parts.append(pair_rows.rows_of(self._dense))
            self._dense = None
        if len(self._parts) != 1:
            self._parts = [pair_rows.summed(self._parts)]
        return self._parts[0]

    def add_votes(self, counted: Votes) -> None:
        if counted.unit != self.unit:
            counted = replace(counted, weights=counted.weights_in(self.unit), unit=self.unit)
        merged = counted.merge(self._targets)
        size = int(merged.items.max(initial=0)) + 1
        if size > FEW_ITEMS and size**2 > CELLS_PER_PAIR * merged.pair_counts.sum():
            self.add_rows(pair_rows.rows_for(merged))
        else:
            if self._dense is None:
                self._dense = Counts.empty(size)
            self._dense.grow(size)
            self._dense.add(merged if self.unit == 1 else replace(merged, unit=1))  # as rows, it has no unit
        self.weight += int(counted.weights.sum())

    def add_delta(self, other: "Delta") -> None:
        factor = self.unit // other.unit
        require_exact(self.weight + other.weight * factor, self.unit)
        self.add_rows(other.rows * np.array([1, 1, factor, factor, factor]))
        self.weight += other.weight * factor
        self.held += other.held

    def add_rows(self, rows: Ints) -> None:
        self._parts = pair_rows.compacted([*self._parts, rows])

    def move(
        self, rankings: Sequence[str], weights: Sequence[Any], old: Sequence[str], new: Sequence[str]
    ) -> None:
        """These votes go from one status to another. A vote that does not exist has an empty one."""
        signs = [(after == "counted") - (before == "counted") for before, after in zip(old, new, strict=True)]
        self.held += new.count("held") - old.count("held")
        if any(signs):
            signed = (np.array(weights, np.int64) * signs).tolist()
            self.add_votes(vote_text.decode_many(rankings, signed, self.unit))

    def save(self, connection: Connection, question: Question, **changes: Any) -> None:
        """As the revision after the one that `question` was read at."""
        pairs.add(
            connection,
            question,
            self.rows,
            self.weight,
            held_votes=question.held_votes + self.held,
            **changes,
        )


def count_out(connection: Connection, question: Question, selection: Selection) -> None:
    """Take a few votes out of the counts; the caller then marks or erases them."""
    delta = Delta(question.unit, question.merges)
    for rankings, weights, old in scans.read_columns(
        connection, question, selection, "ranking", "weight", "status"
    ):
        delta.move(rankings, weights, old, [""] * len(old))
    delta.save(connection, question)
