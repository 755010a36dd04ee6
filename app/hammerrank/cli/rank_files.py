"""The files that `rank` writes: the chart and the report."""

import sys
from pathlib import Path

from hammerrank.errors import InvalidInput
from hammerrank.formats import Reading
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tally import Outcome


def write_chart(outcome: Outcome, title: str, path: Path) -> None:
    from hammerrank.charts.ranking import ranking_chart

    svg = ranking_chart(outcome.report(), title, outcome.verdict(), outcome.confidence, outcome.subset)
    if path.suffix.lower() == ".svg":
        _write(path, f"{svg}\n".encode())
        return
    from hammerrank.charts.png import as_png

    content, warning = as_png(svg)
    _write(path, content)
    if warning:
        print(warning, file=sys.stderr)


def write_report(outcome: Outcome, reading: Reading, title: str, filename: str | None, path: Path) -> None:
    from hammerrank.markup.file_report import findings_in_file
    from hammerrank.markup.report import report_page

    _write(path, report_page(findings_in_file(outcome, reading, title, filename)))


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        message = f"Cannot write {quoted(path, 200)}: {error.strerror}."
        raise InvalidInput("unwritable_file", message) from None
