"""The library's rankings: Python values in, Python values out."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.ballots import BallotPlanner, Focus
from hammerrank.engine.counts import Counts
from hammerrank.engine.fingerprints import voter_keys
from hammerrank.engine.kendall import KendallScore
from hammerrank.engine.methods import Method
from hammerrank.engine.methods.chances import Smoothing
from hammerrank.engine.ordering import Optimality, Ordering
from hammerrank.engine.ranking import Ranking, name_order, rank
from hammerrank.engine.rules import MinVotes, Rules, Unranked
from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.library.encoder import VoteEncoder, refuse_missing, refuse_table
from hammerrank.names import DEFAULT_MAX_ITEMS

if TYPE_CHECKING:  # these are imported where they are used, so that a plain ranking does not wait for them
    from hammerrank.analysis.confidence import ConfidenceReport
    from hammerrank.analysis.explanation import Explanation


@dataclass(frozen=True)
class Result:
    method: Method
    order: list[Any]
    """The ranked items, best first."""
    ranks: list[int]
    """Beside `order`. Tied items share a rank: 1, 1, 3."""
    scores: list[float] | None
    """Beside `order`, from methods that sort by a score."""
    provisional: list[Any]
    """Items whose votes weigh less than `min_votes`."""
    no_data: list[Any]
    """Items that were compared with nothing."""
    optimality: Optimality | None = None
    """From `kemeny`: the order's disagreements, their lower bound, and whether it is proven optimal."""
    never_met: list[list[Any]] = field(default_factory=list)
    """Sets of ranked items that no vote compares with another set. Empty if all are connected."""


def result_of(ranking: Ranking, items: Sequence[Any]) -> Result:
    def named(ids: Ints) -> list[Any]:
        return [items[item] for item in ids.tolist()]

    ordering = ranking.ordering
    return Result(
        method=ranking.rules.method,
        order=named(ranking.order),
        ranks=ordering.ranks.tolist(),
        scores=None if ordering.scores is None else ordering.scores[ordering.order].tolist(),
        provisional=named(ranking.provisional),
        no_data=named(ranking.no_data),
        optimality=ordering.optimality,
        never_met=list(map(named, ranking.never_met)),
    )


class Ranker:
    """Takes votes one by one, keeps only their pairwise counts, and ranks when asked."""

    def __init__(
        self,
        smoothing: Smoothing = 5,
        unranked: Unranked = "ignore",
        items: Iterable[Hashable] = (),
        min_votes: MinVotes = 0,
        max_items: int = DEFAULT_MAX_ITEMS,
    ) -> None:
        self._rules = Rules(unranked=unranked, smoothing=smoothing, min_votes=min_votes)
        self._encoder = VoteEncoder(items, max_items)
        self._counts = Counts.empty()
        self._rankings: dict[Method, Ranking] = {}
        self._planners: dict[Method, BallotPlanner] = {}

    def add_ranking(self, ranking: Iterable[Any], weight: float = 1) -> None:
        """Add a vote, best first. A set or list inside it is a tie."""
        self._encoder.add(ranking, weight)
        self._rankings.clear()
        self._planners.clear()
        if self._encoder.is_full:
            self._count_held_votes()

    def combined_rankings(self) -> list[Any]:
        return self.result().order

    def rough_combined_rankings(self) -> list[Any]:
        return self.result("rough").order

    def result(self, method: Method = "ranked-pairs") -> Result:
        return result_of(self._ranking(method), list(self._encoder.ids))

    def explain(self, a: Hashable, b: Hashable, method: Method = "ranked-pairs") -> Explanation:
        """The head-to-head counts of two items, and why `result(method)` places them as it does."""
        from hammerrank.analysis.explanation import explain

        ranking = self._ranking(method)
        return explain(ranking, self._counts, list(self._encoder.ids), self._id(a), self._id(b))

    def next_ballot(
        self,
        size: int = 5,
        *,
        known: Iterable[Hashable] | None = None,
        focus: Focus = "all",
        kept: Iterable[Hashable] = (),
        method: Method = "ranked-pairs",
        seed: int | np.random.Generator | None = None,
    ) -> list[Any]:
        """Up to `size` of the `known` items whose ranking would teach `method` most, in random order.

        `kept` are the items a returning voter has ranked already; the new ones will be placed among them.
        """
        if method not in self._planners:
            self._planners[method] = BallotPlanner(*self._inputs(method))
        known_ids = None if known is None else np.fromiter(map(self._id, known), np.int64)
        kept_ids = [self._id(item) for item in kept]
        ballot = self._planners[method].suggest(size, np.random.default_rng(seed), known_ids, focus, kept_ids)
        items = list(self._encoder.ids)
        return [items[item] for item in ballot]

    def _ranking(self, method: Method) -> Ranking:
        if method not in self._rankings:
            self._rankings[method] = rank(*self._inputs(method))
        return self._rankings[method]

    def _inputs(self, method: Method) -> tuple[Counts, Ints, Rules]:
        self._count_held_votes()
        return self._counts, name_order(list(self._encoder.ids)), replace(self._rules, method=method)

    def _id(self, item: Hashable) -> int:
        if item not in self._encoder.ids:
            raise InvalidInput("unknown_item", f"{item!r} is in no vote, and was not given in items.")
        return self._encoder.ids[item]

    def _count_held_votes(self) -> None:
        self._counts.grow(len(self._encoder.ids))
        self._counts.add(self._encoder.take())


