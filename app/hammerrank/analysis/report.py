"""All that a report says of some votes. It is made to be handed on, so no part has under ten voters."""

import math
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from hammerrank.analysis.confidence import confidence
from hammerrank.analysis.groups import GroupsReport, groups
from hammerrank.analysis.pairs import HeatMap, heat_map
from hammerrank.analysis.panel import panel_sentence
from hammerrank.analysis.segments import SegmentsReport, segments
from hammerrank.analysis.source import Parameters, VoteSource
from hammerrank.analysis.standings import Standings, standings
from hammerrank.analysis.summary import summary
from hammerrank.analysis.trend import TrendReport, trend
from hammerrank.analysis.verdict import listed_names
from hammerrank.engine.checkpoints import time_limit
from hammerrank.engine.segments.periods import Period
from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS, are_enough
from hammerrank.errors import InvalidInput
from hammerrank.option_names import as_flags
from hammerrank.subset import Subset

T = TypeVar("T")

MOST_TAGS = 5


@dataclass(frozen=True, kw_only=True)
class Report:
    subset: Subset | None
    standings: Standings
    pairs: HeatMap
    groups: GroupsReport | None
    panel: str | None
    """What it says of the judges."""
    segments: list[SegmentsReport]
    trend: TrendReport | None
    caveats: list[str]
    """A sentence or two for each part that it lacks."""


def report(
    source: VoteSource,
    tags: Sequence[str] = (),
    period: Period | None = None,
    with_groups: bool = False,
    group_count: int | None = None,
    seconds: float = math.inf,
) -> Report:
    """It has the segments of `tags`. A part that is not done within `seconds` of the start is left out."""
    if source.subset and not are_enough(batch.voters for batch in source.scan("voters")):
        message = (
            f"A report is made to be handed on, so one on some of the votes needs {FEWEST_PUBLIC_VOTERS} "
            "voters or more. Choose more of the votes."
        )
        raise InvalidInput("too_few_voters", message)

    deadline, caveats = time.monotonic() + seconds, []

    def part(
        name: str, analysis: Callable[[VoteSource, *Parameters], T], *parameters: *Parameters
    ) -> T | None:
        try:
            with time_limit(deadline - time.monotonic()):
                return source.once(analysis, *parameters)
        except TimeoutError:
            reason = "The server was too busy to work that out; a report made later may have it."
        except InvalidInput as error:
            reason = without_advice(error.message)
        caveats.append(f"This report lacks {name}. {reason}")
        return None

    found = source.once(standings)
    if not source.is_count and (intervals := part("the intervals", confidence)):
        found = found.with_intervals(intervals)
    if not source.is_count:
        found = replace(
            found, summary=part("the number of voters and their choices", summary, FEWEST_PUBLIC_VOTERS)
        )
    shows, opinions, panel, over_time = source.traits.shows, None, None, None
    if "judges" in shows:
        panel = part("the judges", panel_sentence)
    by_tag = [part(f"the results by {tag}", segments, tag, FEWEST_PUBLIC_VOTERS) for tag in tags[:MOST_TAGS]]
    if rest := tags[MOST_TAGS:]:
        caveats.append(
            f"This report lacks the results by {listed_names(rest)}. It has no room for more tags."
        )
    if period or ("trend" in shows and not source.controls):
        over_time = part("the trend", trend, period, FEWEST_PUBLIC_VOTERS)
    if with_groups:
        opinions = part("the groups", groups, "mixture", group_count, FEWEST_PUBLIC_VOTERS)
    return Report(
        subset=source.subset,
        standings=found,
        pairs=heat_map(source),
        groups=opinions,
        panel=panel,
        segments=[one for one in by_tag if one],
        trend=over_time,
        caveats=caveats,
    )


def without_advice(message: str) -> str:
    """Drops the sentences that name an option, since a report's reader has no command to run."""
    sentences = re.split(r"(?<=\.) (?=[A-Z`-])", message)
    return " ".join(sentence for sentence in sentences if not re.search("(^| )--[a-z]", as_flags(sentence)))
