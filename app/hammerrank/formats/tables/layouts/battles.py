"""Battles and games: two items and an outcome in each row."""

from hammerrank.formats.tables.layout import (
    ONE,
    OPTIONAL,
    ROW_EXTRAS,
    SEVERAL,
    SOME,
    TWO,
    Finder,
    Layout,
    Shape,
)
from hammerrank.formats.tables.readers.battles import read_battles
from hammerrank.formats.tables.recognition.pairs import find_both_sides, find_pairs
from hammerrank.formats.tables.repeated_games import require_one_row_each

LAYOUT = Layout(
    [
        Shape("{winner} names the winner of {side}", side=TWO, winner=SOME),
        Shape("{winner} names the winner of {side}, and {score} show draws", side=TWO, winner=ONE, score=TWO),
        Shape("{loser} names the loser of {side}", side=TWO, loser=ONE),
        Shape("a 1 under {won} means that the first of {side} won", side=TWO, won=ONE),
        Shape("{set} are the sets between {side}", side=TWO, set=SEVERAL),
        Shape("{score} are the scores of {side}, and the higher wins", side=TWO, score=TWO, tie=OPTIONAL),
        Shape("{winner} beat {loser}", winner=ONE, loser=ONE, tie=OPTIONAL),
        Shape("{winner} beat {loser}, unless {score} tie", winner=ONE, loser=ONE, score=TWO, tie=OPTIONAL),
    ],
    [Finder(find_pairs, needs_header=False), Finder(find_both_sides)],
    read_battles,
    {"purpose": "leaderboard"},
    offers_some=True,
    cells=("ranks", "scores"),
    complete=require_one_row_each,
    extras=ROW_EXTRAS | {"round"},
    unasked=["weight", "voter", "prompt"],
)
