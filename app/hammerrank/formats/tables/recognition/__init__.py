"""Proposes readings of a table. Each layout's finders look for it, whatever the others find."""

from dataclasses import replace

from hammerrank.errors import InvalidInput
from hammerrank.formats.options import EXTRA_ROLES, TABLE_LAYOUTS, ReadOptions
from hammerrank.formats.tables.cells import value_of
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header, possible_headers
from hammerrank.formats.tables.layout import Finder, all_layouts
from hammerrank.formats.tables.layouts import entries, item_columns, place_columns, screen_columns
from hammerrank.formats.tables.recognition.comparison import Candidate, compared
from hammerrank.formats.tables.recognition.extras import with_extras
from hammerrank.formats.tables.recognition.proposal import Proposal, Table
from hammerrank.formats.tables.recognition.sides import order_beside, side_order
from hammerrank.formats.tables.sheets import Sheet
from hammerrank.formats.tables.table_reading import Roles, TableReading, layout_of, parse_roles, relabelling
from hammerrank.formats.tables.words import folded


def propose(sheet: Sheet, options: ReadOptions) -> list[Proposal]:
    """Those under the first header that has a certain one; failing that, the first doubtful ones."""
    if found := _headerless_entries(sheet, options):
        return found
    doubtful: list[Proposal] = []
    unknown: InvalidInput | None = None
    widest = 0
    for header in possible_headers(sheet, options.header):
        header = _relabelled(header, options)
        try:
            stated = parse_roles(options.columns, header)
        except InvalidInput as error:  # the headings may be in a row further down
            unknown = unknown or error
            continue
        if header.first and options.header is None and _is_like_its_rows(header):
            continue
        width = sum(bool(column.heading) for column in header.columns)
        if set(stated.values()) - EXTRA_ROLES:
            if options.header is None and width < 2 < len(header.columns):
                continue  # a title
            return [_as_stated(header, stated)]
        proposals = [with_extras(proposal, stated) for proposal in _proposals_under(header, stated, options)]
        if _any_certain(proposals):
            return proposals
        is_much_wider = width > (widest + width // 3 if widest else 0)
        if not doubtful and is_much_wider and _is_headed(header):
            doubtful = proposals
        widest = max(widest, width)
    if unknown and not widest:
        raise unknown
    return doubtful


def _headerless_entries(sheet: Sheet, options: ReadOptions) -> list[Proposal]:
    """These would otherwise pass for lists, with the numbers as part of the names."""
    is_wanted = options.format == "entries" or options.format not in TABLE_LAYOUTS
    is_open = is_wanted and not (options.header or options.columns or sheet.starts_with_header)
    if not (is_open and sheet.sample and entries.holds_entries(sheet.sample[0][1])):
        return []
    header, is_asked_for = _no_header(sheet, options), options.format == "entries" or bool(options.cells)
    return list(entries.find_entries(Table(header, header.columns, is_asked_for))) if header else []


def propose_headerless(sheet: Sheet, options: ReadOptions) -> list[Proposal]:
    """Proposes readings of rows that are not lists, and whose first is like the others."""
    if not (header := _no_header(sheet, options)):
        return []
    table = Table(header, header.columns)
    able = [finder for finder in finders(options) if not finder.needs_header]
    return compared([Candidate(one, finder, False, options) for finder in able for one in finder.find(table)])


def _no_header(sheet: Sheet, options: ReadOptions) -> Header | None:
    """Returns the table with its first row as a vote, unless that has words over numbers."""
    header = _relabelled(next(possible_headers(sheet, 0)), options)
    return None if any(c.is_numeric and value_of(c.cells[0]) is None for c in header.columns) else header


def _relabelled(header: Header, options: ReadOptions) -> Header:
    if not (labels := relabelling(options)):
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
    columns = [
        column
        for column in header.columns
        if stated.get(column) not in ("ignored", "weight", "count", "time", "valid")
        and not screen_columns.is_display_order(column)
    ]
    if not columns or not header.height or (header.first and not header.body):
        return []
    if header.exported_weights:
        return [item_columns.own_export(header, header.exported_weights)]
    return _compared_among(header, columns, [column for column in columns if column not in stated], options)


def _compared_among(
    header: Header, columns: list[Column], unstated: list[Column], options: ReadOptions
) -> list[Proposal]:
    asked = finders(options)

    def found_by(finder: Finder, among: list[Column]) -> list[Candidate]:
        found = finder.find(Table(header, among, asked[finder])) if among else ()
        return [Candidate(proposal, finder, asked[finder], options) for proposal in found]

    candidates = [c for f in asked for c in found_by(f, unstated if f.claims == "question" else columns)]
    proposals = compared(candidates)
    kept = [one for one in candidates if one.is_certain and one.proposal in proposals]
    if not kept or kept[0].finder.claims != "question":
        return proposals
    # One question's columns may have hidden another from its finder.
    rest = [column for column in unstated if not any(column.index in one.columns for one in kept)]
    others = {finder for finder in asked if finder.claims == "question"} - {one.finder for one in kept}
    settled = [one for one in candidates if one.finder not in others and one.proposal in proposals]
    return compared(settled + [one for finder in others for one in found_by(finder, rest)])


def finders(options: ReadOptions) -> dict[Finder, bool]:
    """Returns those that the options allow, in no order, and whether the options ask for each."""
    if named := all_layouts().get(options.format):
        return dict.fromkeys(named.finders, True)
    layouts = all_layouts().values()
    return {finder: bool(one.is_implied_by(options)) for one in layouts for finder in one.finders}


def _any_certain(proposals: list[Proposal]) -> bool:
    return any(proposal.is_certain for proposal in proposals)


def _is_headed(header: Header) -> bool:
    """Whether the headings stay out of the cells, unlike the first line's names in lists."""
    headings = {column.heading for column in header.columns} - {""}
    allowed = 1 if len(header.columns) > 2 else 0  # a matrix names its rows, and a winner its side, by them
    naming = [column for column in header.columns if not headings.isdisjoint(column.cells)]
    # Where the rivals also judge each other, they head columns too.
    are_sides = len(naming) == 2 and side_order(*naming) and not any(c.heading in c.answers for c in naming)
    return len(naming) <= allowed or bool(are_sides or item_columns.under_numbers(header.columns))


def _is_like_its_rows(header: Header) -> bool:
    """As a row of answers is, whose cells come again under themselves."""
    return sum(column.heading in column.answers for column in header.columns) > 1
