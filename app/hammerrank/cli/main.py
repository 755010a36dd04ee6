"""The `hammerrank` command: its arguments. `commands.py` carries them out."""

import argparse
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import get_args

from hammerrank.cli.reading import add_reading_options, add_seat_options
from hammerrank.cli.streams import write_utf8
from hammerrank.cli.version import ShowVersion
from hammerrank.engine.methods import METHODS
from hammerrank.engine.purposes import PURPOSES
from hammerrank.engine.rules import Unranked
from hammerrank.errors import HammerrankError
from hammerrank.formats import EXPORT_TYPES
from hammerrank.names import SLUG_PATTERN, SLUG_RULE
from hammerrank.option_names import for_command


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hammerrank",
        description="Live rank aggregation. The database is HAMMERRANK_DATABASE_URL, or ./hammerrank.db.",
    )
    parser.add_argument("--version", action=ShowVersion)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    serve = commands.add_parser("serve", help="migrate the database, then serve the site and the API")
    serve.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    serve.add_argument("--port", type=_between(0, 65_535), default=8000, help="default: %(default)s")
    serve.add_argument("--workers", type=_between(1, 256), default=1, help="default: %(default)s")
    serve.add_argument("--demo", action="store_true", help="add examples with generated votes")

    commands.add_parser("token", help="make a new admin token, in place of any earlier one")

    _add_import(
        commands.add_parser("import", help="add a file's votes to a question, creating it if need be")
    )

    undo = commands.add_parser("undo-import", help="retract all the votes of one import")
    undo.add_argument("slug", type=_slug)
    undo.add_argument("id", type=_between(1, 2**31 - 1), help="the number that the import reported")

    export = commands.add_parser("export", help="write a question's votes to standard output")
    export.add_argument("slug", type=_slug)
    export.add_argument("--format", choices=EXPORT_TYPES, default="jsonl", help="default: %(default)s")

    verify = commands.add_parser("verify", help="recount the raw votes against the pair counts")
    verify.add_argument("slug", type=_slug, nargs="?", help="default: every question")
    verify.add_argument("--repair", action="store_true", help="rebuild the counts that are wrong")

    backup = commands.add_parser("backup", help="copy a SQLite database, also while it is in use")
    backup.add_argument("target", type=Path, metavar="FILE")

    mail_test = commands.add_parser("mail-test", help="send one mail, or say what keeps it from being sent")
    mail_test.add_argument("address")
    return parser


def _add_import(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", type=_slug)
    parser.add_argument("file", help="or - for standard input")
    parser.add_argument("--topic", action="store_true", help="SLUG is a topic: import every question")
    parser.add_argument("--dry-run", action="store_true", help="say what the file holds, and store nothing")
    parser.add_argument("--again", action="store_true", help="import votes that were imported before")
    parser.add_argument("--only-new", action="store_true", help="leave those out, and import the rest")
    parser.add_argument("--fresh", action="store_true", help="do not start from an earlier import's reading")
    parser.add_argument("--replace", action="store_true", help="count only each voter's last vote")
    parser.add_argument("--add-items", action="store_true", help="add unknown names, whatever write_ins says")
    parser.add_argument("--purpose", choices=PURPOSES, help="for a new question")
    parser.add_argument("--unranked", choices=get_args(Unranked), help="for a new question")
    parser.add_argument("--method", choices=METHODS, help="for a new question")
    add_seat_options(parser)
    add_reading_options(parser)


def main() -> int:
    write_utf8()
    arguments = build_parser().parse_args()
    from hammerrank.cli import commands  # after parsing, so that --help is quick

    try:
        return commands.run(arguments)
    except BrokenPipeError:
        sys.stdout = None  # whoever read it has left, and flushing it at exit would fail again
        return 1
    except HammerrankError as error:
        print(f"hammerrank: {for_command(error, ['hammerrank', *sys.argv[1:]])}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"hammerrank: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _slug(text: str) -> str:
    if not re.fullmatch(SLUG_PATTERN, text):
        raise argparse.ArgumentTypeError(SLUG_RULE)
    return text


def _between(lowest: int, highest: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not lowest <= int(text) <= highest:
            raise argparse.ArgumentTypeError(f"must be from {lowest} to {highest}")
        return int(text)

    return number
