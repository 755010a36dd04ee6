"""The Kendall score: how far the votes are from their ranking, from 0 (all agree) to 1 (all reversed)."""

from dataclasses import replace

from hammerrank.analysis.source import VoteSource, ranked
from hammerrank.engine.kendall import KendallScore
from hammerrank.engine.methods import Method
from hammerrank.engine.ranking import rank


def kendall_scores(source: VoteSource, *methods: Method) -> dict[Method, KendallScore]:
    """The score of each method's ranking, from one pass over the votes."""
    scores = {}
    for method in methods:
        if method == source.rules.method:
            ranking = source.once(ranked)
        else:
            ranking = rank(source.counts, source.by_name, replace(source.rules, method=method))
        scores[method] = KendallScore(ranking.rank_by_id(len(source.names)), source.rules.unranked)
    for batch in source.scan("votes"):
        for score in scores.values():
            score.add(batch.votes)
    return scores
