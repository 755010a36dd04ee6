"""Chooses among the readings of a table, applies one, and says what it passed over."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from hammerrank.errors import InvalidInput, LimitExceeded
from hammerrank.formats.batch import Batch
from hammerrank.formats.collector import VoteCollector
from hammerrank.formats.lookup import Lookup
from hammerrank.formats.options import EXTRA_ROLES, TABLE_LAYOUTS, ReadOptions
from hammerrank.formats.phrases import quoted, some_of
from hammerrank.formats.tables.body import apply_reading
from hammerrank.formats.tables.body_rows import body_rows
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.earlier_readings import fitting_readings, save_reading
from hammerrank.formats.tables.header import UNTITLED, likeliest_header
from hammerrank.formats.tables.layouts.item_columns import write_in_columns
from hammerrank.formats.tables.recognition import propose
from hammerrank.formats.tables.recognition.details import completed
from hammerrank.formats.tables.recognition.extras import may_be_weights
from hammerrank.formats.tables.recognition.proposal import Proposal
from hammerrank.formats.tables.rows import Rows
from hammerrank.formats.tables.sheets import MOST_COLUMNS, Sheet
from hammerrank.formats.tables.table_reading import TableReading, with_role
from hammerrank.formats.tables.words import folded
from hammerrank.formats.ways import Unclear, Way
from hammerrank.option_names import option

MOST_QUESTIONS = 1_000

_MOST_LISTED = 20


def proposals_in(sheets: Sequence[Sheet], collector: VoteCollector) -> list[Proposal]:
    """Starts from the first earlier reading under which the table has the layout that it had then."""
    for sheet in sheets:
        if (width := max((len(cells) for _, cells in sheet.sample), default=0)) > MOST_COLUMNS:
            collector.items.require_room(width)
    for fit in fitting_readings(sheets, collector.options):
        with suppress(InvalidInput):
            proposals = _proposals(fit.sheets, fit.options)
            if any(proposal.reading.layout.name == fit.layout for proposal in proposals):
                collector.read_as_earlier(fit.import_id, fit.options)
                return proposals
    return _proposals(sheets, collector.options)


def _proposals(sheets: Sequence[Sheet], options: ReadOptions) -> list[Proposal]:
    if options.columns and len(sheets) > 1:
        sheets = sheets_called("", sheets)
    return [proposal for sheet in sheets for proposal in propose(sheet, options)]


def sheets_called(wanted: str, sheets: Sequence[Sheet]) -> list[Sheet]:
    names = [sheet.name for sheet in sheets]
    if len(matching := _matching(wanted, names)) != 1:
        message = (
            f"The file has the sheets {some_of(names, _MOST_LISTED)}. Choose one with {option('sheet')}."
        )
        ways = [Way(f"the votes are in {quoted(name)}", {"sheet": name}) for name in names]
        raise Unclear("ambiguous_question", message, ways)
    return [sheets[matching[0]]]


def no_ranking(sheets: Sequence[Sheet], collector: VoteCollector, reason: str | None) -> InvalidInput:
    """Returns a refusal that says what was seen. It advises no reading, since none has evidence."""
    wanted = collector.options.format
    start = (
        f"No columns fit {option('format', wanted)}" if wanted in TABLE_LAYOUTS else "No ranking was found"
    )
    message = f"{start}: {reason}." if reason else f"{start}."
    header = likeliest_header(sheets[0], collector.options.header)
    if header and len(header.columns) > 1:
        seen = [f"{quoted(column.name, 30)} ({_kind(column)})" for column in header.columns[:8]]
        more = f" and {len(header.columns) - len(seen):,} more" if len(header.columns) > len(seen) else ""
        message += (
            f" The columns are {', '.join(seen)}{more}. Their roles are stated with {option('columns')}."
        )
    return InvalidInput("unknown_layout", message)


def _kind(column: Column) -> str:
    if column.is_numeric and len(column.numbers):
        return f"{column.numbers.min():.12g} to {column.numbers.max():.12g}"
    return "empty" if not column.answers else "dates or addresses" if column.has_stamps else "text"


def choose(proposals: list[Proposal], collector: VoteCollector) -> TableReading:
    """Returns the only certain reading, or the one that the option `question` names."""
    several_sheets = len({proposal.reading.header.sheet.name for proposal in proposals}) > 1
    names = [f"{p.reading.header.sheet.name}: {p.name}" if several_sheets else p.name for p in proposals]
    certain = [index for index, proposal in enumerate(proposals) if not proposal.doubt]
    wanted = collector.options.question
    is_stated = bool(collector.options.columns) and len(proposals) == 1
    if len(certain) == 1 and (is_stated or proposals[certain[0]].reading.having("question")):
        wanted = None
    if wanted is None and not certain:
        ways = [way for proposal in proposals for way in proposal.stated(collector.options)]
        message = f"The file does not show how to read it. {proposals[0].reason}".rstrip()
        raise Unclear("ambiguous_layout", message, ways)
    chosen = certain[0] if wanted is None and len(certain) == 1 else _one_of(names, wanted)
    if others := [name for index, name in enumerate(names) if index != chosen]:
        collector.note(
            f"Read {quoted(names[chosen])}. {option('question')} chooses another: {some_of(others)}."
        )
    return proposals[chosen].reading


def _one_of(names: Sequence[str], wanted: str | None, other_ways: Sequence[Way] = ()) -> int:
    matching = [] if wanted is None else _matching(wanted, names)
    if len(matching) == 1:
        return matching[0]
    problem = "The file has several ranking questions"
    if wanted is not None:
        problem = f"{quoted(wanted)} fits {'several' if matching else 'none'} of the file's ranking questions"
    listing = "; ".join(f"{number}. {quoted(name)}" for number, name in enumerate(names[:_MOST_LISTED], 1))
    more = f"; and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    message = f"{problem}: {listing}{more}. {option('question')} takes a number, or part of a title."
    meant = matching or range(len(names))
    ways = [
        Way(f"you mean {quoted(names[at])}", {"question": _key_of(at, names)}) for at in meant[:_MOST_LISTED]
    ]
    raise Unclear("ambiguous_question", message, [*other_ways, *ways])


def _key_of(index: int, names: Sequence[str]) -> str:
    """A question's number, unless that is the title of another."""
    return str(index + 1) if _matching(str(index + 1), names) == [index] else names[index]


