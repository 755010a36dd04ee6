"""Voting in secret. The first vote spends the invite, and from then on only its receipt reaches that vote."""

from sqlalchemy import Connection

from hammerrank.errors import Conflict, NotFound
from hammerrank.service.access import policy, retries, tokens
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.identity import ballot_voter
from hammerrank.service.voting import vote_ids, vote_tags
from hammerrank.service.voting.resolver import Resolver
from hammerrank.service.voting.submissions import Submission, VoteAnswer
from hammerrank.settings import Settings
from hammerrank.store import items, vote_text
from hammerrank.store.ballot_boxes import BallotBox, Places
from hammerrank.store.questions import Question

SEALED_ID = vote_ids.FIRST_ALIAS
"""Every secret vote is shown this id until the close."""


def goes_in_box(caller: Caller, question: Question) -> bool:
    return question.secret and caller.role in ("invite", "receipt")


def key_of(voter: str | None) -> str:
    return (voter or "").partition(":")[2]


class SecretVoting:
    """Takes one commit's secret ballots. It stores no time, address or answer, and raises no revision."""

    def __init__(self, connection: Connection, question: Question, settings: Settings) -> None:
        self._connection, self._question, self._settings = connection, question, settings
        self._box = BallotBox(connection, question)

    def accept(self, submission: Submission) -> VoteAnswer:
        """A submission with no vote is an abstention."""
        caller = submission.caller
        policy.require(caller, "vote", self._question)
        vote_tags.require_may_carry(self._question, submission.tags[0])
        answer: VoteAnswer = {"id": SEALED_ID, "revision": None, "replaced": None, "status": "counted"}
        if caller.credential is None:
            self._box.replace(self._key_of_holder(caller), self._places(submission))
            return {**answer, "replaced": SEALED_ID, "code": vote_ids.code_of_secret(caller.voter or "")}
        receipt = _receipt_for(self._question, caller, submission.idempotency_key)
        voter = ballot_voter(receipt)
        if not self._box.is_spent(caller.credential.id):
            self._box.add(caller.credential.id, key_of(voter), self._places(submission))
        elif self._box.find(key_of(voter)) is not None:  # a retry, with the same Idempotency-Key
            self._box.replace(key_of(voter), self._places(submission))
        else:
            message = "This link has been used to vote, and that vote stands. Only its receipt can change it."
            raise Conflict("invite_spent", message)
        return {**answer, "code": vote_ids.code_of_secret(voter), "receipt": receipt}

    def withdraw(self, caller: Caller) -> None:
        """Empties the caller's ballot. Its receipt can still cast another."""
        self._box.replace(self._key_of_holder(caller), [])

    def write(self) -> None:
        self._box.save()

    def _key_of_holder(self, caller: Caller) -> str:
        if caller.role != "receipt" or self._box.find(key_of(caller.voter)) is None:
            raise unknown_receipt()
        return key_of(caller.voter)

    def _places(self, submission: Submission) -> Places:
        if not submission.votes:
            return []
        known = items.load(self._connection, self._question)
        resolver = Resolver(self._question, known, self._settings, is_trusted=False, is_held=True)
        places = vote_text.decode(resolver.stored_ranking(submission.votes[0]))
        written_in = {item.id: item.name for item in resolver.write_ins.rows}
        return [[written_in.get(item, item) for item in place] for place in places]


def _receipt_for(question: Question, caller: Caller, key: str | None) -> str:
    """Derives a receipt from the Idempotency-Key, which is never stored, so a retry gets it again."""
    if key is None:
        return tokens.new_token("receipt")
    retries.require_unguessable(key, "can read the vote")
    return tokens.new_token("receipt", seed=f"{question.id} {caller.voter} {key}")


def find_receipt(connection: Connection, question: Question, caller: Caller, key: str) -> str | None:
    """Returns the receipt of the vote that this invite cast with this Idempotency-Key, if it cast one."""
    if not question.secret or caller.role != "invite":
        return None
    receipt = _receipt_for(question, caller, key)
    is_cast = BallotBox(connection, question).find(key_of(ballot_voter(receipt))) is not None
    return receipt if is_cast else None


def unknown_receipt() -> NotFound:
    return NotFound(
        "unknown_vote", "No vote on this question has that receipt. Check that it was copied whole."
    )
