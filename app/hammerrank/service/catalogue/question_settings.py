"""A question's settings: their defaults, which go together, and how they are stored."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, StrictBool, model_validator

from hammerrank.engine.methods import Method
from hammerrank.engine.purposes import Purpose, require_suited, with_purpose
from hammerrank.engine.rules import MAX_SMOOTHING, MIN_SMOOTHING, MOST_WINNERS, Unranked
from hammerrank.errors import Conflict, InvalidInput
from hammerrank.service.audit import differences, freeze
from hammerrank.service.catalogue import anchors, voter_questions
from hammerrank.service.catalogue.anchors import GivenAnchor
from hammerrank.service.catalogue.item_details import ListedItem
from hammerrank.service.catalogue.voter_questions import VoterQuestions
from hammerrank.service.runtime.fields import Description, Line, Request, Slug, TagName
from hammerrank.store import contents
from hammerrank.store.questions import (
    AUTO_SMOOTHING,
    Question,
    Repeat,
    Results,
    Voting,
    WriteIns,
)
from hammerrank.store.stamps import now
from hammerrank.times import as_milliseconds, as_time

Names = Literal["fold-case", "exact"]

DEFAULTS: dict[str, Any] = {
    "listed": False,
    "unranked": "ignore",
    "method": "ranked-pairs",
    "smoothing": "auto",
    "min_votes": "auto",
    "per_network": "auto",
    "voting": "public",
    "closed": False,
    "results": "public",
    "repeat": "replace",
    "winners": 1,
    "proportional": False,
}
READ_ONLY = ("slug", "revision", "votes", "held", "managed")
TIMES = ("opens_at", "closes_at")
MOST_BALLOT_ITEMS = 5_000
MOST_BALLOTS_PER_JUDGE = 100_000
NULLABLE = (
    "per_network",
    "ballot_size",
    "ballots_per_judge",
    "anchor",
    "published_tag",
    "voter_questions",
    *TIMES,
)


def _require_plausible(time: datetime) -> datetime:
    if not 1971 <= time.year <= 9000:
        raise ValueError("Give a time such as 2030-05-01T18:00:00+02:00")
    return time


Time = Annotated[datetime, AfterValidator(_require_plausible)]


class QuestionSettings(Request):
    """A field that is left out keeps its value. So does a null, except where it means none."""

    purpose: Purpose | None = None
    """It sets a new question's defaults, and what the results show. A change alters no other setting."""
    winners: Annotated[int, Field(ge=1, le=MOST_WINNERS, strict=True)] | None = None
    """How many items win: the seats of an election, or the places above a cut-off."""
    proportional: StrictBool | None = None
    """An election's seats are filled by Meek's single transferable vote, and not from the ranking."""
    write_ins: WriteIns | None = None
    unranked: Unranked | None = None
    method: Method | None = None
    smoothing: (
        Annotated[float, Field(ge=MIN_SMOOTHING, le=MAX_SMOOTHING, strict=True)] | Literal["auto"] | None
    ) = None
    min_votes: Annotated[float, Field(ge=0, le=1e15, strict=True)] | Literal["auto"] | None = None
    voting: Voting | None = None
    closed: StrictBool | None = None
    results: Results | None = None
    repeat: Repeat | None = None
    per_network: Annotated[int, Field(ge=1, le=10**9, strict=True)] | Literal["auto"] | None = None
    """How many votes from one address count before further ones are held. Null is no limit."""
    opens_at: Time | None = None
    closes_at: Time | None = None
    """A time with no zone is UTC. Null is none."""
    secret: StrictBool | None = None
    """Nobody can tell how an invite voted."""
    publish_ballots: StrictBool | None = None
    """After the close, to whoever may see the results."""
    ballot_size: Annotated[int, Field(ge=2, le=MOST_BALLOT_ITEMS, strict=True)] | None = None
    """How many items a ballot offers. At 2 a voter is shown pair after pair. Null leaves it to the ballot."""
    ballots_per_judge: Annotated[int, Field(ge=1, le=MOST_BALLOTS_PER_JUDGE, strict=True)] | None = None
    """How many ballots each judge is asked for. Null is no set number."""
    anchor: GivenAnchor | None = None
    """The item whose Elo rating is fixed, and that rating. With null, the ratings average 1000."""
    voter_questions: VoterQuestions | None = None
    """Put to each voter before the ballot. The answers become the vote's tags."""
    published_tag: TagName | None = None
    """The one tag by which whoever sees the results may also narrow them. Null is none."""

    def given(self) -> dict[str, Any]:
        nulls = dict.fromkeys(self.model_fields_set.intersection(NULLABLE))
        return nulls | self.model_dump(mode="json", exclude_none=True)


