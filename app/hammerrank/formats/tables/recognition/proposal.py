"""What a finder is given, and what it gives: a reading, and any reason to ask before it is used."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hammerrank.formats.option_values import spelled
from hammerrank.formats.options import EXTRA_ROLES, ReadOptions
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.ways import Way


@dataclass(frozen=True, eq=False)
class Proposal:
    reading: TableReading
    is_certain: bool = True
    ways: Sequence[Way] = ()
    """The further choices that its roles leave open."""
    reason: str = ""
    """A sentence on what speaks against the plainest reading."""

    @property
    def doubt(self) -> str | None:
        """What the reading assumes without evidence, in words that can follow "If"."""
        return None if self.is_certain else self.reading.assumption

    def stated(self, options: ReadOptions) -> list[Way]:
        """Returns the ways that confirm this reading. Columns that the caller ignores stay so."""
        header, stated = self.reading.header, self.reading.as_options()
        if ignored := [entry for entry in options.columns if entry[1] == "ignored"]:
            stated["columns"] = f"{spelled(ignored)},{stated['columns']}"
        if header.height and not header.first:
            stated.pop("header", None)
        ways = [Way(f"{self.doubt}, and {way.assumption}", {**stated, **way.options}) for way in self.ways]
        return ways or [Way(str(self.doubt), stated)]

    @property
    def name(self) -> str:
        """What the option `question` is matched against."""
        roles = self.reading.roles
        columns = [column for column in roles if roles[column] not in EXTRA_ROLES] or list(roles)
        return self.reading.title or " to ".join(dict.fromkeys([columns[0].label, columns[-1].label]))


@dataclass(frozen=True)
class Table:
    header: Header
    columns: Sequence[Column]
    """Those that may hold votes."""
    is_asked_for: bool = False
    """Whether the caller asked for the finder's layout, so that less evidence is needed."""

    def propose(self, is_certain: object = True, title: str = "", **columns: Iterable[Column]) -> Proposal:
        """Proposes the reading in which each keyword is the role of its columns."""
        roles = {column: role for role, some in columns.items() for column in some}
        return Proposal(TableReading(self.header, roles, title), bool(is_certain))
