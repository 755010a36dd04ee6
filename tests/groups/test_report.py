import json
from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.generated import source_of
from benchmarks.groups_planted import plant
from hammerrank.analysis.groups import NO_VOTERS, groups
from hammerrank.engine.groups import totals
from hammerrank.engine.groups.layout import MAX_POINTS
from hammerrank.engine.groups.profile import orders_a_pair
from hammerrank.engine.groups.settings import MAX_GROUPS, GroupMethod
from hammerrank.engine.ranking import name_order
from hammerrank.engine.rules import Rules
from hammerrank.engine.votes import Votes

NAMES = "abcdefghijklmnopqrst"


def groups_of(*given, method="mixture", k=None, seed=0):
    """A function from the fewest voters that a group needs to the report."""
    return partial(groups, source_of(*given, seed=seed), method, k)


def analyse(weights_by_vote, voters=None, visible="abcde", **settings):
    places = [[[NAMES.index(name)] for name in vote] for vote in weights_by_vote]
    voters = np.array(voters or [-1] * len(places), np.int64)
    by_name = np.array([NAMES.index(name) for name in visible], np.int64)
    votes = Votes.from_places(places, weights_by_vote.values())
    return groups_of(votes, voters, NAMES, by_name, Rules(), **settings)


def analyse_generated(votes, names=NAMES, unranked="ignore", **settings):
    rules = Rules(unranked=unranked)
    return groups_of(votes, np.full(len(votes), -1), names, name_order(names), rules, **settings)


def order_of(group):
    return "".join(entry["item"] for entry in group["ranking"])


def test_a_group_has_its_share_its_ranking_and_the_pairs_that_set_it_apart():
    report = analyse({"abcde": 30, "abedc": 10, "a": 7}, k=2)(10)
    first, second = report["groups"]
    assert (report["method"], report["k"], report["message"]) == ("mixture", 2, None)
    assert (first["number"], first["share"], first["votes"], order_of(first)) == (1, 0.75, 30, "abcde")
    assert (second["number"], second["share"], second["voters"], order_of(second)) == (2, 0.25, 10, "abedc")
    assert second["differences"] == [
        {"above": above, "below": below, "in_group": 1, "in_rest": 0} for above, below in ["dc", "ec", "ed"]
    ]
    assert json.loads(json.dumps(report, allow_nan=False)) == report


def test_a_pair_that_the_rest_never_compared_is_no_difference():
    first, _ = analyse({"abc": 30, "ba": 20}, k=2)(0)["groups"]
    assert [(pair["above"], pair["below"]) for pair in first["differences"]] == [("a", "b")]


def test_hidden_items_are_as_if_never_voted_on():
    with_hidden = analyse({"fabc": 30, "cbfa": 20, "fa": 9})
    assert [group["votes"] for group in with_hidden(0)["groups"]] == [30, 20]
    assert with_hidden(0) == analyse({"abc": 30, "cba": 20})(0)


def test_a_named_voter_is_one_person_whatever_they_cast():
    analysis = analyse({"abcde": 500, "edcba": 90, "decba": 40}, voters=[-1, 7, 7], k=2)
    whole = analysis(0)
    assert [(group["votes"], group["voters"]) for group in whole["groups"]] == [(500, 500), (130, 1)]
    assert {point["weight"] for point in whole["map"] if point["group"] == 2} == {1}
    assert analysis(10)["k"] == 1


def test_a_small_group_is_hidden_and_cannot_be_had_by_subtraction():
    analysis = analyse({"abcde": 30, "edcba": 20, "cedba": 9}, k=3)
    assert [analysis(least)["k"] for least in (9, 10)] == [3, 2]
    public = analysis(10)
    assert [(group["votes"], group["voters"]) for group in public["groups"]] == [(30, 30), (29, 29)]
    assert "fewer than 10 voters" in public["message"]
    assert [(point["group"], point["weight"]) for point in public["map"]] == [(1, 30), (2, 29)]
    other_minority = analyse({"abcde": 30, "edcba": 20, "bedca": 9}, k=3)
    assert other_minority(10)["map"] == public["map"]


