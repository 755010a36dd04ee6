"""What an analysis is given: some votes, with their items and the rules that count them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, TypeVarTuple

import numpy as np

from hammerrank.analysis.turnout import FinalTurnout
from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.fingerprints import voter_keys
from hammerrank.engine.pair_table import PairTable
from hammerrank.engine.purposes import PURPOSES, Purpose, PurposeTraits
from hammerrank.engine.ranking import Ranking, rank
from hammerrank.engine.resampling.draws import Resampler, resampler_of
from hammerrank.engine.resampling.sample import SampledVotes
from hammerrank.engine.rules import Rules
from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.subset import Subset
from hammerrank.tags import clean_tag_name, prompts_in

if TYPE_CHECKING:
    from hammerrank.analysis.controls import Effect

T = TypeVar("T")
Parameters = TypeVarTuple("Parameters")
Analysis = TypeVar("Analysis", bound=Callable[..., Any])

Column = Literal["votes", "voters", "voter_ids", "tags", "times"]

COUNTS_ONLY: set[Callable[..., Any]] = set()


def counts_only(analysis: Analysis) -> Analysis:
    """Marks an analysis that never scans the votes. It is quick, so a server always gives it fresh."""
    COUNTS_ONLY.add(analysis)
    return analysis


def _no_numbers() -> Ints:
    return np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class VoteColumns:
    """A batch of votes. A column has a value for each vote, and may be empty if it was not asked for."""

    votes: Votes = field(default_factory=lambda: Votes.from_places([]))
    voters: Ints = field(default_factory=_no_numbers)
    """Keys, as `voter_keys` gives them."""
    voter_ids: Sequence[str | None] = ()
    """None or empty for a vote with no voter."""
    tags: Sequence[str | None] = ()
    """As `tags.encode` gives them."""
    times: Ints = field(default_factory=_no_numbers)
    """Milliseconds, or `NO_TIME`."""
    prompts: Ints = field(default_factory=_no_numbers)
    """Keys, beside those of the voters. If it is empty, the tags hold any prompts."""
    controls: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    """As a `Batch` has them. They come with the votes of a source that has controls."""

    def sampled(self) -> SampledVotes:
        """The form that resampling takes, of a batch that holds the votes and the voters."""
        if len(self.prompts):
            return SampledVotes(self.votes, self.voters, self.prompts)
        prompts = prompts_in(self.tags) if any(self.tags) else [""] * len(self.votes)
        return SampledVotes(self.votes, self.voters, voter_keys(prompts))

    def take(self, rows: Ints) -> "VoteColumns":
        """These rows, of a batch that holds the votes."""
        listed = rows.tolist()
        return VoteColumns(
            self.votes.take(rows),
            self.voters[rows] if len(self.voters) else self.voters,
            [self.voter_ids[row] for row in listed] if self.voter_ids else (),
            [self.tags[row] for row in listed] if self.tags else (),
            self.times[rows] if len(self.times) else self.times,
            self.prompts[rows] if len(self.prompts) else self.prompts,
            self.controls[rows] if len(self.controls) else self.controls,
        )


@dataclass(eq=False, kw_only=True)
class VoteSource(ABC):
    """A file, a DataFrame, a list or a stored question. Its votes never change."""

    names: Sequence[Any]
    """By item id."""
    rules: Rules
    by_name: Ints
    """The ids of the items that take part, in name order. A hidden item does not."""
    under_review: Collection[int] = ()
    """The ids of the write-ins that wait to be accepted or turned down."""
    passed_over: Mapping[int, str] = field(default_factory=dict)
    """The reason, by the id of each item that takes part but cannot win. It may be empty."""
    purpose: Purpose = "poll"
    is_closed: bool = True
    """Whether voting has ended."""
    may_be_favourites: bool = False
    """Whether voters were offered every item, and those that they left out count as not judged."""
    controls: Sequence[str] = ()
    """What the ranking allows for: `side`, or two columns as `A:B`. Only a table of battles can have any."""
    subset: Subset | None = None
    seed: int = 0
    """It fixes whatever an analysis draws at random."""

    @property
    def traits(self) -> PurposeTraits:
        return PURPOSES[self.purpose]

    @property
    def is_count(self) -> bool:
        """Whether the votes are counted as all that there are, and not as a sample."""
        return self.rules.proportional or (self.is_closed and self.traits.is_count)

    @property
    def has_line(self) -> bool:
        """Whether there is more to winning than coming first."""
        return self.rules.winners > 1 or self.rules.proportional or bool(self.passed_over)

    @property
    @abstractmethod
    def counts(self) -> PairTable:
        """By item id. Its unit holds the weight of every vote."""

    @property
    def has_shares(self) -> bool:
        """Whether weights are shares of wins, which do not say how many voted, and so nothing of chance."""
        return False

    @abstractmethod
    def scan(self, *columns: Column) -> Iterator[VoteColumns]:
        """A pass over the votes that count, in no fixed order. One pass must end before the next begins."""

    @abstractmethod
    def where(self, subset: Subset | None) -> Self:
        """A source of those votes of the whole that are in the subset."""

    @abstractmethod
    def once(self, analysis: Callable[[Self, *Parameters], T], *parameters: *Parameters) -> T:
        """Runs the analysis, unless its result for these votes and parameters is kept. Do not change it."""

    @property
    def turnout(self) -> FinalTurnout | None:
        """Only a closed question for invited voters has one."""
        return None

    def named(self, ids: Iterable[int]) -> list[Any]:
        return [self.names[item] for item in ids]

    def tag_name(self, wanted: str) -> str:
        """The name of a tag as the votes spell it."""
        return clean_tag_name(wanted)

    def require_no_controls(self) -> None:
        """Refuses to compare parts of the votes under controls, since that test goes by the plain counts."""
        if self.controls:
            message = (
                "Segments and the trend cannot allow for controls. "
                "Choose one part of the votes by its tag or its times, and rank that."
            )
            raise InvalidInput("invalid_setting", message)

    def votes_by_voter(self) -> Iterator[tuple[Votes, Ints]]:
        """A pass in the form that the engine takes: each batch beside its voters' keys."""
        return ((batch.votes, batch.voters) for batch in self.scan("votes", "voters"))

    def resampler(self) -> AbstractContextManager[Resampler]:
        """What the draws for intervals come from."""

        def read() -> Iterator[SampledVotes]:
            return (batch.sampled() for batch in self.scan("votes", "voters", "tags"))

        return nullcontext(resampler_of(read, self.counts, self.names))


def effects(source: VoteSource) -> "list[Effect]":
    """The effect of each of the source's controls."""
    if not source.controls:
        return []
    from hammerrank.analysis.controls import controlled

    return source.once(controlled).effects


@counts_only
def ranked(source: VoteSource) -> Ranking:
    """The engine's ranking, which most analyses start from."""
    if source.controls:
        from hammerrank.analysis.controls import controlled

        return source.once(controlled).ranking
    return rank(source.counts, source.by_name, source.rules)
