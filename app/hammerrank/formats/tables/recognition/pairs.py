"""Finds battles, games and pair counts: two sides, and what says which of them won."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header
from hammerrank.formats.tables.readers.battles import RESULT, UNKNOWN, outcome_in
from hammerrank.formats.tables.readers.pair_counts import share_in
from hammerrank.formats.tables.recognition.grid import Grid
from hammerrank.formats.tables.recognition.proposal import Proposal, only_if, overlap, share
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.words import (
    FILLER,
    ITEM,
    LOSER,
    LOSSES,
    OUTCOME,
    SCORE,
    SIDES,
    TIE,
    TOTAL,
    WINNER,
    WINS,
    folded,
    is_headed,
)

Pair = tuple[Column, Column]

_MOST_COLUMNS, _FEW_COLUMNS, _ROWS_TO_JUDGE, _ENOUGH_ROWS = 120, 12, 300, 30
_SHARE = frozenset({"rate", "share", "prob", "probability", "p", "pct", "percent", "fraction", "winrate"})


def find_pairs(header: Header, columns: Sequence[Column], forced: bool) -> list[Proposal]:
    """The likeliest reading, with a doubt unless a heading says who won."""
    columns = columns[:_MOST_COLUMNS]
    if not any(set(c.words) & (WINNER | LOSER | OUTCOME | WINS | SCORE | _SHARE) for c in columns) and (
        len(columns) > _FEW_COLUMNS and not _goals(columns)
    ):
        return []
    ties = [c for c in columns if is_headed(c.heading, TIE, WINNER) and not _holds_names(c)][:1]
    ranked = sorted(_possible_sides(columns), key=lambda found: found[0])
    found = [
        (merit, proposal)
        for merit, sides in ranked[:_FEW_COLUMNS]
        for proposal in islice(_outcomes(header, sides, [c for c in columns if c not in sides], ties), 1)
    ]
    certain = [(merit, proposal) for merit, proposal in found if not proposal.doubt]
    if not certain and (decided := _winner_and_loser(columns)):
        certain = [(0, Proposal(TableReading.of(header, winner=decided[:1], loser=decided[1:], tie=ties)))]
    if not certain:
        return [Proposal(proposal.reading) if forced else proposal for _, proposal in found[:1]]
    best = [proposal.reading for merit, proposal in certain if merit == certain[0][0]]
    return [
        only_if(f"{_both(list(reading.roles)[:2])} are the two sides", reading, forced or _recur(reading))
        if len(best) == 1
        else Proposal(reading)
        for reading in best
    ]


def _both(columns: Sequence[Column]) -> str:
    return " and ".join(quoted(column.name) for column in columns)


def _recur(reading: TableReading) -> bool:
    first, second = list(reading.roles)[:2]
    cells = first.answers.total() + second.answers.total()
    return cells < 2 * _ENOUGH_ROWS or len(first.answers | second.answers) < 0.9 * cells


def _holds_names(column: Column) -> bool:
    return column.is_text and any(
        folded(cell) not in ("true", "false", "yes", "no") for cell in column.answers
    )


def _marks(first: Column, second: Column) -> tuple[set[str], set[str]]:
    """The words that each heading has and the other lacks."""
    return set(first.words) - set(second.words), set(second.words) - set(first.words)


def _side_order(first: Column, second: Column) -> int:
    """1 if the headings are those of a first and a second side, -1 if of a second and a first, else 0."""
    own, other = _marks(first, second)
    for one, two in SIDES:
        if (
            own - ITEM <= {one} >= own & {one}
            and other - ITEM <= {two}
            and one in first.words
            and two in other
        ):
            return 1
        if other - ITEM <= {one} and own - ITEM <= {two} and one in second.words and two in own:
            return -1
    return 0


def _possible_sides(columns: Sequence[Column]) -> Iterator[tuple[int, Pair]]:
    """Each with its merit, which is lowest for the likeliest."""
    plain = [c for c in columns if not set(c.words) & (WINNER | LOSER | WINS | SCORE) and not c.has_stamps]
    for first, second in combinations(plain, 2):
        is_paired = _side_order(first, second) != 0
        shared = set(first.words) & set(second.words)
        if is_paired and shared <= ITEM | FILLER | {"side", "r", "fighter", "system"}:
            yield first.is_numeric, (first, second)
        elif first.is_text and second.is_text and _are_rivals(first, second):
            yield 2 + (not is_paired), (first, second)


def _are_rivals(first: Column, second: Column) -> bool:
    if (
        first.answers.keys().isdisjoint(second.answers)
        or is_headed(first.heading, OUTCOME)
        or is_headed(second.heading, OUTCOME)
    ):
        return False
    rows = islice(zip(first.cells, second.cells, strict=True), _ROWS_TO_JUDGE)
    is_apart = share(one != other and one and other for one, other in rows if one or other) >= 0.9
    are_names = len(first.answers | second.answers) > 2 and not {"Yes", "No"} & first.answers.keys()
    return is_apart and are_names and max(overlap(first, second), overlap(second, first)) >= 0.5


def _outcomes(header: Header, sides: Pair, others: list[Column], ties: list[Column]) -> Iterator[Proposal]:
    """From the best evidence down."""
    verdicts = [c for words in (WINNER, OUTCOME) for c in others if is_headed(c.heading, words, ITEM)]
    order = _side_order(*sides)
    for column in verdicts:
        if _holds_results(column):
            continue
        if _names_a_side(column, sides) >= 0.5 or (order and not column.answers):
            if order < 0 and any(RESULT.fullmatch(folded(cell)) for cell in column.answers):
                yield _result_order(header, sides, column)
            yield Proposal(TableReading.of(header, side=sides, winner=[column]))
    numeric = [c for c in others if not _holds_names(c) or all(share_in(a) is not None for a in c.answers)]
    for words, role in ((WINNER - WINS, "score"), (WINS, "wins"), (SCORE, "score")):
        worded = [column for column in numeric if words & set(column.words)]
        exact = [
            c for c in worded if set(c.words) <= words | FILLER | _SHARE | {*sides[0].words, *sides[1].words}
        ]
        pairs = list(_beside(sides, exact)) or list(_beside(sides, worded))
        for pair in pairs:
            reading = TableReading.of(header, side=sides, **{role: pair}, tie=[] if words is SCORE else ties)
            yield only_if(f"{_both(pair)} are their {role.removesuffix('s')}s", reading, len(pairs) == 1)
    for pair in _beside(sides, _goals(numeric)):
        yield Proposal(TableReading.of(header, side=sides, score=pair))
    has_losses = any(is_headed(column.heading, LOSSES) for column in others)
    for column in [] if has_losses else filter(_holds_results, others):
        for first, second in (sides, sides[::-1]) if order >= 0 else (sides[::-1], sides):
            marks = _marks(first, second)[0] - ITEM
            if is_headed(column.heading, WINNER | WINS | OUTCOME, frozenset(first.words)):
                reading = TableReading.of(header, side=(first, second), won=[column])
                assumption = f"a 1 under {quoted(column.name)} means that {quoted(first.name)} won"
                yield only_if(assumption, reading, bool(marks & set(column.words)))
    yield from _one_sided_counts(header, sides, numeric, ties)
    for column in others:
        if is_headed(column.heading, LOSER, ITEM) and _names_a_side(column, sides) >= 0.5:
            yield Proposal(TableReading.of(header, side=sides, loser=[column]))
        elif (
            is_headed(column.heading, SCORE)
            and share(map(RESULT.fullmatch, map(folded, column.answers))) >= 0.8
        ):
            yield _result_order(header, sides, column)
    if sides[0].is_text and len(others) <= (_FEW_COLUMNS if order else 4) and _are_rivals(*sides):
        yield from _unworded(header, sides, others)
    if order and (
        strays := [column for column in verdicts if is_headed(column.heading, WINNER) and column.is_text]
    ):
        yield Proposal(TableReading.of(header, side=sides, winner=strays[:1]))  # to be refused by its line


def _holds_results(column: Column) -> bool:
    """1 and 0, which may say that the first side won, or number the side that did."""
    cells = {cell.casefold().removesuffix(".0") for cell in islice(column.answers, 10)}
    return bool(cells & {"0", "false"}) and cells <= {"0", "1", "0.5", "true", "false"}


def _result_order(header: Header, sides: Pair, result: Column) -> Proposal:
    order = _side_order(*sides)
    sides = sides if order >= 0 else (sides[1], sides[0])
    assumption = f"{quoted(result.name)} gives the score of {quoted(sides[0].name)} first"
    return only_if(assumption, TableReading.of(header, side=sides, winner=[result]), order > 0)


def _names_a_side(column: Column, sides: Pair) -> float:
    """The share of its cells that give an outcome."""
    rows = islice(zip(column.cells, sides[0].cells, sides[1].cells, strict=True), _ROWS_TO_JUDGE)
    return share(
        folded(cell) in map(folded, names) or outcome_in(cell, sides) != UNKNOWN
        for cell, *names in rows
        if cell in column.answers
    )


def _goals(columns: Sequence[Column]) -> list[Column]:
    """Football's usual abbreviations."""
    names = ("fthg", "ftag", "hg", "ag", "hgoal", "vgoal")
    return [column for column in columns if column.heading.casefold() in names]


