"""Decides how to read a file that has no header: its separator, and any title above it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, takewhile

from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import VoteCollector
from hammerrank.formats.lists.doubts import MOST_TITLE_ROWS, NotLists, refuse_headed, require_lists
from hammerrank.formats.lists.reader import (
    ends_in_count,
    may_have_counts,
    read_lists,
    split_count,
    split_line,
    unquoted,
)
from hammerrank.formats.options import LIST_SEPARATORS
from hammerrank.formats.tables.rows import NumberedRow
from hammerrank.formats.tables.sheets import separator_hint, without_quoted_cells
from hammerrank.formats.text import TextFile, lines_of
from hammerrank.formats.ways import Unclear, Way
from hammerrank.option_names import option

_NAMES = {separator: name for name, separator in LIST_SEPARATORS.items()}
_COMMENT = re.compile(r"(#|//) [^\t]*$")
_JSON_LINE = re.compile(r'^[ \t]*(\[?\{ *"|\[+ *"[^"\n]*" *,)', re.MULTILINE)
_LINE_NUMBER = re.compile(r"^\d+[.)] ", re.MULTILINE)
_SAMPLE_LINES = 2_000


def read_headerless(text: TextFile, collector: VoteCollector) -> Iterator[Batch]:
    has_counts = may_have_counts(text.head)
    if separator := LIST_SEPARATORS.get(collector.options.format):
        return read_lists(text.blocks(), separator, collector, has_counts=has_counts)
    hint = separator_hint(text.head)
    lines, skip = _first_lines(text, has_hint=bool(hint))
    first_counted = None
    if has_counts:
        first_counted = next((number for number, line in lines if ends_in_count(line)), None)
        lines = [(number, split_count(line)[0]) for number, line in lines]
    if collector.options.format != "lists":
        _refuse_json(text.head)
    blocks = text.blocks()
    if _are_numbered([line for _, line in lines]):
        blocks = (_LINE_NUMBER.sub("", block) for block in blocks)
        lines = [(number, _LINE_NUMBER.sub("", line)) for number, line in lines]
    separator = hint or _separator([line for _, line in lines], collector)
    if separator == ">" and text.head.count("->") == text.head.count(">"):
        blocks = (block.replace("->", ">") for block in blocks)
        lines = [(number, line.replace("->", ">")) for number, line in lines]
    rows = []
    for number, content in lines:
        with collector.at(number):
            rows.append((number, _names_in(content, separator)))
        if number == first_counted:  # a count says that the names come again, unlike those of a title
            rows.append(rows[-1])
    skip = lines_to_skip(rows, collector, has_arrows=separator == ">") or skip
    return read_lists(blocks, separator, collector, skip, has_counts=has_counts)


def _refuse_json(head: str) -> None:
    if found := _JSON_LINE.search(head):
        line = head.count("\n", 0, found.end()) + 1
        raise NotLists(f"line {line} looks like JSON, though the file does not start as JSON")


def _names_in(line: str, separator: str) -> list[str]:
    return [unquoted(cell) for cell in split_line(line, separator) if cell != "="]


def _are_numbered(lines: list[str]) -> bool:
    """Whether they start with `1. `, `2. `, `3. ` and so on, as in a word processor's list."""
    return len(lines) > 2 and all(line.startswith((f"{at}. ", f"{at}) ")) for at, line in enumerate(lines, 1))


def _first_lines(text: TextFile, has_hint: bool) -> tuple[list[tuple[int, str]], int]:
    """Returns the first filled lines, and how many comment lines come before them."""
    numbered = enumerate(lines_of(text.head)[:_SAMPLE_LINES], 1)
    lines = [(number, line) for number, line in numbered if line.strip()]
    skip = 0
    while len(lines) > 1 and (_COMMENT.match(lines[0][1]) or (has_hint and not skip)):
        skip = lines.pop(0)[0]
    return lines, skip


def lines_to_skip(rows: Sequence[NumberedRow], collector: VoteCollector, has_arrows: bool = False) -> int:
    """Returns how many top lines are a title. Refuses rows that are not lists, unless told they are."""
    if collector.options.format == "lists":
        return 0
    refuse_headed(rows)
    filled = [(line, names) for line, cells in rows if (names := [cell.casefold() for cell in cells if cell])]
    uses = Counter(chain.from_iterable(names for _, names in filled))
    titles = _title_rows(filled, uses)
    body = [names for _, names in filled[titles:]]
    if body:
        require_lists(body, Counter(chain.from_iterable(body)) if titles else uses, has_arrows)
    if not titles:
        return 0
    start = filled[titles][0]
    collector.note(
        f"The text above {collector.unit.lower()} {start} was taken for a title. "
        f"{option('format', 'lists')} keeps it."
    )
    return start - 1


def _title_rows(rows: Sequence[NumberedRow], uses: Counter[str]) -> int:
    """Counts the rows of a title, which shares no name with the votes and is set apart from them."""
    apart = len(list(takewhile(lambda row: all(uses[name] == 1 for name in row[1]), rows[:-1])))
    gaps = [index for index in range(1, len(rows)) if rows[index][0] > rows[index - 1][0] + 1]
    recurs = any(count > 1 for count in uses.values())
    if recurs and gaps and gaps[0] <= min(apart, MOST_TITLE_ROWS) and 2 * len(gaps) < len(rows):
        return gaps[0]
    alone = len(list(takewhile(lambda row: len(row[1]) == 1, rows[:apart])))
    return alone if recurs and all(len(names) > 1 for _, names in rows[alone:]) else 0


def _separator(lines: list[str], collector: VoteCollector) -> str:
    bare = [without_quoted_cells(line) for line in lines]
    uses = {mark: count for mark in ">;," if (count := sum(mark in line for line in bare))}
    if any("\t" in line for line in lines):
        if 2 * sum("\t" not in line and _has_any(line, uses) for line in bare) > len(bare):
            others = [option("format", _NAMES[mark]) for mark in uses]
            collector.note(
                f"The file has a tab, so tabs alone separate items. Otherwise add {' or '.join(others)}."
            )
        return "\t"
    if len(uses) < 2:
        return next(iter(uses), ",")
    chosen = next(mark for mark, count in uses.items() if 2 * count >= max(uses.values()))
    others = [mark for mark in uses if mark != chosen]
    if _has_votes_without(chosen, others, bare):
        ways = [Way(f"{_NAMES[mark]} separate the items", {"format": _NAMES[mark]}) for mark in uses]
        raise Unclear("ambiguous_separator", "The lines use several separators.", ways)
    collector.note(
        f"Items were split at {_NAMES[chosen]}, and {_NAMES[others[0]]} kept inside names. "
        f"{option('format', _NAMES[others[0]])} does the opposite."
    )
    return chosen


def _has_votes_without(chosen: str, others: list[str], lines: list[str]) -> bool:
    """Whether a line that lacks the chosen separator is a vote that one of the others separates."""
    names = {name.strip() for line in lines if chosen in line for name in line.split(chosen)}
    unsplit = [line for line in lines if chosen not in line and line.strip() not in names]
    # The first may be a title, which can hold any mark. It is a vote if a mark splits it into known names.
    if any(_has_any(line, others) for line in unsplit[1:]):
        return True
    return any(names & set(map(str.strip, line.split(mark))) for line in unsplit for mark in others)


def _has_any(line: str, marks: Iterable[str]) -> bool:
    return any(mark in line for mark in marks)
