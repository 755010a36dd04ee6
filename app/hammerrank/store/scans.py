"""Passes over many of a question's votes, in slices."""

from collections.abc import Iterator

import numpy as np
from sqlalchemy import Connection, select

from hammerrank.engine.arrays import Bools, Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.purposes import PURPOSES
from hammerrank.engine.votes import Votes
from hammerrank.store import bulk, merges, vote_text
from hammerrank.store.questions import Question
from hammerrank.store.tables import votes
from hammerrank.store.votes import COUNTED, Selection, column, matching, status_in


def read_packed(
    connection: Connection, question: Question, selection: Selection, *names: str
) -> Iterator[list[str]]:
    """Yields batches in no fixed order, with each column as one text for `bulk.texts` or `bulk.numbers`."""
    columns = [status_in(question) if name == "status" else column(question, name) for name in names]
    statement = bulk.packed(*columns)
    for part in selection.in_slices(question):
        checkpoint()
        if found := bulk.fetch_packed(connection, statement.where(matching(question, part))):
            yield found


def read_columns(
    connection: Connection, question: Question, selection: Selection, *names: str
) -> Iterator[list[list[str]]]:
    """Yields batches in no fixed order, with each column as a list of texts, empty for None."""
    return ([*map(bulk.texts, found)] for found in read_packed(connection, question, selection, *names))


def scan(
    connection: Connection, question: Question, selection: Selection, *names: str
) -> Iterator[tuple[Votes, list[str]]]:
    """Yields batches of votes in no fixed order, with items merged, each beside these packed columns."""
    for rankings, weights, *more in read_packed(connection, question, selection, "ranking", "weight", *names):
        yield decoded(question, rankings, weights), more


def decoded(question: Question, rankings: str, weights: str) -> Votes:
    """Returns the votes in these packed columns, with items merged."""
    cast = vote_text.decode_packed(rankings, bulk.numbers(weights), question.unit)
    return cast.merge(merges.targets(question.merges))


def read_states(
    connection: Connection, question: Question, selection: Selection, *names: str
) -> Iterator[tuple[Ints, Bools, list[str]]]:
    """Yields batches of the votes' ids, whether each counts, and these packed columns."""
    if selection == COUNTED:  # which spares a column
        for ids, *columns in read_packed(connection, question, selection, "id", *names):
            vote_ids = bulk.numbers(ids)
            yield vote_ids, np.ones(len(vote_ids), np.bool_), columns
    else:
        for ids, statuses, *columns in read_packed(connection, question, selection, "id", "status", *names):
            yield bulk.numbers(ids), np.array(bulk.texts(statuses)) == "counted", columns


def has_sampling_weights(connection: Connection, question: Question) -> bool:
    """Whether a vote that counts has a weight of 2 or more that is one person's. An election is no sample."""
    if PURPOSES[question.purpose].is_count:
        return False
    is_one_persons = (votes.c.voter.is_not(None), votes.c.weight > 1)
    statement = select(votes.c.id).where(matching(question, COUNTED), *is_one_persons).limit(1)
    return connection.scalar(statement) is not None


def changed_since(connection: Connection, question: Question, revision: int, limit: int) -> list[int]:
    """The ids of the votes that were given a new status after this revision, published or not."""
    changed = (votes.c.question_id == question.id, votes.c.changed_in > revision)
    return list(connection.scalars(select(votes.c.id).where(*changed).limit(limit)))
