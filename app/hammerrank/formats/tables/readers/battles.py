"""Battles and games: two items and an outcome in each row."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.methods.controlled import SIDE
from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.items import NO_ITEM
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.option_values import spelled
from hammerrank.formats.phrases import count_of, quoted
from hammerrank.formats.tables.body import Body, Chunk
from hammerrank.formats.tables.cells import as_no_answer, is_missing, value_of
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.controls import controls_in
from hammerrank.formats.tables.readers.mirrored_games import Game, second_rows
from hammerrank.formats.tables.readers.numbers import number_in
from hammerrank.formats.tables.readers.places import flag
from hammerrank.formats.tables.words import TIE, folded, words_of
from hammerrank.formats.ways import Unclear, Way
from hammerrank.option_names import option

FIRST, SECOND, TIED, UNPLAYED, UNKNOWN = range(5)
RESULT = re.compile(r"(\d{1,3}|1/2|1⁄2) ?[-–:] ?(\d{1,3}|1/2|1⁄2)")
BIAS_DEVIATIONS = 3  # a fair log passes this about once in 400

_STATED_OUTCOMES = {"first": FIRST, "second": SECOND, "tie": TIED}
_OWN_RESULTS = frozenset({"w", "win", "won", "l", "loss", "lose", "lost"})
_OTHER_TIES = ("bothbad", "bothgood", "d", "t", "x", "引き分け")
_TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}


def outcome_in(cell: str, sides: Sequence[Column]) -> int:
    """Returns what a winner's cell says, if it is not an item's name."""
    words = words_of(cell)
    if is_missing(cell) or folded(cell) == "no result":
        return UNPLAYED
    if result := RESULT.fullmatch(folded(cell)):
        first, second = (int(goals) if goals.isdecimal() else 0.5 for goals in result.groups())
        if first == second:
            return TIED
        return FIRST if first > second else SECOND
    for won, lost, (own, other) in ((FIRST, SECOND, sides), (SECOND, FIRST, sides[::-1])):
        if _names_side(words, own, other):
            # A 1 or 0 may as well mean that the first side won or lost.
            return won if "0" not in (*own.words, *other.words) or len(words) > 1 else UNKNOWN
        if "".join(words) in _OWN_RESULTS and _is_opponent(other):
            return won if words[0].startswith("w") else lost
    is_tie = words and (words[0] in TIE or "".join(words) in _OTHER_TIES)
    return TIED if is_tie else UNKNOWN


def _names_side(words: Sequence[str], own: Column, other: Column) -> bool:
    """Whether these words are the heading of the side `own`, a telling part of it, or its initial."""
    marks = [word for word in own.words if word not in other.words]
    spellings = ["".join(own.words), *marks]
    if not (_is_opponent(own) or _is_opponent(other)):
        other_initials = {word[0] for word in other.words}
        spellings += [word[0] for word in marks if word[0] not in other_initials]
    said = [word for word in words if word not in ("win", "wins")]
    is_part = set(said) <= set(own.words) and not set(said).isdisjoint(marks)  # as `home` of `home_team`
    return is_part or "".join(said) in filter(None, spellings)


def _is_opponent(side: Column) -> bool:
    return "opponent" in side.words or "opp" in side.words


class _Results(NamedTuple):
    """The two items and the outcome of each row in a chunk, by one column of winners or by none."""

    verdict: Column | None
    chunk: Chunk
    items: Ints
    outcomes: Ints


def read_battles(body: Body) -> Iterator[Batch]:
    reading, collector = body.reading, body.collector
    named = reading.having("winner") + reading.having("loser")
    sides, verdicts = (list(reading.sides), named) if reading.sides else (named, [])
    stated = {folded(label): _STATED_OUTCOMES[word] for label, word in collector.options.outcomes}
    ids, unplayed = Lookup(collector.items.find), 0
    side_wins = np.zeros(2, np.int64)
    said = Lookup(lambda cell: stated.get(folded(cell), outcome_in(cell, sides)))
    labels = {verdict: _side_labels(sides, verdict, said) | stated.keys() for verdict in verdicts}

    def results_in(verdict: Column | None, chunk: Chunk) -> _Results:
        nonlocal unplayed
        items = chunk.read(ids, sides)
        if verdict:
            outcomes = _named_outcomes(chunk, sides, verdict, said, labels[verdict])
            if scores := reading.having("score"):
                first, second = chunk.read(Lookup(_score_if_any), scores, np.float64).T
                outcomes[(outcomes == UNPLAYED) & (first == second)] = TIED
        else:
            outcomes = _scored_outcomes(chunk, body)
        outcomes[np.minimum(items[:, 0], items[:, 1]) == NO_ITEM] = UNPLAYED
        unplayed += int((outcomes == UNPLAYED).sum())
        return _Results(verdict, chunk, items, outcomes)

    def battles_in(verdict: Column | None, chunk: Chunk, items: Ints, outcomes: Ints) -> Batch:
        swapped = outcomes == (FIRST if verdict and reading.roles[verdict] == "loser" else SECOND)
        first, second = items.T
        items = np.column_stack([np.where(swapped, second, first), np.where(swapped, first, second)])
        items[outcomes == UNPLAYED] = NO_ITEM
        side_wins[:] += np.bincount(swapped[outcomes < TIED], minlength=2)
        places = np.column_stack([np.zeros_like(outcomes), outcomes != TIED])
        votes = Votes(items.ravel(), places.ravel(), np.full(len(items), 2), np.ones(len(items), np.int64))
        batch = body.with_extras(votes, chunk)
        if not reading.controls:
            return batch
        controls = controls_in(chunk, reading, is_played=outcomes != UNPLAYED)
        return replace(batch, controls=np.where(swapped[:, None], -controls, controls))

    verdicts_or_none: Sequence[Column | None] = verdicts or (None,)
    results: Iterable[_Results] = (
        results_in(one, chunk) for chunk in body.chunks() for one in verdicts_or_none
    )
    repeats = 0
    if any(map(_is_opponent, sides)) and len(verdicts) < 2:
        results = list(results)  # a game's second row may be anywhere
        repeats = _drop_second_rows(results)
    for found in results:
        yield collector.batch(battles_in(*found), found.chunk.lines)
    if unplayed:
        collector.note(f"Skipped {count_of(unplayed, 'row')} with no result.")
    if repeats:
        collector.note(f"Skipped {count_of(repeats, 'row')} that gave a game again, for its other side.")
    elif verdicts or (reading.sides and reading.having("score")):  # otherwise the first always wins
        _note_side_bias(body, sides, side_wins.tolist())


def _drop_second_rows(results: list[_Results]) -> int:
    """Marks the rows that give a game again as unplayed, and returns how many there are."""
    played = [np.flatnonzero(one.outcomes != UNPLAYED) for one in results]
    games: list[Game] = []
    for one, rows in zip(results, played, strict=True):
        leads = np.array([1, -1, 0])[one.outcomes[rows]]
        games += map(tuple, np.column_stack([one.items[rows], leads]).tolist())
    marks, start = second_rows(games), 0
    for one, rows in zip(results, played, strict=True):
        one.outcomes[rows[marks[start : start + len(rows)]]] = UNPLAYED
        start += len(rows)
    return int(marks.sum())


def _note_side_bias(body: Body, sides: Sequence[Column], wins: list[int]) -> None:
    """Adds a note if one side wins more often than a sign test allows, and that is not allowed for."""
    if SIDE in body.collector.options.control:
        return
    if abs(wins[0] - wins[1]) - 1 > BIAS_DEVIATIONS * math.sqrt(sum(wins)):
        body.collector.note(
            f"The side {quoted(sides[wins.index(max(wins))].name)} won {max(wins):,} of the {sum(wins):,} "
            f"decided battles ({max(wins) / sum(wins):.0%}), which is more than chance allows. Either the "
            "side sways the result, or the stronger items were put there more often. The rank command and "
            f"the library tell which, and allow for it, under {option('control', SIDE)}."
        )


def _side_labels(sides: list[Column], verdict: Column, said: Lookup[int]) -> set[str]:
    """Returns the winner's cells if they stand for sides even where an item has that name, as B may."""
    outcomes = {cell: said[cell] for cell in verdict.answers}
    if UNKNOWN in outcomes.values():
        return set()
    rows = zip(verdict.cells, *(side.cells for side in sides), strict=True)
    names_neither = any(
        outcomes.get(cell) in (FIRST, SECOND) and folded(cell) not in map(folded, names)
        for cell, *names in rows
    )
    return set(map(folded, outcomes)) if names_neither else set()


