import json
import tracemalloc

import numpy as np
import pytest
from pydantic import TypeAdapter

from hammerrank import InvalidInput
from hammerrank.analysis.stv import StvReport, stv
from hammerrank.engine.checkpoints import at_checkpoints, time_limit
from hammerrank.engine.stv.ballots import gather_ballots
from hammerrank.engine.votes import Votes
from hammerrank.errors import LimitExceeded
from tests.stv import twin
from tests.stv.elections import ballots_of, counted, random_ballots, source_from, votes_of
from tests.support.exhaustive import repeats


def votes_in(one_round):
    return {row["item"]: row["votes"] for row in one_round["candidates"]}


def assert_agrees_with_twin(ballots, names, seats):
    votes = votes_of(ballots, names)
    lot = gather_ballots([votes], np.arange(len(names))).lot
    expected = list(twin.count(ballots, names, seats, lambda name: lot(names.index(name))))
    report = stv(source_from([votes], names), seats)
    for found, (exact, quota, elected, excluded) in zip(report["rounds"], expected, strict=True):
        assert (set(found["elected"]), set(found["excluded"])) == (elected, excluded)
        assert found["quota"] == pytest.approx(quota, abs=1e-6)
        assert dict.fromkeys(names, 0) | votes_in(found) == pytest.approx(exact, abs=1e-6)
        assert found["exhausted"] == pytest.approx(report["votes"] - sum(exact.values()), abs=1e-6)
    return report


def test_every_round_agrees_with_a_naive_count_in_fractions():
    reasons, ties = set(), set()
    for seed in range(repeats(600)):
        random = np.random.default_rng(seed)
        names = list("ABCDEF"[: random.integers(2, 7)])
        ballots = random_ballots(random, names, random.integers(1, 9))
        for each in assert_agrees_with_twin(ballots, names, int(random.integers(1, 5)))["rounds"]:
            reasons.add(each["reason"])
            if each["tie"]:
                ties.add("lot" if each["tie"]["drawn_among"] else "earlier round")
    assert reasons == {"quota", "last_standing", "no_votes", "fewest_votes"}
    assert ties == {"lot", "earlier round"}


def test_more_seats_than_fit_in_a_machine_word_are_counted_alike():
    names = [f"{number:02}" for number in range(26)]
    ballots = [([[name], names[23:25]], 40 + index) for index, name in enumerate(names[:22])]
    ballots += [([[names[22]]], 9), ([[names[0], names[21]], [names[25]]], 3)]
    assert len(assert_agrees_with_twin(ballots, names, 23)["elected"]) == 23


@pytest.mark.parametrize("seed", range(30))
def test_order_ids_batches_units_and_merging_change_nothing_not_even_the_lot(seed):
    random, names = np.random.default_rng(seed), list("ABCDEF")
    ballots = random_ballots(random, names, 5)
    expected = stv(source_from([votes_of(ballots, names)], names), 2)
    singles = [([place[::-1] for place in places], 1) for places, weight in ballots for _ in range(weight)]
    singles = [singles[index] for index in random.permutation(len(singles))]
    other_ids = random.permutation(names).tolist()
    halves = [(places, 5) for places, _ in singles[:2]] * 2
    batches = [votes_of(halves, other_ids, unit=10), votes_of([*singles[2:], ([], 4)], other_ids)]
    assert stv(source_from(batches, other_ids), 2) == expected


def test_a_surplus_moves_on_and_the_quota_falls_as_ballots_run_out():
    # A keeps k of 60 votes, and 20(1 - k) are exhausted: 60k = (100 - 20(1 - k)) / 3, so k = 1/2.
    report = counted("40*A>B 20*A 15*B 25*C", 2)
    first, second = report["rounds"]
    assert (report["elected"], report["items"], report["lots"]) == (["A", "B"], ["A", "B", "C"], [])
    assert (second["quota"], second["exhausted"], votes_in(second)) == (30, 10, {"A": 30, "B": 35, "C": 25})
    assert [(row["transferred"], row["keeps"]) for row in second["candidates"]] == [
        (-30, 0.5),
        (20, 1),
        (0, 1),
    ]
    assert first["sentence"] == "A (60) is elected, having reached the quota of 33.33."
    assert second["sentence"] == (
        "The votes that A did not need move on: 20 to B and 10 to nobody (no further choice). "
        "The quota falls to 30. B (35) is elected, having reached the quota of 30. No seat is left for C."
    )
    assert TypeAdapter(StvReport).validate_json(json.dumps(report), strict=True) == report


def test_a_large_minority_gets_its_seat():
    assert set(counted("70*A>B>C 30*X>Y>Z", 3)["elected"]) == {"A", "B", "X"}


def test_equal_ranks_share_a_vote_and_a_surplus_stays_among_them():
    report = counted("30*A 40*A=B>C 24*C", 2)
    assert votes_in(report["rounds"][0]) == {"A": 50, "B": 20, "C": 24}
    assert votes_in(report["rounds"][1])["C"] == 24
    assert report["elected"] == ["A", "B"]


