"""Which entries generated judges are dealt, when several will be chosen and the results are hidden."""

import random
from collections import Counter

import pytest

from tests.support.databases import on_sqlite
from tests.support.question import refused

TALKS = [f"Talk {number:02}" for number in range(40)]  # best first
NEAR_THE_LINE = TALKS[6:14]


def judging(new_question, **settings):
    return new_question(**{"purpose": "judging", "items": TALKS, "ballot_size": 5, "winners": 10, **settings})


def judged(names, chance):
    return sorted(names, key=lambda name: TALKS.index(name) + chance.gauss(0, 4))


def well_judged(new_question, **settings):
    question, chance = judging(new_question, **settings), random.Random(1)
    question.cast_all([{"ranking": judged(chance.sample(TALKS, 5), chance)} for _ in range(400)])
    return question


def dealt(question, judge, ballots=80, **query):
    return Counter(
        name for _ in range(ballots) for name in question.get("next-ballot", judge, **query)["items"]
    )


def share(looks, names):
    return sum(looks[name] for name in names) / looks.total()


def test_judges_see_every_entry_and_then_mostly_those_near_the_line(new_question):
    question, chance = judging(new_question, voting="invite"), random.Random(1)
    judges, ballots = [question.invite() for _ in range(8)], []
    for judge in judges * 25:
        ballot = question.get("next-ballot", judge)
        assert ballot.keys() == {"items", "current"}
        ballots.append(ballot["items"])
        question.cast(judged(ballot["items"], chance), judge)
    refused(judges[0].get(f"{question.path}/ranking"), 403, "results_hidden")

    early = Counter(name for ballot in ballots[:32] for name in ballot)
    assert min(early[name] for name in TALKS) >= 2
    late = Counter(name for ballot in ballots[100:] for name in ballot)
    assert share(late, NEAR_THE_LINE) > 0.35  # dealt evenly, they would have 0.2
    chosen = {row["item"] for row in question.get("ranking")["ranking"][:10]}
    assert len(chosen - set(TALKS[:10])) <= 3


@on_sqlite
def test_a_judge_cannot_ask_for_the_leaders_or_for_an_entrys_neighbours(new_question):
    question = well_judged(new_question, repeat="replace")
    judge = question.invite()
    assert share(dealt(question, question.admin, focus="top"), TALKS[:7]) > 0.5
    assert share(dealt(question, judge, focus="top"), TALKS[:7]) < 0.35

    # What a judge has ranked does not draw its neighbours.
    above, below, times_above = TALKS[8], TALKS[11], []
    for own in (TALKS[6:8], TALKS[13:15]):
        question.cast(own, judge)
        times_above.append(dealt(question, judge, 150, size=1, known=[above, below])[above])
    assert abs(times_above[0] - times_above[1]) < 40


@on_sqlite
@pytest.mark.parametrize("voting", ["public", "invite"])
def test_hidden_leaders_are_not_dealt_to_a_stranger_or_after_the_close(server, new_question, voting):
    question = well_judged(new_question, voting=voting, winners=2, results="admin")
    judge = question.invite()
    assert share(dealt(question, judge), TALKS[:5]) > 0.4
    assert share(dealt(question, server.client()), TALKS[:5]) < 0.2
    question.change(closed=True)
    assert share(dealt(question, judge), TALKS[:5]) < 0.2


@on_sqlite
def test_other_purposes_and_a_single_winner_are_not_dealt_by_the_line(new_question):
    for settings in (
        {"winners": 1},
        {"purpose": "leaderboard", "results": "admin"},
        {"purpose": "leaderboard"},
    ):
        question = well_judged(new_question, **settings)
        looks = dealt(question, question.invite())
        assert share(looks, NEAR_THE_LINE) < 0.35


@on_sqlite
def test_entries_that_are_passed_over_are_not_dealt_and_move_the_line(new_question):
    fresh, judged_already = judging(new_question), well_judged(new_question)
    for question in (fresh, judged_already):
        for item in question.get("items")["items"][:10]:
            question.change_item(item["id"], passed_over="Withdrawn")
        looks = dealt(question, question.invite())
        assert share(looks, TALKS[:10]) == 0
    assert share(looks, TALKS[16:24]) > 0.5
