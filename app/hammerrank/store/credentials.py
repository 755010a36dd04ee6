"""Hashes of the admin's token and sessions, of keys and of invites; and the key that hides addresses."""

import secrets
from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, and_, bindparam, delete, func, insert, select, update

from hammerrank.errors import NotFound
from hammerrank.store import bulk, journal, questions, tables, topics
from hammerrank.store.database import Database, lock_catalogue
from hammerrank.store.journal import InviteChange
from hammerrank.store.questions import Question
from hammerrank.store.stamps import now
from hammerrank.store.tables import credentials, mailed_links, outbox
from hammerrank.store.topics import Topic

Kind = Literal["admin", "session", "creator", "organiser", "key", "invite"]
Delivery = Literal["mail", "corrected", "hand"]
"""Where an invite's links have gone: to its first address alone, to another too, or ever to the organiser."""

WITHHELD = "withheld:"


class Scope(NamedTuple):
    """A whole topic, one question, or (for the admin's credentials) neither."""

    topic_id: int | None = None
    question_id: int | None = None

    @classmethod
    def of(cls, owner: Topic | Question) -> "Scope":
        return cls(question_id=owner.id) if isinstance(owner, Question) else cls(topic_id=owner.topic_id)

    @classmethod
    def opening(cls, owner: Topic | Question) -> list["Scope"]:
        """The scopes whose invites open the owner: its own, and its topic's."""
        if isinstance(owner, Question) and owner.topic:
            return [cls.of(owner), cls(topic_id=owner.topic_id)]
        return [cls.of(owner)]

    def matches(self, table: Table) -> ColumnElement[bool]:
        return and_(table.c.topic_id == self.topic_id, table.c.question_id == self.question_id)

    def covers(self, owner: Topic | Question) -> bool:
        return self.topic_id == owner.topic_id or (
            isinstance(owner, Question) and self.question_id == owner.id
        )


class Credential(NamedTuple):
    id: int
    kind: Kind
    token_hash: str
    label: str
    topic_id: int | None
    question_id: int | None
    voter: str | None
    revoked: bool
    created_at: int
    limited: bool
    tags: str | None
    email: str | None
    delivery: Delivery

    @property
    def name(self) -> str:
        """It may be an address, so it is only for its organisers and its own holder."""
        return self.label or self.email or f"Invite {self.id}"

    @property
    def takes_mail(self) -> bool:
        return self.email is not None and not self.revoked

    @property
    def is_withheld(self) -> bool:
        """Whether only its mailed links open it."""
        return self.token_hash.startswith(WITHHELD)

    @property
    def scope(self) -> Scope:
        return Scope(self.topic_id, self.question_id)


class NewCredential(NamedTuple):
    token_hash: str
    label: str = ""
    voter: str | None = None
    tags: str | None = None
    email: str | None = None
    delivery: Delivery = "hand"


_HASHES = bindparam("hashes", expanding=True, type_=credentials.c.token_hash.type)
_LIVE = (
    select(credentials.c.token_hash.label("shown"), credentials)
    .where(credentials.c.token_hash.in_(_HASHES), ~credentials.c.revoked)
    .union_all(
        select(mailed_links.c.token_hash, credentials)
        .join_from(mailed_links, credentials)
        .where(mailed_links.c.token_hash.in_(_HASHES), ~credentials.c.revoked)
    )
)


def withheld(token_hash: str) -> str:
    """Returns a `token_hash` that no token has. A retry of its request still finds the invite."""
    return WITHHELD + token_hash


def _within(kind: Kind, scope: Scope) -> ColumnElement[bool]:
    return and_(credentials.c.kind == kind, scope.matches(credentials))


def owner_of(connection: Connection, scope: Scope) -> Topic | Question | None:
    """Returns None if it has been deleted."""
    owner: Topic | Question | None
    if scope.topic_id:
        owner = topics.find_by_id(connection, scope.topic_id)
    else:
        try:
            owner = questions.by_id(connection, scope.question_id or 0)
        except NotFound:
            return None
    return owner if owner and owner.slug else None


def find_live(connection: Connection, token_hashes: Collection[str]) -> dict[str, Credential]:
    rows = connection.execute(_LIVE, {"hashes": list(token_hashes)}).all()
    return {shown: Credential._make(columns) for shown, *columns in rows}


def find_any(connection: Connection, token_hashes: Sequence[str]) -> dict[str, Credential]:
    """Returns the credentials with these hashes, including revoked ones."""
    return {
        row.token_hash: Credential._make(row)
        for chunk in bulk.in_chunks(token_hashes)
        for row in connection.execute(select(credentials).where(credentials.c.token_hash.in_(chunk)))
    }


def of_scope(connection: Connection, kind: Kind, scope: Scope) -> list[Credential]:
    statement = select(credentials).where(_within(kind, scope)).order_by(credentials.c.id)
    return list(map(Credential._make, connection.execute(statement)))


