"""Held votes, own items, decimal weights, changes in slices, elections, item details and tags."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

SETTINGS = ("write_ins", "unranked", "method", "smoothing", "min_votes", "voting", "results", "repeat")
IDS_PER_STATEMENT = 10_000


def upgrade() -> None:
    _change_tables()
    _add_elections()
    _add_item_details()
    _add_tags()
    op.execute("UPDATE questions SET method = 'schulze-margins' WHERE method = 'schulze'")
    op.execute("UPDATE items SET origin = 'write-in' WHERE status = 'pending'")
    _move_import_effects()
    _store_topic_settings()
    # Every question keeps the items that it has today.
    op.execute(
        "INSERT INTO question_items (question_id, id, name, status) "
        "SELECT questions.id, items.id, items.name, items.status "
        "FROM questions JOIN topics ON topics.id = questions.topic_id "
        "JOIN items ON items.topic_id = topics.id "
        "WHERE topics.slug IS NOT NULL AND items.status IN ('shown', 'pending', 'hidden') "
        "AND (closed OR (origin = 'write-in' AND (unranked = 'last' OR voting = 'invite')))"
    )


def _change_tables() -> None:
    op.add_column("topics", sa.Column("settings", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("topics", sa.Column("former_names", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("items", sa.Column("origin", sa.Text(), nullable=False, server_default="list"))
    op.add_column("questions", sa.Column("per_network", sa.Integer()))
    op.add_column("questions", sa.Column("held_votes", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("questions", sa.Column("pending_change", sa.BigInteger()))
    op.add_column(
        "questions", sa.Column("change_seen_at", sa.BigInteger(), nullable=False, server_default="0")
    )
    op.add_column("questions", sa.Column("unit", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("votes", sa.Column("replaced_by_import", sa.Integer()))
    op.add_column("votes", sa.Column("change_id", sa.BigInteger()))
    op.add_column("votes", sa.Column("previous_status", sa.Text()))
    op.add_column("votes", sa.Column("millionths", sa.Integer()))
    op.add_column("votes", sa.Column("changed_in", sa.BigInteger()))
    _create_index("votes_changed_idx", "votes", ["question_id", "changed_in"], "changed_in IS NOT NULL")
    op.execute("ALTER TABLE imports DROP COLUMN fingerprint")  # now the votes themselves are compared
    uses_quota = "source = 'visitor' AND status IN ('counted', 'excluded')"
    _create_index("votes_address_idx", "votes", ["address", "question_id"], uses_quota)
    _create_question_table("question_items", {"id": sa.Integer()}, name=sa.Text(), status=sa.Text())
    _create_question_table(
        "change_conflicts",
        {"id": sa.BigInteger()},
        ranking=sa.Text(),
        weight=sa.BigInteger(),
        status=sa.Text(),
        previous_status=sa.Text(),
    )


def _add_elections() -> None:
    for table, flag in [
        ("topics", "limited"),
        ("credentials", "limited"),
        ("questions", "secret"),
        ("questions", "publish_ballots"),
        ("questions", "has_sealed_votes"),
    ]:
        op.add_column(table, sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("questions", sa.Column("opens_at", sa.BigInteger()))
    op.add_column("questions", sa.Column("closes_at", sa.BigInteger()))
    _create_index(
        "questions_closes_at_idx", "questions", ["closes_at"], "closes_at IS NOT NULL AND NOT closed"
    )
    _create_index(
        "votes_excluded_idx", "votes", ["question_id", "voter"], "status = 'excluded' AND voter IS NOT NULL"
    )
    _create_question_table("ballot_boxes", {}, spent_invites=sa.JSON(), ballots=sa.JSON())
    _create_question_table(
        "log_entries",
        {"entry_key": sa.Text()},
        at=sa.BigInteger(),
        kind=sa.Text(),
        words=sa.Text(),
        votes=sa.BigInteger(),
    )


def _add_item_details() -> None:
    for table in ("items", "question_items"):
        for name in ("description_hash", "link_hash", "picture_hash"):
            op.add_column(table, sa.Column(name, sa.Text()))
    op.add_column("questions", sa.Column("description_hash", sa.Text()))
    op.add_column("questions", sa.Column("ballot_size", sa.Integer()))
    for table in ("topics", "questions"):
        op.add_column(table, sa.Column("merges", sa.Text(), nullable=False, server_default=""))
    op.create_table(
        "contents",
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["topic_id"], ["topics.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("topic_id", "hash"),
    )


def _add_tags() -> None:
    op.add_column("questions", sa.Column("published_tag", sa.Text()))
    op.add_column("questions", sa.Column("voter_questions", sa.Text()))
    op.add_column("credentials", sa.Column("tags", sa.Text()))
    op.add_column("votes", sa.Column("tags", sa.Text()))
    op.add_column("votes", sa.Column("own_time", sa.Integer()))


def _create_index(name: str, table: str, columns: list[str], where: str) -> None:
    op.create_index(name, table, columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))


def _create_question_table(table: str, key: dict[str, Any], **columns: Any) -> None:
    op.create_table(
        table,
        *(
            sa.Column(name, kind, autoincrement=False, nullable=False)
            for name, kind in {"question_id": sa.Integer(), **key, **columns}.items()
        ),
        sa.ForeignKeyConstraint(["question_id"], ["questions.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("question_id", *key),
        sqlite_with_rowid=not key,
    )


def _execute_for_ids(statement: str, ids: list[int], **parameters: int) -> None:
    prepared = sa.text(statement).bindparams(sa.bindparam("ids", expanding=True))
    for start in range(0, len(ids), IDS_PER_STATEMENT):
        op.get_bind().execute(prepared, {"ids": ids[start : start + IDS_PER_STATEMENT], **parameters})


def _move_import_effects() -> None:
    """An import listed the votes that it replaced. Now each vote names that import."""
    connection = op.get_bind()
    imports = sa.table("imports", sa.column("id"), sa.column("effects", sa.JSON()))
    found = sa.text(
        "SELECT imports.id, question_id, topic_id, effects FROM imports "
        "JOIN questions ON questions.id = question_id ORDER BY imports.id"
    ).columns(effects=sa.JSON())
    for import_id, question_id, topic_id, effects in connection.execute(found).all():
        _execute_for_ids(
            "UPDATE items SET origin = 'write-in' WHERE topic_id = :topic AND id IN :ids",
            effects["added_items"],
            topic=topic_id,
        )
        # Not a vote of an undone import, nor one whose voter has since voted again or retracted.
        _execute_for_ids(
            "UPDATE votes SET status = 'replaced-counted', replaced_by_import = :import_id "
            "WHERE question_id = :question AND id IN :ids AND status = 'replaced' "
            "AND COALESCE(import_id, 0) NOT IN (SELECT id FROM imports WHERE status = 'undone') "
            "AND NOT EXISTS (SELECT 1 FROM votes later WHERE later.voter = votes.voter "
            "AND later.question_id + 0 = :question AND later.id > votes.id AND later.replaces IS NOT NULL) "
            "AND EXISTS (SELECT 1 FROM votes later JOIN imports ON imports.id = later.import_id "
            "WHERE later.voter = votes.voter AND later.question_id + 0 = :question "
            "AND imports.id >= :import_id AND imports.status = 'published')",
            effects["replaced_votes"],
            import_id=import_id,
            question=question_id,
        )
        moved = {"added_items": effects["added_items"], "replaces": bool(effects["replaced_votes"])}
        connection.execute(imports.update().where(imports.c.id == import_id).values(effects=moved))


def _store_topic_settings() -> None:
    """Those on which all its questions agree."""
    connection = op.get_bind()
    topics = sa.table("topics", sa.column("id"), sa.column("slug"), sa.column("settings", sa.JSON()))
    own = sa.text(f"SELECT {', '.join(SETTINGS)} FROM questions WHERE topic_id = :topic AND slug IS NOT NULL")
    for topic_id in connection.scalars(sa.select(topics.c.id).where(topics.c.slug.is_not(None))).all():
        rows = connection.execute(own, {"topic": topic_id}).mappings().all()
        values = {name: {row[name] for row in rows} for name in SETTINGS}
        agreed = {
            name: found.pop() for name, found in values.items() if len(found) == 1 and None not in found
        }
        connection.execute(topics.update().where(topics.c.id == topic_id).values(settings=agreed))