def _named_outcomes(
    chunk: Chunk, sides: list[Column], verdict: Column, said: Lookup[int], labels: set[str]
) -> Ints:
    """Reads each winner as a side's label, else an item's name (a team may be Draw), else an outcome."""
    outcomes: Ints = chunk.read(said, [verdict]).ravel()
    headings = {side.words for side in sides}
    is_label = Lookup(lambda cell: folded(cell) in labels or words_of(cell) in headings or cell == "tie")
    may_name = ~chunk.read(is_label, [verdict], np.bool_).ravel()
    if not may_name.any():
        return outcomes
    keys = Lookup(folded)
    is_named = chunk.read(keys, sides, object) == chunk.read(keys, [verdict], object)
    for outcome in (SECOND, FIRST):
        outcomes[may_name & is_named[:, outcome]] = outcome
    if len(unknown := np.flatnonzero(may_name & (outcomes == UNKNOWN))):
        cell = chunk.cells(verdict)[unknown[0]]
        message = (
            f"The winner is {quoted(cell)}, not {quoted(sides[0].name)}, "
            f"{quoted(sides[1].name)}, tie or either item's name."
        )
        error = Unclear("unknown_outcome", message, _meanings_of(cell, sides, verdict, said))
        raise chunk.collector.located(error, chunk.lines[unknown[0]])
    return outcomes