def combine_rankings(rankings: Iterable[Iterable[Any]]) -> list[Any]:
    """One ranking, best first, from many partial ones."""
    refuse_table(rankings)
    ranker = Ranker()
    for ranking in rankings:
        ranker.add_ranking(ranking)
    return ranker.combined_rankings()


def ranking_confidence(
    rankings: Iterable[Iterable[Any]],
    *,
    weights: Iterable[float] | None = None,
    voters: Iterable[Hashable] | None = None,
    method: Method = "ranked-pairs",
    smoothing: Smoothing = 5,
    unranked: Unranked = "ignore",
    min_votes: MinVotes = 0,
    seed: int = 0,
) -> ConfidenceReport:
    """Each item's 95% rank interval and chance of being first.

    `voters` names the voter of each ranking. A ranking with None stands for as many voters as it weighs.
    """
    from hammerrank.analysis.batch_source import BatchSource
    from hammerrank.analysis.confidence import confidence
    from hammerrank.analysis.source import VoteColumns

    rules = Rules(method, unranked, smoothing, min_votes)
    encoder = VoteEncoder(keep_empty=True)  # so that the voters line up with the rankings
    votes = Votes.concatenate(encoder.batches(rankings, weights))
    keys = _voter_keys([None] * len(votes) if voters is None else list(voters), len(votes))
    if encoder.has_decimals:
        keys = votes.one_voter_each(keys)
    batch = VoteColumns(votes, keys).take(np.flatnonzero(votes.lengths))
    items = list(encoder.ids)
    return confidence(
        BatchSource(batches=[batch], names=items, by_name=name_order(items), rules=rules, seed=seed)
    )


def _voter_keys(voters: list[Hashable], ranking_count: int) -> Ints:
    distinct = set(voters)
    refuse_missing(distinct, "a voter", "Use None for a ranking with no voter.")
    if len(voters) != ranking_count:
        message = (
            f"There are {ranking_count:,} rankings but {len(voters):,} voters. Give one for each ranking."
        )
        raise InvalidInput("invalid_vote", message)
    # The mark keeps the number 1 apart from the text "1".
    texts = {voter: voter if isinstance(voter, str | None) else f"\t{voter!r}" for voter in distinct}
    return voter_keys([texts[voter] for voter in voters])


def average_kendall_distance(
    aggregate: Iterable[Any],
    rankings: Iterable[Iterable[Any]],
    *,
    weights: Iterable[float] | None = None,
    unranked: Unranked = "ignore",
) -> float | None:
    """The mean share of a vote's pairs that `aggregate` reverses; None if no vote orders a pair."""
    encoder = VoteEncoder()
    encoder.add(aggregate)
    ranks = Ordering.from_levels(encoder.take().places).rank_by_item()
    score = KendallScore(ranks, Rules(unranked=unranked).unranked)
    for votes in encoder.batches(rankings, weights):
        score.add(votes.renumber(np.pad(np.arange(len(ranks)), (0, len(encoder.ids)), constant_values=-1)))
    return score.average
