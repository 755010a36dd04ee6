"""What the ballot formats have in common: declared candidates, places with ties, and bad lines."""

from collections.abc import Sequence

from hammerrank.engine.weights import Weight
from hammerrank.errors import InvalidInput
from hammerrank.formats.collector import Row, VoteCollector
from hammerrank.formats.items import NO_ITEM
from hammerrank.formats.phrases import quoted


class Candidates(dict[str, int]):
    """The item id for each code by which the ballots name a candidate. An unknown code is refused."""

    def __init__(self, collector: VoteCollector) -> None:
        self._items = collector.items

    def declare(self, code: str, name: str) -> None:
        if code in self:
            raise InvalidInput("invalid_row", f"{quoted(code)} is declared twice.")
        self[code] = self._items.declare(name or code)

    def __missing__(self, spelling: str) -> int:
        code = spelling.strip()
        if code and code not in self:
            raise InvalidInput("unknown_item", f"There is no candidate {quoted(code)}.")
        item = self[spelling] = self.get(code, NO_ITEM)
        return item


def whole_number(text: str, meaning: str) -> int:
    if not text.isdecimal():
        raise InvalidInput("invalid_file", f"{meaning} is a whole number, not {quoted(text)}.")
    return int(text[:18])  # more digits would pass every limit anyway


def bad_line(line: str, kind: str, example: str) -> InvalidInput:
    return InvalidInput("invalid_row", f"{kind} looks like {example!r}, not {quoted(line)}.")


def row_of_places(places: Sequence[Sequence[int]], weight: Weight = 1) -> Row:
    """Makes a row from `places`, which are best first and each hold no item, one, or several that tie."""
    items = [item for place in places for item in place]
    if len(items) == len(places) and all(places):
        return Row(items, None, weight)
    return Row(items, [number for number, place in enumerate(places) for _ in place], weight)
