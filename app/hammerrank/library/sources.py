"""Reads votes from a file or a DataFrame, with the reader that the commands and the service use."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, Protocol, cast

from hammerrank import formats
from hammerrank.engine.weights import Weight, amounts
from hammerrank.errors import InvalidInput
from hammerrank.formats import OPTIONS, Reading, ReadOptions
from hammerrank.formats.phrases import count_of, quoted, some_of
from hammerrank.library.encoder import MAX_WEIGHT
from hammerrank.names import MAX_NAME_LENGTH
from hammerrank.option_names import as_keywords, for_library
from hammerrank.tags import decode
from hammerrank.times import NO_TIME, as_time


class DataFrame(Protocol):
    @property
    def columns(self) -> Any: ...


Source = str | os.PathLike[str] | BinaryIO | DataFrame
Adjust = Callable[[ReadOptions], ReadOptions]


class VoteSet:
    """Votes that have been read, and are held in memory."""

    def __init__(self, reading: Reading, library: str | None) -> None:
        self._reading, self._library = reading, library
        self._batches = [batch.counted() for batch in reading.batches]
        report = reading.report(reading.defaults.get("unranked", "ignore"))
        self.items: list[str] = list(reading.names)
        self.layout: str = report["layout"]
        self.weight: Weight = report["votes"]
        self.first_vote: str | None = report["first_vote"]
        self.unread_columns: list[str] = report["unread_columns"]
        self.notes = notes_on(reading, reading.defaults.get("unranked", "ignore"))

    def __len__(self) -> int:
        return sum(len(batch.votes) for batch in self._batches)

    @property
    def rankings(self) -> list[list[str | list[str]]]:
        """Each vote's ranking, best first, with a list for a tie, as the other functions take them."""
        names = self.items
        return [
            [names[place[0]] if len(place) == 1 else [names[item] for item in place] for place in vote]
            for batch in self._batches
            for vote in batch.votes
        ]

    @property
    def weights(self) -> list[Weight]:
        return [one for batch in self._batches for one in amounts(batch.votes.weights, batch.votes.unit)]

    @property
    def voters(self) -> list[str | None]:
        return [one for batch in self._batches for one in batch.voters or [None] * len(batch.votes)]

    @property
    def tags(self) -> list[dict[str, str]]:
        """Each vote's tags. Only the columns that the option `tags` chose are read."""
        return [decode(one) for batch in self._batches for one in batch.tags or [None] * len(batch.votes)]

    @property
    def times(self) -> list[datetime | None]:
        """Each vote's time, in UTC. Times are read only if `times` or `timezone` is given."""
        return [
            None if one == NO_TIME else as_time(one)
            for batch in self._batches
            for one in ([NO_TIME] * len(batch.votes) if batch.times is None else batch.times.tolist())
        ]

    def __repr__(self) -> str:
        return "\n".join(self.notes)


def read_votes(source: Source, **stated: Any) -> VoteSet:
    """The votes in a file or a pandas or Polars DataFrame. Anything unclear raises `InvalidInput`.

    The keywords are the commands' options for reading, such as `columns`, and `max_items` and `control`.
    """
    with naming_keywords(), opened(source, stated) as (reading, library):
        return VoteSet(reading, library)


def notes_on(reading: Reading, unranked: str, result: Sequence[str] = ()) -> list[str]:
    """Returns what was read, in words."""
    report = reading.report(unranked)
    counts = f"{count_of(report['items'], 'item')}, {count_of(report['votes'], 'vote')}"
    unread = report["unread_columns"]
    lines = [
        f"Read {report['layout']}: {counts}.",
        report["first_vote"],
        *result,
        f"Columns that were not read: {some_of(unread, 20)}." if unread else None,
        *(f"Merged {some_of(others)} into {quoted(name)}." for name, others in report["merged"].items()),
        *map(as_keywords, report["notes"]),
    ]
    return [line for line in lines if line]


@contextmanager
def naming_keywords() -> Iterator[None]:
    """Refusals name options as the library spells them."""
    try:
        yield
    except InvalidInput as error:
        raise error.reworded(for_library(error)) from None


@contextmanager
def opened(
    source: Source, stated: Mapping[str, Any], adjust: Adjust = lambda options: options
) -> Iterator[tuple[Reading, str | None]]:
    """Yields the reading, and the library that a DataFrame is from."""
    if unknown := stated.keys() - {*OPTIONS, "max_items", "control"}:
        raise TypeError(f"There is no option {min(unknown)!r}.")
    if isinstance(source, str | os.PathLike):
        with Path(source).expanduser().open("rb") as file:
            yield formats.read_votes(file, adjust(_options(stated))), None
    elif hasattr(type(source), "readinto"):
        yield formats.read_votes(cast(BinaryIO, source), adjust(_options(stated))), None
    else:
        yield _read_frame(source, stated, adjust)


def _read_frame(source: object, stated: Mapping[str, Any], adjust: Adjust) -> tuple[Reading, str]:
    from hammerrank.library.frames import frame_of

    if (frame := frame_of(source)) is None:
        message = (
            f"Give a path, a binary file or a DataFrame, not a {type(source).__name__}. "
            "For lists of items, use Ranker or combine_rankings."
        )
        raise InvalidInput("invalid_source", message)
    options = adjust(_options(stated, frame.headings))
    if frame.has_headings or options.states_a_table or options.cells:
        return formats.read_rows(frame.headings, frame.blocks, options), frame.library
    return formats.read_votes(frame.as_headless_file(), options), frame.library


def _options(stated: Mapping[str, Any], headings: Sequence[str] = ()) -> ReadOptions:
    given: dict[str, Any] = {name: value for name, value in stated.items() if value is not None}
    # A DataFrame's column goes by its number, since a name such as 2 would be taken for one.
    numbers = {heading: number for number, heading in enumerate(headings, 1)}
    for name in given.keys() & {"columns", "tags"}:
        if isinstance(value := given[name], Mapping):
            given[name] = {numbers.get(str(key), key): said for key, said in value.items()}
        elif name == "tags" and isinstance(value, list | tuple | set):
            given[name] = [numbers.get(str(column), column) for column in value]
        elif name == "tags":
            given[name] = numbers.get(str(value), value)
    control = given.get("control", ())
    given["control"] = (control,) if isinstance(control, str) else tuple(map(str, control))
    return ReadOptions(**given, max_weight=MAX_WEIGHT, max_name_length=10 * MAX_NAME_LENGTH)
