"""A column for each place, with names in its cells."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from hammerrank.engine.arrays import ranges, starts_of
from hammerrank.engine.votes import Votes
from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import unweighted
from hammerrank.formats.items import NO_ITEM
from hammerrank.formats.lists.doubts import changes_order
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import quoted, some_of
from hammerrank.formats.tables.body import Body, Chunk
from hammerrank.formats.tables.cells import as_no_answer, is_no_answer, is_worded_as_rank, value_of
from hammerrank.formats.tables.columns import (
    Column,
    answers_in,
    are_adjacent,
    numbered_alike,
    overlap,
    rows_of,
    share,
    without_repeats,
)
from hammerrank.formats.tables.header import Header, common_start
from hammerrank.formats.tables.layout import SEVERAL, Finder, Layout, Shape
from hammerrank.formats.tables.readers.places import item_ids, padding_in
from hammerrank.formats.tables.recognition.grid import Grid
from hammerrank.formats.tables.recognition.proposal import Proposal, Table
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.words import (
    NONE,
    ORDINAL_ENDING,
    ORDINALS,
    PLACE_WORD,
    VOTER,
    folded,
    is_bookkeeping,
)
from hammerrank.formats.ways import Unclear, Way

_WORD = re.compile(rf"(?<![a-z])(?:{PLACE_WORD}s?|top)(?![a-z])")
_NUMBERINGS = [
    re.compile(
        rf"(?<![a-z\d])(\d{{1,4}})\.?{ORDINAL_ENDING}(?![a-z])|(?<![a-z])({'|'.join(ORDINALS)})(?![a-zà-ÿ])"
    ),
    re.compile(rf"{PLACE_WORD}[ _#.]*(\d{{1,4}})(?![-_.]?\d)|[#第](\d{{1,4}})"),
    re.compile(r"(?<!\d)(\d{1,4})\W*$|^(\d{1,4})(?!\d)"),
]
_NO_VOTE_CODES = frozenset(
    {"ov", "uv", "over", "under", "null", "na", "spoiled", "invalid", "exhausted", "abstain", "0"} | NONE
)
_PEOPLE = VOTER | {"player", "team"}
_FEW_CELLS, _COLUMNS_TO_COMPARE = 20, 60


class _Place(NamedTuple):
    number: int
    stem: str
    """The label without its number."""
    column: Column
    is_adjacent: bool
    """Whether the number is an ordinal, alone, or next to a word such as `choice`."""

    @property
    def is_worded(self) -> bool:
        return not self.stem or bool(_WORD.search(self.stem))


def _find_numbered(table: Table) -> Iterator[Proposal]:
    for places in _groups([place for column in table.columns if (place := _place_of(column))]):
        places.sort(key=lambda place: place.number)
        columns = [place.column for place in places]
        if (
            len(places) > 1
            and (is_certain := table.is_asked_for or _are_places(places, table.header)) is not None
        ):
            yield table.propose(is_certain, _title(columns), place=columns)


def _are_places(places: list[_Place], header: Header) -> bool | None:
    """Returns True if they are, False if they may be, and None if they are not."""
    columns, first = [place.column for place in places], places[0]
    answers, is_worded = answers_in(columns), all(place.is_worded for place in places)
    is_a_list = 2 * sum(column.label in answers for column in columns) > len(columns) + 1  # First, Second
    if is_a_list or not (answers or first.stem) or not _holds_choices(columns):
        return None
    is_in_order = first.number <= 1 and places[-1].number <= len(places)
    if answers and all(column.is_numeric for column in columns if column.answers):
        return _are_numbered_items(columns, first, header) if is_worded and is_in_order else None
    if not (is_worded or _may_be_places(columns)):
        return None
    return is_in_order and (is_worded or _are_permutations(columns, header))


def _are_numbered_items(columns: list[Column], first: _Place, header: Header) -> bool | None:
    """Under `Choice 1`, a number may be the item in that place, or the rank of that choice."""
    if not first.is_adjacent or all(map(is_worded_as_rank, answers_in(columns))):
        return None
    numbered_names = numbered_alike([column for column in header.columns if column.is_text])
    if numbered_names and Grid.of(columns).has_ranks():
        return False  # they may rank those names, as slots do
    may_be_items = first.stem in ("", "choice", "pick") and columns[0].label[-1].isdigit()
    return not (may_be_items and (not first.stem or Grid.of(columns).has_ranks()))


def _holds_choices(columns: Sequence[Column]) -> bool:
    """Names come again from row to row, unlike ids, and seldom within a row, unlike ratings."""
    rows = rows_of(columns)
    cells = list(chain.from_iterable(rows))
    if any(column.has_stamps for column in columns) and not _share_names(columns):
        return False
    if len(cells) >= _FEW_CELLS and (len(set(cells)) > 0.8 * len(cells) or not _share_names(columns)):
        return len(set(cells)) <= len(columns) and without_repeats(rows) == 1
    fillers = set(_repeated_labels(columns))
    kept = [[cell for cell in row if cell not in fillers] for row in rows]
    return share(len(set(row)) < len(row) for row in kept if len(row) > 1) <= 0.5


def _may_be_places(columns: Sequence[Column]) -> bool:
    """Without a word for a place, two columns are more likely sides, and ones far apart are entrants."""
    return (
        len(columns) > 2 and not columns[0].says(_PEOPLE) and are_adjacent(columns) and _share_names(columns)
    )


def _share_names(columns: Sequence[Column]) -> bool:
    pool = Counter(cell for column in columns for cell in column.answers)
    shared = sum(count for column in columns for cell, count in column.answers.items() if pool[cell] > 1)
    return shared > 0.3 * sum(column.answers.total() for column in columns)


def _are_permutations(columns: Sequence[Column], header: Header) -> bool:
    """The same names in every row and in changing orders, which only a ranking gives."""
    rows = rows_of(columns)
    names = set(chain.from_iterable(rows))
    is_whole = len(names) == len(columns) > 2 and share(len(set(row)) == len(names) for row in rows) >= 0.9
    # A column that picks among them would make these the items shown, in an order that means nothing.
    is_picked_from = any(
        c.answers and names.issuperset(c.answers) for c in header.columns if c not in columns
    )
    return is_whole and not is_picked_from and len(set(map(tuple, rows))) > 1


def _find_unnumbered(table: Table) -> Iterator[Proposal]:
    """Finds places under headings such as Gold and Silver, or under none beside an id or a count."""
    header, named = table.header, [c for c in table.columns if not (c.may_be_bookkeeping or c.has_stamps)]
    texts = [column for column in named if column.is_text and not column.title]
    first = texts[:_COLUMNS_TO_COMPARE]
    places = [c for c in texts if any(overlap(c, other) >= 0.5 for other in first if other is not c)]
    if table.is_asked_for:
        places = places if len(places) > 1 and len(places[0].cells) >= _FEW_CELLS else named
        if len(places := [column for column in places if column.heading]) > 1:
            yield table.propose(place=places)
    elif not header.height:
        yield from _without_a_header(table, places)
    elif _may_be_places(places) and _lists_under(places):
        yield table.propose(False, place=places)


def _without_a_header(table: Table, places: list[Column]) -> Iterator[Proposal]:
    others = [column for column in table.columns if column.answers and column not in places]
    if len(places) < 3 or not 0 < len(others) < 3 or not (rows := _lists_under(places)):
        return
    pool = set(chain.from_iterable(rows))
    is_whole = len(pool) == len(places) and share(set(row) == pool for row in rows) >= 0.8
    yield table.propose(is_whole and all(map(_holds_ids, others)), place=places)
    for column in others:
        if column.is_numeric and not column.counts_rows(1) and not _holds_ids(column):
            yield table.propose(False, weight=[column], place=places)


def _lists_under(places: list[Column]) -> list[list[str]]:
    """The rows' names, if they are lists from the first row on."""
    padding = padding_in(places)
    rows = [names for row in rows_of(places) if (names := [c for c in row if folded(c) not in padding])]
    is_first_a_vote = bool(rows) and not set(rows[0]).isdisjoint(chain.from_iterable(rows[1:]))
    return rows if is_first_a_vote and changes_order(rows) and without_repeats(rows) >= 0.9 else []


