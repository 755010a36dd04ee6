"""The one way in for every file: `rank`, `hammerrank import`, the HTTP import and the upload page."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, BinaryIO, Self

from hammerrank.engine.votes import final_targets
from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import VoteCollector
from hammerrank.formats.exported_settings import chosen_settings, names_passed_over
from hammerrank.formats.extras.summary import no_tags_in
from hammerrank.formats.lists.reader import read_plain
from hammerrank.formats.options import TABLE_LAYOUTS, ReadOptions
from hammerrank.formats.phrases import count_of, some_of
from hammerrank.formats.tables.layout import is_short_by_nature
from hammerrank.formats.ways import Unclear
from hammerrank.option_names import option

if TYPE_CHECKING:
    from hammerrank.formats.report import ImportReport
    from hammerrank.formats.tables.rows import Rows

_WHAT_UNRANKED_DOES = {
    "last": "Those items tie for last place. "
    f"If the voters do not know them, add {option('unranked', 'ignore')}.",
    "ignore": "A vote says nothing about those. "
    f"If the voters like them less, add {option('unranked', 'last')}.",
}
_WITH_TAGS = (*TABLE_LAYOUTS, "json", "jsonl", "archive")


class Reading(VoteCollector):
    """A file being read, with what has been found so far. Its source must stay open to the last batch."""

    def start(self, batches: Iterable[Batch]) -> Self:
        """Takes a reader's batches, and reads as far as the first votes, which settles what a file states."""
        filled = (batch for batch in batches if len(batch.votes))
        self.as_cast: Iterator[Batch] = chain(list(islice(filled, 1)), filled)
        """Read either this or `batches`, which has an archive's merges applied."""
        if self.options.wants_tags and self.layout not in _WITH_TAGS:
            raise no_tags_in(self.layout)
        if self.options.control and self.layout != "battles":
            message = f"{option('control')} is for a table of battles, not for {self.layout}."
            raise InvalidInput("invalid_setting", message)
        targets = final_targets(self.merges)
        self.batches: Iterator[Batch] = (replace(one, votes=one.votes.merge(targets)) for one in self.as_cast)
        """Can be read once, and raises `InvalidInput` at a bad row. No batch is empty."""
        if self.items.exact:
            self.defaults["names"] = "exact"
        self._passed_over = names_passed_over(str(self.defaults.pop("passed_over", "")))
        return self

    @property
    def names(self) -> list[str]:
        """The items' names, by id. The list grows as batches are read."""
        return self.items.names

    @property
    def is_closed(self) -> bool:
        """Whether voting had ended. Only an archive can say that it had not."""
        return bool(self.defaults.get("closed", True))

    def settings_under(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Returns the settings that the file brings, under those that the user gave. None is not given."""
        brought = {name: one for name, one in self.defaults.items() if isinstance(one, str | int | float)}
        return brought | chosen_settings(given)

    def passed_over(self) -> dict[int, str]:
        """The items that one of our exports says cannot win, by id. Only an archive gives the reasons."""
        if self.archive is None:
            return {item: "" for item, name in enumerate(self.names) if name in self._passed_over}
        reasons = (item.get("passed_over") for item in self.archive["items"])
        return {item: reason for item, reason in enumerate(reasons) if reason}

    def hidden_items(self) -> set[int]:
        """The ids of the items that an archive does not show."""
        declared = self.archive["items"] if self.archive else []
        hidden = {number for number, item in enumerate(declared) if item.get("status", "shown") != "shown"}
        return hidden | self.merges.keys()

    def report(self, unranked: str) -> "ImportReport":
        """Says what was read, once `batches` is used up. The votes are counted under `unranked`."""
        return {
            "layout": self.layout,
            "encoding": self.encoding,
            "items": len(self.names),
            "votes": self.total_weight,
            "rows": self.rows,
            "blank_rows": self.blank_rows,
            "merged": self.items.merged,
            "notes": [*self.notes, *self._closing_notes(unranked)],
            "first_vote": self.first_vote,
            "unread_columns": self.unread_columns,
        }

    def _closing_notes(self, unranked: str) -> Iterator[str]:
        yield from self.kept.tag_sentences(self.rows)
        if self.time_column:
            yield from self.kept.time_sentences(self.rows, self.time_column, self.first_stray_time)
        if self.items.renamed:
            yield f"Items declared under one name were kept apart as {some_of(self.items.renamed)}."
        if missing := self.items.missing_values:
            yield (
                f"Passed over {some_of(sorted(missing))}, which programs write for a missing value. "
                f"If it is a name, add {option('exact_names', True)}."
            )
        if lookalikes := self.items.lookalikes():
            yield f"These names look alike, but are separate items: {some_of(lookalikes, 6)}."
        if self.rows_with_repeats:
            yield (
                f"An item is repeated in {count_of(self.rows_with_repeats, 'row')}, first at "
                f"{self.unit.lower()} {self.first_repeat}. It keeps its best place."
            )
        cut_short = float(self.weight_by_length[: len(self.names) - len(self.hidden_items())].sum())
        is_expected = self.layout == "plain" or is_short_by_nature(self.layout)
        if cut_short > self.total_weight / 2 and not is_expected:
            share = f"{int(100 * cut_short / self.total_weight)}%"
            yield f"{share} of the votes leave items out. {_WHAT_UNRANKED_DOES[unranked]}"


def read_votes(source: BinaryIO, options: ReadOptions | None = None) -> Reading:
    """Recognise the layout and start reading. Anything unclear raises `InvalidInput`."""
    options = options or ReadOptions()
    if options.format == "plain":
        reading = Reading(options)
        return reading.start(read_plain(source, reading))
    from hammerrank.formats.detect import read_any

    return _read_or_suggest(partial(read_any, source), options)


def read_rows(
    headings: Sequence[str], blocks: Callable[[], Iterator["Rows"]], options: ReadOptions | None = None
) -> Reading:
    """Read a table that is in memory. Each call of `blocks` gives its rows from the top."""
    from hammerrank.formats.detect import Tables, read_sheet_as_lists
    from hammerrank.formats.tables.sheets import headed_sheet

    sheets = [headed_sheet(headings, lambda _: blocks())]

    def start(collector: VoteCollector) -> Iterator[Batch]:
        collector.unit = "Row"
        if collector.options.format == "lists":
            return read_sheet_as_lists(sheets, collector)
        return Tables(sheets).read(collector)

    return _read_or_suggest(start, options or ReadOptions())


def _read_or_suggest(read: Callable[[VoteCollector], Iterator[Batch]], options: ReadOptions) -> Reading:
    reading = Reading(options)

    def read_again(other: ReadOptions) -> list[Reading]:
        trial = Reading(other)
        return [trial.start(read(trial))]

    def batches() -> Iterator[Batch]:
        try:
            yield from read(reading)
        except Unclear as error:
            from hammerrank.formats.trials import with_suggestions

            raise with_suggestions(error, reading.options, read_again, reading.rows) from None

    return reading.start(batches())
