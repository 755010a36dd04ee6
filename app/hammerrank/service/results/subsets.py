"""The counts of a subset of a question's votes, and whether the public may see them."""

from functools import partial

from sqlalchemy import Connection

from hammerrank.engine.fingerprints import voter_keys
from hammerrank.engine.segments.split import NO_PART, rows_by_part
from hammerrank.engine.segments.sums import Sums
from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS, Voters, safe_to_show
from hammerrank.errors import Forbidden
from hammerrank.reports.segments import TagValues
from hammerrank.service.results.cache import Cache, Entry, key_for
from hammerrank.service.results.following import Changes, Followed, follow, signed_votes
from hammerrank.store import bulk
from hammerrank.store.questions import Question

VOTERS_KEPT = 200
BYTES_PER_SEGMENT = 16 * VOTERS_KEPT + 1_000

Sizes = dict[str | None, Voters]
"""By the tag's value. None is for the votes without it."""


class SubsetReader:
    """Make it before a snapshot begins, so that what it takes from the cache is no newer than that."""

    def __init__(self, cache: Cache, question: Question) -> None:
        assert question.subset
        self._cache = cache
        self._public_tag = question.subset.tags[0] if question.is_subset_public else None
        self._sums_key = key_for(question, "sums")
        self._sizes_key = key_for(question.whole, "sizes", self._public_tag and self._public_tag[0])
        sums, sizes = cache.get(self._sums_key), cache.get(self._sizes_key)
        self._sums: Followed[Sums] | None = sums.value if sums else None
        self._sizes: Followed[Sizes] | None = sizes.value if sizes else None

    def read(self, connection: Connection, question: Question) -> Sums:
        def add(sums: Sums | None, changes: Changes) -> Sums:
            added = (Sums.of(signed_votes(question, signs, *columns)) for signs, columns in changes)
            return sum(added, sums or Sums()).summed()

        if self._public_tag:
            name, (value,) = self._public_tag
            _require_safe_to_show(self._read_sizes(connection, question.whole, name), value)
        found = follow(connection, question, self._sums, ("ranking", "weight"), add)
        size = found.nbytes + found.value.rows[0].nbytes
        self._cache.put(self._sums_key, Entry(question, found, size, is_bulky=True))
        return found.value

    def _read_sizes(self, connection: Connection, question: Question, name: str) -> Sizes:
        read = partial(follow, connection, question, names=("voter", "tags"), add=partial(_add_sizes, name))
        found: Followed[Sizes] = read(self._sizes)
        if any(voters.may_be_more_than_few for voters in found.value.values()):
            found = read(None)
        size = found.nbytes + BYTES_PER_SEGMENT * len(found.value)
        self._cache.put(self._sizes_key, Entry(question, found, size, is_bulky=True))
        return found.value


def _add_sizes(name: str, earlier: Sizes | None, changes: Changes) -> Sizes:
    sizes = dict(earlier or {})
    values = TagValues(name, filter(None, sizes))
    for signs, (voters, texts) in changes:
        keys, parts = voter_keys(bulk.texts(voters)), values.numbers_of(bulk.texts(texts))
        by_number = list(values.numbers)
        for number, rows in rows_by_part(parts):
            value = None if number == NO_PART else by_number[number]
            added = Voters.of(keys[rows], signs[rows])
            sizes[value] = Voters.together([sizes.get(value, Voters()), added], VOTERS_KEPT)
    return sizes


def _require_safe_to_show(sizes: Sizes, value: str) -> None:
    """A value that no vote has gets the same answer."""
    segments = {one: voters for one, voters in sizes.items() if one is not None}
    if value not in safe_to_show(segments, sizes.get(None, Voters()), FEWEST_PUBLIC_VOTERS):
        message = "Those results are not shown, since they could tell how just a few people voted."
        raise Forbidden("segment_hidden", message)
