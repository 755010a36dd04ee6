"""JSON and JSON Lines: rankings, votes as the API takes them, battles, and our own archive."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from hammerrank.engine.votes import final_targets
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import ARCHIVE_VERSION, SHARES_SOURCE, Batch
from hammerrank.formats.collector import Row, VoteCollector
from hammerrank.formats.extras.json_keys import ArchivedKeys, ChosenKeys
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.choice import sheets_called
from hammerrank.formats.tables.records import (
    Path,
    cell_at,
    columns_of,
    own_keys,
    record_lists,
    under_columns,
    with_names,
)
from hammerrank.formats.tables.rows import ListedRows, Rows, blocks_of
from hammerrank.formats.tables.sheets import Sheet, headed_sheet
from hammerrank.formats.text import TextFile
from hammerrank.names import MAX_REASON_LENGTH, plain_forms
from hammerrank.option_names import option

Entries = Iterator[tuple[int, Any]]

_START = re.compile(r'\s*(\[\s*(["\[\]{]|-?\d+\s*[,\]]\s*[-\d\["]|\d+\s*\]\s*$)|\{\s*["\'}])|\s*\[\s*\'')
_WRAPPERS = ("votes", "rankings", "ballots", "battles", "data")

_MOST_KEYS_NOTED = 10
_MOST_LISTS = 50

_decode = json.JSONDecoder().decode


@dataclass(frozen=True)
class _Records:
    """A list that may hold votes. A line of JSON Lines is parsed only when it is wanted."""

    unparsed: Callable[[], Entries]
    parse: Callable[[Any, int], Any] = lambda value, _: value

    def entries(self) -> Entries:
        return ((number, self.parse(one, number)) for number, one in self.unparsed())

    def as_objects(self) -> "_Records":
        def parse(one: Any, number: int) -> Any:
            value = self.parse(one, number)
            return value if type(value) is dict else {"ranking": value}

        return _Records(self.unparsed, parse)


def is_json(head: str) -> bool:
    return bool(_START.match(head))


def read_json(text: TextFile, collector: VoteCollector) -> list[Sheet] | Iterator[Batch]:
    """Returns batches of votes, or sheets if the objects have no ranking and so are a table's rows."""
    lists = _entries(text, collector)
    if len(lists) == 1:
        return _read_entries(next(iter(lists.values())), collector)
    sheets = [replace(_as_sheet(one.as_objects(), collector)[0], name=name) for name, one in lists.items()]
    if not collector.options.sheet:
        return sheets
    [chosen] = sheets_called(collector.options.sheet, sheets)
    return _read_entries(lists[chosen.name], collector)


def _read_entries(records: _Records, collector: VoteCollector) -> list[Sheet] | Iterator[Batch]:
    entries = records.entries()
    for number, first in entries:
        if isinstance(first, dict) and "hammerrank" in first:
            with collector.at(number):
                _read_archive_header(first, collector)
        elif isinstance(first, dict) and not isinstance(first.get("ranking"), list):
            return [_as_sheet(records, collector)[0]]
        break
    if collector.archive is not None:
        return collector.parse(entries, _VoteParser(collector).row_of, ArchivedKeys(collector).finish)
    options = collector.options
    if not (options.wants_tags or options.wants_times or options.columns or options.earlier):
        return collector.parse(records.entries(), _VoteParser(collector).row_of)
    objects, paths = _as_sheet(records.as_objects(), collector)
    chosen = ChosenKeys(objects, collector)
    return collector.parse(records.entries(), _VoteParser(collector, chosen, paths).row_of, chosen.finish)


def _entries(text: TextFile, collector: VoteCollector) -> dict[str, _Records]:
    """Returns each list that may hold votes, by its name."""
    opening = list(islice(filter(str.strip, text.lines()), 2))
    if len(opening) == 2 and _is_whole_value(opening[0]):
        collector.layout = "jsonl"
        return {"": _Records(partial(_filled_lines, text), _parse)}
    document = _parse("".join(text.blocks()), 1)
    collector.layout, collector.unit = "json", "Vote"
    if isinstance(document, dict) and "hammerrank" not in document:
        wrapped = next((document[key] for key in _WRAPPERS if isinstance(document.get(key), list)), None)
        if wrapped is not None:
            document = under_columns(wrapped, document) or with_names(wrapped, document)
        elif not isinstance(document.get("ranking"), list) and (lists := _lists_in(document)):
            return lists
    is_one_vote = not isinstance(document, list) or (document and not any(map(_is_nested, document)))
    # In ["A", ["B", "C"]] the name makes the inner list a tie.
    is_one_vote = is_one_vote or (len(opening) == 1 and document and isinstance(document[0], str))
    return {"": _Records(partial(enumerate, [document] if is_one_vote else document, 1))}


