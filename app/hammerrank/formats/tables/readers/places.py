"""Cells that name an item, or mark it."""

from collections.abc import Container, Sequence
from itertools import chain, pairwise

from hammerrank.errors import InvalidInput
from hammerrank.formats.collector import VoteCollector
from hammerrank.formats.items import NO_ITEM
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.cells import is_no_answer
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.words import NONE, folded

PADDING = frozenset({"na", "nan", "null"})

_FLAGS = {"1": 1, "1.0": 1, "true": 1, "yes": 1, "x": 1, "0": 0, "0.0": 0, "false": 0, "no": 0, "": 0}


def flag(cell: str) -> int:
    if (value := _FLAGS.get(cell.strip().casefold())) is None:
        raise InvalidInput("invalid_cell", f"This column holds 1 or 0, not {quoted(cell)}.")
    return value


def item_ids(collector: VoteCollector, padding: Container[str] = ()) -> Lookup[int]:
    """Maps cells that hold a name, or no answer, to item ids."""

    def item_of(cell: str) -> int:
        if not is_no_answer(cell) and folded(cell) not in padding:
            return collector.items.find(cell)
        if cell.strip():
            collector.note(f"{quoted(folded(cell))} is not an item, and was passed over.")
        return NO_ITEM

    return Lookup(item_of)


def padding_in(columns: Sequence[Column]) -> frozenset[str]:
    """Returns the labels that programs write after a vote's last place, unless a name ever follows them.

    So is a word for none, if it also follows itself, as no name does.
    """
    neighbours = set(chain.from_iterable(zip(a.cells, b.cells, strict=True) for a, b in pairwise(columns)))
    words = PADDING | (NONE & {folded(cell) for cell, after in neighbours if after == cell})
    marks = {cell for cell in {cell for cell, _ in neighbours} if len(cell) < 10 and folded(cell) in words}
    followed = {
        cell for cell, after in neighbours if cell in marks and after != cell and not is_no_answer(after)
    }
    return words - set(map(folded, followed))
