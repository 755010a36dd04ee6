"""Tries the ways to read a file that was refused, so that only those that work are suggested."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hammerrank.engine.pair_table import PairTable
from hammerrank.engine.purposes import purpose_and_rules
from hammerrank.errors import InvalidInput, Suggestion
from hammerrank.formats.checks import flaw_in
from hammerrank.formats.first_place import result_sentences
from hammerrank.formats.option_values import spelled
from hammerrank.formats.options import ReadOptions
from hammerrank.formats.phrases import count_of
from hammerrank.formats.reading import Reading
from hammerrank.formats.ways import Unclear, Way

Read = Callable[[ReadOptions], Sequence[Reading]]
"""Reads the file from its start: as one question, or as each of a topic's."""

MOST_SUGGESTIONS = 4

_MOST_TRIALS = 16
_MOST_ASSUMPTIONS = 4
_MOST_ITEMS_TO_RANK = 200
_LONGEST_VALUE = 2_000
_VOTES_TO_TRY = 20_000
_ADDING_UP = ("no_answer", "outcomes")


class _Trial(NamedTuple):
    suggestion: Suggestion
    is_flawed: bool


def with_suggestions(error: Unclear, options: ReadOptions, read: Read, votes_read: int = 0) -> InvalidInput:
    """Returns the refusal with the ways that read the file, to well past the `votes_read` before it."""
    trials: list[_Trial] = []
    failure = None
    waiting = [[way] for way in error.ways if _can_be_pasted(way)]
    for _ in range(_MOST_TRIALS):
        if not waiting or sum(not trial.is_flawed for trial in trials) == MOST_SUGGESTIONS:
            break
        ways = waiting.pop(0)
        try:
            trials += _tried(ways, options, read, votes_read + _VOTES_TO_TRY)
        except InvalidInput as refusal:
            failure = failure or f"If {_assumed(ways)}, it is still refused: {refusal.message}"
            if isinstance(refusal, Unclear) and len(ways) < _MOST_ASSUMPTIONS:
                waiting[:0] = [[*ways, way] for way in refusal.ways if _can_be_pasted(way)]
    trials.sort(key=lambda trial: trial.is_flawed)
    suggestions = [trial.suggestion for trial in trials[:MOST_SUGGESTIONS]]
    if not suggestions:
        return InvalidInput(error.code, f"{error.message} {failure or ''}".rstrip())
    return InvalidInput(error.code, error.message).suggesting(suggestions)


def _can_be_pasted(way: Way) -> bool:
    """Options are printed as they are, and a file's labels must not steer a terminal."""
    return all(
        str(value).isprintable() and len(str(value)) <= _LONGEST_VALUE for value in way.options.values()
    )


def _assumed(ways: Iterable[Way]) -> str:
    return "; and ".join(way.assumption for way in ways)


def _tried(ways: Sequence[Way], options: ReadOptions, read: Read, enough: int) -> Iterator[_Trial]:
    """Yields nothing if the reading finds no vote."""
    stated: dict[str, Any] = {}
    for name, value in (entry for way in ways for entry in way.options.items()):
        given = spelled(getattr(options, name)) if name in _ADDING_UP else ""
        stated[name] = f"{given},{value}" if given else value
        options = replace(options, **stated)
    readings = read(options)
    results = [_result(reading, enough) for reading in readings]
    if not any(reading.rows for reading in readings):
        return
    flaw = flaw_in(readings[0])
    questions = f"{len(readings):,} questions. The first has " if len(readings) > 1 else ""
    found, leader = results[0]
    result = f"{questions}{found} {flaw or leader}".rstrip()
    yield _Trial(Suggestion(f"If {_assumed(ways)}", result, stated), is_flawed=bool(flaw))


def _result(reading: Reading, enough: int) -> tuple[str, str]:
    """Reads the votes. Says what they are and, if it can, who comes first."""
    tables = []
    for batch in reading.batches:
        if len(reading.names) <= _MOST_ITEMS_TO_RANK:
            tables.append(PairTable.of(batch.votes, len(reading.names)))
        if reading.rows > enough:
            return f"{_size(reading)} at the start of the file. {reading.first_vote}", ""
    can_rank = tables and len(reading.names) <= _MOST_ITEMS_TO_RANK
    return f"{_size(reading)}. {reading.first_vote}", _leader(reading, tables) if can_rank else ""


def _size(reading: Reading) -> str:
    return f"{count_of(len(reading.names), 'item')}, {count_of(reading.total_weight, 'vote')}"


def _leader(reading: Reading, tables: Sequence[PairTable]) -> str:
    """Says who comes first under the settings that the file brings."""
    names = reading.names
    counts = PairTable.sum([table.with_size(len(names)) for table in tables])
    by_name = np.array(sorted(range(len(names)), key=names.__getitem__), np.int64)
    _, rules = purpose_and_rules(reading.settings_under({}))
    return " ".join(result_sentences(counts, by_name, names, rules.for_many_rankings()))
