"""Votes as files. Reading an export again gives the same ranking."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise, repeat
from typing import Any

import numpy as np

from hammerrank.engine.rules import require_choice
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import amounts
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import ARCHIVE_VERSION, Batch
from hammerrank.formats.exported_settings import weight_heading
from hammerrank.formats.lists.reader import EXPORT_MARK
from hammerrank.formats.spreadsheet import BYTE_ORDER_MARK, FORMULA_SIGNS, as_spreadsheet_text
from hammerrank.tags import decode

EXPORT_TYPES = {
    "jsonl": ("application/x-ndjson", ".jsonl"),
    "csv": ("text/csv; charset=utf-8", ".csv"),
    "tsv": ("text/tab-separated-values; charset=utf-8", ".tsv"),
    "preflib": ("text/plain; charset=utf-8", ".toi"),
    "abif": ("text/plain; charset=utf-8", ".abif"),
}
"""Each format's media type and file suffix."""

CSV_TAG_PREFIX = "tag: "
CSV_ONE_VOTER_HEADING = "one voter"
"""Marks the rows whose weight is one person's, and no count of people."""

_LINES_PER_PIECE = 1_000

_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass(frozen=True, kw_only=True)
class Export:
    names: Sequence[str]
    """By item id. Formats other than jsonl have no hidden items: leave them out here and in the votes."""
    batches: Callable[[], Iterable[Batch]]
    """May be called twice, and must give the same votes each time."""
    title: str = ""
    settings: Mapping[str, Any] = field(default_factory=lambda: {"unranked": "ignore"})
    """Some of `STATEMENTS`, with `unranked` first: by that, a reader knows one of our exports."""
    archive: dict[str, Any] | None = None
    """For jsonl, the first line's "question" and "items". By default they follow from the fields above."""
    tag_names: Sequence[str] = ()
    has_times: bool = False
    """For csv, the columns before the weights."""
    has_sampling_weights: bool = False
    """Whether some whole weights are one person's. The batches then have voters."""

    def counted_batches(self) -> Iterator[Batch]:
        for batch in map(Batch.counted, self.batches()):
            batch, lengths = replace(batch, votes=batch.votes.reduced()), batch.votes.lengths
            yield batch if lengths.all() else batch.take(np.flatnonzero(lengths))

    def counted(self) -> Iterator[Votes]:
        return (batch.votes for batch in self.counted_batches())


def write_votes(format: str, export: Export) -> Iterator[bytes]:
    """Returns the file in pieces. If the format cannot hold a vote or a name, it raises before any."""
    require_choice("format", format, EXPORT_TYPES)
    writers = {"jsonl": _jsonl, "csv": _csv, "tsv": _tsv, "preflib": _preflib, "abif": _abif}
    if format in ("tsv", "preflib", "abif"):
        _require_fit(format, export)
    return _in_pieces(writers[format](export))


def _in_pieces(lines: Iterator[str]) -> Iterator[bytes]:
    while some := "".join(islice(lines, _LINES_PER_PIECE)):
        yield some.encode()


class _Speller:
    """Votes as text: `between` parts their places, `tie` the items in one, and `around` encloses those."""

    def __init__(self, names: Sequence[str], between: str, tie: str = "", around: str = "") -> None:
        # For an item that is alone in its place, the first of a tie, within one, and the last.
        forms = [("", "", between), (around[:1], "", tie), ("", "", tie), ("", around[1:], between)]
        self._words = np.array(
            [
                [[f"{left}{name}{right}{end}" for name in names] for end in (sign, "")]
                for left, right, sign in forms
            ],
            object,
        )

    def __call__(self, votes: Votes) -> list[str]:
        opens, ends = votes.opens_place, votes.lengths.cumsum()
        is_last = np.zeros(len(opens), np.int8)
        is_last[ends[votes.lengths > 0] - 1] = 1
        closes = np.roll(opens, -1)
        form = 0 if opens.all() else np.where(opens, 1 - closes, 2 + closes)
        words = self._words[form, is_last, votes.items].tolist()
        return ["".join(words[start:end]) for start, end in pairwise([0, *ends.tolist()])]


