"""BLT ballot files: `items seats`, withdrawn ids, `weight ids… 0` for each ballot, `0`, names, title.

The format gives line breaks no meaning, but most programs write a ballot a line, and some of those write
a skipped place as 0. Scottish councils' ballots are also published with commas, and without the zeros.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from hammerrank.errors import InvalidInput
from hammerrank.formats.ballots.blt_names import names_after_ballots, names_in_cells
from hammerrank.formats.ballots.syntax import Candidates, row_of_places, whole_number
from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import Row, VoteCollector
from hammerrank.formats.items import NO_ITEM
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import count_of, some_of
from hammerrank.formats.text import TextFile

Ballots = Iterator[tuple[int, list[str]]]
"""Each ballot's line, and its weight followed by its places."""

_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_START = re.compile(r"\s*\d+( +|\s+)\d+(?:\s+[-(\[\d]|\s*#)")
_END_OF_BALLOTS = re.compile(r'\s0\s+0\s+"')
_BALLOT_LINE = re.compile(r"\d[ \t]+0[ \t]*$", re.MULTILINE)
_WITH_COMMAS = re.compile(r"\s*+(\d{1,9})(?:, ?\d+| \d+,)[, ]*+\n((?:[-\d,.= ]*+\n)++)")
_OPTION = re.compile(r"\[([^\[\]]*)\]")
_FIRST_CANDIDATE = re.compile(r'"?Candidate ?1"?,', re.IGNORECASE)


def recognises(head: str) -> bool:
    head = _COMMENT_LINE.sub("", head)
    if (start := _START.match(head)) and not _WITH_COMMAS.match(head):
        return bool(_END_OF_BALLOTS.search(head) or (start[1].startswith(" ") and _BALLOT_LINE.search(head)))
    if not (start := _WITH_COMMAS.match(head)):
        return False
    rows = [line.replace(",", " ").split() for line in start[2].split("\n") if line.strip(", ")]
    if start.end() < len(head):
        return rows[-1:] == [["0"]] or bool(_FIRST_CANDIDATE.match(head, start.end()))
    # The names are further down. In lists of numbers, a row's first would not come again in it.
    places = {place for row in rows for place in row[1:]}
    are_candidates = all(
        len(place) < 10 and place.isdigit() and int(place) <= int(start[1]) for place in places
    )
    return len(rows) > 1000 and are_candidates and 10 * sum(row[0] in row[1:] for row in rows) > len(rows)


def read(text: TextFile, collector: VoteCollector) -> Iterator[Batch]:
    collector.set_election()
    walk = _first_pass(text, collector)  # the names come last
    candidates = _declare(walk, collector)
    collector.set_seats(walk.header[1], proportional=True)

    # Numbers may be padded with zeros. A bare = names no candidate.
    places = Lookup(lambda tie: [candidates[number.lstrip("0") or tie] for number in tie.split("=")])
    weights = Lookup(collector.weight)
    places["-"] = places["0"] = []  # a skipped place

    def row_of(ballot: list[str]) -> Row:
        weight, *tokens = ballot if walk.has_weights else ["1", *ballot]
        return row_of_places([places[token] for token in tokens], weights[weight])

    return collector.parse(_Walk(text, collector, walk.by_line).ballots(), row_of)


@dataclass
class _Walk:
    """One pass over the file. `by_line` takes each line for a ballot; otherwise every 0 ends one."""

    text: TextFile
    collector: VoteCollector
    by_line: bool
    header: list[int] = field(default_factory=list)
    """The numbers of candidates and of seats."""
    withdrawn: set[str] = field(default_factory=set)
    nicknames: list[str] = field(default_factory=list)
    has_ids: bool = False
    has_weights: bool = True
    tail: list[str] | None = None
    """The lines after the ballots. None if the ballots did not end as they should."""

    def __post_init__(self) -> None:
        self.has_commas = bool(_WITH_COMMAS.match(_COMMENT_LINE.sub("", self.text.head)))

    def ballots(self) -> Ballots:
        lines = enumerate(self.text.lines(), 1)
        ballot: list[str] = []
        for number, line in lines:
            if self.has_commas and _FIRST_CANDIDATE.match(line):
                self.tail = [line, *(line for _, line in lines)]
                return
            tokens = self._tokens(line, number)
            for index, token in enumerate(tokens):
                if ballot:
                    if token == "0":
                        yield number, ballot
                        ballot = []
                    else:
                        ballot.append(token)
                elif token == "0" and not any(after[0].isdigit() for after in tokens[index + 1 : index + 2]):
                    rest = line[line.index('"') :] if '"' in line.partition("#")[0] else ""
                    self.tail = [rest, *(line for _, line in lines)]
                    return
                elif token.startswith("-"):
                    self.withdrawn.add(token[1:])
                elif not self.by_line:
                    ballot = [token]
                elif tokens[-1] == "0" or self.has_commas:
                    yield number, tokens[index : -1 if tokens[-1] == "0" else None]
                    break
                else:
                    return

    def is_no_candidate(self, token: str) -> bool:
        return token.isdecimal() and int(token[:18]) > self.header[0]

    def _tokens(self, line: str, number: int) -> list[str]:
        bare = line.partition("#")[0].partition('"')[0]
        if self.has_commas:
            bare = bare.replace(",", " ")
        if "[" in bare:
            bare = _OPTION.sub(self._read_option, bare)
        if "=" in bare:
            bare = re.sub(r" ?= ?", "=", " ".join(bare.split()))
        if "(" in bare:  # a ballot's id
            bare, self.has_ids = re.sub(r"\([^()]*\)", " ", bare), True
        tokens = bare.split()
        while tokens and len(self.header) < 2:
            with self.collector.at(number):
                self.header.append(whole_number(tokens.pop(0), "A BLT file's count of items or seats"))
                self.collector.items.require_room(self.header[0])
        return tokens

    def _read_option(self, option: re.Match[str]) -> str:
        """Reads Droop's `withdrawn` and `nick`. Its other options only say how to count."""
        name, *values = option[1].split() or [""]
        if name == "withdrawn":
            self.withdrawn.update(values)
        elif name == "nick":
            self.nicknames = values
        return " "


