"""Making and revoking the admin token, sessions, links, keys and invites. A token is shown once."""

import secrets
from datetime import datetime
from typing import NamedTuple, NotRequired, Self

from pydantic import Field, model_validator
from sqlalchemy import Connection
from typing_extensions import TypedDict

from hammerrank import tags
from hammerrank.errors import Conflict, InvalidInput, NotFound, located
from hammerrank.service.access import addresses, invite_tags, policy, retries, tokens
from hammerrank.service.access.addresses import label_key
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.identity import session_hash
from hammerrank.service.access.owners import Owner
from hammerrank.service.access.preconditions import etag_of, require_etag
from hammerrank.service.runtime.context import Context
from hammerrank.service.runtime.fields import Line, Request
from hammerrank.store import credentials, mailings, outbox, topics
from hammerrank.store.credentials import Credential, Kind, NewCredential, Scope
from hammerrank.store.database import lock_catalogue
from hammerrank.store.outbox import MailKind, MailState
from hammerrank.store.questions import Question
from hammerrank.store.topics import Topic
from hammerrank.store.turnout import ByQuestion, Progress, ballots_wanted, of_invites
from hammerrank.times import as_time

MAX_INVITES_AT_ONCE = 10_000


class NewKey(Request):
    label: Line = "key"


class NewLink(Request):
    label: Line = "link"
    """Whom it is for."""


class InviteTags(Request):
    tags: dict[str, str] = Field(examples=[{"region": "North"}])
    """Each vote that is cast with the invite gets them."""


class NewInvite(Request):
    label: Line | None = None
    email: Line | None = None
    """The link is mailed to this address, and is not in the answer."""
    tags: dict[str, str] = Field({}, examples=[{"region": "North"}])
    """Each vote that is cast with the invite gets them."""


class NewInvites(Request):
    invites: list[NewInvite] = Field([], max_length=MAX_INVITES_AT_ONCE)
    labels: list[Line] = Field([], max_length=MAX_INVITES_AT_ONCE)
    """One invite for each, such as a name. Nothing is mailed to a label."""
    count: int = Field(0, ge=0, le=MAX_INVITES_AT_ONCE, strict=True)
    """This many invites with no label."""

    @model_validator(mode="after")
    def _makes_some(self) -> Self:
        if not self.invites and not self.labels and not self.count:
            raise ValueError("give invites, labels or a count")
        return self


class Invitee(NamedTuple):
    label: str
    tags: str | None = None
    email: str | None = None


class MailStatus(TypedDict):
    kind: MailKind
    """`invitation`, and later `result`. A reminder is never shown, as it would tell when someone voted."""
    state: MailState
    reason: str | None


class JudgeBallots(TypedDict):
    done: int
    wanted: int
    is_behind: bool
    """Whether the judge has ballots left, and can still do them."""


class CredentialReport(TypedDict):
    id: int
    label: str
    revoked: bool
    created_at: datetime
    token: NotRequired[str]
    link: NotRequired[str]
    voter: NotRequired[str]
    tags: NotRequired[dict[str, str]]
    etag: NotRequired[str]
    """The ETag of an invite's tags, for `If-Match`."""
    voted: NotRequired[bool]
    ballots: NotRequired[JudgeBallots]
    """Over the questions that have `ballots_per_judge`."""
    email: NotRequired[str]
    mail: NotRequired[MailStatus]


class Turnout(TypedDict):
    invited: int
    voted: int
    invites: list[CredentialReport]


def make_admin_token(context: Context, *, replace: bool) -> str | None:
    """Returns a new admin token, or None if there is one already and it is not to be replaced."""
    token = tokens.new_token("admin")
    with context.database.write() as connection:
        lock_catalogue(connection)
        if not replace and credentials.of_scope(connection, "admin", Scope()):
            return None
        credentials.remove_kind(connection, "admin")
        credentials.remove_kind(connection, "session")
        credentials.add(connection, "admin", Scope(), [NewCredential(tokens.digest(token))])
    return token


def has_admin_token(context: Context) -> bool:
    with context.database.read() as connection:
        return bool(context.settings.admin_token or credentials.of_scope(connection, "admin", Scope()))


def sign_in(context: Context, caller: Caller) -> str | None:
    """Returns the admin's new session, or None for a link, which the browser keeps itself."""
    if caller.links and not caller.is_admin:
        return None
    policy.require(caller, "manage")
    session = tokens.new_token("session")
    with context.database.write() as connection:
        credentials.add(
            connection, "session", Scope(), [NewCredential(session_hash(context.settings, session))]
        )
    return session


def sign_out(context: Context, caller: Caller, session: str) -> None:
    if caller.links and not caller.is_admin:
        return
    policy.require(caller, "manage")
    with context.database.write() as connection:
        for found in credentials.find_live(connection, [session_hash(context.settings, session)]).values():
            credentials.change(connection, "session", Scope(), found.id, revoked=True)


