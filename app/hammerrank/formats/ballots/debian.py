"""Debian's tally sheets: `Option 1---->: name` for each option, then `V: 21-3 voter` for each ballot.

A ballot has a character for each option: its rank, as a digit or a letter from A for 10, or - for none.
"""

import re
from collections.abc import Iterator

from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import Row, VoteCollector
from hammerrank.formats.phrases import quoted
from hammerrank.formats.text import TextFile

_OPTION = re.compile(r"^[ \t|/]*+Option +([0-9]{1,2}|[A-Z]) *-+> *:(.*)", re.MULTILINE)
_BALLOT = re.compile(r"(V: *)?([-0-9A-Z]+)(?:\s|$)")


def recognises(head: str) -> bool:
    return "Option " in head and bool(_OPTION.search(head))


def read(text: TextFile, collector: VoteCollector) -> Iterator[Batch]:
    collector.set_election()
    collector.defaults["method"] = "schulze"
    collector.note("Debian's rules on quorum, supermajorities and the default option were not applied.")
    options: list[int] = []

    def row_of(line: str) -> Row | None:
        if option := _OPTION.match(line):
            if int(option[1], 10 if option[1].isdigit() else 36) != len(options) + 1:
                message = f"Option {option[1]} is out of order. A file can hold one tally sheet."
                raise InvalidInput("invalid_row", message)
            options.append(collector.items.declare(option[2]))
            return None
        ballot = _BALLOT.match(line := line.strip())
        marks = ballot[2] if ballot else ""
        # Early sheets have no `V:`, and a word can be as long as a ballot.
        is_ballot = ballot and (ballot[1] or not marks.isalpha())
        if is_ballot and len(marks) == len(options) and "0" not in marks:
            ranked = sorted((mark, item) for mark, item in zip(marks, options, strict=True) if mark != "-")
            return Row([item for _, item in ranked], [int(mark, 36) for mark, _ in ranked])
        if line.startswith("V:") or (options and re.search("[0-9]", marks)):
            rule = f"A ballot has a rank or - for each of the {len(options)} options"
            raise InvalidInput("invalid_row", f"{rule}, unlike {quoted(line)}.")
        return None

    return collector.parse(enumerate(text.lines(), 1), row_of)
