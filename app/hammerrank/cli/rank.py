"""`rank`: votes in, one ranking out, with no server and no database."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from hammerrank.cli.rank_files import write_chart, write_report
from hammerrank.cli.rank_output import print_outcome
from hammerrank.cli.reading import (
    TABLE_OPTIONS,
    add_reading_options,
    open_source,
    read_options,
    with_progress,
)
from hammerrank.cli.version import ShowVersion
from hammerrank.engine.methods import METHODS
from hammerrank.engine.rules import MinVotes, Rules, Unranked
from hammerrank.engine.segments.periods import Period
from hammerrank.errors import HammerrankError
from hammerrank.formats import read_votes
from hammerrank.formats.phrases import some_of
from hammerrank.formats.report_lines import report_lines
from hammerrank.formats.tally import Outcome, Wanted, rules_for, tally, with_verdict
from hammerrank.library.encoder import MAX_WEIGHT
from hammerrank.names import DEFAULT_MAX_ITEMS, MAX_NAME_LENGTH
from hammerrank.option_names import as_flags
from hammerrank.subset import subset_of

PERIODS = get_args(Period)

_DESCRIPTION = """Combine many partial rankings into one.

Standard input takes a ranking per line, best first, with tabs between items.
A FILE may be a form export, a ballot file, a battle log, JSON or plain lists."""
_EXAMPLES = """examples:
  printf 'Go\\tC\\nC\\tPerl\\n' | rank
  rank survey.csv --question lunch --table
  rank survey.csv --by region --since 2027-01-01
  rank battles.csv --chart ranking.png --report report.html"""


class _Once(argparse.Action):
    """For an option that people repeat, hoping for both."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        found: argparse.Namespace,
        value: object,
        name: str | None = None,
    ) -> None:
        if getattr(found, self.dest) is not None:
            parser.error(f"{name} takes one column. A --report holds several: name them in --tags")
        setattr(found, self.dest, value)


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        # Rows of cells hold no cycles, and searching them and the modules for some took a tenth of a run.
        gc.freeze()
        gc.set_threshold(100_000)
        # Once glibc has freed a block this large, it reuses each batch's memory, and does not map it anew.
        np.empty(1 << 24, np.uint8)
    arguments = _parse(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        _run(arguments)
        sys.stdout.flush()
    except HammerrankError as error:
        _tell(f"rank: {error}")
        return 1
    except BrokenPipeError:  # as under `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return 0


def _run(arguments: argparse.Namespace) -> None:
    needing_columns = (*TABLE_OPTIONS, "by", "tag", "since", "until", "trend")
    asks_for_layouts = arguments.file or any(getattr(arguments, name) is not None for name in needing_columns)
    options = read_options(
        arguments,
        "auto" if asks_for_layouts else "plain",
        max_items=arguments.max_items,
        max_weight=MAX_WEIGHT,
        max_name_length=10 * MAX_NAME_LENGTH,  # nothing is stored, and URLs make long names
    )
    is_plain, path = options.format == "plain", arguments.file or "-"
    if path == "-" and sys.stdin.isatty():
        _tell("Type a ranking per line, with tabs between items, then Ctrl-D. See also: rank --help")
    wanted = Wanted(
        arguments.score,
        arguments.confidence,
        arguments.groups is not None,
        arguments.groups or None,
        subset=subset_of(arguments.tag or (), arguments.since, arguments.until),
        by=arguments.by,
        trend=arguments.trend is not None,
        period=arguments.trend or None,
        report=arguments.report is not None,
    )
    with open_source(path, seekable=not is_plain) as source:
        reading = read_votes(source, wanted.reading_options(options))
        if is_plain:
            reading.defaults |= {"smoothing": Rules.smoothing, "min_votes": Rules.min_votes}  # the gem's
        rules = rules_for(reading, **vars(arguments))
        if arguments.table or arguments.chart or arguments.report:
            wanted = with_verdict(wanted, reading, rules)
        outcome = tally(reading, rules, wanted, with_progress(reading.batches))
    report = reading.report(rules.unranked)
    _tell(*(report["notes"] if is_plain else report_lines(report, outcome.sentences())))
    _tell_of_the_ranking(outcome, is_plain)
    name = "stdin" if path == "-" else Path(path).stem
    title = arguments.title or str(reading.defaults.get("title") or ("Ranking" if path == "-" else name))
    if arguments.report:
        write_report(outcome, reading, title, None if path == "-" else Path(path).name, arguments.report)
    if arguments.chart:
        write_chart(outcome, title, arguments.chart)
    print_outcome(outcome, name, as_json=arguments.json, as_table=arguments.table or arguments.confidence)


def _tell(*lines: str) -> None:
    for line in lines:
        print(as_flags(line), file=sys.stderr)


def _tell_of_the_ranking(outcome: Outcome, is_plain: bool) -> None:
    ranking = outcome.ranking
    if is_plain and ranking.never_met:
        _tell(*outcome.sentences())
    if provisional := outcome.named(ranking.provisional):
        listed = some_of(provisional, 20)
        _tell(f"Provisional, with under {ranking.min_votes:g} votes (--min-votes 0 ranks them): {listed}.")
    if not is_plain and (no_data := outcome.named(ranking.no_data)):
        _tell(f"Compared with nothing: {some_of(no_data, 20)}.")
    if (proof := ranking.ordering.optimality) and not proof.optimal:
        _tell("This order is the best that was found; it is not proven optimal.")
    if outcome.score and outcome.score.average is None:
        _tell("No vote orders a pair of ranked items, so there is no Kendall score.")


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _parser()
    arguments = parser.parse_args(argv)
    if arguments.groups and not arguments.groups.isdecimal() and arguments.file is None:
        arguments.file, arguments.groups = arguments.groups, ""  # as in `rank --groups votes.csv`
    if arguments.groups:
        if not arguments.groups.isdecimal() or not int(arguments.groups):
            parser.error("--groups takes a number from 1 up, or none")
        arguments.groups = int(arguments.groups)
    if arguments.trend and arguments.trend not in PERIODS:
        if arguments.file is not None:
            parser.error(f"--trend takes {', '.join(PERIODS)}, or nothing")
        arguments.file, arguments.trend = arguments.trend, ""
    for name, suffixes in (("chart", (".svg", ".png")), ("report", (".html", ".htm"))):
        if (written := getattr(arguments, name)) and written.suffix.lower() not in suffixes:
            parser.error(f"--{name} takes the name of a file to write, ending in {' or '.join(suffixes)}")
    return arguments


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rank",
        usage="rank [FILE] [options]",
        description=_DESCRIPTION,
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=ShowVersion)
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="the votes; - recognises standard input's layout"
    )
    add_reading_options(parser)

    rules = parser.add_argument_group("ranking")
    method = rules.add_mutually_exclusive_group()
    method.add_argument("--method", choices=METHODS, help="default: ranked-pairs; bradley-terry for battles")
    method.add_argument(
        "-r", "--rough", action="store_const", const="rough", dest="method", help="--method rough"
    )
    rules.add_argument(
        "--unranked", choices=get_args(Unranked), help="what a vote says of the items it leaves out"
    )
    rules.add_argument(
        "--smoothing",
        type=number_or_auto,
        metavar="S",
        help="auto, or the even votes to imagine for each pair",
    )
    rules.add_argument(
        "--min-votes", type=number_or_auto, metavar="N", help="fewer leave an item provisional"
    )
    rules.add_argument(
        "--max-items", type=int, default=DEFAULT_MAX_ITEMS, metavar="N", help="default: %(default)s"
    )

    some = parser.add_argument_group("counting only some votes")
    some.add_argument(
        "--tag", action="append", metavar="COLUMN:VALUE", help="as in region:North; may be given again"
    )
    some.add_argument("--since", metavar="DATE", help="as 2027-01-31, or with a time; in UTC")
    some.add_argument("--until", metavar="DATE", help="up to and including it")

    output = parser.add_argument_group("output")
    shape = output.add_mutually_exclusive_group()
    shape.add_argument("--table", action="store_true", help="the verdict, and a row per item")
    shape.add_argument("--json", action="store_true", help="the ranking as the HTTP API gives it")
    output.add_argument(
        "-s", "--score", action="store_true", help="add the Kendall score: 0 if all votes agree"
    )
    output.add_argument("--confidence", action="store_true", help="add each item's plausible ranks")
    output.add_argument(
        "--groups", nargs="?", const="", metavar="K", help="add opinion groups; K fixes how many"
    )
    output.add_argument(
        "--by", action=_Once, metavar="COLUMN", help="add a ranking for each of its values, side by side"
    )
    output.add_argument(
        "--trend", nargs="?", const="", metavar="PERIOD", help=f"add a ranking for each {', '.join(PERIODS)}"
    )
    output.add_argument("--chart", type=Path, metavar="OUT.png", help="also draw the ranking, as PNG or SVG")
    output.add_argument("--report", type=Path, metavar="OUT.html", help="also write a report to hand on")
    output.add_argument("--title", metavar="TEXT", help="of the chart and the report")
    return parser


def number_or_auto(text: str) -> MinVotes:
    return "auto" if text == "auto" else float(text)
