"""A file's or a DataFrame's votes as a source for the analyses."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hammerrank.analysis.batch_source import BatchSource
from hammerrank.analysis.source import Column, VoteColumns, effects, ranked
from hammerrank.engine.fingerprints import voter_keys
from hammerrank.engine.pair_counter import PairCounter
from hammerrank.engine.purposes import PURPOSES, purpose_and_rules
from hammerrank.engine.ranking import name_order
from hammerrank.engine.rules import MOST_ELO, Pin, Rules
from hammerrank.engine.segments.periods import Period
from hammerrank.engine.votes import final_targets
from hammerrank.engine.weights import NO_VOTER
from hammerrank.errors import InvalidInput
from hammerrank.formats import Batch, Reading, ReadOptions
from hammerrank.formats.extras import narrowing
from hammerrank.formats.favourites import require_one_reading
from hammerrank.formats.first_place import ranking_notes
from hammerrank.formats.phrases import count_of, quoted
from hammerrank.names import name_key, nearest_name
from hammerrank.option_names import option
from hammerrank.spool import Spool
from hammerrank.subset import Subset
from hammerrank.times import NO_TIME

if TYPE_CHECKING:
    from hammerrank.analysis.report import Report
    from hammerrank.markup.report import About

Anchor = tuple[str, float]
"""An item's name, and the Elo rating that it is to have."""


@dataclass(eq=False, kw_only=True)
class FileSource(BatchSource):
    reading: Reading
    has_votes: bool
    """False if only their counts were kept."""

    @property
    def has_shares(self) -> bool:
        return not self.reading.has_counts

    def scan(self, *columns: Column) -> Iterator[VoteColumns]:
        """In a survey with decimals, a row of weight 2 is one voter too, and not a count of two."""
        assert self.has_votes
        is_survey = self.reading.has_decimals and self.reading.archive is None
        for batch in super().scan(*columns):
            if is_survey and "voters" in columns:
                yield replace(batch, voters=batch.votes.one_voter_each(batch.voters))
            else:
                yield batch

    def where(self, subset: Subset | None) -> Self:
        """Refuses a subset that holds no vote, since that is more likely a mistake than a result."""
        if subset is None:
            return self
        if subset.has_times:
            narrowing.require_times(self.reading)
        spelled = narrowing.as_in_file(self.reading, subset)
        narrowed = super().where(spelled)
        if not narrowed.counts.total:
            raise narrowing.nothing_selected(self.reading, spelled)
        return narrowed

    def require_one_reading(self, given: Mapping[str, Any]) -> None:
        """Refuses votes that may be favourites, unless `given` says what leaving an item out means."""
        require_one_reading(self.reading, given, self.counts, self.by_name, self.names)

    def tag_name(self, wanted: str) -> str:
        return narrowing.tag_name(self.reading, wanted)

    def result_notes(self) -> list[str]:
        """What to know about the result, beside the verdict."""
        ranking = self.once(ranked)
        notes = ranking_notes(ranking, self.names) + [effect["sentence"] for effect in effects(self)]
        if self.subset:
            votes = count_of(self.counts.weight, "vote")
            notes.insert(0, f"Counted only {votes}: {self.subset.in_words()}.")
        if (pin := self.rules.pin) and pin.item not in ranking.ranked:
            notes.append(
                f"The anchor {quoted(self.names[pin.item])} is not ranked, so the ratings average 1000."
            )
        return notes

    def title(self, path: Path | None) -> str:
        return str(self.reading.defaults.get("title") or (path.stem if path else "Ranking"))

    def report(
        self, path: Path | None, by: str | None, period: Period | None, with_groups: bool, k: int | None
    ) -> "tuple[Report, About]":
        """The report has the segments of every tag that was read, those of `by` first."""
        from hammerrank.analysis.report import report
        from hammerrank.analysis.tag_list import comparable_tags, tag_list
        from hammerrank.markup.report import About, lines_for_others

        asked = [] if by is None else [self.tag_name(by)]
        tags = list(dict.fromkeys(asked + comparable_tags(tag_list(self))))
        about = About(
            title=self.title(path),
            source=f"in “{path.name}”" if path else "that were read",
            origin_heading="How the file was read" if path else "How the votes were read",
            origin=lines_for_others(self.reading.report(self.rules.unranked)),
        )
        return report(self, tags, period, with_groups, k), about


def with_needed_columns(
    options: ReadOptions, subset: Subset | None, by: str | None, needs_times: bool, needs_doubt: bool
) -> ReadOptions:
    """Options under which the tags and times that the analyses need are read, and no others."""
    tags = [name for name, _ in subset.tags] if subset else []
    if by is not None:
        tags.append(by)
    if needs_times or options.timezone or (subset and subset.has_times):
        options = replace(options, times=options.times or "auto")
    needs_prompts = needs_doubt or tags or options.control
    return replace(options, needed_tags=tuple(tags), prompts="column" if needs_prompts else "none")


