"""Finds the two sides of a game, and the columns that belong to each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from hammerrank.formats.tables.columns import Column, overlap, share
from hammerrank.formats.tables.words import FILLER, ITEM, LOSER, OUTCOME, SCORE, SIDES, WINNER, WINS, folded

Pair = tuple[Column, Column]

ROWS_TO_JUDGE = 300
ONLY_PAIRED = 4
"""The merit of sides that share no names and have no known heading, as a baseline and its challengers."""

_FEWEST_IDS = 5  # fewer numbers are more likely ranks or ratings
_SIDE_WORDS = ITEM | FILLER | {"side", "r", "fighter", "system", "method", "algorithm", "condition"}


def marks_of(first: Column, second: Column) -> tuple[set[str], set[str]]:
    """The words that each heading has and the other lacks."""
    return set(first.words) - set(second.words), set(second.words) - set(first.words)


def side_order(first: Column, second: Column) -> int:
    """1 if the headings are those of a first and a second side, -1 if of a second and a first, else 0."""
    is_in_order, is_reversed = _lead(first, second), _lead(second, first)
    if is_in_order == is_reversed:
        return 0
    return 1 if is_in_order else -1


def _lead(first: Column, second: Column) -> bool:
    own, other = marks_of(first, second)
    return any(
        own - ITEM <= {one} and other - ITEM <= {two} and one in first.words and two in other
        for one, two in SIDES
    )


def possible_sides(columns: Sequence[Column]) -> Iterator[tuple[int, Pair]]:
    """Each with its merit, which is lowest for the likeliest."""
    plain = [c for c in columns if not c.says(WINNER | LOSER | WINS | SCORE) and not c.has_stamps]
    # Two of `player1` to `player4` are partners, or only a part of the field.
    sizes = Counter(column.stem for column in plain if column.answers)
    plain = [column for column in plain if sizes[column.stem] < 3 or not column.stem]
    winners = [column for column in columns if column.is_headed(WINNER)]
    for pair in combinations(plain, 2):
        if (merit := _merit(*pair, winners)) is not None:
            yield merit, pair


def _merit(first: Column, second: Column, winners: Sequence[Column]) -> int | None:
    is_paired = side_order(first, second) != 0
    shared = set(first.words) & set(second.words)
    if is_paired and shared <= _SIDE_WORDS:
        if first.is_numeric:
            return 1 if are_apart(first, second) else None
        return 1 if "id" in shared else 0
    are_texts = first.is_text and second.is_text
    if are_texts and are_rivals(first, second):
        return 2 if is_paired else 3
    if not is_paired:
        return None
    if (first.is_numeric or "id" in shared) and any(_picks_from(column, first, second) for column in winners):
        return 2
    recur = 2 * len(first.answers | second.answers) <= len(first.cells)
    may_name_items = are_texts or (may_be_ids(first) and may_be_ids(second))
    return ONLY_PAIRED if may_name_items and recur and are_apart(first, second) else None


def may_be_ids(column: Column) -> bool:
    return column.is_numeric and not (column.numbers % 1).any() and len(column.answers) > _FEWEST_IDS


def _picks_from(winner: Column, first: Column, second: Column) -> bool:
    rows = islice(zip(winner.cells, first.cells, second.cells, strict=True), ROWS_TO_JUDGE)
    return (
        are_apart(first, second) and share(cell in ids for cell, *ids in rows if cell in winner.answers) == 1
    )


def are_rivals(first: Column, second: Column) -> bool:
    if (
        first.answers.keys().isdisjoint(second.answers)
        or first.is_headed(OUTCOME)
        or second.is_headed(OUTCOME)
    ):
        return False
    are_names = len(first.answers | second.answers) > 2 and not {"Yes", "No"} & first.answers.keys()
    return are_names and share_names(first, second)


def share_names(first: Column, second: Column) -> bool:
    return are_apart(first, second) and max(overlap(first, second), overlap(second, first)) >= 0.5


def are_apart(first: Column, second: Column) -> bool:
    """Nothing plays against itself."""
    rows = islice(zip(first.cells, second.cells, strict=True), ROWS_TO_JUDGE)
    return share(one != other and one and other for one, other in rows if one or other) >= 0.9


def pairs_beside(sides: Pair, columns: Sequence[Column]) -> Iterator[Pair]:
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
    side_marks, marks = marks_of(*sides), marks_of(*pair)
    one, other = (folded(column.heading) for column in pair)
    letters = [differ for differ in zip(one, other, strict=False) if differ[0] != differ[1]]
    initials = tuple(min(own, default=" ")[0] for own in side_marks)
    for order in (1, -1):
        first, second = marks[::order]
        if first <= side_marks[0] and second <= side_marks[1] and (first or second):
            return order
        if len(one) == len(other) and len(letters) == 1 and letters[0][::order] == initials:
            return order
    if _stem(pair[0]) == _stem(pair[1]) or not _alike(sides, pair):
        return 0
    return side_order(*sides) * side_order(*pair)


def _alike(sides: Sequence[Column], pair: Sequence[Column]) -> bool:
    """Whether numbers or letters in the pair's headings can stand for the sides, which stand in order."""
    return side_order(*sides) > 0 or bool(set().union(*marks_of(*sides)) & set().union(*marks_of(*pair)))
