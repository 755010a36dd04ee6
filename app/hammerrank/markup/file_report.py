"""The report on a file's votes."""

from hammerrank.charts.heat_map import heat_map
from hammerrank.formats import Reading
from hammerrank.formats.report_lines import lines_for_others
from hammerrank.formats.tally import Outcome
from hammerrank.markup.report import (
    INTERVALS,
    SEGMENTS,
    Findings,
    lacking,
    require_enough_voters,
)


def findings_in_file(outcome: Outcome, reading: Reading, title: str, filename: str | None) -> Findings:
    """`outcome` was tallied with `Wanted.report`."""
    parts = outcome.report_parts
    assert parts
    if outcome.subset:
        require_enough_voters(parts.voters)
    caveats = [lacking(SEGMENTS.format(tag), reason) for tag, reason in parts.tags_left_out.items()]
    if not reading.has_counts:
        caveats.insert(0, lacking(INTERVALS, "The file holds shares, not counts."))
    return Findings(
        title=title,
        source=f"in “{filename}”" if filename else "that were read",
        subset=outcome.subset,
        ranking=outcome.report(),
        verdict=outcome.verdict(),
        confidence=None if outcome.is_count else outcome.confidence,
        pairs=heat_map(outcome.ranking, outcome.counts, outcome.names, 0),
        groups=parts.groups,
        segments=parts.segments,
        trend=parts.trend,
        origin_heading="How the file was read" if filename else "How the votes were read",
        origin=lines_for_others(reading.report(outcome.ranking.rules.unranked)),
        caveats=caveats,
    )
