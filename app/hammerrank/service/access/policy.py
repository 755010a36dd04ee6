"""Who may do what. Every route and page asks here, and nowhere else."""

from typing import Literal, NamedTuple

from hammerrank.errors import Conflict, Forbidden, HammerrankError, Unauthenticated
from hammerrank.store.credentials import Credential
from hammerrank.store.questions import Question


class Caller(NamedTuple):
    role: Literal["admin", "key", "invite", "visitor"]
    address: str = ""
    """A keyed hash of the caller's network address."""
    token_hash: str | None = None
    voter: str | None = None
    """Whose vote it is when the caller votes in person."""
    credential: Credential | None = None

    @property
    def is_admin(self) -> bool:
        return self.role == "admin"

    @property
    def is_trusted(self) -> bool:
        """The admin and keys are spared the limits on visitors."""
        return self.role in ("admin", "key")

    @property
    def source(self) -> str:
        """What a vote records of where it came from."""
        return f"key:{self.credential.id}" if self.role == "key" and self.credential else self.role

    def reaches(self, question: Question) -> bool:
        """Keys and invites hold for their own topic or question alone."""
        return self.credential is None or self.credential.scope.covers(question)


def require_admin(caller: Caller) -> None:
    if not caller.is_admin:
        raise _refusal(
            caller, "admin_only", "Only the admin may do this. Send Authorization: Bearer <admin token>."
        )


def require_trusted(caller: Caller, action: str) -> None:
    if not caller.is_trusted:
        raise Forbidden(
            "key_required", f"Only a key or the admin may {action}. Send Authorization: Bearer <key>."
        )


def may_see_results(caller: Caller, question: Question) -> bool:
    """Covers every view that is derived from the votes."""
    if question.results == "public" or (question.results == "after-close" and question.closed):
        return True
    return caller.is_trusted and caller.reaches(question)


def require_results(caller: Caller, question: Question) -> None:
    if not may_see_results(caller, question):
        when = "when voting closes" if question.results == "after-close" else "only to the admin"
        raise Forbidden("results_hidden", f"The results of this question are shown {when}.")


def require_open(question: Question) -> None:
    if question.closed:
        raise Conflict("question_closed", "Voting on this question has closed.")


def require_voting(caller: Caller, question: Question) -> None:
    """Covers casting, replacing and retracting."""
    if not caller.reaches(question):
        raise Forbidden("wrong_scope", f"This {caller.role} was made for another topic or question.")
    require_open(question)
    if question.voting == "key" and not caller.is_trusted:
        raise Forbidden("key_required", "This question takes no votes from visitors. Vote with a key.")
    if question.voting == "invite" and caller.role == "visitor":
        raise Forbidden("invite_required", "Voting on this question is by invitation. Open your own link.")


def _refusal(caller: Caller, code: str, message: str) -> HammerrankError:
    return (Unauthenticated if caller.role == "visitor" else Forbidden)(code, message)
