"""The files that `rank` writes: the chart and the report."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from hammerrank.analysis.standings import Standings
from hammerrank.charts.ranking import ranking_chart
from hammerrank.errors import InvalidInput
from hammerrank.formats.phrases import quoted
from hammerrank.library.file_source import FileSource
from hammerrank.markup.report import report_page


def write_files(source: FileSource, standings: Standings, arguments: Namespace, path: Path | None) -> None:
    """`path` is that of the votes."""
    title = arguments.title or source.title(path)
    if arguments.report:
        with_groups, k = arguments.groups is not None, arguments.groups or None
        report, about = source.report(path, arguments.by, arguments.trend or None, with_groups, k)
        _write(arguments.report, report_page(report, replace(about, title=title)))
    if arguments.chart:
        _write_chart(arguments.chart, ranking_chart(standings, title, source.subset))


def _write_chart(path: Path, svg: str) -> None:
    if path.suffix.lower() == ".svg":
        _write(path, f"{svg}\n".encode())
        return
    from hammerrank.charts.png import as_png

    content, warning = as_png(svg)
    _write(path, content)
    if warning:
        print(warning, file=sys.stderr)


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        message = f"Cannot write {quoted(path, 200)}: {error.strerror}."
        raise InvalidInput("unwritable_file", message) from None
