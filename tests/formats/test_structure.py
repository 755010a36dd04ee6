"""Tables that only their structure shows to hold votes get a suggestion, and are not read unasked."""

import json
import random
from itertools import combinations

import pytest

from tests.formats.reading import read, refusal

TREES = ["Oak", "Elm", "Fir", "Yew"]
GAMES = list(combinations(TREES, 2))


def lines(rows, mark=","):
    return "".join(mark.join(map(str, row)) + "\n" for row in rows)


def first_suggested(content):
    return read(content, **refusal(content).suggestions[0].options).votes


CASES = {
    "rivals beside a day": (
        lines([["won", "def", "day"], *([*game, 20_270_101 + at] for at, game in enumerate(GAMES * 2))]),
        ["Oak>Elm", "Oak>Fir"],
    ),
    "counted edges between spaces": (
        lines(([a, b, 2 + a % 4] for a, b in combinations(range(10, 20), 2)), " "),
        ["4:10>11", "4:10>12"],
    ),
    "a count before a ranking": (
        "42| Oak > Elm > Fir\n26| Elm > Fir > Oak\n15| Fir > Elm > Oak\n",
        ["42:Oak>Elm>Fir", "26:Elm>Fir>Oak"],
    ),
    "runs of falling scores": (
        lines(
            [query, voter, f"{TREES[(at + shift) % 4]} {query}", 0.9 - at / 8]
            for query in ("north", "south")
            for shift, voter in enumerate(["ann", "bo", "cy"])
            for at in range(3)
        ),
        ["Oak north>Elm north>Fir north", "Elm north>Fir north>Yew north"],
    ),
    "scores under unknown words": (
        lines(
            [["koti", "vieras", "x", "y"], *([*game, at % 4, (at + 1) % 4] for at, game in enumerate(GAMES))]
        ),
        ["Elm>Oak", "Fir>Oak"],
    ),
    "wins of numbered rivals": (
        lines([["ind1", "ind2", "win1", "win2"], *([a, b, 1, 0] for a, b in combinations(range(1, 9), 2))]),
        ["1>2", "1>3"],
    ),
    "a row for each side": (
        "game,tree,result\n"
        + "".join(f"{at},{lost},0\n{at},{won},1\n" for at, (won, lost) in enumerate(GAMES * 2)),
        ["Oak>Elm", "Oak>Fir"],
    ),
    "two usual outcomes and two rare ones, beside a clock": (
        "bout,outcome,time\n"
        + lines(
            [" vs ".join(GAMES[at % 6]), outcome, f"1:{10 + at}"]
            for at, outcome in enumerate(["W/L", "L/W", "W/L"] * 6 + ["D/D", "NC/NC"])
        ),
        ["Oak>Elm", "Fir>Oak"],
    ),
    "a grid of numbered labels": (
        lines(
            [[f"Order [{tree}]" for tree in TREES], *[["P2", "P1", "P4", "P3"], ["P1", "P3", "P2", "P4"]] * 6]
        ),
        ["Elm>Oak>Yew>Fir", "Oak>Fir>Elm>Yew"],
    ),
}


@pytest.mark.parametrize(("content", "votes"), CASES.values(), ids=CASES)
def test_the_first_suggestion_is_right(content, votes):
    assert first_suggested(content)[:2] == votes


def test_line_numbers_are_no_part_of_a_name():
    numbered = "1. Oak,Elm,Fir\n2. Elm,Oak,Fir\n3. Fir,Oak,Elm\n"
    assert read(numbered).votes == ["Oak>Elm>Fir", "Elm>Oak>Fir", "Fir>Oak>Elm"]
    named = "1. FC Oak,Elm,Fir\n1. FC Oak,Fir,Elm\nElm,1. FC Oak,Fir\n"
    assert read(named).votes[0] == "1. FC Oak>Elm>Fir"


def test_a_star_among_ranks_is_no_answer():
    assert read("Oak,Elm,Fir\n1,2,*\n*,1,2\n2,*,1\n").votes == ["Oak>Elm", "Elm>Fir", "Fir>Oak"]


def test_voters_under_each_week_are_not_taken_for_questions():
    week = {f"voter {at}": TREES[at % 4 :] + TREES[: at % 4] for at in range(30)}
    content = json.dumps({"2027": {"week 1": week, "week 2": week}})
    assert refusal(content).code == "ambiguous_question"
    assert len(read(content, question="week 2").votes) == 30


def test_a_few_rankings_under_each_voter_are_still_questions():
    voters = {f"voter {at}": {"shade": TREES[at:] + TREES[:at], "wood": TREES[::-1]} for at in range(4)}
    assert read(json.dumps(voters), question="shade").votes[1] == "Elm>Fir>Yew>Oak"


def test_an_item_shown_twice_is_not_both_the_best_and_the_worst():
    rows = [["Oak", "Elm", "Fir", "Oak", "Fir"], ["Elm", "Fir", "Yew", "Yew", "Elm"]] * 10
    content = lines(
        [["item1", "item2", "item3", "best", "worst"], *rows, ["Oak", "Oak", "Elm", "Oak", "Oak"]]
    )
    assert "'oak' is both" in refusal(content).message