def _first_pass(text: TextFile, collector: VoteCollector) -> _Walk:
    """Finds the names, and whether a 0 inside a line skips a place or ends a ballot."""
    lines = _Walk(text, collector, by_line=True)
    ballots = with_zeros = first_zero = 0
    breaks_rules, starts = False, set()
    for number, (weight, *places) in lines.ballots():
        ballots += 1
        if lines.has_ids:
            starts.add("again" if weight in places else weight)
        if "0" in places:
            with_zeros, first_zero = with_zeros + 1, first_zero or number
            breaks_rules |= not _is_one_ballot(places, lines)
    if lines.tail is None or (with_zeros and not lines.has_commas):
        flowing = _flowing_walk(text, collector, lines)
        zeros_are_common = 2 * with_zeros > ballots
        if flowing and (lines.tail is None or (breaks_rules and zeros_are_common)):
            return flowing
        if flowing and zeros_are_common:
            message = (
                "A 0 inside this line may skip a place or end a ballot. "
                "Write one ballot a line, with - for a skipped place."
            )
            raise collector.located(InvalidInput("ambiguous_layout", message), first_zero)
    if lines.tail is None:
        raise InvalidInput("invalid_file", "This BLT file is cut short: no lone 0 ends its ballots.")
    lines.has_weights = _are_weights(starts, lines)
    if not lines.has_weights:
        collector.note("Each ballot has an id and no weight, so it counts once.")
    if with_zeros:
        collector.note(
            f"A 0 was read as a skipped place in {count_of(with_zeros, 'line')}, from line {first_zero}."
        )
    return lines


def _is_one_ballot(places: list[str], walk: _Walk) -> bool:
    """Whether these places, apart from their zeros, name candidates and none of them twice."""
    named = [place for place in places if place != "0"]
    return len(set(named)) == len(named) and not any(map(walk.is_no_candidate, named))


def _flowing_walk(text: TextFile, collector: VoteCollector, by_line: _Walk) -> _Walk | None:
    """Returns the walk in which every 0 ends a ballot, or None if the file cannot be read that way."""
    flowing = _Walk(text, collector, by_line=False)
    for _ in flowing.ballots():
        pass
    # Where zeros skip places, two in a row would end the ballots early and leave some among the names.
    if flowing.tail is not None and by_line.tail in (None, flowing.tail):
        return flowing
    return None


def _are_weights(starts: set[str], walk: _Walk) -> bool:
    """Whether what follows the ballots' ids is a weight, as OpenSTV writes, or a candidate, as Droop does."""
    return len(starts) < 2 or any(not start.isdecimal() or walk.is_no_candidate(start) for start in starts)


def _declare(walk: _Walk, collector: VoteCollector) -> Candidates:
    """Declares the candidates, each under its number and any nickname."""
    count = walk.header[0]
    names = (names_in_cells if walk.has_commas else names_after_ballots)(walk.tail or [], count)
    if len(names) < count:
        message = f"The file declares {count:,} candidates, but names {len(names):,} after its ballots."
        raise InvalidInput("invalid_file", message)
    if len(names) > count:
        collector.set_title(names[count])
    numbered = {str(number): name for number, name in enumerate(names[:count], 1)}
    nicknamed = dict(zip(walk.nicknames, numbered, strict=False))
    walk.withdrawn = {nicknamed.get(number, number) for number in walk.withdrawn}
    if withdrawn := [name for number, name in numbered.items() if number in walk.withdrawn]:
        collector.note(f"Withdrawn, and left out of every vote: {some_of(withdrawn)}.")
    candidates = Candidates(collector)
    for number, name in numbered.items():
        candidates[number] = NO_ITEM if number in walk.withdrawn else collector.items.declare(name)
    candidates.update({nickname: candidates[number] for nickname, number in nicknamed.items()})
    return candidates
