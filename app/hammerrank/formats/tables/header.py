"""Finds a table's header, under any title rows and over one, two or three rows."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, takewhile, zip_longest

from hammerrank.errors import InvalidInput
from hammerrank.formats.exported_settings import settings_in_heading
from hammerrank.formats.tables.cells import is_number, is_totals, value_of
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.rows import NumberedRow
from hammerrank.formats.tables.sampling import FEWEST_SAMPLE_ROWS, SAMPLE_CELLS
from hammerrank.formats.tables.sheets import Sheet
from hammerrank.formats.tables.words import folded, is_bookkeeping
from hammerrank.option_names import option

UNTITLED = "Untitled"
"""The title of `[Pizza]`."""

_MOST_TITLE_ROWS, _MOST_WIDE_TITLE_ROWS = 20, 3
_QUALTRICS_CODE = re.compile(r"(.+?)_\d+(_TEXT|_RANK)?", re.IGNORECASE)
_EXPORT_TAG = re.compile(r"^(\w+?)_\d+(?:_TEXT)?(?= - )")
"""As in `Mayor_2 - Ann`, whose number is no part of the question or the name."""
_MARKUP = re.compile(r"</[a-z]+>|<(br|img)\b[^<>]*>", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Header:
    sheet: Sheet
    first: int
    """Where it starts in the sheet's sample."""
    height: int
    """0 for a table that has none."""
    columns: list[Column]

    @property
    def rows(self) -> list[NumberedRow]:
        return self.sheet.sample[self.first : self.first + self.height]

    @property
    def body(self) -> list[NumberedRow]:
        """The rows of the sample that are under the header."""
        return self.sheet.sample[self.first + self.height :]

    @property
    def line(self) -> int:
        return self.rows[0][0] if self.height else 0

    @cached_property
    def exported_weights(self) -> Column | None:
        """Only our own CSV export has this column, whose heading says how to read the rest."""
        return next((column for column in self.columns if settings_in_heading(column.heading)), None)