def make(
    context: Context,
    caller: Caller,
    kind: Kind,
    owner: Owner | None,
    wanted: NewKey | NewLink,
    retry_key: str | None,
) -> CredentialReport:
    """Makes a key or a link. A creator link has no owner."""
    with context.database.write() as connection:
        lock_catalogue(connection)  # its owner cannot be deleted meanwhile
        found = _open(connection, caller, owner, lock=True)
        made = retries.new_tokens(context, caller, retry_key, kind, _scope(found), wanted)
        (report,) = _made_before(connection, made) or add(connection, kind, found, made, [wanted.label])
        return report


def make_invites(
    context: Context, caller: Caller, owner: Owner, wanted: NewInvites, retry_key: str | None
) -> list[CredentialReport]:
    emails = addresses.clean_all([invite.email for invite in wanted.invites])
    invitees = [
        Invitee(invite.label or "", _tags_of(invite), email)
        for invite, email in zip(wanted.invites, emails, strict=True)
    ]
    invitees += map(Invitee, wanted.labels + [""] * wanted.count)
    with context.database.write() as connection:
        lock_catalogue(connection)
        found = owner.open(connection, caller, "manage", lock=True)
        scope = Scope.of(found)
        made = retries.new_tokens(context, caller, retry_key, "invite", scope, wanted, len(invitees))
        if earlier := _made_before(connection, made):
            return earlier
        _require_new_labels(connection, found, invitees)
        invite_tags.require_may_carry(connection, found, (invitee.tags for invitee in invitees))
        if any(emails):
            _start_mailing(context, connection, found, invitees)
        stored = credentials.add(connection, "invite", scope, list(map(_row, invitees, made)), found.limited)
        outbox.queue(connection, "invitation", [invite.id for invite in stored if invite.email])
        return list(map(_report_with, stored, made))


def _start_mailing(
    context: Context, connection: Connection, owner: Topic | Question, invitees: list[Invitee]
) -> None:
    addresses.require_may_mail(context.settings, owner)
    addresses.require_not_over(connection, owner)
    names = [name for one in invitees if one.email for name in (one.email, one.label)]
    addresses.require_new(connection, owner, names)
    mailings.save(connection, Scope.of(owner), closed_at=None)


def _row(invitee: Invitee, token: str) -> NewCredential:
    """A retry derives `token` again. So it must open nothing if the invite is mailed."""
    voter = tokens.our_voter("invite", secrets.token_hex(12))
    row = NewCredential(tokens.digest(token), invitee.label, voter, invitee.tags)
    if invitee.email:
        return row._replace(
            token_hash=credentials.withheld(row.token_hash), email=invitee.email, delivery="mail"
        )
    return row


def _report_with(credential: Credential, token: str) -> CredentialReport:
    return _report(credential) if credential.is_withheld else {**_report(credential), "token": token}


def _made_before(connection: Connection, made: list[str]) -> list[CredentialReport]:
    """Returns what an earlier try of the same request made, less any since reissued or erased."""
    token_of = {tokens.digest(token): token for token in made}
    token_of |= {credentials.withheld(token_hash): token for token_hash, token in token_of.items()}
    found = sorted(credentials.find_any(connection, list(token_of)).values())
    return [_report_with(credential, token_of[credential.token_hash]) for credential in found]


def _tags_of(invite: NewInvite) -> str | None:
    try:
        return invite_tags.encode(invite.tags)
    except InvalidInput as fault:
        if invite.label:
            raise located(fault, repr(invite.label)) from None
        raise


def retag(
    context: Context,
    caller: Caller,
    owner: Owner,
    invite_id: int,
    given: InviteTags,
    if_match: str | None = None,
) -> CredentialReport:
    """Sets the tags of the votes that the invite casts from now on."""
    text = invite_tags.encode(given.tags)
    with context.database.write() as connection:
        lock_catalogue(connection)
        found = owner.open(connection, caller, "manage", lock=True)
        invites = {one.id: one for one in credentials.of_scope(connection, "invite", Scope.of(found))}
        if invite_id not in invites:
            raise unknown("invite", invite_id)
        require_etag(etag_of(invites[invite_id].tags), if_match)
        invite_tags.require_may_carry(connection, found, [text])
        credentials.change(connection, "invite", Scope.of(found), invite_id, tags=text)
    return _report(invites[invite_id]._replace(tags=text))


def remove_tags(context: Context, caller: Caller, owner: Owner) -> None:
    """Removes the tags from all the owner's invites. Votes already cast keep theirs."""
    with context.database.write() as connection:
        credentials.remove_tags(connection, Scope.of(owner.open(connection, caller, "manage", lock=True)))


def add(
    connection: Connection,
    kind: Kind,
    owner: Topic | Question | None,
    made: list[str],
    labels: list[str],
) -> list[CredentialReport]:
    """Stores keys or links. `made` are their tokens."""
    rows = list(map(NewCredential, map(tokens.digest, made), labels))
    stored = credentials.add(connection, kind, _scope(owner), rows, limited=bool(owner and owner.limited))
    return list(map(_report_with, stored, made))


