"""Purposes, several winners, mail, a fuller log, turnout fixed at the close, and ballot boxes in parts."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

MOST_MILLISECONDS_TO_WRITE = 2_000
"""From an entry's time to the time in its key. An archive's entries are further from theirs."""


def upgrade() -> None:
    op.add_column("votes", sa.Column("write_ins", sa.Integer()))
    op.add_column("log_entries", sa.Column("weight", sa.Double()))
    op.add_column(
        "log_entries", sa.Column("unverified", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.create_table(
        "deleted_elections",
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("slug", "at"),
    )
    _remember_held_votes()
    _mark_archived_entries()
    _settle_own_write_ins()
    _add_closings()
    _put_boxes_in_parts()
    op.create_table(
        "workers",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("answered_until", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    shares = sa.text("source = 'shares'")
    op.create_index(
        "votes_shares_idx", "votes", ["question_id", "id"], sqlite_where=shares, postgresql_where=shares
    )
    _settle_purposes()
    _add_winners()
    op.add_column("questions", sa.Column("anchor", sa.Text()))
    op.add_column("questions", sa.Column("ballots_per_judge", sa.Integer()))
    op.add_column("topics", sa.Column("creator_id", sa.Integer()))
    _add_mail()


def _remember_held_votes() -> None:
    """A vote still records the status that it had before its last change."""
    op.drop_index("votes_excluded_idx", "votes")
    op.drop_index("votes_address_idx", "votes")
    op.execute(
        "UPDATE votes SET status = status || '-held' "
        "WHERE (status = 'excluded' AND previous_status = 'held') "
        "OR (status = 'replaced-excluded' AND previous_status = 'replaced-held')"
    )
    excluded = "status IN ('excluded', 'excluded-held') AND voter IS NOT NULL"
    admitted = (
        "source = 'visitor' AND status IN ('counted', 'excluded', 'replaced-counted', 'replaced-excluded')"
    )
    for name, columns, where in [
        ("votes_excluded_idx", ["question_id", "voter"], excluded),
        ("votes_address_idx", ["address", "question_id"], admitted),
    ]:
        op.create_index(name, "votes", columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))


def _mark_archived_entries() -> None:
    """The key of an entry that is not a day's sum starts with the time at which it was stored."""
    stored_at = "CAST(substr(entry_key, 1, 13) AS BIGINT)"
    op.execute(
        f"UPDATE log_entries SET unverified = true WHERE CASE WHEN votes = 0 THEN "
        f"abs({stored_at} - at) > {MOST_MILLISECONDS_TO_WRITE} "
        "OR at < (SELECT created_at FROM questions WHERE id = question_id) ELSE false END"
    )


def _settle_own_write_ins() -> None:
    """An open election's own row now decides a write-in's status, so it gets the one that was shown."""
    shared = (
        "(SELECT items.status FROM items JOIN questions ON questions.topic_id = items.topic_id "
        "WHERE questions.id = question_items.question_id AND items.id = question_items.id)"
    )
    op.execute(
        f"UPDATE question_items SET status = {shared} "
        "WHERE question_id IN (SELECT id FROM questions WHERE NOT closed) "
        f"AND status IN ('shown', 'pending', 'hidden') AND {shared} <> 'hidden' "
        f"AND NOT (status = 'pending' AND {shared} = 'shown')"
    )


