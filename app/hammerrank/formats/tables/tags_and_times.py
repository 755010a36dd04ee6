"""Finds the columns that were chosen as tags, and the one that holds each row's time.

Neither changes how the votes are read, so a column can be a tag and have another role as well.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from hammerrank.errors import InvalidInput, LimitExceeded
from hammerrank.formats.export import CSV_TAG_PREFIX
from hammerrank.formats.extras.summary import no_tags_in
from hammerrank.formats.option_values import Pairs, is_zone, spelled
from hammerrank.formats.options import ReadOptions
from hammerrank.formats.phrases import quoted
from hammerrank.formats.spreadsheet import from_spreadsheet_text
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header
from hammerrank.formats.tables.table_reading import (
    Roles,
    TableReading,
    columns_called,
    no_such_column,
    parse_roles,
)
from hammerrank.formats.tables.words import PROMPTS
from hammerrank.formats.ways import Unclear, Way
from hammerrank.names import name_key, single_spaced
from hammerrank.option_names import option
from hammerrank.tags import MAX_TAG_LENGTH, MAX_TAGS, PROMPT, clean_tag_name

if TYPE_CHECKING:
    from hammerrank.formats.extras.time_reader import TimeReader

_WHEN = r"( ?(date|time|date ?time|time ?stamp|at|on))"
_TIME_HEADINGS = (
    rf"(recorded|completion|completed|submission|submit|submitted|cast|vote|voted|response){_WHEN}"
    r"|date (submitted|completed)|submitted|time ?stamp|tstamp|ts|marca temporal|marca de tiempo|horodat\w+"
    r"|zeitstempel|carimbo de data hora|tijdstempel|タイムスタンプ",
    rf"(end|finished){_WHEN}",
    rf"(start|started|created|creation){_WHEN}|date (created|started)|created",
    rf"(match|game|event|tourney|race|interview|survey|poll|battle){_WHEN}|date ?time|date|day|time|when"
    r"|fecha|data|datum|日付|日時|日期",
)
"""The likeliest first. Any other date, such as one of birth, is an answer and not the time of one."""
_CELLS_TO_JUDGE = 200
_LEADING_COLUMNS = 3
_MOST_COMMAS_IN_A_HEADING = 20
_QUALTRICS_ZONE = re.compile(r'"timeZone":\s*"([^"]+)"')


def with_tags_and_time(reading: TableReading) -> TableReading:
    header, options = reading.header, reading.options
    stated = parse_roles(options.columns, header)
    tags = chosen_tags(header, options, stated)
    roles = {column: role for column, role in reading.roles.items() if role not in ("tag", "time")}
    if "tag" not in reading.layout.extras:
        if tags:
            raise no_tags_in(reading.layout.name)
        return reading
    taken = {column for column, role in (stated | roles).items() if role not in ("round", "tag")}
    time = find_time(header, options, stated, taken)
    return _with_prompts(replace(reading, roles=roles, tags=tags, time=time), options, stated)


def _with_prompts(reading: TableReading, options: ReadOptions, stated: Roles) -> TableReading:
    """Adds the column that says what both sides answered, which is kept without being chosen."""
    is_chosen = PROMPT in map(name_key, reading.tags)
    if is_chosen or options.prompts == "none" or "prompt" not in reading.layout.unasked:
        return reading
    found = [
        column
        for column in reading.header.columns
        if column.is_named(PROMPTS)
        and stated.get(column, "tag") == "tag"
        and reading.roles.get(column, "question") == "question"
        and column.answers
    ]
    if not found:
        return reading
    # An id is quicker to read than a text, and a column of questions may be the one that splits a topic.
    column = min(found, key=lambda column: ("id" not in column.words, column in reading.roles))
    if options.prompts == "column":
        return replace(reading, prompt=column)
    if len(reading.tags) >= MAX_TAGS:
        message = f"Choose at most {MAX_TAGS - 1} tags, as the prompts in {quoted(column.name)} are one."
        raise LimitExceeded("too_many_tags", message)
    return replace(reading, tags={**reading.tags, PROMPT: column})


def chosen_tags(header: Header, options: ReadOptions, stated: Roles) -> dict[str, Column]:
    """Returns the columns that are kept as tags, by each tag's name."""
    roles = dict.fromkeys(_exported_tags(header), "tag") | stated
    names = {column: _name_of(column) for column, role in roles.items() if role == "tag"}
    for column, name in listed_tags(options.tags, header):
        names[column] = name or _name_of(column)
    for wanted in options.needed_tags:
        name, column = tag_called(wanted, {name: column for column, name in names.items()}, header)
        names[column] = name
    tags: dict[str, Column] = {}
    for column, name in names.items():
        if name_key(name) in map(name_key, tags):
            renamed = (str(column.index + 1), f"{name} {column.index + 1}")
            way = Way(f"one is called {quoted(renamed[1])}", {"tags": spelled([*options.tags, renamed])})
            raise Unclear("invalid_tag", f"Two tags are called {quoted(name)}.", [way])
        tags[name] = column
        if len(tags) > MAX_TAGS:
            raise LimitExceeded("too_many_tags", f"Choose at most {MAX_TAGS} columns as tags.")
    return tags


def tag_called(wanted: str, tags: Mapping[str, Column], header: Header) -> tuple[str, Column]:
    """Finds a tag by its own name, or by what its column is called."""
    by_key = {name_key(name): (name, column) for name, column in tags.items()}
    if found := by_key.get(name_key(single_spaced(wanted))):
        return found
    column = column_called(wanted, header)
    return next((name for name in tags if tags[name] is column), _name_of(column)), column


