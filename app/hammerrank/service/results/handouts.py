"""Results to hand on: the chart, as SVG and as PNG, and the report."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import Connection

from hammerrank.charts import png
from hammerrank.charts.heat_map import heat_map
from hammerrank.charts.ranking import ranking_chart
from hammerrank.engine.arrays import Ints
from hammerrank.engine.fingerprints import voter_keys
from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS, count_until_enough
from hammerrank.errors import InvalidInput, RateLimited, Unavailable
from hammerrank.formats.phrases import some_of
from hammerrank.markup.report import (
    GROUPS,
    INTERVALS,
    SEGMENTS,
    TREND,
    Findings,
    lacking,
    report_page,
    require_enough_voters,
)
from hammerrank.reports.verdict import sample_verdict
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.catalogue import questions
from hammerrank.service.results.analyses import Analyses
from hammerrank.service.results.documents import Document
from hammerrank.service.results.origins import origin_lines
from hammerrank.service.results.rankings import Results
from hammerrank.service.results.segments import Segments
from hammerrank.service.results.verdicts import Verdicts
from hammerrank.service.results.views import Views
from hammerrank.store import scans, topics
from hammerrank.store.database import Database
from hammerrank.store.questions import Question
from hammerrank.store.votes import COUNTED
from hammerrank.subset import Subset
from hammerrank.tags import MOST_TAGS_IN_A_REPORT, clean_tag_name

CHART_TIMEOUT_SECONDS = 3
REPORT_TIMEOUT_SECONDS = 45
"""For each part. A proxy commonly gives up after a minute."""

Part = Callable[[], Awaitable[Document]]


@dataclass(frozen=True)
class Handouts:
    database: Database
    views: Views
    results: Results
    analyses: Analyses
    verdicts: Verdicts
    segments: Segments

    async def chart(self, caller: Caller, slug: str, subset: Subset | None, *, as_png: bool) -> bytes:
        question = await self.views.question(caller, slug, subset=subset)
        found = await self.verdicts.assess(question, caller, None, CHART_TIMEOUT_SECONDS)

        def draw() -> bytes:
            svg = ranking_chart(found.report, question.title, found.verdict, found.confidence, subset)
            return png.as_png(svg).content if as_png else svg.encode()

        name, scheduler = ("png", self.results.costly) if as_png else ("svg", self.results.quick)
        variant = found.intervals is None, found.is_stale
        return await self.views.drawn(question, caller, f"chart-{name}", variant, draw, scheduler)

    async def report(self, caller: Caller, slug: str, subset: Subset | None, by: Sequence[str]) -> bytes:
        """`by` names the tags whose segments it holds. With none, it holds those that the caller may see."""
        question = await self.views.question(caller, slug, subset=subset)
        workings, is_stale = await self.results.workings(question, caller)
        tags = list(dict.fromkeys(map(clean_tag_name, by))) or await self.segments.names_to_compare(
            question, caller, wait=True
        )
        for tag in tags:
            policy.require_segments(caller, question, tag)
        parts = self._parts(
            question, caller, tags[:MOST_TAGS_IN_A_REPORT], is_count=bool(workings.standing.count)
        )
        outcomes = dict(zip(parts, await asyncio.gather(*map(_fresh_or_excuse, parts.values())), strict=True))
        caveats = [lacking(name, why) for name, why in outcomes.items() if isinstance(why, str)]
        if rest := tags[MOST_TAGS_IN_A_REPORT:]:
            caveats.append(lacking(SEGMENTS.format(some_of(rest)), "It has no room for more tags."))
        if is_stale:
            caveats.append("The ranking lacks the latest votes, which were still being counted.")

        def draw() -> bytes:
            with self.database.read() as connection:
                if subset:
                    require_enough_voters(count_until_enough(_voter_keys(connection, question)))
                (described,) = questions.described(connection, [question], caller)
                topic = topics.by_id(connection, question.topic_id).title if question.topic else None
                origin = origin_lines(connection, question, caller)
            ready = {name: one.read() for name, one in outcomes.items() if isinstance(one, Document)}
            tally, ranking = workings.tally, workings.standing.document.read()
            findings = Findings(
                title=question.title,
                topic=topic,
                description=described["description"],
                source="cast before voting closed" if question.closed else "cast so far",
                subset=subset,
                ranking=ranking,
                verdict=workings.standing.count or sample_verdict(ranking, ready.get(INTERVALS)),
                confidence=ready.get(INTERVALS),
                pairs=heat_map(workings.ranking, tally.counts, tally.items.names, 0),
                groups=ready.get(GROUPS),
                segments=[ready[name] for name in map(SEGMENTS.format, tags) if name in ready],
                trend=ready.get(TREND),
                origin_heading="Where the votes came from",
                origin=origin,
                caveats=[*caveats, *_of_other_revisions(ready, ranking["revision"])],
            )
            return report_page(findings)

        # It states the minute in which it was made, so it is served no longer than that.
        variant = caller.manages(question), tuple(tags), tuple(caveats), time.time() // 60
        return await self.views.drawn(question, caller, "report", variant, draw, self.results.costly)

    def _parts(self, question: Question, caller: Caller, tags: list[str], is_count: bool) -> dict[str, Part]:
        """Not even an organiser's holds a group, a segment or a period of under ten voters."""

        async def intervals() -> Document:
            document, is_stale = await self.analyses.confidence_of(question, caller)
            return document.marked_stale if is_stale else document

        fewest = FEWEST_PUBLIC_VOTERS
        parts: dict[str, Part] = {} if is_count else {INTERVALS: intervals}
        parts[GROUPS] = partial(self.analyses.public_groups_of, question, caller)
        if not question.secret:  # its votes have no times
            parts[TREND] = partial(self.segments.trend_of, question, caller, None, fewest)
        for tag in tags:
            parts[SEGMENTS.format(tag)] = partial(self.segments.segments_of, question, caller, tag, fewest)
        return parts


async def _fresh_or_excuse(part: Part) -> Document | str:
    try:
        async with asyncio.timeout(REPORT_TIMEOUT_SECONDS):
            while (document := await part()).is_stale:  # each try waits a while for the fresh one
                pass
    except (TimeoutError, RateLimited, Unavailable):
        return "The server was too busy to work that out; a report made later may have it."
    except InvalidInput as error:
        return error.message
    return document


def _of_other_revisions(parts: Mapping[str, Any], revision: int) -> Iterator[str]:
    if others := [name for name, part in parts.items() if part["revision"] != revision]:
        yield (
            "The votes changed while this report was being made, so these do not count exactly the same "
            f"votes as the ranking: {', '.join(others)}."
        )


def _voter_keys(connection: Connection, question: Question) -> Iterator[Ints]:
    return (voter_keys(voters) for (voters,) in scans.read_columns(connection, question, COUNTED, "voter"))
