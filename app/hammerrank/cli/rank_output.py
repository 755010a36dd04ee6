"""What `rank` prints: one line, a table, or JSON."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hammerrank.analysis.source import VoteSource, ranked
from hammerrank.formats.phrases import count_of

if TYPE_CHECKING:
    from hammerrank.analysis.groups import GroupsReport
    from hammerrank.analysis.standings import Standings

_DIFFERENCES_SHOWN = 3
_JUDGES_SHOWN = 10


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
    if as_table:
        standings = standings_of(source, found)
        _print_table(standings)
        if "judges" in source.traits.shows and standings.confidence:
            _print_judges(source)
        if score is not None:
            print(f"\nKendall score: {score:.4f}")
    else:
        print(*_winners_first(source), sep="\t")
        if "average_kendall_distance" in found:
            print("" if score is None else score)
    if "groups" in found:
        print(*_group_lines(found["groups"]), sep="\n")
    if "segments" in found:
        from hammerrank.analysis.side_by_side import segments_side_by_side
        from hammerrank.cli.rank_tables import side_by_side_lines

        print(*side_by_side_lines(segments_side_by_side(found["segments"])), sep="\n")
    if "trend" in found:
        from hammerrank.analysis.side_by_side import trend_side_by_side
        from hammerrank.cli.rank_tables import side_by_side_lines

        print(*side_by_side_lines(trend_side_by_side(found["trend"])), sep="\n")


def _winners_first(source: VoteSource) -> list[str]:
    """Those passed over are left out, so that the first names are the winners."""
    if source.rules.proportional:
        count = standings_of(source, {}).count
        return count["items"] if count else []
    return source.named(item for item in source.once(ranked).order.tolist() if item not in source.passed_over)


def _print_table(standings: "Standings") -> None:
    from hammerrank.analysis.summary_table import summary_sentences
    from hammerrank.cli.rank_tables import figures_lines, ranking_lines

    print(standings.verdict["sentence"], *summary_sentences(standings.summary), sep="\n")
    for effect in standings.controls:
        print(effect["sentence"])
    for name, reason in standings.line.passed_over.items():
        if reason:
            print(f"Why {name} is passed over: {reason}")
    if standings.count:
        from hammerrank.cli.rank_rounds import rounds_lines

        print(*rounds_lines(standings.count), sep="\n")
    elif not standings.is_proportional:
        print("", *ranking_lines(standings), *figures_lines(standings.summary), sep="\n")


def _print_judges(source: VoteSource) -> None:
    from hammerrank.analysis.judges import judges
    from hammerrank.analysis.panel import agreement_sentence
    from hammerrank.cli.rank_tables import judges_lines

    report = judges(source, limit=_JUDGES_SHOWN)
    print(f"\n{agreement_sentence(source)}")
    if report["voters"] > 1:
        print("", *judges_lines(report), sep="\n")


def standings_of(source: VoteSource, found: dict[str, Any]) -> "Standings":
    from hammerrank.analysis.standings import standings

    plain = replace(source.once(standings), summary=found.get("summary"))
    return plain.with_intervals(found["confidence"]) if "confidence" in found else plain


def _group_lines(report: "GroupsReport") -> Iterator[str]:
    if report["message"]:
        yield f"\n{report['message']}"
    for group in report["groups"]:
        yield f"\nGroup {group['number']}: {group['share']:.0%}, {count_of(group['votes'], 'vote')}"
        yield "\t".join(row["item"] for row in group["ranking"])
        for pair in group["differences"][:_DIFFERENCES_SHOWN]:
            shares = f"{pair['in_group']:.0%} here, {pair['in_rest']:.0%} elsewhere"
            yield f"  {pair['above']} over {pair['below']}: {shares}"