def _filled_lines(text: TextFile) -> Entries:
    return ((number, line) for number, line in enumerate(text.lines(), 1) if line.strip())


def _lists_in(document: dict[str, Any]) -> dict[str, _Records]:
    lists = dict(islice(record_lists(document), _MOST_LISTS + 1))
    if len(lists) > _MOST_LISTS:
        message = f"The JSON has over {_MOST_LISTS} lists of records. Put the votes in one list."
        raise InvalidInput("unknown_layout", message)
    return {name: _Records(partial(enumerate, records, 1)) for name, records in lists.items()}


def _is_nested(value: object) -> bool:
    return isinstance(value, list | dict)


def _is_whole_value(line: str) -> bool:
    try:
        _decode(line)
    except (ValueError, RecursionError):
        return False
    return True


def _parse(text: str, first_line: int) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        message = f"Line {first_line + error.lineno - 1}, column {error.colno}: not valid JSON. {error.msg}."
    except (ValueError, RecursionError):
        message = f"The JSON from line {first_line} has an endless number, or lists nested too deeply."
    raise InvalidInput("invalid_json", message)


def _is_reason(reason: object) -> bool:
    if not isinstance(reason, str) or len(reason) > MAX_REASON_LENGTH:
        return False
    return not any(unicodedata.category(character) in ("Cc", "Cs") for character in reason)


def _read_archive_header(header: dict[str, Any], collector: VoteCollector) -> None:
    if header["hammerrank"] not in range(1, ARCHIVE_VERSION + 1):
        message = f"This archive has version {quoted(header['hammerrank'])}. Upgrade Hammerrank to read it."
        raise InvalidInput("newer_archive", message)
    question, items = header.setdefault("question", {}), header.setdefault("items", [])
    are_items = isinstance(items, list) and all(isinstance(item, dict) for item in items)
    if not (
        isinstance(question, dict) and are_items and all(type(item.get("name")) is str for item in items)
    ):
        raise InvalidInput("invalid_file", 'An archive starts with its "question" and its named "items".')
    if not all(_is_reason(item.get("passed_over") or "") for item in items):
        message = f'Each "passed_over" is one line of up to {MAX_REASON_LENGTH} characters.'
        raise InvalidInput("invalid_file", message)
    if header["hammerrank"] == 1 and question.get("method") == "schulze":
        question["method"] = "schulze-margins"  # in version 1, that name meant margins
    collector.layout, collector.archive = "archive", header
    collector.is_export = True
    collector.defaults |= question
    collector.items.exact |= question.get("names") == "exact"
    for item in items:
        collector.items.declare(item["name"], as_stored=True)
    try:
        ids = {item["name"]: number for number, item in enumerate(items)}
        collector.merges = {
            ids[item["name"]]: ids[item["merged_into"]] for item in items if "merged_into" in item
        }
        final_targets(collector.merges)
    except (KeyError, TypeError, ValueError):
        raise InvalidInput(
            "invalid_file", 'Each "merged_into" must name another item, with no cycle.'
        ) from None