def _holds_ids(column: Column) -> bool:
    """Each row has its own. Numbers may be counts, unless they run in order or have one great length."""
    [length, *other_lengths] = {len(cell) for cell in column.cells}
    are_codes = length > 5 and not other_lengths and len(column.cells) > 9
    is_no_count = not column.is_numeric or are_codes or column.counts_rows(4)
    return len(column.answers) == len(column.cells) and is_no_count


def in_place_order(columns: list[Column]) -> list[Column]:
    """By the numbers in their headings, if each has its own."""
    places = {place.number: column for column in columns if (place := _place_of(column))}
    return [places[number] for number in sorted(places)] if len(places) == len(columns) else columns


def _place_of(column: Column) -> _Place | None:
    label = folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.label))
    found = next(filter(None, (numbering.search(label) for numbering in _NUMBERINGS)), None)
    if not found or is_bookkeeping(label):
        return None
    group = found.lastindex or 0
    number = ORDINALS.get(found[group]) or int(found[group])
    end = found.end() if found.re is _NUMBERINGS[0] else found.end(group)
    stem = (label[: found.start(group)] + label[end:]).strip(" #_.:")
    is_adjacent = found.re is not _NUMBERINGS[-1] or not stem or bool(_WORD.fullmatch(stem))
    return _Place(number, stem, column, is_adjacent)


def _groups(places: list[_Place]) -> list[list[_Place]]:
    """By question. `First choice (required)` and `Second choice` are one, unless a place comes twice."""
    # In a survey with a question for each place, each column has a title of its own.
    sizes = Counter(place.column.title for place in places)
    titles = {p.column: p.column.title if sizes[p.column.title] > 1 else "" for p in places}
    worded: dict[str, list[_Place]] = {}
    for place in places:
        if place.is_worded:
            worded.setdefault(titles[place.column], []).append(place)
    groups = [group for group in worded.values() if len({place.number for place in group}) == len(group)]
    grouped = {place.column for place in chain.from_iterable(groups)}
    by_stem: dict[tuple[str, str], list[dict[int, _Place]]] = {}
    for place in places:
        if place.column not in grouped:
            runs = by_stem.setdefault((titles[place.column], place.stem), [{}])
            if place.number in runs[-1]:
                runs.append({})
            runs[-1][place.number] = place
    return [*groups, *([*run.values()] for runs in by_stem.values() for run in runs)]


