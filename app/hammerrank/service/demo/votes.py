"""Making and storing generated votes."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from hammerrank.service.voting.delta import Delta
from hammerrank.store import bulk, vote_text, votes
from hammerrank.store.questions import Question
from hammerrank.store.votes import StoredVote

MILLISECONDS_A_DAY = 86_400_000


def generated_vote(
    question: Question, number: int, places: Iterable[list[int]], voter: int, days_ago: float
) -> StoredVote:
    return StoredVote(
        id=number + 1,
        ranking=vote_text.encode(places),
        weight=1,
        status="counted",
        source="generated",
        cast_at=question.created_at - round(days_ago * MILLISECONDS_A_DAY),
        voter=f"generated-{voter}",
    )


def store(connection: Connection, question: Question, cast: Sequence[StoredVote]) -> None:
    votes.insert(connection, question, bulk.columns_of(StoredVote._fields, cast))
    delta = Delta(question.unit, question.merges)
    delta.add_votes(vote_text.decode_many([vote.ranking for vote in cast], [1] * len(cast)))
    delta.save(connection, question, last_vote_id=len(cast))
