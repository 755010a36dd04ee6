"""The standings as columns with a row for each item, which the CSV and the DataFrame share."""

from typing import Any

from hammerrank.analysis.ranking import set_numbers
from hammerrank.analysis.standings import Standings
from hammerrank.analysis.summary_table import figure_columns, overall_figures

Columns = dict[str, list[Any]]

USUAL_COLUMNS = (
    *("rank", "item", "votes", "win_rate", "score", "status"),
    *("best_rank", "worst_rank", "chance_first", "score_low", "score_high", "elo", "set"),
    *("elo_low", "elo_high", "outcome", "passed_over"),
)
ELO_COLUMNS = {"elo", "elo_low", "elo_high"}


def result_columns(standings: Standings) -> Columns:
    """Returns the usual columns, with None where one does not apply, and then those of the summary.

    The ranked items come first, then the provisional ones and those with no data. Under a proportional
    count the elected come first, and no row has a rank.
    """
    rows = _rows(standings)
    columns: Columns = {name: [row.get(name) for row in rows] for name in USUAL_COLUMNS}
    columns |= figure_columns(standings.summary, columns["item"])
    for name, value in overall_figures(standings.summary).items():
        columns[name] = [value] * len(rows)
    return columns


def _rows(standings: Standings) -> list[dict[str, Any]]:
    report = standings.ranking
    rows: list[dict[str, Any]] = [
        *({**row, "status": "ranked"} for row in report["ranking"]),
        *({**row, "status": "provisional"} for row in report["provisional"]),
        *({"item": name, "status": "no_data"} for name in report["no_data"]),
    ]
    by_item, sets = {row["item"]: row for row in rows}, set_numbers(report)
    for name, row in by_item.items():
        row["set"] = sets.get(name)
        row["outcome"] = standings.outcomes.get(name)
        row["passed_over"] = standings.line.passed_over.get(name)
    for sure in standings.confidence["ranking"] if standings.confidence else ():
        if row := by_item.get(sure["item"], {}):
            row["best_rank"], row["worst_rank"] = sure["rank_interval"]
            row["chance_first"] = sure["chance_first"]
            row["score_low"], row["score_high"] = sure["score_interval"] or (None, None)
            row["elo_low"], row["elo_high"] = sure["elo_interval"] or (None, None)
    if standings.is_proportional:
        return [{**by_item[name], "rank": None} for name in standings.counted_order]
    return rows