class _VoteParser:
    def __init__(
        self, collector: VoteCollector, chosen: ChosenKeys | None = None, paths: dict[str, Path] | None = None
    ) -> None:
        self._collector, self._chosen, self._paths = collector, chosen, paths or {}
        headings = [heading for heading, _ in chosen.cells] if chosen else []
        self._chosen_keys = {*headings, *(heading.partition(".")[0] for heading in headings)}
        self._unread: set[str] = set()
        self._ids = Lookup(self._item)
        self._weights = Lookup(collector.weight)

    def row_of(self, vote: Any) -> Row:
        for key, cells in self._chosen.cells if self._chosen else ():
            cells.append(_cell_in(vote, key, self._paths.get(key, (key,))) if type(vote) is dict else "")
        if type(vote) is list and self._collector.archive is None:
            return Row(*self._ranked(vote))
        if type(vote) is not dict or type(vote.get("ranking")) is not list:
            message = 'A vote is a list of names, or an object such as {"ranking": [...]}.'
            raise InvalidInput("invalid_vote", message)
        items, places = self._ranked(vote.pop("ranking"))
        weight, voter = vote.pop("weight", None), self._voter(vote.pop("voter", None))
        weight = 1 if weight is None else self._weights[str(weight)]
        if not weight:
            raise InvalidInput("invalid_weight", "A weight is a number above 0.")
        if self._collector.archive is not None:
            if vote.get("source") == SHARES_SOURCE:
                self._collector.has_counts = False
            return Row(items, places, weight, voter, vote)
        if vote and len(self._unread) < _MOST_KEYS_NOTED:
            self._note_unread(vote)
        return Row(items, places, weight, voter)

    def _voter(self, given: object) -> str | None:
        if given is None:
            return None
        if type(given) not in (str, int):
            raise InvalidInput("invalid_vote", "A voter is text or a whole number.")
        return str(given) if self._collector.archive else plain_forms(str(given))

    def _note_unread(self, vote: dict[str, Any]) -> None:
        """Keys under "tags", where the API takes them, count as the vote's own."""
        tags = vote.pop("tags") if isinstance(vote.get("tags"), dict) else {}
        for key in (*vote, *tags):
            if key in self._unread or key in self._chosen_keys:
                continue
            self._unread.add(key)
            if key in vote:
                self._collector.note(f"The key {quoted(key)} was not read.")
            else:
                advice = f"To keep it, name it in {option('tags')}."
                self._collector.note(f"The tag {quoted(key)} was not kept. {advice}")

    def _ranked(self, ranking: list[Any]) -> tuple[list[int], list[int] | None]:
        try:
            return list(map(self._ids.__getitem__, ranking)), None
        except TypeError:  # a tie, or something that is no name
            places = [place if type(place) is list else [place] for place in ranking]
            items = [self._ids[_spelling(name)] for place in places for name in place]
            return items, [number for number, place in enumerate(places) for _ in place]

    def _item(self, name: object) -> int:
        if not isinstance(name, str):
            raise TypeError  # never cached, since 1, 1.0 and true are equal keys
        return self._collector.items.find(name)


def _spelling(name: object) -> str:
    if type(name) not in (str, int):
        raise InvalidInput("invalid_vote", "An item is text or a whole number, and a tie is a list of items.")
    return str(name)


def _as_sheet(records: _Records, collector: VoteCollector) -> tuple[Sheet, dict[str, Path]]:
    """Returns the objects as rows, and where each heading's values are in them."""

    def objects() -> Iterator[dict[str, Any]]:
        for number, entry in records.entries():
            if type(entry) is not dict:
                error = InvalidInput("invalid_vote", "Each vote is an object, as the first one is.")
                raise collector.located(error, number)
            yield entry

    paths = columns_of(objects())  # all of them, since an item may first appear in the last

    def blocks(columns: Collection[int] | None) -> Iterator[Rows]:
        wanted = [(at, *one) for at, one in enumerate(paths.items()) if columns is None or at in columns]

        def row_at(block: list[tuple[int, Any]], position: int) -> list[str]:
            number, unparsed = block[position]
            row, entry = [""] * len(paths), records.parse(unparsed, number)
            for column, heading, path in wanted:
                value = entry.get(heading)
                row[column] = value if type(value) is str else _cell_in(entry, heading, path)
            return row

        for block in blocks_of(records.unparsed()):
            yield ListedRows.on_demand([number for number, _ in block], len(paths), partial(row_at, block))

    return headed_sheet(list(paths), blocks, own_keys(paths)), paths


def _cell_in(entry: dict[str, Any], heading: str, path: Path) -> str:
    """A tag may be an object's own key in one vote, and under "tags" in the next."""
    return cell_at(entry, path) or cell_at(entry, (heading,)) or cell_at(entry, ("tags", heading))
