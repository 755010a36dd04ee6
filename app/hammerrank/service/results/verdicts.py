"""A ranking together with how sure it is, and the verdict that follows."""

import logging
from dataclasses import dataclass
from functools import cached_property

from hammerrank.engine.methods import Method
from hammerrank.errors import HammerrankError
from hammerrank.formats import write_result_csv
from hammerrank.reports.confidence import ConfidenceReport
from hammerrank.reports.ranking import RankingReport
from hammerrank.reports.verdict import Verdict, sample_verdict
from hammerrank.service.access.callers import Caller
from hammerrank.service.results.analyses import Analyses
from hammerrank.service.results.documents import Document
from hammerrank.service.results.rankings import Results, Standing
from hammerrank.service.results.views import Views
from hammerrank.service.runtime.pool import Pool
from hammerrank.store.questions import Question
from hammerrank.subset import Subset

log = logging.getLogger("hammerrank")

CSV_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class Assessment:
    standing: Standing
    intervals: Document | None
    """None for a closed election, for shares, and until the first ones are worked out."""
    is_stale: bool
    """Whether the ranking or the intervals lack the latest votes."""

    @cached_property
    def report(self) -> RankingReport:
        report: RankingReport = self.standing.document.read()
        return report

    @cached_property
    def confidence(self) -> ConfidenceReport | None:
        return self.intervals.read() if self.intervals else None

    @cached_property
    def verdict(self) -> Verdict:
        return self.standing.count or sample_verdict(self.report, self.confidence)


@dataclass(frozen=True)
class Verdicts:
    views: Views
    results: Results
    analyses: Analyses
    pool: Pool

    async def verdict(
        self, caller: Caller, slug: str, method: Method | None, subset: Subset | None
    ) -> Document:
        question = await self.views.question(caller, slug, subset=subset)
        found = await self.assess(question, caller, method, None)

        def document() -> Document:
            about = {
                "method": found.report["method"],
                "votes": found.report["votes"],
                "stale": found.is_stale,
            }
            return Document.about(question, {**found.verdict, **about})

        return await self.pool.run(caller.address, document)

    async def ranking_csv(
        self, caller: Caller, slug: str, method: Method | None, subset: Subset | None
    ) -> bytes:
        """A file cannot say that its intervals are stale, so they are waited for, or else left blank."""
        question = await self.views.question(caller, slug, subset=subset)
        found = await self.assess(question, caller, method, CSV_TIMEOUT_SECONDS)
        return await self.pool.run(
            caller.address,
            lambda: write_result_csv(found.report, None if found.is_stale else found.confidence),
        )

    async def assess(
        self, question: Question, caller: Caller, method: Method | None, timeout: float | None
    ) -> Assessment:
        """Waits up to `timeout` for the intervals. Their computation goes on, for a later request to find."""
        standing, is_stale = await self.results.standing(question, caller, method)
        if standing.count:
            return Assessment(standing, None, is_stale)
        try:
            intervals, are_stale = await self.analyses.confidence_of(question, caller, method, timeout)
        except HammerrankError as error:
            if error.code == "no_counts":  # shares never get intervals, so there is nothing to wait for
                return Assessment(standing, None, is_stale)
        except TimeoutError:
            pass
        except Exception:  # a fault in the intervals is no reason to withhold the ranking
            log.exception("The intervals of a ranking could not be computed.")
        else:
            return Assessment(standing, intervals, is_stale or are_stale)
        return Assessment(standing, None, True)
