"""A JSON answer, encoded once however often it is served."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from pydantic_core import from_json, to_json

from hammerrank.store.questions import Question


class Document:
    def __init__(self, content: Mapping[str, Any]) -> None:
        self.body, self.is_stale = to_json(content), bool(content.get("stale"))
        # From the content, since revisions repeat when a question is made again or a backup restored.
        self.etag = f'"{hashlib.sha256(self.body).hexdigest()[:24]}"'

    @classmethod
    def about(cls, question: Question, report: Mapping[str, Any]) -> "Document":
        subset = {"subset": question.subset.as_query()} if question.subset else {}
        return cls({"question": question.slug, "revision": question.revision, **subset, **report})

    def read(self) -> Any:
        return from_json(self.body)

    @cached_property
    def marked_stale(self) -> "Document":
        return Document({**self.read(), "stale": True})
