"""Saves what a user stated about a table, and applies it to a later file that has the same columns."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from hammerrank.errors import InvalidInput
from hammerrank.formats.options import EXTRA_ROLES, TABLE_LAYOUTS, ReadOptions, SavedReading
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header, possible_headers
from hammerrank.formats.tables.sheets import Sheet
from hammerrank.formats.tables.table_reading import Roles, parse_roles
from hammerrank.formats.tables.tags_and_times import listed_tags
from hammerrank.formats.tables.words import folded

_SAVED_AS_THEY_ARE = ("cells", "scale", "separator", "no_answer", "outcomes", "times", "timezone", "header")
_UNSTATED = (None, (), "auto")
_ROLES_OF_ONE_COLUMN = ("voter", "weight", "count", "time", "question")
_LAYOUTS_OF_FIXED_WIDTH = ("battles", "pair-counts", "item-rows", "ranking-cells")
"""In any other, a column that the earlier file lacked may be one more item, place or judge."""


class ReadingMatch(NamedTuple):
    """An earlier reading whose columns a file has."""

    import_id: int
    layout: str
    sheets: Sequence[Sheet]
    """Those to read."""
    options: ReadOptions
    """The user's, completed from the earlier reading."""


def save_reading(
    header: Header, options: ReadOptions, layout: str, vote_columns: Collection[Column], title: str = ""
) -> SavedReading | None:
    """Returns None if the table has no headings by which a later file could be seen to fit."""
    if not header.height or header.exported_weights:
        return None
    stated: dict[str, Any] = {name: getattr(options, name) for name in _SAVED_AS_THEY_ARE}
    stated["format"] = options.format if options.format in TABLE_LAYOUTS else None
    stated["question"] = title if options.question else None  # its number may differ in the next file
    keys = _keys_of(header)
    return {
        "layout": layout,
        "columns": list(keys.values()),
        "vote_columns": [keys[column] for column in vote_columns],
        "roles": [(keys[column], role) for column, role in parse_roles(options.columns, header).items()],
        "tags": [(keys[column], name) for column, name in listed_tags(options.tags, header)],
        "options": {name: value for name, value in stated.items() if value and value != "auto"},
    }


def fitting_readings(sheets: Sequence[Sheet], options: ReadOptions) -> Iterator[ReadingMatch]:
    """Yields each of `options.earlier` whose columns of votes are in these sheets."""
    for import_id, saved in options.earlier:
        headers = [header for sheet in sheets if (header := _fitting_header(sheet, saved, options))]
        if not headers:
            continue
        try:
            completed = _completed(options, saved, headers[0])
        except InvalidInput:
            continue  # the user names a column that this header lacks
        if not (completed.columns or completed.tags or "header" in saved["options"]):
            yield ReadingMatch(import_id, saved["layout"], sheets, completed)
        elif len(headers) == 1:  # columns go by their numbers, which hold under this header alone
            [header] = headers
            has_changed = completed != options or "header" in saved["options"]
            if has_changed and not header.sheet.starts_with_header:
                completed = replace(completed, header=header.line)
            yield ReadingMatch(import_id, saved["layout"], [header.sheet], completed)


def _fitting_header(sheet: Sheet, saved: SavedReading, options: ReadOptions) -> Header | None:
    lines = [options.header] if options.header is not None else [saved["options"].get("header"), None]
    for line in dict.fromkeys(lines):
        with suppress(InvalidInput):  # the sheet has no such row
            for header in possible_headers(sheet, line):
                has_columns = set(saved["vote_columns"]) <= set(_keys_of(header).values())
                if header.height and has_columns and not header.exported_weights:
                    return header
    return None


def _keys_of(header: Header) -> dict[Column, str]:
    """Returns a text for each column that finds it again, wherever it stands in another file."""
    keys, seen = {}, Counter[str]()
    for column in header.columns:
        key = folded(column.code or f"{column.title} {column.heading}")
        seen[key] += 1
        keys[column] = key if seen[key] == 1 else f"{key}\n{seen[key]}"
    return keys


def _completed(options: ReadOptions, saved: SavedReading, header: Header) -> ReadOptions:
    """Returns the options with whatever they leave open taken from the saved reading."""
    columns = {key: column for column, key in _keys_of(header).items()}
    stated = parse_roles(options.columns, header)
    earlier = dict(saved["options"])
    earlier.pop("header", None)
    if options.cells or options.scale:  # each says which way the cells run
        earlier.pop("cells", None)
        earlier.pop("scale", None)
    if "time" in stated.values() and earlier.get("times") == "none":
        del earlier["times"]
    earlier["tags"] = [
        (columns[key].index + 1, name)
        for key, name in saved["tags"]
        if key in columns and stated.get(columns[key]) != "ignored"
    ]
    taken = {name: value for name, value in earlier.items() if getattr(options, name) in _UNSTATED}
    if options.no_answer not in ((), ("-",)):  # advice names only the labels that are still unknown
        taken["no_answer"] = list(dict.fromkeys([*earlier.get("no_answer", ()), *options.no_answer]))
    roles = _earlier_roles(options, saved, columns, stated)
    taken["columns"] = [*((column.index + 1, role) for column, role in roles.items()), *options.columns]
    return replace(options, **taken)


def _earlier_roles(
    options: ReadOptions, saved: SavedReading, columns: dict[str, Column], stated: Roles
) -> Roles:
    """Returns the saved roles that the user has not overruled, and that still hold in this file."""
    roles = {columns[key]: role for key, role in saved["roles"] if key in columns}
    may_have_more_votes = saved["layout"] not in _LAYOUTS_OF_FIXED_WIDTH and columns.keys() - saved["columns"]
    chooses_other_columns = options.question and "question" not in roles.values()
    if may_have_more_votes or chooses_other_columns or set(stated.values()) - EXTRA_ROLES:
        roles = {column: role for column, role in roles.items() if role in EXTRA_ROLES}
    moved = set(stated.values()).intersection(_ROLES_OF_ONE_COLUMN)
    return {column: role for column, role in roles.items() if column not in stated and role not in moved}
