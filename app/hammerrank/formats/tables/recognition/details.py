"""Completes a reading whose roles are known: what its cells are, and whether anything needs asking."""

from collections import Counter
from dataclasses import replace

from hammerrank.formats.options import ReadOptions
from hammerrank.formats.phrases import some_of
from hammerrank.formats.tables.cells import MOST_LABELS, as_no_answer, as_scale, is_unplaced, value_of
from hammerrank.formats.tables.controls import with_controls
from hammerrank.formats.tables.recognition.grid import Grid, why_not_ranks
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.tags_and_times import with_tags_and_time
from hammerrank.formats.tables.thousands import require_plain_counts
from hammerrank.formats.tables.words import asks_for_order
from hammerrank.formats.ways import RANKS_OR_SCORES, Unclear

_NUMBERS = ("item", "judge", "rank", "score")


def completed(reading: TableReading, options: ReadOptions) -> TableReading:
    """Adds what the caller stated, and otherwise what the cells show. Refuses if they leave a doubt."""
    layout = reading.layout
    reading = replace(
        reading, cells=options.cells if options.cells in layout.cells else None, options=options
    )
    if reading.having("sides"):
        reading = replace(reading, separator=options.separator or reading.separator)
    reading = with_controls(with_tags_and_time(reading))
    require_plain_counts(reading)
    reading = layout.complete(reading)
    if not layout.grid:
        return reading
    _require_numbers(reading)
    if reading.header.exported_weights in reading.having("weight"):
        return replace(reading, cells="ranks")
    return replace(reading, cells=_direction(reading, layout.grid(reading)))


def _direction(reading: TableReading, grid: Grid) -> str:
    """Settles whether the numbers are ranks or scores."""
    if reading.cells == "ranks" and grid.starts_at_zero():
        return "ranks-from-0"
    if reading.cells or reading.options.scale:
        return reading.cells or "ranks"
    if reading.having("score"):
        return "scores"
    is_asked = bool(reading.having("rank")) or asks_for_order(reading.title)
    if reason := why_not_ranks(grid, reading.having(*_NUMBERS), reading.title, is_asked):
        raise Unclear("ambiguous_cells", f"The cells may be scores and not ranks: {reason}.", RANKS_OR_SCORES)
    return "ranks"


def _require_numbers(reading: TableReading) -> None:
    """Names every word that recurs among the numbers at once. A stray one is refused by its line."""
    answers = sum((column.answers for column in reading.having(*_NUMBERS)), Counter[str]())
    words = [cell for cell in answers if value_of(cell) is None and not is_unplaced(cell)]
    if sum(answers[word] for word in words) > 2:
        listed = some_of(words, MOST_LABELS)
        ways = [as_no_answer(words)] if len(words) < len(answers) else []
        if not ways and len(words) <= MOST_LABELS:
            ways = [as_scale(words)]
        raise Unclear("invalid_cell", f"These cells are not numbers: {listed}.", ways)
