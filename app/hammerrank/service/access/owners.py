"""From a slug to the question or topic that it names, if the policy lets the caller act on it.

Opening raises `StillClosing` for what is overdue. The server then closes that, and runs the use case again.
"""

from typing import Literal, NamedTuple

from sqlalchemy import Connection

from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.overdue import Deadline, StillClosing, require_none_overdue
from hammerrank.service.access.policy import Action
from hammerrank.store import journal, questions, topics
from hammerrank.store.questions import Question
from hammerrank.store.topics import Topic

OwnerKind = Literal["topics", "questions"]


def open_question(
    connection: Connection, caller: Caller, action: Action, slug: str, *, lock: bool = False
) -> Question:
    # This comes first, so that a refusal does not say whether the slug exists.
    policy.require_before_lookup(caller, action)
    question = topics.lock_question(connection, slug) if lock else questions.get(connection, slug)
    if action == "vote":  # what arrived in time is taken after the deadline too
        journal.of(connection).acting_as = caller.source  # the log tells whose act a withdrawal is
    elif caller.manages_anything:  # an organiser may change what a topic's questions share
        require_none_overdue(connection, question.topic_id)
    elif question.is_overdue:
        raise StillClosing(Deadline.of(question))
    policy.require(caller, action, question)
    return question


def open_topic(
    connection: Connection, caller: Caller, action: Action, slug: str, *, lock: bool = False
) -> Topic:
    policy.require_before_lookup(caller, action)
    topic = topics.lock_topic(connection, slug) if lock else topics.get(connection, slug)
    if caller.manages_anything:
        require_none_overdue(connection, topic.topic_id)
    policy.require(caller, action, topic)
    return topic


class Owner(NamedTuple):
    """A topic or a question. Both have items, keys and invites."""

    kind: OwnerKind
    slug: str

    def open(
        self, connection: Connection, caller: Caller, action: Action, *, lock: bool = False
    ) -> Topic | Question:
        opener = open_topic if self.kind == "topics" else open_question
        return opener(connection, caller, action, self.slug, lock=lock)
