"""What readers hand over, and writers take."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hammerrank.engine.arrays import Floats, Ints
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import ROW_VOTER

ARCHIVE_VERSION = 3
SHARES_SOURCE = "shares"
"""The `source` of a stored vote whose weight is a share of wins, not a count."""


@dataclass(frozen=True, eq=False)
class Batch:
    votes: Votes
    voters: list[str | None] | None = None
    """Beside each vote. Each is the file's own id."""
    details: list[dict[str, Any]] | None = None
    """Beside each vote of an archive: its keys other than ranking, weight and voter, unchecked."""
    tags: list[str | None] | None = None
    """Beside each vote, as `tags.encode` gives them."""
    times: Ints | None = None
    """Beside each vote, or `NO_TIME`."""
    columns: dict[str, list[Any]] = field(default_factory=dict)
    """For an archive that is being written, in place of `details`: each key's values, None for none."""
    prompts: Ints | None = None
    """A key beside each vote, as `voter_keys` gives them, if they are not among the tags."""
    voter_keys: Ints | None = None
    """In place of `voters`, where the collector needs no ids."""
    controls: Floats | None = None
    """A row for each battle, with a value for each control: how far it favours the vote's first item."""

    def take(self, rows: Ints) -> "Batch":
        listed = rows.tolist()
        voters = None if self.voters is None else [self.voters[row] for row in listed]
        details = None if self.details is None else [self.details[row] for row in listed]
        tags = None if self.tags is None else [self.tags[row] for row in listed]
        times = None if self.times is None else self.times[rows]
        columns = {name: [values[row] for row in listed] for name, values in self.columns.items()}
        arrays = (self.prompts, self.voter_keys, self.controls)
        rest: list[Any] = [None if values is None else values[rows] for values in arrays]
        return Batch(self.votes.take(rows), voters, details, tags, times, columns, *rest)

    def counted(self) -> "Batch":
        """Returns the batch without the votes that an archive marks as not counted."""
        counts = [details.get("status", "counted") == "counted" for details in self.details or ()]
        return self if all(counts) else self.take(np.flatnonzero(counts))


def with_row_voters(votes: Votes, voters: list[str | None] | None) -> list[str | None] | None:
    """Returns the voters with `ROW_VOTER` for each unnamed row that its weight would make several people."""
    rows = np.flatnonzero(votes.weighs_as_several).tolist()
    if not rows:
        return voters
    named = list(voters or [None] * len(votes))
    for row in rows:
        named[row] = named[row] or ROW_VOTER
    return named