def tag_names(tags: Mapping[str, Column], header: Header, options: ReadOptions) -> dict[str, str]:
    """The name of each tag that the caller needs, by what they called it."""
    return {wanted: tag_called(wanted, tags, header)[0] for wanted in options.needed_tags}


def listed_tags(entries: Pairs, header: Header) -> Iterator[tuple[Column, str]]:
    """Yields each column that the option `tags` names, with the name given for its tag, or a blank."""
    are_whole = all(columns_called(wanted, header.columns) for wanted, _ in entries)
    while entries:
        wanted, name, used = (*entries[0], 1) if are_whole else _longest_heading(entries, header)
        column = column_called(wanted, header)
        if name_key(name.strip()) in map(name_key, column.answers):
            raise _value_for_a_name(column, name.strip())
        yield column, clean_tag_name(name) if name.strip() else ""
        entries = entries[used:]


def _longest_heading(entries: Pairs, header: Header) -> tuple[str, str, int]:
    """Mends a heading that was typed without quotes, and so was split at its commas or equals sign.

    Returns the first column, its tag's name, and the number of entries that they took.
    """
    typed = [f"{wanted}={name}" if name else wanted for wanted, name in entries[:_MOST_COMMAS_IN_A_HEADING]]
    for used in range(len(typed), 0, -1):
        last, name = entries[used - 1]
        unnamed, named = ",".join(typed[:used]), ",".join([*typed[: used - 1], last])
        if columns_called(unnamed, header.columns):
            return unnamed, "", used
        if columns_called(named, header.columns):
            return named, name, used
    return *entries[0], 1


def _value_for_a_name(column: Column, value: str) -> InvalidInput:
    message = (
        f"{quoted(value)} is a value in {quoted(column.name)}, but {option('tags')} would make it the tag's "
        f"name. To rank only those votes, use {option('tag')}."
    )
    return InvalidInput("invalid_tag", message)


def column_called(wanted: str, header: Header) -> Column:
    found = columns_called(wanted, header.columns)
    found = found or [c for c in header.columns if name_key(_name_of(c)) == name_key(single_spaced(wanted))]
    if not found:
        raise no_such_column(wanted, header)
    if len(found) > 1:
        numbers = ", ".join(str(column.index + 1) for column in found[:20])
        raise InvalidInput("unknown_column", f"{quoted(wanted)} fits the columns {numbers}. Give one number.")
    return found[0]


def _exported_tags(header: Header) -> list[Column]:
    """Returns the columns of tags that our own CSV export has before its weights."""
    before = header.columns[: header.exported_weights.index] if header.exported_weights else []
    return [column for column in before if column.heading.startswith(CSV_TAG_PREFIX)]


def _name_of(column: Column) -> str:
    """Returns the column's heading, as far as a tag's name can hold it."""
    heading = column.heading or column.name
    if heading.startswith(CSV_TAG_PREFIX):
        heading = from_spreadsheet_text(heading).removeprefix(CSV_TAG_PREFIX)
    name = single_spaced("".join(c if c.isprintable() and c != ":" else " " for c in heading[:1_000]))
    name = name if len(name) <= MAX_TAG_LENGTH else f"{name[: MAX_TAG_LENGTH - 1]}…"
    return clean_tag_name(name or f"column {column.index + 1}")


def find_time(
    header: Header, options: ReadOptions, stated: Roles, taken: Collection[Column] = ()
) -> "tuple[Column, TimeReader] | None":
    if not options.wants_times:
        return None
    from hammerrank.formats.extras.time_reader import TimeReader

    named = [column for column, role in stated.items() if role == "time"]
    column = named[0] if named else _likeliest_time([c for c in header.columns if c not in taken])
    if column is None:
        return None
    last_row = header.rows[-1][1] if header.height else []
    found = _QUALTRICS_ZONE.search("".join(last_row[column.index : column.index + 1]))
    zone = found and ("UTC" if found[1] == "Z" else found[1])
    zone = zone or ("UTC" if {"utc", "gmt"} & set(column.words) else None)
    return column, TimeReader(column.name, options, zone if zone and is_zone(zone) else None, bool(named))


def _likeliest_time(columns: list[Column]) -> Column | None:
    from hammerrank.formats.extras.dates import read_dates, shows_the_hour

    def holds_times(column: Column) -> bool:
        cells = list(islice(column.answers, _CELLS_TO_JUDGE))
        # Under `time`, a short number is more likely how long something took than a spreadsheet's day.
        is_duration = "time" in column.words and column.is_numeric and column.numbers.max() < 1e8
        times = max(int(read_dates(cells).is_readable.sum()), sum(map(shows_the_hour, cells)))
        return 2 * times > len(cells) and not is_duration

    for pattern in _TIME_HEADINGS:
        for column in columns:
            words = " ".join(word for word in column.words if word not in ("utc", "gmt", "local", "unix"))
            if re.fullmatch(pattern, words) and holds_times(column):
                return column
    # In any language, a form's export starts with when it was sent, or begun and then sent.
    leading = [c for c in columns if c.index < _LEADING_COLUMNS and c.answers.total() == len(c.cells) > 0]
    stamped = [column for column in leading if shows_the_hour(column.cells[0]) and holds_times(column)]
    return stamped[-1] if stamped else None
