"""Logs that list each game twice, once for each team, as `team` and `opponent`."""

from collections import Counter

import numpy as np

from hammerrank.engine.arrays import Bools

Game = tuple[int, int, int]
"""The team, its opponent, and 1 for a win, 0 for a tie or -1 for a loss."""

_FEWEST_GAMES = 4


def second_rows(games: list[Game]) -> Bools:
    """Marks each game's second row, if the whole log shows that games have two."""
    marks, waiting = np.zeros(len(games), np.bool_), Counter[Game]()
    for row, game in enumerate(games if _come_twice(games) else ()):
        if waiting[_mirror(game)]:
            marks[row] = True
            waiting[_mirror(game)] -= 1
        else:
            waiting[game] += 1
    return marks


def _mirror(game: Game) -> Game:
    return game[1], game[0], -game[2]


def _come_twice(games: list[Game]) -> bool:
    """An opponent that has no rows of its own says nothing either way."""
    teams = {team for team, _, _ in games}
    counts = Counter(game for game in games if game[1] in teams)
    matched = sum(count == counts[_mirror(game)] for game, count in counts.items())
    return matched >= max(0.9 * len(counts), _FEWEST_GAMES)
