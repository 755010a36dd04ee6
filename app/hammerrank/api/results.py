"""Reading what the votes come to."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated, NotRequired

from fastapi import APIRouter, Depends, Query, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from typing_extensions import TypedDict

from hammerrank.engine.methods import Method
from hammerrank.engine.segments.periods import Period
from hammerrank.http.busy_route import BusyRoute
from hammerrank.http.call import Call
from hammerrank.http.routing import answers_in, as_download, routers, serve
from hammerrank.http.subsets import Chosen, file_stem
from hammerrank.reports.confidence import ConfidenceReport
from hammerrank.reports.explanation import Explanation
from hammerrank.reports.groups import MAX_GROUPS, GroupMethod, GroupsReport
from hammerrank.reports.ranking import RankingReport
from hammerrank.reports.segments import SegmentsReport
from hammerrank.reports.trend import TrendReport
from hammerrank.reports.verdict import Verdict
from hammerrank.service.results.analyses import KendallReport, Members, OwnGroup
from hammerrank.service.results.documents import Document
from hammerrank.service.results.judges import JudgeQuery, JudgesReport
from hammerrank.service.results.rankings import PairsReport
from hammerrank.service.results.segments import TagsReport
from hammerrank.service.runtime.fields import Slug

GroupCount = Annotated[
    int | None, Query(ge=1, le=MAX_GROUPS, description="Left out, it is chosen from the votes.")
]

router, admin_router = routers("Results")
busy_router = APIRouter(tags=router.tags, route_class=BusyRoute)


class AtRevision(TypedDict):
    question: str
    revision: int
    subset: NotRequired[dict[str, list[str] | str]]
    """The `tag`, `since` and `until` that narrowed it."""
    stale: NotRequired[bool]
    """True if it lacks the latest votes while a costly analysis is being refreshed."""


class RankingAnswer(AtRevision, RankingReport):
    held: int
    """The whole question's votes that wait for the admin, as `per_network` was passed."""


class VerdictAnswer(AtRevision, Verdict):
    method: Method
    votes: int | float


class PairsAnswer(AtRevision, PairsReport): ...


class ExplanationAnswer(AtRevision, Explanation): ...


class ConfidenceAnswer(AtRevision, ConfidenceReport): ...


class GroupsAnswer(AtRevision, GroupsReport): ...


class SegmentsAnswer(AtRevision, SegmentsReport): ...


class TrendAnswer(AtRevision, TrendReport): ...


class TagsAnswer(AtRevision, TagsReport): ...


@busy_router.get("/api/questions/{slug}/ranking", response_model=RankingAnswer)
async def read_ranking(
    call: Call, slug: Slug, method: Method | None = None, subset: Chosen = None
) -> Response:
    """Includes every vote that was acknowledged before this request began."""
    return serve(call, await call.service.results.ranking(call.caller, slug, method, subset))


@router.get("/api/questions/{slug}/ranking.csv", response_class=Response, responses=answers_in("text/csv"))
async def download_ranking(
    call: Call, slug: Slug, method: Method | None = None, subset: Chosen = None
) -> Response:
    """With each item's intervals, unless the question is a closed election."""
    table = await call.service.verdicts.ranking_csv(call.caller, slug, method, subset)
    return Response(table, 200, as_download(f"{file_stem(slug, subset)}-ranking.csv"), "text/csv")


@router.get("/api/questions/{slug}/verdict", response_model=VerdictAnswer)
async def read_verdict(
    call: Call, slug: Slug, method: Method | None = None, subset: Chosen = None
) -> Response:
    """Who leads and whether that is clear; for a closed election, who won and why."""
    return serve(call, await call.service.verdicts.verdict(call.caller, slug, method, subset))


@router.get("/api/questions/{slug}/pairs", response_model=PairsAnswer)
async def read_pairs(call: Call, slug: Slug, subset: Chosen = None) -> Response:
    """The head-to-head counts, as the question's `unranked` reads the votes."""
    return serve(call, await call.service.results.pairs(call.caller, slug, subset))


