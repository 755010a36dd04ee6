"""Finds battles, games and pair counts: two sides, and what says which of them won."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import chain, combinations, islice

import numpy as np

from hammerrank.formats.tables import words
from hammerrank.formats.tables.both_sides import halves, mark_in
from hammerrank.formats.tables.cells import value_of
from hammerrank.formats.tables.columns import Column, overlap, share
from hammerrank.formats.tables.readers.battles import (
    FIRST,
    RESULT,
    SECOND,
    UNKNOWN,
    lead_in_set,
    outcome_in,
    outcomes_way,
)
from hammerrank.formats.tables.readers.pair_counts import are_shares
from hammerrank.formats.tables.recognition import sides as two_sides
from hammerrank.formats.tables.recognition.proposal import Proposal, Table
from hammerrank.formats.tables.recognition.sides import (
    ROWS_TO_JUDGE,
    Pair,
    are_rivals,
    marks_of,
    pairs_beside,
    side_order,
)
from hammerrank.formats.tables.words import (
    FILLER,
    ITEM,
    LOSER,
    OUTCOME,
    SCORE,
    SHARE,
    TIE,
    WINNER,
    WINS,
    folded,
)
from hammerrank.formats.ways import Way

_MOST_COLUMNS, _FEW_COLUMNS, _MOST_GUESSES = 120, 12, 6
_POINTS = SCORE - {"rating", "mark", "grade"}  # a side has those before the game
_GOALS = frozenset({"fthg", "ftag", "hg", "ag", "hgoal", "vgoal"})
_SET = frozenset({"set", "satz", "manche", "manga"})
_BESIDE_A_SCORE = FILLER | SHARE | {"ft", "full", "time", "total", *chain.from_iterable(words.SIDES)}
_ANY_RESULT = WINNER | LOSER | OUTCOME | WINS | SCORE | SHARE | _GOALS
_SEPARATORS = ("vs", "dash", "/", "_", ",")
"""Of two sides in one cell. The others more often part a ranking."""


def find_pairs(table: Table) -> list[Proposal]:
    """Returns the likeliest readings, which are in doubt unless a heading says who won."""
    is_worded = any(column.says(_ANY_RESULT) for column in table.columns[:_MOST_COLUMNS])
    columns = table.columns[: _MOST_COLUMNS if is_worded else _FEW_COLUMNS]
    ties = [c for c in columns if c.is_headed(TIE, WINNER) and not _holds_names(c)][:1]
    certain, doubtful = _by_sides(replace(table, columns=columns), ties)
    decided = _winner_and_loser(columns)
    if decided and (
        not certain or (certain[0].reading.sides[0].is_numeric and all(c.is_text for c in decided))
    ):
        scores = _scores_of_ties(decided[0], columns)
        return [table.propose(winner=decided[:1], loser=decided[1:], score=scores, tie=ties)]
    if table.is_asked_for and not certain and doubtful and not doubtful[0].ways:
        return [replace(doubtful[0], is_certain=True)]
    return certain or doubtful[:_MOST_GUESSES] or list(_rivals_alone(table))


def _by_sides(table: Table, ties: list[Column]) -> tuple[list[Proposal], list[Proposal]]:
    """Returns the certain readings of the likeliest sides that have one, and the doubtful readings of all."""
    certain: dict[int, list[Proposal]] = {}
    doubtful: dict[object, Proposal] = {}
    for merit, sides in sorted(two_sides.possible_sides(table.columns), key=lambda one: one[0])[
        :_FEW_COLUMNS
    ]:
        for at, proposal in enumerate(islice(_Game(table, sides, ties).readings(), _MOST_GUESSES)):
            if at == 0 and proposal.is_certain and merit != two_sides.ONLY_PAIRED:
                certain.setdefault(merit, []).append(proposal)
                break
            doubtful.setdefault(tuple(proposal.reading.roles.items()), replace(proposal, is_certain=False))
    return next(iter(certain.values()), []), list(doubtful.values())


def find_both_sides(table: Table) -> Iterator[Proposal]:
    """Looks for games as if one column were two. Only `vs` is evidence: a dash may join a route's ends."""
    for column in (column for column in table.columns[:_MOST_COLUMNS] if column.is_text):
        if separator := next((name for name in _SEPARATORS if mark_in(column, name)), None):
            yield from _cut_in_two(table, column, separator)


