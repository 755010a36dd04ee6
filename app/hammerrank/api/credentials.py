"""Keys for back ends, invites for voters, and the admin's session in a browser."""

import csv
import io
from typing import Literal

from fastapi import Response
from typing_extensions import TypedDict

from hammerrank.formats import as_spreadsheet_text
from hammerrank.http.call import SESSION_COOKIE, Call
from hammerrank.http.routing import answers_in, as_download, routers
from hammerrank.service.access import credentials
from hammerrank.service.access.credentials import CredentialReport, NewInvites, NewKey, Turnout
from hammerrank.service.access.identity import SESSION_LIFETIME
from hammerrank.service.access.owners import Owner, OwnerKind
from hammerrank.service.runtime.fields import RowId, Slug

_, admin_router = routers("Keys and invites")


class Keys(TypedDict):
    keys: list[CredentialReport]


class Invites(TypedDict):
    invites: list[CredentialReport]


@admin_router.post("/api/admin/session", status_code=204)
async def sign_in(call: Call, response: Response) -> None:
    """Trades the admin token for a cookie, so that a browser need not keep the token."""
    call.set_cookie(response, SESSION_COOKIE, await call.run(credentials.sign_in), SESSION_LIFETIME // 1000)


@admin_router.delete("/api/admin/session", status_code=204)
async def sign_out(call: Call, response: Response) -> None:
    await call.run(credentials.sign_out, call.cookies.get(SESSION_COOKIE, ""))
    call.set_cookie(response, SESSION_COOKIE, "", 0)


@admin_router.post("/api/admin/{kind}/{slug}/keys", status_code=201)
async def make_key(call: Call, kind: OwnerKind, slug: Slug, key: NewKey | None = None) -> CredentialReport:
    """Its token is shown this once."""
    return await call.run(credentials.make_key, Owner(kind, slug), key or NewKey())


@admin_router.get("/api/admin/{kind}/{slug}/keys")
async def list_keys(call: Call, kind: OwnerKind, slug: Slug) -> Keys:
    return {"keys": await call.run(credentials.list_keys, Owner(kind, slug))}


@admin_router.delete("/api/admin/{kind}/{slug}/keys/{key_id}", status_code=204)
async def revoke_key(call: Call, kind: OwnerKind, slug: Slug, key_id: RowId) -> None:
    await call.run(credentials.revoke, "key", Owner(kind, slug), key_id)


@admin_router.post(
    "/api/admin/{kind}/{slug}/invites",
    status_code=201,
    response_model=Invites,
    responses=answers_in("text/csv", status=201),
)
async def make_invites(
    call: Call, kind: OwnerKind, slug: Slug, wanted: NewInvites, format: Literal["json", "csv"] = "json"
) -> Invites | Response:
    """Their links are shown this once."""
    owner = Owner(kind, slug)
    invites = [
        _with_link(call, owner, invite) for invite in await call.run(credentials.make_invites, owner, wanted)
    ]
    if format == "json":
        return {"invites": invites}
    table = io.StringIO()
    rows = ([invite["id"], as_spreadsheet_text(invite["label"]), invite["link"]] for invite in invites)
    csv.writer(table).writerows([["id", "label", "link"], *rows])
    return Response(table.getvalue().encode("utf-8-sig"), 201, as_download(f"{slug}-invites.csv"), "text/csv")


@admin_router.get("/api/admin/{kind}/{slug}/invites")
async def read_turnout(call: Call, kind: OwnerKind, slug: Slug) -> Turnout:
    return await call.run(credentials.turnout, Owner(kind, slug))


@admin_router.delete("/api/admin/{kind}/{slug}/invites/{invite_id}", status_code=204)
async def revoke_invite(call: Call, kind: OwnerKind, slug: Slug, invite_id: RowId) -> None:
    """A vote already cast with it stands until it is excluded."""
    await call.run(credentials.revoke, "invite", Owner(kind, slug), invite_id)


@admin_router.post("/api/admin/{kind}/{slug}/invites/{invite_id}/reissue")
async def reissue_invite(call: Call, kind: OwnerKind, slug: Slug, invite_id: RowId) -> CredentialReport:
    """A new link for the same voter. The old one stops working."""
    owner = Owner(kind, slug)
    return _with_link(call, owner, await call.run(credentials.reissue_invite, owner, invite_id))


def _with_link(call: Call, owner: Owner, invite: CredentialReport) -> CredentialReport:
    # Browsers never send a fragment, so the token reaches no log and no link scanner's request.
    return {**invite, "link": f"{call.base_address}/{owner.kind}/{owner.slug}/vote#invite={invite['token']}"}