def _beside(sides: Pair, columns: Sequence[Column]) -> Iterator[Pair]:
    """Pairs of columns that belong to the first side and the second."""
    for first, second in combinations(columns, 2):
        if order := order_beside(sides, (first, second)):
            yield (first, second) if order > 0 else (second, first)
        elif _stem(first) == _stem(second) and sides[0].index < first.index < sides[1].index < second.index:
            yield first, second


def _stem(column: Column) -> str:
    """pandas numbers a heading that comes again, as `PTS.1`."""
    return column.heading.removesuffix(".1")


def order_beside(sides: Sequence[Column], pair: Sequence[Column]) -> int:
    """1 if the headings put the pair in the order of the sides, -1 if in the other, else 0."""
    side_marks, marks = _marks(*sides), _marks(*pair)
    one, other = (folded(column.heading) for column in pair)
    letters = [differ for differ in zip(one, other, strict=False) if differ[0] != differ[1]]
    initials = tuple(min(own, default=" ")[0] for own in side_marks)
    for order in (1, -1):
        first, second = marks[::order]
        if first <= side_marks[0] and second <= side_marks[1] and (first or second):
            return order
        if len(one) == len(other) and len(letters) == 1 and letters[0][::order] == initials:
            return order
    return (
        0
        if _stem(pair[0]) == _stem(pair[1])
        else _side_order(*sides) * _side_order(*pair) * _alike(sides, pair)
    )


