"""The schema. Times are milliseconds since 1970, in UTC."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    text,
)

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(column_0_name)s_fkey",
        "uq": "%(table_name)s_%(column_0_name)s_key",
        "ix": "%(table_name)s_%(column_0_name)s_idx",
    }
)

ADMITTED = ("counted", "excluded", "replaced-counted", "replaced-excluded")
"""The statuses of a vote that its network's limit let through, and that counts or can come to count again."""
EXCLUDED = ("excluded", "excluded-held")
"""The second is of a vote that was held when it was excluded. Restoring it holds it again."""

USES_NETWORK_QUOTA = f"source = 'visitor' AND status IN {ADMITTED}"
IS_EXCLUDED = f"status IN {EXCLUDED} AND voter IS NOT NULL"
HAS_DEADLINE = "closes_at IS NOT NULL AND NOT closed"
NEEDS_ERASING = "needs_erasing OR question_id IS NULL"
IS_WAITING = "state = 'waiting'"
IS_SHARE = "source = 'shares'"
"""Queries repeat these word for word, or SQLite would not use their indexes."""

ITEM_HASHES = ("description_hash", "link_hash", "picture_hash")
"""Each names a row of `contents`."""


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _flag(name: str) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default=false())


def _owner(name: str, table: str, **options: Any) -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


def _item_details() -> list[Column[str]]:
    return [Column(name, Text) for name in ITEM_HASHES]


def _where(condition: str) -> dict[str, Any]:
    return {"sqlite_where": text(condition), "postgresql_where": text(condition)}


# A topic owns items. A question that stands alone has a topic of its own, with no slug.
topics = Table(
    "topics",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("slug", Text, unique=True),
    _required("title", Text),
    _required("listed", Boolean),
    _required("exact_names", Boolean),
    _required("items_stamp", BigInteger),
    Column("settings", JSON, nullable=False, server_default="{}"),  # for its new questions
    Column("former_names", JSON, nullable=False, server_default="{}"),  # item ids, by the name's key
    _flag("limited"),  # made by a stranger, so what it may store is limited
    Column("merges", Text, nullable=False, server_default=""),  # for its list and its new questions
    Column("creator_id", Integer),  # the creator link that made it
    sqlite_autoincrement=True,
)

# Ids count from 0 within a topic, so they are the engine's indices too.
items = Table(
    "items",
    metadata,
    _owner("topic_id", "topics", primary_key=True),
    Column("id", Integer, primary_key=True, autoincrement=False),
    _required("name", Text),
    _required("status", Text),
    Column("origin", Text, nullable=False, server_default="list"),
    *_item_details(),
    sqlite_with_rowid=False,
)

# Descriptions, links and pictures, kept apart so that a vote loads none of them. A row never changes.
contents = Table(
    "contents",
    metadata,
    _owner("topic_id", "topics", primary_key=True),
    Column("hash", Text, primary_key=True),
    _required("content", LargeBinary),
)

# A question has no slug, and so cannot be reached, while an import builds it or while it is deleted.
questions = Table(
    "questions",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("topic_id", "topics", nullable=False, index=True),
    Column("slug", Text, unique=True),
    _required("title", Text),
    _required("listed", Boolean),
    _required("write_ins", Text),
    _required("unranked", Text),
    _required("method", Text),
    _required("smoothing", Double),  # 0 is `auto`
    Column("min_votes", Double),  # NULL is `auto`
    _required("voting", Text),
    _required("closed", Boolean),
    _required("results", Text),
    _required("repeat", Text),
    _required("created_at", BigInteger),
    _required("revision", BigInteger),
    _required("stamp", BigInteger),  # random at each write: revisions repeat after a backup is restored
    _required("last_vote_id", BigInteger),
    _required("total_weight", BigInteger),
    _required("checksum", BigInteger),  # of the pair rows
    Column("per_network", Integer),  # NULL is `auto`, and 0 is no limit
    Column("held_votes", BigInteger, nullable=False, server_default="0"),
    Column("pending_change", BigInteger),  # see store/changes.py
    Column("change_seen_at", BigInteger, nullable=False, server_default="0"),
    # Its pair rows and total weight are in 1/unit: a million, once it has had a weight with decimals.
    Column("unit", Integer, nullable=False, server_default="1"),
    Column("opens_at", BigInteger),
    Column("closes_at", BigInteger),
    _flag("secret"),
    _flag("publish_ballots"),
    _flag("has_sealed_votes"),
    Column("description_hash", Text),
    Column("ballot_size", Integer),
    Column("merges", Text, nullable=False, server_default=""),  # see store/merges.py
    Column("published_tag", Text),
    Column("voter_questions", Text),  # JSON
    Column("purpose", Text, nullable=False, server_default="poll"),
    Column("winners", Integer, nullable=False, server_default="1"),
    _flag("proportional"),
    Column("passed_over", Text),  # JSON: the reasons, by item id
    Column("anchor", Text),  # JSON: an item's name and its Elo rating
    Column("ballots_per_judge", Integer),
    Index(None, "closes_at", **_where(HAS_DEADLINE)),
    sqlite_autoincrement=True,
)

