"""Votes in each layout, with columns shuffled, renamed and added, come back the same or are refused."""

import csv
import io
import os
import random
from collections import Counter
from itertools import combinations

import pytest

from hammerrank.errors import InvalidInput
from tests.formats.reading import read
from tests.support.exhaustive import repeats

ROUNDS = int(os.environ.get("LAYOUT_ROUNDS", repeats(40)))
TREES = ["Oak", "Elm", "Fir", "Ash", "Yew", "Box", "Holly bush", "松"]


def nonsense(chance):
    return "".join(chance.choice("bgklmvz") + chance.choice("aeiou") for _ in range(3))


class Table:
    """Columns by heading, and the votes in them, each as its weight and its places."""

    def __init__(self, chance, renames):
        self.chance, self.renames = chance, renames
        self.names = chance.sample(TREES, chance.randint(3, 7))
        self.orders = [self.order() for _ in range(chance.choice([12, 20, 60]))]
        self.votes = [(1, [[name] for name in order]) for order in self.orders]

    def order(self):
        noise = self.chance.choice([2, 20])
        return sorted(self.names, key=lambda name: self.names.index(name) + self.chance.gauss(0, noise))

    def called(self, heading):
        return nonsense(self.chance) if self.renames and self.chance.random() < 0.5 else heading

    def cut_short(self):
        if self.chance.random() < 0.5:
            self.orders = [order[: self.chance.randint(2, len(order))] for order in self.orders]
            self.votes = [(1, [[name] for name in order]) for order in self.orders]

    def games(self):
        games = [
            (*self.chance.sample(self.names, 2), *self.chance.choices(range(4), k=2)) for _ in self.orders
        ]
        self.votes = [
            (1, [[a, b]] if x == y else [[a], [b]] if x > y else [[b], [a]]) for a, b, x, y in games
        ]
        return zip(*games, strict=True)

    def wins(self):
        wins = {(a, b): self.chance.randint(8, 90) for a in self.names for b in self.names if a != b}
        self.votes = [(count, [[a], [b]]) for (a, b), count in wins.items()]
        return wins


def item_columns(table):
    table.cut_short()
    return {name: [o.index(name) + 1 if name in o else "" for o in table.orders] for name in table.names}


def weighted_item_columns(table):
    columns = item_columns(table)
    weights = [table.chance.randint(50, 150) / 100 for _ in table.orders]
    table.votes = [(weight, places) for weight, (_, places) in zip(weights, table.votes, strict=True)]
    return columns | {"weight": weights}


def place_columns(table):
    table.cut_short()
    stem, places = table.called("Choice"), range(len(table.names))
    return {f"{stem} {at + 1}": ["".join(order[at : at + 1]) for order in table.orders] for at in places}


def ranking_cells(table):
    table.cut_short()
    mark = table.chance.choice([";", " > ", ", "])
    return {table.called("Rank these"): [mark.join(order) for order in table.orders]}


def bubbles(table):
    table.cut_short()
    return {
        f"{name}({at + 1})": [int(order[at : at + 1] == [name]) for order in table.orders]
        for name in table.names
        for at in range(len(table.names))
    }


def best_worst(table):
    picks = [order[:3] for order in table.orders]
    table.votes = [(1, [[name] for name in order]) for order in picks]
    shown, stem = [table.chance.sample(order, 3) for order in picks], table.called("item")
    return {f"{stem}{at + 1}": [row[at] for row in shown] for at in range(3)} | {
        table.called("best"): [order[0] for order in picks],
        table.called("worst"): [order[-1] for order in picks],
    }


def slots(table):
    shown = [table.chance.sample(order, 3) for order in table.orders]
    ranked = [sorted(names, key=order.index) for names, order in zip(shown, table.orders, strict=True)]
    table.votes = [(1, [[name] for name in names]) for names in ranked]
    system, rank, rows = table.called("system"), table.called("rank"), list(zip(shown, ranked, strict=True))
    return {f"{system}{at + 1}": [names[at] for names in shown] for at in range(3)} | {
        f"{rank}{at + 1}": [order.index(names[at]) + 1 for names, order in rows] for at in range(3)
    }


def three_shown(table):
    """For each screen, the sign of each item shown."""
    shown = [sorted(table.chance.sample(order, 3), key=order.index) for order in table.orders]
    table.votes = [(1, [[name] for name in names]) for names in shown]
    return [dict(zip(names, (1, 0, -1), strict=True)) for names in shown]


