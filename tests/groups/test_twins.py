"""Each fast piece beside a slow, plain twin."""

import math
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from hammerrank.engine.groups.kendall import kendall_distances
from hammerrank.engine.groups.levenshtein import edit_distances
from hammerrank.engine.groups.plackett_luce import Mixture, log_chances_by_group, weigh
from hammerrank.engine.groups.profile import Profile
from hammerrank.engine.groups.vectors import Vectors
from hammerrank.engine.votes import Votes

SIZE = 6


@st.composite
def profiles(draw):
    levels = draw(st.lists(st.dictionaries(st.integers(0, SIZE - 1), st.integers(0, 5)), max_size=6))
    places = [[[item for item in vote if vote[item] == at] for at in range(6)] for vote in levels]
    weights = [draw(st.integers(1, 9)) for _ in places]
    profile, _ = Profile.of(
        Votes.from_places(places, weights), SIZE, draw(st.sampled_from(["ignore", "last"]))
    )
    assume(len(profile))
    return profile


def spelled_out(profile):
    for vote in profile.votes:
        left_out = sorted(set(range(SIZE)).difference(*vote))
        yield [*vote, left_out] if left_out and profile.unranked == "last" else vote


def positions(vote):
    flat = [item for place in vote for item in place]
    return {item: np.mean([flat.index(tied) + 1 for tied in place]) for place in vote for item in place}


def some_mixture(seed):
    return Mixture(np.random.default_rng(seed).normal(0, 2, (2, SIZE)), np.array([0.3, 0.7]))


@given(profiles())
def test_vectors_are_the_centred_positions_at_unit_length(profile):
    expected = np.zeros((len(profile), SIZE))
    for row, vote in enumerate(map(positions, spelled_out(profile))):
        expected[row, list(vote)] = np.array(list(vote.values())) - (len(vote) + 1) / 2
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    vectors = Vectors(profile)
    assert vectors.along(np.eye(SIZE) - 1 / SIZE) == pytest.approx(expected)
    assert vectors.combined(np.eye(len(profile))) == pytest.approx(expected.T)


@given(profiles())
def test_kendall_distance_is_the_share_of_common_pairs_reversed(profile):
    def distance(one, other):
        pairs = combinations(one.keys() & other.keys(), 2)
        signs = [np.sign((one[a] - one[b]) * (other[a] - other[b])) for a, b in pairs]
        return (1 - np.mean(signs)) / 2 if signs else 0.5

    votes = list(map(positions, spelled_out(profile)))
    expected = np.array([[distance(one, other) for other in votes] for one in votes])
    assert kendall_distances(profile, profile) == pytest.approx(expected)


def test_edit_distance_counts_whole_items():
    votes = [[[item] for item in vote] for vote in ([0, 1, 300], [0, 300], [1999, 1, 300, 2])]
    profile, rows = Profile.of(Votes.from_places(votes), 2000, "ignore")
    assert edit_distances(profile, profile)[rows][:, rows].tolist() == [[0, 1, 2], [1, 0, 3], [2, 3, 0]]


def exact_chances(profile, mixture):
    """A row for each vote, a column for each group. Every order of a tie is spelled out."""

    def chance(vote, strengths):
        below, total = strengths[vote[-1]].sum(), 1
        for place in reversed(vote[:-1]):
            orders = strengths[list(permutations(place))]
            total *= (orders / (below + orders.cumsum(axis=1))).prod(axis=1).sum()
            below += strengths[place].sum()
        return total

    chances = [[chance(vote, row) for row in np.exp(mixture.scores)] for vote in spelled_out(profile)]
    return chances * mixture.shares


def ties_before_the_last_place(profile):
    return np.array([sum(len(place) > 1 for place in vote[:-1]) for vote in spelled_out(profile)])


