"""What `rank` prints: one line, a table, or JSON."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hammerrank.analysis.source import VoteSource, ranked

if TYPE_CHECKING:
    from hammerrank.analysis.standings import Standings


def print_json(source: VoteSource, found: dict[str, Any], question: str) -> None:
    """`found` holds the results of the analyses that were asked for."""
    standings = standings_of(source, found)
    document = {
        "question": question,
        "revision": 0,
        **standings.ranking,
        "purpose": source.purpose,
        "verdict": standings.verdict,
        **found,
    }
    if standings.controls:
        document["controls"] = standings.controls
    if standings.is_proportional:
        document["rounds"] = standings.count
    if source.subset:
        document["subset"] = source.subset.as_query()
    print(json.dumps(document, ensure_ascii=False, indent=2))


def print_text(source: VoteSource, found: dict[str, Any], *, as_table: bool) -> None:
    score = found.get("average_kendall_distance")
    if not as_table:
        print(*_winners_first(source), sep="\t")
        if "average_kendall_distance" in found:
            print("" if score is None else score)
    if as_table or found.keys() & {"groups", "segments", "trend"}:
        from hammerrank.cli.rank_tables import print_parts, print_table

        if as_table:
            print_table(source, standings_of(source, found), score)
        print_parts(found)


def _winners_first(source: VoteSource) -> list[str]:
    """Those passed over are left out, so that the first names are the winners."""
    if source.rules.proportional:
        count = standings_of(source, {}).count
        return count["items"] if count else []
    return source.named(item for item in source.once(ranked).order.tolist() if item not in source.passed_over)


def standings_of(source: VoteSource, found: dict[str, Any]) -> "Standings":
    from hammerrank.analysis.standings import standings

    plain = replace(source.once(standings), summary=found.get("summary"))
    return plain.with_intervals(found["confidence"]) if "confidence" in found else plain
