"""The admin's pages."""

import re
from collections import Counter, defaultdict
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any, cast

from fastapi import Query, Response

from hammerrank.analysis.judges import judges
from hammerrank.errors import NotFound
from hammerrank.http.call import Call
from hammerrank.http.routing import After
from hammerrank.service.access import credentials, tokens
from hammerrank.service.access.invite_tags import MAX_INVITE_TAGS
from hammerrank.service.access.owners import Owner, OwnerKind
from hammerrank.service.catalogue import administration, item_editing, organisers
from hammerrank.service.catalogue.administration import Overview
from hammerrank.service.catalogue.questions import QuestionSummary
from hammerrank.service.files import import_history
from hammerrank.service.mail import organising
from hammerrank.service.results.answers import JudgeQuery
from hammerrank.service.runtime.fields import RowId, Slug
from hammerrank.service.voting import moderation
from hammerrank.service.voting.moderation import VoteFilter, VoteQuery
from hammerrank.times import as_milliseconds
from hammerrank.web.home import Catalogue, read_catalogue
from hammerrank.web.layouts import shared_settings
from hammerrank.web.listing import ListingQuery
from hammerrank.web.live import LiveAdminRoute
from hammerrank.web.rendering import page, page_router

LOCAL_ADDRESS = re.compile(r"https?://(localhost|127[.\d]+|0\.0\.0\.0|\[::1?\])(:\d+)?")

Search = Annotated[ListingQuery, Query()]


class JudgeSearch(JudgeQuery):
    find: str = ""


router, admin_router = page_router(), page_router(LiveAdminRoute)


@router.get("/admin")
async def show_dashboard(call: Call, after: After = "") -> Response:
    """Whoever runs nothing and may create nothing gets the sign-in form."""
    if call.caller.is_admin:
        catalogue = await read_catalogue(call, call.caller, after)
    elif call.caller.links or call.service.may_create(call.caller):
        own = await call.run(organisers.organised)
        catalogue = Catalogue(own["topics"], own["questions"], None)
    else:
        return await page(call, "admin/sign_in.html")
    return await page(call, "admin/dashboard.html", catalogue=catalogue)


@admin_router.get("/admin/creators")
async def show_creators(call: Call) -> Response:
    links = await call.run(credentials.list_all, "creator", None)
    return await page(call, "admin/creators.html", links=links, made=await call.run(organisers.creations))


@router.get("/admin/new/{kind}")
async def show_creation(call: Call, kind: OwnerKind) -> Response:
    await call.run(organisers.require_may_create)
    return await page(call, "admin/new.html", kind=kind)


@admin_router.get("/admin/import")
async def show_first_import(call: Call) -> Response:
    await call.run(organisers.require_may_choose_slug)
    return await page(call, "admin/import.html")


@admin_router.get("/admin/{kind}/{slug}")
async def show_overview(call: Call, kind: OwnerKind, slug: Slug) -> Response:
    owner = Owner(kind, slug)
    turnout = await call.run(credentials.turnout, owner)
    own = (await call.run(organisers.rights, owner)).own_link
    held = [token for token, link in (await call.held_links()).items() if link == own]
    link = call.admin_link(held[0], f"/{kind}/{slug}") if held else None
    return await _tab(call, owner, "overview", turnout=turnout, organiser_link=link)


@admin_router.get("/admin/{kind}/{slug}/settings")
async def show_settings(call: Call, kind: OwnerKind, slug: Slug) -> Response:
    owner = Owner(kind, slug)
    return await _tab(call, owner, "settings", known_tags=await call.run(administration.known_tags, owner))


@admin_router.get("/admin/{kind}/{slug}/items")
async def show_items(call: Call, kind: OwnerKind, slug: Slug, search: Search) -> Response:
    owner = Owner(kind, slug)
    overview = await call.run(administration.overview, owner)
    listed = sorted(overview.items, key=lambda item: item["status"] != "pending")
    listing, by_id = search.of(listed, lambda item: item["name"]), {item["id"]: item for item in listed}
    differing = await _closed_questions_that_differ(call, overview)
    return await _tab(call, owner, "items", overview, listing=listing, by_id=by_id, differing=differing)