def _cut_in_two(table: Table, column: Column, separator: str) -> Iterator[Proposal]:
    sides, others = halves(column, separator), [other for other in table.columns if other is not column]
    if not (sides[0].is_text and (separator == "vs" or are_rivals(*sides))):
        return
    found = find_pairs(replace(table, columns=[*sides, *others]))
    found = [proposal for proposal in found if proposal.reading.sides == list(sides)]
    if (judges := list(filter(_numbers_a_side, others))) and all(one.doubt for one in found):
        yield table.propose(False, sides=[column], winner=judges)
        return
    for proposal in found:
        rest = {c: role for c, role in proposal.reading.roles.items() if role != "side"}
        is_certain = table.is_asked_for or (separator == "vs" and proposal.is_certain)
        yield Proposal(replace(proposal.reading, roles={column: "sides"} | rest), is_certain, proposal.ways)


def _numbers_a_side(column: Column) -> bool:
    return column.says(words.VOTER) and {"1", "2"} <= column.answers.keys() and len(column.answers) <= 3


class _Game:
    """Two sides, and the columns that may say which of them won."""

    def __init__(self, table: Table, sides: Pair, ties: list[Column]) -> None:
        self.table, self.sides, self.ties, self.order = table, sides, ties, side_order(*sides)
        self.in_order = sides if self.order >= 0 else (sides[1], sides[0])
        self.others = [column for column in table.columns if column not in sides]
        self.numeric = [c for c in self.others if not _holds_names(c) and not _holds_both_scores(c)]
        kind = ITEM | (set(sides[0].words) & set(sides[1].words))  # as in `chosen_image`, beside `image_a`
        headed = [c for some in (WINNER, OUTCOME) for c in self.others if c.is_headed(some, kind)]
        self.verdicts = [column for column in headed if not _holds_flags(column)]

    def readings(self) -> Iterator[Proposal]:
        """Yields them from the best evidence down. Only the first may be used without asking."""
        yield from self._by_a_winner()
        yield from self._by_two_numbers()
        yield from self._by_one_number()
        yield from self._by_other_words()
        yield from self._by_structure()
        for column in self.verdicts:
            if self.order and column.is_headed(WINNER) and column.is_text:
                yield self._propose(winner=[column])  # to be refused by its line

    def _propose(self, is_certain: object = True, **roles: Iterable[Column]) -> Proposal:
        return self.table.propose(is_certain, "", **{"side": self.sides} | roles)

    def _outcomes_under(self, column: Column) -> list[int]:
        """What its first cells say, as names or as words for an outcome."""
        rows = islice(zip(column.cells, *(side.cells for side in self.sides), strict=True), ROWS_TO_JUDGE)
        return [
            names.index(cell) if cell and cell in names else outcome_in(cell, self.sides)
            for cell, *names in (map(folded, row) for row in rows)
        ]

    def _gives_outcomes(self, column: Column, enough: float = 0.5) -> bool:
        outcomes = zip(column.cells, self._outcomes_under(column), strict=False)
        return share(outcome != UNKNOWN for cell, outcome in outcomes if cell in column.answers) >= enough

    def _by_a_winner(self) -> Iterator[Proposal]:
        for column in self.verdicts:
            if self._gives_outcomes(column) or (self.order and not column.answers):
                if self.order < 0 and any(RESULT.fullmatch(folded(cell)) for cell in column.answers):
                    yield self._propose(False, side=self.in_order, winner=[column])
                yield self._propose(winner=[column], score=self._scores_of_draws(column))

    def _scores_of_draws(self, winner: Column) -> Sequence[Column]:
        """The scores, if they show that a game with no winner may be a draw. 0-0 may also be one not played.

        Under any heading, scores are the numbers that agree with the winners.
        """
        is_blank = np.array([cell not in winner.answers for cell in winner.cells], np.bool_)
        if not is_blank.any():
            return ()
        outcomes = np.array(self._outcomes_under(winner))
        headed = self._scores()
        for first, second in [*headed, *pairs_beside(self.sides, [c for c in self.numeric if c.is_numeric])]:
            lead = (first.values - second.values)[: len(outcomes)]
            agrees = np.where(outcomes == FIRST, lead > 0, lead < 0)[np.isin(outcomes, (FIRST, SECOND))]
            has_draws = (is_blank & (first.values == second.values) & (first.values > 0)).any()
            if has_draws and ((first, second) in headed or share(agrees) >= 0.9):
                return first, second
        return ()

    def _pairs_headed(self, some: Set[str]) -> list[Pair]:
        beside = _BESIDE_A_SCORE | {*self.sides[0].words, *self.sides[1].words}
        return list(pairs_beside(self.sides, [c for c in self.numeric if c.is_headed(some, beside)]))

    def _scores(self) -> list[Pair]:
        return self._pairs_headed(_POINTS) or self._pairs_headed(_GOALS)

    def _by_two_numbers(self) -> Iterator[Proposal]:
        """Winner flags, scores or wins. Scores beside wins leave a doubt, since either may be a record."""
        for flags in self._pairs_headed(WINNER - WINS):
            yield self._propose(score=flags, tie=self.ties)
        scores, wins = self._scores(), self._pairs_headed(WINS)
        is_certain = len(scores) + len(wins) == 1
        for pair in scores or pairs_beside(
            self.sides, [c for c in self.numeric if c.says(_POINTS) and not wins]
        ):
            yield self._propose(is_certain, score=pair)
        for pair in wins:
            yield self._propose(is_certain, wins=pair, tie=self.ties)

    def _by_one_number(self) -> Iterator[Proposal]:
        """A 1 or 0, which is certain if its heading names a side as `home_win` does, or a count of wins."""
        has_losses = any(column.is_headed(words.LOSSES) for column in self.others)
        for column in (column for column in self.others if _holds_flags(column) and not has_losses):
            for first, second in (self.in_order, self.in_order[::-1]):
                if column.is_headed(WINNER | WINS | OUTCOME, set(first.words)):
                    names_its_side = column.says(marks_of(first, second)[0] - ITEM)
                    yield self._propose(names_its_side, side=(first, second), won=[column])
        if not self._pairs_headed(WINS):
            yield from self._by_first_sides_wins(*self.in_order)

    def _by_first_sides_wins(self, first: Column, second: Column) -> Iterator[Proposal]:
        counts, own = [c for c in self.numeric if c.answers and not c.is_text], SHARE | set(first.words)
        wins = [column for column in counts if column.is_headed(WINS, own) or column.is_headed(SHARE)][:1]
        losses = [column for column in counts if column.is_headed(words.LOSSES, own)][:1]
        if wins and (self.order or not first.is_numeric):
            pairs = set(zip(first.cells, second.cells, strict=True))
            is_whole = losses or share((b, a) in pairs for a, b in pairs) >= 0.3 or are_shares(wins)
            is_certain = self.order and is_whole and wins[0].says(WINS | {"winrate"})
            yield self._propose(is_certain, side=self.in_order, wins=wins + losses, tie=self.ties)

    def _by_other_words(self) -> Iterator[Proposal]:
        """A loser, both scores in one cell, or sets."""
        for column in self.others:
            if column.is_headed(LOSER, ITEM) and self._gives_outcomes(column):
                yield self._propose(loser=[column])
            elif column.is_headed(SCORE) and _holds_both_scores(column):
                yield self._propose(self.order > 0, side=self.in_order, winner=[column])
        if self.order > 0 and (sets := _sets(self.others)):
            yield self._propose(set=sets)

    def _by_structure(self) -> Iterator[Proposal]:
        """Any column that names a side or has few labels, and any two of like numbers, may say who won."""
        are_games = self.sides[0].is_text and are_rivals(*self.sides)
        worded = [column for column in self.others if column.says(WINNER | OUTCOME)]
        rest = [c for c in self.others if are_games and c not in worded and not c.is_bookkeeping]
        yield from self._by_outcomes_in(worded)
        yield from filter(None, map(self._by_labels, worded))
        yield from self._by_outcomes_in(rest)
        numbers = [column for column in rest if column.is_numeric and not column.may_be_bookkeeping]
        yield from self._by_any_numbers(numbers)
        yield from filter(None, map(self._by_labels, rest[::-1]))

    def _by_outcomes_in(self, columns: list[Column]) -> Iterator[Proposal]:
        for column in columns:
            is_varied = {FIRST, SECOND} <= set(self._outcomes_under(column))  # unlike a copy of one side
            if _holds_both_scores(column) or (is_varied and self._gives_outcomes(column, 0.85)):
                yield self._propose(False, winner=[column])

    def _by_any_numbers(self, numbers: list[Column]) -> Iterator[Proposal]:
        if beside := list(pairs_beside(self.sides, numbers)):
            yield from (self._propose(False, score=pair) for pair in beside)
            return
        alike = (pair for pair in combinations(numbers[:_FEW_COLUMNS], 2) if _are_alike(*pair))
        for pair in islice(alike, 2):
            yield replace(
                self._propose(False, score=pair), ways=[Way("the first side's score comes first", {})]
            )

    def _by_labels(self, column: Column) -> Proposal | None:
        labels = _main_labels(column)
        names_items = any(not side.answers.keys().isdisjoint(labels) for side in self.sides)
        if len(labels) not in (2, 3) or column.answers.total() < 2 * len(labels) or names_items:
            return None
        tie = {_likeliest_tie(column, labels): "tie"} if len(labels) == 3 else {}
        won = [label for label in labels if label not in tie]
        ways = [outcomes_way({a: "first", b: "second"} | tie, self.sides) for a, b in (won, won[::-1])]
        return replace(self._propose(False, winner=[column]), ways=ways)


