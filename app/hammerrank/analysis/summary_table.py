"""What a page, a report or a table shows of a summary, in the words that they share."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hammerrank.analysis.summary import SummaryReport
from hammerrank.engine.purposes import PURPOSES
from hammerrank.engine.weights import Weight


class Figure(NamedTuple):
    key: str
    heading: str
    decimals: str | None = None
    """The format of a figure that is no count."""

    def cell(self, item: Mapping[str, Any]) -> str:
        value = item[self.key]
        if value is None:
            return ""
        return format(value, self.decimals) if self.decimals else as_count(value)


FIRST_CHOICES, TOP_THREE = Figure("first_choices", "First"), Figure("top_three", "Top three")
BEST_MINUS_WORST = Figure("best_minus_worst", "Best − worst", "+z.2f")
FIGURES = {
    "rankings": (
        Figure("named", "Named"),
        FIRST_CHOICES,
        TOP_THREE,
        Figure("last_choices", "Last"),
        Figure("mean_place", "Mean place", ".2f"),
    ),
    "best-worst": (
        Figure("shown", "Shown"),
        Figure("best", "Best"),
        Figure("worst", "Worst"),
        BEST_MINUS_WORST,
    ),
}


def figures_shown(report: SummaryReport | None) -> list[Figure]:
    """Returns the figures that the purpose calls for, and that say more than the ranking does."""
    if report is None or not report["items"] or "places" not in PURPOSES[report["purpose"]].shows:
        return []
    if report["longest_vote"] == 2:  # of pairs, the win rate says it all
        return []
    has_more_than_three = report["longest_vote"] > 3
    return [one for one in FIGURES[report["kind"]] if one != TOP_THREE or has_more_than_three]


def figure_columns(report: SummaryReport | None, items: list[str]) -> dict[str, list[Any]]:
    """Returns the values of the figures shown, by key, for these items in this order."""
    by_item: dict[str, Any] = {row["item"]: row for row in report["items"]} if report else {}
    return {one.key: [by_item[item][one.key] for item in items] for one in figures_shown(report)}


def overall_figures(report: SummaryReport | None) -> dict[str, float]:
    """Returns the figures of `summary_sentences`, by the names of their columns."""
    figures: dict[str, float | None] = {}
    if report and from_voters(report):
        figures |= {"total_voters": report["voters"], "effective_voters": report["effective_voters"]}
    if report and report["reliability"]:
        figures["reliability"] = report["reliability"]["value"]
    return {name: value for name, value in figures.items() if value is not None}


def as_count(weight: Weight) -> str:
    return f"{weight:,.1f}".removesuffix(".0")


def from_voters(report: SummaryReport) -> str:
    """Returns words such as "from 350 voters", or none if each voter cast one vote of weight 1."""
    voters, effective = report["voters"], report["effective_voters"]
    if effective:
        return f"from {voters:,} voters (an effective {effective:,} after weighting)"
    if voters in (None, report["votes"]):
        return ""
    return "from 1 voter" if voters == 1 else f"from {voters:,} voters"


def votes_and_voters(report: SummaryReport) -> str:
    votes = "1 vote" if report["votes"] == 1 else f"{as_count(report['votes'])} votes"
    return f"{votes} {from_voters(report)}".rstrip()


def summary_sentences(report: SummaryReport | None) -> list[str]:
    """Returns what to say under the verdict: who voted, if that is news, and the reliability."""
    sentences = []
    if report and from_voters(report):
        sentences.append(f"{votes_and_voters(report)}.")
    if report and report["reliability"]:
        sentences.append(report["reliability"]["sentence"])
    return sentences