def list_all(context: Context, caller: Caller, kind: Kind, owner: Owner | None) -> list[CredentialReport]:
    with context.database.read() as connection:
        scope = _scope(_open(connection, caller, owner))
        return list(map(_report, credentials.of_scope(connection, kind, scope)))


def turnout(context: Context, caller: Caller, owner: Owner) -> Turnout:
    with context.database.read() as connection:
        found = owner.open(connection, caller, "manage")
        opened = topics.questions_of(connection, found)
        invites = credentials.of_scope(connection, "invite", Scope.of(found))
        roll = of_invites(connection, opened, invites)
        wanted = {one: number for one in opened if (number := ballots_wanted(connection, one))}
        mails = outbox.of_scope(connection, Scope.of(found), "invitation")
        mails += outbox.of_scope(connection, Scope.of(found), "result")
    reports: dict[int, CredentialReport] = {}
    for invite in invites:
        reports[invite.id] = {**_report(invite), "voted": invite.id in roll.progress}
        if wanted:
            reports[invite.id]["ballots"] = _ballots_of(invite, roll.progress.get(invite.id, {}), wanted)
    for mail in mails:
        reports[mail.invite_id]["mail"] = {"kind": mail.kind, "state": mail.state, "reason": mail.reason}
    return {"invited": len(roll.invited), "voted": len(roll.progress), "invites": list(reports.values())}


def _ballots_of(invite: Credential, progress: ByQuestion, wanted: dict[Question, int]) -> JudgeBallots:
    """Sums a judge's ballots over the questions. More than enough on one makes up for no other."""
    done, is_behind = 0, False
    for question, number in wanted.items():
        own = progress.get(question.id, Progress())
        done += min(own.ballots, number)
        if not question.closed and not own.is_finished(number):
            is_behind = True
    return {"done": done, "wanted": sum(wanted.values()), "is_behind": is_behind and not invite.revoked}


def revoke(context: Context, caller: Caller, kind: Kind, owner: Owner | None, credential_id: int) -> None:
    """Revokes the credential. Votes already cast with it stand."""
    _change(context, caller, kind, owner, credential_id, revoked=True)


def reissue(
    context: Context, caller: Caller, kind: Kind, owner: Owner, credential_id: int
) -> CredentialReport:
    """Gives the same credential a new token, so a lost invite never becomes a second vote."""
    token = tokens.new_token(kind)
    changes = {"revoked": False, "token_hash": tokens.digest(token), "delivery": "hand"}
    return {
        **_report(_change(context, caller, kind, owner, credential_id, **changes)),
        "token": token,
    }


def _open(
    connection: Connection, caller: Caller, owner: Owner | None, *, lock: bool = False
) -> Topic | Question | None:
    if owner is None:
        policy.require(caller, "manage")
        return None
    return owner.open(connection, caller, "manage", lock=lock)


def _scope(owner: Topic | Question | None) -> Scope:
    return Scope.of(owner) if owner else Scope()


def _require_new_labels(connection: Connection, found: Topic | Question, invitees: list[Invitee]) -> None:
    """Two invites that open one question would give one person two votes. A revoked one can be reissued."""
    labels = [invitee.label for invitee in invitees if invitee.label and not invitee.email]
    if not labels:
        return
    twice = "is listed twice. If they are two people, give each a label of their own"
    taken = {label_key(name): twice for one in invitees if one.email for name in (one.label, one.email)}
    taken |= {
        label_key(name): f"already has an invite to {place}. Reissue that one, or use another label"
        for place, invite in addresses.rival_invites(connection, found)
        for name in (invite.label, invite.email or "")
    }
    for label in labels:
        if label_key(label) in taken:
            raise Conflict("label_taken", f"{label!r} {taken[label_key(label)]}.")
        taken[label_key(label)] = twice


def _change(
    context: Context,
    caller: Caller,
    kind: Kind,
    owner: Owner | None,
    credential_id: int,
    **changes: object,
) -> Credential:
    with context.database.write() as connection:
        lock_catalogue(connection)
        found = _open(connection, caller, owner, lock=True)
        if not (changed := credentials.change(connection, kind, _scope(found), credential_id, **changes)):
            raise unknown(kind, credential_id)
    return changed


def unknown(kind: Kind, credential_id: int) -> NotFound:
    return NotFound(f"unknown_{kind}", f"There is no {kind} {credential_id} here.")


def _report(credential: Credential) -> CredentialReport:
    report: CredentialReport = {
        "id": credential.id,
        "label": credential.label,
        "revoked": credential.revoked,
        "created_at": as_time(credential.created_at),
    }
    if credential.voter:
        report["voter"], report["tags"] = credential.voter, tags.decode(credential.tags)
        report["etag"] = etag_of(credential.tags)
    if credential.email:
        report["email"] = credential.email
    return report
