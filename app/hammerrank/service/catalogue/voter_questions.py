"""The multiple-choice questions that are put to voters before the ballot. Each answer is a tag."""

import json
from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator
from typing_extensions import TypedDict

from hammerrank.names import name_key
from hammerrank.service.runtime.fields import Line, Request, TagName, TagValue
from hammerrank.store.questions import Question
from hammerrank.tags import MAX_VOTER_QUESTIONS

MAX_CHOICES = 60
DECLINED = "Prefer not to say"


class VoterQuestion(Request):
    tag: TagName
    """The name of the tag that the answer becomes."""
    title: Line | None = None
    """What the voter is asked. The tag's name by default."""
    choices: list[TagValue] = Field(min_length=2, max_length=MAX_CHOICES)

    @model_validator(mode="after")
    def _check_choices_and_fill_title(self) -> Self:
        if name_key(DECLINED) in map(name_key, self.choices):
            raise ValueError(f"“{DECLINED}” is always offered, so leave it out of the choices")
        _require_distinct(self.choices, "is among the choices twice")
        self.title = self.title or self.tag
        return self


class VoterQuestionReport(TypedDict):
    tag: str
    title: str
    choices: list[str]


def _require_distinct(names: Iterable[str], fault: str) -> None:
    seen: set[str] = set()
    for name in names:
        if name_key(name) in seen:
            raise ValueError(f"“{name}” {fault}")
        seen.add(name_key(name))


def _with_distinct_tags(asked: list[VoterQuestion]) -> list[VoterQuestion]:
    _require_distinct((one.tag for one in asked), "is the tag of two questions")
    return asked


VoterQuestions = Annotated[
    list[VoterQuestion], Field(max_length=MAX_VOTER_QUESTIONS), AfterValidator(_with_distinct_tags)
]


def as_column(asked: list[VoterQuestionReport] | None) -> str | None:
    return json.dumps(asked, ensure_ascii=False) if asked else None


def of_question(question: Question) -> list[VoterQuestionReport]:
    return json.loads(question.voter_questions) if question.voter_questions else []
