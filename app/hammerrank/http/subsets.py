"""`tag`, `since` and `until`, which narrow any view of a question's results."""

import re
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, Query

from hammerrank.subset import Subset, subset_of

Tags = Annotated[
    list[str] | None,
    Query(description="NAME:VALUE. A vote must have every name that is given, with any of its values."),
]
Since = Annotated[str, Query(description="A date or an ISO 8601 time, in UTC unless it names a zone.")]
Until = Annotated[str, Query(description="As `since`. A date includes its whole day.")]


async def read_subset(tag: Tags = None, since: Since = "", until: Until = "") -> Subset | None:
    """A form sends the fields that were left blank."""
    return subset_of([text for text in tag or () if text], since or None, until or None)


Chosen = Annotated[Subset | None, Depends(read_subset)]


def file_stem(slug: str, subset: Subset | None) -> str:
    """So that a download of some of the votes is not taken for all of them. It needs no escaping."""
    words = re.findall(r"[A-Za-z0-9]+", subset.in_words().removesuffix("(UTC)")) or ["part"] if subset else []
    return "-".join([slug, *words])[: len(slug) + 80]


def query(subset: Subset | None, **more: object) -> str:
    """For an address that keeps the subset: empty, or from its `?` on. What is false is left out."""
    given = {
        **(subset.as_query() if subset else {}),
        **{name: value for name, value in more.items() if value},
    }
    return f"?{urlencode(given, doseq=True)}" if given else ""
