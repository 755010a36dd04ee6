"""A column for each item, with its rank or score in each row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.export import CSV_ONE_VOTER_HEADING
from hammerrank.formats.exported_settings import parsed_settings, settings_in_heading
from hammerrank.formats.items import NO_ITEM
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import count_of, quoted
from hammerrank.formats.spreadsheet import from_spreadsheet_text
from hammerrank.formats.tables.body import Body, Chunk
from hammerrank.formats.tables.cells import as_scale, is_missing, is_stamp, value_of
from hammerrank.formats.tables.columns import (
    Column,
    answers_in,
    are_adjacent,
    cut_where_labels_restart,
    share,
)
from hammerrank.formats.tables.header import UNTITLED, Header
from hammerrank.formats.tables.layout import ANY, Finder, Layout, Shape
from hammerrank.formats.tables.layout_settings import is_from_civs_or_elekto
from hammerrank.formats.tables.readers.numbers import ordered, rank_in, sort_keys
from hammerrank.formats.tables.recognition import rank_columns
from hammerrank.formats.tables.recognition.grid import (
    Grid,
    are_worded_as_ranks,
    has_only_two_picks,
    why_not_ranks,
)
from hammerrank.formats.tables.recognition.proposal import Proposal, Table
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.words import ITEM, SCORE, VOTER, asks_for_order, words_of
from hammerrank.formats.ways import RANKS_OR_SCORES, Unclear, Way

_NEVER_ITEMS = ("", "overvote_rank", "has_duplicate_rank")  # BetterVoting's remarks on a ballot
_ENOUGH_ROWS = 10


def own_export(header: Header, weights: Column) -> Proposal:
    """The heading of its weights settles what would otherwise be judged from the cells."""
    items = [column for column in header.columns[weights.index + 1 :] if column.heading]
    if not items and weights.answers:
        message = (
            "In a Hammerrank export the items' columns follow the weights. Move the weights before them."
        )
        raise InvalidInput("unknown_layout", message)
    marks = [column for column in header.columns[: weights.index] if column.heading == CSV_ONE_VOTER_HEADING]
    return Table(header, items).propose(item=items, weight=[weights], voter=marks)


def _find(table: Table) -> Iterator[Proposal]:
    groups: dict[str, list[Column]] = {}
    for column in table.columns:
        if column.label not in _NEVER_ITEMS and not column.code.upper().endswith("_TEXT"):
            groups.setdefault(column.title, []).append(column)
    groups = {title: _holding_numbers(group) for title, group in groups.items()}
    # What the caller says of the cells is about the question that asks for an order, if one does.
    is_any_asked = any(asks_for_order(title) and len(items) > 1 for title, items in groups.items())
    for title, items in groups.items():
        question = replace(table, is_asked_for=table.is_asked_for and bool(title or not is_any_asked))
        for part in cut_where_labels_restart(items if title else rank_columns.without_bookkeeping(items)):
            if _is_headed_by_names(part, question.is_asked_for):
                yield from _proposals(replace(question, columns=part), part, title)


def _proposals(table: Table, columns: list[Column], title: str) -> list[Proposal]:
    grid, is_asked = Grid.of(columns).without_unranked_zeros(), asks_for_order(title)
    is_worded = are_worded_as_ranks(columns) and (bool(title) or grid.share(Grid.strict) >= 0.25)
    is_ranking = not columns[0].cells or is_worded or grid.has_ranks(is_asked)
    if not title and not (is_ranking and min(grid.share(Grid.strict), grid.share(Grid.orderly)) >= 0.9):
        if not (is_worded or are_adjacent(columns)) and 0 < len(grid.rows) < _ENOUGH_ROWS:
            is_ranking = False  # a few small numbers, from all over a table
        if parts := _among_other_columns(table, columns, len(grid.rows), is_ranking):
            return parts
    if table.is_asked_for or (is_ranking and not has_only_two_picks(grid, title)):
        return [table.propose(True, title, item=columns)]
    return _in_doubt(table.propose(False, title, item=columns), grid, is_ranking or is_asked)


def _in_doubt(proposal: Proposal, grid: Grid, may_be_ranks: bool) -> list[Proposal]:
    columns, title = proposal.reading.having("item"), proposal.reading.title
    if may_be_ranks or (len(grid.rows) and _may_be_scores(columns, grid, proposal.reading.header)):
        why = why_not_ranks(grid, columns, title, asks_for_order(title)) or "no row compares two items"
        return [replace(proposal, ways=RANKS_OR_SCORES, reason=f"The numbers may not be ranks: {why}.")]
    # A lone 1 in each row may be a voter's one choice, or mark any other kind of thing.
    return (
        [proposal] if not len(grid.rows) and grid.has_ranks(is_asked=True) and are_adjacent(columns) else []
    )


def _among_other_columns(table: Table, columns: list[Column], rows: int, is_ranking: bool) -> list[Proposal]:
    """Proposes those of the columns that are rankings by themselves. `is_ranking` is about them all."""
    if rows < rank_columns.FEWEST_ROWS_TO_SPLIT:
        return []
    runs = [] if is_ranking else list(rank_columns.rankings_within(columns))
    if len(runs) > 1 and (sum(map(len, runs)) == len(columns) or min(map(len, runs)) > 2):
        return [table.propose(item=run) for run in runs]
    if not (kept := rank_columns.without_strays(columns) or max(runs, key=len, default=[])):
        return []
    is_certain = len(kept) > 2 and rows >= _ENOUGH_ROWS and rank_columns.stand_apart(kept, columns)
    part = table.propose(is_certain, item=kept)
    if is_ranking and not is_certain:
        return [part, table.propose(table.is_asked_for, item=columns)]
    return [part] if is_certain or (len(kept) > 2 and not table.is_asked_for) else []


def _may_be_scores(columns: list[Column], grid: Grid, header: Header) -> bool:
    """Small numbers are as often measures, unless a question or a voter stands by them."""
    others = [column for column in header.columns if column not in columns]
    if len(others) == 1 and others[0].is_named(VOTER) and len(others[0].answers) == len(others[0].cells):
        return True  # beside nothing but a voter for each row, they may be on any scale
    if not SCORE.isdisjoint(words_of(columns[0].title)):
        return True
    if not are_adjacent(columns) or len(columns) < 3 < len(header.columns):
        return False
    is_in_a_form = bool(columns[0].title) or any(column.is_named(VOTER) for column in others)
    return (is_in_a_form or not _are_variables(columns, others)) and grid.is_on_one_scale(is_in_a_form)


def _are_variables(columns: list[Column], others: list[Column]) -> bool:
    """Whether they are headed like `V1`, or stand among other variables, and not in a form's export."""
    are_numbered = share(c.label[-1].isdigit() and not c.says(ITEM) for c in columns) > 0.5
    variables = [column for column in others if column.heading and not column.may_be_bookkeeping]
    return (are_numbered or len(variables) > 1) and not any(column.has_stamps for column in others)


