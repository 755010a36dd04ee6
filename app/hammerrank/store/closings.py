"""What was fixed when a question for invited voters closed."""

from collections import Counter
from collections.abc import Collection
from dataclasses import asdict
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from hammerrank.analysis.turnout import FinalTurnout
from hammerrank.store import credentials, turnout
from hammerrank.store.credentials import Credential, Scope
from hammerrank.store.questions import Question
from hammerrank.store.tables import closings
from hammerrank.store.votes import COUNTED, count


class Closing(NamedTuple):
    turnout: FinalTurnout
    write_ins: Collection[int]
    """The ids of the items that came out of the ballot box."""


def find(connection: Connection, question: Question) -> Closing | None:
    row = connection.execute(select(closings).where(closings.c.question_id == question.id)).first()
    return Closing(FinalTurnout(row.invited, row.voted, row.ballots), row.write_ins) if row else None


def add(connection: Connection, question: Question, closing: Closing) -> None:
    values = {**asdict(closing.turnout), "write_ins": sorted(closing.write_ins)}
    connection.execute(insert(closings).values(question_id=question.id, **values))


def remove(connection: Connection, question: Question) -> None:
    connection.execute(delete(closings).where(closings.c.question_id == question.id))


def turnout_at_close(connection: Connection, question: Question) -> FinalTurnout | None:
    """Returns None for a question that is open, has no invites, or came closed in an archive."""
    closing = find(connection, question) if question.closed else None
    return closing.turnout if closing else None


def count_turnout(connection: Connection, question: Question) -> FinalTurnout:
    """Counts who was invited and who voted. Call it at the close, once the ballot box has been counted."""
    roll = turnout.of_invites(connection, [question], _invites_to(connection, question))
    return FinalTurnout(len(roll.invited), len(roll.progress), count(connection, question, COUNTED))


def count_deliveries(connection: Connection, question: Question) -> Counter[str]:
    """Counts those invited by their `delivery`, or as `unsent`. It is empty if none was to be mailed."""
    invites = _invites_to(connection, question)
    if all(invite.delivery == "hand" and not invite.email for invite in invites):
        return Counter()
    roll = turnout.of_invites(connection, [question], invites)
    reached = credentials.invites_with_links(connection, [one.id for one in invites]).union(roll.progress)
    return Counter(
        one.delivery if one.id in reached or one.delivery == "hand" else "unsent" for one in roll.invited
    )


def _invites_to(connection: Connection, question: Question) -> list[Credential]:
    """Returns the question's own invites and its topic's."""
    scopes = Scope.opening(question)
    return [invite for scope in scopes for invite in credentials.of_scope(connection, "invite", scope)]
