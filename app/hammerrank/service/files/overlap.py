"""Finding the votes of a file that earlier imports have stored, in whatever order its rows come."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import Connection

from hammerrank.engine.arrays import Ints
from hammerrank.engine.fingerprints import fingerprints, scramble
from hammerrank.engine.overlap import Bag, Keys, left_after, repeated
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import MILLION
from hammerrank.errors import Conflict
from hammerrank.formats import Batch, Reading
from hammerrank.option_names import option
from hammerrank.service.access import tokens
from hammerrank.service.files.staging import Staged
from hammerrank.store import items, merges, vote_text, votes
from hammerrank.store.questions import Question
from hammerrank.store.votes import Selection

CAST_HERE = 0
"""In place of an import's id. An archive of this very question repeats the votes that were cast on it."""

_MADE_UP = (tokens.our_voter("row", ""), tokens.our_voter("judge", ""))
"""These ids differ from one import of a file to the next."""


@dataclass(frozen=True)
class Overlap:
    imports: list[int]
    counts: Ints
    """For each row of the file, how many votes it stands for."""
    new_counts: Ints

    @property
    def votes(self) -> int:
        return int((self.counts - self.new_counts).sum())

    def describe(self) -> str:
        numbers = ", ".join(str(one) for one in self.imports if one != CAST_HERE)
        where = [f"import {numbers}"] * bool(numbers) + ["the votes cast here"] * (CAST_HERE in self.imports)
        return f"{self.votes:,} of the file's {int(self.counts.sum()):,} votes match {' and '.join(where)}."

    def refusal(self) -> Conflict:
        new = int(self.new_counts.sum())
        only_new = f" To add only the other {new:,}, use {option('only_new', True)}." if new else ""
        again = (
            f"If they are different votes that happen to be alike, add them all with {option('again', True)}."
        )
        return Conflict("already_imported", f"{self.describe()}{only_new} {again}")

    def new_votes(self, staged: Staged) -> Iterator[Batch]:
        done = 0
        for chunk in staged:
            rows = slice(done, done := done + len(chunk.votes))
            weights = chunk.votes.weights // self.counts[rows] * self.new_counts[rows]
            if weights.any():
                yield replace(chunk, votes=replace(chunk.votes, weights=weights)).take(
                    np.flatnonzero(weights)
                )


def find_overlap(
    connection: Connection,
    question: Question,
    reading: Reading,
    staged: Staged,
    among: Collection[int],
    by_voter: bool,
) -> Overlap | None:
    """With the imports whose ids are `among`. A row that replaces its voter's votes cannot count twice."""
    if not among or not staged.rows:
        return None
    known = items.load(connection, question)
    found = map(known.find, reading.names)
    ids = np.array([item.id if item else len(known) + number for number, item in enumerate(found)], np.int64)
    parts = [
        _keys_and_counts(chunk.votes.renumber(ids).merge(known.targets), chunk.voters if by_voter else None)
        for chunk in staged
    ]
    keys, counts = (np.concatenate(column) for column in zip(*parts, strict=True))
    is_compared = np.ones(len(keys), np.bool_)
    if staged.last_row_of:
        is_compared[:] = [
            not voter for chunk in staged for voter in chunk.voters or [None] * len(chunk.votes)
        ]
    whole = left = Bag.of(keys[is_compared], counts[is_compared])
    matched = []
    for import_id, earlier in _stored(connection, question, among, by_voter):
        if (shared := repeated(left, earlier)).any():
            matched.append(import_id)
            left = Bag(left.keys, left.counts - shared)
    if not matched:
        return None
    taken = Bag(whole.keys, whole.counts - left.counts)
    return Overlap(
        matched, counts, np.where(is_compared, left_after(keys, counts * is_compared, taken), counts)
    )


def _stored(
    connection: Connection, question: Question, among: Collection[int], by_voter: bool
) -> Iterator[tuple[int, Bag]]:
    parts: dict[int, list[tuple[Keys, Ints]]] = defaultdict(list)
    columns = votes.read_columns(connection, question, Selection(), "ranking", "weight", "voter", "import_id")
    for rankings, weights, voters, import_ids in columns:
        stored = vote_text.decode_many(rankings, weights, question.unit).merge(
            merges.targets(question.merges)
        )
        keys, counts = _keys_and_counts(stored, voters if by_voter else None)
        origins = np.array([int(one or CAST_HERE) for one in import_ids])
        for origin in set(origins.tolist()).intersection(among):
            parts[origin].append((keys[origins == origin], counts[origins == origin]))
    for origin in sorted(parts):
        yield origin, Bag.of(*map(np.concatenate, zip(*parts.pop(origin), strict=True)))


def _keys_and_counts(batch: Votes, voters: Sequence[str | None] | None) -> tuple[Keys, Ints]:
    """A row with no voter stands for as many votes as it weighs, so `40: A>B` can grow to `45: A>B`."""
    hashes = {voter: _hash(voter) for voter in set(voters or ()) if voter and not voter.startswith(_MADE_UP)}
    who = np.array([hashes.get(voter or "", 0) for voter in voters or ()] or [0], np.uint64)
    whole, rest = np.divmod(batch.weights, batch.unit)
    # A row with decimals is one vote, and its weight helps to tell it from the others.
    decimal = np.where((rest > 0) & (who == 0), batch.weights * (MILLION // batch.unit), 0).astype(np.uint64)
    return scramble(fingerprints(batch) + decimal) ^ who, np.where((who > 0) | (rest > 0), 1, whole)


def _hash(voter: str) -> int:
    return int.from_bytes(hashlib.blake2b(voter.encode(), digest_size=8).digest()) | 1
