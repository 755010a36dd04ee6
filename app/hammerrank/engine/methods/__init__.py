"""The ranking methods by name.

A method takes the counts of two or more items, numbered in name order, and the smoothing.
"""

from collections.abc import Callable
from typing import Literal

from hammerrank.engine.counts import PairCounts
from hammerrank.engine.methods.bradley_terry import bradley_terry
from hammerrank.engine.methods.chances import Smoothing
from hammerrank.engine.methods.kemeny import kemeny
from hammerrank.engine.methods.ranked_pairs import ranked_pairs
from hammerrank.engine.methods.rough import rough
from hammerrank.engine.methods.schulze import schulze, schulze_margins
from hammerrank.engine.ordering import Ordering

Method = Literal["ranked-pairs", "rough", "kemeny", "schulze", "schulze-margins", "bradley-terry"]

METHODS: dict[Method, Callable[[PairCounts, Smoothing], Ordering]] = {
    "ranked-pairs": ranked_pairs,
    "rough": rough,
    "kemeny": kemeny,
    "schulze": schulze,
    "schulze-margins": schulze_margins,
    "bradley-terry": bradley_terry,
}