class QuestionChanges(QuestionSettings):
    title: Line | None = None
    description: Description | None = None
    topic: Slug | None = None
    """Only at creation."""
    items: list[ListedItem] | None = None
    """Added to those it has."""
    names: Names | None = None
    """Only at creation."""
    listed: StrictBool | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_a_question_as_it_was_read(cls, body: Any) -> Any:
        return (
            {name: body[name] for name in body if name not in READ_ONLY} if isinstance(body, dict) else body
        )


def initial_values(changes: QuestionChanges, inherited: dict[str, Any]) -> dict[str, Any]:
    """A new question's settings: its own, over its topic's, over its purpose's, over the defaults."""
    own = changes.given()
    invites_alone = changes.voting == "invite" and inherited.get("voting") != "invite"
    has_other_purpose = changes.purpose and inherited.get("purpose") not in (None, changes.purpose)
    if invites_alone or has_other_purpose:  # a topic's form stores the defaults too, and nobody chose those
        inherited = {name: value for name, value in inherited.items() if value != DEFAULTS.get(name)}
    given = inherited | own
    if given.get("ballot_size"):  # a voter cannot rank what they were not offered
        given |= {"unranked": "ignore"} | ({"repeat": "add"} if given["ballot_size"] == 2 else {})
        given |= (inherited if inherited.get("ballot_size") else {}) | own
    if given.get("ballots_per_judge"):
        given = {"repeat": "add", **given}
    write_ins = "off" if changes.items or changes.topic else "open"
    values = {**DEFAULTS, "write_ins": write_ins, **with_purpose(given)}
    can_be_secret = not _not_secret(values["voting"], values["repeat"], values["results"] == "public")
    return values | {"secret": own.get("secret", can_be_secret and values.get("secret", False))}


def as_columns(given: dict[str, Any]) -> dict[str, Any]:
    columns = {name: value for name, value in given.items() if name not in ("topic", "items", "names")}
    if "description" in columns:
        columns["description_hash"] = contents.hash_of(columns.pop("description"))
    if "voter_questions" in columns:
        columns["voter_questions"] = voter_questions.as_column(columns["voter_questions"])
    if "anchor" in columns:
        columns["anchor"] = anchors.as_column(columns["anchor"])
    if columns.get("per_network", "auto") is None:
        columns["per_network"] = 0
    if columns.get("smoothing") == "auto":
        columns["smoothing"] = AUTO_SMOOTHING
    columns |= {
        name: as_milliseconds(datetime.fromisoformat(columns[name])) for name in TIMES if columns.get(name)
    }
    return columns | {name: None for name in ("min_votes", "per_network") if columns.get(name) == "auto"}


def has_passed(time: str | None) -> bool:
    return time is not None and as_milliseconds(datetime.fromisoformat(time)) <= now()


def as_given(question: Question) -> dict[str, Any]:
    """Its settings as the API shows them."""
    given = {name: getattr(question, name) for name in QuestionSettings.model_fields}
    given |= {name: as_time(given[name]).isoformat() for name in TIMES if given[name] is not None}
    given |= {name: "auto" for name in ("min_votes", "per_network") if given[name] is None}
    given["voter_questions"] = voter_questions.of_question(question)
    given["anchor"] = question.given_anchor
    return given | {"per_network": given["per_network"] or None, "smoothing": question.rules().smoothing}


