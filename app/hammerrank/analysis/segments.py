"""The values of one tag side by side, as `GET …/segments` and `rank --by` give them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from typing_extensions import TypedDict

from hammerrank import tags
from hammerrank.analysis.comparison import UNTESTED, compare, weight_outside, with_whose_finding
from hammerrank.analysis.ranking import ProvisionalItem, RankedItem, RankingReport
from hammerrank.analysis.source import VoteSource
from hammerrank.engine.arrays import Ints, new_ids_for
from hammerrank.engine.purposes import Purpose
from hammerrank.engine.resampling.sample import SamplingUnit
from hammerrank.engine.segments.differences import Difference
from hammerrank.engine.segments.split import NO_PART, Labelled, Part, rows_by_part, split
from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS, Voters, safe_to_show
from hammerrank.engine.weights import Weight
from hammerrank.errors import LimitExceeded

MAX_SEGMENTS = 200
FEWEST_TO_TELL = 10
"""Among segments with fewer voters, finding no difference says next to nothing."""
REST = "All others"
_UNTAGGED = MAX_SEGMENTS


class Segment(TypedDict):
    value: str
    is_rest: bool
    """Whether it is all the votes outside the other segments, and `value` only a heading."""
    votes: Weight
    voters: int
    """A vote with no voter counts as one."""
    ranking: list[RankedItem]
    provisional: list[ProvisionalItem]
    no_data: list[str]
    never_met: list[list[str]]


class SegmentDifference(TypedDict):
    segment: str
    item: str
    against: str | None
    """Null if it is against all the items that it met."""
    direction: Literal["higher", "lower"]
    """Always `higher` for a pair."""
    share: float
    """Of those comparisons that the item won in this segment, a tie counting half."""
    overall: float
    """What all the segments together give for the same comparisons."""
    sentence: str


class SegmentsReport(TypedDict):
    by: str
    purpose: Purpose
    method: str
    items: list[str]
    """As the segments together rank them."""
    segments: list[Segment]
    """Largest first, and then the rest if it is shown."""
    left_out: Weight
    """The votes that are in none of them."""
    differences: list[SegmentDifference]
    """Only those beyond chance, largest first."""
    comparisons: int
    unit: SamplingUnit
    """What the test takes to have been sampled."""
    sentence: str


class _TagValues:
    """Numbers the values of one tag as they are met."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.numbers: dict[str, int] = {}

    def numbers_of(self, texts: Sequence[str | None]) -> Ints:
        found = {text: self._number(tags.decode(text).get(self.name)) for text in dict.fromkeys(texts)}
        return np.fromiter(map(found.__getitem__, texts), np.int64, len(texts))

    def _number(self, value: str | None) -> int:
        if value is not None and value not in self.numbers and len(self.numbers) == MAX_SEGMENTS:
            message = (
                f"{self.name!r} has over {MAX_SEGMENTS} different values, which are too many to compare."
            )
            raise LimitExceeded("too_many_segments", message)
        return _UNTAGGED if value is None else self.numbers.setdefault(value, len(self.numbers))


