"""Reading what the votes come to."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import replace
from typing import Annotated, NotRequired

from fastapi import APIRouter, Depends, Query, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from typing_extensions import TypedDict

from hammerrank.analysis.confidence import ConfidenceReport, confidence
from hammerrank.analysis.explanation import Explanation
from hammerrank.analysis.groups import GroupsReport, groups
from hammerrank.analysis.judges import JudgesReport, judges
from hammerrank.analysis.pairs import PairsReport, pairs
from hammerrank.analysis.ranking import RankingReport
from hammerrank.analysis.segments import SegmentsReport, segments
from hammerrank.analysis.stv import StvReport
from hammerrank.analysis.summary import SummaryReport, summary
from hammerrank.analysis.tag_list import TagsReport, tag_list
from hammerrank.analysis.trend import TrendReport, trend
from hammerrank.analysis.turnout import FinalTurnout
from hammerrank.analysis.verdict import Verdict
from hammerrank.engine.groups.settings import MAX_GROUPS, GroupMethod
from hammerrank.engine.methods import Method
from hammerrank.engine.segments.periods import Period
from hammerrank.formats.result_csv import write_result_csv
from hammerrank.http.busy_route import BusyRoute
from hammerrank.http.call import Call
from hammerrank.http.routing import answers_in, as_download, routers, serve
from hammerrank.http.subsets import Chosen, file_stem
from hammerrank.service.results import answers
from hammerrank.service.results.answers import GroupMembers, JudgeQuery, KendallReport, OwnGroup
from hammerrank.service.results.documents import Document
from hammerrank.service.runtime.fields import Slug

CSV_TIMEOUT_SECONDS = 20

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
    stale: bool
    """True if it lacks the latest votes while a costly analysis is being refreshed."""


class RankingAnswer(AtRevision, RankingReport):
    held: int
    """The whole question's votes that wait for the admin, as `per_network` was passed."""
    turnout: FinalTurnout | None
    """Null unless these are all the votes of a closed question for invited voters."""


class VerdictAnswer(AtRevision, Verdict):
    method: Method
    votes: int | float


class RoundsAnswer(AtRevision, StvReport):
    is_final: bool
    """False while voting is open or a write-in that matters awaits review, and for a subset."""


class PairsAnswer(AtRevision, PairsReport): ...


class ExplanationAnswer(AtRevision, Explanation): ...


class ConfidenceAnswer(AtRevision, ConfidenceReport): ...


class SummaryAnswer(AtRevision, SummaryReport): ...


class GroupsAnswer(AtRevision, GroupsReport): ...


class SegmentsAnswer(AtRevision, SegmentsReport): ...


class TrendAnswer(AtRevision, TrendReport): ...


class TagsAnswer(AtRevision, TagsReport): ...


class MembersAnswer(AtRevision, GroupMembers): ...


class KendallAnswer(AtRevision, KendallReport): ...


class JudgesAnswer(AtRevision, JudgesReport): ...


@busy_router.get("/api/questions/{slug}/ranking", response_model=RankingAnswer)
async def read_ranking(
    call: Call, slug: Slug, method: Method | None = None, subset: Chosen = None
) -> Response:
    """Returns the ranking, with every vote that was acknowledged before this request began."""
    view = await call.view(slug, subset, method)
    return serve(call, (await view.get(answers.ranking)).document)


@router.get("/api/questions/{slug}/ranking.csv", response_class=Response, responses=answers_in("text/csv"))
async def download_ranking(
    call: Call, slug: Slug, method: Method | None = None, subset: Chosen = None
) -> Response:
    """Returns the ranking as CSV, with each item's intervals and figures unless the votes are a count."""
    found = await answers.standings_with_summary(await call.view(slug, subset, method), CSV_TIMEOUT_SECONDS)
    intervals = None if found.is_stale else found.value.confidence  # a file cannot say that they are stale
    table = await call.in_thread(lambda: write_result_csv(replace(found.value, confidence=intervals)))
    return Response(table, 200, as_download(f"{file_stem(slug, subset)}-ranking.csv"), "text/csv")


@router.get("/api/questions/{slug}/verdict", response_model=VerdictAnswer)
async def read_verdict(
    call: Call, slug: Slug, method: Method | None = None, subset: Chosen = None
) -> Response:
    """Who leads and whether that is clear; for a closed election, who won and why."""
    found = await answers.latest_standings(await call.view(slug, subset, method), None)
    ranking = found.value.ranking
    verdict = {**found.value.verdict, "method": ranking["method"], "votes": ranking["votes"]}
    return serve(call, Document.about(found.question, subset, verdict, found.is_stale))


@router.get("/api/questions/{slug}/rounds", response_model=RoundsAnswer)
async def read_rounds(call: Call, slug: Slug, subset: Chosen = None) -> Response:
    """A proportional count: who is elected, and the quota, transfers and decision of each round."""
    view = await call.view(slug, subset)
    return serve(call, (await view.get(answers.rounds)).document)


