"""Finds numbered pairs of columns that each name an item and rank it, as `system1` and `system1rank` do."""

from collections.abc import Iterator, Sequence

from hammerrank.formats.phrases import some_of
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header
from hammerrank.formats.tables.recognition.grid import Grid
from hammerrank.formats.tables.recognition.proposal import Proposal, only_if, rows_of, share
from hammerrank.formats.tables.table_reading import TableReading
from hammerrank.formats.tables.words import ITEM, RANK, SCORE, VOTER


def _is_index(word: str) -> bool:
    return word.isdigit() or len(word) == 1


def unnumbered(column: Column) -> tuple[str, ...]:
    return tuple(word for word in column.words if not _is_index(word))


def numbered_alike(columns: Sequence[Column]) -> list[dict[str, Column]]:
    """Those whose headings differ only in a number or a letter, by which they are listed. The most first."""
    runs: dict[tuple[tuple[str, ...], ...], dict[str, Column]] = {}
    for column in columns:
        words = column.words
        for at, word in enumerate(words):
            if _is_index(word):
                runs.setdefault((words[:at], words[at + 1 :]), {})[word] = column
    return sorted((run for run in runs.values() if len(run) > 1), key=len, reverse=True)


def find_slots(header: Header, columns: Sequence[Column], forced: bool) -> Iterator[Proposal]:
    for role, words in (("rank", RANK), ("score", SCORE)):
        worded = [column for column in columns if column.is_numeric and words & set(column.words)]
        for numbers in numbered_alike(worded):
            given = list(numbers.values())
            if not (forced or (Grid.of(given).has_ranks() if role == "rank" else len(given) > 2)):
                continue
            runs = numbered_alike([column for column in columns if column not in worded])
            named = [[run[index] for index in numbers] for run in runs if run.keys() >= numbers.keys()]
            if names := max(filter(_name_items, named), key=lambda run: run[0].is_text, default=None):
                reading = TableReading.of(header, shown=names, **{role: given})
                assumption = f"the highest of {some_of([column.name for column in given])} wins each row"
                yield only_if(assumption, reading, forced or role == "rank")


def _name_items(columns: list[Column]) -> bool:
    words, rows = set(columns[0].words), rows_of(columns)
    are_names = columns[0].is_text or bool(words & (ITEM | {"id"}))
    cells = [cell for row in rows for cell in row]
    recur = len(cells) < 20 or len(set(cells)) <= 0.9 * len(cells) or bool(words & ITEM)
    return (
        are_names and recur and not words & VOTER and share(len(set(row)) == len(row) for row in rows) >= 0.9
    )
