"""The default method and the library, beside the gem and pref_voting."""

import math
from functools import partial
from unittest.mock import patch

import numpy as np

import hammerrank
from benchmarks.generated import generate_rankings, generate_votes
from benchmarks.harness import Row, best_seconds, measure
from benchmarks.peers import gem_seconds_to_order, pref_voting_seconds_to_order
from hammerrank.engine import compiled
from hammerrank.engine.counts import Counts
from hammerrank.engine.ranking import rank
from hammerrank.engine.rules import Rules


def rows(seed):
    for items, votes, target in [(50, 20_000, None), (300, 100_000, 300), (1_000, 200_000, 1_000)]:
        counts = Counts.of(generate_votes(items, votes, seed), items)
        peers = {"the gem": gem_seconds_to_order(generate_rankings(items, votes, seed))}
        if items <= 300:
            peers["pref_voting"] = pref_voting_seconds_to_order(counts)
        peer, size = min(peers, key=peers.get), f"{items:,} items, {votes:,} votes"
        others = ", ".join(f"{name} takes {seconds:.2f} s" for name, seconds in peers.items() if name != peer)
        to_order = partial(rank, counts, np.arange(items), Rules())
        with patch.object(compiled, "SECONDS_TO_LOAD_NUMBA", 0):
            yield Row(
                "Counts to order", "library", size, measure(to_order, 10), peer, peers[peer], target, others
            )
        if items == 300:
            under_auto = partial(rank, counts, np.arange(items), Rules(smoothing="auto"))
            with patch.object(compiled, "SECONDS_TO_LOAD_NUMBA", 0):
                ours = measure(under_auto, 10)
            yield Row(
                "The same with `smoothing: auto`", "library", size, ours, "the gem", peers["the gem"], 200
            )
            with patch.object(compiled, "SECONDS_TO_LOAD_NUMBA", math.inf):
                yield Row(
                    "The same before Numba has loaded",
                    "library",
                    size,
                    measure(to_order),
                    peer,
                    peers[peer],
                    40,
                )

    rankings = generate_rankings(300, 100_000, seed)
    order = hammerrank.combine_rankings(rankings)
    for name, work in [
        ("combine_rankings", hammerrank.combine_rankings),
        ("average_kendall_distance", partial(hammerrank.average_kendall_distance, order)),
    ]:
        tenth = best_seconds(partial(work, rankings[:10_000]))
        ours = measure(partial(work, rankings))
        yield Row(
            f"`{name}`", "library", "300 items, 100,000 votes", ours, "a tenth of the votes", tenth, 1 / 12
        )
