"""PrefLib's ordinal files (soc, soi, toc, toi), in the present form and the one before 2022."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from hammerrank.errors import InvalidInput
from hammerrank.formats.ballots.syntax import Candidates, bad_line, row_of_places, whole_number
from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import Row, VoteCollector
from hammerrank.formats.exported_settings import STATEMENTS
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import quoted
from hammerrank.formats.text import TextFile

Lines = Iterator[tuple[int, str]]

_HEADER = re.compile(r"^ *# *(ALTERNATIVE NAME \d|NUMBER ALTERNATIVES\s*:)", re.IGNORECASE | re.MULTILINE)
_OLD_START = re.compile(r"\s*(\d+)[ ,]*\n\s*[01] *,(.*)\n(?:\s*[12] *,|\s*\d+ *, *\d+ *, *\d+)")
_OLD_TOTALS = re.compile(r"\d+ *, *(\d+) *, *\d+[ ,]*")
_PLACE = re.compile(r"\{([^{}]*+)\}|([^,\s][^,]*)")
_ORDINAL_TYPES = ("soc", "soi", "toc", "toi")


def recognises(head: str) -> bool:
    if head.lstrip().startswith("#") and _HEADER.search(head):
        return True
    old = _OLD_START.match(head)
    if not old:
        return False
    if not re.fullmatch(r"[\d, ]*", old[2]):
        return True
    # The names are numbers, as in lists of numbers: only the whole header tells them apart.
    lines, count = [line for line in head.split("\n") if line.strip()], int(old[1][:9])
    in_order = all(re.fullmatch(rf"{n} *,[^,]*", line) for n, line in enumerate(lines[1 : count + 1], 1))
    return in_order and len(lines) > count + 1 > 2 and bool(_OLD_TOTALS.fullmatch(lines[count + 1]))


def read(text: TextFile, collector: VoteCollector) -> Iterator[Batch]:
    lines = ((number, line.strip()) for number, line in enumerate(text.lines(), 1) if line.strip())
    ids = Candidates(collector)
    is_old = not text.head.lstrip().startswith("#")
    votes, stated = (_read_old_header if is_old else _read_header)(lines, ids, collector)
    weights = Lookup(collector.weight)

    def row_of(line: str) -> Row | None:
        if line.startswith("#"):
            return None
        weight, colon, order = line.partition("," if is_old else ":")
        if not colon and not is_old:
            raise bad_line(line, "A vote", "13: 1,{4,3},2")
        if "{" not in order:
            return Row([ids[token] for token in order.split(",") if token], None, weights[weight])
        places = [(tie or single).split(",") for tie, single in _PLACE.findall(order)]
        return row_of_places([[ids[token] for token in place] for place in places], weights[weight])

    yield from collector.parse(votes, row_of)
    if stated.isdecimal() and stated != str(collector.total_weight):
        collector.note(
            f"The header states {quoted(stated)} voters, but the votes add up to {collector.total_weight:,}. "
            "The file may be cut short."
        )


def _declare(number: str, name: str, ids: Candidates) -> None:
    whole_number(number, "An alternative's number")
    ids.declare(number, name.strip())


def _read_header(lines: Lines, ids: Candidates, collector: VoteCollector) -> tuple[Lines, str]:
    """Returns the lines of votes, and the number of voters that the header states."""
    count, stated = 0, ""
    for number, line in lines:
        if not line.startswith("#"):
            lines = chain([(number, line)], lines)
            break
        label, _, value = line[1:].partition(":")
        label, value = " ".join(label.upper().split()), value.strip()
        with collector.at(number):
            if label.startswith("ALTERNATIVE NAME "):
                _declare(label.rpartition(" ")[2], value, ids)
            elif label == "NUMBER ALTERNATIVES":
                count = whole_number(value, "The number of alternatives")
                collector.items.require_room(count)
            elif label == "NUMBER VOTERS":
                stated = value
            elif label == "TITLE":
                collector.set_title(value)
            elif label == "UNRANKED" or (collector.is_export and label.lower() in STATEMENTS):
                collector.set_exported({label.lower(): value})
            elif label == "DATA TYPE" and value and value.lower() not in _ORDINAL_TYPES:
                message = f"PrefLib's {quoted(value)} files hold no rankings; soc, soi, toc and toi do."
                raise InvalidInput("unknown_layout", message)
    if not ids:
        for item in range(1, count + 1):
            ids.declare(str(item), "")
    return lines, stated


def _read_old_header(lines: Lines, ids: Candidates, collector: VoteCollector) -> tuple[Lines, str]:
    number, line = next(lines)
    with collector.at(number):
        count = whole_number(line.rstrip(", "), "The number of alternatives")
        collector.items.require_room(count)
    for number, line in islice(lines, count):
        item, _, name = line.partition(",")
        with collector.at(number):
            _declare(item.strip(), name.rstrip(", "), ids)
    number, line = next(lines, (number + 1, ""))
    if not (totals := _OLD_TOTALS.fullmatch(line)):
        message = f"After the {count:,} names come three totals, as in '475,475,31', not {quoted(line)}."
        raise collector.located(InvalidInput("invalid_file", message), number)
    return lines, totals[1]
