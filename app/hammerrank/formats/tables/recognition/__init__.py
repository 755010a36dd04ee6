"""Proposes readings of a table. Nothing here reads a vote."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from hammerrank.errors import InvalidInput
from hammerrank.formats.options import EXTRA_ROLES, TABLE_LAYOUTS, ReadOptions
from hammerrank.formats.tables.cells import value_of
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header, possible_headers
from hammerrank.formats.tables.recognition import best_worst, item_columns, judges, pairs, place_columns
from hammerrank.formats.tables.recognition.extras import with_extras
from hammerrank.formats.tables.recognition.pair_matrix import find_pair_matrix
from hammerrank.formats.tables.recognition.proposal import Proposal
from hammerrank.formats.tables.recognition.ranking_cells import find_ranking_cells
from hammerrank.formats.tables.recognition.sides import order_beside
from hammerrank.formats.tables.sheets import Sheet
from hammerrank.formats.tables.table_reading import Roles, TableReading, layout_of, parse_roles, relabelling
from hammerrank.formats.tables.words import folded

Finder = Callable[[Header, Sequence[Column], bool], Iterable[Proposal]]

_WHOLE_TABLE: list[tuple[tuple[str, ...], Finder]] = [
    (("pair-matrix",), find_pair_matrix),
    (("best-worst",), best_worst.find_best_worst),
    (("battles", "pair-counts"), pairs.find_pairs),
    (("item-rows",), judges.find_item_rows),
    (("judge-columns",), judges.find_judge_columns),
]
"""Layouts that leave no room for another question beside them."""
_QUESTIONS: list[tuple[str, Finder]] = [
    ("bubbles", place_columns.find_bubbles),
    ("place-columns", place_columns.find_place_columns),
    ("item-columns", item_columns.find_item_columns),
    ("ranking-cells", find_ranking_cells),
]
_LAST_RESORTS: list[tuple[str, Finder]] = [
    ("list-columns", judges.find_list_columns),
    ("place-columns", place_columns.find_unnumbered_places),
]


def propose(sheet: Sheet, options: ReadOptions) -> list[Proposal]:
    """Those under the first header that has a certain one; failing that, the first doubtful ones."""
    doubtful: list[Proposal] = []
    unknown: InvalidInput | None = None
    widest = 0
    for header in possible_headers(sheet, options.header):
        header = _relabelled(header, options)
        try:
            stated = parse_roles(options.columns or "", header)
        except InvalidInput as error:  # the headings may be in a row further down
            unknown = unknown or error
            continue
        width = sum(bool(column.heading) for column in header.columns)
        if set(stated.values()) - EXTRA_ROLES:
            if options.header is None and width < 2 < len(header.columns):
                continue  # a title
            return [_as_stated(header, stated)]
        proposals = [with_extras(proposal, stated) for proposal in _proposals_under(header, stated, options)]
        if any(proposal.doubt is None for proposal in proposals):
            return proposals
        if not doubtful and width > widest + bool(widest) * width // 3 and _is_headed(header):
            doubtful = proposals
        widest = max(widest, width)
    if unknown and not widest:
        raise unknown
    return doubtful


def propose_headerless(sheet: Sheet, options: ReadOptions) -> list[Proposal]:
    """For rows that are not lists, and whose first is like the others."""
    header = _relabelled(next(possible_headers(sheet, 0)), options)
    columns = header.columns
    if any(column.is_numeric and value_of(column.cells[0]) is None for column in columns):
        return []
    return judges.find_judge_columns(header, columns, False) or place_columns.find_places_beside_ids(header)


def _relabelled(header: Header, options: ReadOptions) -> Header:
    if not (labels := relabelling(options.no_answer, options.scale)):
        return header
    columns = []
    for column in header.columns:
        read_as = {cell: labels.get(folded(cell), cell) for cell in set(column.cells)}
        columns.append(replace(column, cells=tuple(map(read_as.__getitem__, column.cells))))
    return replace(header, columns=columns)


def _as_stated(header: Header, stated: Roles) -> Proposal:
    roles = {column: role for column, role in stated.items() if role != "ignored"}
    layout_of(roles)
    reading = TableReading(header, roles)
    in_order = place_columns.in_place_order(reading.having("place"))
    for role in ("score", "wins"):
        pair, sides = reading.having(role), reading.having("side")
        if len(pair) == len(sides) == 2 and order_beside(sides, pair) < 0:
            in_order = pair[::-1]
    titles = {column.title for column, role in roles.items() if role not in EXTRA_ROLES}
    ordered = {column: roles[column] for column in in_order} | roles
    return Proposal(TableReading(header, ordered, titles.pop() if len(titles) == 1 else ""))


def _proposals_under(header: Header, stated: Roles, options: ReadOptions) -> list[Proposal]:
    wanted = options.format if options.format in TABLE_LAYOUTS else None
    columns = [column for column in header.columns if stated.get(column) not in ("ignored", "weight", "time")]
    if not columns or not header.height or (header.first and not header.body):
        return []
    if own := item_columns.find_own_export(header):
        return own
    doubtful: list[Proposal] = []
    for layouts, find in _WHOLE_TABLE:
        if wanted in (None, *layouts):
            forced = bool(wanted) or (layouts == ("item-rows",) and options.cells == "scores")
            found = list(find(header, columns, forced))
            if found and (
                layouts in (("pair-matrix",), ("judge-columns",)) or not all(p.doubt for p in found)
            ):
                return found
            doubtful += found
    columns = [column for column in columns if column not in stated]
    questions: list[Proposal] = []
    for layout, find in _QUESTIONS:
        if wanted in (None, layout):
            forced = bool(wanted) or (layout == "item-columns" and bool(options.cells or options.scale))
            taken = {column for proposal in questions for column in proposal.reading.roles}
            questions += find(header, [column for column in columns if column not in taken], forced)
    if all(proposal.doubt for proposal in questions):
        questions = doubtful or questions
    for layout, find in _LAST_RESORTS:
        if wanted in (None, layout) and columns and all(proposal.doubt for proposal in questions):
            found = list(find(header, columns, bool(wanted)))
            if found and not found[0].doubt:
                return found
            questions = questions or found
    return sorted(questions, key=lambda proposal: min(c.index for c in proposal.reading.roles))


def _is_headed(header: Header) -> bool:
    """Whether the headings stay out of the cells, unlike the first line's names in lists."""
    headings = {column.heading for column in header.columns} - {""}
    allowed = 1 if len(header.columns) > 2 else 0  # a matrix names its rows, and a winner its side, by them
    return sum(not headings.isdisjoint(column.cells) for column in header.columns) <= allowed
