"""A ranking per line, best first."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import BinaryIO

import numpy as np

from hammerrank.engine.arrays import Floats
from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import VoteCollector, require_plain_weights, unweighted, weighted
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.spreadsheet import from_spreadsheet_text
from hammerrank.formats.text import TextFile, lines_of
from hammerrank.option_names import option

EXPORT_MARK = "# hammerrank {"
"""Starts our TSV export. The line has no tab, so other tools see a one-item vote, which changes nothing."""

_END_OF_LINE, _TIE = -2, -3
_COUNT = re.compile(r"\s*\d+(?:[.,]\d+)?[\s,;]*")
_STAR_IN_A_NAME = re.compile(r"\* *\d+ *[\t,;>=] *[^\W\d]")
_ARROW_TOKEN = re.compile(r'\s*("(?:[^"]|"")*")\s*(?=[>=]|$)|(=)|([^>=]+)')


def read_plain(source: BinaryIO, collector: VoteCollector) -> Iterator[Batch]:
    """Reads the gem's input: tabs alone separate, and nothing is recognised, unquoted or merged."""
    text = TextFile(source, collector.options.encoding or "utf-8")
    collector.layout, collector.encoding, collector.items.exact = "plain", text.encoding, True

    def blocks_with_a_tab() -> Iterator[str]:
        has_tab = has_text = False
        for block in text.blocks():
            has_tab = has_tab or "\t" in block or block.startswith(EXPORT_MARK)
            has_text = has_text or not block.isspace()
            if not has_tab and block.count("\n") > collector.options.max_items and has_text:
                break  # say this before the lines, each taken for a name, pass the limit on items
            yield block
        if has_text and not has_tab:
            message = (
                f"The input has no tab between items. For any other layout, add {option('format', 'auto')}."
            )
            raise InvalidInput("no_tabs", message)

    return read_lists(blocks_with_a_tab(), "\t", collector, spelling_of=str)


def unquoted(cell: str) -> str:
    cell = cell.strip()
    inner = cell[1:-1]
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"') if is_quoted else cell


def read_lists(
    blocks: Iterable[str],
    separator: str,
    collector: VoteCollector,
    skip: int = 0,
    spelling_of: Callable[[str], str] = unquoted,
    has_counts: bool = False,
) -> Iterator[Batch]:
    """Read all but the first `skip` lines. Between arrows, `=` ties. With `has_counts`, `* 40` repeats."""
    blocks = iter(blocks)
    first = next(blocks, "")
    if first.startswith(EXPORT_MARK):
        with collector.at(1):
            _read_export_mark(first.partition("\n")[0], collector)
        skip, spelling_of = 1, from_spreadsheet_text
    elif separator in ",;":
        spelling_of = str  # the csv module takes the quotes off
    ids = Lookup(lambda cell: collector.items.find_unless_blank(spelling_of(cell)))
    line = skip + 1
    for block in chain([first.split("\n", skip)[-1]], blocks):
        if block:
            lines = range(line, line + block.count("\n"))
            counts = None
            if has_counts and "*" in block:
                block, counts = without_counts(block, lines, collector)
            votes = votes_from_cells(
                _cells(block, separator, line, collector), separator, ids, lines, collector
            )
            if counts is not None:
                votes = weighted(votes, counts)
            yield collector.batch(Batch(votes), lines)
            line = lines.stop


def may_have_counts(text: str) -> bool:
    """Whether a final `* 40` is a count. It is not if a name such as `Size * 2` also comes before others."""
    return not _STAR_IN_A_NAME.search(text)


def split_count(line: str) -> tuple[str, str]:
    """Splits a line such as `A > B * 40` into the vote and its count."""
    vote, star, count = line.rpartition("*")
    is_count = star and _COUNT.fullmatch(count) and vote.strip() and not vote[-1].isdigit()
    return (vote, count.rstrip(" \t,;")) if is_count else (line, "1")


def ends_in_count(line: str) -> bool:
    return split_count(line)[0] != line


def without_counts(block: str, lines: Sequence[int], collector: VoteCollector) -> tuple[str, Floats]:
    votes, counts = zip(*map(split_count, lines_of(block)), strict=True)
    require_plain_weights([count.strip() for count in dict.fromkeys(counts)])
    return "\n".join(votes) + "\n", collector.look_up(
        Lookup(collector.weight), counts, lines.__getitem__, np.float64
    )


def _read_export_mark(line: str, collector: VoteCollector) -> None:
    try:
        mark = json.loads(line[len(EXPORT_MARK) - 1 :])
        names = [name.strip() for name in mark["items"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InvalidInput("invalid_file", "This export's first line is damaged. Take it out.") from None
    collector.set_exported(mark)
    for name in names:
        collector.items.declare(name)


def split_block(block: str, separator: str) -> list[str]:
    """Returns every cell of the block, with a line feed as a cell of its own after each line."""
    if separator == ">":
        block = block.replace("=", ">=>")
    return block.replace("\n", f"{separator}\n{separator}").split(separator)[:-1]


def _cells(block: str, separator: str, first_line: int, collector: VoteCollector) -> list[str]:
    if separator == "\t" or '"' not in block:
        return split_block(block, separator)
    cells: list[str] = []
    for line, text in enumerate(lines_of(block), first_line):
        try:
            cells += [*split_line(text, separator), "\n"]
        except InvalidInput as error:
            raise collector.located(error, line) from None
    return cells


def split_line(text: str, separator: str) -> list[str]:
    if separator == "\t" or ('"' not in text and separator != ">"):
        return text.split(separator)
    if separator == ">":
        return ["".join(groups) for groups in _ARROW_TOKEN.findall(text)]
    try:
        # The line feed ends up inside a cell whose quote is never closed.
        cells = next(csv.reader([text + "\n"], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InvalidInput("invalid_row", f"It cannot be split into names: {error}.") from None
    if cells[-1].endswith("\n"):
        raise InvalidInput("invalid_row", "A quote is opened and never closed.")
    return cells


def votes_from_cells(
    cells: list[str], separator: str, ids: Lookup[int], lines: Sequence[int], collector: VoteCollector
) -> Votes:
    """Makes votes of what `split_block` gives. Blanks and marks are left in, with negative ids."""
    ids["\n"] = _END_OF_LINE
    if separator == ">":
        ids["="] = _TIE
    items = collector.look_up(ids, cells, lambda index: lines[cells[:index].count("\n")])
    votes = unweighted(items, np.diff(np.flatnonzero(items == _END_OF_LINE), prepend=-1))
    ties = np.flatnonzero(items == _TIE)
    if not len(ties):
        return votes
    if len(loose := ties[(items[ties - 1] < 0) | (items[ties + 1] < 0)]):
        error = InvalidInput(
            "invalid_row", 'A tie needs an item on each side of =. Quote a name such as "=1".'
        )
        raise collector.located(error, lines[votes.owners[loose[0]]])
    opens_place = (items != _TIE) & (np.roll(items, 1) != _TIE)
    return Votes(items, np.cumsum(opens_place), votes.lengths, votes.weights)