def _main_labels(column: Column) -> list[str]:
    """Its labels in order, or of many words the two that fill most rows. The reader asks about the rest."""
    commonest = dict(column.answers.most_common(2))
    has_rare_words = column.is_text and len(column.answers) > 3
    if has_rare_words and sum(commonest.values()) >= 0.8 * column.answers.total():
        return list(commonest)
    return sorted(column.answers, key=lambda label: (value_of(label) or 0, label))


def _are_alike(first: Column, second: Column) -> bool:
    """Whether two columns stand close and share their numbers, as two sides' scores do."""
    return second.index - first.index <= 3 and min(overlap(first, second), overlap(second, first)) >= 0.5


def _rivals_alone(table: Table) -> Iterator[Proposal]:
    """The only two columns of names or ids may list each winner and loser, perhaps beside how often."""
    columns = [column for column in table.columns if not (column.may_be_bookkeeping or column.has_stamps)]
    rivals = _only_rivals(columns, 2 if table.header.height else 3)
    counts = [column for column in columns if column.is_numeric and column not in rivals]
    if len(counts) > 1 or not rivals or any(c.numbers.min() < 0 for c in counts):
        return
    first, second = rivals
    if counts and not counts[0].counts_rows(1):
        yield table.propose(False, winner=[first], loser=[second], count=counts)
        yield table.propose(False, winner=[second], loser=[first], count=counts)
    yield table.propose(False, winner=[first], loser=[second])
    yield table.propose(False, winner=[second], loser=[first])