@router.get("/api/questions/{slug}/explain", response_model=ExplanationAnswer)
async def explain_order(
    call: Call, slug: Slug, a: str, b: str, method: Method | None = None, subset: Chosen = None
) -> Response:
    """Why two items stand as they do."""
    return serve(call, await call.service.results.explain(call.caller, slug, a, b, method, subset))


@router.get("/api/questions/{slug}/confidence", response_model=ConfidenceAnswer)
async def read_confidence(
    call: Call, slug: Slug, method: Method | None = None, subset: Chosen = None
) -> Response:
    """A 90% interval for each item's rank, and its chance of being first."""
    return serve(call, await call.service.analyses.confidence(call.caller, slug, method, subset))


@router.get("/api/questions/{slug}/groups", response_model=GroupsAnswer)
async def read_groups(
    call: Call, slug: Slug, method: GroupMethod = "mixture", k: GroupCount = None, subset: Chosen = None
) -> Response:
    """Opinion groups. Only the admin is shown one of fewer than 10 voters."""
    return serve(call, await call.service.analyses.groups(call.caller, slug, method, k, subset))


@router.get("/api/questions/{slug}/segments", response_model=SegmentsAnswer)
async def read_segments(call: Call, slug: Slug, by: str, subset: Chosen = None) -> Response:
    """The values of the tag `by` side by side. They are the organiser's, unless it is the published tag."""
    return serve(call, await call.service.segments.segments(call.caller, slug, by, subset))


@router.get("/api/questions/{slug}/trend", response_model=TrendAnswer)
async def read_trend(call: Call, slug: Slug, period: Period | None = None, subset: Chosen = None) -> Response:
    """The ranking period by period. For the public, a period of under 10 voters joins its neighbour."""
    return serve(call, await call.service.segments.trend(call.caller, slug, period, subset))


@admin_router.get("/api/admin/questions/{slug}/tags", response_model=TagsAnswer)
async def list_tags(call: Call, slug: Slug) -> Response:
    """The tags of the votes that count, with their values."""
    return serve(call, await call.service.segments.tags(call.caller, slug))


@router.get("/api/questions/{slug}/groups/mine")
async def read_own_group(
    call: Call, slug: Slug, method: GroupMethod = "mixture", k: GroupCount = None, subset: Chosen = None
) -> OwnGroup:
    return await call.service.analyses.own_group(call.caller, slug, method, k, subset)


@admin_router.get("/api/admin/questions/{slug}/groups")
async def read_group_members(
    call: Call, slug: Slug, method: GroupMethod = "mixture", k: GroupCount = None
) -> Members:
    return await call.service.analyses.members(call.caller, slug, method, k)


@admin_router.get("/api/admin/questions/{slug}/kendall")
async def read_kendall_score(call: Call, slug: Slug, method: Method | None = None) -> KendallReport:
    """How far the votes are from the ranking: 0 if all agree with it, 1 if all reverse it."""
    return await call.service.analyses.kendall(call.caller, slug, method)


@admin_router.get("/api/admin/questions/{slug}/judges")
async def list_judges(call: Call, slug: Slug, query: Annotated[JudgeQuery, Query()]) -> JudgesReport:
    """Each voter's agreement with the ranking of the other voters, lowest first."""
    return await call.service.judges.doubtful_first(call.caller, slug, query)


async def _open_changes(call: Call, slug: Slug) -> AsyncIterator[AsyncIterator[Document]]:
    """A dependency, since a refusal must come before the stream's first byte."""
    async with aclosing(await call.service.events.open(call.caller, slug, call.identify)) as changes:
        yield changes


@router.get("/api/questions/{slug}/events", response_class=EventSourceResponse)
async def watch_ranking(
    changes: Annotated[AsyncIterator[Document], Depends(_open_changes)],
) -> AsyncIterator[ServerSentEvent]:
    """Server-sent `ranking` events: one at once, then one for each change, at a limited rate."""
    async for document in changes:
        yield ServerSentEvent(event="ranking", raw_data=document.body.decode())
