"""A ranking, segments or periods as a DataFrame's columns, with a row for each ranked item in each."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from hammerrank.analysis.controls import Effect
from hammerrank.analysis.segments import SegmentsReport
from hammerrank.analysis.side_by_side import segment_marks, trend_marks
from hammerrank.analysis.standings import Standings
from hammerrank.analysis.summary_table import figure_columns
from hammerrank.analysis.trend import TrendReport

Columns = dict[str, list[Any]]


def ranking_columns(standings: Standings) -> Columns:
    """Under a proportional count the elected come first, and there are no ranks."""
    if standings.is_proportional:
        items = standings.counted_order
        return {"item": items, "outcome": [standings.outcomes.get(name, "") for name in items]}
    rows, confidence = standings.ranking["ranking"], standings.confidence
    columns = _columns(rows, "rank", "item", "votes", "win_rate", *_score_names(rows))
    if confidence:
        columns["best_rank"] = [row["rank_interval"][0] for row in confidence["ranking"]]
        columns["worst_rank"] = [row["rank_interval"][1] for row in confidence["ranking"]]
        columns["chance_first"] = [row["chance_first"] for row in confidence["ranking"]]
    if confidence and standings.has_strengths:
        intervals = [row["elo_interval"] or [] for row in confidence["ranking"]]
        columns["elo_low"], columns["elo_high"] = list(map(min, intervals)), list(map(max, intervals))
    columns |= figure_columns(standings.summary, columns["item"])
    if standings.has_line:
        columns["outcome"] = [standings.outcomes.get(name, "") for name in columns["item"]]
    return columns


def segment_columns(report: SegmentsReport) -> Columns:
    marks = segment_marks(report)
    rows: list[dict[str, Any]] = [
        {"segment": one["value"], **row, "differs": marks.get((one["value"], row["item"]), "")}
        for one in report["segments"]
        for row in one["ranking"]
    ]
    return _columns(rows, "segment", "rank", "item", "votes", "win_rate", *_score_names(rows), "differs")


def trend_columns(report: TrendReport) -> Columns:
    marks = trend_marks(report)
    rows = [
        {
            "period": one["label"],
            "since": datetime.fromisoformat(one["since"]),
            **row,
            "differs": marks.get((number, row["item"]), ""),
        }
        for number, one in enumerate(report["periods"])
        for row in one["ranking"]
    ]
    return _columns(rows, "period", "since", "rank", "item", "differs")


def control_columns(effects: list[Effect]) -> Columns:
    return {
        "control": [one["control"] for one in effects],
        "effect": [one["effect"] for one in effects],
        "effect_low": [one["effect_interval"][0] for one in effects],
        "effect_high": [one["effect_interval"][1] for one in effects],
        "elo": [one["elo"] for one in effects],
        "elo_low": [one["elo_interval"][0] for one in effects],
        "elo_high": [one["elo_interval"][1] for one in effects],
    }


def _score_names(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    return [name for name in ("score", "elo") if any(row.get(name) is not None for row in rows)]


def _columns(rows: Sequence[Mapping[str, Any]], *names: str) -> Columns:
    return {name: [row[name] for row in rows] for name in names}