def _alike(sides: Sequence[Column], pair: Sequence[Column]) -> bool:
    """Whether numbers or letters in the pair's headings can stand for the sides, which stand in order."""
    return _side_order(*sides) > 0 or bool(set().union(*_marks(*sides)) & set().union(*_marks(*pair)))


def _one_sided_counts(
    header: Header, sides: Pair, numeric: list[Column], ties: list[Column]
) -> Iterator[Proposal]:
    """Wins, perhaps with losses, which are those of the first side."""
    order = _side_order(*sides)
    sides = sides if order >= 0 else (sides[1], sides[0])
    numeric = [column for column in numeric if not column.is_text]
    own = frozenset(sides[0].words) | _SHARE
    wins = [
        c for c in numeric if c.answers and (is_headed(c.heading, WINS, own) or is_headed(c.heading, _SHARE))
    ][:1]
    losses = [c for c in numeric if c.answers and is_headed(c.heading, LOSSES, own)][:1]
    if not wins or (sides[0].is_numeric and not order):
        return
    pairs = set(zip(sides[0].cells, sides[1].cells, strict=True))
    is_whole = bool(losses) or share((b, a) in pairs for a, b in pairs) >= 0.3 or are_shares(wins) is not None
    is_certain = order != 0 and is_whole and bool(set(wins[0].words) & (WINS | {"winrate"}))
    assumption = f"{quoted(wins[0].name)} says how often {quoted(sides[0].name)} beat {quoted(sides[1].name)}"
    yield only_if(assumption, TableReading.of(header, side=sides, wins=wins + losses, tie=ties), is_certain)


