from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hammerrank import InvalidInput
from hammerrank.engine.methods import METHODS
from tests.methods.polls import ranker_of
from tests.support.strategies import weighted_votes


def strength(method, wins, losses, ties):
    if method == "schulze":
        return (wins, -losses) if wins > losses else (0, 0)
    return wins - losses if method == "schulze-margins" else (wins - losses) / (wins + losses + ties + 5)


def check_every_pair(ranker, method):
    """Assert that each explanation's claims are true of the result, and return the reasons given."""
    result, reasons = ranker.result(method), []
    ranks = dict(zip(result.order, result.ranks, strict=True))
    rough = ranker.result("rough")
    rough_ranks = dict(zip(rough.order, rough.ranks, strict=True))
    for higher, lower in combinations(result.order, 2):
        why = ranker.explain(lower, higher, method)
        reason, chain, wins, losses = why["reason"], why["chain"], why["b"]["wins"], why["a"]["wins"]
        reasons.append(reason)
        assert (why["b"]["rank"], why["a"]["rank"]) == (ranks[higher], ranks[lower])
        are_apart = any((higher in members) != (lower in members) for members in result.never_met)
        assert (reason == "never_met") == are_apart
        assert (reason == "tie") == (ranks[higher] == ranks[lower] and not are_apart)
        assert (why["higher"] is None) == (reason in ("tie", "never_met"))
        assert why["higher"] in (None, higher)
        assert bool(chain) == (reason in ("chain", "held_back"))
        assert all(link["wins"] > link["losses"] for link in chain)
        assert all(link["loser"] == then["winner"] for link, then in pairwise(chain))
        if reason == "majority":
            assert wins > losses
        elif reason == "chain":
            assert (chain[0]["winner"], chain[-1]["loser"]) == (higher, lower)
            weakest = min(strength(method, link["wins"], link["losses"], link["ties"]) for link in chain)
            assert weakest >= strength(method, losses, wins, why["ties"])
        elif reason == "held_back":
            assert chain[-1]["loser"] == lower
            assert ranks[chain[0]["winner"]] < ranks[lower]
        elif reason == "rough":
            assert wins == losses
            assert rough_ranks[higher] < rough_ranks[lower]
        elif reason == "score":
            assert why["b"]["score"] != why["a"]["score"]
            assert (why["b"]["score"] < why["a"]["score"]) == (method == "rough")
    return reasons


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=40)
@given(votes=weighted_votes, unranked=st.sampled_from(["ignore", "last"]), min_votes=st.sampled_from([0, 4]))
def test_explanations_agree_with_the_result(method, votes, unranked, min_votes):
    check_every_pair(ranker_of(votes, unranked=unranked, min_votes=min_votes), method)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("ranked-pairs", {"majority", "chain", "held_back", "rough", "tie"}),
        ("schulze", {"majority", "chain", "held_back", "tie"}),
        ("schulze-margins", {"majority", "chain", "held_back", "tie"}),
        ("kemeny", {"majority", "fewest_disagreements", "tie"}),
    ],
)
def test_explanations_agree_with_the_result_where_ties_and_cycles_abound(method, expected):
    random, reasons = np.random.default_rng(0), Counter()
    for _ in range(200):
        size = random.integers(3, 9)
        votes = [(random.permutation(size)[:2].tolist(), 1) for _ in range(random.integers(2, 14))]
        reasons.update(check_every_pair(ranker_of(votes), method))
    assert set(reasons) == expected | {"never_met"}


def test_explanations_under_auto_call_nothing_a_majority_that_is_not_one():
    random, reasons = np.random.default_rng(0), Counter()
    for _ in range(60):
        ranker = ranker_of([(random.permutation(7)[:2].tolist(), 1) for _ in range(25)], smoothing="auto")
        for higher, lower in combinations(ranker.result().order, 2):
            why = ranker.explain(higher, lower)
            reason, wins, losses = why["reason"], why["a"]["wins"], why["b"]["wins"]
            reasons[reason] += 1
            assert why["higher"] == higher or reason == "tie"
            assert (reason == "majority") == (wins > losses) or reason == "tie"
            assert reason != "other_votes" or losses
            assert reason != "rough" or wins == losses
            if any(link["wins"] <= link["losses"] for link in why["chain"]):
                reasons["chain with a thin link"] += 1
                assert "despite" in why["sentence"]
                assert "majorities" not in why["sentence"]
    assert {"majority", "other_votes", "chain", "rough", "chain with a thin link"} <= set(reasons)


def test_an_overruled_majority_shows_its_chain():
    assert ranker_of("9*A>B 2*B>A 7*B>C C=B 3*C>A A>C").explain("C", "A") == {
        "method": "ranked-pairs",
        "a": {"item": "C", "rank": 3, "wins": 3, "score": None},
        "b": {"item": "A", "rank": 1, "wins": 1, "score": None},
        "ties": 0,
        "higher": "A",
        "reason": "chain",
        "chain": [
            {"winner": "A", "loser": "B", "wins": 9, "losses": 2, "ties": 0},
            {"winner": "B", "loser": "C", "wins": 7, "losses": 0, "ties": 1},
        ],
        "sentence": "A is above C: voters prefer C by 3 to 1, but a chain of majorities overrules that "
        "(A beats B 9 to 2, B beats C 7 to 0).",
    }


@pytest.mark.parametrize(
    ("method", "higher", "reason"), [("schulze", "B", "majority"), ("schulze-margins", "A", "chain")]
)
def test_each_schulze_method_explains_by_its_own_strengths(method, higher, reason):
    why = ranker_of("49*A 24*B 27*C>B", unranked="last").explain("A", "B", method)
    assert (why["higher"], why["reason"]) == (higher, reason)


def test_a_long_chain_is_cut_short_in_the_sentence_only():
    why = ranker_of([([item, item + 1], 1) for item in range(20)]).explain(0, 20)
    assert len(why["chain"]) == 20
    assert why["sentence"].endswith("(0 beats 1 1 to 0, 1 beats 2 1 to 0, 17 more, 19 beats 20 1 to 0).")


def test_items_without_a_rank_say_why():
    ranker = ranker_of("1000*A>B New>A", min_votes="auto", items=["Unseen"])
    new, unseen = ranker.explain("A", "New"), ranker.explain("Unseen", "A")
    assert (new["reason"], new["higher"], new["b"]["wins"]) == ("provisional", None, 1)
    assert new["sentence"] == "New has no rank yet: it has 1 of the 20 votes it needs."
    assert (unseen["reason"], unseen["a"]["rank"], unseen["b"]["rank"]) == ("no_data", None, 1)


def test_head_to_head_counts_include_left_out_items_under_unranked_last():
    why = ranker_of("200*A 60*B>A 40*C", unranked="last").explain("A", "B")
    assert (why["a"]["wins"], why["b"]["wins"], why["ties"]) == (200, 60, 40)


@pytest.mark.parametrize(("b", "code"), [("A", "same_item"), ("Nobody", "unknown_item")])
def test_a_bad_pair_is_refused(b, code):
    with pytest.raises(InvalidInput) as refusal:
        ranker_of("A>B").explain("A", b)
    assert refusal.value.code == code
