"""What the text in one cell stands for."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from hammerrank.formats.option_values import spelled
from hammerrank.formats.phrases import some_of
from hammerrank.formats.tables.words import ORDINAL_ENDING, ORDINALS, PLACE_WORD, TOTAL, folded
from hammerrank.formats.ways import Way

MOST_LABELS = 10

_NO_ANSWER = re.compile(
    r"|-+|[–—]|n/a|-99|\\n|#(n/a|ref!|value!|name\?|div/0!|num!|null!)"
    r"|[(\[$]?(skipped|blank|(over|under)[ -]?vote|unranked|(not|did not|do not) (rank(ed)?|answer(ed)?|vote)"
    r"|no (opinion|answer|response|selection|vote|rank(ing)?|(\w+ )?(choice|preference))"
    r"|sin respuesta|sans réponse|keine angabe|未回答)[)\]]?"
)
_NO_NUMBER = frozenset({"na", "nan", "null", "none", "abstain", ".", "*", "-99.0"})
"""No answer among numbers, though each may be a name."""
_UNPLACED = frozenset({"dnf", "dns", "dnq", "dsq", "dq", "nc", "ret", "wd"})

_NUMBER = re.compile(r"[-+]?(?:\d{1,18}(?:\.\d*|,\d\d?|,\d{4,})?|0?\.\d+|0,\d+)(?:[eE][-+]?\d\d?)?")
_RANK = re.compile(
    rf"({PLACE_WORD} ?)?(# ?|第)?(?:(\d{{1,6}})(\.?{ORDINAL_ENDING}|\.(?= ))?|({'|'.join(ORDINALS)}))"
    rf"( ?{PLACE_WORD})?(?: ?\([^\d].*\)| ?[-–:=] ?[^\W\d].*)?"
)
_STAMP = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T,].*\d:\d\d.*)?|[^@\s]+@[^@\s]+\.\w+|(\d+\.){3}\d+")
_PRAISE = re.compile(r"\b(best|most|highest|top|favou?rite|excellent)\b")
_BLAME = re.compile(r"\b(worst|least|lowest|poor)\b")


def is_no_answer(cell: str) -> bool:
    """Whether the cell is a label for no answer, and so never an item's name."""
    return len(cell) < 50 and bool(_NO_ANSWER.fullmatch(folded(cell)))


def is_missing(cell: str) -> bool:
    """Whether the cell means no answer, where a number is due."""
    if len(cell) > 50 or cell.isdigit():
        return cell.isspace()
    text = folded(cell)
    return text in _NO_NUMBER or bool(_NO_ANSWER.fullmatch(text))


def is_unplaced(cell: str) -> bool:
    """Whether the cell is a race's code for an entrant who got no rank."""
    return folded(cell) in _UNPLACED


def as_no_answer(labels: Sequence[str]) -> Way:
    """Returns the way that takes these labels for no answer."""
    verb = "means" if len(labels) == 1 else "mean"
    return Way(f"{some_of(labels)} {verb} no answer", {"no_answer": spelled(labels)})


def as_scale(labels: Sequence[str]) -> Way:
    """Returns the way that takes these labels for ranks."""
    listed = some_of(labels, MOST_LABELS)
    return Way(f"{listed} are ranks, best first (reorder them if not)", {"scale": spelled(labels)})


def are_plain_answers(cells: Iterable[str]) -> bool:
    """Whether all that are filled are single-spaced ASCII and not missing. Far quicker than asking each."""
    filled = ["", *filter(None, cells), ""]
    spaced = " ".join(filled)
    if not spaced.isascii() or not spaced.isprintable() or "  " in spaced:
        return False
    missing = "|".join([_NO_ANSWER.pattern, *map(re.escape, sorted(_NO_NUMBER))])
    return not re.search(rf"\n(?:{missing})\n", "\n".join(filled).lower())


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_totals(row: list[str]) -> bool:
    """Whether the row has only numbers, and one word such as Total."""
    words = [cell for cell in map(str.strip, row) if cell and not is_number(cell)]
    return len(words) == 1 and bool(TOTAL.fullmatch(words[0]))


def is_stamp(cell: str) -> bool:
    """Whether the cell is a date, an email address or an IP address."""
    return len(cell) < 100 and bool(_STAMP.fullmatch(cell.upper()))


@lru_cache(maxsize=4096)
def value_of(cell: str) -> float | None:
    """The number in `3`, `3rd`, `Third choice`, `第3希望` or `3 (worst)`; None for any other cell."""
    if cell.isdecimal() and len(cell) < 19:
        return float(cell)
    text = folded(cell)
    if is_number(text):
        return None if text in ("-99", "-99.0") else float(text.replace(",", "."))
    rank = _RANK.fullmatch(text)
    return None if not rank else float(rank[3] or ORDINALS[rank[5]])


def is_worded_as_rank(cell: str) -> bool:
    rank = _RANK.fullmatch(folded(cell))
    return bool(rank and (any(rank.group(1, 2, 5, 6)) or rank[4] in ("st", "nd", "rd", "th", "o", "°")))


def is_worded_as_score(cell: str) -> bool:
    """Whether the cell reads like `1 (worst)` or `5 - best`. `2 (second best)` is a rank."""
    text = folded(cell)
    if value_of(cell) == 1:
        return bool(_BLAME.search(text))
    return bool(_PRAISE.search(text)) and not re.search(rf"\d(nd|rd|th)|least|{'|'.join(ORDINALS)}", text)
