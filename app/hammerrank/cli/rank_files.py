"""The files that `rank` writes: the chart and the report."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from hammerrank.errors import InvalidInput
from hammerrank.formats.phrases import quoted
from hammerrank.subset import Subset

if TYPE_CHECKING:
    from hammerrank.analysis.report import Report
    from hammerrank.analysis.standings import Standings
    from hammerrank.markup.report import About


def write_chart(standings: "Standings", subset: Subset | None, title: str, path: Path) -> None:
    from hammerrank.charts.ranking import ranking_chart

    svg = ranking_chart(standings, title, subset)
    if path.suffix.lower() == ".svg":
        _write(path, f"{svg}\n".encode())
        return
    from hammerrank.charts.png import as_png

    content, warning = as_png(svg)
    _write(path, content)
    if warning:
        print(warning, file=sys.stderr)


def write_report(report: "Report", about: "About", path: Path) -> None:
    from hammerrank.markup.report import report_page

    _write(path, report_page(report, about))


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        message = f"Cannot write {quoted(path, 200)}: {error.strerror}."
        raise InvalidInput("unwritable_file", message) from None
