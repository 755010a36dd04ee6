"""The ranking period by period, as `GET …/trend` and `rank --trend` give it.

It holds ranks and no counts of pairs, so that no period can be subtracted from a segment.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

import numpy as np
from typing_extensions import TypedDict

from hammerrank.engine.arrays import Ints
from hammerrank.engine.segments.periods import (
    Period,
    fitting_period,
    period_numbers,
    period_range,
    period_start,
)
from hammerrank.engine.segments.split import NO_PART, Labelled, Part, split
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import Weight, amount
from hammerrank.errors import LimitExceeded
from hammerrank.option_names import option
from hammerrank.reports.comparison import UNTESTED, Subject, compare
from hammerrank.reports.verdict import listed_names
from hammerrank.times import NO_TIME, as_time

MAX_PERIODS = 600
EARLIEST, LATEST = -62_135_596_800_000, 253_402_300_799_999
"""The years 1 to 9999."""

_PREPOSITIONS = {"hour": "in the hour from", "day": "on", "week": "in the week of"}

TimedBatches = Callable[[], Iterable[tuple[Votes, Ints, Ints]]]
"""Gives the votes anew at each call, beside their voters' keys and their times."""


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


class Change(TypedDict):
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
    changes: list[Change]
    """Where a period differs from the others by more than chance, largest first."""
    rising: list[str]
    falling: list[str]
    """The items that gained or lost from the first period to the last by more than chance, most first."""
    sentence: str


class _Run(NamedTuple):
    """Periods that are shown as one, by their place among all."""

    first: int
    last: int
    part: Part


def trend_report(
    batches: TimedBatches,
    span: tuple[int, int] | None,
    subject: Subject,
    period: Period | None = None,
    fewest: int = 0,
) -> TrendReport:
    """`span` is the first and last time of any vote. A period of under `fewest` voters joins a neighbour."""
    first, last = span or (0, 0)
    chosen = period or fitting_period(first, last)
    numbers = period_range(first, last, chosen)
    if period and len(numbers) > MAX_PERIODS:
        message = (
            f"The votes cover {len(numbers):,} {period}s, and a trend holds {MAX_PERIODS}. "
            f"Choose a longer period, or give {option('since')} or {option('until')}."
        )
        raise LimitExceeded("too_many_periods", message)

    def labelled() -> Iterator[Labelled]:
        for votes, voters, times in batches():
            places = period_numbers(times, chosen) - numbers.start
            yield Labelled(votes, voters, np.where(times == NO_TIME, NO_PART, places))

    parts = split(labelled(), subject.unit)
    undated = parts.pop(NO_PART, Part()).sums.weight
    runs = _joined(parts, fewest)
    starts = np.array([run.first for run in runs])
    compared = (one._replace(parts=starts.searchsorted(one.parts, "right") - 1) for one in labelled())
    found, names = compare([run.part.sums for run in runs], compared, subject, drift=True), subject.names
    changes: list[Change] = [
        {
            "period": one.part,
            "item": names[one.item],
            "direction": "higher" if one.share > one.overall else "lower",
            "against": None if one.against is None else names[one.against],
        }
        for one in found.differences
        if one.part is not None
    ]
    drifts = [one for one in found.differences if one.part is None]
    rising = [names[one.item] for one in drifts if one.share > one.overall]
    falling = [names[one.item] for one in drifts if one.share < one.overall]
    periods: list[TrendPeriod] = []
    for run, own in zip(runs, found.rankings, strict=True):
        since, after = (period_start(numbers.start + place, chosen) for place in (run.first, run.last + 1))
        periods.append(
            {
                "label": _label(since, chosen)
                if run.first == run.last
                else _joined_label(since, after - 1, chosen),
                "since": _spelled(since),
                "until": _spelled(after - 1),
                "votes": own["votes"],
                "voters": len(run.part.voters),
                "ranking": [{"rank": row["rank"], "item": row["item"]} for row in own["ranking"]],
                "never_met": own["never_met"],
            }
        )
    return {
        "period": chosen,
        "method": subject.rules.method,
        "items": found.items,
        "periods": periods,
        "undated": amount(undated, subject.unit),
        "changes": changes,
        "rising": rising,
        "falling": falling,
        "sentence": (_drift(rising, falling) or _summary(periods, chosen, changes, undated > 0 and not parts))
        if subject.has_counts
        else UNTESTED,
    }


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


def _joined_label(first: int, last: int, period: Period) -> str:
    """It ends with its last day or minute, and not with the start of its last week or hour."""
    return f"{_label(first, period)} to {_label(last, period)}"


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


def _summary(periods: list[TrendPeriod], period: Period, changes: list[Change], has_no_times: bool) -> str:
    if has_no_times:
        return "These votes have no times."
    if len(periods) < 2:
        return "There is no trend yet: the votes do not fill two periods."
    if not changes:
        return "No change between the periods is beyond chance."
    change = next((one for one in changes if one["against"] is None), changes[0])
    how = "better" if change["direction"] == "higher" else "worse"
    against = f" against {change['against']}" * bool(change["against"])
    label = periods[change["period"]]["label"]
    when = "from" if " to " in label else _PREPOSITIONS.get(period, "in")
    finding = f"{change['item']} did {how} than usual{against} {when} {label}"
    return f"The votes changed by more than chance: {finding}."