async def _closed_questions_that_differ(call: Call, overview: Overview) -> dict[int, list[QuestionSummary]]:
    """By item id, the closed questions that show what their topic hides, or hide what it shows."""
    statuses = {item["id"]: item["status"] for item in overview.items}
    differing = defaultdict(list)
    for question in cast(list[QuestionSummary], overview.subject.get("questions", [])):
        if question["closed"]:
            for item in await call.run(item_editing.list_items, Owner("questions", question["slug"])):
                if {item["status"], statuses.get(item["id"])} == {"shown", "hidden"}:
                    differing[item["id"]].append(question)
    return differing


@admin_router.get("/admin/{kind}/{slug}/items/{item_id}")
async def show_item(call: Call, kind: OwnerKind, slug: Slug, item_id: RowId) -> Response:
    owner = Owner(kind, slug)
    overview = await call.run(administration.overview, owner)
    by_id = {item["id"]: item for item in overview.items}
    if item_id not in by_id:
        raise NotFound("unknown_item", "There is no such item.")
    return await _tab(call, owner, "items", overview, "item", item=by_id[item_id], by_id=by_id)


@admin_router.get("/admin/{kind}/{slug}/invites")
async def show_invites(call: Call, kind: OwnerKind, slug: Slug, search: Search) -> Response:
    owner = Owner(kind, slug)
    turnout = await call.run(credentials.turnout, owner)
    listing, mail = (
        search.of(turnout["invites"], _found_by),
        await call.run(organising.read_if_allowed, owner),
    )
    used = Counter(name for invite in turnout["invites"] for name in invite["tags"])
    names = [name for name, _ in used.most_common(MAX_INVITE_TAGS)]
    return await _tab(call, owner, "invites", turnout=turnout, listing=listing, tag_names=names, mail=mail)


def _found_by(invite: credentials.CredentialReport) -> str:
    words = [invite["label"], invite.get("email", ""), *invite["tags"].values()]
    if "mail" in invite:
        words.append(invite["mail"]["state"])
    if "ballots" in invite and invite["ballots"]["is_behind"]:
        words.append("behind")
    return " ".join(words)


@admin_router.get("/admin/{kind}/{slug}/organisers")
async def show_organisers(call: Call, kind: OwnerKind, slug: Slug) -> Response:
    owner = Owner(kind, slug)
    return await _tab(
        call, owner, "organisers", links=await call.run(credentials.list_all, "organiser", owner)
    )


@admin_router.get("/admin/{kind}/{slug}/keys")
async def show_keys(call: Call, kind: OwnerKind, slug: Slug) -> Response:
    owner = Owner(kind, slug)
    return await _tab(call, owner, "keys", keys=await call.run(credentials.list_all, "key", owner))


@admin_router.get("/admin/questions/{slug}/votes")
async def show_votes(call: Call, slug: Slug, query: Annotated[VoteQuery, Query()]) -> Response:
    owner = Owner("questions", slug)
    overview = await call.run(administration.overview, owner)
    if overview.subject.get("votes") is None:
        return await _tab(
            call, owner, "votes", overview, "sealed", turnout=await call.run(credentials.turnout, owner)
        )
    if query.until and not query.until.microsecond:  # the page shows whole seconds
        query.until = query.until.replace(microsecond=999_000)
    query.since, query.until = _with_zone(query.since), _with_zone(query.until)
    labels = await call.run(administration.invite_labels, slug)
    if query.voter:
        query.voter = await _voter_called(call, slug, query.voter.strip(), labels)
    which = query.model_dump(mode="json", include=set(VoteFilter.model_fields), exclude_none=True)
    # What is done to all that match must spare the votes that arrive after the page is drawn.
    now = datetime.now(UTC)
    until = min(now, query.until or now, key=as_milliseconds)
    return await _tab(
        call,
        owner,
        "votes",
        overview,
        given=dict(call.query_params),
        which={**which, "until": until.isoformat()} if which else {},
        found=await call.run(moderation.list_votes, slug, query),
        query=query,
        labels=labels,
        name_of=partial(_voter_name, labels),
    )