def test_words_in_place_of_ranks_get_a_scale_that_was_tried():
    error = refusal("Oak,Elm\nGood,Bad\nBad,Good\n", columns="1-2=item")
    assert [suggestion.options for suggestion in error.suggestions] == [{"scale": "Good,Bad"}]


def test_a_separator_is_suggested_only_if_it_parts_the_sides():
    content = "game,winner\nOak/Elm,Oak\nElm/Fir,Fir\n"
    error = refusal(content, columns="1=sides,2=winner", separator="vs")
    assert [suggestion.options for suggestion in error.suggestions] == [{"separator": "/"}]


def test_a_column_that_cannot_be_weights_gets_no_note():
    content = "Oak,Elm,Fir,net_weight\n1,2,3,{}\n2,1,3,40\n"
    assert "may hold weights" in read(content.format(25)).notes
    assert "may hold weights" not in read(content.format(-25)).notes


@pytest.mark.parametrize(
    ("ballots", "votes"),
    [
        ([[2, 0], [1, 2]], ["Fir>Oak", "Elm>Fir"]),
        ([[4, 1], [2, 3]], ["Yew>Oak", "Elm>Fir"]),
        ([[2, 1], [3, 2]], ["2>1", "3>2"]),
        ([[20, 10], [30, 20]], ["20>10", "30>20"]),
    ],
    ids=["from 0", "from 1", "either", "neither"],
)
def test_positions_in_a_list_of_candidates_are_named_if_their_start_is_evident(ballots, votes):
    assert read(json.dumps({"candidates": TREES, "ballots": ballots})).votes == votes


def trials_of_three(count=30):
    chance = random.Random(0)
    return [
        (chance.sample(["Oak", "Elm", "Fir", "Ash", "Yew"], 3), chance.sample("ABC", 3)) for _ in range(count)
    ]


def test_letters_pick_among_the_items_shown_in_each_respect():
    trials = trials_of_three()
    rows = [",".join([*shown, order[0], order[2], order[2], order[0]]) for shown, order in trials]
    content = "\n".join(["variety_a,variety_b,variety_c,taste_best,taste_worst,size_best,size_worst", *rows])
    by_taste = [">".join(shown["ABC".index(letter)] for letter in order) for shown, order in trials]
    assert [one.assumption for one in refusal(content).suggestions] == [
        "If you mean 'taste'",
        "If you mean 'size'",
    ]
    assert read(content, question="taste").votes == by_taste
    assert read(content, columns="1-3=shown,4=best,5=worst").votes == by_taste


def test_two_sides_with_a_comma_between_are_suggested_beside_their_winner():
    pairs = [shown[:2] for shown, _ in trials_of_three()]
    content = "\n".join(["pair,fluency", *(f'"{",".join(sorted(pair))}",{pair[0]}' for pair in pairs)])
    assert read(content, **refusal(content).suggestions[0].options).votes == list(map(">".join, pairs))


def test_numbers_under_a_key_for_points_are_suggested_on_any_scale():
    trials = [shown for shown, _ in trials_of_three()]
    games = [
        {"points": dict(zip(shown, (950, 412.5, 3 * row), strict=True))} for row, shown in enumerate(trials)
    ]
    content = json.dumps(games)
    assert read(content, **refusal(content).suggestions[0].options).votes == list(map(">".join, trials))


def test_prose_that_could_be_split_into_lists_is_given_no_winner():
    lines = [f"Remark {row}" if row % 3 else f"Oak {row % 2}, Elm; Fir" for row in range(30)]
    suggestions = refusal("\n".join([*lines, "Ash; Yew", "Box, Ash", "Ash, Yew"])).suggestions
    assert {one.result.rpartition(". ")[2] for one in suggestions} == {"Most lines have only one item."}


def line_ups(games, teams=("home", "away")):
    rows = [
        f"{number},{a},{b},2,{number % 2},{team}" for number, (a, b) in enumerate(games) for team in teams
    ]
    return "\n".join(["match,home,away,home_score,away_score,line_up_of", *rows])


def test_games_that_stand_on_a_row_for_each_team_are_asked_about():
    games = GAMES * 5
    once, twice = (read(line_ups(games), **one.options) for one in refusal(line_ups(games)).suggestions)
    assert once.votes == list(map(">".join, games))
    assert len(twice.votes) == 2 * len(games)


def test_judges_who_always_agree_are_not_taken_for_one_game():
    content = line_ups(GAMES * 3, teams=("ann", "bo")).replace("line_up_of", "judge")
    assert len(read(content).votes) == 6 * len(GAMES)


def test_names_without_letters_are_suggested_in_a_row_for_each_item():
    orders = [random.Random(row).sample(["75:25", "50:50", "25:75", "0:100"], 4) for row in range(12)]
    rows = [
        f"{row},{mix},{order.index(mix) + 1}" for row, order in enumerate(orders) for mix in sorted(order)
    ]
    content = "\n".join(["Sujeto,Mezcla,Valor", *rows])
    assert read(content, **refusal(content).suggestions[0].options).votes == list(map(">".join, orders))


def test_the_ranks_of_slots_that_lack_a_column_are_not_read_as_items():
    rows = [
        ",".join([*shown[1:], *(str("ABC".index(at) + 1) for at in order)])
        for shown, order in trials_of_three()
    ]
    assert refusal("\n".join(["system2,system3,rank1,rank2,rank3", *rows])).code == "ambiguous_layout"
