"""From counts to a ranking: set aside the items with too little data, then run the method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hammerrank.engine.arrays import Bools, Ints
from hammerrank.engine.counts import PairCounts
from hammerrank.engine.ordering import Optimality, Ordering
from hammerrank.engine.pair_table import counts_among
from hammerrank.engine.rules import Rules

AUTO_MIN_VOTES_CAP = 20


@dataclass(frozen=True, eq=False)
class Ranking:
    rules: Rules
    min_votes: float
    """The number that `rules.min_votes` came to."""
    ranked: Ints
    """The ids of the ranked items in name order. `counts` and `ordering` number items by position here."""
    counts: PairCounts
    """What the method saw: the ranked items, with `unranked` applied."""
    ordering: Ordering
    provisional: Ints
    no_data: Ints

    @property
    def order(self) -> Ints:
        """The ids of the ranked items, best first."""
        return self.ranked[self.ordering.order]

    @cached_property
    def never_met(self) -> list[Ints]:
        """The ids in each set of items that no vote compares with another set, best first. Empty if one."""
        roots = self.counts.connected_sets()[self.ordering.order]
        _, first, which = np.unique(roots, return_index=True, return_inverse=True)
        if len(first) < 2:
            return []
        by_set = np.argsort(first[which], kind="stable")
        return np.split(self.order[by_set], np.flatnonzero(np.diff(which[by_set])) + 1)

    def rank_by_id(self, size: int) -> Ints:
        """Each item's rank, and 0 for an item that has none."""
        ranks = np.zeros(size, np.int64)
        ranks[self.order] = self.ordering.ranks
        return ranks


def name_order(names: Sequence[object]) -> Ints:
    """The ids sorted by name, which keeps results independent of the order in which items arrived."""
    keys = [(str(name).casefold(), str(name), type(name).__name__) for name in names]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)


def rank(counts: PairCounts, by_name: Ints, rules: Rules) -> Ranking:
    """Rank the items whose ids `by_name` lists in name order. Any other item is as if never voted on."""
    counts = counts_among(counts, by_name).reduced().under(rules.unranked)
    min_votes, compared, established = sort_out(counts, rules)
    if not established.all():
        counts = counts_among(counts, np.flatnonzero(established))
    return Ranking(
        rules=rules,
        min_votes=min_votes,
        ranked=by_name[established],
        counts=counts,
        ordering=apply_method(counts, rules),
        provisional=by_name[compared & ~established],
        no_data=by_name[~compared],
    )


def sort_out(counts: PairCounts, rules: Rules) -> tuple[float, Bools, Bools]:
    """The votes that an item needs; then by item, whether any vote compares it, and whether it has enough."""
    min_votes, compared = _min_votes(counts, rules), counts.compared()
    return min_votes, compared, compared & (counts.appearances / counts.unit >= min_votes)


def apply_method(counts: PairCounts, rules: Rules) -> Ordering:
    if len(counts) < 2:
        return Ordering.from_levels(np.zeros(len(counts), np.int64))
    ordering = rules.traits.order(counts, rules.smoothing)
    if proof := ordering.optimality:  # Kemeny works in whole units, where its bounds can be rounded up
        in_votes = Optimality(proof.disagreements / counts.unit, proof.lower_bound / counts.unit)
        return replace(ordering, optimality=in_votes)
    return ordering


def _min_votes(counts: PairCounts, rules: Rules) -> float:
    if rules.min_votes != "auto":
        return rules.min_votes
    if rules.unranked == "last":
        return 0
    return min(int(counts.appearances.max(initial=0)) / (10 * counts.unit), AUTO_MIN_VOTES_CAP)
