"""The record in which a module of `layouts` says how its tables are stated, found and read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from hammerrank.formats.tables.layouts import TABLE_LAYOUTS

if TYPE_CHECKING:
    from hammerrank.formats.batch import Batch
    from hammerrank.formats.options import ReadOptions
    from hammerrank.formats.tables.body import Body
    from hammerrank.formats.tables.recognition.grid import Grid
    from hammerrank.formats.tables.recognition.proposal import Proposal, Table
    from hammerrank.formats.tables.table_reading import TableReading

OPTIONAL, ONE, TWO = range(2), range(1, 2), range(2, 3)
ANY, SOME, SEVERAL = (range(fewest, 1 << 20) for fewest in range(3))
ROW_EXTRAS = frozenset({"voter", "weight", "count", "time", "tag", "valid", "question"})


class Shape:
    """One way to state a layout: how many columns may have each role, and what that assumes of them."""

    def __init__(self, assumption: str, **roles: range) -> None:
        self.assumption, self.roles = assumption, roles


@dataclass(frozen=True)
class Finder:
    find: Callable[[Table], Iterable[Proposal]]
    claims: Literal["table", "question", "fallback"] = "table"
    """Its readings are of the whole table, or of one question among others, or fit almost any names."""
    needs_header: bool = True


@dataclass(frozen=True)
class Layout:
    shapes: Sequence[Shape]
    finders: Sequence[Finder]
    read: Callable[[Body], Iterator[Batch]]
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The settings that it brings."""
    offers_some: bool = False
    """Whether each vote was offered only the items that it names."""
    cells: Sequence[str] = ("ranks", "scores", "ranks-from-0")
    """The values of the option `cells` that apply to it."""
    grid: Callable[[TableReading], Grid] | None = None
    """Arranges its numbers by vote, if they may be either ranks or scores."""
    complete: Callable[[TableReading], TableReading] = lambda reading: reading
    """Settles whatever else the roles leave open, or raises `Unclear`."""
    extras: frozenset[str] = ROW_EXTRAS
    """The roles that may stand beside those of its shape."""
    unasked: Sequence[str] = ("weight",)
    """Which of `weight`, `voter` and `prompt` are found by their headings."""
    is_implied_by: Callable[[ReadOptions], object] = lambda _: False
    """Whether options other than `format` ask for it."""
    name: str = ""
    """Taken from its module."""


@cache
def all_layouts() -> dict[str, Layout]:
    modules = {name: f"hammerrank.formats.tables.layouts.{name.replace('-', '_')}" for name in TABLE_LAYOUTS}
    return {name: replace(import_module(module).LAYOUT, name=name) for name, module in modules.items()}


def is_short_by_nature(name: str | None) -> bool:
    """Whether each vote in a file of this layout was offered only the items that it names."""
    return name in TABLE_LAYOUTS and all_layouts()[str(name)].offers_some
