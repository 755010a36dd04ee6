"""ABIF, the Aggregated Ballot Information Format: `=G:[Go]` declares, `27: G>[C++]=Rust` votes."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from hammerrank.errors import InvalidInput
from hammerrank.formats.ballots.syntax import Candidates, bad_line
from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import Row, VoteCollector
from hammerrank.formats.exported_settings import STATEMENTS
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import quoted
from hammerrank.formats.text import TextFile

_STRING = r'"(?:[^"\\]|\\.)*+"'
_DECLARATION = re.compile(
    rf'=\s*+(\[[^\]]*\]|{_STRING}|[^:\s]+)\s*:\s*+({_STRING}|\[.*?\]|".*?"|[^#\["]++)\s*+(?:#.*)?'
)

_VOTE = re.compile(r"([\d.]+)\s*[:*](.*)")
_CLOCK_TIME = re.compile(r"\d\d?:\d\d\b(?!\s*[>=/](?!\s*\d\d?:))")
_METADATA = re.compile(rf'"?(title|{"|".join(STATEMENTS)})"?\s*:\s*({_STRING})')
_CHOICE = re.compile(
    rf'\s*+(\[[^\]]*\]|{_STRING}|[^\[\]"#>=,/]++)\s*+(?:/\s*(-?\d+(?:\.\d+)?)\s*)?(?:([>=,])|(?:#.*)?$)'
)
_NOT_SIMPLE = re.compile(r'[\[\]"#=,/]')


def recognises(head: str) -> bool:
    lines = [line.strip() for line in head.split("\n", 2_000)[:2_000]]
    lines = [line for line in lines if line and line[0] not in "#{"]
    declares = any(re.search(r':\s*[\["]', line) and _DECLARATION.fullmatch(line) for line in lines[:20])
    votes = [line for line in lines if _VOTE.match(line) and not _CLOCK_TIME.match(line)]
    is_empty_export = not lines and bool(re.match(r"\{\s*version\s*:", head))
    return declares or is_empty_export or 2 * len(votes) >= len(lines) > 0


def read(text: TextFile, collector: VoteCollector) -> Iterator[Batch]:
    tokens = _read_declarations(text, collector)
    if not collector.is_export:
        collector.set_election()
    declared_names = set(collector.items.names)

    def item_of(choice: str) -> int:
        name = _unquoted(choice)
        # In brackets, a name goes before another item's token.
        if name in tokens and (not choice.lstrip().startswith("[") or name not in declared_names):
            return tokens[name]
        return collector.items.find(name)

    ids, weights = Lookup(item_of), Lookup(collector.weight)

    def row_of(line: str) -> Row | None:
        line = line.strip()
        if not line or line[0] in "#{=":
            return None
        if not (vote := _VOTE.match(line)):
            raise bad_line(line, "An ABIF vote", "27: A>B=C")
        weight, order = weights[vote[1]], vote[2].strip()
        if not order or order[0] == "#":
            return Row([])
        if not _NOT_SIMPLE.search(order):
            return Row([ids[choice] for choice in order.split(">")], None, weight)
        choices, places = _ordered_choices(order)
        return Row([ids[choice] for choice in choices], places, weight)

    return collector.parse(enumerate(text.lines(), 1), row_of)


def _read_declarations(text: TextFile, collector: VoteCollector) -> Candidates:
    """Reads the declared names in a pass of their own, since one may follow the votes that use it."""
    tokens = Candidates(collector)
    for number, line in enumerate(map(str.strip, text.lines()), 1):
        if line.startswith(("=", "{")):
            with collector.at(number):
                if line[0] == "{":
                    _read_metadata(line, collector)
                elif found := _DECLARATION.fullmatch(line):
                    tokens.declare(_unquoted(found[1]), _unquoted(found[2]))
                else:
                    raise bad_line(line, "A declaration", "=G:[Go]")
    return tokens


def _unquoted(text: str) -> str:
    text = text.strip()
    if text.startswith('"'):
        with suppress(ValueError):  # few programs escape anything
            return str(json.loads(text))
    return text[1:-1] if text.startswith(("[", '"')) else text


def _read_metadata(line: str, collector: VoteCollector) -> None:
    for key, value in _METADATA.findall(line):
        if key == "title":
            with suppress(ValueError):  # a title is not worth refusing the votes for
                collector.set_title(json.loads(value))
        elif key == "unranked" or collector.is_export:  # another program's "method" is not one of ours
            collector.set_exported({key: value[1:-1]})


def _ordered_choices(order: str) -> tuple[list[str], list[int]]:
    """Returns the choices best first, and the place of each."""
    parts: list[tuple[str, ...]] = []
    position = 0
    while not parts or parts[-1][2]:
        if not (part := _CHOICE.match(order, position)):
            raise InvalidInput("invalid_row", f"The vote cannot be read from {quoted(order[position:])} on.")
        parts.append(part.groups(""))
        position = part.end()
    choices, scores, marks = zip(*parts, strict=True)
    given = [float(score) for score in scores if score]
    best_first = sorted(given, reverse=True)
    if "," not in marks:
        if given != best_first:
            raise InvalidInput("invalid_row", "The scores go against the order that > and = give.")
        return list(choices), list(accumulate((mark == ">" for mark in marks[:-1]), initial=0))
    if not all(scores):
        message = "Commas give no order. Use > and =, or score each item: 'A/5, B/3'."
        raise InvalidInput("invalid_row", message)
    by_score = sorted(zip(given, choices, strict=True), key=lambda scored: -scored[0])
    return [choice for _, choice in by_score], [best_first.index(score) for score in best_first]
