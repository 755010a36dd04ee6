"""What a file holds only past the rows and columns that are sampled counts too."""

import json
import random

import pytest

from hammerrank.formats.tables.rows import in_blocks
from hammerrank.formats.tables.sampling import sample_of
from tests.formats.reading import read, refusal, workbook

NAMES = ["Oak", "Elm", "Fir", "Ash", "Yew", "Box"]
EARLY_ROWS = 5_700


def orders():
    """The last item, and the fourth place, come only in a few rows that the sample passes over."""
    chance = random.Random(0)
    early = [chance.sample(NAMES[:-1], 3) for _ in range(EARLY_ROWS)]
    return early + [chance.sample(NAMES, 4) for _ in range(20)] + early[:1_000]


def four(cells):
    return [*cells, ""][:4]


def ranks_in(order):
    return {name: order.index(name) + 1 for name in sorted(order)}


def as_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def as_json_lines(objects):
    return "".join(json.dumps(one) + "\n" for one in objects)


def as_slots(order):
    return [{"candidate": name, "rank": rank} for name, rank in ranks_in(order).items()]


TABLES = {
    "rank1,rank2,rank3,rank4": four,
    ",".join(NAMES): lambda order: [ranks_in(order).get(name, "") for name in NAMES],
    "system1,system2,system3,system4,rank1,rank2,rank3,rank4": lambda order: [
        *four(ranks_in(order)),
        *four(ranks_in(order).values()),
    ],
    "entry1,entry2,entry3,entry4": lambda order: four(f"{name}:{at}" for name, at in ranks_in(order).items()),
}
OBJECTS = {
    "a key for each item": ranks_in,
    "nested keys": lambda order: {"ranks": ranks_in(order)},
    "a key for each place": lambda order: {f"choice{at}": name for at, name in enumerate(order, 1)},
    "a list of objects": lambda order: {"choices": as_slots(order)},
}


@pytest.mark.parametrize("header", TABLES)
def test_a_column_that_is_filled_late_is_read(header):
    votes = orders()
    assert read(f"{header}\n{as_csv(map(TABLES[header], votes))}").votes == list(map(">".join, votes))


@pytest.mark.parametrize("shape", OBJECTS)
def test_a_key_that_comes_late_is_read(shape):
    votes = orders()
    assert read(as_json_lines(map(OBJECTS[shape], votes))).votes == list(map(">".join, votes))


def test_a_screen_that_grows_late_is_read_whole():
    votes = orders()
    rows = ([*four(sorted(order)), order[0], order[-1]] for order in votes)
    best, *middle, worst = votes[EARLY_ROWS]
    found = read(f"item1,item2,item3,item4,best,worst\n{as_csv(rows)}")
    assert found.votes[EARLY_ROWS] == f"{best}>{'='.join(sorted(middle))}>{worst}"


@pytest.mark.parametrize(
    ("heading", "early", "late"),
    [("Valid", "true", "false"), ("Rejected", "", "1"), ("Status", "ok", "void")],
)
def test_rows_that_are_marked_late_are_asked_about(heading, early, late):
    rows = ([*order[:2], late if len(order) == 4 else early] for order in orders())
    content = f"winner,loser,{heading}\n{as_csv(rows)}"
    assert len(read(content, **refusal(content).suggestions[0].options).votes) == len(orders()) - 20


def long_orders(size, count):
    chance, names = random.Random(0), [f"Tree {number}" for number in range(size)]
    return [chance.sample(names, size) for _ in range(count)]


def test_a_long_list_of_objects_is_read_to_its_end():
    votes = long_orders(40, 12)
    assert read(json.dumps([{"choices": as_slots(order)} for order in votes])).votes == list(
        map(">".join, votes)
    )


def test_many_places_beside_an_id_are_all_read():
    votes = long_orders(70, 200)
    rows = ([f"voter{row}@example.org", *order] for row, order in enumerate(votes))
    assert read(as_csv(rows)).votes == list(map(">".join, votes))


def test_a_key_with_too_much_under_it_gives_no_part_of_a_vote():
    votes = long_orders(1_100, 3)
    assert refusal(json.dumps([{"choices": as_slots(order)} for order in votes])).code == "unknown_layout"


def test_a_long_conversation_does_not_hide_the_battle_after_it():
    turns = [{"role": "user", "content": "Hello"}] * 150
    battles = [{"turns": turns, "model_a": a, "model_b": b, "winner": "model_b"} for a, b, *_ in orders()[:9]]
    assert read(as_json_lines(battles)).votes == [f"{one['model_b']}>{one['model_a']}" for one in battles]


def test_objects_whose_keys_never_come_again_are_refused():
    assert "different keys" in refusal(as_json_lines({f"id{row}": 1} for row in range(20_000))).message


@pytest.mark.parametrize("size", [4_999, 5_000, 6_720, 8_001, 100_000])
def test_the_sample_has_the_start_and_the_end_in_order_and_is_no_larger_than_its_limit(size):
    sample = sample_of(lambda: in_blocks((line, ["cell"]) for line in range(size)), starts_with_header=False)
    lines = [line for line, _ in sample.rows]
    assert lines == sorted(set(lines))
    assert (lines[:2_500], lines[-1], sample.is_whole) == (list(range(2_500)), size - 1, size < 5_000)
    assert len(lines) <= 5_000
    assert size != 6_720 or set(lines).isdisjoint(range(EARLY_ROWS, EARLY_ROWS + 22))


def games(count):
    chance = random.Random(0)
    return [(*chance.sample("ABCD", 2), chance.random()) for _ in range(count)]


def with_a_draw(a, b, luck):
    return [a, b, 2, 2, ""] if luck < 0.25 else [a, b, 3, 1, a]


def with_a_third_set(a, b, luck):
    return [a, b, "6:4", "3:6", "2:6"] if luck < 0.3 else [a, b, "6:4", "6:3", ""]


SORTED_LOGS = {
    "home,away,home_win": lambda a, b, luck: [a, b, int(luck < 0.5)],
    "home,away,home_score,away_score,winner": with_a_draw,
    "player1,player2,set1,set2,set3": with_a_third_set,
    "system_a,system_b,winner": lambda a, b, luck: [a, b, "A" if luck < 0.6 else "B"],
}


@pytest.mark.parametrize("header", SORTED_LOGS)
def test_sorting_a_long_log_changes_no_vote(header):
    rows = [SORTED_LOGS[header](*game) for game in games(24_000)]
    expected = sorted(read(f"{header}\n{as_csv(rows)}").votes)
    assert len(expected) == len(rows)
    for key, reverse in [(None, False), (lambda row: row[-1], False), (lambda row: row[-1], True)]:
        assert sorted(read(f"{header}\n{as_csv(sorted(rows, key=key, reverse=reverse))}").votes) == expected


def test_a_game_on_a_row_for_each_side_counts_once_however_far_apart_they_are():
    played = games(3_000)
    rows = [*([a, b, "W"] for a, b, _ in played), *([b, a, "L"] for a, b, _ in played)]
    found = read(workbook(games=[["team", "opponent", "result"], *rows]))
    assert found.votes == [f"{a}>{b}" for a, b, _ in played]


def test_a_header_that_comes_again_in_another_order_is_refused():
    message = refusal("winner,loser\nOak,Elm\nElm,Fir\nloser,winner\nFir,Oak\n").message
    assert message.startswith("Line 4: The header comes again with its columns in another order.")
