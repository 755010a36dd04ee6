"""Rows of cells, whichever way a table was stored."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from hammerrank.formats.tables.delimited import split_rows
from hammerrank.formats.tables.rows import ListedRows, NumberedRow, Rows, in_blocks, one_by_one
from hammerrank.formats.tables.sampling import Sample, sample_of
from hammerrank.formats.text import TextFile

MOST_COLUMNS = 16_384  # as in Excel
_BLOCK_GROWTH = 4  # columns take less memory than lines do, and each block has a fixed cost
_SEPARATORS = "\t,;|"
_QUOTED_CELL = re.compile(r'(?<![^,;\t|>=\n]) {0,3}"[^"]*+(?:""[^"]*+)*+"')
_ENDS_IN_A_NUMBER = re.compile(r"(\S+ ){2,}-?[\d.]+")
"""Spaces part cells only in such lines, since names have spaces too."""
_HINT = re.compile(r'"?sep=([,;\t|])"?[,;\t]*\n', re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    name: str
    blocks: Callable[[Collection[int] | None], Iterator[Rows]]
    """From the top, each time it is called. If it is given columns, it may leave the others blank."""
    is_text: bool = False
    """Whether a row with no cell for a column differs from one with an empty cell."""
    starts_with_header: bool = False
    notes: tuple[str, ...] = ()
    own_keys: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The last key of each heading that is a path into nested records."""

    def rows(self) -> Iterator[NumberedRow]:
        return one_by_one(self.blocks(None))

    @cached_property
    def _sample(self) -> Sample:
        return sample_of(lambda: self.blocks(None), self.starts_with_header)

    @property
    def sample(self) -> list[NumberedRow]:
        """The rows from which the layout is recognised."""
        return self._sample.rows

    @property
    def is_longer_than_sample(self) -> bool:
        return not self._sample.is_whole


def listed_sheet(name: str, rows: Sequence[NumberedRow]) -> Sheet:
    return Sheet(name, lambda _: in_blocks(rows))


def headed_sheet(
    headings: Sequence[str],
    body: Callable[[Collection[int] | None], Iterator[Rows]],
    own_keys: Mapping[str, str] | None = None,
) -> Sheet:
    """Makes a sheet of a table whose headings are known, as those of JSON objects or a DataFrame are."""
    header = ListedRows.of([(0, list(headings))])
    return Sheet(
        "", lambda columns: chain([header], body(columns)), starts_with_header=True, own_keys=own_keys or {}
    )


def delimited_sheet(text: TextFile, format: str) -> Sheet:
    hint = separator_hint(text.head)
    separator = hint or ("\t" if format == "tsv" else _steadiest_separator(text.head))
    headings = _headings_with_commas(text.head) if separator == "," else None

    def blocks(_: object) -> Iterator[Rows]:
        if headings and not hint:
            yield ListedRows.of([(1, headings)])
        for rows in split_rows(text.blocks(_BLOCK_GROWTH), separator):
            yield rows.after(1) if hint or headings else rows

    notes = ("Commas that a space follows were kept inside the header's names.",) if headings else ()
    return Sheet("", blocks, is_text=True, notes=notes)


def _headings_with_commas(head: str) -> list[str] | None:
    """Rejoins a name such as `Smith, Ann`, which CIVS does not quote in its header."""
    first, *lines = head.split("\n", 500)[:500]
    headings = re.split(r",(?! )", first)
    if '"' in first or not 1 < len(headings) <= first.count(","):
        return None
    are_ranks = all(re.fullmatch(r"(\d|No opinion|[, ])*", line) for line in lines)
    return (
        headings
        if are_ranks and max((line.count(",") + 1 for line in lines), default=0) == len(headings)
        else None
    )


def separator_hint(head: str) -> str | None:
    """Returns the separator that a first line such as Excel's `sep=;` names."""
    hint = _HINT.match(head)
    return hint[1] if hint else None


def without_quoted_cells(text: str) -> str:
    return _QUOTED_CELL.sub('""', text) if '"' in text else text


def _steadiest_separator(head: str) -> str:
    lines = without_quoted_cells(head).split("\n", 500)[:500]

    def steadiness(separator: str) -> tuple[int, int]:
        counts = Counter(count for line in lines if (count := line.count(separator)))
        return counts.total(), max(counts.values(), default=0)

    separator = max(_SEPARATORS, key=steadiness)
    filled = list(filter(None, lines))
    is_spaced = (
        len(filled) > 2 and not steadiness(separator)[0] and all(map(_ENDS_IN_A_NUMBER.fullmatch, filled[1:]))
    )
    return " " if is_spaced and len({line.count(" ") for line in filled}) == 1 else separator
