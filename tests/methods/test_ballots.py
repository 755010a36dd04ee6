from collections import Counter

import numpy as np
import pytest

from benchmarks.generated import generate_votes
from benchmarks.simulate_ballots import polls
from benchmarks.simulated import Population
from hammerrank import InvalidInput
from hammerrank.engine.ballots import BallotPlanner
from hammerrank.engine.counts import Counts
from hammerrank.engine.methods import METHODS
from hammerrank.engine.rules import Rules
from tests.methods.polls import ranker_of


def ballots(counts, rules, size=5, visible=None, **options):
    planner = BallotPlanner(counts, np.arange(len(counts)) if visible is None else visible, rules)
    random = np.random.default_rng(0)
    return [planner.suggest(size, random, **options) for _ in range(300)]


def appearances(suggested):
    return Counter(item for ballot in suggested for item in ballot)


def generated_counts(size=30):
    """Items from 30 up are in no vote."""
    return Counts.of(generate_votes(30, 1_000, seed=0), size)


def test_a_ballot_holds_distinct_visible_known_items_and_none_that_is_kept():
    options = {
        "visible": np.arange(2, 30),
        "known": np.array([0, 2, 3, 3, 4, 5, 6, 7, 8]),
        "kept": [1, 8, 20],
    }
    for size, expected in ((4, 4), (9, 6)):
        suggested = ballots(generated_counts(), Rules(), size, **options)
        assert (
            {len(set(ballot)) for ballot in suggested} == {len(ballot) for ballot in suggested} == {expected}
        )
        assert set(appearances(suggested)) == set(range(2, 8))
    assert ballots(generated_counts(), Rules(), known=np.arange(0))[0] == []


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("focus", ["all", "top"])
def test_a_new_item_is_on_every_ballot_in_any_seat_and_voters_get_different_ballots(method, focus):
    suggested = ballots(generated_counts(31), Rules(method), focus=focus)
    assert {ballot.index(30) for ballot in suggested} == set(range(5))
    assert len(set(map(frozenset, suggested))) > 20


def test_a_provisional_item_is_seen_even_if_it_has_lost_so_far():
    ranker = ranker_of("500*A>B>C>D>E>F>G>H 500*H>G>F>E>D>C>B>A 19*A>B>C>D>E>F>G>H>New", min_votes="auto")
    assert all("New" in ranker.next_ballot(2, focus="top", seed=seed) for seed in range(20))


def test_one_close_pair_does_not_become_everybodys_ballot():
    ranker = ranker_of("1000*A>B>C>D>E>F>G>H 1000*B>A>C>D>E>F>G>H")
    asked = Counter(frozenset(ranker.next_ballot(2, seed=seed)) for seed in range(200))
    assert max(asked.values()) < 60


@pytest.mark.parametrize(("counts", "unranked"), [(Counts.empty(30), "ignore"), (generated_counts(), "last")])
def test_ballots_are_random_with_no_votes_or_where_being_left_out_is_a_loss(counts, unranked):
    seen = appearances(ballots(counts, Rules(unranked=unranked), focus="top"))
    assert all(30 < seen[item] < 72 for item in range(30))


def test_a_returning_voter_is_asked_about_the_rivals_of_the_items_they_kept():
    counts = generated_counts()
    order = np.argsort(-counts.win_rates())
    seen = appearances(ballots(counts, Rules(), size=1, kept=[int(order[0])]))
    assert sum(seen[item] for item in order[1:8]) > 250


def test_suggestions_follow_new_votes():
    ranker = ranker_of("50*A>B>C>D")
    assert ranker.next_ballot(2, seed=1) == ranker.next_ballot(2, seed=1)
    ranker.add_ranking(["New"])
    assert "New" in ranker.next_ballot(2, known=["A", "B", "C", "New"], kept=["A"])


@pytest.mark.parametrize("method", ["ranked-pairs", "rough", "schulze", "bradley-terry"])
def test_suggestions_beat_random_ballots_on_generated_voters(method):
    random, suggested, top = (
        polls(method, kind, trials=5, seed=0, items=30, checkpoints=[300], smoothing=5).mean(axis=(0, 1))
        for kind in ("random", "all", "top")
    )
    assert suggested[0] < random[0]
    assert top[1] < random[1]


def test_suggestions_beat_random_ballots_under_auto_too():
    random, suggested = (
        polls("ranked-pairs", kind, trials=25, seed=0, items=30, checkpoints=[100, 400]).mean(axis=(0, 1))
        for kind in ("random", "all")
    )
    assert suggested[0] < random[0]


@pytest.mark.parametrize(("items", "size"), [(200, 2), (600, 5)])
def test_few_judges_on_a_long_list_give_every_item_about_as_many_looks(items, size):
    population, counts = Population(items, 0.25, np.random.default_rng(0)), Counts.empty(items)
    while counts.appearances.mean() < 4:
        planner = BallotPlanner(counts, population.by_name, Rules(smoothing="auto"))
        counts.add(population.vote_on([planner.suggest(size, population.random) for _ in range(8)]))
    assert counts.appearances.min() >= 3
    assert np.mean(counts.appearances <= 5) > 0.97


def test_items_that_no_voter_knows_do_not_fill_the_ballots():
    ranker = ranker_of("A>B>C>D>E>F>G>H", items="WXYZ")
    assert any(len(set(ranker.next_ballot(4, seed=seed)) - set("WXYZ")) == 2 for seed in range(9))


@pytest.mark.parametrize("options", [{"size": 0}, {"size": 2.5}, {"focus": "bottom"}, {"known": ["Nobody"]}])
def test_bad_options_are_refused(options):
    with pytest.raises(InvalidInput):
        ranker_of("A>B").next_ballot(**options)


@pytest.mark.parametrize("focus", ["all", "top"])
def test_on_a_long_list_ballots_keep_their_rules_and_still_favour_the_top_when_asked(focus):
    counts = Counts.of(generate_votes(600, 6_000, seed=0), 601)
    suggested = ballots(counts, Rules(), known=np.arange(10, 601), kept=[3, 20], focus=focus)
    seen = appearances(suggested)
    assert {len(set(ballot)) for ballot in suggested} == {5}
    assert (seen[600], seen[20], min(seen) >= 10) == (300, 0, True)
    assert len(BallotPlanner(counts, np.arange(601), Rules()).suggest(400, np.random.default_rng(0))) == 400
    seen = appearances(ballots(counts, Rules(), focus=focus))
    leaders = sum(seen[item] for item in np.argsort(-counts.win_rates())[:60])
    assert (leaders > 400) == (focus == "top")
