"""Who may do what. Every use case asks `require`, and no right is decided anywhere else."""

from typing import Literal

from hammerrank.errors import Conflict, Forbidden, Unauthenticated
from hammerrank.service.access.callers import Caller
from hammerrank.settings import Settings
from hammerrank.store.questions import Question
from hammerrank.store.stamps import now
from hammerrank.store.topics import Topic
from hammerrank.subset import Subset

Action = Literal["read", "results", "log", "vote", "vote for others", "manage", "raw votes"]
"""`read` covers settings and items, and `results` all that is derived from the votes."""


def require(caller: Caller, action: Action, subject: Topic | Question | None = None) -> None:
    """Raises unless the caller may do this. With no subject, `manage` means the whole site."""
    if action in ("manage", "raw votes"):
        _require_managing(caller, subject)
    if action == "vote for others" and not caller.is_trusted:
        message = "Only a key or the admin may send a batch, or name a voter or a weight."
        raise Forbidden("key_required", f"{message} Send Authorization: Bearer <key>.")
    if not isinstance(subject, Question):
        return
    if action == "vote":
        _require_voting(caller, subject)
    is_about_votes = action in ("results", "raw votes") or (action == "log" and not caller.manages(subject))
    if is_about_votes and not may_see_results(caller, subject):
        is_later = not subject.closed and (subject.secret or subject.results == "after-close")
        when = "when voting closes" if is_later else "only to its organiser"
        raise Forbidden("results_hidden", f"The results of this question are shown {when}.")


def _require_managing(caller: Caller, subject: Topic | Question | None) -> None:
    manages = caller.manages(subject) if subject else caller.is_admin
    if not manages:
        require_token(caller)
        who = "the admin or its organiser" if subject else "the admin"
        raise Forbidden("admin_only", f"Only {who} may do this.")


def require_segments(caller: Caller, question: Question, subset: Subset | None, tag: str) -> None:
    if not caller.manages(question) and (subset or tag != question.published_tag):
        raise _for_the_organiser(question)


def require_subset(caller: Caller, question: Question, subset: Subset | None) -> None:
    """The public may choose one value of one tag. Subsets that overlap could be subtracted, to one voter."""
    if not subset or caller.manages(question):
        return
    values_by_tag = [(name, len(values)) for name, values in subset.tags]
    if subset.has_times or values_by_tag != [(question.published_tag, 1)]:
        raise _for_the_organiser(question)


def _for_the_organiser(question: Question) -> Forbidden:
    message = "Only the organiser can see the results for some of the votes."
    if question.published_tag:
        message = (
            f"Only the organiser can see those results. Others can choose by “{question.published_tag}”."
        )
    return Forbidden("segment_hidden", message)


def require_before_lookup(caller: Caller, action: Action) -> None:
    """Refuses whoever could not do this to any topic or question."""
    if not any(link.kind == "organiser" for link in caller.links):
        require(caller, action)


def require_token(caller: Caller) -> None:
    if caller.role == "visitor" and not caller.links:
        message = "Only the admin may do this. Send Authorization: Bearer <admin token>."
        raise Unauthenticated("admin_only", message)


def is_known_creator(caller: Caller) -> bool:
    return caller.is_admin or any(link.kind == "creator" for link in caller.links)


def may_create(caller: Caller, settings: Settings) -> bool:
    return settings.who_may_create == "anyone" or is_known_creator(caller)


def require_creating(caller: Caller, settings: Settings) -> None:
    if not may_create(caller, settings):
        require(caller, "manage")


def may_see_results(caller: Caller, question: Question) -> bool:
    if question.secret and not question.closed:
        return False
    if question.results == "public" or (question.results == "after-close" and question.closed):
        return True
    return caller.manages(question) or (caller.is_trusted and caller.reaches(question))


def is_invited(caller: Caller, question: Question) -> bool:
    """Whether the caller holds an invite with which they can vote on the question."""
    takes_invites = not question.closed and question.voting != "key"
    return caller.role == "invite" and caller.reaches(question) and takes_invites


def require_open(question: Question, arrived_at: int | None = None) -> None:
    is_late = question.closes_at is not None and question.closes_at <= (arrived_at or now())
    if question.closed or is_late:
        raise Conflict("question_closed", "Voting on this question has closed.")


def _require_voting(caller: Caller, question: Question) -> None:
    """Raises unless the caller may cast, replace or retract a vote now."""
    if not caller.reaches(question):
        raise Forbidden("wrong_scope", f"This {caller.role} was made for another topic or question.")
    require_open(question, caller.arrived_at)
    if question.opens_at is not None and now() < question.opens_at:
        raise Conflict("question_not_open", "Voting on this question has not opened yet.")
    if question.secret and caller.is_trusted:
        raise Conflict(
            "election_frozen",
            "This is a secret election, so only its invited voters can cast or withdraw a ballot. "
            "A question without secrecy (secret: false) also takes votes from keys and organisers.",
        )
    if caller.role == "receipt" and not question.secret:
        raise Forbidden("wrong_scope", "This receipt is for another question.")
    if question.voting == "key" and not caller.is_trusted:
        raise Forbidden("key_required", "This question takes no votes from visitors.")
    if question.voting == "invite" and caller.role == "visitor":
        raise Forbidden("invite_required", "Voting on this question is by invitation. Open your own link.")
