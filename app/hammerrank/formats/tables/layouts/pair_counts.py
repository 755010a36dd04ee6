"""A row for each pair of items, with how often each side won."""

from collections.abc import Iterator

import numpy as np

from hammerrank.formats.batch import Batch
from hammerrank.formats.tables.body import Body
from hammerrank.formats.tables.layout import OPTIONAL, ROW_EXTRAS, TWO, Layout, Shape
from hammerrank.formats.tables.layouts import battles
from hammerrank.formats.tables.readers.pair_counts import (
    COUNTS,
    Pairs,
    amounts_of,
    pair_batches,
    with_kind_of_counts,
)
from hammerrank.times import NO_TIME


def _read(body: Body) -> Iterator[Batch]:
    reading, ids, amounts = body.reading, body.collector.items.find, amounts_of(body)
    wins, ties = reading.having("wins"), reading.having("tie")
    parts, segments = [], {"": 0}
    for chunk in body.chunks():
        counts = np.full((len(chunk.rows), 3), np.nan)
        counts[:, [*range(len(wins)), *[2] * len(ties)]] = chunk.read(amounts, wins + ties, float)
        tags, times = body.tags_in(chunk) or [None] * len(counts), body.times_in(chunk)
        numbers = np.array([segments.setdefault(text or "", len(segments)) for text in tags])
        times = np.full(len(counts), NO_TIME) if times is None else times
        sides = chunk.read(ids, reading.sides)
        parts.append(Pairs(np.array(chunk.lines), sides, counts, numbers, times))
    return pair_batches(parts, body, list(segments))


LAYOUT = Layout(
    [Shape("the wins of {side} over each other are under {wins}", side=TWO, wins=range(1, 3), tie=OPTIONAL)],
    battles.LAYOUT.finders,
    _read,
    offers_some=True,
    cells=COUNTS,
    complete=with_kind_of_counts,
    extras=ROW_EXTRAS - {"voter", "weight", "count"},
    unasked=(),
)