@router.get("/api/questions/{slug}/pairs", response_model=PairsAnswer)
async def read_pairs(call: Call, slug: Slug, subset: Chosen = None) -> Response:
    """The head-to-head counts, as the question's `unranked` reads the votes."""
    view = await call.view(slug, subset)
    return serve(call, (await view.get(pairs)).document)


@router.get("/api/questions/{slug}/explain", response_model=ExplanationAnswer)
async def explain_order(
    call: Call, slug: Slug, a: str, b: str, method: Method | None = None, subset: Chosen = None
) -> Response:
    """Why two items stand as they do."""
    view = await call.view(slug, subset, method)
    return serve(call, (await view.get(answers.explanation_by_names, a, b)).document)


@router.get("/api/questions/{slug}/confidence", response_model=ConfidenceAnswer)
async def read_confidence(
    call: Call, slug: Slug, method: Method | None = None, subset: Chosen = None
) -> Response:
    """A 95% interval for each item's rank, and its chance of being first."""
    view = await call.view(slug, subset, method)
    return serve(call, (await view.get(confidence)).document)


@router.get("/api/questions/{slug}/summary", response_model=SummaryAnswer)
async def read_summary(call: Call, slug: Slug, subset: Chosen = None) -> Response:
    """How many voted, each item's places, and the reliability. For the public, the places need 10 voters."""
    view = await call.view(slug, subset)
    return serve(call, (await view.get(summary, view.fewest_voters)).document)


@router.get("/api/questions/{slug}/groups", response_model=GroupsAnswer)
async def read_groups(
    call: Call, slug: Slug, method: GroupMethod = "mixture", k: GroupCount = None, subset: Chosen = None
) -> Response:
    """Opinion groups. Only the admin is shown one of fewer than 10 voters."""
    view = await call.view(slug, subset)
    return serve(call, (await view.get(groups, method, k, view.fewest_voters)).document)


@router.get("/api/questions/{slug}/segments", response_model=SegmentsAnswer)
async def read_segments(call: Call, slug: Slug, by: str, subset: Chosen = None) -> Response:
    """The values of the tag `by` side by side. They are the organiser's, unless it is the published tag."""
    view = await call.view(slug, subset)
    return serve(call, (await view.get(segments, view.allowed_tag(by), view.fewest_voters)).document)


@router.get("/api/questions/{slug}/trend", response_model=TrendAnswer)
async def read_trend(call: Call, slug: Slug, period: Period | None = None, subset: Chosen = None) -> Response:
    """The ranking period by period. For the public, a period of under 10 voters joins its neighbour."""
    view = await call.view(slug, subset)
    return serve(call, (await view.get(trend, period, view.fewest_voters)).document)


@admin_router.get("/api/admin/questions/{slug}/tags", response_model=TagsAnswer)
async def list_tags(call: Call, slug: Slug) -> Response:
    """The tags of the votes that count, with their values."""
    view = await call.view(slug, action="raw votes")
    return serve(call, (await view.get(tag_list)).document)


@router.get("/api/questions/{slug}/groups/mine")
async def read_own_group(
    call: Call, slug: Slug, method: GroupMethod = "mixture", k: GroupCount = None, subset: Chosen = None
) -> OwnGroup:
    return await answers.own_group(await call.view(slug, subset), method, k)


@admin_router.get("/api/admin/questions/{slug}/groups", response_model=MembersAnswer)
async def read_group_members(
    call: Call, slug: Slug, method: GroupMethod = "mixture", k: GroupCount = None
) -> Response:
    view = await call.view(slug, action="manage")
    return serve(call, (await view.get(answers.members, method, k)).document)


@admin_router.get("/api/admin/questions/{slug}/kendall", response_model=KendallAnswer)
async def read_kendall_score(call: Call, slug: Slug, method: Method | None = None) -> Response:
    """How far the votes are from the ranking: 0 if all agree with it, 1 if all reverse it."""
    view = await call.view(slug, method=method, action="manage")
    return serve(call, (await view.get(answers.kendall, fresh=True)).document)


@admin_router.get("/api/admin/questions/{slug}/judges", response_model=JudgesAnswer)
async def list_judges(call: Call, slug: Slug, query: Annotated[JudgeQuery, Query()]) -> Response:
    """Each voter's agreement with the ranking of the other voters, lowest first."""
    view = await call.view(slug, action="raw votes")
    return serve(call, (await view.get(judges, query.min_votes, query.limit, fresh=True)).document)


async def _open_changes(call: Call, slug: Slug) -> AsyncIterator[AsyncIterator[Document]]:
    """Opens the stream as a dependency, since a refusal must come before the stream's first byte."""
    async with aclosing(await call.service.events.open(call.caller, slug, call.identify)) as changes:
        yield changes


@router.get("/api/questions/{slug}/events", response_class=EventSourceResponse)
async def watch_ranking(
    changes: Annotated[AsyncIterator[Document], Depends(_open_changes)],
) -> AsyncIterator[ServerSentEvent]:
    """Server-sent `ranking` events: one at once, then one for each change, at a limited rate."""
    async for document in changes:
        yield ServerSentEvent(event="ranking", raw_data=document.body.decode())
