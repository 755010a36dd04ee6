"""Segments and periods as a DataFrame's columns, with a row for each ranked item in each."""

from datetime import datetime
from typing import Any

from hammerrank.reports.segments import SegmentsReport
from hammerrank.reports.side_by_side import segment_marks, trend_marks
from hammerrank.reports.trend import TrendReport

Columns = dict[str, list[Any]]


def segment_columns(report: SegmentsReport) -> Columns:
    marks = segment_marks(report)
    rows: list[dict[str, Any]] = [
        {"segment": one["value"], **row, "differs": _direction(marks.get((one["value"], row["item"]), []))}
        for one in report["segments"]
        for row in one["ranking"]
    ]
    figures = [name for name in ("score", "elo") if any(row.get(name) is not None for row in rows)]
    return _columns(rows, "segment", "rank", "item", "votes", "win_rate", *figures, "differs")


def trend_columns(report: TrendReport) -> Columns:
    marks = trend_marks(report)
    rows = [
        {
            "period": one["label"],
            "since": datetime.fromisoformat(one["since"]),
            **row,
            "differs": _direction(marks.get((number, row["item"]), [])),
        }
        for number, one in enumerate(report["periods"])
        for row in one["ranking"]
    ]
    return _columns(rows, "period", "since", "rank", "item", "differs")


def _direction(directions: list[str]) -> str:
    return "both" if len(directions) > 1 else "".join(directions)


def _columns(rows: list[dict[str, Any]], *names: str) -> Columns:
    return {name: [row[name] for row in rows] for name in names}
