"""A closed question's ballots, shuffled and without voters, as a file that `rank` counts the same way."""

from dataclasses import dataclass

import numpy as np

from hammerrank.errors import Forbidden, LimitExceeded
from hammerrank.formats import Batch, Export, write_votes
from hammerrank.service.access.callers import Caller
from hammerrank.service.catalogue.questions import summary
from hammerrank.service.results.cache import Entry
from hammerrank.service.results.views import View, Views
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.scheduler import Scheduler
from hammerrank.service.voting.vote_ids import ballot_code
from hammerrank.store import items, questions, scans, vote_text
from hammerrank.store.questions import Question
from hammerrank.store.votes import COUNTED

COUNTING_SETTINGS = ("title", "names", "method", "unranked", "smoothing", "min_votes")
MOST_BALLOTS = 200_000
"""They are shuffled in memory."""


@dataclass(frozen=True)
class PublishedBallots:
    context: Context
    views: Views
    scheduler: Scheduler

    async def read(self, caller: Caller, slug: str) -> bytes:
        question = await self.views.question(caller, slug)
        view = View("published-ballots", None, lambda: self._file(question, caller), self.scheduler)
        return await self.views.fresh(question, caller, view)

    def _file(self, question: Question, caller: Caller) -> Entry[bytes]:
        with self.context.database.read() as connection:
            question = questions.by_id(connection, question.id)
            _require_published(question)
            known, ballots = items.load(connection, question), []
            for columns in scans.read_columns(
                connection, question, COUNTED, "id", "voter", "ranking", "weight"
            ):
                for vote_id, voter, ranking, weight in zip(*columns, strict=True):
                    ballots.append(
                        (ballot_code(self.context, question, int(vote_id), voter), ranking, weight)
                    )
                if len(ballots) > MOST_BALLOTS:
                    raise LimitExceeded(
                        "too_many_votes", f"At most {MOST_BALLOTS:,} ballots can be published."
                    )
        ballots.sort()
        codes, rankings, weights = zip(*ballots, strict=True) if ballots else ((), (), ())
        counted = vote_text.decode_many(rankings, weights, question.unit).merge(known.targets)
        # A vote that names only hidden items still counts, so they stay, without their names.
        kept = np.union1d(counted.items, known.by_name)
        listed = [
            {"name": item.name, "status": "shown"}
            if item.status == "shown"
            else {"name": f"(hidden item {item.id})", "status": "hidden"}
            for item in (known.all[one] for one in kept.tolist())
        ]
        batch = Batch(
            counted.renumber(np.searchsorted(kept, np.arange(len(known)))),
            columns={"code": list(codes)},
        )
        settings = {
            name: value for name, value in summary(question, caller).items() if name in COUNTING_SETTINGS
        }
        export = Export(
            names=[item["name"] for item in listed],
            batches=lambda: [batch],
            archive={"question": settings, "items": listed},
        )
        content = b"".join(write_votes("jsonl", export))
        return Entry(question, content, len(content))


def _require_published(question: Question) -> None:
    if not question.publish_ballots:
        raise Forbidden("ballots_not_published", "The ballots of this question are not published.")
    if not question.closed:
        raise Forbidden("ballots_not_published", "The ballots are published when voting closes.")