def common_start(texts: Sequence[str]) -> str:
    pairs = zip(min(texts), max(texts), strict=False)
    return "".join(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def possible_headers(sheet: Sheet, line: int | None = None) -> Iterator[Header]:
    """Yields the sheet's possible headers from the top down, or only those that start at `line`."""
    rows = [cells for _, cells in sheet.sample]
    if sheet.starts_with_header:
        yield Header(sheet, 0, 1, [_under_its_key(c, sheet) for c in _plain_columns(rows[0], rows[1:])])
    elif line == 0:
        columns = _plain_columns([""] * max(map(len, rows), default=1), rows)
        yield Header(sheet, 0, 0, [replace(column, label=str(column.index + 1)) for column in columns])
    elif line is not None:
        lines = [number for number, _ in sheet.sample]
        if line not in lines:
            message = f"{option('header', line)} names an empty row, or one far from the top."
            raise InvalidInput("invalid_setting", message)
        yield from _headers_at(sheet, rows, lines.index(line))
    else:
        wide_rows, seen = 0, set[str]()
        for first, top in enumerate(rows[:_MOST_TITLE_ROWS]):
            if len(seen.intersection(top)) > 1 or wide_rows > _MOST_WIDE_TITLE_ROWS:
                return  # names from above come again, as they do in lists
            seen.update(filter(None, top))
            if sum(map(bool, top)) > 2:
                wide_rows += 1
            if (
                first
                and any(map(is_number, top))
                and sum(map(bool, rows[first - 1])) >= sum(map(bool, top)) - 1 > 0
            ):
                continue  # a row of data, or of a preamble such as `Year, 2027`
            yield from _headers_at(sheet, rows, first)
            if _qualtrics_height(rows[first : first + 3]):
                return


def _under_its_key(column: Column, sheet: Sheet) -> Column:
    """Reads `ranks.Oak` in nested records as a form's `ranks [Oak]` is read."""
    key = sheet.own_keys.get(column.heading)
    return replace(column, title=column.heading.removesuffix(f".{key}"), label=key) if key else column


def likeliest_header(sheet: Sheet, line: int | None) -> Header | None:
    """Returns the first header that is more than a title, to show a table that has no reading."""
    headers = list(islice(possible_headers(sheet, line), _MOST_TITLE_ROWS))
    wide = (header for header in headers if sum(bool(column.heading) for column in header.columns) > 1)
    return next(chain(wide, headers), None)


def _headers_at(sheet: Sheet, rows: list[list[str]], first: int) -> Iterator[Header]:
    if not sheet.is_text:  # a workbook's row ends at its last cell, so the header may be the shortest
        rows = [
            *rows[:first],
            rows[first] + [""] * (max(map(len, rows[first:])) - len(rows[first])),
            *rows[first + 1 :],
        ]
    top, below = rows[first], rows[first + 1] if first + 1 < len(rows) else []
    if height := _qualtrics_height(rows[first : first + 3]):
        yield Header(sheet, first, height, _qualtrics_columns(top, below, rows[first + height :]))
        return
    if _is_two_level(top, below):
        yield Header(sheet, first, 2, _two_level_columns(top, below, rows[first + 2 :]))
    # Dominion's last header row names the parties.
    if _are_units(below, rows[first + 2 : first + 4]) or below[:1] == ["CvrNumber"]:
        yield Header(sheet, first, 2, _plain_columns(top, rows[first + 2 :]))
    else:
        yield Header(sheet, first, 1, _plain_columns(top, rows[first + 1 :]))


def _cells_by_column(body: list[list[str]], width: int) -> list[tuple[str, ...]]:
    body = body[: max(SAMPLE_CELLS // max(width, 1), FEWEST_SAMPLE_ROWS)]
    padded = zip_longest(*(row[:width] for row in [[""] * width, *body]), fillvalue="")
    return [cells[1:] for cells in padded]


def _one_line(heading: str) -> str:
    """Puts a heading on one line, without the HTML of CIVS and Qualtrics. One that is only a tag stays."""
    if "<" in heading and _MARKUP.search(heading):
        heading = " ".join(html.unescape(re.sub(r"<[^<>]*>", " ", heading)).split()) or heading
    return re.sub(r"[\t\n\r]+", " ", heading).strip()


def _plain_columns(headings: list[str], body: list[list[str]]) -> list[Column]:
    body = [row for row in body if row != headings]
    if body and is_totals(body[-1]) and not any(map(is_totals, body[:-1])):
        body.pop()
    if "pollid" in map(str.casefold, headings):  # star.vote writes names as HTML
        headings = list(map(html.unescape, headings))
    columns = [
        Column(index, heading, *_title_and_label(heading), cells)
        for index, (heading, cells) in enumerate(
            zip(map(_one_line, headings), _cells_by_column(body, len(headings)), strict=True)
        )
    ]
    # `Ann [Green]` beside `Bob [Blue]` is a name, not a question with one item.
    sizes = Counter(column.title for column in columns)
    return [c if sizes[c.title] > 1 else replace(c, title="", label=c.heading) for c in columns]


def _title_and_label(heading: str) -> tuple[str, str]:
    if heading.endswith(("]", "］")):
        depth = 0
        for position in reversed(range(len(heading))):
            if heading[position] in "]］":
                depth += 1
            elif heading[position] in "[［":
                depth -= 1
            if not depth:
                return heading[:position].strip() or UNTITLED, heading[position + 1 : -1].strip()
    title, mark, label = heading.partition("!!")
    return (title, label.strip()) if mark and title and label.strip("! ") else ("", heading)


def _is_two_level(top: list[str], below: list[str]) -> bool:
    """Whether each question stands over its first column and its items below, as in SurveyMonkey."""
    pairs = list(zip_longest(top, below, fillvalue=""))
    spanned = [label for title, label in pairs[1:] if label and not title]
    stands_alone = any(
        (is_bookkeeping(title) and not label.strip("?-")) or folded(label) == "response"
        for title, label in pairs
    )
    return stands_alone and any(value_of(label) is None for label in spanned)


def _two_level_columns(top: list[str], below: list[str], body: list[list[str]]) -> list[Column]:
    columns, title = [], ""
    pairs = [(_one_line(over), _one_line(label)) for over, label in zip_longest(top, below, fillvalue="")]
    for index, ((over, label), cells) in enumerate(
        zip(pairs, _cells_by_column(body, len(pairs)), strict=True)
    ):
        title = over or title
        is_part = label and folded(label) not in ("response", "open-ended response")
        columns.append(Column(index, label if is_part else over, title, label if is_part else over, cells))
    return columns


def _are_units(row: list[str], next_rows: list[list[str]]) -> bool:
    """Whether the row holds units such as `(1-5)` or `rank`, under the headings and above numbers."""
    filled = [cell for cell in row if cell]
    if len(filled) < 2 or not next_rows or any(set(filled).intersection(cells) for cells in next_rows):
        return False
    over_numbers = [
        cell
        for cell, under in zip(row, next_rows[0], strict=False)
        if cell and value_of(cell) is None and value_of(under) is not None
    ]
    return all(cell[0] in "([" and cell[-1] in ")]" and "," not in cell for cell in filled) or (
        len(over_numbers) > 1 and len(over_numbers) >= len(filled) - 1 and len(set(over_numbers)) == 1
    )


def _qualtrics_height(rows: list[list[str]]) -> int:
    """Counts the rows of a Qualtrics header: codes, labels, then (in CSV) import ids. 0 if it is none."""
    if len(rows) == 3 and any(re.match(r"""\{\s*['"]importid""", cell, re.IGNORECASE) for cell in rows[2]):
        return 3
    pairs = zip(rows[0], rows[1], strict=False) if len(rows) > 1 else ()
    marks = {("responseid", "response id"), ("startdate", "start date"), ("v1", "responseid")}
    return 2 if any((code.casefold(), label.casefold()) in marks for code, label in pairs) else 0


def _qualtrics_columns(codes: list[str], headings: list[str], body: list[list[str]]) -> list[Column]:
    pairs = [
        (code, _EXPORT_TAG.sub(r"\1", " ".join(_one_line(heading).split())))
        for code, heading in zip_longest(codes, headings, fillvalue="")
    ]
    stems = [found[1] if (found := _QUALTRICS_CODE.fullmatch(code)) else "" for code, _ in pairs]
    by_stem: dict[str, list[str]] = {}
    for stem, (_, heading) in zip(stems, pairs, strict=True):
        by_stem.setdefault(stem, []).append(heading)
    starts = {stem: _question_and_dash(common_start(group)) for stem, group in by_stem.items()}
    columns = []
    for index, cells in enumerate(_cells_by_column(body, len(pairs))):
        (code, heading), stem = pairs[index], stems[index]
        start = starts[stem] if stem else ""
        title = f"{stem}: {start.rstrip(' -')}" if start else stem or code
        label = heading.removeprefix(start)
        columns.append(Column(index, label, title, label, cells, code))
    return columns


def _question_and_dash(shared: str) -> str:
    """Returns the text up to the dash before an item. Older exports put no spaces around it."""
    question, dash, _ = shared.rpartition(" - " if " - " in shared else "-")
    return question + dash
