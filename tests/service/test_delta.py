"""A delta's rows are the same however its votes were cut into batches."""

import io
from dataclasses import replace

import numpy as np
import pytest

from hammerrank.engine import pair_rows
from hammerrank.engine.votes import Votes
from hammerrank.service.voting.delta import Delta
from hammerrank.spool import Spool


@pytest.mark.parametrize("unit", [1, 1_000_000])
def test_small_and_large_batches_add_up_to_the_whole(unit):
    random = np.random.default_rng(0)

    def batch(items, count):
        chosen = [random.choice(items, 5, replace=False).tolist() for _ in range(count)]
        return Votes.from_places([[one[:2], *zip(one[2:])] for one in chosen], random.integers(-3, 4, count))

    batches = [batch(10, 2), batch(3_000, 2), batch(100, 400), batch(20, 1), batch(100, 1), batch(10, 2)]
    delta = Delta(unit, "")
    for count, votes in enumerate(batches, 1):
        delta.add_votes(votes)
        if count % 3 == 0:
            whole = Votes.concatenate(batches[:count])
            assert (
                delta.rows.tolist()
                == pair_rows.rows_for(replace(whole, weights=whole.weights * unit)).tolist()
            )
            assert delta.weight == whole.weights.sum() * unit


def test_spooled_arrays_keep_the_type_that_numpy_is_fast_with():
    spool = Spool(io.BytesIO())
    spool.add(np.arange(3))
    (back,) = spool
    assert (back.tolist(), back.dtype is np.dtype(np.int64)) == ([0, 1, 2], True)
