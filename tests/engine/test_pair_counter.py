"""Counts are the same however their votes were cut into batches."""

import io
from dataclasses import replace

import numpy as np
import pytest

from hammerrank.engine.pair_counter import PairCounter
from hammerrank.engine.pair_table import PairTable
from hammerrank.engine.votes import Votes
from hammerrank.spool import Spool


@pytest.mark.parametrize("unit", [1, 1_000_000])
def test_small_and_large_batches_add_up_to_the_whole(unit):
    random = np.random.default_rng(0)

    def batch(items, count):
        chosen = [random.choice(items, 5, replace=False).tolist() for _ in range(count)]
        return Votes.from_places([[one[:2], *zip(one[2:])] for one in chosen], random.integers(-3, 4, count))

    batches = [batch(10, 2), batch(3_000, 2), batch(100, 400), batch(20, 1), batch(100, 1), batch(10, 2)]
    batches[2] = replace(batches[2], unit=unit)
    counter = PairCounter()
    for count, votes in enumerate(batches, 1):
        counter.add_votes(votes)
        if count % 3 == 0:
            table, whole = counter.table(), PairTable.of(Votes.concatenate(batches[:count]))
            assert np.array_equal(table.rows(), whole.rows())
            assert (table.total, table.unit) == (whole.total, unit)


def test_spooled_arrays_keep_the_type_that_numpy_is_fast_with():
    spool = Spool(io.BytesIO())
    spool.append(np.arange(3))
    (back,) = spool
    assert (back.tolist(), back.dtype is np.dtype(np.int64)) == ([0, 1, 2], True)
