"""What a topic or question may store when a stranger made it, under `who_may_create: anyone`."""

from itertools import chain

from sqlalchemy import Connection

from hammerrank import tags
from hammerrank.errors import LimitExceeded
from hammerrank.store import contents, topics
from hammerrank.store.questions import Question
from hammerrank.store.topics import Topic

MOST_ROWS = {
    "items": (200, "items"),
    "questions": (20, "questions"),
    "credentials": (2_000, "invites, keys and links"),
}
MOST_VOTES = 20_000
"""On each question, whatever their status."""
MOST_LOG_ENTRIES = 5_000
MOST_UPLOAD_BYTES = 2_000_000
MOST_CONTENT_BYTES = 10_000_000
MOST_TAG_CHARACTERS = 200
"""In the names and values that one vote or invite is given."""


def require_room(connection: Connection, owner: Topic | Question, table: str) -> None:
    """After adding to that table, so that a refusal rolls the addition back."""
    most, what = MOST_ROWS[table]
    if owner.limited and topics.rows_stored(connection, owner.topic_id)[table] > most:
        raise exceeded(most, what)


def require_room_for_contents(connection: Connection, owner: Topic | Question) -> None:
    """After adding them."""
    if owner.limited and contents.total_bytes(connection, owner.topic_id) > MOST_CONTENT_BYTES:
        raise exceeded(MOST_CONTENT_BYTES, "bytes of pictures and descriptions")


def require_room_for_votes(question: Question, more: int) -> None:
    if question.limited and question.last_vote_id + more > MOST_VOTES:
        raise exceeded(MOST_VOTES, "votes")


def require_room_for_tags(owner: Topic | Question, text: str | None) -> None:
    if owner.limited and sum(map(len, chain(*tags.decode(text).items()))) > MOST_TAG_CHARACTERS:
        raise exceeded(MOST_TAG_CHARACTERS, "characters of tags for each vote or invite")


def exceeded(most: int, what: str) -> LimitExceeded:
    return LimitExceeded("quota_exceeded", f"A vote that anyone can set up here holds up to {most:,} {what}.")