@contextmanager
def read_source(
    reading: Reading,
    batches: Iterable[Batch],
    given: Mapping[str, Any],
    keep_votes: bool,
    seed: int = 0,
    pass_over: Mapping[str, str] | None = None,
    anchor: Anchor | None = None,
    in_memory: bool = False,
) -> Iterator[FileSource]:
    """Reads all the reading's `batches`. Votes that are kept go to a temporary file, for later scans.

    `given` holds the settings that the user or the file gave, and `pass_over` reasons by name.
    Votes that are `in_memory` already need no such file.
    """
    purpose, rules = purpose_and_rules(given)
    keep_votes = keep_votes or rules.proportional or bool(reading.options.control)
    reading.needs_voter_ids = keep_votes and "judges" in PURPOSES[purpose].shows
    with ExitStack() as files:
        kept: Spool[VoteColumns] | list[VoteColumns] = []
        if keep_votes and not in_memory:
            kept = Spool(files.enter_context(tempfile.TemporaryFile()))
        counter = PairCounter()
        for batch in map(Batch.counted, batches):
            counter.add_votes(batch.votes)
            if keep_votes:
                kept.append(_columns_of(batch))
        order = name_order(reading.names)
        by_name = order[~np.isin(order, list(reading.hidden_items()))]
        yield FileSource(
            reading=reading,
            batches=kept,
            counted=counter.table(),
            names=reading.names,
            by_name=by_name,
            passed_over=_passed_over(reading, by_name.tolist(), pass_over or {}),
            under_review=_pending_items(reading),
            rules=replace(rules, pin=_pin(reading, by_name.tolist(), rules, anchor)),
            purpose=purpose,
            is_closed=reading.is_closed,
            controls=reading.options.control,
            seed=seed,
            has_votes=keep_votes,
        )


def _passed_over(reading: Reading, shown: list[int], asked: Mapping[str, str]) -> dict[int, str]:
    """Those that the file passes over, and those that the user does."""
    reasons = {item: reason for item, reason in reading.passed_over().items() if item in shown}
    for name, reason in asked.items():
        item = _item_named(name, reading, shown, "to pass over")
        reasons[item] = reason or reasons.get(item, "")
    return reasons


def _pin(reading: Reading, shown: list[int], rules: Rules, asked: Anchor | None) -> Pin | None:
    """The user's anchor, or else an archive's."""
    if asked is None:
        return _archived_pin(reading)
    name, elo = asked
    if not _is_rating(elo):
        raise InvalidInput(
            "invalid_setting", f"An anchor's rating is a number from -{MOST_ELO:,} to {MOST_ELO:,}."
        )
    if rules.traits.basis != "log odds":
        message = f"An anchor fixes Elo ratings, and {rules.method} gives none."
        raise InvalidInput("invalid_setting", f"{message} Add {option('method', 'bradley-terry')}.")
    return Pin(_item_named(name, reading, shown, "to anchor"), float(elo))


def _archived_pin(reading: Reading) -> Pin | None:
    anchor = reading.defaults.get("anchor")
    if not isinstance(anchor, dict) or not _is_rating(anchor.get("elo")):
        return None
    is_exact = reading.defaults.get("names") == "exact"
    ids = {name_key(name, is_exact): item for item, name in enumerate(reading.names)}
    item = ids.get(name_key(str(anchor.get("item")), is_exact))
    return None if item is None else Pin(final_targets(reading.merges).get(item, item), anchor["elo"])


def _is_rating(value: object) -> bool:
    return isinstance(value, Real) and abs(float(value)) <= MOST_ELO


def _item_named(name: str, reading: Reading, shown: list[int], wanted_for: str) -> int:
    ids = {reading.names[item]: item for item in shown}
    if name in ids:
        return ids[name]
    alike = [item for known, item in ids.items() if name_key(known) == name_key(name.strip())]
    if len(alike) == 1:
        return alike[0]
    nearest = nearest_name(name, ids)
    advice = f" The nearest is {quoted(nearest)}." if nearest else ""
    raise InvalidInput("unknown_item", f"There is no item {quoted(name)} {wanted_for}.{advice}")


def _columns_of(batch: Batch) -> VoteColumns:
    size, keys = len(batch.votes), batch.voter_keys
    if keys is None:
        keys = voter_keys(batch.voters) if batch.voters else np.full(size, NO_VOTER)
    return VoteColumns(
        votes=batch.votes,
        voters=keys,
        voter_ids=batch.voters or [None] * size,
        tags=batch.tags or [None] * size,
        times=np.full(size, NO_TIME) if batch.times is None else batch.times,
        prompts=np.zeros(0, np.int64) if batch.prompts is None else batch.prompts,
        controls=np.zeros((0, 0)) if batch.controls is None else batch.controls,
    )


def _pending_items(reading: Reading) -> list[int]:
    declared = reading.archive["items"] if reading.archive else []
    return [number for number, item in enumerate(declared) if item.get("status") == "pending"]