def _jsonl(export: Export) -> Iterator[str]:
    header = export.archive or {
        "question": dict(export.settings) | ({"title": export.title} if export.title else {}),
        "items": [{"name": name, "status": "shown"} for name in export.names],
    }
    yield json.dumps({"hammerrank": ARCHIVE_VERSION} | header, ensure_ascii=False) + "\n"
    spell = _Speller(list(map(_json, export.names)), ",", ",", "[]")
    for batch in export.batches():
        votes = batch.votes
        pieces: list[Iterable[str]] = [repeat('{"ranking":['), spell(votes), repeat("]")]
        pieces.append(_json_members("weight", amounts(votes.weights, votes.unit)))
        pieces.append(_json_members("voter", batch.voters or [None], ',"voter":null'))
        pieces += [_json_members(name, values) for name, values in batch.columns.items()]
        if batch.tags:
            members = {text: f',"tags":{_json(decode(text))}' if text else "" for text in set(batch.tags)}
            pieces.append(map(members.__getitem__, batch.tags))
        yield from map("".join, zip(*pieces, repeat("}\n"), strict=False))


def _json_members(name: str, values: Sequence[Any], for_none: str = "") -> Iterable[str]:
    """Returns `,"name":value` for each of these numbers or texts. Each distinct one is encoded once."""
    from pydantic_core import to_json  # several times faster than `json`; `rank` should not load it

    distinct, key = list(dict.fromkeys(values)), f',"{name}":'
    # With an indent, a list has a line for each value.
    lines = to_json(distinct, indent=0).decode()[2:-2].replace(",\n", f"\n{key}")
    members = (key + lines).replace(f"{key}null", for_none).split("\n")
    if len(distinct) == 1:
        return repeat(members[0])
    if len(distinct) == len(values):
        return members
    return map(dict(zip(distinct, members, strict=True)).__getitem__, values)


def _csv(export: Export) -> Iterator[str]:
    """Writes a column per item: the one table layout that holds ties, any name and unranked items."""
    headings = ["time (UTC)"] if export.has_times else []
    headings += [CSV_TAG_PREFIX + name for name in export.tag_names]
    if export.has_sampling_weights:
        headings.append(CSV_ONE_VOTER_HEADING)
    headings += [weight_heading(export.settings), *export.names]
    yield BYTE_ORDER_MARK + ",".join(map(_csv_cell, headings)) + "\r\n"
    for batch in export.counted_batches():
        votes, starts = batch.votes, _time_and_tag_cells(batch, export)
        if export.has_sampling_weights:
            marks = ["yes," if voter else "," for voter in batch.voters or [None] * len(votes)]
            starts = list(map(str.__add__, starts, marks))
        cells = _rank_cells(votes, len(export.names))
        for start, weight, ranks in zip(starts, amounts(votes.weights, votes.unit), cells, strict=True):
            yield f"{start}{weight}{ranks}\r\n"


def _rank_cells(votes: Votes, size: int) -> Iterator[str]:
    """Yields, for each vote, a comma and a cell for each item. The work follows the items it names."""
    places = votes.opens_place.cumsum()
    ranks = places - places[votes.starts][votes.owners] + 1
    order = (votes.owners * size + votes.items).argsort(kind="stable")
    items, ranks = votes.items[order], ranks[order]
    gaps = np.diff(items, prepend=-1)
    gaps[votes.starts] = items[votes.starts] + 1
    numbers = np.array(list(map(str, range(ranks.max(initial=0) + 1))), object)[ranks].tolist()
    ends, commas = votes.lengths.cumsum(), gaps.tolist()
    rests = size - 1 - items[ends - 1]
    for start, end, rest in zip(votes.starts.tolist(), ends.tolist(), rests.tolist(), strict=True):
        yield "".join(["," * commas[at] + numbers[at] for at in range(start, end)]) + "," * rest


