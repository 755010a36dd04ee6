"""A large question's buckets of voters in memory, brought up to date from the votes that changed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from hammerrank.engine.arrays import Ints
from hammerrank.engine.confidence import MOST_DRAWS
from hammerrank.engine.fingerprints import voter_keys
from hammerrank.engine.resampling.buckets import Buckets, bucket_count
from hammerrank.engine.resampling.draws import FEW_PAIRS, FEW_VOTES, Resampler, are_few, resampler_of
from hammerrank.engine.resampling.electorate import CELLS_AT_ONCE
from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import SHARES_SOURCE
from hammerrank.service.results.cache import Cache, Entry, key_for
from hammerrank.service.results.following import WORKING_BYTES_PER_VOTE, Position, is_earlier, signed_votes
from hammerrank.service.results.tallies import Tally
from hammerrank.service.runtime import metrics
from hammerrank.service.runtime.scheduler import reserve
from hammerrank.store import bulk, votes
from hammerrank.store.questions import Question
from hammerrank.store.votes import COUNTED, IDS_PER_READ, Selection

KEPT_BYTES_PER_VOTE = 12


def has_shares(connection: Connection, question: Question) -> bool:
    """Shares have decimals, so other questions are spared the search."""
    return question.unit > 1 and bool(
        votes.count(connection, question, replace(COUNTED, source=SHARES_SOURCE))
    )


def resampler_for(connection: Connection, tally: Tally, cache: Cache) -> Resampler:
    """As of `tally`, which this connection has read. One job at a time may use a question's."""
    question, key = tally.question, key_for(tally.question, "buckets")
    if has_shares(connection, question):
        message = "These results were given as shares, not counts, so there are no intervals."
        raise InvalidInput("no_counts", message)
    reserve(tally.working_bytes + _working_bytes(tally))
    kept: Entry[tuple[Buckets, Position]] | None = cache.get(key)
    if kept and is_earlier(kept.question, question) and _catch_up(connection, tally, *kept.value):
        resampler: Resampler = kept.value[0]
        position = kept.value[1]
    else:
        cache.discard(key)
        kept, position = None, Position()
        batches = _batches(connection, question, position, [COUNTED])
        resampler = resampler_of(batches, tally.counts, tally.items.names)
    if isinstance(resampler, Buckets):
        if kept is None:
            metrics.COMPUTATIONS.labels("buckets").inc()
        position.advance(connection, question)
        size = resampler.nbytes + position.is_counted.nbytes
        cache.put(key, Entry(question, (resampler, position), size, is_bulky=True))
    return resampler


def _batches(
    connection: Connection, question: Question, position: Position, selections: list[Selection]
) -> Iterator[tuple[Votes, Ints]]:
    """The votes that began to count, and with negative weights those that ceased to."""
    for signs, (voters, *columns) in position.changes(
        connection, question, selections, "voter", "ranking", "weight"
    ):
        rows = np.flatnonzero(signs)
        yield signed_votes(question, signs, *columns).take(rows), voter_keys(bulk.texts(voters))[rows]


def _catch_up(connection: Connection, tally: Tally, buckets: Buckets, position: Position) -> bool:
    """False if the votes must all be read again, as after an erasure, which leaves no row to read."""
    question, names = tally.question, tally.items.names
    unread = position.unread(connection, question)
    if unread is None or not buckets.can_follow(tally.counts, names):
        return False
    buckets.make_room(tally.counts, names)
    for batch in _batches(connection, question, position, unread):
        buckets.add(*batch)
    return not are_few(buckets.votes, buckets.pairs) and buckets.add_up_to(tally.counts)


def _working_bytes(tally: Tally) -> int:
    counts, most_votes = tally.counts, tally.question.last_vote_id
    drawn = 16 * min(2 * len(counts.keys) * MOST_DRAWS, CELLS_AT_ONCE)
    held = WORKING_BYTES_PER_VOTE * min(most_votes, FEW_VOTES + IDS_PER_READ)
    named = int(np.count_nonzero(counts.appearances))
    if most_votes <= FEW_VOTES and counts.columns.sum() <= FEW_PAIRS * counts.unit:
        return drawn + held
    return drawn + held + 2 * bucket_count(counts) * named**2 + KEPT_BYTES_PER_VOTE * most_votes
