"""The settings that decide how votes become a ranking, and how many of it win."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Literal, NamedTuple, get_args

from hammerrank.engine.methods import METHODS, Method, MethodTraits
from hammerrank.engine.methods.chances import Smoothing
from hammerrank.errors import InvalidInput

Unranked = Literal["ignore", "last"]
MinVotes = float | Literal["auto"]

MIN_SMOOTHING, MAX_SMOOTHING = 0.001, 1_000_000
MOST_WINNERS = 100_000
MOST_ELO = 100_000


class Pin(NamedTuple):
    """An anchor whose item has been found."""

    item: int
    elo: float


@dataclass(frozen=True)
class Rules:
    method: Method = "ranked-pairs"
    unranked: Unranked = "ignore"
    smoothing: Smoothing = 5
    min_votes: MinVotes = 0
    winners: int = 1
    proportional: bool = False
    """Whether the winners are those of Meek's count, and not the first of the ranking."""
    pin: Pin | None = None

    def __post_init__(self) -> None:
        require_choice("method", self.method, METHODS)
        require_choice("unranked", self.unranked, get_args(Unranked))
        if self.smoothing != "auto" and not _is_between(self.smoothing, MIN_SMOOTHING, MAX_SMOOTHING):
            message = f"smoothing must be 'auto' or a number from {MIN_SMOOTHING} to {MAX_SMOOTHING:,}."
            raise InvalidInput("invalid_setting", message)
        if self.min_votes != "auto" and not _is_between(self.min_votes, 0, math.inf):
            raise InvalidInput("invalid_setting", "min_votes must be 'auto' or a number from 0 up.")
        require_whole("winners", self.winners, 1, MOST_WINNERS)
        if self.proportional not in (True, False):
            raise InvalidInput("invalid_setting", "proportional must be true or false.")

    @property
    def traits(self) -> MethodTraits:
        return METHODS[self.method]

    def for_many_rankings(self) -> "Rules":
        """The same rules, with a slow method's stand-in in its place."""
        return replace(self, method=self.traits.stand_in or self.method)


def require_choice(setting: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InvalidInput(
            "invalid_setting", f"{setting} must be one of {', '.join(choices)}, not {value!r}."
        )


def require_whole(setting: str, value: object, lowest: int, highest: float = math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not lowest <= int(value) <= highest:
        allowed = f"from {lowest} up" if highest == math.inf else f"from {lowest} to {highest:,}"
        raise InvalidInput("invalid_setting", f"{setting} must be a whole number {allowed}, not {value!r}.")


def _is_between(value: object, lowest: float, highest: float) -> bool:
    return isinstance(value, Real) and math.isfinite(value) and lowest <= float(value) <= highest
