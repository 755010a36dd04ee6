"""The admin's pages."""

from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Query, Response

from hammerrank.formats import FORMATS
from hammerrank.http.call import Call
from hammerrank.http.routing import AdminRoute, After
from hammerrank.service.access import credentials
from hammerrank.service.access.owners import Owner, OwnerKind
from hammerrank.service.catalogue import administration
from hammerrank.service.catalogue.administration import Overview
from hammerrank.service.catalogue.question_settings import QuestionSettings
from hammerrank.service.files import import_history
from hammerrank.service.results.judges import JudgeQuery
from hammerrank.service.runtime.fields import Slug, as_milliseconds
from hammerrank.service.voting import moderation
from hammerrank.service.voting.moderation import VoteFilter, VoteQuery
from hammerrank.web.home import read_catalogue
from hammerrank.web.listing import ListingQuery
from hammerrank.web.rendering import page, page_router

Search = Annotated[ListingQuery, Query()]

router, admin_router = page_router(), page_router(AdminRoute)


@router.get("/admin")
async def show_dashboard(call: Call, after: After = "") -> Response:
    """Anyone else gets the sign-in form."""
    if not call.caller.is_admin:
        return await page(call, "admin/sign_in.html")
    return await page(call, "admin/dashboard.html", catalogue=await read_catalogue(call, call.caller, after))


@admin_router.get("/admin/new/{kind}")
async def show_creation(call: Call, kind: OwnerKind) -> Response:
    return await page(call, "admin/new.html", kind=kind)


@admin_router.get("/admin/import")
async def show_first_import(call: Call) -> Response:
    return await page(call, "admin/import.html", formats=FORMATS)


@admin_router.get("/admin/{kind}/{slug}")
async def show_overview(call: Call, kind: OwnerKind, slug: Slug) -> Response:
    return await _tab(call, Owner(kind, slug), "overview")


@admin_router.get("/admin/{kind}/{slug}/settings")
async def show_settings(call: Call, kind: OwnerKind, slug: Slug) -> Response:
    return await _tab(call, Owner(kind, slug), "settings")


@admin_router.get("/admin/{kind}/{slug}/items")
async def show_items(call: Call, kind: OwnerKind, slug: Slug, search: Search) -> Response:
    owner = Owner(kind, slug)
    overview = await call.run(administration.overview, owner)
    listed = sorted(overview.items, key=lambda item: item["status"] != "pending")
    return await _tab(call, owner, "items", overview, listing=search.of(listed, lambda item: item["name"]))


@admin_router.get("/admin/{kind}/{slug}/invites")
async def show_invites(call: Call, kind: OwnerKind, slug: Slug, search: Search) -> Response:
    owner = Owner(kind, slug)
    turnout = await call.run(credentials.turnout, owner)
    listing = search.of(turnout["invites"], lambda invite: invite["label"])
    return await _tab(call, owner, "invites", turnout=turnout, listing=listing)


@admin_router.get("/admin/{kind}/{slug}/keys")
async def show_keys(call: Call, kind: OwnerKind, slug: Slug) -> Response:
    owner = Owner(kind, slug)
    return await _tab(call, owner, "keys", keys=await call.run(credentials.list_all, "key", owner))


@admin_router.get("/admin/questions/{slug}/votes")
async def show_votes(call: Call, slug: Slug, query: Annotated[VoteQuery, Query()]) -> Response:
    if query.until and not query.until.microsecond:  # the page shows whole seconds
        query.until = query.until.replace(microsecond=999_000)
    query.voter = query.voter and query.voter.strip()
    which = query.model_dump(mode="json", include=set(VoteFilter.model_fields), exclude_none=True)
    # What is done to all that match must spare the votes that arrive after the page is drawn.
    now = datetime.now(UTC)
    until = min(now, query.until or now, key=as_milliseconds)
    return await _tab(
        call,
        Owner("questions", slug),
        "votes",
        given=dict(call.query_params),
        which=which and which | {"until": until.isoformat()},
        found=await call.run(moderation.list_votes, slug, query),
    )


@admin_router.get("/admin/questions/{slug}/files")
async def show_files(call: Call, slug: Slug) -> Response:
    imports = await call.run(import_history.list_imports, slug)
    return await _tab(call, Owner("questions", slug), "files", imports=imports, formats=FORMATS)


@admin_router.get("/admin/topics/{slug}/files")
async def show_topic_files(call: Call, slug: Slug) -> Response:
    return await _tab(call, Owner("topics", slug), "files", formats=FORMATS)


@admin_router.get("/admin/questions/{slug}/judges")
async def show_judges(call: Call, slug: Slug, query: Annotated[JudgeQuery, Query()]) -> Response:
    return await _tab(call, Owner("questions", slug), "judges", query=query)


@admin_router.get("/admin/questions/{slug}/parts/judges")
async def read_judges(call: Call, slug: Slug, query: Annotated[JudgeQuery, Query()]) -> Response:
    """Apart from its page, as it reads every vote."""
    report = await call.service.judges.doubtful_first(call.caller, slug, query)
    return await page(call, "parts/judges.html", report=report)


async def _tab(
    call: Call, owner: Owner, tab: str, overview: Overview | None = None, **context: Any
) -> Response:
    subject, listed, etag = overview or await call.run(administration.overview, owner)
    return await page(
        call,
        f"admin/{tab}.html",
        tab=tab,
        subject=subject,
        etag=etag,
        is_topic=owner.kind == "topics",
        path=f"/{owner.kind}/{owner.slug}",
        shared=_shared_settings(subject),
        waiting=sum(item["status"] == "pending" for item in listed),
        **context,
    )


def _shared_settings(subject: Any) -> dict[str, Any]:
    """The settings on which all its questions agree."""
    summaries = subject.get("questions", [subject])
    values = {name: {summary[name] for summary in summaries} for name in QuestionSettings.model_fields}
    return {name: found.pop() for name, found in values.items() if len(found) == 1}
