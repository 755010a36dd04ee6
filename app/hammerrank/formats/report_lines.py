"""What an import read, in sentences."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from hammerrank.formats.phrases import count_of, quoted, some_of
from hammerrank.option_names import as_flags

if TYPE_CHECKING:
    from hammerrank.formats.report import ImportReport

_MOST_MERGES_SHOWN = 10
_MOST_COLUMNS_SHOWN = 100


def report_lines(report: "ImportReport", result: Iterable[str] = ()) -> list[str]:
    """Says what was read: a summary, the first vote, the `result` that follows, and the notes."""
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