def _meanings_of(label: str, sides: Sequence[Column], verdict: Column, said: Lookup[int]) -> list[Way]:
    """The likeliest first: a side that has no label yet, a tie, no result, and then any other side."""
    taken = {said[cell] for cell in verdict.answers}
    names_items = any(not verdict.answers.keys().isdisjoint(side.answers) for side in sides)
    wins = {} if names_items else {word: outcomes_way({label: word}, sides) for word in ("first", "second")}
    free = [wins.pop(word) for word in list(wins) if _STATED_OUTCOMES[word] not in taken]
    return [*free, outcomes_way({label: "tie"}, sides), as_no_answer([label]), *wins.values()]


def outcomes_way(meanings: Mapping[str, str], sides: Sequence[Column]) -> Way:
    """Returns the way in which each label has this meaning: `first`, `second` or `tie`."""
    first, second = (f"that {quoted(side.name)} won" for side in sides)
    words = {"first": first, "second": second, "tie": "a tie"}
    assumption = ", ".join(f"{quoted(label)} means {words[word]}" for label, word in meanings.items())
    return Way(assumption, {"outcomes": spelled(meanings.items())})


def _scored_outcomes(chunk: Chunk, body: Body) -> Ints:
    """Reads each outcome from a result, sets or scores. With none of those, the first side won."""
    outcomes = np.full(len(chunk.rows), FIRST)
    tie = body.reading.having("tie")
    is_tie = chunk.read(Lookup(flag), tie).ravel() == 1 if tie else np.zeros(len(outcomes), np.bool_)
    if won := body.reading.having("won"):
        outcomes = chunk.read(Lookup(_first_side_outcome), won).ravel()
    if sets := body.reading.having("set"):
        leads = chunk.read(Lookup(lead_in_set), sets, np.float64)
        lead = np.nansum(leads, axis=1)
        outcomes = np.select(
            [np.isnan(leads).all(axis=1), lead > 0, lead < 0], [UNPLAYED, FIRST, SECOND], TIED
        )
    if columns := body.reading.having("score"):
        first, second = chunk.read(Lookup(_score), columns, np.float64).T
        if body.reading.cells == "ranks":
            first, second = second, first
        outcomes = np.select(
            [first > second, first < second, first == second], [FIRST, SECOND, TIED], UNPLAYED
        )
        if len(halves := np.flatnonzero(np.isnan(first) != np.isnan(second))):
            raise chunk.refusal(halves[0], "unknown_outcome", "Only one side has a score.")
        if tie and len(unclear := np.flatnonzero(is_tie != (outcomes == TIED))):
            raise chunk.refusal(unclear[0], "unknown_outcome", "Exactly one of the winner columns must be 1.")
    outcomes[is_tie] = TIED
    return outcomes


def lead_in_set(cell: str) -> float:
    """Returns 1 if the first side won the set, -1 if the second did, and NaN if it was not played."""
    if is_missing(cell):
        return math.nan
    if not RESULT.fullmatch(folded(cell)):
        raise InvalidInput("unknown_outcome", f"A set has two scores, such as 6:4, not {quoted(cell)}.")
    return {FIRST: 1, SECOND: -1, TIED: 0}[outcome_in(cell, ())]


def _first_side_outcome(cell: str) -> int:
    if math.isnan(score := _score(cell)):
        return UNPLAYED
    if score not in (0, 0.5, 1):
        raise InvalidInput("unknown_outcome", f"A result is 1, 0 or 0.5, not {quoted(cell)}.")
    return FIRST if score == 1 else SECOND if score == 0 else TIED


def _score_if_any(cell: str) -> float:
    """Returns the score or NaN, since beside a winner it may be a word such as `walkover`."""
    return math.nan if (value := value_of(cell)) is None else value


def _score(cell: str) -> float:
    truth = _TRUTHS.get(folded(cell), math.nan)
    return number_in(cell) if math.isnan(truth) else truth
