"""How many people cast some votes, and which parts of the votes have enough of them to be shown."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.sparse_counts import sum_by_key

FEWEST_PUBLIC_VOTERS = 10
NO_BOUND = 1 << 62

Label = TypeVar("Label", str, int)


@dataclass(frozen=True, eq=False)
class Voters:
    keys: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    """Of the named voters, in order, as `voter_keys` gives them."""
    votes: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    """How many each has cast."""
    unnamed: int = 0
    """The votes with no voter."""
    all_votes: int = 0
    bound: int = NO_BOUND
    """Voters with this key or a higher one are not kept."""

    @classmethod
    def of(cls, keys: Ints, signs: Ints | None = None) -> "Voters":
        """A key for each vote. One with a sign of -1 is taken out."""
        signs = np.ones_like(keys) if signs is None else signs
        named = keys >= 0
        distinct, (votes,) = sum_by_key(keys[named], signs[None, named])
        return cls(distinct, votes, int(signs[~named].sum()), int(signs.sum()))

    @classmethod
    def together(cls, parts: Iterable["Voters"], most: int | None = None) -> "Voters":
        """With `most`, only so many are kept: enough to tell that they are not few, in bounded memory."""
        listed = [cls(), *parts]
        keys, (votes,) = sum_by_key(
            np.concatenate([part.keys for part in listed]),
            np.concatenate([part.votes for part in listed])[None],
        )
        bound = min(part.bound for part in listed)
        if most is not None and len(keys) > most:
            bound = min(bound, int(keys[most]))
        kept = keys < bound
        unnamed, all_votes = sum(part.unnamed for part in listed), sum(part.all_votes for part in listed)
        return cls(keys[kept], votes[kept], unnamed, all_votes, bound)

    def __len__(self) -> int:
        """A vote with no voter is one person's, whatever it weighs."""
        return len(self.keys) + self.unnamed

    @property
    def may_be_more_than_few(self) -> bool:
        """Whether so many of those kept were taken out that the others must be counted again."""
        return self.bound < NO_BOUND and len(self) < FEWEST_PUBLIC_VOTERS


def count_until_enough(batches: Iterable[Ints]) -> int:
    """The voters with these keys, read only until they are not few."""
    found = Voters()
    for keys in batches:
        if len(found := Voters.together([found, Voters.of(keys)])) >= FEWEST_PUBLIC_VOTERS:
            break
    return len(found)


def safe_to_show(segments: Mapping[Label, Voters], untagged: Voters, fewest: int) -> list[Label]:
    """Largest first. Each has `fewest` voters, and so has the rest, which is the whole less all of them."""
    shown = [label for label, voters in segments.items() if len(voters) >= fewest]
    shown.sort(key=lambda label: (-segments[label].all_votes, label))
    hidden = [untagged, *(voters for voters in segments.values() if len(voters) < fewest)]
    is_rest_small = (
        all(len(voters) < fewest for voters in hidden) and 0 < len(Voters.together(hidden)) < fewest
    )
    return shown[:-1] if is_rest_small else shown