def _title(columns: Sequence[Column]) -> str:
    shared = common_start([column.heading for column in columns]).strip(" -_:[#/")
    return columns[0].title if columns[0].title == columns[1].title != "" else shared if " " in shared else ""


def _odd_labels(columns: Sequence[Column]) -> list[str]:
    """What stands where names do, but looks like a code for no answer."""
    padding = padding_in(columns)
    labels = {cell for column in columns for cell in set(column.cells) if not is_no_answer(cell)}
    labels = {label for label in labels if folded(label) not in padding}
    codes = {label for label in labels if folded(label) in _NO_VOTE_CODES or len(label) < 4}
    if sum(label != label.lower() for label in labels - codes) + sum(map(str.istitle, codes)) < 2:
        codes = {label for label in codes if folded(label) in _NO_VOTE_CODES and value_of(label) is None}
    else:  # names have capitals, so a short label without any is not one
        codes = {label for label in codes if folded(label) in _NO_VOTE_CODES or _is_lower_case(label)}
    return sorted(codes | set(_repeated_labels(columns)))


def _is_lower_case(label: str) -> bool:
    return label.isascii() and label == label.lower() and not label.isdigit()


def _repeated_labels(columns: Sequence[Column]) -> list[str]:
    """Those that fill the last places of a row again and again, as no name does."""
    rows = rows_of(columns)
    uses, repeats = Counter[str](), Counter[str]()
    for row in rows:
        for label, count in Counter(row).items():
            uses[label] += 1
            repeats[label] += 1 if count > 1 else 0
    return [
        label
        for label, count in repeats.items()
        if count >= max(2, 0.2 * uses[label], 0.02 * len(rows))
        and count / uses[label] > 3 * (repeats.total() - count) / max(uses.total() - uses[label], 1)
        and columns[-1].answers[label] > 2 * columns[0].answers[label]
    ]


def _complete(reading: TableReading) -> TableReading:
    if not reading.options.no_answer and (odd := _odd_labels(reading.having("place"))):
        message = f"{some_of(odd)} may stand for no answer, such as an overvote or a skipped place."
        ways = [as_no_answer(odd), Way("all are items", {"no_answer": "-"})]
        raise Unclear("ambiguous_label", message, ways)
    return reading


def _names_in(cell: str, known: set[str]) -> list[str]:
    """Returns the cell's name, or several if it joins names whose folded forms are `known` on their own."""
    for marks, enough in ((r"[|\n]", any), (r"[;/]|, ", all)):
        parts = [part for part in re.split(marks, cell) if part.strip()]
        if len(parts) > 1 and enough(folded(part) in known for part in parts):
            return parts
    return [cell.replace("\n", " ")]


def _read(body: Body) -> Iterator[Batch]:
    collector, columns = body.collector, body.reading.having("place")
    known = set(map(folded, answers_in(columns)))
    ids = item_ids(collector, padding_in(columns))
    ties: list[list[int]] = []

    def item_or_tie(cell: str) -> int:
        """Returns an item's id, or for a tie its position in `ties`, counted down from below `NO_ITEM`."""
        first, *others = [ids[name] for name in _names_in(cell, known)]
        if not others:
            return first
        if not ties:
            collector.note(f"Names that share a place, as in {quoted(cell)}, were read as tied.")
        ties.append([first, *others])
        return NO_ITEM - len(ties)

    lookup = Lookup(item_or_tie)

    def votes_of(chunk: Chunk) -> Votes:
        cells = chunk.read(lookup, columns).ravel()
        shared = np.flatnonzero(cells < NO_ITEM)
        if not len(shared):
            return unweighted(cells, np.full(len(chunk.rows), len(columns)))
        tied = [ties[NO_ITEM - cell - 1] for cell in cells[shared].tolist()]
        sizes = np.ones(len(cells), np.int64)
        sizes[shared] = list(map(len, tied))
        items = cells.repeat(sizes)
        items[ranges(starts_of(sizes)[shared], sizes[shared])] = list(chain.from_iterable(tied))
        lengths = sizes.reshape(-1, len(columns)).sum(axis=1)
        return Votes(items, np.arange(len(cells)).repeat(sizes), lengths, np.ones(len(lengths), np.int64))

    return body.batches(votes_of)


LAYOUT = Layout(
    [Shape("{place} are places, best first, and their cells are items", place=SEVERAL)],
    [Finder(_find_numbered, "question"), Finder(_find_unnumbered, "fallback", needs_header=False)],
    _read,
    {"purpose": "poll", "unranked": "last"},
    cells=(),
    complete=_complete,
)
