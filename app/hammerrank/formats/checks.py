"""The one set of checks on what a trial reading found, whichever layout it has."""

import re
from collections.abc import Callable

import numpy as np

from hammerrank.formats.collector import VoteCollector
from hammerrank.formats.lists.doubts import NAME_AND_NUMBER
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.cells import is_missing, is_number, is_stamp, is_worded_as_rank

_ENOUGH_VOTES = 30
_MOSTLY_NEW = 0.9
_NAMES_TO_JUDGE = 200
_MARKUP = re.compile(r"</?[a-z][^<>]*>")
_NO_NAMES: dict[str, Callable[[str], object]] = {
    "places": is_worded_as_rank,
    "missing values": is_missing,
    "markup": _MARKUP.fullmatch,
}


def flaw_in(found: VoteCollector) -> str | None:
    """Returns why these votes are unlikely to be what the file holds, as a sentence."""
    names = found.items.names
    if not found.rows:
        return "It finds no vote."
    lengths = found.weight_by_length
    mentions = found.rows * np.average(np.arange(len(lengths)), weights=lengths) if lengths.any() else 0
    if found.rows >= _ENOUGH_VOTES and len(names) >= _MOSTLY_NEW * mentions:
        return "Almost no item comes twice."
    if found.layout == "lists" and lengths[:2].sum() > lengths.sum() / 2:
        return "Most lines have only one item."
    numbered = [match[1] for match in map(NAME_AND_NUMBER.fullmatch, names) if match]
    if len(numbered) == len(names) >= 1.5 * len(set(numbered)):
        return f"The items look like names with their ranks or scores, such as {quoted(names[0])}."
    for kind, looks_so in _NO_NAMES.items():
        if all(map(looks_so, names[:_NAMES_TO_JUDGE])):
            return f"The items look like {kind}, such as {quoted(names[0])}."
    return None


def has_only_ids(found: VoteCollector) -> bool:
    """Whether the items are numbers or stamps. They may well be, unless another reading finds names."""
    return all(is_number(name) or is_stamp(name) for name in found.items.names[:_NAMES_TO_JUDGE])
