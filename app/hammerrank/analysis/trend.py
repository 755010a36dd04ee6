"""The ranking period by period, as `GET …/trend` and `rank --trend` give it.

It holds ranks and no counts of pairs, so that no period can be subtracted from a segment.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from typing_extensions import TypedDict

from hammerrank.analysis.comparison import UNTESTED, compare, weight_outside, with_whose_finding
from hammerrank.analysis.ranking import RankingReport
from hammerrank.analysis.source import VoteSource
from hammerrank.analysis.verdict import listed_names
from hammerrank.engine.resampling.sample import SamplingUnit
from hammerrank.engine.segments.differences import Difference
from hammerrank.engine.segments.periods import (
    Period,
    fitting_period,
    period_numbers,
    period_range,
    period_start,
)
from hammerrank.engine.segments.split import NO_PART, Labelled, Part, split
from hammerrank.engine.weights import Weight
from hammerrank.errors import LimitExceeded
from hammerrank.option_names import option
from hammerrank.times import NO_TIME, as_time

MAX_PERIODS = 600
EARLIEST, LATEST = -62_135_596_800_000, 253_402_300_799_999
"""The years 1 to 9999."""

_PREPOSITIONS = {"hour": "in the hour from", "day": "on", "week": "in the week of"}


class Place(TypedDict):
    rank: int
    item: str


class TrendPeriod(TypedDict):
    label: str
    since: str
    until: str
    """Its first and last millisecond, in UTC."""
    votes: Weight
    voters: int
    ranking: list[Place]
    """From this period's votes alone. An item with too few of them is left out."""
    never_met: list[list[str]]


class PeriodChange(TypedDict):
    period: int
    """Its index in `periods`."""
    item: str
    direction: Literal["higher", "lower"]
    against: str | None
    """Null if it is against all the items that it met."""


class TrendReport(TypedDict):
    period: Period
    method: str
    items: list[str]
    """As the periods together rank them."""
    periods: list[TrendPeriod]
    """Oldest first. Those with no vote are left out."""
    undated: Weight
    """The votes that came from a file without times, and so are in no period."""
    joined: bool
    """Whether a period had too few voters to be shown on its own."""
    changes: list[PeriodChange]
    """Where a period differs from the others by more than chance, largest first."""
    rising: list[str]
    falling: list[str]
    """The items that gained or lost from the first period to the last by more than chance, most first."""
    unit: SamplingUnit
    """What the test takes to have been sampled."""
    sentence: str


class _Run(NamedTuple):
    """Periods that are shown as one, by their place among all."""

    first: int
    last: int
    part: Part


def trend(source: VoteSource, period: Period | None = None, fewest: int = 0) -> TrendReport:
    """A period of under `fewest` voters joins a neighbour."""
    source.require_no_controls()
    span = source.once(time_span)
    chosen, numbers = _periods(*(span or (0, 0)), period)

    def labelled() -> Iterator[Labelled]:
        if span is None:
            return
        for batch in source.scan("votes", "voters", "tags", "times"):
            places = period_numbers(batch.times, chosen) - numbers.start
            yield Labelled(batch.sampled(), np.where(batch.times == NO_TIME, NO_PART, places))

    parts, size = split(labelled())
    runs = _joined(parts, fewest)
    starts = np.array([run.first for run in runs])
    compared = (one._replace(parts=starts.searchsorted(one.parts, "right") - 1) for one in labelled())
    found = compare(source, [run.part for run in runs], compared, size.unit(), drift=True)

    periods = [_period(run, own, numbers, chosen) for run, own in zip(runs, found.rankings, strict=True)]
    changes = _changes(found.differences, source.names)
    drifts = [one for one in found.differences if one.part is None]
    rising = source.named(one.item for one in drifts if one.share > one.overall)
    falling = source.named(one.item for one in drifts if one.share < one.overall)
    undated = weight_outside(source, parts.values())
    if source.has_shares:
        sentence = UNTESTED
    elif undated and not parts:
        sentence = "These votes have no times."
    elif len(runs) < 2 <= len(parts):
        sentence = f"Too few have voted to show a trend: a period is shown only if it has {fewest} voters."
    else:
        sentence = _drift(rising, falling) or _summary(periods, chosen, changes)
    if found.differences:
        sentence = with_whose_finding(sentence, size)
    return {
        "period": chosen,
        "method": source.rules.method,
        "items": found.items,
        "periods": periods,
        "undated": undated,
        "joined": len(parts) > max(len(runs), 1),
        "changes": changes,
        "rising": rising,
        "falling": falling,
        "unit": size.unit(),
        "sentence": sentence,
    }