def segments(source: VoteSource, by: str, fewest: int = 0) -> SegmentsReport:
    """No segment of under `fewest` voters is shown, or can be had by subtracting those that are."""
    source.require_no_controls()
    by = source.tag_name(by)
    values = _TagValues(by)

    def labelled() -> Iterator[Labelled]:
        for batch in source.scan("votes", "voters", "tags"):
            yield Labelled(batch.sampled(), values.numbers_of(batch.tags))

    parts, size = split(labelled())
    # Prompts that are set side by side are no sample: the comparison is about just those.
    is_by_prompt = all(len(part.prompts.keys) <= 1 for part in parts.values())
    unit = size.unit(["voter"]) if is_by_prompt else size.unit()
    by_value = {value: parts[number] for value, number in values.numbers.items()}
    untagged = parts.get(_UNTAGGED, Part())
    shown = safe_to_show({value: part.voters for value, part in by_value.items()}, untagged.voters, fewest)
    hidden = sum((part for value, part in by_value.items() if value not in shown), Part())
    columns = {value: by_value[value] for value in shown}
    places = new_ids_for(np.array([values.numbers[value] for value in shown], np.int64), _UNTAGGED + 1)
    # The rest is the whole less the others, so it tells nothing new. Without it, one voter who gave no answer
    # would take a whole segment out of the comparison. A rest that is mostly untagged says little of the tag.
    if shown and hidden.voters.all_votes > untagged.voters.all_votes:
        columns[_heading_of_rest(shown)] = hidden + untagged
        places[places == NO_PART] = len(shown)

    compared = (batch._replace(parts=places[batch.parts]) for batch in labelled())
    headings = list(columns)
    found = compare(source, list(columns.values()), compared, unit)
    differences = [
        _in_words(one, headings[one.part], source.names) for one in found.differences if one.part is not None
    ]
    # It goes by what is left out, which the public can see, and not by whether any of that has the tag.
    is_any_left_out = not shown or len(shown) < len(parts)
    sentence = _summary(by, columns, unit, bool(differences), may_hide=fewest > 0 and is_any_left_out)
    if differences:
        sentence = with_whose_finding(sentence, size)
    return {
        "by": by,
        "purpose": source.purpose,
        "method": source.rules.method,
        "items": found.items,
        "segments": [
            _segment(value, value not in shown, columns[value], own)
            for value, own in zip(headings, found.rankings, strict=True)
        ],
        "left_out": weight_outside(source, columns.values()),
        "differences": differences,
        "comparisons": found.tests,
        "unit": unit,
        "sentence": UNTESTED if source.has_shares else sentence,
    }


def public_values(source: VoteSource, tag: str) -> list[str]:
    """The values of the tag whose votes can be shown apart, without giving away those of a few voters."""
    values = _TagValues(tag)
    found: dict[int, list[Voters]] = defaultdict(list)
    for batch in source.scan("voters", "tags"):
        for number, rows in rows_by_part(values.numbers_of(batch.tags)):
            found[number].append(Voters.of(batch.voters[rows]))
    by_value = {value: Voters.together(found[number]) for value, number in values.numbers.items()}
    return safe_to_show(by_value, Voters.together(found[_UNTAGGED]), FEWEST_PUBLIC_VOTERS)


def _segment(value: str, is_rest: bool, part: Part, ranking: RankingReport) -> Segment:
    return {
        "value": value,
        "is_rest": is_rest,
        "votes": ranking["votes"],
        "voters": len(part.voters),
        "ranking": ranking["ranking"],
        "provisional": ranking["provisional"],
        "no_data": ranking["no_data"],
        "never_met": ranking["never_met"],
    }


def _heading_of_rest(shown: list[str]) -> str:
    heading = REST
    while heading in shown:
        heading = f"({heading})"
    return heading


def _in_words(difference: Difference, value: str, names: Sequence[str]) -> SegmentDifference:
    _, item, against, share, overall = difference
    if against is not None and share < overall:
        item, against, share, overall = against, item, 1 - share, 1 - overall
    name, other, is_higher = names[item], None if against is None else names[against], share > overall
    digits = next((digits for digits in range(3) if f"{share:.{digits}%}" != f"{overall:.{digits}%}"), 3)
    own, pooled = (f"{one:.{digits}%}" for one in (share, overall))
    if other is None:
        words = f"{name} does {'better' if is_higher else 'worse'}, winning {own} of its comparisons"
    else:
        words = f"{name} does better against {other}, winning {own} of their comparisons"
    return {
        "segment": value,
        "item": name,
        "against": other,
        "direction": "higher" if is_higher else "lower",
        "share": round(share, 4),
        "overall": round(overall, 4),
        "sentence": f"{value}: {words}, against {pooled} overall.",
    }


def _summary(by: str, columns: dict[str, Part], unit: SamplingUnit, differ: bool, may_hide: bool) -> str:
    by = by if by.isalnum() else f"“{by}”"  # a form's heading is often a whole question
    if not columns:
        return f"Too few have voted to show results by {by}." if may_hide else f"No vote has the tag {by}."
    if len(columns) == 1:
        (value,) = columns
        return f"Only {value} can be shown." if may_hide else f"There is nothing to compare {value} with."
    if differ:
        return f"The votes differ by {by}, by more than chance."
    if sum(part.count(unit) >= FEWEST_TO_TELL for part in columns.values()) < 2:
        return f"The segments have too few {unit}s to tell whether the votes differ by {by}."
    if may_hide:
        return "No difference between the segments shown is beyond chance."
    return f"No difference by {by} is beyond chance."