@pytest.mark.parametrize(
    ("votes", "settings", "shown", "message"),
    [
        ({}, {}, 0, "No vote puts one item above another"),
        ({"abc": 50}, {"visible": "", "k": 2}, 0, "No vote puts one item above another"),
        ({"abc": 5, "cba": 4}, {}, 0, "too few voters"),
        ({"abc": 8, "cba": 7}, {}, 1, "too few voters to look"),
        ({"abc": 80, "acb": 9, "bac": 9}, {}, 1, "do not split into groups"),
        ({"abc": 80, "cba": 70}, {"k": 3}, 2, "do not split into 3 groups"),
    ],
)
def test_a_thin_answer_is_explained_in_plain_words(votes, settings, shown, message):
    report = analyse(votes, **settings)(10)
    assert report["k"] == len(report["groups"]) == len({point["group"] for point in report["map"]}) == shown
    assert message in report["message"]


@pytest.mark.parametrize("method", get_args(GroupMethod))
@pytest.mark.parametrize("unranked", ["ignore", "last"])
def test_item_numbering_and_arrival_order_change_nothing(method, unranked):
    random = np.random.default_rng(0)
    votes = plant(0, votes=300, noise=3).votes
    votes = replace(votes, places=votes.places * 2 // 3)
    new_ids, arrival = random.permutation(20), random.permutation(300)
    names = [NAMES[item] for item in np.argsort(new_ids)]
    first = analyse_generated(votes, NAMES, unranked, method=method, k=3)
    second = analyse_generated(votes.renumber(new_ids).take(arrival), names, unranked, method=method, k=3)
    assert second(0) == first(0)


def test_the_map_is_bounded_and_holds_every_voter():
    points = analyse_generated(plant(0, votes=8000, noise=9).votes, k=MAX_GROUPS)(0)["map"]
    assert 300 < len(points) <= MAX_POINTS
    assert sum(point["weight"] for point in points) == 8000
    assert all(0 <= point[axis] <= 1 for point in points for axis in "xy")


def test_groups_lie_apart_on_the_map():
    points = analyse_generated(plant(0, length=15, noise=2).votes, k=3)(0)["map"]
    places = np.array([(point["x"], point["y"]) for point in points])
    groups = np.array([point["group"] - 1 for point in points])
    centres = np.array([places[groups == number].mean(axis=0) for number in range(3)])
    assert np.mean(np.linalg.norm(places[:, None] - centres, axis=2).argmin(axis=1) == groups) > 0.98


def test_too_many_pairs_are_counted_from_a_sample_and_the_report_says_so(monkeypatch):
    votes = plant(0, length=15).votes
    exact = analyse_generated(votes, k=3)(0)["groups"]
    monkeypatch.setattr(totals, "MAX_COUNTED_PAIRS", 60_000)
    sampled = analyse_generated(votes, k=3)(0)["groups"]
    assert [group["sampled"] for group in exact + sampled] == [False] * 3 + [True] * 3
    for whole, part in zip(exact, sampled, strict=True):
        assert (part["votes"], order_of(part)) == (whole["votes"], order_of(whole))
        assert part["ranking"][0]["votes"] == pytest.approx(whole["ranking"][0]["votes"], rel=0.2)


@given(
    st.lists(
        st.tuples(
            st.dictionaries(st.integers(0, 4), st.integers(0, 3)),
            st.sampled_from([1, 2, 30, 10**6]),
            st.integers(-1, 3),
        ),
        max_size=12,
    ),
    st.integers(1, 5),
    st.sampled_from(["ignore", "last"]),
    st.sampled_from(get_args(GroupMethod)),
    st.none() | st.integers(1, MAX_GROUPS),
)
def test_any_votes_give_a_report_that_adds_up(cast, visible, unranked, method, k):
    places = [[[item for item in vote if vote[item] == at] for at in range(4)] for vote, _, _ in cast]
    votes = Votes.from_places(places, [weight for _, weight, _ in cast])
    voters = np.array([voter for _, _, voter in cast], np.int64)
    rules = Rules(unranked=unranked)
    analysis = groups_of(votes, voters, NAMES, np.arange(visible), rules, method=method, k=k)
    sizes = [group["votes"] for group in analysis(0)["groups"]]
    grouped = orders_a_pair(votes.among(np.arange(visible)), visible, unranked)
    if analysis(0)["message"] == NO_VOTERS:
        assert (sizes, k, voters[grouped].max()) == ([], None, -1)
        assert votes.among(np.arange(visible)).pair_counts[grouped].max() == 1
        return
    assert (sizes, sum(sizes)) == (sorted(sizes, reverse=True), votes.weights[grouped].sum())
    public = json.loads(json.dumps(analysis(10), allow_nan=False))
    assert all(group["voters"] >= 10 for group in public["groups"])
    assert sum(group["votes"] for group in public["groups"]) in (0, sum(sizes))
    assert {point["group"] for point in public["map"]} == {group["number"] for group in public["groups"]}