@given(profiles(), st.integers(0, 99))
def test_a_votes_chance_is_that_of_picking_its_items_in_turn(profile, seed):
    chances = exact_chances(profile, some_mixture(seed))
    evidence = weigh(some_mixture(seed), profile)
    allowed = 1e-9 + 0.15 * ties_before_the_last_place(profile)
    assert (np.abs(evidence.log_chances - np.log(chances.sum(axis=1))) < allowed).all()
    by_group = log_chances_by_group(some_mixture(seed), profile) + np.log(some_mixture(seed).shares)
    assert (np.abs(by_group - np.log(chances)) < allowed[:, None]).all()


@given(profiles(), st.integers(0, 99))
def test_won_less_lost_is_the_slope_of_the_likelihood(profile, seed):
    mixture = some_mixture(seed)

    def likelihood(nudge):
        chances = exact_chances(profile, mixture._replace(scores=mixture.scores + nudge))
        return np.log(chances.sum(axis=1)) @ profile.votes.weights

    nudges = 1e-6 * np.eye(2 * SIZE).reshape(-1, 2, SIZE)
    slopes = (np.array([likelihood(nudge) for nudge in nudges]) - likelihood(0)) / 1e-6
    evidence = weigh(mixture, profile)
    allowed = (1e-3 + 0.15 * ties_before_the_last_place(profile)) @ profile.votes.weights
    assert (evidence.won - evidence.lost).ravel() == pytest.approx(slopes, abs=allowed)


@pytest.mark.parametrize(("unranked", "pool"), [("ignore", 3), ("last", SIZE)])
def test_the_chances_of_all_possible_votes_add_up_to_one(unranked, pool):
    votes = Votes.from_places([[item] for item in vote] for vote in permutations(range(pool), 3))
    profile, _ = Profile.of(votes, SIZE, unranked)
    assert np.exp(weigh(some_mixture(0), profile).log_chances).sum() == pytest.approx(1)


def test_the_chance_of_a_very_long_vote_does_not_underflow():
    profile, _ = Profile.of(Votes.from_places([[[item] for item in range(2000)]]), 2000, "ignore")
    blind_and_contrary = Mixture(np.array([np.linspace(-3, 3, 2000), np.zeros(2000)]), np.array([0.5, 0.5]))
    evidence = weigh(blind_and_contrary, profile)
    assert evidence.log_chances == pytest.approx([math.log(0.5) - math.lgamma(2001)])
    assert evidence.weights == pytest.approx([0, 1])


def test_a_blind_guess_at_a_very_long_tie_is_one_in_all_the_ways_to_choose_it():
    profile, _ = Profile.of(Votes.from_places([[range(1200)]]), 2000, "last")
    evidence = weigh(Mixture(np.zeros((1, 2000)), np.ones(1)), profile)
    assert evidence.log_chances == pytest.approx([-math.log(math.comb(2000, 1200))], rel=1e-3)


@pytest.mark.parametrize(("unranked", "seed"), [("ignore", 0), ("last", 1)])
def test_a_voter_is_in_one_group_with_all_their_votes(unranked, seed):
    profile, _ = Profile.of(Votes.from_places([[[0], [1]], [[4], [2], [0]], [[5], [1]]]), SIZE, unranked)
    mixture = some_mixture(seed)
    voter, _ = Profile.of(profile.votes, SIZE, profile.unranked, np.zeros(len(profile), np.int64))

    def likelihood(nudge):
        chances = exact_chances(profile, mixture._replace(scores=mixture.scores + nudge)) / mixture.shares
        return np.log(chances.prod(axis=0) @ mixture.shares)

    slopes = (
        np.array([likelihood(one) for one in 1e-6 * np.eye(2 * SIZE).reshape(-1, 2, SIZE)]) - likelihood(0)
    ) / 1e-6
    evidence = weigh(mixture, voter)
    assert evidence.log_chances == pytest.approx([likelihood(0)])
    assert (evidence.won - evidence.lost).ravel() / voter.weight == pytest.approx(slopes, abs=0.01)
