"""Finding the votes of a file that earlier imports have stored, in whatever order its rows come."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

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
from hammerrank.store import bulk, items, scans
from hammerrank.store.questions import Question
from hammerrank.store.votes import Selection
from hammerrank.times import NO_TIME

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
    parts = (replace(chunk, votes=chunk.votes.renumber(ids).merge(known.targets)) for chunk in staged)
    new = _Rows.joined([_Rows.of(chunk, by_voter) for chunk in parts])
    is_compared = np.ones(len(new.keys), np.bool_)
    if staged.last_row_of:
        is_compared[:] = [
            not voter for chunk in staged for voter in chunk.voters or [None] * len(chunk.votes)
        ]
    left, matched = new.counts * is_compared, []
    for import_id, earlier in _stored(connection, question, among, by_voter):
        if (fewer := _left_after(new._replace(counts=left), earlier)) is not None:
            matched.append(import_id)
            left = fewer
    return Overlap(matched, new.counts, np.where(is_compared, left, new.counts)) if matched else None


class _Rows(NamedTuple):
    keys: Keys
    """Of what each says, and who said it."""
    counts: Ints
    minutes: Keys
    """0 for a vote with no time. A spreadsheet that saves the file again may drop the seconds."""
    tags: Keys

    @classmethod
    def of(cls, batch: Batch, by_voter: bool) -> "_Rows":
        keys, counts = _keys_and_counts(batch.votes, batch.voters if by_voter else None)
        minutes = tags = np.zeros_like(keys)
        if batch.times is not None:
            minutes = scramble((batch.times // 60_000).view(np.uint64)) * (batch.times != NO_TIME)
        if batch.tags:
            hashes = {text: _hash(text) if text else 0 for text in set(batch.tags)}
            tags = np.fromiter(map(hashes.__getitem__, batch.tags), np.uint64, len(keys))
        return cls(keys, counts, minutes, tags)

    @classmethod
    def joined(cls, parts: Sequence["_Rows"]) -> "_Rows":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


def _left_after(new: _Rows, old: _Rows) -> Ints | None:
    """The new rows' counts without those that repeat the old ones. None if none does."""
    is_timed = bool(new.minutes.any() and old.minutes.any())
    shared = _shared(new, old)
    # Times tell best which votes are the same, unless it is the very same file with its times read anew.
    if is_timed and not shared.total == new.counts.sum() == old.counts.sum():
        timed = [rows._replace(keys=scramble(rows.keys) + rows.minutes) for rows in (new, old)]
        if (in_time := _shared(*timed)).total:
            (new, old), shared = timed, in_time
    if not shared.total:
        return None
    left = new.counts
    # Of rows that say the same, those that also have an old vote's time or tags are the ones that repeat it.
    for ours, theirs in ((new.minutes, old.minutes), (new.tags, old.tags)):
        if ours.any() and theirs.any():
            alike = Bag.of(scramble(old.keys) + theirs, old.counts)
            matches = left - left_after(scramble(new.keys) + ours, left, alike)
            taken = matches - left_after(new.keys, matches, shared)
            left, shared = left - taken, Bag(shared.keys, shared.counts - Bag.of(new.keys, taken).counts)
    return left_after(new.keys, left, shared)


def _shared(new: _Rows, old: _Rows) -> Bag:
    whole = Bag.of(new.keys, new.counts)
    return Bag(whole.keys, repeated(whole, Bag.of(old.keys, old.counts)))


def _stored(
    connection: Connection, question: Question, among: Collection[int], by_voter: bool
) -> Iterator[tuple[int, _Rows]]:
    parts: dict[int, list[_Rows]] = defaultdict(list)
    found = scans.scan_with(connection, question, Selection(), "voter", "tags", "time", "import_id")
    for stored, (voters, tags, times, import_ids) in found:
        batch = Batch(stored, [*bulk.texts(voters)], None, [*bulk.texts(tags)], bulk.numbers(times))
        rows = _Rows.of(batch, by_voter)
        origins = np.array([int(one or CAST_HERE) for one in bulk.texts(import_ids)])
        for origin in set(origins.tolist()).intersection(among):
            parts[origin].append(_Rows._make(column[origins == origin] for column in rows))
    for origin in sorted(parts):
        yield origin, _Rows.joined(parts.pop(origin))


def _keys_and_counts(batch: Votes, voters: Sequence[str | None] | None) -> tuple[Keys, Ints]:
    """A row with no voter stands for as many votes as it weighs, so `40: A>B` can grow to `45: A>B`."""
    hashes = {voter: _hash(voter) for voter in set(voters or ()) if voter and not voter.startswith(_MADE_UP)}
    who = np.array([hashes.get(voter or "", 0) for voter in voters or ()] or [0], np.uint64)
    whole, rest = np.divmod(batch.weights, batch.unit)
    # A row with decimals is one vote, and its weight helps to tell it from the others.
    decimal = np.where((rest > 0) & (who == 0), batch.weights * (MILLION // batch.unit), 0).astype(np.uint64)
    return scramble(fingerprints(batch) + decimal) ^ who, np.where((who > 0) | (rest > 0), 1, whole)


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) | 1
