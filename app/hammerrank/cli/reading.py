"""What the commands that read a file share: its options, opening it, and progress."""

import argparse
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO, cast

from hammerrank.errors import InvalidInput
from hammerrank.formats import OPTIONS, Batch
from hammerrank.formats.packed import GZIP, PARQUET, ZIP
from hammerrank.formats.phrases import quoted

TABLE_OPTIONS = [name for name in OPTIONS if name not in ("format", "encoding", "exact_names")]

_SECONDS_BEFORE_PROGRESS = 1
_SECONDS_BETWEEN_LOG_LINES = 5


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file")
    for name, option in OPTIONS.items():
        flag, words = f"--{name.replace('_', '-')}", option.help[0].lower() + option.help[1:]
        if option.is_flag:
            group.add_argument(flag, action="store_true", help=words)
            continue
        if option.choices:
            words += f". One of: {' '.join(option.choices)}"
        group.add_argument(
            flag, type=option.given_as, choices=option.choices, metavar=option.placeholder, help=words
        )


def stdin_is_binary() -> bool:
    """Whether standard input is a compressed file, a workbook or Parquet, which cannot be plain text."""
    if sys.stdin.isatty():
        return False
    return cast(BufferedReader, sys.stdin.buffer).peek().startswith((GZIP, ZIP, PARQUET))


@contextmanager
def open_source(path: str, seekable: bool = True) -> Iterator[BinaryIO]:
    """Opens the file, or standard input for `-`. A pipe that must be seekable is copied to a file."""
    try:
        opened = nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InvalidInput("unreadable_file", f"Cannot open {quoted(path, 200)}: {error.strerror}.") from None
    with opened as source:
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


def add_seat_options(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--winners", type=int, metavar="N", help="how many win; default: the file's seats, or 1"
    )
    parser.add_argument(
        "--proportional",
        action=argparse.BooleanOptionalAction,
        help="fill the seats by Meek's STV, as for a BLT file with several",
    )
