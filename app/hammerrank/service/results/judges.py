"""Which judges to doubt: each voter's agreement with the ranking of the others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from hammerrank.engine.agreement import Agreement, fold_count, measure_agreement
from hammerrank.engine.arrays import Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.votes import Votes
from hammerrank.service.access.callers import Caller
from hammerrank.service.results.cache import Entry
from hammerrank.service.results.tallies import BYTES_PER_PAIR, Tallies
from hammerrank.service.results.views import View, Views
from hammerrank.service.runtime.fields import Request
from hammerrank.service.runtime.pool import Pool
from hammerrank.service.runtime.scheduler import Scheduler, reserve
from hammerrank.store import scans
from hammerrank.store.database import Database
from hammerrank.store.questions import Question
from hammerrank.store.votes import COUNTED

BYTES_PER_VOTER = 200


class JudgeQuery(Request):
    min_votes: int = Field(1, ge=1, le=10**9)
    """Leaves out the voters who cast fewer."""
    limit: int = Field(100, ge=1, le=10_000)


class Judge(TypedDict):
    voter: str
    votes: int
    comparisons: int
    agreement: float | None
    """The share of their comparisons that the other voters' ranking has the same way round."""


class JudgesReport(TypedDict):
    question: str
    revision: int
    voters: int
    """How many have at least `min_votes`."""
    agreement: float | None
    """Over every voter's comparisons."""
    judges: list[Judge]
    """Lowest agreement first."""


@dataclass(frozen=True)
class _Measured:
    revision: int
    voters: list[str]
    agreement: Agreement


@dataclass(frozen=True)
class Judges:
    database: Database
    tallies: Tallies
    views: Views
    scheduler: Scheduler
    pool: Pool

    async def doubtful_first(self, caller: Caller, slug: str, query: JudgeQuery) -> JudgesReport:
        question = await self.views.question(caller, slug, "raw votes")
        view = View("judges", None, lambda: self._measure(question), self.scheduler)
        measured = await self.views.fresh(question, caller, view)
        return await self.pool.run(caller.address, lambda: _report(slug, measured, query))

    def _measure(self, question: Question) -> Entry[_Measured]:
        with self.database.read() as connection:
            tally = self.tallies.read(connection, question)
            current, counts, by_name = tally.question, tally.counts, tally.items.by_name
            names: set[str] = set()
            # A secret ballot has only its receipt, which is nobody's name.
            for (some,) in (
                [] if current.secret else scans.read_columns(connection, current, COUNTED, "voter")
            ):
                checkpoint()
                names.update(some)
            voters = sorted(names - {""})
            pairs = fold_count(counts, len(by_name), len(voters)) * len(counts.keys)
            reserve(tally.working_bytes + BYTES_PER_PAIR * pairs + BYTES_PER_VOTER * len(voters))
            numbers = {voter: number for number, voter in enumerate(voters)}

            def batches() -> Iterator[tuple[Votes, Ints]]:
                for votes, own in scans.scan(connection, current, COUNTED) if voters else []:
                    yield votes, np.array([numbers.get(voter, -1) for voter in own], np.int64)

            agreement = measure_agreement(batches, len(voters), counts, by_name, current.rules())
        measured = _Measured(current.revision, voters, agreement)
        return Entry(current, measured, BYTES_PER_VOTER * len(voters), is_bulky=True)


def _report(slug: str, measured: _Measured, query: JudgeQuery) -> JudgesReport:
    votes, comparisons, agreed = measured.agreement
    shares = np.divide(agreed, comparisons, out=np.full(len(votes), np.inf), where=comparisons > 0)
    order = np.lexsort((-comparisons, shares))
    order = order[votes[order] >= query.min_votes]
    return {
        "question": slug,
        "revision": measured.revision,
        "voters": len(order),
        "agreement": _share(agreed.sum(), comparisons.sum()),
        "judges": [
            {
                "voter": measured.voters[voter],
                "votes": int(votes[voter]),
                "comparisons": int(comparisons[voter]),
                "agreement": _share(agreed[voter], comparisons[voter]),
            }
            for voter in order[: query.limit].tolist()
        ],
    }


def _share(part: float, whole: float) -> float | None:
    return round(float(part / whole), 4) if whole else None