# Where a question's items differ from its topic's: those it closed with, or its own write-ins.
question_items = Table(
    "question_items",
    metadata,
    _owner("question_id", "questions", primary_key=True),
    Column("id", Integer, primary_key=True, autoincrement=False),
    _required("name", Text),
    _required("status", Text),
    *_item_details(),
    sqlite_with_rowid=False,
)

imports = Table(
    "imports",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("question_id", "questions", nullable=False, index=True),
    _required("status", Text),
    _required("filename", Text),
    _required("report", JSON),
    _required("effects", JSON),
    _required("touched_at", BigInteger),
    sqlite_autoincrement=True,
)

# Ids count from 1 within a question, and are never used twice.
votes = Table(
    "votes",
    metadata,
    _owner("question_id", "questions", primary_key=True),
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    _required("ranking", Text),  # item ids, as in 4>0=2>7
    _required("weight", BigInteger),
    _required("status", Text),
    _required("source", Text),
    _required("cast_at", BigInteger),
    Column("voter", Text),
    Column("address", Text),
    Column("replaces", BigInteger),
    Column("import_id", Integer),
    Column("replaced_by_import", Integer),
    Column("change_id", BigInteger),
    Column("previous_status", Text),
    Column("millionths", Integer),  # the weight's decimals; `weight` is its whole part
    Column("changed_in", BigInteger),  # the revision of its last change of status, for readers that catch up
    Column("tags", Text),  # see tags.py
    Column("own_time", Integer),  # 1 if it was imported, and `cast_at` is the time that its file gave
    Column("write_ins", Integer),  # how many items it added, where a quota limits that
    Index("votes_changed_idx", "question_id", "changed_in", **_where("changed_in IS NOT NULL")),
    Index(None, "voter", "question_id", **_where("voter IS NOT NULL")),
    Index(None, "cast_at", **_where("address IS NOT NULL")),
    Index("votes_excluded_idx", "question_id", "voter", **_where(IS_EXCLUDED)),
    Index(None, "address", "question_id", **_where(USES_NETWORK_QUOTA)),
    Index("votes_shares_idx", "question_id", "id", **_where(IS_SHARE)),
    sqlite_with_rowid=False,
)

# Votes that a pending change had marked, and that were then replaced, retracted or erased.
change_conflicts = Table(
    "change_conflicts",
    metadata,
    _owner("question_id", "questions", primary_key=True),
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    _required("ranking", Text),
    _required("weight", BigInteger),  # in the question's unit
    _required("status", Text),
    _required("previous_status", Text),
    sqlite_with_rowid=False,
)

pairs = Table(
    "pairs",
    metadata,
    _owner("question_id", "questions", primary_key=True),
    Column("a", Integer, primary_key=True, autoincrement=False),
    Column("b", Integer, primary_key=True, autoincrement=False),
    _required("wins", BigInteger),
    _required("losses", BigInteger),
    _required("ties", BigInteger),
    _required("revision", BigInteger),  # of the last change, for readers that catch up
    sqlite_with_rowid=False,
)

# The first answer to each Idempotency-Key.
stored_answers = Table(
    "receipts",
    metadata,
    Column("key_hash", Text, primary_key=True),  # of the question, the caller's token and the key
    _owner("question_id", "questions", nullable=False),
    _required("body_hash", Text),
    _required("answer", Text),
    Column("created_at", BigInteger, nullable=False, index=True),
    sqlite_with_rowid=False,
)

