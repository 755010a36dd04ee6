"""Meek's count of 100,000 generated ballots, beside other programs'. All times are CPU time.

OpenSTV is not on PyPI, and is in Python 2. To compare with it, run `python -m lib2to3 -w` on a copy of
its source, set OPENSTV to that folder, and remove the assertion in its `newLosers`.
pref_voting is timed if it is installed. It asks for an older Numba, so install it with `--no-deps`.
"""

import importlib.util
import os
import signal
import sys
import time
from functools import partial

import numpy as np

from benchmarks.generated import item_names, source_of
from benchmarks.harness import Measured, Row
from hammerrank.analysis.stv import stv
from hammerrank.engine.rules import Rules
from hammerrank.engine.votes import Votes

BALLOTS, CANDIDATES = 100_000, 30
PATIENCE_SECONDS = 20


def generate_election(ballots, candidates, seed, equal_ranks):
    """Voters and candidates are points in a plane, and each voter ranks from one to all of them by a blurred
    distance. `equal_ranks` is the chance that a candidate shares the place of the one before."""
    random = np.random.default_rng(seed)
    offsets = random.normal(size=(ballots, 1, 2)) - random.normal(size=(candidates, 2))
    seen = np.linalg.norm(offsets, axis=2) + random.normal(0, 0.7, (ballots, candidates))
    lengths = random.integers(1, candidates + 1, ballots)
    items = seen.argsort(axis=1)[np.arange(candidates) < lengths[:, None]]
    places = np.cumsum(random.random(len(items)) >= equal_ranks)
    return Votes(items, places, lengths, np.ones(ballots, np.int64))


def peer_profile(votes, candidates):
    from pref_voting.profiles_with_ties import ProfileWithTies

    rankings = [{item: rank for rank, place in enumerate(vote, 1) for item in place} for vote in votes]
    return ProfileWithTies(rankings, rcounts=votes.weights.tolist(), candidates=list(range(candidates)))


def peer_winners(profile, seats):
    from pref_voting.proportional_methods import stv_meek

    return set(stv_meek(profile, num_seats=seats))


def openstv_winners(rankings, names, seats):
    from openstv.ballots import Ballots
    from openstv.plugins import getMethodPlugins

    ballots = Ballots()
    ballots.names, ballots.numSeats = names, seats
    for ranking in rankings:
        ballots.appendBallot(ranking)
    election = getMethodPlugins("byName", exclude0=False)["MeekSTV"](ballots)
    election.runElection()
    return {names[winner] for winner in election.winners}


def openstv_seconds(votes, names, elected):
    sys.path.append(os.environ["OPENSTV"])
    count = partial(openstv_winners, [[item for (item,) in vote] for vote in votes], names, len(elected))
    assert count() == set(elected)
    return min(cpu_seconds(count) for _ in range(3))


def cpu_seconds(work):
    """Stops the work if it takes longer than `PATIENCE_SECONDS`."""

    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGPROF, give_up)
    started = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, PATIENCE_SECONDS)
    try:
        work()
    except TimeoutError:
        return PATIENCE_SECONDS
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - started


def rows(seed):
    names = item_names(CANDIDATES)
    for seats, equal_ranks in ((5, 0), (5, 0.2), (15, 0), (15, 0.2)):
        votes = generate_election(BALLOTS, CANDIDATES, seed, equal_ranks)
        source = source_of(votes, np.arange(BALLOTS), names, np.arange(CANDIDATES), Rules())
        size = f"{BALLOTS:,} ballots, {CANDIDATES} candidates, {seats} seats"
        if equal_ranks:
            size += ", equal ranks"
        ours = Measured(min(cpu_seconds(partial(stv, source, seats)) for _ in range(3)))
        if "OPENSTV" in os.environ and not equal_ranks:
            seconds = openstv_seconds(votes, names, stv(source, seats)["elected"])
            yield Row("Meek's count", "library", size, ours, "OpenSTV", seconds, 10)
        if seats > 5 or not importlib.util.find_spec("pref_voting"):
            yield Row("Meek's count", "library", size, ours)
            continue
        importlib.import_module("pref_voting.proportional_methods")  # so that loading it is not timed
        seconds = cpu_seconds(partial(peer_winners, peer_profile(votes, CANDIDATES), seats))
        note = "The peer was stopped unfinished" if seconds >= PATIENCE_SECONDS else ""
        yield Row("Meek's count", "library", size, ours, "pref_voting", seconds, note=note)
