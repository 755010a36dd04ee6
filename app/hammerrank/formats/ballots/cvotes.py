"""The Condorcet Election Format: `#/Candidates: A ; B ; C`, then `tags || A > B = C ^7 * 42`."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from hammerrank.errors import InvalidInput
from hammerrank.formats.ballots.syntax import bad_line, row_of_places, whole_number
from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import Row, VoteCollector
from hammerrank.formats.items import NO_ITEM
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.phrases import quoted, some_of
from hammerrank.formats.text import TextFile

_PARAMETER = re.compile(
    r"^[ \t]*+#/ *+(candidates|implicit ranking|weight allowed|number of seats|voting methods?) *+:(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_VOTE = re.compile(r"([^*^<;]*+)(?:\^\s*([0-9]{1,18})\s*)?(?:\*\s*([0-9]{1,18}))?")
_DEFAULT_SEATS = 100
"""The format's default, which its writers state even where nobody chose it."""
_BLANK_VOTE = "/EMPTY_RANKING/"


def recognises(head: str) -> bool:
    return head.lstrip().startswith("#") and bool(_PARAMETER.search(head))


def read(text: TextFile, collector: VoteCollector) -> Iterator[Batch]:
    header = list(takewhile(lambda line: line.strip()[:1] in ("", "#"), text.lines()))
    stated = _PARAMETER.findall("\n".join(header))
    parameters = {name.lower(): value.partition("#")[0].strip() for name, value in stated}
    collector.set_election("last" if _flag(parameters, "implicit ranking", "true") else "ignore")
    has_weights = _flag(parameters, "weight allowed", "false")
    names = filter(None, map(str.strip, parameters.get("candidates", "").split(";")))
    candidates = {name: collector.items.declare(name) for name in dict.fromkeys(names)}
    _read_seats(parameters, len(candidates), collector)
    strangers: list[str] = []

    def item_of(name: str) -> int:
        if not candidates or not (name := name.strip()):
            return collector.items.find(name)
        if name not in candidates and name not in strangers:
            strangers.append(name)
            collector.items.require_room(len(strangers))
        return candidates.get(name, NO_ITEM)

    ids, weights = Lookup(item_of), Lookup(collector.weight)

    def row_of(line: str) -> Row | None:
        if "#/" in line and _PARAMETER.match(line):
            raise InvalidInput("invalid_row", "Parameters must come before the first vote.")
        if not (line := line.partition("#")[0].rpartition("||")[2].strip()):
            return None
        if not (vote := _VOTE.fullmatch(line)):
            raise bad_line(line, "A vote", "A > B = C ^7 * 42")
        ranking, weight, times = vote.groups("1")
        if vote[2] and not has_weights:
            collector.note("Weights after ^ were not used, since the file has no '#/Weight Allowed: true'.")
        elif int(weight) > 1:
            collector.note("A vote with a weight after ^ counts as that many voters.")
            times = str(int(times) * int(weight))
        if ranking.strip() == _BLANK_VOTE:
            return Row([])
        places = [[ids[name] for name in tie.split("=")] for tie in ranking.split(">")]
        return row_of_places(places, weights[times])

    yield from collector.parse(islice(enumerate(text.lines(), 1), len(header), None), row_of)
    if strangers:
        collector.note(f"Not among the candidates, and left out of every vote: {some_of(strangers)}.")


def _read_seats(parameters: dict[str, str], candidates: int, collector: VoteCollector) -> None:
    seats = whole_number(parameters.get("number of seats", "1"), "'#/Number of Seats'")
    if seats != _DEFAULT_SEATS or candidates > seats:
        methods = parameters.get("voting methods") or parameters.get("voting method", "")
        first = methods.partition(";")[0].strip().lower()
        collector.set_seats(seats, proportional=first in ("stv", "single transferable vote"))


def _flag(parameters: dict[str, str], name: str, default: str) -> bool:
    value = parameters.get(name, default).lower()
    if value not in ("true", "false"):
        raise InvalidInput("invalid_file", f"'#/{name.title()}' is true or false, not {quoted(value)}.")
    return value == "true"
