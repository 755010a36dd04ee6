"""Finding a question's voters, for its organiser."""

from sqlalchemy import Connection, func, select

from hammerrank.store.questions import Question
from hammerrank.store.tables import EXCLUDED, votes
from hammerrank.store.votes import Selection, matching


def excluded_votes(connection: Connection, question: Question) -> dict[str, int]:
    """Returns how many excluded votes each voter has, with the latest vote's voter first."""
    statement = (
        select(votes.c.voter, func.count())
        .where(matching(question, Selection(statuses=EXCLUDED)), votes.c.voter.is_not(None))
        .group_by(votes.c.voter)
        .order_by(func.max(votes.c.id).desc())
    )
    return {row[0]: row[1] for row in connection.execute(statement)}


def starting_with(connection: Connection, question: Question, prefix: str, limit: int) -> list[str]:
    is_found = votes.c.voter.startswith(prefix, autoescape=True)
    statement = select(votes.c.voter).where(matching(question, Selection()), is_found).distinct()
    return list(connection.scalars(statement.limit(limit)))
