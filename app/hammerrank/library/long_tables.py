"""A ranking, segments or periods as a DataFrame's columns, with a row for each ranked item in each."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from hammerrank.analysis.controls import Effect
from hammerrank.analysis.result_columns import USUAL_COLUMNS, Columns, result_columns
from hammerrank.analysis.segments import SegmentsReport
from hammerrank.analysis.side_by_side import segment_marks, trend_marks
from hammerrank.analysis.standings import Standings
from hammerrank.analysis.trend import TrendReport

_FIRST_COLUMNS = ("rank", "item", "votes", "win_rate")
_LATER_COLUMNS = (
    *("score", "elo", "best_rank", "worst_rank", "chance_first"),
    *("score_low", "score_high", "elo_low", "elo_high"),
)


def ranking_columns(standings: Standings) -> Columns:
    """Returns the ranked items' rows, in the columns that apply. A proportional count has only outcomes."""
    columns = result_columns(standings)
    columns["outcome"] = [outcome or "" for outcome in columns["outcome"]]
    if standings.is_proportional:
        return {name: columns[name] for name in ("item", "outcome")}
    names = [*_FIRST_COLUMNS, *(name for name in _LATER_COLUMNS if _has_values(columns[name]))]
    names += [name for name in columns if name not in USUAL_COLUMNS]
    if standings.has_line:
        names.append("outcome")
    ranked = len(standings.ranking["ranking"])
    return {name: columns[name][:ranked] for name in names}


def _has_values(column: list[Any]) -> bool:
    return any(value is not None for value in column)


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