def time_span(source: VoteSource) -> tuple[int, int] | None:
    """The first and the last time of any vote, or None if no vote has a time."""
    ends: list[int] = []
    for batch in source.scan("times"):
        if len(times := batch.times[batch.times != NO_TIME]):
            ends += [int(times.min()), int(times.max())]
    return (min(ends), max(ends)) if ends else None


def _periods(first: int, last: int, wanted: Period | None) -> tuple[Period, range]:
    """The length of a period, and the numbers of the periods that cover these times."""
    chosen = wanted or fitting_period(first, last)
    numbers = period_range(first, last, chosen)
    if wanted and len(numbers) > MAX_PERIODS:
        message = (
            f"The votes cover {len(numbers):,} {wanted}s, and a trend holds {MAX_PERIODS}. "
            f"Choose a longer period, or give {option('since')} or {option('until')}."
        )
        raise LimitExceeded("too_many_periods", message)
    return chosen, numbers


def _period(run: _Run, ranking: RankingReport, numbers: range, period: Period) -> TrendPeriod:
    since = period_start(numbers[run.first], period)
    until = period_start(numbers[run.last] + 1, period) - 1
    label = _label(since, period)
    if run.first != run.last:  # it ends with its last day or minute, not with the start of its last period
        label = f"{label} to {_label(until, period)}"
    return {
        "label": label,
        "since": _spelled(since),
        "until": _spelled(until),
        "votes": ranking["votes"],
        "voters": len(run.part.voters),
        "ranking": [{"rank": row["rank"], "item": row["item"]} for row in ranking["ranking"]],
        "never_met": ranking["never_met"],
    }


def _changes(differences: list[Difference], names: Sequence[str]) -> list[PeriodChange]:
    return [
        {
            "period": one.part,
            "item": names[one.item],
            "direction": "higher" if one.share > one.overall else "lower",
            "against": None if one.against is None else names[one.against],
        }
        for one in differences
        if one.part is not None
    ]


def _joined(parts: dict[int, Part], fewest: int) -> list[_Run]:
    runs: list[_Run] = []
    for place, part in parts.items():
        runs.append(_Run(place, place, part))
        if len(runs) > 1 and len(runs[-2].part.voters) < fewest:
            _join_last_two(runs)
    if len(runs) > 1 and len(runs[-1].part.voters) < fewest:
        _join_last_two(runs)
    return [run for run in runs if len(run.part.voters) >= fewest]


def _join_last_two(runs: list[_Run]) -> None:
    earlier, later = runs[-2:]
    runs[-2:] = [_Run(earlier.first, later.last, earlier.part + later.part)]


def _spelled(time: int) -> str:
    return as_time(min(max(time, EARLIEST), LATEST)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _label(moment: int, period: Period) -> str:
    time = as_time(min(max(moment, EARLIEST), LATEST))
    day = f"{time.day} {time:%b} {time.year}"
    return {
        "hour": f"{day} {time:%H:%M}",
        "day": day,
        "week": day,
        "month": f"{time:%b} {time.year}",
        "quarter": f"Q{(time.month + 2) // 3} {time.year}",
        "year": str(time.year),
    }[period]


def _drift(rising: list[str], falling: list[str]) -> str | None:
    moves = [
        f"{items[0]} has {verb}" if len(items) == 1 else f"{listed_names(items)} have {verb}"
        for items, verb in ((rising, "risen"), (falling, "fallen"))
        if items
    ]
    return f"{', and '.join(moves)}, by more than chance." if moves else None


def _summary(periods: list[TrendPeriod], period: Period, changes: list[PeriodChange]) -> str:
    if len(periods) < 2:
        return "There is no trend yet: the votes do not fill two periods."
    if not changes:
        return "No change between the periods is beyond chance."
    change = next((one for one in changes if one["against"] is None), changes[0])
    how = "better" if change["direction"] == "higher" else "worse"
    against = f" against {change['against']}" if change["against"] else ""
    label = periods[change["period"]]["label"]
    when = "from" if " to " in label else _PREPOSITIONS.get(period, "in")
    finding = f"{change['item']} did {how} than usual{against} {when} {label}"
    return f"The votes changed by more than chance: {finding}."
