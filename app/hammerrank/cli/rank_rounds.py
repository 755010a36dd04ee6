"""The rounds of a proportional count, as `rank` prints them for a terminal."""

from hammerrank.analysis.side_by_side import SideBySide
from hammerrank.analysis.stv import StvReport, StvRound

KEY = "* elected in that round; x excluded. Exhausted votes are on ballots that name no further choice."


def rounds_table(report: StvReport) -> SideBySide:
    """A column of votes and transfers for each round, and then each round in words."""
    rounds = report["rounds"]
    return SideBySide(
        findings=["The votes in each round:"],
        labels=["Round", *report["items"], "Exhausted", "Quota"],
        columns=[_column(each, report["items"]) for each in rounds],
        footnotes=[KEY, "", *(f"{each['round']}. {each['sentence']}" for each in rounds)],
    )


def _column(current: StvRound, items: list[str]) -> list[str]:
    rows = {row["item"]: row for row in current["candidates"]}
    marks = dict.fromkeys(current["elected"], "*") | dict.fromkeys(current["excluded"], "x")
    width = len(
        f"{max(current['quota'], current['exhausted'], *(row['votes'] for row in rows.values())):,.2f}"
    )

    def cell(votes: float, change: float = 0, mark: str = " ") -> str:
        moved = f" ({change:+,.2f})" if round(change, 2) else ""
        return f"{votes:{width},.2f}{mark}{moved}"

    cells = [f"{current['round']:{width}}"]
    for item in items:
        row = rows.get(item)
        cells.append(cell(row["votes"], row["transferred"], marks.get(item, " ")) if row else "")
    return [*cells, cell(current["exhausted"], current["newly_exhausted"]), cell(current["quota"])]
