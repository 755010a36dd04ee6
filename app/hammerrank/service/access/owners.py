"""Items, keys and invites belong to a topic or to a question, and are handled alike for both."""

from typing import Literal, NamedTuple

from sqlalchemy import Connection

from hammerrank.store import questions, topics
from hammerrank.store.credentials import Scope
from hammerrank.store.questions import Question
from hammerrank.store.topics import Topic

OwnerKind = Literal["topics", "questions"]


class Owner(NamedTuple):
    kind: OwnerKind
    slug: str

    def read(self, connection: Connection) -> Topic | Question:
        return (
            topics.get(connection, self.slug)
            if self.kind == "topics"
            else questions.get(connection, self.slug)
        )

    def lock(self, connection: Connection) -> Topic | Question:
        lock = topics.lock_topic if self.kind == "topics" else topics.lock_question
        return lock(connection, self.slug)

    def scope(self, connection: Connection) -> Scope:
        found = self.read(connection)
        return Scope(topic_id=found.topic_id) if isinstance(found, Topic) else Scope(question_id=found.id)
