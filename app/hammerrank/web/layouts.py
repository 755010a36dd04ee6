"""What a page of results is built around. When it changes, an open page is drawn again."""

from typing import Any

from hammerrank.service.access import tokens


def layout_of(subject: Any) -> str:
    """A digest, for a question or a topic as the viewer may see it. Votes do not change it."""
    facts = [
        (one["title"], one["closed"], one["voting"], one["results"], one["votes"] is None)
        for one in subject.get("questions", [subject])
    ]
    return tokens.digest(subject["title"], repr(facts))[:12]