def add(
    connection: Connection,
    kind: Kind,
    scope: Scope,
    rows: Sequence[NewCredential],
    limited: bool = False,
) -> list[Credential]:
    shared = {"kind": kind, "revoked": False, "limited": limited, "created_at": now(), **scope._asdict()}
    values = [{**row._asdict(), **shared} for row in rows]
    statement = insert(credentials).returning(*credentials.c, sort_by_parameter_order=True)
    added = list(map(Credential._make, connection.execute(statement, values)))
    if kind == "invite":
        journal.of(connection).invites += [InviteChange(None, invite) for invite in added]
    return added


def change(
    connection: Connection, kind: Kind, scope: Scope, credential_id: int, **changes: Any
) -> Credential | None:
    """A new token ends an invite's mailed links. A revocation, or a change of address, also ends its mail."""
    changed = _update(connection, _within(kind, scope) & (credentials.c.id == credential_id), changes)
    if not changed:
        return None
    if "token_hash" in changes or changes.get("revoked"):
        connection.execute(delete(mailed_links).where(mailed_links.c.invite_id == credential_id))
    if "email" in changes or changes.get("revoked"):
        connection.execute(delete(outbox).where(outbox.c.invite_id == credential_id))
    return changed[0]


def _update(connection: Connection, which: ColumnElement[bool], changes: dict[str, Any]) -> list[Credential]:
    found = list(map(Credential._make, connection.execute(select(credentials).where(which))))
    connection.execute(update(credentials).where(which).values(**changes))
    changed = [credential._replace(**changes) for credential in found]
    for before, after in zip(found, changed, strict=True):
        if before.kind == "invite":
            journal.of(connection).invites.append(InviteChange(before, after))
    return changed


def remove_kind(connection: Connection, kind: Kind, before: int | None = None) -> None:
    statement = delete(credentials).where(credentials.c.kind == kind)
    if before is not None:
        statement = statement.where(credentials.c.created_at < before)
    connection.execute(statement)


def find_invite(connection: Connection, voter: str) -> Credential | None:
    row = connection.execute(select(credentials).where(credentials.c.voter == voter)).first()
    return Credential._make(row) if row else None


def find_by_id(connection: Connection, credential_id: int) -> Credential | None:
    row = connection.execute(select(credentials).where(credentials.c.id == credential_id)).first()
    return Credential._make(row) if row else None


def lock_invite(connection: Connection, invite_id: int) -> Credential | None:
    """Its address cannot change until the transaction ends, so no link is made for an old one."""
    return _lock(connection, (credentials.c.kind == "invite") & (credentials.c.id == invite_id))


def lock_by_address(connection: Connection, scope: Scope, email: str) -> Credential | None:
    return _lock(connection, _within("invite", scope) & (func.lower(credentials.c.email) == email.lower()))


def _lock(connection: Connection, which: ColumnElement[bool]) -> Credential | None:
    row = connection.execute(select(credentials).where(which).with_for_update(key_share=True)).first()
    return Credential._make(row) if row else None


def add_link(connection: Connection, invite_id: int, token_hash: str) -> None:
    connection.execute(insert(mailed_links).values(token_hash=token_hash, invite_id=invite_id))


def invites_with_links(connection: Connection, invite_ids: Sequence[int]) -> set[int]:
    """Returns those of the invites for which a link has been mailed."""
    statement = select(mailed_links.c.invite_id).distinct()
    found: set[int] = set()
    for chunk in bulk.in_chunks(invite_ids):
        found.update(connection.scalars(statement.where(mailed_links.c.invite_id.in_(chunk))))
    return found


def remove_link(connection: Connection, token_hash: str) -> None:
    connection.execute(delete(mailed_links).where(mailed_links.c.token_hash == token_hash))


def forget_addresses(connection: Connection, scope: Scope, voter: str | None = None) -> None:
    """Removes the addresses and the mail of the scope's invites, or only this voter's. Links still work."""
    which = _within("invite", scope)
    if voter is not None:
        which &= credentials.c.voter == voter
    connection.execute(update(credentials).where(which).values(email=None))
    connection.execute(delete(outbox).where(outbox.c.invite_id.in_(select(credentials.c.id).where(which))))


def remove_invite(connection: Connection, invite: Credential) -> None:
    connection.execute(delete(credentials).where(credentials.c.id == invite.id))
    journal.of(connection).invites.append(InviteChange(invite, None))


def any_tagged(connection: Connection, scope: Scope) -> bool:
    tagged = select(credentials.c.id).where(_within("invite", scope), credentials.c.tags.is_not(None))
    return connection.scalar(tagged.limit(1)) is not None


def remove_tags(connection: Connection, scope: Scope, voter: str | None = None) -> None:
    """Removes the tags from the scope's invites, or only from this voter's."""
    which = _within("invite", scope) & credentials.c.tags.is_not(None)
    if voter is not None:
        which &= credentials.c.voter == voter
    _update(connection, which, {"tags": None})


def address_key(database: Database) -> bytes:
    """Returns the server's secret key. It writes only on first use, so a held lock stops no later start."""
    stored = select(tables.secrets.c.value).where(tables.secrets.c.name == "address")
    with database.connect() as connection:
        key = connection.scalar(stored)
    if key is None:
        with database.write() as connection:
            lock_catalogue(connection)
            if (key := connection.scalar(stored)) is None:
                key = secrets.token_hex(32)
                connection.execute(insert(tables.secrets).values(name="address", value=key))
    return bytes.fromhex(key)