def _unworded(header: Header, sides: Pair, others: list[Column]) -> Iterator[Proposal]:
    for column in others:
        rows = islice(zip(column.cells, sides[0].cells, sides[1].cells, strict=True), _ROWS_TO_JUDGE)
        picks = [names.index(cell) if cell in names else None for cell, *names in rows if cell]
        if share(pick is not None for pick in picks) >= 0.6 and {0, 1} <= set(picks):
            reading = TableReading.of(header, side=sides, winner=[column])
            yield only_if(f"{quoted(column.name)} names the winner of {_both(sides)}", reading)
    numeric = [
        column for column in others if column.is_numeric and not column.heading.casefold().endswith("id")
    ]
    if len(pairs := list(_beside(sides, numeric))) == 1:
        reading = TableReading.of(header, side=sides, score=pairs[0])
        yield only_if(f"{_both(pairs[0])} are the scores of {_both(sides)}, and the higher wins", reading)


def _winner_and_loser(columns: Sequence[Column]) -> Pair | None:
    rest = ITEM | FILLER | {"tie"}
    winners = [c for c in columns if is_headed(c.heading, WINNER, rest) or (c.words[:2] == ("w", "team"))]
    losers = [c for c in columns if is_headed(c.heading, LOSER, rest) or (c.words[:2] == ("l", "team"))]
    pairs = [
        (winner, loser)
        for winner in winners
        for loser in losers
        if all(len(own) == 1 for own in _marks(winner, loser))
        and (not winner.is_numeric or "won" not in winner.words)
    ]
    return min(
        pairs,
        key=lambda pair: (-pair[0].answers.total(), pair[0].is_numeric, "id" in pair[0].words),
        default=None,
    )


def are_shares(columns: Sequence[Column]) -> str | None:
    """`shares` or `percentages`, if the cells are not counts."""
    cells = {cell for column in columns for cell in column.answers}
    values = [value for cell in cells if (value := share_in(cell)) is not None]
    if values and max(values) <= 1 and (any(value % 0.5 for value in values) or any("%" in c for c in cells)):
        return "shares"
    is_named = any(_SHARE & set(column.words) or "%" in column.heading for column in columns[:2])
    if values and max(values) <= 100 and (is_named or any(value % 0.5 for value in values)):
        return "shares" if max(values) <= 1 else "percentages"
    return None


def find_pair_matrix(header: Header, columns: Sequence[Column], forced: bool) -> list[Proposal]:
    """A square table whose rows are named as its columns."""
    by_label = {folded(c.label): c for c in columns if c.label and not TOTAL.fullmatch(c.label)}
    for name in [c for c in columns if 1 < len(c.cells) <= len(columns) and folded(c.cells[0]) in by_label][
        :3
    ]:
        rows = {
            folded(cell): row for row, cell in enumerate(name.cells) if cell and not TOTAL.fullmatch(cell)
        }
        if len(rows) > 1 and len(rows) >= len(name.cells) - 1 and rows.keys() <= by_label.keys():
            is_cut_short = len(name.cells) < len(header.body) or header.sheet.is_longer_than_sample
            opponents = [
                c for label, c in by_label.items() if c is not name and (label in rows or is_cut_short)
            ]
            square = [by_label[label] for label in rows]
            wins = np.array([[share_in(c.cells[row]) for c in square] for row in rows.values()], np.float64)
            if name not in square and (forced or not np.isnan(wins).all()):
                reading = TableReading.of(header, name=[name], opponent=opponents)
                return [Proposal(reading)] if forced else [_judged_matrix(reading, wins)]
    return []


def _judged_matrix(reading: TableReading, wins: np.ndarray) -> Proposal:
    diagonal = np.nan_to_num(wins.diagonal().copy())
    np.fill_diagonal(wins, np.nan)
    if (wins < 0).any() or (len(wins) > 2 and np.allclose(wins, wins.T, equal_nan=True)):
        kind = "negative numbers" if (wins < 0).any() else "the same number on both sides of the diagonal"
        return Proposal(reading, f"The table is square, but it has {kind}, which counts of wins do not.")
    is_even = len(set(diagonal)) == 1 and diagonal[0] in (0, 0.5, 50)
    grid = Grid(wins, len(wins))
    is_certain = is_even and (len(wins) < 3 or grid.share(Grid.perfect) < 0.8)
    return only_if("each cell says how often its row beat its column", reading, is_certain)
