"""An import's first half: read and check the whole file, and keep its votes on disk until they are stored."""

import hashlib
import pickle
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import pairwise
from typing import IO, Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from hammerrank.errors import InvalidInput
from hammerrank.formats import Batch, Reading
from hammerrank.service.access import tokens
from hammerrank.service.runtime.fields import Identifier, StoredVoter, VoteId, describe_faults
from hammerrank.store.votes import Status

VOTES_PER_CHUNK = 4_000
"""Each chunk is one transaction, for which live votes wait."""
ITEMS_PER_CHUNK = 200_000
WIDEST_ID_GAP = 50_000_000


@with_config(ConfigDict(extra="forbid"))
class Details(TypedDict, total=False):
    """What an archive says of a vote, besides its ranking, weight and voter."""

    id: VoteId
    status: Status
    source: Identifier
    cast_at: datetime
    replaces: VoteId | None


_DETAILS = TypeAdapter(list[Details])
_VOTERS = TypeAdapter(list[StoredVoter | None])


class Staged:
    """The votes of one file, numbered as the file's reader numbers items."""

    def __init__(self, reading: Reading, batches: Iterable[Batch], spool: IO[bytes], by_voter: bool) -> None:
        self._spool = spool
        self._chunks = 0
        self._hashes = [hashlib.sha256() for _ in range(5)]
        self.rows = 0
        self.last_row_of: dict[str, int] = {}
        """Only with `by_voter`."""
        self.last_id: int | None = 0
        """The last of the votes' own ids, if all have one and they rise."""
        self._judges = (
            tokens.new_token("judge")[-8:] if reading.report("ignore")["layout"] == "battles" else None
        )
        for batch in batches:
            self._hash(batch)
            for chunk in self._split(batch, is_archive=reading.archive is not None):
                self._keep(chunk, by_voter)
        self.fingerprint = tokens.digest(*reading.names, *(digest.hexdigest() for digest in self._hashes))
        """The same for the same votes, however their file was saved."""

    def __iter__(self) -> Iterator[Batch]:
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(self._chunks))

    def _hash(self, batch: Batch) -> None:
        votes, voters = batch.votes, "".join(f"{voter}\n" for voter in batch.voters or () if voter)
        parts = [part.tobytes() for part in (votes.items, votes.opens_place, votes.lengths, votes.weights)]
        for digest, part in zip(self._hashes, [*parts, voters.encode(errors="replace")], strict=True):
            digest.update(part)

    def _split(self, batch: Batch, is_archive: bool) -> Iterator[Batch]:
        voters = batch.voters and self._validated(_VOTERS, batch.voters)
        if voters and not is_archive:
            voters = [voter and self._stored_voter(voter) for voter in voters]
        details = self._validated(_DETAILS, batch.details) if batch.details else None
        fullness = np.maximum(batch.votes.lengths / ITEMS_PER_CHUNK, 1 / VOTES_PER_CHUNK).cumsum()
        cuts = np.flatnonzero(np.diff(fullness.astype(int))) + 1
        for start, end in pairwise([0, *cuts.tolist(), len(batch.votes)]):
            votes = batch.votes.take(np.arange(start, end))
            yield Batch(votes, voters and voters[start:end], details and details[start:end])

    def _stored_voter(self, voter: str) -> str:
        """Judges are numbered within one file, so another file's judge 1 is someone else."""
        return (
            tokens.our_voter("judge", f"{self._judges}:{voter}")
            if self._judges
            else tokens.back_end_voter(voter)
        )

    def _validated(self, adapter: TypeAdapter[Any], values: list[Any]) -> Any:
        try:
            return adapter.validate_python(values)
        except ValidationError as error:
            fault = error.errors()[0]
            row, *field = fault["loc"]
            where = describe_faults([{**fault, "loc": tuple(field) or ("voter",)}])
            raise InvalidInput("invalid_vote", f"Vote {self.rows + int(row) + 1:,}: {where}") from None

    def _keep(self, chunk: Batch, by_voter: bool) -> None:
        if by_voter:
            self.last_row_of |= {
                voter: row for row, voter in enumerate(chunk.voters or (), self.rows) if voter
            }
        self.rows += len(chunk.votes)
        if self.last_id is not None:
            ids = [self.last_id, *(details.get("id", 0) for details in chunk.details or [{}])]
            are_usable = np.diff(ids).min() > 0 and ids[-1] <= self.rows + WIDEST_ID_GAP
            self.last_id = ids[-1] if are_usable else None
        pickle.dump(chunk, self._spool)
        self._chunks += 1