def _holding_numbers(group: list[Column]) -> list[Column]:
    """With one word in it and ranks on both sides, a column is an item with a bad cell, to be reported."""
    numeric = [column.index for column in group if column.is_numeric] or [0]
    between = [c for c in group if numeric[0] < c.index < numeric[-1] and c.answers.total() == 1]
    faulty = {column for column in between if not rank_columns.is_aside(column)}
    return [column for column in group if column.is_numeric or not column.answers or column in faulty]


def _is_headed_by_names(columns: list[Column], is_stated: bool) -> bool:
    answered = [column for column in columns if column.answers]
    if len(columns) < 2 or not answered:
        return (
            len(columns) > 1
            and not columns[0].cells
            and (is_stated or columns[0].title not in ("", UNTITLED))
        )
    firsts = [column.cells[0] for column in answered]
    words_below = sum(value_of(cell) is None and not is_missing(cell) for cell in firsts)
    numbers_above = sum(value_of(c.heading) is not None or is_stamp(c.heading) for c in columns)
    is_labelled = is_stated or bool(columns[0].title) or 2 * numbers_above < len(columns)
    return is_labelled and 2 * words_below <= len(answered)


def under_numbers(columns: Sequence[Column]) -> list[Column]:
    """If a heading beside them shows that their row is the header, and no vote."""
    numbered = [c for c in columns if c.heading.isdecimal() and (c.is_numeric or not c.answers)]
    is_header = any(
        c.heading[:1].isalpha() and (c.is_numeric or c.is_bookkeeping or c.is_named(VOTER))
        for c in columns
        if c.heading not in c.answers and not any(map(str.isdigit, c.heading))
    )
    are_distinct = len({column.heading for column in numbered}) == len(numbered) > 2
    return numbered if is_header and are_distinct and are_adjacent(numbered) else []


def _find_under_numbers(table: Table) -> Iterator[Proposal]:
    """Finds ranks under numbers, which may be items' ids or else places."""
    if not (items := under_numbers(table.columns)) or not (grid := Grid.of(items)).has_ranks():
        return
    is_blank = np.isnan(grid.values)
    has_gaps = (is_blank[:, :-1] & ~is_blank[:, 1:]).any(axis=1).mean() > 0.5  # places fill from the left
    numbers = [float(column.heading) for column in items]
    may_be_places = numbers[0] <= 1 and (np.diff(numbers) == 1).all() and not has_gaps
    is_certain = not may_be_places and len(grid.rows) >= _ENOUGH_ROWS and grid.share(Grid.strict) >= 0.9
    yield table.propose(is_certain, item=items)
    if may_be_places:
        yield table.propose(False, place=items)


def _find_numbered_labels(table: Table) -> Iterator[Proposal]:
    """Finds a form's grid whose cells differ only in a number, as `P1` to `P5` do."""
    for title in dict.fromkeys(column.title for column in table.columns if column.title):
        items = [column for column in table.columns if column.title == title and column.is_text]
        labels = sorted(answers_in(items), key=lambda label: (len(label), label))
        stems = {re.sub(r"\d+", "", label) for label in labels}
        if len(stems) == 1 and 2 < len(labels) <= len(items):
            yield replace(table.propose(False, title, item=items), ways=[as_scale(labels)])


