"""Which judges to doubt: each voter's agreement with the ranking of the others."""

from collections.abc import Iterator

import numpy as np
from typing_extensions import TypedDict

from hammerrank.analysis.source import VoteSource
from hammerrank.engine.agreement import Agreement, measure_agreement
from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import NO_VOTER, ROW_VOTER


class Judge(TypedDict):
    voter: str
    votes: int
    comparisons: int
    agreement: float | None
    """The share of their comparisons that the other voters' ranking has the same way round."""


class JudgesReport(TypedDict):
    voters: int
    """How many have at least `min_votes`."""
    agreement: float | None
    """Over every voter's comparisons."""
    judges: list[Judge]
    """First those for whom the evidence is strongest that they agree less than the others do."""


def judges(source: VoteSource, min_votes: int = 1, limit: int | None = 100) -> JudgesReport:
    voters, found = source.once(agreement)
    votes, comparisons, agreed = found
    order = np.lexsort((-comparisons, -_doubts(found)))
    order = order[votes[order] >= min_votes]
    return {
        "voters": len(order),
        "agreement": _share(agreed.sum(), comparisons.sum()),
        "judges": [
            {
                "voter": voters[voter],
                "votes": int(votes[voter]),
                "comparisons": int(comparisons[voter]),
                "agreement": _share(agreed[voter], comparisons[voter]),
            }
            for voter in order[:limit].tolist()
        ],
    }


def agreement(source: VoteSource) -> tuple[list[str], Agreement]:
    """The voters' ids in order, and how far each agrees with the others."""
    ids = {voter for batch in source.scan("voter_ids") for voter in batch.voter_ids}
    voters = sorted(voter for voter in ids if voter and not voter.startswith(ROW_VOTER))
    numbers: dict[str | None, int] = {voter: number for number, voter in enumerate(voters)}

    def batches() -> Iterator[tuple[Votes, Ints]]:
        if voters:
            for batch in source.scan("votes", "voter_ids"):
                own = [numbers.get(voter, NO_VOTER) for voter in batch.voter_ids]
                yield batch.votes, np.array(own, np.int64)

    return voters, measure_agreement(batches, len(voters), source.counts, source.by_name, source.rules)


def _doubts(found: Agreement) -> Floats:
    """How far each voter's agreement falls short of the others', in proportion to its standard error."""
    votes, comparisons, agreed = found
    own = agreed / np.maximum(comparisons, 1)
    of_others = (agreed.sum() - agreed) / np.maximum(comparisons.sum() - comparisons, 1)
    # The pairs of one vote are not independent. This follows from the variance of Kendall's tau.
    independent = 9 * comparisons / (6 + np.sqrt(1 + 8 * comparisons / np.maximum(votes, 1)))
    return np.where(comparisons > 0, (of_others - own) * np.sqrt(independent), -np.inf)


def _share(part: float, whole: float) -> float | None:
    return round(float(part / whole), 4) if whole else None
