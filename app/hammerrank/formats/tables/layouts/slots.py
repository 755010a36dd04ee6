"""Numbered pairs of columns that each name an item and rank it, as `system1` and `system1rank` do."""

from collections.abc import Iterator, Sequence

from hammerrank.errors import InvalidInput
from hammerrank.formats.batch import Batch
from hammerrank.formats.tables.body import Body
from hammerrank.formats.tables.columns import Column, answers_in, numbered_alike, rows_of, without_repeats
from hammerrank.formats.tables.layout import SEVERAL, Finder, Layout, Shape
from hammerrank.formats.tables.readers.numbers import ordered, sort_keys
from hammerrank.formats.tables.readers.places import item_ids, padding_in
from hammerrank.formats.tables.recognition.grid import Grid
from hammerrank.formats.tables.recognition.proposal import Proposal, Table
from hammerrank.formats.tables.words import ITEM, RANK, SCORE, VOTER

_MOST_RUNS = 20


def _find(table: Table) -> Iterator[Proposal]:
    # Rows past the sample may fill a slot that is blank in it.
    runs = numbered_alike([column for column in table.columns if column.is_numeric or not column.answers])
    for numbers in [run for run in runs if len(answers_in(run.values())) > 1][:_MOST_RUNS]:
        given = list(numbers.values())
        is_score, is_worded = given[0].says(SCORE), given[0].says(RANK | SCORE)
        may_order = len(given) > 2 if is_score else Grid.of(given).has_ranks()
        if (may_order or (table.is_asked_for and is_worded)) and (
            names := _names_beside(numbers, table.columns)
        ):
            is_certain = table.is_asked_for or (is_worded and not is_score)
            yield table.propose(is_certain, "", shown=names, **{"score" if is_score else "rank": given})


def _names_beside(numbers: dict[str, Column], columns: Sequence[Column]) -> list[Column] | None:
    stem = next(iter(numbers.values())).stem
    others = [c for c in columns if not c.says(RANK | SCORE) and c.stem != stem]
    runs = [[run[at] for at in numbers] for run in numbered_alike(others) if run.keys() == numbers.keys()]
    return max(filter(_name_items, runs), key=lambda run: run[0].is_text, default=None)


def _name_items(columns: list[Column]) -> bool:
    words, rows = set(columns[0].words), rows_of(columns)
    are_names = columns[0].is_text or bool(words & (ITEM | {"id"}))
    cells = [cell for row in rows for cell in row]
    recur = len(cells) < 20 or len(set(cells)) <= 0.9 * len(cells) or bool(words & ITEM)
    return are_names and recur and not words & VOTER and without_repeats(rows) >= 0.9


def _read(body: Body) -> Iterator[Batch]:
    names, numbers = body.reading.having("shown"), body.reading.having("rank", "score")
    if len(names) != len(numbers):
        message = f"{len(names)} columns are shown, so as many need a rank or a score, not {len(numbers)}."
        raise InvalidInput("invalid_setting", message)
    ids, keys = item_ids(body.collector, padding_in(names)), sort_keys(body)
    return body.batches(lambda chunk: ordered(chunk.read(keys, numbers, float), chunk.read(ids, names)))


LAYOUT = Layout(
    [
        Shape("{rank} rank the items under {shown}", shown=SEVERAL, rank=SEVERAL),
        Shape("{score} score the items under {shown}", shown=SEVERAL, score=SEVERAL),
    ],
    [Finder(_find)],
    _read,
    {"purpose": "poll"},
    offers_some=True,
    grid=lambda reading: Grid.of(reading.having("rank", "score")).without_unranked_zeros(),
    unasked=["weight", "voter", "prompt"],
)