def _only_rivals(columns: list[Column], most_beside_ids: int) -> list[Column]:
    if len(columns) <= most_beside_ids and all(map(two_sides.may_be_ids, columns[:2])):
        rivals = columns[:2]
    else:
        rivals = [column for column in columns if column.is_text and not column.title]
    if len(rivals) != 2 or not two_sides.share_names(*rivals):
        return []
    first, second = rivals
    # A first row whose names never come again is more likely part of a title.
    starts_with_a_vote = first.cells[0] in second.cells or second.cells[0] in first.cells
    return rivals if first.is_numeric or starts_with_a_vote else []


def _holds_names(column: Column) -> bool:
    return column.is_text and any(
        folded(cell) not in ("true", "false", "yes", "no") for cell in column.answers
    )


def _holds_both_scores(column: Column) -> bool:
    return share(RESULT.fullmatch(folded(cell)) for cell in islice(column.answers, ROWS_TO_JUDGE)) >= 0.8


def _holds_flags(column: Column) -> bool:
    """1 and 0, which may say that the first side won, or number the side that did."""
    cells = {cell.casefold().removesuffix(".0") for cell in islice(column.answers, 10)}
    return bool(cells & {"0", "false"}) and cells <= {"0", "1", "0.5", "true", "false"}


def _likeliest_tie(column: Column, labels: list[str]) -> str:
    """Of three labels in order: a word for a tie, the middle number, the 0 beside 1 and 2, or the rarest."""
    if worded := [label for label in labels if not TIE.isdisjoint(words.words_of(label))]:
        return worded[0]
    values = list(map(value_of, labels))
    if values == [0, 1, 2]:
        return labels[0]
    is_halfway = column.is_numeric and values != [1, 2, 3]
    return labels[1] if is_halfway else min(labels, key=column.answers.__getitem__)


