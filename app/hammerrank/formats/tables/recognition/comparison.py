"""Tries each proposal on the sample, and keeps those that no other reading of the table contradicts."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from hammerrank.errors import InvalidInput
from hammerrank.formats.checks import flaw_in, has_only_ids
from hammerrank.formats.collector import VoteCollector
from hammerrank.formats.options import ReadOptions
from hammerrank.formats.tables.body import apply_reading
from hammerrank.formats.tables.layout import Finder
from hammerrank.formats.tables.recognition.details import completed
from hammerrank.formats.tables.recognition.proposal import Proposal
from hammerrank.formats.tables.rows import ListedRows

_CLAIMS = ("table", "question", "fallback")
_FIRST_ROWS = 200


@dataclass(frozen=True, eq=False)
class Candidate:
    proposal: Proposal
    finder: Finder
    is_asked_for: bool
    options: ReadOptions

    @cached_property
    def columns(self) -> set[int]:
        return {column.index for column in self.proposal.reading.roles}

    def tried(self, rows: int | None) -> VoteCollector | None:
        """What the real reader finds in the first rows. None if it refuses, which it does again later."""
        options = replace(self.options, times=None, tags=(), needed_tags=(), prompts="none")
        collector = VoteCollector(options)
        with suppress(InvalidInput):
            if body := self.proposal.reading.header.body[:rows]:
                reading = completed(self.proposal.reading, options)
                list(apply_reading(reading, [ListedRows.of(body)], collector))
        return collector if collector.rows else None

    @cached_property
    def found(self) -> VoteCollector | None:
        """Only a flaw in the first rows is worth the time that the whole sample takes."""
        found = self.tried(_FIRST_ROWS)
        return self.tried(None) if found and flaw_in(found) else found

    @cached_property
    def flaw(self) -> str | None:
        return flaw_in(self.found) if not self.is_asked_for and self.found else None

    @property
    def is_certain(self) -> bool:
        return self.proposal.is_certain and not self.flaw

    @property
    def has_only_ids(self) -> bool:
        return bool(self.found and has_only_ids(self.found))

    def contradicts(self, other: "Candidate") -> bool:
        """A finder that proposes several readings has already weighed them against each other."""
        if self.finder == other.finder:
            return False
        are_questions = self.finder.claims == other.finder.claims == "question"
        return not are_questions or not self.columns.isdisjoint(other.columns)

    def beats(self, other: "Candidate") -> bool:
        """Of two certain readings that contradict each other, whether this one is clearly the better."""
        if (self.finder.claims == "fallback") != (other.finder.claims == "fallback"):
            return other.finder.claims == "fallback"
        if self.columns.isdisjoint(other.columns) and self.has_only_ids != other.has_only_ids:
            return other.has_only_ids
        if self.finder.claims != other.finder.claims:
            return self.finder.claims == "table"
        if self.is_asked_for != other.is_asked_for:
            return other.is_asked_for  # which needed less evidence
        return len(self.columns) > len(other.columns)

    def casts_doubt_on(self, other: "Candidate") -> bool:
        """Whether this reading, though not certain, explains the other's columns too well to ignore."""
        if self.finder.claims == "fallback" or self.flaw or other.is_asked_for:
            return False
        is_weak = bool(other.proposal.reading.having("item"))  # small numbers easily pass for ranks
        explains_far_more = len(self.columns) >= 2 * len(other.columns)
        return self.columns >= other.columns and (
            is_weak or (explains_far_more and self.finder.claims == "table")
        )

    def in_doubt(self) -> Proposal:
        if self.proposal.doubt:
            return self.proposal
        return replace(self.proposal, is_certain=False, reason=self.flaw or "")


def compared(candidates: Sequence[Candidate]) -> list[Proposal]:
    """Returns the certain readings with the other questions beside them, or else all, the likeliest first.

    The order of the candidates makes no difference, but among those of one finder.
    """
    candidates = sorted(candidates, key=_likelihood)
    certain = [one for one in candidates if one.is_certain]
    unbeaten = [one for one in certain if not any(o.contradicts(one) and o.beats(one) for o in certain)]
    doubtful = [one for one in candidates if one not in certain]
    kept = [
        one
        for one in unbeaten
        if not any(map(one.contradicts, unbeaten))
        and not any(other.contradicts(one) and other.casts_doubt_on(one) for other in doubtful)
    ]
    if not kept:
        return [one.in_doubt() for one in candidates]
    beside = [one for one in doubtful if not any(map(one.contradicts, kept))]
    ordered = sorted([*kept, *beside], key=lambda one: min(one.columns, default=0))
    return [one.proposal if one in kept else one.in_doubt() for one in ordered]


def _likelihood(candidate: Candidate) -> tuple[int, str, str]:
    find = candidate.finder.find
    return _CLAIMS.index(candidate.finder.claims), find.__module__, find.__name__
