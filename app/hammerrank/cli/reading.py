"""What the commands that read a file share: its options, opening it, and progress."""

import argparse
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from hammerrank.errors import InvalidInput
from hammerrank.formats import CELLS, FORMATS, ROLES, SEPARATORS, STATED_OPTIONS, TIMES, Batch, ReadOptions
from hammerrank.formats.phrases import quoted

TABLE_OPTIONS = [name for name in STATED_OPTIONS if name not in ("format", "encoding", "exact_names")]

_SECONDS_BEFORE_PROGRESS = 1
_SECONDS_BETWEEN_LOG_LINES = 5


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file")
    group.add_argument(
        "--format",
        choices=FORMATS,
        metavar="LAYOUT",
        help=f"the layout, if it is not to be recognised from the content: {', '.join(FORMATS)}",
    )
    group.add_argument(
        "--question", metavar="TEXT", help="any unique part of a question's title, or its number"
    )
    group.add_argument("--sheet", metavar="NAME", help="any unique part of a sheet's name, or its number")
    group.add_argument("--header", type=int, metavar="ROW", help="the header's row; 0 if there is none")
    group.add_argument(
        "--columns",
        metavar="COLUMN=ROLE,…",
        help=f"as in judge=voter,2-5=item: a heading, number or range, and one of {', '.join(ROLES)}",
    )
    group.add_argument(
        "--cells",
        choices=CELLS,
        metavar="KIND",
        help=f"what the numbers are: ranks (low wins), scores (high wins), {', '.join(CELLS[2:])}",
    )
    group.add_argument(
        "--separator",
        choices=SEPARATORS,
        metavar="MARK",
        help=f"in a cell that holds a ranking or both sides: {' '.join(SEPARATORS)}",
    )
    group.add_argument("--no-answer", metavar="LABEL,…", help="labels that are neither items nor ranks")
    group.add_argument("--scale", metavar="LABEL,…", help="labels that stand for ranks, best first")
    group.add_argument(
        "--outcomes",
        metavar="LABEL=OUTCOME,…",
        help="what a winner's labels mean, as in L=first,R=second,s=tie",
    )
    group.add_argument(
        "--tags",
        metavar="COLUMN,…",
        help="columns to keep with each vote, as in region,7=age; none by default",
    )
    group.add_argument(
        "--times",
        choices=TIMES,
        metavar="HOW",
        help="how to read 03/04/2027: day-first, month-first; or none",
    )
    group.add_argument(
        "--timezone", metavar="ZONE", help="of times that name none, as Europe/Paris; default: UTC"
    )
    group.add_argument("--encoding", metavar="NAME", help="if it is not UTF-8, UTF-16 or Windows-1252")
    group.add_argument("--exact-names", action="store_true", help="keep names apart that differ only in case")


def read_options(arguments: argparse.Namespace, default_format: str = "auto", **limits: Any) -> ReadOptions:
    """The options of `add_reading_options`. `limits` are further fields of `ReadOptions`."""
    stated = {name: getattr(arguments, name) for name in STATED_OPTIONS}
    stated["format"] = arguments.format or default_format
    return ReadOptions(**stated, **limits)


@contextmanager
def open_source(path: str, seekable: bool = True) -> Iterator[BinaryIO]:
    """The file, or standard input for `-`. A pipe that must be seekable is copied to a temporary file."""
    try:
        source = open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-")  # noqa: SIM115
    except OSError as error:
        raise InvalidInput("unreadable_file", f"Cannot open {quoted(path, 200)}: {error.strerror}.") from None
    with source:
        if not seekable or (source.seekable() and not source.tell()):
            yield source
            return
        import tempfile

        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(source, copy)
            copy.seek(0)
            yield copy


def with_progress(batches: Iterable[Batch], verb: str = "Read") -> Iterator[Batch]:
    """Count the rows on standard error once it takes a while: in place on a terminal, else now and then."""
    on_terminal = sys.stderr.isatty()
    started, rows, is_shown = time.monotonic(), 0, False
    due = started + (_SECONDS_BEFORE_PROGRESS if on_terminal else _SECONDS_BETWEEN_LOG_LINES)
    try:
        for batch in batches:
            yield batch
            rows += len(batch.votes)
            if (now := time.monotonic()) >= due:
                line = f"{verb} {rows:,} rows, {rows / (now - started):,.0f} a second"
                print(f"\r{line}\x1b[K" if on_terminal else f"{line}\n", end="", file=sys.stderr, flush=True)
                due, is_shown = now + (0.1 if on_terminal else _SECONDS_BETWEEN_LOG_LINES), True
    finally:
        if is_shown and on_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