def _sets(others: list[Column]) -> list[Column]:
    """A result after the sets, such as a tiebreak, counts as one if it is played only when they are level."""
    results = [c for c in others if c.answers and all(RESULT.fullmatch(folded(cell)) for cell in c.answers)]
    sets = [column for column in others if column.answers and column.says(_SET)]
    if len(sets) < 2 or not set(sets) <= set(results):
        return []
    lead = np.nansum([list(map(lead_in_set, column.cells)) for column in sets], axis=0)
    after = [column for column in results if column.index == sets[-1].index + 1]
    return sets + [last for last in after if not lead[[cell in last.answers for cell in last.cells]].any()]


def _winner_and_loser(columns: Sequence[Column]) -> Pair | None:
    rest = ITEM | {"tie", "text", "label"}
    winners = [c for c in columns if c.is_headed(WINNER, rest) or c.words[:2] == ("w", "team")]
    winners = [column for column in winners if not (column.is_numeric and "won" in column.words)]
    losers = [c for c in columns if c.is_headed(LOSER, rest) or c.words[:2] == ("l", "team")]
    pairs = [(won, lost) for won in winners for lost in losers if set(map(len, marks_of(won, lost))) == {1}]
    return min(
        pairs or _picked_and_not(columns),
        key=lambda pair: (-pair[0].answers.total(), pair[0].is_numeric, "id" in pair[0].words),
        default=None,
    )


def _picked_and_not(columns: Sequence[Column]) -> list[Pair]:
    """Pairs such as `chosen` and `not_chosen`, whose headings differ only by a denial."""
    picked = [column for column in columns if column.says(OUTCOME | WINNER)]
    pairs = [(one, other) for one in picked for other in picked if marks_of(one, other) == (set(), {"not"})]
    return [pair for pair in pairs if two_sides.are_apart(*pair) and overlap(*pair) > 0]


def _scores_of_ties(winner: Column, columns: Sequence[Column]) -> Sequence[Column]:
    """Under `Winner/tie`, only the scores tell a tie."""
    scores = [column for column in columns if column.is_numeric and column.says(_POINTS)][:2]
    has_ties = len(scores) == 2 and not TIE.isdisjoint(winner.words)
    return scores if has_ties and not (scores[0].values < scores[1].values).any() else ()