def screen_columns(table):
    screens = three_shown(table)
    return {name: [signs.get(name, "") for signs in screens] for name in table.names}


def screen_rows(table):
    rows = [
        (at // 4 + 1, at % 4 + 1, name, int(sign == 1), int(sign == -1))
        for at, signs in enumerate(three_shown(table))
        for name, sign in table.chance.sample(list(signs.items()), 3)
    ]
    headings = map(table.called, ["respondent", "set", "item", "best", "worst"])
    return dict(zip(headings, zip(*rows, strict=True), strict=True))


def scored_games(table):
    first, second, x, y = table.games()
    one, two, noun, score = map(table.called, ["home", "away", "team", "score"])
    return {f"{one}_{noun}": first, f"{two}_{noun}": second, f"{one}_{score}": x, f"{two}_{score}": y}


def named_winners(table):
    first, second, *_ = table.games()
    winners = [places[0][0] if len(places) > 1 else "draw" for _, places in table.votes]
    return dict(zip(map(table.called, ["left", "right", "winner"]), [first, second, winners], strict=True))


def pair_counts(table):
    wins, pairs = table.wins(), list(combinations(table.names, 2))
    one, two, word = map(table.called, ["a", "b", "wins"])
    return {
        one: [a for a, _ in pairs],
        two: [b for _, b in pairs],
        f"{one}_{word}": [wins[a, b] for a, b in pairs],
        f"{two}_{word}": [wins[b, a] for a, b in pairs],
    }


def pair_matrix(table):
    wins = table.wins()
    columns = {b: [wins.get((a, b), 0) for a in table.names] for b in table.names}
    return {table.called("team"): table.names} | columns


def item_rows(table):
    table.cut_short()
    rows = [(f"j{judge}", name, at) for judge, o in enumerate(table.orders) for at, name in enumerate(o, 1)]
    table.chance.shuffle(rows)
    return dict(zip(map(table.called, ["judge", "item", "rank"]), zip(*rows, strict=True), strict=True))


def judge_columns(table):
    judges = {nonsense(table.chance) + nonsense(table.chance): order for order in table.orders}
    columns = {judge: [order.index(name) + 1 for name in table.names] for judge, order in judges.items()}
    return {table.called("item"): table.names} | columns


def stray(chance, rows):
    """A column of one of the kinds that stand beside votes."""
    start = 1 if rows > len(TREES) else 1000  # beside a few items, 1 to n is as good as a judge's ranks
    cell = chance.choice(
        [
            lambda row: start + row,
            lambda row: chance.randint(18, 80),
            lambda row: round(chance.uniform(0, 40), 2),
            lambda row: f"2026-03-{row % 28 + 1:02} 10:{row % 60:02}",
            lambda row: chance.choice(["north", "south", "east"]),
            lambda row: chance.choice(["", f"{nonsense(chance)} {nonsense(chance)}, {nonsense(chance)}"]),
            lambda row: f"u{chance.getrandbits(24):x}",
            lambda row: chance.randint(0, 1),
        ]
    )
    return [cell(row) for row in range(rows)]


def written(columns, chance):
    rows = len(next(iter(columns.values())))
    columns = list(
        (columns | {nonsense(chance): stray(chance, rows) for _ in range(chance.randint(0, 3))}).items()
    )
    chance.shuffle(columns)
    file = io.StringIO()
    csv.writer(file, delimiter=chance.choice(",;\t")).writerows(
        zip(*([h, *cells] for h, cells in columns), strict=True)
    )
    return file.getvalue()


def as_multiset(votes):
    return Counter((weight, *(frozenset(place) for place in places)) for weight, places in votes)


@pytest.mark.parametrize("renames", [False, True], ids=["shuffled", "renamed"])
@pytest.mark.parametrize(
    "layout",
    [
        *(item_columns, weighted_item_columns, place_columns, ranking_cells, bubbles, best_worst),
        *(scored_games, named_winners, pair_counts, pair_matrix, item_rows, judge_columns),
        *(slots, screen_columns, screen_rows),
    ],
)
def test_votes_come_back_the_same_or_are_refused(layout, renames):
    refused = 0
    for seed in range(ROUNDS):
        chance = random.Random(f"{layout.__name__} {renames} {seed}")
        table = Table(chance, renames)
        content = written(layout(table), chance)
        try:
            ballots = read(content).ballots
        except InvalidInput:
            refused += 1
        else:
            assert as_multiset(ballots) == as_multiset(table.votes), content
    assert refused <= ROUNDS * (0.9 if renames else 0.25)
