"""Voting in secret. The first vote spends the invite, and from then on only its receipt reaches that vote."""

from sqlalchemy import Connection

from hammerrank.errors import Conflict, NotFound
from hammerrank.service.access import policy, retries, tokens
from hammerrank.service.access.callers import Caller
from hammerrank.service.access.identity import ballot_voter
from hammerrank.service.voting import vote_ids, vote_tags
from hammerrank.service.voting.resolver import Resolver
from hammerrank.service.voting.submissions import Submission, Vote, VoteAnswer
from hammerrank.settings import Settings
from hammerrank.store import ballot_boxes, bulk, items, tables, vote_text
from hammerrank.store.ballot_boxes import Places
from hammerrank.store.questions import Question

SEALED_ID = vote_ids.FIRST_ALIAS
"""Every secret vote is shown this id until the close."""


def goes_in_box(caller: Caller, question: Question) -> bool:
    return question.secret and caller.role in ("invite", "receipt")


def key_of(voter: str | None) -> str:
    return (voter or "").partition(":")[2]


class SecretVoting:
    """For one commit. It stores no time, no address and no answer, and raises no revision."""

    def __init__(self, connection: Connection, question: Question, settings: Settings) -> None:
        self._connection, self._question, self._settings = connection, question, settings
        self._box = ballot_boxes.load(connection, question)
        self._has_changed = False

    def accept(self, submission: Submission) -> VoteAnswer:
        """A submission with no vote is an abstention."""
        caller = submission.caller
        policy.require(caller, "vote", self._question)
        vote_tags.require_may_carry(self._question, submission.tags[0])
        receipt = self._new_receipt(submission) if caller.credential else None
        voter = ballot_voter(receipt) if receipt else caller.voter
        is_known = key_of(voter) in self._box.ballots
        if not is_known and caller.credential is None:
            raise unknown_receipt()
        if not is_known and caller.credential and caller.credential.id in self._box.spent_invites:
            message = "This link has been used to vote, and that vote stands. Only its receipt can change it."
            raise Conflict("invite_spent", message)
        self._box.ballots[key_of(voter)] = self._places(submission.votes[0]) if submission.votes else []
        if caller.credential:
            self._box.spent_invites.add(caller.credential.id)
        self._has_changed = True
        replaced = SEALED_ID if receipt is None else None
        answer: VoteAnswer = {"id": SEALED_ID, "revision": None, "replaced": replaced, "status": "counted"}
        answer["code"] = vote_ids.code_of_secret(voter or "")
        return {**answer, "receipt": receipt} if receipt else answer

    def withdraw(self, caller: Caller) -> None:
        """The receipt can still cast another."""
        if caller.role != "receipt" or key_of(caller.voter) not in self._box.ballots:
            raise unknown_receipt()
        self._box.ballots[key_of(caller.voter)] = []
        self._has_changed = True

    def write(self) -> None:
        if self._has_changed:
            ballot_boxes.save(self._connection, self._question, self._box)
        if self._has_changed and not self._question.has_sealed_votes:
            bulk.update_row(self._connection, tables.questions, self._question.id, {"has_sealed_votes": True})

    def _new_receipt(self, submission: Submission) -> str:
        """From the Idempotency-Key, which is never stored, so a retry after a lost answer gets it again."""
        if (key := submission.idempotency_key) is None:
            return tokens.new_token("receipt")
        retries.require_unguessable(key, "can read the vote")
        return tokens.new_token("receipt", seed=f"{self._question.id} {submission.caller.voter} {key}")

    def _places(self, vote: Vote) -> Places:
        known = items.load(self._connection, self._question)
        resolver = Resolver(self._question, known, self._settings, is_trusted=False, is_held=True)
        places = vote_text.decode(resolver.stored_ranking(vote))
        written_in = {item.id: item.name for item in resolver.write_ins.rows}
        return [[written_in.get(item, item) for item in place] for place in places]


def unknown_receipt() -> NotFound:
    return NotFound(
        "unknown_vote", "No vote on this question has that receipt. Check that it was copied whole."
    )
