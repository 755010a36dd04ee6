"""What an import says it read."""

from collections.abc import Iterable
from typing import NotRequired

from typing_extensions import TypedDict

from hammerrank.engine.weights import Weight
from hammerrank.formats.phrases import count_of, quoted, some_of
from hammerrank.option_names import as_flags

_MOST_MERGES_SHOWN = 10
_MOST_COLUMNS_SHOWN = 100


class ImportReport(TypedDict):
    layout: str
    encoding: str | None
    """None for a workbook or a table in memory."""
    items: int
    votes: Weight
    """The total weight of the votes that count."""
    rows: int
    """The number of votes handed over, whatever their weight or status."""
    blank_rows: int
    merged: dict[str, list[str]]
    """For an item's name, the other spellings that were taken for it."""
    notes: list[str]
    first_vote: NotRequired[str | None]
    """As a sentence. This and `unread_columns` are missing from the record of an older import."""
    unread_columns: NotRequired[list[str]]


def report_lines(report: ImportReport, result: Iterable[str] = ()) -> list[str]:
    """What was read, for a person: a summary, the first vote, the `result` that follows, and the notes."""
    facts = [count_of(report["items"], "item"), count_of(report["votes"], "vote")]
    if report["rows"] != report["votes"]:
        facts[-1] += f" in {count_of(report['rows'], 'row')}"
    if report["blank_rows"]:
        facts.append(f"{count_of(report['blank_rows'], 'blank row')} skipped")
    merges = [f"Merged {some_of(others)} into {quoted(name)}." for name, others in report["merged"].items()]
    if len(merges) > _MOST_MERGES_SHOWN:
        merges[_MOST_MERGES_SHOWN:] = [f"Merged the spellings of {len(merges) - _MOST_MERGES_SHOWN:,} more."]
    if merges:
        merges[-1] += " --exact-names keeps them apart."
    summary = f"Read {report['layout']} ({report['encoding'] or 'xlsx'}): {', '.join(facts)}."
    lines = [summary, report.get("first_vote"), *result]
    if unread := report.get("unread_columns"):
        lines.append(f"Columns that were not read: {some_of(unread, _MOST_COLUMNS_SHOWN)}.")
    return [*filter(None, lines), *merges, *map(as_flags, report["notes"])]


def reading_lines(report: ImportReport) -> list[str]:
    """For others than the file's owner, so without anyone's vote."""
    return report_lines({**report, "first_vote": None})