# The admin's token and sessions, organiser and creator links, keys and invites.
# Visitors' tokens need no row.
credentials = Table(
    "credentials",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("kind", Text),
    Column("token_hash", Text, nullable=False, unique=True),
    _required("label", Text),
    _owner("topic_id", "topics", index=True),
    _owner("question_id", "questions", index=True),
    Column("voter", Text),
    _required("revoked", Boolean),
    _required("created_at", BigInteger),
    _flag("limited"),  # as its topic is
    Column("tags", Text),  # for an invite's votes
    Column("email", Text),
    Column("delivery", Text, nullable=False, server_default="hand"),  # see store/credentials.py
    sqlite_autoincrement=True,
)

# Each mail to an invite has a link of its own. Nothing here tells their order or their time.
mailed_links = Table(
    "mailed_links",
    metadata,
    Column("token_hash", Text, primary_key=True),
    _owner("invite_id", "credentials", nullable=False, index=True),
    sqlite_with_rowid=False,
)

mailings = Table(
    "mailings",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("topic_id", "topics", unique=True),
    _owner("question_id", "questions", unique=True),
    _required("message", Text),
    _required("time_zone", Text),
    _required("send_result", Boolean),
    _required("result_queued", Boolean),
    _required("reminders", Integer),
    Column("reminded_at", BigInteger),
    Column("closed_at", BigInteger),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("invite_id", "credentials", nullable=False, index=True),
    _required("kind", Text),
    _required("state", Text),
    _required("attempts", Integer),
    Column("due_at", BigInteger),
    Column("reason", Text),  # the mail server's, which may quote the address
    Index(None, "due_at", **_where(IS_WAITING)),
    sqlite_autoincrement=True,
)

# Addresses whose links were asked for, until a worker has looked for them on the roll.
link_requests = Table(
    "link_requests",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("topic_id", "topics"),
    _owner("question_id", "questions"),
    _required("email", Text),
)

# One row, which the migration adds: the worker that may send mail, and until when.
mail_sender = Table(
    "mail_sender",
    metadata,
    Column("worker", Text, primary_key=True),
    _required("until", BigInteger),
    Column("trouble", Text),
)

# A secret question's ballots until it closes. See store/ballot_boxes.py.
ballot_boxes = Table(
    "ballot_boxes",
    metadata,
    Column("id", Integer, primary_key=True),
    # The row outlives a deleted question, until store/old_boxes.py has erased what the box left behind.
    Column("question_id", Integer, ForeignKey("questions.id", ondelete="SET NULL"), unique=True),
    _required("parts", Integer),
    _required("voted", Integer),
    _required("ballots", Integer),
    Column("changes", Integer),
    _required("needs_erasing", Boolean),
    Index(None, "id", **_where(NEEDS_ERASING)),
)

ballot_box_parts = Table(
    "ballot_box_parts",
    metadata,
    _owner("question_id", "questions", primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    _required("spent_invites", JSON),
    _required("ballots", JSON),  # each is a JSON text of its own, so that reading one parses no other
)

workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    # The latest deadline before which every vote that reached this worker has been answered.
    _required("answered_until", BigInteger),
)

log_entries = Table(
    "log_entries",
    metadata,
    _owner("question_id", "questions", primary_key=True),
    Column("entry_key", Text, primary_key=True),  # entries that are added up share one
    _required("at", BigInteger),
    _required("kind", Text),
    _required("words", Text),
    _required("votes", BigInteger),
    Column("weight", Double),  # of those votes; NULL if an earlier release began the sum
    _flag("unverified"),  # it came in an uploaded archive
    sqlite_with_rowid=False,
)

# What was fixed when a question for invited voters closed.
closings = Table(
    "closings",
    metadata,
    _owner("question_id", "questions", primary_key=True, autoincrement=False),
    _required("invited", Integer),
    _required("voted", Integer),
    _required("ballots", BigInteger),
    _required("write_ins", JSON),  # the ids of the items that came out of the ballot box
)

# Secret elections that were deleted after their first ballot. The topic may be gone too.
deleted_elections = Table(
    "deleted_elections",
    metadata,
    Column("slug", Text, primary_key=True),
    Column("at", BigInteger, primary_key=True, autoincrement=False),
    _required("topic_id", Integer),
)

secrets = Table("secrets", metadata, Column("name", Text, primary_key=True), _required("value", Text))