def test_a_tie_goes_against_whoever_was_behind_first():
    tied = counted("7*A 4*B 3*C D>C", 1)["rounds"][1]
    assert (tied["excluded"], tied["tie"]) == (
        ["C"],
        {"items": ["B", "C"], "earlier_round": 1, "drawn_among": []},
    )
    assert tied["sentence"].endswith("with 4 each. C had fewer in round 1, and is excluded.")


def test_a_lot_is_reported_and_favours_no_name():
    reports = [counted(f"{number}*A {number}*B A>B B>A", 1) for number in range(1, 61)]
    assert all(report["lots"] == [1] and "by lot in round 1" in report["sentence"] for report in reports)
    assert 18 < sum(report["elected"] == ["A"] for report in reports) < 42


def test_the_lot_is_the_same_in_every_release():
    assert (
        "".join(counted(f"{number}*A {number}*B A=B", 1)["elected"][0] for number in range(1, 13))
        == "BBBBABAABBBB"
    )


def test_rounding_decides_neither_a_tie_nor_a_quota():
    for to_b in range(1, 20):
        # A passes on a third of each vote, which brings both B and C to exactly the quota.
        to_c, quota = 23, 2 * (to_b + 23)
        shared = f"{3 * to_b}*A>B {3 * to_c}*A>C {quota - to_b}*B"
        tied = counted(f"{shared} {quota - to_c}*C", 2)
        assert (tied["rounds"][1]["tie"]["items"], tied["elected"]) == (["B", "C"], ["A", "B"])
        one_short = counted(f"{shared} {quota - to_c - 1}*C D", 2)
        assert one_short["rounds"][1]["elected"] == ["B"]


def test_one_vote_in_a_billion_is_no_tie():
    report = counted("500000000*A 500000001*B", 1)
    assert (report["elected"], report["rounds"][0]["tie"]) == (["B"], None)


def test_a_party_that_passes_its_surplus_round_in_a_circle_is_settled_quickly():
    with time_limit(20):
        report = counted("50000007*A=B=C=D=E>F 9999997*F 9999996*G", 6)
    assert report["elected"] == list("ABCDEF")
    assert votes_in(report["rounds"][1])["F"] == pytest.approx(10_000_004, abs=1e-4)


def test_passing_over_is_a_count_without_the_candidate():
    report = counted("40*A>B>C 20*A 15*B=A 25*C 9*D>A", 2, passed_over="A")
    without = counted("40*B>C 15*B 25*C 9*D", 2)
    assert (report["rounds"], report["votes"], report["passed_over"]) == (without["rounds"], 89, ["A"])
    assert report["sentence"] == "B and C are elected. A is passed over, and left out of the count."


def test_seats_beyond_the_candidates_stay_empty():
    report = counted("3*B A", 10**30, also="C")
    assert (report["elected"], report["rounds"][0]["reason"]) == (["B", "A", "C"], "last_standing")
    assert "2 seats could not be filled" in counted("3*B A", 4)["sentence"]


def test_candidates_with_no_votes_go_together_and_never_reach_a_quota():
    assert counted("3*A 2*B 2*C", 1, also="XY")["rounds"][0]["excluded"] == ["X", "Y"]
    report = counted("9*A", 2, also="XY")
    assert ([each["reason"] for each in report["rounds"]], report["lots"]) == (
        ["quota", "fewest_votes", "last_standing"],
        [2],
    )


@pytest.mark.parametrize(("text", "also", "passed_over"), [("", "AB", ""), ("A", "B", "A"), ("", "", "")])
def test_with_no_ballots_nobody_is_elected(text, also, passed_over):
    report = counted(text, 1, also, passed_over)
    assert (report["elected"], report["rounds"], report["votes"]) == ([], [], 0)


@pytest.mark.parametrize("seats", [0, -1, 1.5, "2"])
def test_seats_are_a_whole_number(seats):
    with pytest.raises(InvalidInput, match="whole number"):
        counted("A>B", seats)


def test_too_many_candidates_are_refused():
    with pytest.raises(LimitExceeded, match="1,000 candidates"):
        counted("0>1", 2, also=map(str, range(1_001)))


def test_a_count_can_be_dropped_between_transfers():
    passed = []
    with at_checkpoints(lambda: passed.append(1)):
        counted("40*A>B 20*A 15*B 25*C", 2)
    assert len(passed) > 5


def test_a_ballot_takes_a_few_bytes_for_each_candidate_on_it():
    names = list("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    batch = Votes.concatenate(
        [votes_of(ballots_of(">".join(names) + " " + ">".join(names[::-1])), names)] * 200
    )
    source = source_from([batch] * 500, names)
    tracemalloc.start()
    stv(source, 1)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert most < 16 * 500 * len(batch.items)