def _complete(reading: TableReading) -> TableReading:
    items, header = reading.having("item"), reading.header
    if not items and not header.exported_weights:  # the stated roles took every column that was found
        raise InvalidInput("unknown_layout", "No ranking was found: no column is left to hold the votes.")
    if items and not reading.options.columns and reading.options.format != "item-columns":
        _require_a_cell_for_each(items, header)
    return reading


def _require_a_cell_for_each(items: Sequence[Column], header: Header) -> None:
    """A name with an unquoted separator in it moves every later name to the wrong column."""
    if not header.sheet.is_text or not header.body or header.sheet.is_longer_than_sample:
        return
    widest = max(len(cells) for _, cells in header.body)
    if widest <= max(column.index for column in items):
        message = (
            f"The header has {len(header.columns)} cells, and no row has more than {widest}. "
            f"Put double quotes around any name that holds the separator."
        )
        way = Way(f"no one ranked {quoted(items[-1].label)}", {"format": "item-columns"})
        raise Unclear("ambiguous_layout", message, [way])


def _read(body: Body) -> Iterator[Batch]:
    reading, collector = body.reading, body.collector
    columns, weight = reading.having("item"), reading.one("weight")
    write_ins = write_in_columns(columns, reading.header.columns)
    labels = [column.label for column in columns]
    if stated := weight and settings_in_heading(weight.heading):
        with collector.at(reading.header.line):
            collector.defaults |= parsed_settings(stated)
        headings = reading.header.rows[0][1]
        labels, keys = [from_spreadsheet_text(headings[column.index]) for column in columns], Lookup(rank_in)
    elif reading.cells == "ranks" and 0 in Grid.of(columns).numbers:
        keys = sort_keys(body)
        collector.note("A 0 was read as unranked.")
    else:
        keys = sort_keys(body, len(columns))
    with collector.at(reading.header.line):
        declared = [
            NO_ITEM if column in write_ins else collector.items.declare(label)
            for column, label in zip(columns, labels, strict=True)
        ]
    written = Lookup(lambda cell: collector.items.find_unless_blank(" ".join(cell.split())))
    indexes = np.array([column.index for column in columns], np.int64)
    latest = int(indexes.max(initial=-1))
    counts_absent_as_last, early_votes = _has_civs_write_in(reading), 0

    def votes_of(chunk: Chunk) -> Votes:
        nonlocal early_votes
        numbers = chunk.read(keys, columns, float)
        early_votes += int((chunk.rows.widths <= latest).sum())
        if counts_absent_as_last:
            numbers[indexes >= chunk.rows.widths[:, None]] = len(columns)
        ids = np.array([declared], np.int64).repeat(len(numbers), axis=0)
        for column, text in write_ins.items():
            position = columns.index(column)
            ranked = ~np.isnan(numbers[:, position])
            names = np.where(ranked, np.array(chunk.cells(text), object), "").tolist()
            ids[:, position] = collector.look_up(written, names, chunk.lines.__getitem__)
            if (ids[ranked, position] == NO_ITEM).any():
                collector.note("Write-ins that were ranked but left blank were left out.")
        return ordered(numbers, ids)

    yield from body.batches(votes_of)
    if early_votes and reading.header.sheet.is_text:
        effect = "count it last, as CIVS does" if counts_absent_as_last else "leave it unranked"
        collector.note(
            f"{quoted(reading.header.columns[latest].label)} has no cell in {count_of(early_votes, 'vote')}, "
            f"which may predate it, as when it was written in. They {effect}."
        )


def _has_civs_write_in(reading: TableReading) -> bool:
    """CIVS adds a write-in as a last column. Earlier ballots have no cell there, and rank it last."""
    columns = reading.header.columns
    is_ranks_alone = len(reading.having("item")) == len(columns) and reading.cells != "scores"
    is_named = "write-in" in columns[-1].heading.casefold() or is_from_civs_or_elekto(reading)
    return reading.header.sheet.is_text and is_ranks_alone and is_named


def write_in_columns(items: Sequence[Column], columns: Sequence[Column]) -> dict[Column, Column]:
    """Maps each Qualtrics column that ranks a write-in to the one that names it."""
    by_code = {column.code.upper(): column for column in columns}
    return {item: text for item in items if item.code and (text := by_code.get(f"{item.code.upper()}_TEXT"))}


LAYOUT = Layout(
    [Shape("{item} are items, which each row rates or ranks", item=ANY)],
    [Finder(_find, "question"), Finder(_find_under_numbers), Finder(_find_numbered_labels)],
    _read,
    {"purpose": "poll"},
    grid=lambda reading: Grid.of(reading.having("item")).without_unranked_zeros(),
    complete=_complete,
    is_implied_by=lambda options: options.cells or options.scale,
)
