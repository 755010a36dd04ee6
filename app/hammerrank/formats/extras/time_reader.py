"""Reads the column that says when each vote was cast, and never guesses a day from a month."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.errors import InvalidInput
from hammerrank.formats.extras.dates import Dates, read_dates
from hammerrank.formats.options import ReadOptions
from hammerrank.formats.phrases import quoted, some_of
from hammerrank.formats.tables.cells import is_missing
from hammerrank.formats.ways import Unclear, Way
from hammerrank.option_names import option
from hammerrank.times import NO_TIME

if TYPE_CHECKING:
    from hammerrank.formats.collector import VoteCollector

_CELLS_AT_ONCE = 5_000
_LEAVE_OUT = Way("the times are not needed", {"times": "none"})


class TimeReader:
    def __init__(
        self, name: str, options: ReadOptions, zone: str | None = None, is_stated: bool = True
    ) -> None:
        """`zone` is the one that the file names. Unless the column was stated, a stray cell gets a note."""
        from zoneinfo import ZoneInfo  # a file that needs no time should not wait for it

        self.name, self._is_stated, self._is_zone_stated = name, is_stated, bool(options.timezone)
        self._zone = ZoneInfo(zone) if (zone := options.timezone or zone) else None
        self._order = options.times if options.times != "auto" else None
        self._evidence = ""
        """The date that settled the order."""
        self._has_looked_ahead = False

    def look_ahead(self, sample: Sequence[str], column: Callable[[], Iterable[str]]) -> None:
        """If the sample has a date such as 03/04/2027, read the column until one shows the order."""
        if self._order or self._has_looked_ahead:
            return
        self._has_looked_ahead = True
        dates = read_dates(sample)
        self._settle(sample, dates)
        if not self._order and dates.needs_order.any():
            cells = iter(column())
            while not self._order and (some := list(islice(cells, _CELLS_AT_ONCE))):
                self._settle(some, read_dates(some))

    def _settle(self, cells: Sequence[str], dates: Dates) -> None:
        is_day_first, is_month_first = dates.day_first != NO_TIME, dates.month_first != NO_TIME
        if not self._order and len(rows := np.flatnonzero(is_day_first != is_month_first)):
            self._order = "day-first" if is_day_first[rows[0]] else "month-first"
            self._evidence = cells[rows[0]].strip()

    def read(self, cells: Sequence[str], lines: Sequence[int], collector: "VoteCollector") -> Ints:
        dates = read_dates(cells, self._zone)
        self._settle(cells, dates)
        times = dates.month_first if self._order == "month-first" else dates.day_first
        if len(rows := np.flatnonzero(dates.day_first != dates.month_first)):
            if not self._order:
                raise collector.located(self._ambiguous(cells[rows[0]]), lines[rows[0]])
            if len(rows := rows[times[rows] == NO_TIME]):
                raise collector.located(self._in_the_other_order(cells[rows[0]]), lines[rows[0]])
            if self._evidence:
                collector.note(f"Dates were read with the {self._order_in_words()}.")
        self._pass_over(np.flatnonzero(times == NO_TIME).tolist(), cells, lines, collector)
        if (dates.is_local & (times != NO_TIME)).any():
            self._note_zone(dates, collector)
        collector.time_column = self.name
        return times

    def _order_in_words(self) -> str:
        reason = f", as in {quoted(self._evidence)}" if self._evidence else ""
        return f"{self._order}".replace("-", " ") + reason

    def _ambiguous(self, cell: str) -> InvalidInput:
        message = (
            f"{quoted(cell.strip())} in {quoted(self.name)} may have the day or the month first, and no row "
            f"shows which."
        )
        ways = [Way(f"the {part} comes first", {"times": f"{part}-first"}) for part in ("day", "month")]
        return Unclear("ambiguous_date", message, ways)

    def _in_the_other_order(self, cell: str) -> InvalidInput:
        other = "month-first" if self._order == "day-first" else "day-first"
        ways = [Way(f"the {other.removesuffix('-first')} comes first", {"times": other}), _LEAVE_OUT]
        return Unclear(
            "invalid_time", f"{quoted(cell.strip())} cannot have the {self._order_in_words()}.", ways
        )

    def _pass_over(
        self, rows: list[int], cells: Sequence[str], lines: Sequence[int], collector: "VoteCollector"
    ) -> None:
        strays = {cell for cell in {cells[row] for row in rows} if not is_missing(cell)}
        if not strays or collector.first_stray_time:
            return
        row = next(row for row in rows if cells[row] in strays)
        if self._is_stated:
            message = f"{quoted(cells[row].strip())} is not a time, such as 2027-01-31 14:30."
            raise collector.located(Unclear("invalid_time", message, [_LEAVE_OUT]), lines[row])
        collector.first_stray_time = f"{quoted(cells[row].strip())} at {collector.unit.lower()} {lines[row]}"

    def _note_zone(self, dates: Dates, collector: "VoteCollector") -> None:
        which = "Times without a zone"
        if dates.unclear_zones:
            which = f"{some_of(sorted(dates.unclear_zones))} does not say which zone is meant, so those times"
        if not self._zone:
            collector.note(f"{which} were taken as UTC. For another zone, add {option('timezone')}.")
        else:
            source = "" if self._is_zone_stated else ", as the header says"
            collector.note(f"{which} were taken as {self._zone.key}{source}.")
