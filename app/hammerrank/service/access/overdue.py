"""A question whose deadline has passed is not used until it has closed, since votes may still be queued."""

from typing import NamedTuple

from sqlalchemy import Connection

from hammerrank.errors import Unavailable
from hammerrank.store import questions
from hammerrank.store.questions import Question


class Deadline(NamedTuple):
    """The questions of one topic that end at one moment. They share a lock, so they are closed in turn."""

    topic_id: int
    at: int

    @classmethod
    def of(cls, question: Question) -> "Deadline":
        assert question.closes_at is not None
        return cls(question.topic_id, question.closes_at)


class StillClosing(Unavailable):
    """Raised for what cannot be done until the questions with this deadline have closed."""

    def __init__(self, deadline: Deadline) -> None:
        message = "Voting has just ended, and the last votes are being stored. Try again shortly."
        super().__init__("question_closing", message)
        self.deadline = deadline


def require_none_overdue(connection: Connection, topic_id: int, before: int | None = None) -> None:
    """Raises if a question of the topic is overdue. With `before`, only an earlier deadline counts."""
    for deadline in map(Deadline.of, questions.overdue(connection)):
        if deadline.topic_id == topic_id and (before is None or deadline.at < before):
            raise StillClosing(deadline)
