"""Who may do what. Every use case asks `require`, and no right is decided anywhere else."""

from typing import Literal

from hammerrank.errors import Conflict, Forbidden, Unauthenticated
from hammerrank.service.access.callers import Caller
from hammerrank.store.questions import Question

Action = Literal["read", "results", "vote", "vote for others", "manage"]
"""`read` covers settings and items, and `results` all that is derived from the votes."""


def require(caller: Caller, action: Action, question: Question | None = None) -> None:
    """Without a question, only what holds for every question is checked."""
    if action == "manage" and not caller.is_admin:
        require_token(caller)
        raise Forbidden("admin_only", "Only the admin may do this.")
    if action == "vote for others" and not caller.is_trusted:
        message = "Only a key or the admin may send a batch, or name a voter or a weight."
        raise Forbidden("key_required", f"{message} Send Authorization: Bearer <key>.")
    if question and action == "results" and not may_see_results(caller, question):
        when = "when voting closes" if question.results == "after-close" else "only to the admin"
        raise Forbidden("results_hidden", f"The results of this question are shown {when}.")
    if question and action == "vote":
        _require_voting(caller, question)


def require_token(caller: Caller) -> None:
    if caller.role == "visitor":
        message = "Only the admin may do this. Send Authorization: Bearer <admin token>."
        raise Unauthenticated("admin_only", message)


def may_see_results(caller: Caller, question: Question) -> bool:
    if question.results == "public" or (question.results == "after-close" and question.closed):
        return True
    return caller.is_trusted and caller.reaches(question)


def require_open(question: Question) -> None:
    if question.closed:
        raise Conflict("question_closed", "Voting on this question has closed.")


def _require_voting(caller: Caller, question: Question) -> None:
    """Covers casting, replacing and retracting."""
    if not caller.reaches(question):
        raise Forbidden("wrong_scope", f"This {caller.role} was made for another topic or question.")
    require_open(question)
    if question.voting == "key" and not caller.is_trusted:
        raise Forbidden("key_required", "This question takes no votes from visitors.")
    if question.voting == "invite" and caller.role == "visitor":
        raise Forbidden("invite_required", "Voting on this question is by invitation. Open your own link.")