def require_consistent(question: Question) -> None:
    _require_countable(question)
    if question.ballot_size and question.unranked == "last":
        message = "With a ballot size, left-out items cannot count as last: a voter is not offered them all."
        advice = "Leave them unjudged (unranked: ignore), or give no ballot size (ballot_size: null)."
        raise InvalidInput("invalid_setting", f"{message} {advice}")
    if question.ballot_size == 2 and (question.secret or question.repeat != "add"):
        message = "On ballots of two items a voter casts many votes, which must add up and cannot be secret."
        raise InvalidInput(
            "invalid_setting",
            f"{message} Let a second vote count as well (repeat: add), with no secrecy (secret: false).",
        )
    if question.ballots_per_judge and question.repeat != "add":
        message = "A judge who is asked for several ballots casts several votes, which must add up."
        advice = "Count a second vote too (repeat: add), or ask for no number (ballots_per_judge: null)."
        raise InvalidInput("invalid_setting", f"{message} {advice}")
    is_live = question.results == "public" and not question.closed
    if question.secret and (needed := _not_secret(question.voting, question.repeat, is_live)):
        raise InvalidInput(
            "invalid_setting", f"A secret ballot needs {needed}. Otherwise turn secrecy off (secret: false)."
        )
    if question.secret and (question.voter_questions or question.published_tag):
        raise _secret_with_tags(question)
    if (
        question.opens_at is not None
        and question.closes_at is not None
        and question.closes_at <= question.opens_at
    ):
        raise InvalidInput("invalid_setting", "Voting must open before it closes.")


def _require_countable(question: Question) -> None:
    require_suited(question.purpose, question.proportional)
    if question.proportional and question.ballot_size:
        message = "A proportional count needs every voter to be offered every candidate."
        advice = "Give no ballot size (ballot_size: null), or count head to head (proportional: false)."
        raise InvalidInput("invalid_setting", f"{message} {advice}")


def require_allowed_change(before: Question, after: Question, columns: Sequence[str]) -> None:
    """What voters were told before they voted goes on being true."""
    if before.has_votes and before.secret != after.secret:
        raise Conflict("secret_is_fixed", "Whether the ballot is secret cannot change once there is a vote.")
    if before.has_votes and after.publish_ballots and not before.publish_ballots:
        raise Conflict(
            "too_late_to_publish", "Those who have voted were not told that ballots would be published."
        )
    hides_results = after.results == "admin" and before.results != "admin"
    was_promised = before.has_votes and before.publish_ballots
    if was_promised and (hides_results or not after.publish_ballots):
        raise Conflict(
            "publication_promised", "Those who have voted were told that ballots would be published."
        )
    has_ended = before.closed or before.is_overdue
    will_be_open = not (after.closed or after.is_overdue)
    if before.is_frozen and has_ended and will_be_open:
        raise Conflict(
            "cannot_reopen", "A secret election cannot reopen: the two counts would show how people voted."
        )
    # Now and not at the commit, or the next check could advise a change that is frozen too.
    freeze.require_free_settings(before, differences.changed_settings(before, after, columns))
    require_consistent(after)
    require_future_deadline(after, after.closes_at != before.closes_at)


def require_future_deadline(question: Question, is_new: bool) -> None:
    """A mistyped date must not close a vote, which for a secret one is final."""
    if is_new and question.is_overdue:
        raise InvalidInput(
            "invalid_setting", "The time at which voting closes has passed. Choose a later one."
        )


def _secret_with_tags(question: Question) -> InvalidInput:
    cannot = "ask voters about themselves" if question.voter_questions else "show results by a tag"
    message = f"“{question.title}” cannot be a secret ballot and {cannot}: that could show who cast a vote."
    if not question.has_votes:
        message += " A question for invited voters is secret unless you turn that off (secret: false)."
    return InvalidInput("secret_takes_no_tags", message)


def _not_secret(voting: str, repeat: str, is_live: bool) -> str | None:
    """What a secret question needs, and these settings lack."""
    if voting != "invite":
        return "invited voters only (voting: invite)"
    if repeat != "replace":
        return "a second vote to replace the first (repeat: replace)"
    if is_live:
        return "results that wait for the close"
    return None
