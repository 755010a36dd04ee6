"""Nested records as the rows of a table: where a JSON document keeps them, and what their columns are."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from hammerrank.errors import LimitExceeded
from hammerrank.formats.tables.sheets import MOST_COLUMNS
from hammerrank.formats.tables.words import VOTER, folded

Path = tuple[str | int, ...]
"""The keys and positions that lead to a value in a record."""

DEEPEST = 4
_FEW_COLUMNS, _MOST_COLUMNS_UNDER_A_KEY = 30, 2_000
_NESTED = (dict, list)
_LISTS_OF_ITEMS = ("candidates", "items", "options", "alternatives", "names")
_MOST_QUESTIONS_OF_A_VOTER = 20


def record_lists(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Any]]]:
    """Yields the outermost lists of records under an object's keys, each with a name such as `data.games`."""
    if isinstance(value, list):
        if value and all(isinstance(entry, list | dict) for entry in value):
            yield ".".join(path), value
    elif isinstance(value, dict):
        if records := _rankings_by_question(value) or keyed_records(value):
            yield ".".join(path), records
        elif len(path) < DEEPEST:
            for key, inner in value.items():
                yield from record_lists(inner, (*path, key))


def _rankings_by_question(keyed: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns the votes in `{"week 1": {"ann": [names]}}`, if the last keys are too many to be questions."""
    leaves: list[tuple[tuple[str, ...], Any]] = [((), keyed)]
    for _ in range(DEEPEST):
        if all(isinstance(value, dict) for _, value in leaves):
            leaves = [((*path, key), inner) for path, value in leaves for key, inner in value.items()]
    voters, questions = {path[-1] for path, _ in leaves}, {path[:-1] for path, _ in leaves}
    if len(voters) <= max(len(questions), _MOST_QUESTIONS_OF_A_VOTER) or () in questions:
        return []
    records = [{"question": " ".join(path[:-1]), "voter": path[-1], "ranked": one} for path, one in leaves]
    return records if all(_is_names(value) for _, value in leaves) else []


def keyed_records(keyed: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns the records in an object of voters or of columns, and none for any other object."""
    values = list(keyed.values())
    if all(isinstance(value, dict) for value in values):
        names = set(chain.from_iterable(values))
        has_voters = any(folded(name).removesuffix("_id") in VOTER for name in names)
        records = [{"key" if has_voters else "voter": key} | value for key, value in keyed.items()]
    elif all(map(_is_ranking, values)):
        records = [{"voter": key, "ranking": value} for key, value in keyed.items()]
    elif len(values) > 1 and all(_is_column(value, like=values[0]) for value in values):
        return [dict(zip(keyed, row, strict=True)) for row in zip(*values, strict=True)]
    else:
        return []
    entries = list(chain.from_iterable(values))
    return records if len(set(entries)) < len(entries) else []


def _is_ranking(value: Any) -> bool:
    return _is_names(value) and len(set(value)) == len(value)


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


def _is_column(value: Any, like: Any) -> bool:
    is_flat = isinstance(value, list) and not any(isinstance(cell, list | dict) for cell in value)
    return is_flat and len(value) == len(like)


def under_columns(rows: list[Any], document: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns lists of cells as records, if the document lists their headings, as pandas can."""
    headings = document.get("columns")
    if not isinstance(headings, list) or not all(_is_as_long(row, headings) for row in rows):
        return []
    return [dict(zip(map(str, headings), row, strict=True)) for row in rows]


def _is_as_long(row: Any, headings: list[Any]) -> bool:
    return isinstance(row, list) and len(row) == len(headings)


def with_names(votes: list[Any], document: dict[str, Any]) -> list[Any]:
    """Names the items of votes that are positions in a list beside them, if they show how it is counted."""
    listed = [document[key] for key in _LISTS_OF_ITEMS if _is_ranking(document.get(key))]
    if len(listed) != 1 or not all(type(vote) is list and set(map(type, vote)) <= {int} for vote in votes):
        return votes
    positions = set(chain.from_iterable(votes))
    numberings = [dict(enumerate(listed[0], first)) for first in (0, 1)]
    fitting = [names for names in numberings if positions <= names.keys()]
    return [[fitting[0][at] for at in vote] for vote in votes] if len(fitting) == 1 else votes


def columns_of(records: Iterable[dict[str, Any]]) -> dict[str, Path]:
    """Returns a heading such as `score.ft.0` for each value in the records. A key of `tags` is its own."""
    paths = [path for under_one_key in _paths_by_key(records) for path in under_one_key]
    parents = {
        path[:depth] for path in paths for depth in range(1, len(path)) if isinstance(path[depth], str)
    }
    columns: dict[str, Path] = {}
    for path in paths:
        if path not in parents:  # which is null in some records, and an object in others
            named = path[1:] if path[0] == "tags" and isinstance(path[-1], str) and len(path) == 2 else path
            columns.setdefault(".".join(map(str, named)), path)
    return columns


def _paths_by_key(records: Iterable[dict[str, Any]]) -> list[dict[Path, None]]:
    """A key with too many values under it gets no column, since a part of them would be part of a vote."""
    found: dict[str, dict[Path, None]] = {}
    plain: set[str] = set()
    for record in records:
        for key, value in record.items():
            if type(value) not in _NESTED:
                if key in plain:
                    continue
                plain.add(key)
            paths = found.setdefault(key, {})
            if len(paths) <= _MOST_COLUMNS_UNDER_A_KEY:
                paths.update(dict.fromkeys(_paths(value, (key,))))
        if len(found) > MOST_COLUMNS:
            raise LimitExceeded("too_many_items", f"The objects have over {MOST_COLUMNS:,} different keys.")
    kept = [paths for paths in found.values() if len(paths) <= _MOST_COLUMNS_UNDER_A_KEY]
    # A long list, such as a conversation, would push the other columns out of the finders' sight.
    return sorted(kept, key=lambda paths: len(paths) > _FEW_COLUMNS)


def own_keys(columns: Mapping[str, Path]) -> dict[str, str]:
    """Returns `Oak` for the heading `ranks.Oak`, since that is the name if the column is an item."""
    keys = {heading: path[-1] for heading, path in columns.items()}
    return {heading: key for heading, key in keys.items() if isinstance(key, str) and key != heading}


def _paths(value: Any, path: Path) -> Iterator[Path]:
    """A list of names or numbers is one cell, since it may be a ranking. A pair may be two sides' scores."""
    if isinstance(value, dict):
        parts: Iterable[tuple[str | int, Any]] = value.items()
    elif isinstance(value, list) and _has_objects(value):
        parts = enumerate(value)
    elif isinstance(value, list) and len(value) == 2 and all(type(part) in (int, float) for part in value):
        parts = enumerate(value)
        if len(path) == 1:
            yield path
    else:
        yield path
        return
    if len(path) < DEEPEST:
        for step, part in parts:
            yield from _paths(part, (*path, step))


def cell_at(record: Any, path: Path) -> str:
    """Returns the value there as a cell, which is blank if the record has none."""
    value = record
    for step in path:
        if type(value) is dict:
            value = value.get(step)
        elif type(value) is list and type(step) is int and step < len(value):
            value = value[step]
        else:
            return ""
    if isinstance(value, list):
        return "" if _has_objects(value) else json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None or isinstance(value, dict) else str(value)


def _has_objects(values: list[Any]) -> bool:
    return any(isinstance(value, dict) for value in values)
