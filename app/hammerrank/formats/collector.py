"""What every layout's reader shares: the rules for rows, and the record of what was read."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from hammerrank.engine.arrays import Floats, Ints, are_distinct
from hammerrank.engine.rules import Unranked
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import MAX_TOTAL, MILLION, Weight, amount, parse_weight, require_exact
from hammerrank.errors import InvalidInput, LimitExceeded
from hammerrank.formats.batch import Batch
from hammerrank.formats.exported_settings import parsed_settings
from hammerrank.formats.extras.summary import TagAndTimeSummary
from hammerrank.formats.items import ItemNumbering
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.options import ReadOptions, SavedReading
from hammerrank.formats.phrases import quoted, vote_sentence
from hammerrank.names import plain_forms
from hammerrank.option_names import option

T = TypeVar("T")

ROWS_PER_BATCH = 10_000
MAX_TITLE_LENGTH = 200

_DECIMAL_COMMA = re.compile(r"0,\d+|\d+,(\d\d?|\d{4,})")  # 1,234 may be a thousand and more


@dataclass(slots=True)
class Row:
    """One vote as a file has it: it may be blank or repeat an item."""

    items: Sequence[int]
    places: Sequence[int] | None = None
    """None when there are no ties."""
    weight: Weight = 1
    voter: str | None = None
    details: dict[str, Any] | None = None


class VoteCollector:
    """Takes the rows that a reader finds, makes batches of them, and keeps what the report will say."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.items = ItemNumbering(options)
        self.layout = "lists"
        self.encoding: str | None = None
        self.defaults: dict[str, Any] = {}
        """The question settings that the layout brings."""
        self.archive: dict[str, Any] | None = None
        """The first line of our own JSON Lines export. Its items have the first ids, in order."""
        self.is_export = False
        """Whether Hammerrank wrote the file from a question's votes."""
        self.merges: dict[int, int] = {}
        """Each item that an archive has merged, and the one that it was merged into."""
        self.notes: list[str] = []
        self.unit = "Line"
        """What the numbers in messages count."""
        self.rows = self.blank_rows = self.rows_with_repeats = self.first_repeat = self._millionths = 0
        self.weight_by_length = np.zeros(1)
        """The weight of the counted votes that name so many items."""
        self.first_vote: str | None = None
        self.unread_columns: list[str] = []
        self.tag_names: dict[str, str] = {}
        """For each of the options' `needed_tags`, its name in the batches."""
        self.time_column: str | None = None
        self.first_stray_time: str | None = None
        """The first cell in that column that is no time, and where it is."""
        self.kept = TagAndTimeSummary()
        self.saved_reading: SavedReading | None = None
        self.read_like: int | None = None
        """The import whose reading completed the options."""
        self.needs_voter_ids = True
        """If it is turned off, later batches may have only the voters' keys, which is far quicker."""
        self.has_decimals = False
        self.has_counts = True
        """False if the weights are shares, which say nothing of how many people voted."""

    @property
    def total_weight(self) -> Weight:
        return amount(self._millionths, MILLION)

    def for_another_question(self) -> Self:
        """Returns a new collector, which has only what is known of the file as a whole."""
        other = type(self)(self.options)
        other.encoding, other.unit, other.notes = self.encoding, self.unit, list(self.notes)
        other.read_like = self.read_like
        return other

    def read_as_earlier(self, import_id: int, options: ReadOptions) -> None:
        """Takes these options, which an earlier import's reading has completed."""
        if options != self.options:
            self.options, self.read_like = options, import_id
            self.note(self._how_it_was_read())

    def _how_it_was_read(self) -> str:
        return (
            f"The file was read with the choices made for import {self.read_like}. "
            f"To do without them, add {option('fresh', True)}."
        )

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def set_title(self, text: str) -> None:
        words = "".join(character if character.isprintable() else " " for character in text).split()
        if title := " ".join(words):
            is_long = len(title) > MAX_TITLE_LENGTH
            self.defaults["title"] = f"{title[: MAX_TITLE_LENGTH - 1]}…" if is_long else title

    def set_election(self, unranked: Unranked = "last") -> None:
        """Records that the file has a ballot format."""
        self.defaults |= {"purpose": "election", "unranked": unranked}

    def set_seats(self, seats: int, *, proportional: bool) -> None:
        """Records the number of seats that a ballot file states."""
        if seats > 1:
            self.defaults |= parsed_settings({"winners": seats, "proportional": proportional})
            self.note(f"The file is for {seats:,} seats.")

    def set_exported(self, stated: Mapping[str, Any]) -> None:
        """Takes settings that one of our own exports states."""
        self.defaults |= parsed_settings(stated)
        self.is_export = True

    def located(self, error: InvalidInput, line: int) -> InvalidInput:
        message = f"{self.unit} {line}: {error.message}"
        if self.read_like is not None:
            message += f" {self._how_it_was_read()}"
        return error.reworded(message)

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """Name this line in any refusal raised within."""
        try:
            yield
        except InvalidInput as error:
            raise self.located(error, line) from None

    def weight(self, value: object) -> Weight:
        """Reads a row's weight. A row of weight 0 is as if blank."""
        text = plain_forms(str(value)).strip()
        millionths = parse_weight(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
        if millionths > self.options.max_weight * MILLION:
            message = f"The weight {quoted(value)} is above the limit of {self.options.max_weight:,}."
            raise LimitExceeded("weight_too_large", message)
        return amount(millionths, MILLION)

    def look_up(
        self, lookup: Lookup[Any], cells: Sequence[str], line_of: Callable[[int], int], dtype: type = np.int64
    ) -> NDArray[Any]:
        """Interpret many cells at once. `line_of` gives the line of the cell at an index."""
        try:
            return np.fromiter(map(lookup.__getitem__, cells), dtype, len(cells))
        except InvalidInput as error:
            refused = next(index for index, cell in enumerate(cells) if cell not in lookup)
            raise self.located(error, line_of(refused)) from None

    def parse(
        self,
        numbered: Iterable[tuple[int, T]],
        row_of: Callable[[T], Row | None],
        finish: Callable[[Batch, Sequence[int]], Batch] = lambda batch, lines: batch,
    ) -> Iterator[Batch]:
        """Yields batches from a layout that is parsed row by row. `row_of` gives None for no vote.

        `finish` does what is quicker for a whole batch.
        """
        numbered = iter(numbered)
        for first in numbered:
            # Flat lists, since an object kept for each vote would keep the garbage collector busy.
            items: list[int] = []
            places: list[int] = []
            lengths, weights, voters, details, lines = [], [], [], [], []
            for line, entry in chain([first], islice(numbered, ROWS_PER_BATCH - 1)):
                try:
                    row = row_of(entry)
                except InvalidInput as error:
                    raise self.located(error, line) from None
                if row is not None:
                    items += row.items
                    places += row.places or range(len(row.items))
                    lengths.append(len(row.items))
                    weights.append(row.weight)
                    voters.append(row.voter)
                    lines.append(line)
                    if row.details is not None:
                        details.append(row.details)
            ids, numbers, sizes = (np.array(values, np.int64) for values in (items, places, lengths))
            votes = weighted(Votes(ids, numbers, sizes, np.ones_like(sizes)), np.array(weights, np.float64))
            batch = Batch(votes, voters if any(voters) else None, details or None)
            yield self.batch(finish(batch, lines), lines)

    def batch(self, raw: Batch, lines: Sequence[int], subject: Callable[[int], str] | None = None) -> Batch:
        """Take out blanks (negative ids), repeated items and empty rows, and record what is left.

        `subject` says what to call the vote at a line, where that is more than the line.
        """
        votes = raw.votes
        if (votes.items < 0).any():
            votes = _keep(votes, np.flatnonzero(votes.items >= 0))
        votes = self._without_repeats(votes, lines)
        batch = replace(raw, votes=votes)
        filled = np.flatnonzero((votes.lengths > 0) & (votes.weights > 0))
        if len(filled) < len(votes):
            self.blank_rows += len(votes) - len(filled)
            batch = batch.take(filled)
        self._record(batch)
        if self.first_vote is None and len(filled):
            line = lines[filled[0]]
            self.first_vote = self._describe(
                votes.take(filled[:1]), subject(line) if subject else f"{self.unit} {line}"
            )
        return batch

    def _without_repeats(self, votes: Votes, lines: Sequence[int]) -> Votes:
        keys = votes.owners * len(self.items.names) + votes.items
        if are_distinct(keys, len(votes) * len(self.items.names)):
            return votes
        kept = _keep(votes, np.sort(np.unique(keys, return_index=True)[1]))
        shortened = np.flatnonzero(kept.lengths < votes.lengths)
        self.rows_with_repeats += len(shortened)
        self.first_repeat = self.first_repeat or lines[shortened[0]]
        return kept

    def _record(self, batch: Batch) -> None:
        votes = batch.counted().votes
        self.rows += len(batch.votes)
        self.kept.add(batch)
        self._millionths += sum(votes.weights.tolist()) * (MILLION // votes.unit)
        self.has_decimals |= votes.unit > 1
        if self.total_weight > MAX_TOTAL:
            raise LimitExceeded("weight_too_large", f"The votes weigh more than {MAX_TOTAL:,} in all.")
        growth = len(self.items.names) + 1 - len(self.weight_by_length)
        self.weight_by_length = np.pad(self.weight_by_length, (0, growth))
        self.weight_by_length += np.bincount(
            votes.lengths, votes.weights / votes.unit, len(self.weight_by_length)
        )

    def _describe(self, votes: Votes, subject: str) -> str:
        [places], weight = votes, amount(votes.weights[0], votes.unit)
        return vote_sentence(
            subject, [[self.items.names[item] for item in place] for place in places], weight
        )


def require_plain_weights(cells: Collection[str]) -> None:
    """Among whole numbers, 1.234 is more likely a count with a thousands separator."""
    broken = [cell for cell in cells if not re.fullmatch(r"\d+(\.0{1,2})?", cell)]
    has_counts = any(cell.isdecimal() and len(cell) > 1 for cell in cells)
    if broken and has_counts and all(re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell) for cell in broken):
        message = (
            f"The weight {quoted(broken[0])} may have decimals or a thousands separator. Write it as "
            f"{broken[0].replace('.', '')} or as {broken[0]}0."
        )
        raise InvalidInput("invalid_weight", message)


def weighted(votes: Votes, weights: Floats) -> Votes:
    """Returns the votes with these weights, in the smallest unit that holds them."""
    if not (weights % 1).any():
        return replace(votes, weights=weights.astype(np.int64))
    require_exact(float(weights.sum()) * MILLION, MILLION)
    return replace(votes, weights=np.rint(weights * MILLION).astype(np.int64), unit=MILLION).reduced()


def unweighted(items: Ints, lengths: Ints) -> Votes:
    """Makes votes without ties, each of weight 1."""
    return Votes(items, np.arange(len(items)), lengths, np.ones(len(lengths), np.int64))


def _keep(votes: Votes, entries: Ints) -> Votes:
    lengths = np.bincount(votes.owners[entries], minlength=len(votes))
    return replace(votes, items=votes.items[entries], places=votes.places[entries], lengths=lengths)
