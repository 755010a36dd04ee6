"""Rank aggregation: many partial rankings in, one ranking out."""

from hammerrank.errors import HammerrankError, InvalidInput, LimitExceeded
from hammerrank.library.clustering import Clustering, cluster_rankings
from hammerrank.library.kemeny_matrix import KemenyOrder, kemeny_order
from hammerrank.library.ranker import (
    Ranker,
    Result,
    average_kendall_distance,
    combine_rankings,
    ranking_confidence,
)

__all__ = [
    "Clustering",
    "HammerrankError",
    "InvalidInput",
    "KemenyOrder",
    "LimitExceeded",
    "Ranker",
    "Result",
    "average_kendall_distance",
    "cluster_rankings",
    "combine_rankings",
    "kemeny_order",
    "ranking_confidence",
]
