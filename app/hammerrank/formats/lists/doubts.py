"""Any text can be split into lists, so lists need evidence: names that come again, in changing places."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, combinations, islice

from hammerrank.errors import InvalidInput
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.cells import is_number, is_stamp
from hammerrank.formats.tables.rows import NumberedRow
from hammerrank.formats.tables.words import is_bookkeeping
from hammerrank.formats.ways import Unclear, Way

MOST_TITLE_ROWS = 6

_FEW_ROWS, _MANY_ROWS, _ROWS_TO_JUDGE = 4, 20, 1_000
_HEADING = re.compile(r"name|model.?[ab]|winner|loser")
_LEADING_NUMBER = re.compile(r"\d+(?:$|[\s,;x×*])")
NAME_AND_NUMBER = re.compile(r"(.+?) ?[:=(] ?\d+(?:\.\d+)?\)?")
_TRAILING_NUMBER = re.compile(r"(.+?)(?:[ ,;]+[x×(]?|\s*[:^=]\s*)\d+\)?")


class NotLists(InvalidInput):
    """The rows look like some other table. The message is a reason, for a sentence that says more."""

    def __init__(self, reason: str) -> None:
        super().__init__("unknown_layout", reason)


def _may_be_lists(doubt: str, *other_ways: Way, layout: str = "lists") -> Unclear:
    as_lists = Way("each line is a ranking, best first", {"format": layout})
    return Unclear("ambiguous_layout", f"{doubt}.", [as_lists, *other_ways])


def refuse_headed(rows: Sequence[NumberedRow]) -> None:
    """Refuses a table with ids or time stamps but no ranking question, which must not pass for lists."""
    for _, cells in rows[:MOST_TITLE_ROWS]:
        headings = [cell for cell in cells if cell and not cell.startswith("{")]
        if len(headings) > 1 and (label := next(filter(is_bookkeeping, headings), None)):
            uses = Counter(cell.casefold() for _, cells in rows for cell in cells)
            if all(uses[cell.casefold()] == 1 for cell in headings):
                raise NotLists(f"{quoted(label)} looks like a column's heading")


def refuse_table(rows: Sequence[NumberedRow]) -> None:
    """Refuses an evident table, before splitting it as lists fails for some other reason."""
    refuse_headed(rows)
    top = rows[:_MANY_ROWS]
    is_block = len(top) > _FEW_ROWS and top[-1][0] - top[0][0] < 2 * len(top) - 2
    if is_block and len({len(cells) for _, cells in top}) == 1 and all(top[0][1][1:]):
        filled = [list(filter(None, cells)) for _, cells in rows[:_ROWS_TO_JUDGE]]
        if len(filled[0]) > 2 and (reason := _why_headed(filled, Counter(chain.from_iterable(filled)))):
            raise NotLists(reason)


def require_lists(rows: list[list[str]], uses: Counter[str], has_arrows: bool) -> None:
    """Refuses rows that show no sign of being rankings. They hold no blank, and `uses` counts each cell."""
    if max(map(len, rows)) < 2:
        if _are_lists_of_words([row[0].split() for row in rows[:_ROWS_TO_JUDGE]]):
            raise _may_be_lists("Only spaces separate the words", layout="spaces")
        raise NotLists("no line has two items with a tab, comma, semicolon or > between them")
    if len(rows) == 1:
        if has_arrows:
            return
        raise _may_be_lists("The file has one row, which may be a header with no votes under it")
    spread = rows[:: len(rows) // _ROWS_TO_JUDGE + 1]
    if cell := _name_with_number(spread):
        doubt = f"{quoted(cell)} looks like a name with its rank or score"
        as_entries = Way("the numbers give the order", {"format": "entries"})
        raise Unclear("ambiguous_layout", f"{doubt}.", [as_entries, *_may_be_lists(doubt).ways])
    if reason := _why_headed(rows, uses) or _why_not_names(spread, uses) or _why_a_table(spread, uses):
        raise NotLists(reason)
    if 2 * sum(count for cell, count in uses.items() if is_number(cell)) > uses.total():
        _require_numbered_items(spread, uses)
    if len(uses) < len(rows) and not changes_order(spread) and len(set(map(frozenset, spread))) > _MANY_ROWS:
        raise _may_be_lists("No two names ever change order, as with ticked boxes or sorted tags")


def _are_lists_of_words(rows: list[list[str]]) -> bool:
    uses = Counter(chain.from_iterable(rows))
    have_no_repeats = all(len(set(row)) == len(row) for row in rows)
    are_measures = any(map(is_number, uses)) and not (all(map(str.isdecimal, uses)) and have_no_repeats)
    return 3 * len(uses) <= uses.total() and not are_measures and changes_order(rows)


def changes_order(rows: Iterable[Sequence[str]]) -> bool:
    """Whether any two names come in both orders."""
    seen: set[tuple[str, str]] = set()
    for row in rows:
        pairs = set(combinations(islice(dict.fromkeys(row), 30), 2))
        if any((second, first) in seen for first, second in pairs):
            return True
        seen |= pairs
    return False


def _why_headed(rows: list[list[str]], uses: Counter[str]) -> str | None:
    if heading := next((cell for cell in rows[0] if uses[cell] == 1 and _HEADING.fullmatch(cell)), None):
        return f"{quoted(heading)} looks like a column's heading"
    later = [cell for row in rows[1 : _ROWS_TO_JUDGE // 5] for cell in row]
    is_apart = len(rows[0]) > 1 and all(uses[cell] == rows[0].count(cell) for cell in rows[0])
    numbers = 0 if any(map(is_number, rows[0])) else sum(map(is_number, later))
    if len(rows[0]) > 1 and numbers >= max(2, len(later) / (5 if is_apart else 2.5)):
        return "the first row looks like a header, since it has no number and the others do"
    if is_apart and _stands_apart_as_a_header(rows, later, uses):
        return "the first row looks like a header, since none of its cells comes again"
    return None


def _stands_apart_as_a_header(rows: list[list[str]], later: list[str], uses: Counter[str]) -> bool:
    """Whether a first row whose cells never come again is unlikely to be a vote like the `later` cells."""
    chance = (sum(uses[cell] == 1 for cell in later) / len(later)) ** len(rows[0])
    top = rows[:_MANY_ROWS]
    cells_keep_their_columns = len({place for row in top for place in enumerate(row)}) == len(
        set(chain(*top))
    )
    return len(rows) > 2 and (chance < 0.05 or cells_keep_their_columns) and len(rows[0]) >= len(rows[1])


def _why_not_names(rows: list[list[str]], uses: Counter[str]) -> str | None:
    stamps = [cell for cell in set(chain.from_iterable(rows)) if uses[cell] == 1 and is_stamp(cell)]
    if len(stamps) >= len(rows) / 2 and not all(map(is_stamp, uses)):
        return f"{quoted(min(stamps))} looks like a time stamp or an address"
    if all(re.match(rf"{place}[.):]\s*[^\d\s]", cell) for row in rows for place, cell in enumerate(row, 1)):
        return "the items are numbered, which would make their numbers part of their names"
    return _why_numbers_at_an_end(rows)


def _why_numbers_at_an_end(rows: list[list[str]]) -> str | None:
    firsts, later = {row[0] for row in rows}, {cell for row in rows for cell in row[1:]}
    if len(firsts) > 1 and all(map(_LEADING_NUMBER.match, firsts)) and not any(c[0].isdigit() for c in later):
        return "the rows start with a number, which may be an id or a weight (write a weight as 'A > B * 5')"
    earlier = {cell for row in rows for cell in row[:-1]}
    lasts = [_TRAILING_NUMBER.fullmatch(row[-1]) for row in rows if row[-1] not in earlier]
    if len(counted := [found[0] for found in lasts if found and found[1] in earlier]) >= len(rows) / 2:
        return f"{quoted(counted[0])} looks like a name and a count (write a count as 'A > B * 5')"
    return None


def _name_with_number(rows: list[list[str]]) -> str | None:
    """Returns a cell such as `Oak:2`, if each name comes once in a row and with changing numbers."""
    found = [list(filter(None, map(NAME_AND_NUMBER.fullmatch, row))) for row in rows]
    cells, names = ({match[group] for row in found for match in row} for group in (0, 1))
    is_most = sum(map(len, found)) > 0.7 * sum(map(len, rows))
    is_once = all(len({match[1] for match in row}) == len(row) for row in found)
    return min(cells) if is_most and is_once and len(cells) >= 1.5 * len(names) else None


def _why_a_table(rows: list[list[str]], uses: Counter[str]) -> str | None:
    full = [row for row in rows if len(row) > 1]
    if len(full) > 1 and sum(count == 1 for count in uses.values()) > 0.9 * uses.total():
        return "almost no name comes twice, so there would be as many items as cells"
    if len(full) > 2 and sum(len(set(row)) < len(row) for row in full) > len(full) / 3:
        return "many rows repeat a cell, as answers on a scale do"
    if len(full) < 3 or len(set(map(tuple, rows))) < 3:
        return None
    return _why_a_column_is_apart(rows, full) or _why_numbers_beside_words(rows)


def _why_numbers_beside_words(rows: list[list[str]]) -> str | None:
    """Looks for numbers that keep to their own columns, as the scores in `Fir,1,3,Elm` do."""
    if len(rows) <= _FEW_ROWS or len(set(map(len, rows))) > 1:
        return None
    kinds = [set(map(is_number, column)) for column in zip(*rows, strict=True)]
    if {True} in kinds and {False} in kinds and {True, False} not in kinds:
        return "some columns hold only numbers, and the others none"
    return None


def _why_a_column_is_apart(rows: list[list[str]], full: list[list[str]]) -> str | None:
    """Looks for a place whose cells no other place has. `full` are the rows with several cells."""
    [(width, of_that_width)] = Counter(map(len, rows)).most_common(1)
    counts, is_ragged = Counter(chain.from_iterable(rows)), of_that_width < 0.8 * len(rows) or width < 2
    for position in [*range(min(width, 50)), -1]:
        column = Counter(row[position] for row in full if len(row) > position)
        own = sum(count for cell, count in column.items() if count >= 0.9 * counts[cell]) / column.total()
        is_numbers = all(map(is_number, column)) and not all(map(is_number, counts))
        is_apart = own > 0.9 and (len(column) > (4 if is_ragged else 2) or is_numbers)
        is_yes_or_no = own == 1 and len(column) == 2 and len(rows) > _MANY_ROWS
        if is_apart or (is_yes_or_no and not changes_order(rows)):
            where = "the last column" if position < 0 else f"column {position + 1}"
            return f"{where} has cells that no other place has, such as {quoted(next(iter(column)))}"
    return None


def _require_numbered_items(rows: list[list[str]], uses: Counter[str]) -> None:
    """Refuses numbers unless they are clearly names. Far more often they are measures or ranks."""
    width = len(rows[0])
    is_block = all(len(row) == width for row in rows)
    if 2 * sum(map(str.isdecimal, uses)) < len(uses):
        raise NotLists("most cells are numbers with a sign or decimals")
    if sum(len(set(row)) < len(row) for row in rows) > 0.05 * len(rows):
        raise NotLists("the cells are numbers, which come again within a row")
    if is_block and width > 2 and set(map(str, range(width + 1))).issuperset(uses):
        as_ranks = Way("each column is an item", {"header": 0, "columns": f"1-{width}=item"})
        doubt = "The numbers may stand for items, or be the ranks of the columns"
        raise _may_be_lists(doubt, as_ranks)
    if len(rows) > _FEW_ROWS and (len(uses) > uses.total() / 2 or not changes_order(rows)):
        raise _may_be_lists("The cells are numbers, which may not stand for items")