def _time_and_tag_cells(batch: Batch, export: Export) -> list[str]:
    """Returns each vote's time and tags as cells, with a comma after each."""
    starts = [""] * len(batch.votes)
    if export.tag_names and batch.tags:
        values = {text: map(decode(text).get, export.tag_names) for text in set(batch.tags)}
        cells = {
            text: "".join(f"{_csv_cell(one)}," if one else "," for one in values[text]) for text in values
        }
        starts = list(map(cells.__getitem__, batch.tags))
    if export.has_times and batch.times is not None:
        # Spreadsheets take this for a date, but not the form with a T or a zone.
        times = np.datetime_as_string(batch.times.astype("datetime64[ms]")).tolist()
        spelled = ",\n".join([*times, ""]).replace("NaT", "").replace(".000,", ",").replace("T", " ")
        starts = list(map(str.__add__, spelled.split("\n"), starts))
    return starts


def _csv_cell(text: str) -> str:
    return '"' + as_spreadsheet_text(text).replace('"', '""') + '"'


def _require_fit(format: str, export: Export) -> None:
    for votes in export.counted():
        if votes.unit > 1 or (format == "tsv" and not votes.opens_place.all()):
            extra = "weights with decimals" if votes.unit > 1 else "ties"
            message = f"Some votes have {extra}, which {format} cannot hold. Use csv or jsonl."
            raise InvalidInput("cannot_export", message)
    if export.has_sampling_weights:
        message = f"Some votes have sampling weights, which {format} would count as people. Use csv or jsonl."
        raise InvalidInput("cannot_export", message)


def _tsv(export: Export) -> Iterator[str]:
    """Writes what `rank` reads: a line for each unit of weight."""
    # Escaped, since a spreadsheet that also splits at these would find the start of a formula after one.
    names = json.dumps([*export.names], ensure_ascii=False)
    for mark in FORMULA_SIGNS:
        names = names.replace(mark, f"\\u{ord(mark):04x}")
    settings = "".join(f'"{name}": {_json(value)}, ' for name, value in export.settings.items())
    yield f'{EXPORT_MARK}{settings}"items": {names}}}\n'
    spell = _Speller(list(map(as_spreadsheet_text, export.names)), "\t")
    for votes in export.counted():
        for line, weight in zip(spell(votes), votes.weights.tolist(), strict=True):
            yield from repeat(line + "\n", weight)


def _preflib(export: Export) -> Iterator[str]:
    """Writes each order once, under a header that counts them, so the distinct orders are held in memory."""
    numbers = [str(number) for number in range(1, len(export.names) + 1)]
    orders: Counter[str] = Counter()
    spell = _Speller(numbers, ",", ",", "{}")
    for votes in export.counted():
        # Tied items go by number, or one order could be spelled in two ways.
        in_order = replace(votes, items=votes.items[np.lexsort((votes.items, votes.opens_place.cumsum()))])
        for order, weight in zip(spell(in_order), votes.weights.tolist(), strict=True):
            orders[order] += weight
    header = {
        "TITLE": " ".join(export.title.split()),
        "DATA TYPE": "toi",
        "MODIFICATION TYPE": "original",
        **{name.upper(): value for name, value in export.settings.items()},
        "NUMBER ALTERNATIVES": len(numbers),
        "NUMBER VOTERS": orders.total(),
        "NUMBER UNIQUE ORDERS": len(orders),
        **{f"ALTERNATIVE NAME {number}": name for number, name in enumerate(export.names, 1)},
    }
    yield from (f"# {label}: {value}\n" for label, value in header.items())
    yield from (f"{total}: {order}\n" for order, total in orders.most_common())


def _abif(export: Export) -> Iterator[str]:
    yield '{version: "0.1"}\n'
    if export.title:
        yield f"{{title: {_json(export.title)}}}\n"
    yield from (f'{{{name}: "{value}"}}\n' for name, value in export.settings.items())
    tokens = [f"I{number}" for number in range(1, len(export.names) + 1)]
    for token, name in zip(tokens, export.names, strict=True):
        # Brackets cannot hold a closing one, but a quoted string can hold anything.
        yield f"={token}:{_json(name)}\n" if "]" in name else f"={token}:[{name}]\n"
    spell = _Speller(tokens, ">", "=")
    for votes in export.counted():
        for order, weight in zip(spell(votes), votes.weights.tolist(), strict=True):
            yield f"{weight}:{order}\n"
