"""A file's votes on their way to the database: checked, kept on disk in chunks, and made into columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count, pairwise, repeat
from typing import IO, Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from hammerrank.engine.weights import MILLION, ROW_VOTER
from hammerrank.errors import InvalidInput
from hammerrank.formats import Batch, Reading
from hammerrank.formats.batch import with_row_voters
from hammerrank.service.access import tokens
from hammerrank.service.runtime.fields import Identifier, StoredVoter, VoteId, describe_faults
from hammerrank.spool import Spool
from hammerrank.store import vote_text
from hammerrank.store.votes import ArchivedStatus, weight_columns
from hammerrank.times import NO_TIME, as_milliseconds

VOTES_PER_CHUNK = 4_000
"""Each chunk is one transaction, for which live votes wait."""
UNNAMED_VOTES_PER_CHUNK = 10_000
"""They go into no index, and take about as long."""
ITEMS_PER_CHUNK = 200_000
WIDEST_ID_GAP = 50_000_000


@with_config(ConfigDict(extra="forbid"))
class Details(TypedDict, total=False):
    """What an archive says of a vote, besides what a `Batch` holds."""

    id: VoteId
    status: ArchivedStatus
    source: Identifier
    cast_at: datetime
    """When a vote with no time of its own was first imported."""
    replaces: VoteId | None
    code: Identifier
    """A published ballot's code. It is not kept."""


_DETAILS = TypeAdapter(list[Details])
_VOTERS = TypeAdapter(list[StoredVoter | None])


def checked_chunks(reading: Reading, batches: Iterable[Batch]) -> Iterator[Batch]:
    """Yields the file's votes with the voter ids that will be stored, in chunks of one transaction each."""
    rows_of_file = tokens.our_voter("row", tokens.new_token("row")[-8:])
    done = 0
    for batch in batches:
        voters = batch.voters and _validated(_VOTERS, batch.voters, done)
        if reading.archive is None:
            if reading.has_decimals:  # beside decimals, a row of a whole weight is one person too
                voters = with_row_voters(batch.votes, voters)
            voters = voters and _stored_voters(voters, rows_of_file, done)
        details = _validated(_DETAILS, batch.details, done) if batch.details else None
        most = VOTES_PER_CHUNK if voters or details or batch.tags else UNNAMED_VOTES_PER_CHUNK
        fullness = np.maximum(batch.votes.lengths / ITEMS_PER_CHUNK, 1 / most).cumsum()
        cuts = np.flatnonzero(np.diff(fullness.astype(int))) + 1
        checked = replace(batch, voters=voters, details=details)
        for start, end in pairwise([0, *cuts.tolist(), len(batch.votes)]):
            yield checked.take(np.arange(start, end))
        done += len(batch.votes)


def _stored_voters(voters: Sequence[str | None], prefix: str, done: int) -> list[str | None]:
    """Gives each row that is one unnamed person's an id of its own, which no later vote will replace."""
    return [
        f"{prefix}:{row}" if voter == ROW_VOTER else voter and tokens.back_end_voter(voter)
        for row, voter in enumerate(voters, done + 1)
    ]


def _validated(adapter: TypeAdapter[Any], values: list[Any], done: int) -> Any:
    try:
        return adapter.validate_python(values)
    except ValidationError as error:
        fault = error.errors()[0]
        row, *field = fault["loc"]
        where = describe_faults([{**fault, "loc": tuple(field) or ("voter",)}])
        raise InvalidInput("invalid_vote", f"Vote {done + int(row) + 1:,}: {where}") from None


class Staged(Spool[Batch]):
    """The votes of one file, numbered as the file's reader numbers items."""

    def __init__(self, chunks: Iterable[Batch], file: IO[bytes], by_voter: bool) -> None:
        super().__init__(file)
        self.rows, self.unit = 0, 1
        self.last_row_of: dict[str, int] = {}
        """Only with `by_voter`: the row with each voter's latest time, or else their last."""
        self._latest: dict[str, int] = {}
        self.tags: set[str | None] = set()
        self.last_id: int | None = 0
        """The last of the votes' own ids, if all have one and they rise."""
        for chunk in chunks:
            if by_voter:
                self._find_last_rows(chunk)
            self.tags.update(chunk.tags or ())
            self.rows += len(chunk.votes)
            if chunk.votes.unit != 1:
                self.unit = MILLION
            if self.last_id is not None:
                ids = [self.last_id, *(details.get("id", 0) for details in chunk.details or [{}])]
                are_usable = np.diff(ids).min() > 0 and ids[-1] <= self.rows + WIDEST_ID_GAP
                self.last_id = ids[-1] if are_usable else None
            self.append(chunk)

    def _find_last_rows(self, chunk: Batch) -> None:
        # An export may list the newest first. An archive is in the order in which its votes took effect.
        times = repeat(NO_TIME) if chunk.times is None or chunk.details else chunk.times.tolist()
        for row, voter, time in zip(count(self.rows), chunk.voters or (), times, strict=False):
            if voter and time >= self._latest.get(voter, NO_TIME):
                self.last_row_of[voter] = row
                if time != NO_TIME:
                    self._latest[voter] = time

    def with_statuses(self, chunks: Iterable[Batch]) -> Iterator[tuple[Batch, list[str]]]:
        """Yields each of its own `chunks` with the status that each vote is stored under."""
        done = 0
        for chunk in chunks:
            statuses: list[str] = ["counted"] * len(chunk.votes)
            if chunk.details:
                statuses = [details.get("status", "counted") for details in chunk.details]
            if self.last_row_of:
                for offset, voter in enumerate(chunk.voters or ()):
                    if voter and self.last_row_of[voter] != done + offset:
                        statuses[offset] = "replaced"
            yield chunk, statuses
            done += len(statuses)


def stored_columns(
    chunk: Batch, statuses: list[str], first_id: int | None, usual: Mapping[str, Any]
) -> dict[str, Sequence[object]]:
    """Returns the columns in which the votes are not all `usual`. With no `first_id` they keep their own."""
    details = chunk.details or []
    columns: dict[str, Sequence[object]] = {"ranking": vote_text.encode_many(chunk.votes)}
    if (chunk.votes.weights != chunk.votes.unit).any():
        columns |= weight_columns(chunk.votes)
    if first_id is None:
        columns["id"] = [one["id"] for one in details]
        columns["replaces"] = [one.get("replaces") for one in details]
    else:
        columns["id"] = list(range(first_id, first_id + len(statuses)))
    if statuses.count("counted") < len(statuses):
        columns["status"] = statuses
    cast_at = usual["cast_at"]
    if details:
        columns["source"] = [one.get("source", usual["source"]) for one in details]
        columns["cast_at"] = [
            as_milliseconds(one["cast_at"]) if "cast_at" in one else cast_at for one in details
        ]
    if chunk.voters:
        columns["voter"] = chunk.voters
    if chunk.tags:
        columns["tags"] = chunk.tags
    if chunk.times is not None:
        is_dated = chunk.times != NO_TIME
        columns["cast_at"] = np.where(
            is_dated, chunk.times, np.array(columns.get("cast_at", cast_at))
        ).tolist()
        columns["own_time"] = np.where(is_dated, np.array(1, object), np.array(None)).tolist()
    return columns
