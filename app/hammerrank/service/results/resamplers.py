"""A large question's buckets of voters in memory, brought up to date from the votes that changed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from sqlalchemy import Connection

from hammerrank.engine.arrays import Bools, Ints
from hammerrank.engine.checkpoints import checkpoint
from hammerrank.engine.confidence import MOST_DRAWS
from hammerrank.engine.fingerprints import voter_keys
from hammerrank.engine.resampling.buckets import Buckets, bucket_count
from hammerrank.engine.resampling.draws import FEW_PAIRS, FEW_VOTES, Resampler, are_few, resampler_of
from hammerrank.engine.resampling.electorate import CELLS_AT_ONCE
from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import SHARES_SOURCE
from hammerrank.service.results.cache import Cache, Entry, key_for
from hammerrank.service.results.tallies import Tally
from hammerrank.service.runtime import metrics
from hammerrank.service.runtime.scheduler import reserve
from hammerrank.store import bulk, imports, votes
from hammerrank.store.questions import Question
from hammerrank.store.votes import COUNTED, IDS_PER_READ, Selection

WORKING_BYTES_PER_VOTE = 600
KEPT_BYTES_PER_VOTE = 12
MOST_CHANGES_FOLLOWED = 200_000


@dataclass
class _Position:
    """How far the votes have been read. Reading one again does no harm."""

    last_id: int = 0
    revision: int = 0
    is_counted: Bools = field(default_factory=lambda: np.zeros(0, np.bool_))
    """By vote id, whether the buckets hold it."""

    def changes(
        self, connection: Connection, question: Question, selection: Selection
    ) -> Iterator[tuple[Votes, Ints]]:
        """Those of these votes that began to count, and with negative weights those that ceased to."""
        # Shares have decimals, so other questions are spared the search.
        shares = replace(selection, statuses=COUNTED.statuses, source=SHARES_SOURCE)
        if question.unit > 1 and votes.count(connection, question, shares):
            message = "These results were given as shares, not counts, so there are no intervals."
            raise InvalidInput("no_counts", message)
        if (missing := question.last_vote_id + 1 - len(self.is_counted)) > 0:
            self.is_counted = np.pad(self.is_counted, (0, missing + IDS_PER_READ))
        for batch, voters, ids, counted in votes.scan_states(connection, question, selection):
            signs = counted.astype(np.int64) - self.is_counted[ids]
            self.is_counted[ids] = counted
            rows = np.flatnonzero(signs)
            yield replace(batch, weights=batch.weights * signs).take(rows), voter_keys(voters)[rows]

    def advance(self, connection: Connection, question: Question) -> None:
        """An import or a change that is under way will publish votes that lie behind the present."""
        if not imports.of_question(connection, question, "pending"):
            self.last_id = question.last_vote_id
        if question.pending_change is None:
            self.revision = question.revision


def resampler_for(connection: Connection, tally: Tally, cache: Cache) -> Resampler:
    """As of `tally`, which this connection has read. One job at a time may use a question's."""
    question, key = tally.question, key_for(tally.question, "buckets")
    reserve(tally.working_bytes + _working_bytes(tally))
    kept: Entry[tuple[Buckets, _Position]] | None = cache.get(key)
    if kept and _is_earlier(kept.question, question) and _catch_up(connection, tally, *kept.value):
        resampler: Resampler = kept.value[0]
        position = kept.value[1]
    else:
        cache.discard(key)
        kept, position = None, _Position()
        batches = position.changes(connection, question, COUNTED)
        resampler = resampler_of(batches, tally.counts, tally.items.names)
    if isinstance(resampler, Buckets):
        if kept is None:
            metrics.COMPUTATIONS.labels("buckets").inc()
        position.advance(connection, question)
        size = resampler.nbytes + position.is_counted.nbytes
        cache.put(key, Entry(question, (resampler, position), size, is_bulky=True))
    return resampler


def _is_earlier(kept: Question, question: Question) -> bool:
    """Not so if a backup was restored, or if a merge of items has changed what the votes say."""
    return kept.revision <= question.revision and kept.merges == question.merges


def _catch_up(connection: Connection, tally: Tally, buckets: Buckets, position: _Position) -> bool:
    """False if the votes must all be read again, as after an erasure, which leaves no row to read."""
    question, names = tally.question, tally.items.names
    changed = votes.changed_since(connection, question, position.revision, MOST_CHANGES_FOLLOWED + 1)
    if len(changed) > MOST_CHANGES_FOLLOWED or not buckets.can_follow(tally.counts, names):
        return False
    buckets.make_room(tally.counts, names)
    starts = range(position.last_id + 1, question.last_vote_id + 1, IDS_PER_READ)
    new = [Selection(id_range=range(start, start + IDS_PER_READ)) for start in starts]
    for selection in new + [Selection(ids=ids) for ids in bulk.in_chunks(changed)]:
        for batch in position.changes(connection, question, selection):
            buckets.add(*batch)
        checkpoint()
    return not are_few(buckets.votes, buckets.pairs) and buckets.add_up_to(tally.counts)


def _working_bytes(tally: Tally) -> int:
    counts, most_votes = tally.counts, tally.question.last_vote_id
    drawn = 16 * min(2 * len(counts.keys) * MOST_DRAWS, CELLS_AT_ONCE)
    held = WORKING_BYTES_PER_VOTE * min(most_votes, FEW_VOTES + IDS_PER_READ)
    named = int(np.count_nonzero(counts.appearances))
    if most_votes <= FEW_VOTES and counts.columns.sum() <= FEW_PAIRS * counts.unit:
        return drawn + held
    return drawn + held + 2 * bucket_count(counts) * named**2 + KEPT_BYTES_PER_VOTE * most_votes
