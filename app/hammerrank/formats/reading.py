"""The one way in for every file: `rank`, `hammerrank import`, the HTTP import and the upload page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, BinaryIO

from hammerrank.engine.arrays import Floats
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
    "last": "Under unranked: last, those items tie for last place. "
    f"{option('unranked', 'ignore')} passes them over.",
    "ignore": "Under unranked: ignore, a vote says nothing about those. "
    f"If the voters like them less, add {option('unranked', 'last')}.",
}
_WITH_TAGS = (*TABLE_LAYOUTS, "json", "jsonl", "archive")


class Reading:
    """A file being read. Its source must stay open until `batches` is used up."""

    def __init__(self, collector: VoteCollector, batches: Iterator[Batch]) -> None:
        self.collector = collector
        filled = (batch for batch in batches if len(batch.votes))
        # Reading as far as the first votes settles all that a layout declares.
        self.as_cast: Iterator[Batch] = chain(list(islice(filled, 1)), filled)
        """Read either this or `batches`, which has an archive's merges applied."""
        self.options = collector.options
        if collector.options.wants_tags and collector.layout not in _WITH_TAGS:
            raise no_tags_in(collector.layout)
        if collector.options.control and collector.layout != "battles":
            message = f"{option('control')} is for a table of battles, not for {collector.layout}."
            raise InvalidInput("invalid_setting", message)
        self.tag_names, self.kept = collector.tag_names, collector.kept
        """See `VoteCollector`. `kept` grows as batches are read."""
        self.merges = collector.merges
        """Each item that an archive has merged, and the one that it was merged into."""
        targets = final_targets(self.merges)
        self.batches: Iterator[Batch] = (replace(one, votes=one.votes.merge(targets)) for one in self.as_cast)
        """Can be read once, and raises `InvalidInput` at a bad row. No batch is empty."""
        self.names: list[str] = collector.items.names
        """By item id. Grows as batches are read."""
        self.defaults: dict[str, Any] = collector.defaults | (
            {"names": "exact"} if collector.items.exact else {}
        )
        """The question settings that the layout brings."""
        self._passed_over = names_passed_over(str(self.defaults.pop("passed_over", "")))
        self.archive: dict[str, Any] | None = collector.archive
        """The first line of our own JSON Lines export. Its items have the first ids, in order."""
        self.is_export = collector.is_export
        """Whether Hammerrank wrote the file from a question's votes."""
        self.saved_reading, self.read_like = collector.saved_reading, collector.read_like
        """What a later file can start from, and the import whose reading this one started from."""

    @property
    def rows(self) -> int:
        """How many votes have been read so far."""
        return self.collector.rows

    @property
    def has_counts(self) -> bool:
        """Whether the weights count people. Shares of wins do not, and so allow no intervals."""
        return self.collector.has_counts

    @property
    def has_decimals(self) -> bool:
        """Whether any weight so far has decimals. Each row is then one voter, whatever it weighs."""
        return self.collector.has_decimals

    @property
    def is_closed(self) -> bool:
        """Whether voting had ended. Only an archive can say that it had not."""
        return bool(self.defaults.get("closed", True))

    @property
    def layout(self) -> str:
        return self.collector.layout

    @property
    def weight_by_length(self) -> Floats:
        """The weight of the votes so far that name so many items."""
        return self.collector.weight_by_length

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
        collector = self.collector
        return {
            "layout": collector.layout,
            "encoding": collector.encoding,
            "items": len(self.names),
            "votes": collector.total_weight,
            "rows": collector.rows,
            "blank_rows": collector.blank_rows,
            "merged": collector.items.merged,
            "notes": [*collector.notes, *self._closing_notes(unranked)],
            "first_vote": collector.first_vote,
            "unread_columns": collector.unread_columns,
        }

    def _closing_notes(self, unranked: str) -> Iterator[str]:
        collector = self.collector
        yield from self.kept.tag_sentences(collector.rows)
        if collector.time_column:
            yield from self.kept.time_sentences(
                collector.rows, collector.time_column, collector.first_stray_time
            )
        if collector.items.renamed:
            yield f"Items declared under one name were kept apart as {some_of(collector.items.renamed)}."
        if missing := collector.items.missing_values:
            yield (
                f"Passed over {some_of(sorted(missing))}, which programs write for a missing value. "
                f"If it is a name, add {option('exact_names', True)}."
            )
        if lookalikes := collector.items.lookalikes():
            yield f"These names look alike, but are separate items: {some_of(lookalikes, 6)}."
        if collector.rows_with_repeats:
            yield (
                f"An item is repeated in {count_of(collector.rows_with_repeats, 'row')}, first at "
                f"{collector.unit.lower()} {collector.first_repeat}. It keeps its best place."
            )
        cut_short = float(collector.weight_by_length[: len(self.names) - len(self.hidden_items())].sum())
        is_expected = collector.layout == "plain" or is_short_by_nature(collector.layout)
        if cut_short > collector.total_weight / 2 and not is_expected:
            share = f"{int(100 * cut_short / collector.total_weight)}%"
            yield f"{share} of the votes leave items out. {_WHAT_UNRANKED_DOES[unranked]}"


def read_votes(source: BinaryIO, options: ReadOptions | None = None) -> Reading:
    """Recognise the layout and start reading. Anything unclear raises `InvalidInput`."""
    options = options or ReadOptions()
    if options.format == "plain":
        collector = VoteCollector(options)
        return Reading(collector, read_plain(source, collector))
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


def _read_or_suggest(start: Callable[[VoteCollector], Iterator[Batch]], options: ReadOptions) -> Reading:
    collector = VoteCollector(options)

    def read_again(other: ReadOptions) -> list[Reading]:
        trial = VoteCollector(other)
        return [Reading(trial, start(trial))]

    def batches() -> Iterator[Batch]:
        try:
            yield from start(collector)
        except Unclear as error:
            from hammerrank.formats.trials import with_suggestions

            raise with_suggestions(error, collector.options, read_again, collector.rows) from None

    return Reading(collector, batches())
