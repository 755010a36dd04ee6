"""BLT ballot files: `items seats`, withdrawn ids, `weight ids… 0` for each ballot, `0`, names, title."""

import re
from collections.abc import Iterator

from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.intake import Intake, Row
from hammerrank.formats.items import NO_ITEM
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import quoted, some_of
from hammerrank.formats.text import TextFile

_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_START = re.compile(r"\s*\d+( +|\s+)\d+(?:\s+[-(\d]|\s*#)")
_END_OF_BALLOTS = re.compile(r'\s0\s+0\s+"')
_NAME_AND_PARTY = r'"([^"]+)"\s+"([^"]*)"'
_BALLOT_LINE = re.compile(r"\d[ \t]+0[ \t]*$", re.MULTILINE)


def is_blt(head: str) -> bool:
    head = _COMMENT_LINE.sub("", head)
    start = _START.match(head)
    if not start:
        return False
    return bool(_END_OF_BALLOTS.search(head) or (start[1].startswith(" ") and _BALLOT_LINE.search(head)))


def read_blt(text: TextFile, intake: Intake) -> Iterator[Batch]:
    intake.layout = "blt"
    intake.set_unranked("last")
    # The names come last, so a first pass finds them.
    first_pass = _Sections(text, intake)
    for _ in first_pass.ballots():
        pass
    numbers = _declare(first_pass, intake)

    def place_of(token: str) -> list[int]:
        if unknown := [number for number in token.split("=") if number.lstrip("0") not in numbers]:
            raise InvalidInput("unknown_item", f"There is no candidate {quoted(unknown[0])}.")
        return [numbers[number.lstrip("0")] for number in token.split("=")]

    places, weights = Lookup(place_of), Lookup(intake.weight)
    places["-"] = []  # a skipped place

    def row_of(ballot: list[str]) -> Row:
        ranked = [places[token] for token in ballot[1:]]
        items = [item for place in ranked for item in place]
        return Row(items, [number for number, place in enumerate(ranked) for _ in place], weights[ballot[0]])

    return intake.parse(_Sections(text, intake).ballots(), row_of)


class _Sections:
    """Walks the file token by token, since its line breaks carry no meaning."""

    def __init__(self, text: TextFile, intake: Intake) -> None:
        self.count = 0
        self.withdrawn: set[str] = set()
        self.tail = ""
        """What follows the ballots, once they are read."""
        self._lines = enumerate(text.lines(), 1)
        self._intake = intake

    def ballots(self) -> Iterator[tuple[int, list[str]]]:
        """Each ballot's line, and its weight followed by its places."""
        header: list[str] = []
        ballot: list[str] = []
        for number, line in self._lines:
            bare = line.partition("#")[0].partition('"')[0]
            tokens = (re.sub(r" ?= ?", "=", " ".join(bare.split())) if "=" in bare else bare).split()
            for index, token in enumerate(tokens):
                if ballot:
                    if token == "0":
                        yield number, ballot
                        ballot = []
                    else:
                        ballot.append(token)
                elif len(header) < 2:
                    header.append(token)
                    self._read_header(header, number)
                elif token == "0" and not _more(tokens, index):
                    rest = line[line.index('"') :] if '"' in line.partition("#")[0] else ""
                    self.tail = "\n".join([rest, *(line for _, line in self._lines)])
                    return
                elif token.startswith("-"):
                    self.withdrawn.add(token[1:])
                elif not token.startswith("("):  # a ballot's id
                    ballot = [token]
        raise InvalidInput("invalid_file", "This BLT file is cut short: no lone 0 ends its ballots.")

    def _read_header(self, header: list[str], line: int) -> None:
        with self._intake.at(line):
            if not header[-1].isdecimal():
                raise InvalidInput("invalid_file", "A BLT file starts with its numbers of items and seats.")
            self.count = int(header[0][:18])
            self._intake.items.require_room(self.count)


def _more(tokens: list[str], index: int) -> bool:
    """Whether numbers follow a 0 on its line, which makes it a weight."""
    return index + 1 < len(tokens) and tokens[index + 1][0].isdigit()


def _declare(sections: _Sections, intake: Intake) -> dict[str, int]:
    """Each candidate's number with its item id."""
    tail, count = _COMMENT_LINE.sub("", sections.tail).strip(" \t\n\x1a"), sections.count
    lines = [line.strip() for line in tail.split("\n") if line.strip()]
    if not tail.startswith('"'):
        names = [line for line in lines if not _BALLOT_LINE.search(line)]
    elif len(lines) >= count and all(re.fullmatch(r'"(?:(?!"\s+").)*"', line) for line in lines[:count]):
        names = [line.removeprefix('"').removesuffix('"').replace('""', '"') for line in lines]
    elif len(lines) >= count > 1 and all(re.fullmatch(_NAME_AND_PARTY, line) for line in lines[:count]):
        names = [re.sub(_NAME_AND_PARTY, r"\1 (\2)", line).removesuffix(" ()").strip('"') for line in lines]
    else:
        names = [" ".join(name.split("\n")) for name in re.findall(r'"([^"]*)"|#.*', tail) if name]
    if len(names) < count:
        message = f"The file declares {count:,} candidates, but names {len(names):,} after its ballots."
        raise InvalidInput("invalid_file", message)
    if len(names) > count:
        intake.set_title(names[count])
    numbered = {str(number): name for number, name in enumerate(names[:count], 1)}
    if withdrawn := [name for number, name in numbered.items() if number in sections.withdrawn]:
        intake.note(f"Withdrawn, and left out of every vote: {some_of(withdrawn)}.")
    return {
        number: NO_ITEM if number in sections.withdrawn else intake.items.declare(name)
        for number, name in numbered.items()
    }
