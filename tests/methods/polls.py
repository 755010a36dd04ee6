"""Short ways to state a poll."""

from hammerrank import Ranker
from tests.support.notation import vote, written


def weighted(text):
    """`3*A>B B>A` as rankings with their weights."""
    entries = (entry.rpartition("*") for entry in text.split())
    return [(vote(ranking), int(weight or 1)) for weight, _, ranking in entries]


def ranker_of(votes, **settings):
    ranker = Ranker(**settings)
    for ranking, weight in weighted(votes) if isinstance(votes, str) else votes:
        ranker.add_ranking(ranking, weight)
    return ranker


def outcome(votes, method, **settings):
    """The result as `A>B=C`, with tied items in name order."""
    result = ranker_of(votes, **settings).result(method)
    ranks, order = zip(*sorted(zip(result.ranks, result.order, strict=True)), strict=True)
    return written(order, ranks)
