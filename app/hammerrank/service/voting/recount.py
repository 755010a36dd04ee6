"""Counting stored votes again: to change which of them count, and to check the pair rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import Connection

from hammerrank.engine import pair_rows
from hammerrank.engine.arrays import Ints
from hammerrank.engine.counts import Counts
from hammerrank.engine.votes import Votes
from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.runtime.context import Context
from hammerrank.store import items, pairs, questions, topics, votes
from hammerrank.store.questions import Question
from hammerrank.store.votes import COUNTED, Selection


def recount(connection: Connection, question: Question, selection: Selection) -> tuple[Ints, int]:
    """The pair rows and the total weight of these votes."""
    batches = (batch for batch, _ in votes.scan(connection, question, selection))
    if selection.is_narrow:
        few = Votes.concatenate(batches)
        return pair_rows.rows_for(few), int(few.weights.sum())
    counts = Counts.empty(len(items.load(connection, question)))
    for batch in batches:
        counts.add(batch)
    return pair_rows.rows_of(counts), counts.total


def count_in(connection: Connection, question: Question, selection: Selection) -> None:
    """Add these votes to the counts; the caller then marks them as counted."""
    pairs.add(connection, question, *recount(connection, question, selection))


def count_out(connection: Connection, question: Question, selection: Selection) -> None:
    """Take out of the counts those of these votes that are in; the caller then marks or erases them."""
    rows, weight = recount(connection, question, replace(selection, statuses=["counted"]))
    rows[:, 2:] *= -1
    pairs.add(connection, question, rows, -weight)


@dataclass(frozen=True)
class Verdict:
    slug: str
    weight: int
    """Of the raw votes that count."""
    faults: list[str]


def verify(
    context: Context, caller: Caller, slug: str | None = None, *, repair: bool = False
) -> Iterator[Verdict]:
    """Compare each question's pair rows with its raw votes."""
    policy.require(caller, "manage")
    with context.database.connect() as connection:
        wanted = [questions.get(connection, slug)] if slug else questions.page(connection)
    for listed in wanted:
        with context.database.read() as connection:
            if (question := questions.find(connection, listed.slug)) is None:
                continue
            verdict = _verdict(connection, question)
        if verdict.faults and repair:
            with context.database.write() as connection:
                question = topics.lock_again(connection, question)
                pairs.rebuild(connection, question, *recount(connection, question, COUNTED))
        yield verdict


def _verdict(connection: Connection, question: Question) -> Verdict:
    rows, weight = recount(connection, question, COUNTED)
    stored = pairs.changed_since(connection, question, revision=-1)
    both = np.concatenate([rows, stored[stored[:, 2:].any(axis=1)]])
    distinct, copies = np.unique(both, axis=0, return_counts=True)
    faults = []
    if wrong := len(np.unique(distinct[copies == 1, :2], axis=0)):
        faults.append(f"{wrong:,} of its pair rows differ from the votes")
    if weight != question.total_weight:
        faults.append(f"its total weight is stored as {question.total_weight:,}")
    if pair_rows.checksum(rows) != question.checksum:
        faults.append("its checksum is wrong")
    return Verdict(question.slug, weight, faults)