def _with_zone(time: datetime | None) -> datetime | None:
    """A time with no zone is UTC to the server, but would be local to the page's script."""
    return time.replace(tzinfo=UTC) if time and not time.tzinfo else time


async def _voter_called(call: Call, slug: str, name: str, labels: dict[str, str]) -> str:
    """Returns the id of the one voter whom the pages call this, unless the name is itself an id."""
    if (await call.run(moderation.list_votes, slug, VoteQuery(voter=name, limit=1)))["matching"]:
        return name
    invited = [voter for voter, label in labels.items() if label.casefold() == name.casefold()]
    if len(invited) == 1:
        return invited[0]
    kind, _, digits = name.lower().partition(" ")
    prefix = tokens.our_voter(kind, digits)
    if digits and tokens.is_unique(prefix):
        return await call.run(moderation.only_voter_starting_with, slug, prefix) or name
    return name


def _voter_name(labels: dict[str, str], voter: str) -> str:
    """Returns the name on the voter's invite, or their id. One that we made up is shortened."""
    if voter in labels:
        return labels[voter]
    if tokens.is_unique(voter):
        kind, _, digits = voter.removeprefix(tokens.OUR_MARK).partition(":")
        return f"{kind.capitalize()} {digits[:8]}"
    return voter


@admin_router.get("/admin/questions/{slug}/files")
async def show_files(call: Call, slug: Slug) -> Response:
    imports = await call.run(import_history.list_imports, slug)
    return await _tab(call, Owner("questions", slug), "files", imports=imports)


@admin_router.get("/admin/topics/{slug}/files")
async def show_topic_files(call: Call, slug: Slug) -> Response:
    return await _tab(call, Owner("topics", slug), "files")


@admin_router.get("/admin/questions/{slug}/judges")
async def show_judges(call: Call, slug: Slug, query: Annotated[JudgeSearch, Query()]) -> Response:
    return await _tab(call, Owner("questions", slug), "judges", query=query)


@admin_router.get("/admin/questions/{slug}/parts/judges")
async def read_judges(call: Call, slug: Slug, query: Annotated[JudgeSearch, Query()]) -> Response:
    """Serves the table of judges apart from its page, as it reads every vote."""
    view = await call.view(slug, action="raw votes")
    report = (await view.get(judges, query.min_votes, None if query.find else query.limit, fresh=True)).value
    excluded = await call.run(moderation.excluded_by_voter, slug)
    name_of = partial(_voter_name, await call.run(administration.invite_labels, slug))
    wanted = query.find.strip().casefold()

    def is_wanted(voter: str) -> bool:
        return wanted in name_of(voter).casefold()

    return await page(
        call,
        "parts/judges.html",
        slug=slug,
        query=query,
        report=report,
        name_of=name_of,
        quota=await call.run(moderation.ballots_wanted, slug),
        found=await call.in_thread(lambda: [one for one in report["judges"] if is_wanted(one["voter"])]),
        excluded={voter: number for voter, number in excluded.items() if is_wanted(voter)},
    )


async def _tab(
    call: Call, owner: Owner, tab: str, overview: Overview | None = None, template: str = "", **context: Any
) -> Response:
    subject, listed, etag = overview or await call.run(administration.overview, owner)
    return await page(
        call,
        f"admin/{template or tab}.html",
        rights=await call.run(organisers.rights, owner),
        tab=tab,
        subject=subject,
        etag=etag,
        is_topic=owner.kind == "topics",
        is_local=bool(LOCAL_ADDRESS.fullmatch(call.base_address)),
        path=f"/{owner.kind}/{owner.slug}",
        shared=shared_settings(subject),
        waiting=sum(item["status"] == "pending" for item in listed),
        **context,
    )
