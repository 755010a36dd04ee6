"""The options of `rank`."""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import get_args

from hammerrank.cli.reading import add_reading_options, add_seat_options
from hammerrank.cli.version import ShowVersion
from hammerrank.engine.methods import METHODS
from hammerrank.engine.purposes import PURPOSES
from hammerrank.engine.rules import MinVotes, Unranked
from hammerrank.engine.segments.periods import Period
from hammerrank.names import DEFAULT_MAX_ITEMS

PERIODS = get_args(Period)

_DESCRIPTION = """Combine many partial rankings into one.

Standard input takes a ranking per line, best first, with tabs between items.
A FILE may be a form export, a ballot file, a battle log, JSON or plain lists."""
_EXAMPLES = """examples:
  printf 'Go\\tC\\nC\\tPerl\\n' | rank
  rank survey.csv --question lunch --table
  rank survey.csv --by region --since 2027-01-01
  rank battles.csv --chart ranking.png --report report.html"""


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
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
    if arguments.by:
        if len(arguments.by) > 1:  # people repeat it in the hope of getting both
            parser.error("--by takes one column. A --report holds several: name them in --tags")
        (arguments.by,) = arguments.by
    if arguments.confidence and not arguments.json:
        arguments.table = True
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
    rules.add_argument(
        "--purpose", choices=PURPOSES, help="sets the defaults, and what is shown; default: the file's"
    )
    method = rules.add_mutually_exclusive_group()
    method.add_argument("--method", choices=METHODS, help="default: the purpose's")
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
    rules.add_argument("--anchor", type=item_and_rating, metavar="NAME=ELO", help="fix one item's Elo rating")
    rules.add_argument(
        "--control",
        action="append",
        metavar="side|A:B",
        help="in battles, allow for the side or for two columns, such as lengths; may be given again",
    )
    rules.add_argument(
        "--max-items", type=int, default=DEFAULT_MAX_ITEMS, metavar="N", help="default: %(default)s"
    )

    seats = parser.add_argument_group("winners")
    add_seat_options(seats)
    seats.add_argument(
        "--pass-over", action="append", metavar="NAME", help="it cannot win; may be given again"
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
    output.add_argument(
        "--confidence", action="store_true", help="add each item's plausible ranks, and the summary"
    )
    output.add_argument(
        "--groups", nargs="?", const="", metavar="K", help="add opinion groups; K fixes how many"
    )
    output.add_argument(
        "--by", action="append", metavar="COLUMN", help="add a ranking for each of its values, side by side"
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


def item_and_rating(text: str) -> tuple[str, float]:
    item, _, rating = text.rpartition("=")
    with suppress(ValueError):
        if item:
            return item, float(rating)
    raise argparse.ArgumentTypeError("give an item and its rating, as in Ash=1000")
