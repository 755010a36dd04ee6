"""`rank`: votes in, one ranking out, with no server and no database."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hammerrank.analysis.kendall import kendall_scores
from hammerrank.analysis.source import ranked
from hammerrank.cli.rank_arguments import parse_arguments
from hammerrank.cli.rank_output import print_json, print_text, standings_of
from hammerrank.cli.reading import TABLE_OPTIONS, open_source, stdin_is_binary, with_progress
from hammerrank.cli.streams import write_utf8
from hammerrank.engine.purposes import PURPOSES, purpose_and_rules
from hammerrank.engine.rules import Rules
from hammerrank.errors import HammerrankError
from hammerrank.formats import OPTIONS, ReadOptions, read_votes
from hammerrank.formats.extras.narrowing import require_times
from hammerrank.formats.first_place import quoted_verdict
from hammerrank.formats.phrases import some_of
from hammerrank.formats.report_lines import report_lines
from hammerrank.library.encoder import MAX_WEIGHT
from hammerrank.library.file_source import FileSource, read_source, with_needed_columns
from hammerrank.names import MAX_NAME_LENGTH
from hammerrank.option_names import as_flags, for_command
from hammerrank.subset import Subset, subset_of

NEEDING_COLUMNS = ("control", "by", "trend", "tag", "since", "until")
NEEDING_VOTES = (*NEEDING_COLUMNS, "score", "confidence", "groups", "report")
"""With any of these options the votes are kept, and not only counted."""


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        # Rows of cells hold no cycles, and searching them and the modules for some took a tenth of a run.
        gc.freeze()
        gc.set_threshold(100_000)
        # Once glibc has freed a block this large, it reuses each batch's memory, and does not map it anew.
        np.empty(1 << 24, np.uint8)
    write_utf8()
    arguments = parse_arguments(argv)
    try:
        _run(arguments)
        sys.stdout.flush()
    except HammerrankError as error:
        command = ["rank", *(sys.argv[1:] if argv is None else argv)]
        print(f"rank: {for_command(error, command)}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # as under `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return 0


def _run(arguments: Namespace) -> None:
    subset = subset_of(arguments.tag or (), arguments.since, arguments.until)
    options = _reading_options(arguments, subset)
    is_plain, path = options.format == "plain", arguments.file or "-"
    if path == "-" and sys.stdin.isatty():
        _tell("Type a ranking per line, with tabs between items, then Ctrl-D. See also: rank --help")

    with open_source(path, seekable=not is_plain) as file:
        reading = read_votes(file, options)
        given = reading.settings_under(vars(arguments))
        if is_plain:
            given = {"smoothing": Rules.smoothing, "min_votes": Rules.min_votes} | given  # the gem's
        purpose, rules = purpose_and_rules(given)
        # The verdict on a sample needs the intervals, which shares cannot have.
        is_count = rules.proportional or (reading.is_closed and PURPOSES[purpose].is_count)
        is_sample = reading.has_counts and not is_count
        if is_sample and _has_any(arguments, "table", "chart", "report"):
            arguments.confidence = True
        keep = _has_any(arguments, *NEEDING_VOTES)
        pass_over = dict.fromkeys(arguments.pass_over or (), "")
        batches, anchor = with_progress(reading.batches), arguments.anchor
        with read_source(reading, batches, given, keep, pass_over=pass_over, anchor=anchor) as whole:
            if path != "-" and not is_plain:  # a filter in a pipeline has nobody to ask
                whole.require_one_reading(given)
            source = whole.where(subset)
            found = _analyse(source, arguments)
            _tell_what_was_read(source, _result_lines(source, found, arguments, is_plain), is_plain)
            _write(source, found, arguments, None if path == "-" else Path(path))


def _reading_options(arguments: Namespace, subset: Subset | None) -> ReadOptions:
    asks_for_layouts = (
        arguments.file or _has_any(arguments, *TABLE_OPTIONS, *NEEDING_COLUMNS) or stdin_is_binary()
    )
    stated = {name: getattr(arguments, name) for name in OPTIONS}
    stated["format"] = arguments.format or ("auto" if asks_for_layouts else "plain")
    options = ReadOptions(
        **stated,
        control=tuple(arguments.control or ()),
        max_items=arguments.max_items,
        max_weight=MAX_WEIGHT,
        max_name_length=10 * MAX_NAME_LENGTH,  # nothing is stored, and URLs make long names
    )
    needs_times = _has_any(arguments, "trend", "report")
    needs_doubt = needs_times or _has_any(arguments, "confidence", "table", "chart")
    return with_needed_columns(options, subset, arguments.by, needs_times, needs_doubt)


def _has_any(arguments: Namespace, *options: str) -> bool:
    """An option counts as given even if its value is empty, or 0."""
    values = (getattr(arguments, name) for name in options)
    return any(value is not None and value is not False for value in values)


def _analyse(source: FileSource, arguments: Namespace) -> dict[str, Any]:
    """What the options ask for, under the keys of `--json`. A plain run waits for none of these imports."""
    found: dict[str, Any] = {}
    if source.rules.proportional:
        from hammerrank.analysis.stv import proportional_count

        source.once(proportional_count)  # too many candidates are an error here, and not a verdict
    if arguments.score:
        (score,) = kendall_scores(source, source.rules.method).values()
        found["average_kendall_distance"], found["votes_scored"] = score.average, score.votes_scored
    if arguments.confidence:
        from hammerrank.analysis.confidence import confidence
        from hammerrank.analysis.summary import summary

        found["confidence"], found["summary"] = source.once(confidence), source.once(summary)
    if arguments.groups is not None:
        from hammerrank.analysis.groups import groups

        found["groups"] = groups(source, "mixture", arguments.groups or None)
    if arguments.by is not None:
        from hammerrank.analysis.segments import segments

        found["segments"] = segments(source, arguments.by)
    if arguments.trend is not None:
        from hammerrank.analysis.trend import trend

        require_times(source.reading)
        found["trend"] = trend(source, arguments.trend or None)
    return found


def _write(source: FileSource, found: dict[str, Any], arguments: Namespace, path: Path | None) -> None:
    if arguments.report or arguments.chart:
        from hammerrank.cli.rank_files import write_files

        write_files(source, standings_of(source, found), arguments, path)
    if found.get("votes_scored") == 0:
        _tell("No vote orders a pair of ranked items, so there is no Kendall score.")
    if arguments.json:
        print_json(source, found, path.stem if path else "stdin")
    else:
        print_text(source, found, as_table=arguments.table)


def _tell(*lines: str) -> None:
    for line in lines:
        print(as_flags(line), file=sys.stderr)


def _result_lines(
    source: FileSource, found: dict[str, Any], arguments: Namespace, is_plain: bool
) -> list[str]:
    """A table begins with the verdict, and a plain filter's first name needs none."""
    is_plain_filter = is_plain and not source.has_line
    if arguments.table or is_plain_filter:
        return source.result_notes()
    if source.once(ranked).never_met and not source.rules.proportional:  # a note lists the sets
        return source.result_notes()
    if source.is_count or source.has_line or "confidence" in found:
        return [standings_of(source, found).verdict["sentence"], *source.result_notes()]
    return [quoted_verdict(source), *source.result_notes()]


def _tell_what_was_read(source: FileSource, result: list[str], is_plain: bool) -> None:
    ranking, read = source.once(ranked), source.reading.report(source.rules.unranked)
    if is_plain:
        _tell(*read["notes"], *result)
    else:
        _tell(*report_lines(read, result))
    if source.rules.proportional:  # the rest is about the ranking
        return
    if provisional := source.named(ranking.provisional):
        listed = some_of(provisional, 20)
        _tell(f"Provisional, with under {ranking.min_votes:g} votes (--min-votes 0 ranks them): {listed}.")
    if not is_plain and (no_data := source.named(ranking.no_data)):
        _tell(f"Compared with nothing: {some_of(no_data, 20)}.")
    if (proof := ranking.ordering.optimality) and not proof.optimal:
        _tell("This order is the best that was found; it is not proven optimal.")