def _add_closings() -> None:
    """A question that has closed already gets the numbers that it has today."""
    closings = op.create_table(
        "closings",
        sa.Column("question_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("invited", sa.Integer(), nullable=False),
        sa.Column("voted", sa.Integer(), nullable=False),
        sa.Column("ballots", sa.BigInteger(), nullable=False),
        sa.Column("write_ins", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["question_id"], ["questions.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("question_id"),
    )
    connection = op.get_bind()
    closed = sa.text(
        "SELECT id, topic_id, spent_invites FROM questions LEFT JOIN ballot_boxes ON question_id = id "
        "WHERE closed AND voting = 'invite' AND slug IS NOT NULL"
    ).columns(spent_invites=sa.JSON())
    for question_id, topic_id, spent in connection.execute(closed).all():

        def ids(statement: str, question: int = question_id, topic: int = topic_id) -> list[int]:
            return list(connection.scalars(sa.text(statement), {"question": question, "topic": topic}))

        used = set(spent or ()) | set(
            ids(
                "SELECT credentials.id FROM credentials JOIN votes ON votes.voter = credentials.voter "
                "WHERE votes.question_id = :question "
                "AND status IN ('counted', 'held', 'excluded', 'excluded-held')"
            )
        )
        live = ids(
            "SELECT id FROM credentials WHERE kind = 'invite' AND NOT revoked "
            "AND (question_id = :question OR topic_id = :topic)"
        )
        (ballots,) = ids("SELECT count(*) FROM votes WHERE question_id = :question AND status = 'counted'")
        write_ins = ids("SELECT id FROM items WHERE topic_id = :topic AND origin = 'write-in'")
        if used or live:  # otherwise it came in an archive, without its invites
            values = {"invited": len(used.union(live)), "voted": len(used), "ballots": ballots}
            connection.execute(
                closings.insert().values(question_id=question_id, write_ins=write_ins, **values)
            )


def _put_boxes_in_parts() -> None:
    """Each box becomes a single part, which its next vote splits if it is large."""
    connection = op.get_bind()
    query = sa.text(
        "SELECT question_id, spent_invites, ballots, closed, (SELECT count(*) FROM votes "
        "WHERE votes.question_id = questions.id AND source = 'invite') AS counted "
        "FROM ballot_boxes JOIN questions ON questions.id = ballot_boxes.question_id"
    ).columns(spent_invites=sa.JSON(), ballots=sa.JSON(), closed=sa.Boolean())
    old_boxes = connection.execute(query).all()
    op.drop_table("ballot_boxes")  # on PostgreSQL, the old versions of its rows go with it
    boxes, parts = _create_box_tables()
    for old in old_boxes:
        sealed = sum(1 for places in old.ballots.values() if places)
        box = {
            "question_id": old.question_id,
            "parts": 1,
            "voted": len(old.spent_invites),
            "ballots": old.counted + sealed,
            "changes": None,
            "needs_erasing": old.closed,
        }
        part = {
            "question_id": old.question_id,
            "number": 0,
            "spent_invites": old.spent_invites,
            "ballots": {
                key: json.dumps(places, separators=(",", ":")) for key, places in old.ballots.items()
            },
        }
        connection.execute(boxes.insert(), box)
        connection.execute(parts.insert(), part)


def _create_box_tables() -> tuple[sa.Table, sa.Table]:
    boxes = op.create_table(
        "ballot_boxes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer()),
        sa.Column("parts", sa.Integer(), nullable=False),
        sa.Column("voted", sa.Integer(), nullable=False),
        sa.Column("ballots", sa.Integer(), nullable=False),
        sa.Column("changes", sa.Integer()),
        sa.Column("needs_erasing", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["question_id"], ["questions.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("question_id"),
    )
    needs_erasing = sa.text("needs_erasing OR question_id IS NULL")
    op.create_index(
        "ballot_boxes_id_idx",
        "ballot_boxes",
        ["id"],
        sqlite_where=needs_erasing,
        postgresql_where=needs_erasing,
    )
    parts = op.create_table(
        "ballot_box_parts",
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("spent_invites", sa.JSON(), nullable=False),
        sa.Column("ballots", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["question_id"], ["questions.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("question_id", "number"),
    )
    return boxes, parts


def _settle_purposes() -> None:
    """Each question gets the purpose that a new one with its settings would. Imported battles are apart."""
    op.add_column("questions", sa.Column("purpose", sa.Text(), nullable=False, server_default="poll"))
    op.execute(
        "UPDATE questions SET purpose = CASE "
        "WHEN voting = 'invite' AND (repeat = 'add' OR ballot_size IS NOT NULL) THEN 'judging' "
        "WHEN voting = 'invite' OR unranked = 'last' THEN 'election' ELSE 'poll' END"
    )
    # Battles that were added to a poll left its `repeat` as it was, and leave it a poll.
    imported = sa.text(
        "SELECT question_id, report FROM imports JOIN questions ON questions.id = question_id "
        "WHERE status = 'published' AND purpose = 'poll' AND repeat = 'add'"
    ).columns(report=sa.JSON())
    connection = op.get_bind()
    rows = connection.execute(imported).all()
    for question_id in {row.question_id for row in rows if row.report.get("layout") == "battles"}:
        connection.execute(
            sa.text("UPDATE questions SET purpose = 'leaderboard' WHERE id = :id"), {"id": question_id}
        )


def _add_winners() -> None:
    op.add_column("questions", sa.Column("winners", sa.Integer(), nullable=False, server_default="1"))
    op.add_column(
        "questions", sa.Column("proportional", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("questions", sa.Column("passed_over", sa.Text()))


def _owner(name: str, table: str, nullable: bool = True) -> sa.Column[int]:
    return sa.Column(name, sa.Integer(), sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=nullable)


def _add_mail() -> None:
    op.add_column("credentials", sa.Column("email", sa.Text()))
    op.add_column("credentials", sa.Column("delivery", sa.Text(), nullable=False, server_default="hand"))
    op.create_table(
        "mailed_links",
        sa.Column("token_hash", sa.Text(), primary_key=True),
        _owner("invite_id", "credentials", nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("mailed_links_invite_id_idx", "mailed_links", ["invite_id"])
    op.create_table(
        "mailings",
        sa.Column("id", sa.Integer(), primary_key=True),
        _owner("topic_id", "topics"),
        _owner("question_id", "questions"),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("time_zone", sa.Text(), nullable=False),
        sa.Column("send_result", sa.Boolean(), nullable=False),
        sa.Column("result_queued", sa.Boolean(), nullable=False),
        sa.Column("reminders", sa.Integer(), nullable=False),
        sa.Column("reminded_at", sa.BigInteger()),
        sa.Column("closed_at", sa.BigInteger()),
        sa.UniqueConstraint("topic_id"),
        sa.UniqueConstraint("question_id"),
    )
    op.create_table(
        "outbox",
        sa.Column("id", sa.Integer(), primary_key=True),
        _owner("invite_id", "credentials", nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.BigInteger()),
        sa.Column("reason", sa.Text()),
        sqlite_autoincrement=True,
    )
    op.create_index("outbox_invite_id_idx", "outbox", ["invite_id"])
    waiting = sa.text("state = 'waiting'")
    op.create_index("outbox_due_at_idx", "outbox", ["due_at"], sqlite_where=waiting, postgresql_where=waiting)
    op.create_table(
        "link_requests",
        sa.Column("id", sa.Integer(), primary_key=True),
        _owner("topic_id", "topics"),
        _owner("question_id", "questions"),
        sa.Column("email", sa.Text(), nullable=False),
    )
    sender = op.create_table(
        "mail_sender",
        sa.Column("worker", sa.Text(), primary_key=True),
        sa.Column("until", sa.BigInteger(), nullable=False),
        sa.Column("trouble", sa.Text()),
    )
    op.bulk_insert(sender, [{"worker": "", "until": 0}])
