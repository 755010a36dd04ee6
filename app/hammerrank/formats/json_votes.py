"""JSON and JSON Lines: rankings, votes as the API takes them, battles, and our own archive."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NoReturn

from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import ARCHIVE_VERSION, Batch
from hammerrank.formats.battles import BattleColumns, Columns, find_battle_columns, read_battles
from hammerrank.formats.intake import ROWS_PER_BATCH, Intake, Row
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import quoted
from hammerrank.formats.text import TextFile

Entries = Iterator[tuple[int, Any]]

_START = re.compile(r'\s*(\[\s*(["\[\]{]|-?\d+\s*[,\]]\s*[-\d\["]|\d+\s*\]\s*$)|\{\s*["\'}])|\s*\[\s*\'')
_WRAPPERS = ("votes", "rankings", "ballots", "battles", "data")


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode


def is_json(head: str) -> bool:
    return bool(_START.match(head))


def read_json(text: TextFile, intake: Intake) -> Iterator[Batch]:
    entries = _entries(text, intake)
    for number, first in entries:
        if isinstance(first, dict) and "hammerrank" in first:
            with intake.at(number):
                _read_archive_header(first, intake)
            break
        entries = chain([(number, first)], entries)
        if isinstance(first, dict) and "ranking" not in first and (found := find_battle_columns(list(first))):
            return read_battles(found, _battle_cells(entries, list(first), found, intake), intake)
        break
    return intake.parse(entries, _VoteParser(intake).row_of)


def _entries(text: TextFile, intake: Intake) -> Entries:
    """Each vote with its line, or with its position if the file is one document."""
    opening = list(islice(filter(str.strip, text.lines()), 2))
    if len(opening) == 2 and _is_whole_value(opening[0]):
        intake.layout = "jsonl"
        for number, line in enumerate(text.lines(), 1):
            if line.strip():
                yield number, _parse(line, number)
        return
    document = _parse("".join(text.blocks()), 1)
    intake.layout, intake.unit = "json", "Vote"
    if isinstance(document, dict) and "hammerrank" not in document:
        document = next((document[key] for key in _WRAPPERS if isinstance(document.get(key), list)), document)
    is_one_vote = not isinstance(document, list) or (document and not any(map(_is_nested, document)))
    # In ["A", ["B", "C"]] the name makes the inner list a tie.
    is_one_vote = is_one_vote or (len(opening) == 1 and document and isinstance(document[0], str))
    yield from enumerate([document] if is_one_vote else document, 1)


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
        message = f"The JSON from line {first_line} has NaN, an endless number, or lists nested too deeply."
    raise InvalidInput("invalid_json", message)


def _read_archive_header(header: dict[str, Any], intake: Intake) -> None:
    if header["hammerrank"] not in range(1, ARCHIVE_VERSION + 1):
        message = f"This archive has version {quoted(header['hammerrank'])}. Upgrade Hammerrank to read it."
        raise InvalidInput("newer_archive", message)
    question, items = header.setdefault("question", {}), header.setdefault("items", [])
    are_items = isinstance(items, list) and all(isinstance(item, dict) for item in items)
    if not (
        isinstance(question, dict) and are_items and all(type(item.get("name")) is str for item in items)
    ):
        raise InvalidInput("invalid_file", 'An archive starts with its "question" and its named "items".')
    if header["hammerrank"] == 1 and question.get("method") == "schulze":
        question["method"] = "schulze-margins"  # in version 1, that name meant margins
    intake.layout, intake.archive = "archive", header
    intake.defaults |= question
    intake.items.exact |= question.get("names") == "exact"
    for item in items:
        intake.items.declare(item["name"], as_stored=True)


class _VoteParser:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._ids = Lookup(self._item)
        self._weights = Lookup(intake.weight)

    def row_of(self, vote: Any) -> Row:
        if type(vote) is list and self._intake.archive is None:
            return Row(*self._ranked(vote))
        if type(vote) is not dict or type(vote.get("ranking")) is not list:
            message = 'A vote is a list of names, {"ranking": [...]}, or has model_a, model_b and winner.'
            raise InvalidInput("invalid_vote", message)
        items, places = self._ranked(vote.pop("ranking"))
        weight, voter = vote.pop("weight", None), vote.pop("voter", None)
        if voter is not None and type(voter) not in (str, int):
            raise InvalidInput("invalid_vote", "A voter is text or a whole number.")
        weight = 1 if weight is None else self._weights[str(weight)]
        if not weight:
            raise InvalidInput("invalid_weight", "A weight is a whole number from 1 up.")
        voter = None if voter is None else str(voter)
        if self._intake.archive is not None:
            return Row(items, places, weight, voter, vote)
        if vote and len(self._intake.notes) < 5:
            for key in vote:
                self._intake.note(f"The key {quoted(key)} was not read.")
        return Row(items, places, weight, voter)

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
        return self._intake.items.find(name)


def _spelling(name: object) -> str:
    if type(name) not in (str, int):
        raise InvalidInput("invalid_vote", "An item is text or a whole number, and a tie is a list of items.")
    return str(name)


def _battle_cells(
    entries: Entries, keys: list[str], columns: BattleColumns, intake: Intake
) -> Iterator[Columns]:
    def cells_of(battle: Any) -> list[str]:
        if not isinstance(battle, dict):
            raise InvalidInput("invalid_vote", "Each battle is an object, as the first one is.")
        values = [battle.get(key) for key in wanted]
        if any(map(_is_nested, values[:2])):
            raise InvalidInput("invalid_vote", "Each side of a battle is one name.")
        return ["" if value is None else str(value) for value in values]

    def picked() -> Iterator[tuple[int, list[str]]]:  # battle logs can carry whole conversations
        for number, battle in entries:
            try:
                yield number, cells_of(battle)
            except InvalidInput as error:
                raise intake.located(error, number) from None

    wanted, rows = [keys[column] for column in columns.used()], picked()
    while chunk := list(islice(rows, ROWS_PER_BATCH)):
        lines, cells = zip(*chunk, strict=True)
        yield lines, dict(zip(columns.used(), zip(*cells, strict=True), strict=True))