def _matching(wanted: str, names: Sequence[str]) -> list[int]:
    wanted, keys = folded(wanted), list(map(folded, names))
    if wanted in keys:
        return [index for index, key in enumerate(keys) if key == wanted]
    by_number = [index for index in range(len(keys)) if wanted == str(index + 1)]
    return by_number or [index for index, key in enumerate(keys) if wanted.removesuffix("…") in key]


def read_chosen(
    proposals: list[Proposal], sheets: Sequence[Sheet], collector: VoteCollector
) -> Iterator[Batch]:
    reading = completed(choose(proposals, collector), collector.options)
    column, options = reading.one("question"), collector.options
    is_asked_for = options.question or any(role == "question" for _, role in options.columns)
    # In a log of battles, it is the prompt that both sides answered. As a tag, it tells segments apart.
    if column and not is_asked_for and (reading.layout.name == "battles" or column in reading.tags.values()):
        roles = {c: role for c, role in reading.roles.items() if c is not column}
        roles |= {column: "round"} if reading.layout.name == "item-rows" else {}
        reading, column = replace(reading, roles=roles), None
    if not column:
        return read_rows_as(reading, body_rows(reading, collector), sheets, collector)
    title_of = question_titles(column)
    cells = (rows.cells([column.index]).texts for rows in body_rows(reading, VoteCollector(options)))
    titles = list(dict.fromkeys(title_of[cell] for texts in cells for cell in texts))
    role = "round" if reading.layout.name == "item-rows" else "ignored"
    pooled = Way("they are all one", with_role(options, column, role))
    title = "".join(titles)
    if len(titles) > 1 or options.question is not None:
        title = titles[_one_of(titles, options.question, [pooled] if options.question is None else [])]
    chosen = (
        rows.where(rows.test(column.index, lambda cell: title_of[cell] == title))
        for rows in body_rows(reading, collector)
    )
    return read_rows_as(reading.for_one_question(title), chosen, sheets, collector)


def question_titles(column: Column) -> Lookup[str]:
    def title_in(cell: str) -> str:
        if len(titles) >= MOST_QUESTIONS:
            message = f"The column {quoted(column.name)} names more than {MOST_QUESTIONS:,} questions."
            raise LimitExceeded("too_many_questions", message)
        return " ".join(cell.split()) or UNTITLED

    titles = Lookup(title_in)
    return titles


def read_rows_as(
    reading: TableReading,
    rows: Iterable[Rows],
    sheets: Sequence[Sheet],
    collector: VoteCollector,
    read_elsewhere: Iterable[Column] = (),
) -> Iterator[Batch]:
    header = reading.header
    vote_columns = [column for column, role in reading.roles.items() if role not in EXTRA_ROLES]
    collector.saved_reading = save_reading(
        header, collector.options, reading.layout.name, vote_columns, reading.title
    )
    collector.notes += header.sheet.notes
    if len(sheets) > 1:
        collector.note(f"Read the sheet {quoted(header.sheet.name)}.")
    if header.first:
        collector.note(
            f"The header is at {collector.unit.lower()} {header.line}. The text above it was skipped."
        )
    if weight := reading.weight:
        collector.note(f"The column {quoted(weight.name)} was read as each row's weight.")
        may_be_people = weight.highest > 1 and not (weight.numbers % 1).any()
        if may_be_people and reading.has_sampling_weights:
            advice = option("columns", f"{weight.index + 1}=count")
            collector.note(f"Each row is one voter, whatever it weighs. To count people, add {advice}.")
    if reading.prompt:
        collector.note(f"The column {quoted(reading.prompt.name)} was read as each vote's prompt.")
    used = {
        *reading.columns_read,
        *read_elsewhere,
        *write_in_columns(reading.having("item"), header.columns).values(),
    }
    unread = [
        column for column in header.columns if column not in used and (column.heading or column.answers)
    ]
    collector.unread_columns = [column.name for column in unread]
    for column in (column for column in unread if may_be_weights(column, reading)):
        with suppress(InvalidInput):  # the note is only for cells that can be read as weights
            list(map(collector.weight, column.answers))
            advice = option("columns", f"{column.index + 1}=weight")
            collector.note(
                f"The column {quoted(column.name)} may hold weights, but was not read. If so, add {advice}."
            )
    return apply_reading(reading, rows, collector)
