"""One question's share of a commit: each submission is checked alone, and all are written together."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext

from pydantic_core import to_json
from sqlalchemy import Connection

from hammerrank.engine.pair_table import PairTable
from hammerrank.engine.weights import require_exact
from hammerrank.errors import Forbidden, HammerrankError, InvalidInput, located
from hammerrank.service.access import policy
from hammerrank.service.access.overdue import require_none_overdue
from hammerrank.service.runtime.context import Context
from hammerrank.service.voting import vote_tags
from hammerrank.service.voting.delta import Delta
from hammerrank.service.voting.networks import NetworkQuota
from hammerrank.service.voting.resolver import Resolver
from hammerrank.service.voting.secret_ballots import SecretVoting, goes_in_box
from hammerrank.service.voting.submissions import BatchAnswer, Submission, VoteAnswer, too_many_pairs
from hammerrank.service.voting.vote_ids import ballot_code, shown_id
from hammerrank.service.voting.voter_quotas import VoterQuotas
from hammerrank.store import bulk, items, journal, questions, stored_answers, vote_text, votes
from hammerrank.store.items import Item
from hammerrank.store.questions import Question
from hammerrank.store.stamps import now
from hammerrank.store.stored_answers import StoredAnswer
from hammerrank.store.tables import EXCLUDED
from hammerrank.store.votes import STANDING, Selection, Status, StoredVote, VoteState


def record(
    connection: Connection,
    question: Question,
    submissions: Sequence[Submission],
    context: Context,
    seconds: float = math.inf,
) -> list[str | HammerrankError]:
    """Stores the submissions, and returns each one's JSON answer or refusal. The question must be locked.

    Those that are not reached within `seconds` are left out, and nothing is done with them.
    """
    ledger = _Ledger(connection, question, submissions, context)
    box = SecretVoting(connection, question, context.settings) if question.secret else None
    outcomes: list[str | HammerrankError] = []
    deadline = time.monotonic() + seconds
    for submission in submissions:
        if outcomes and time.monotonic() > deadline:
            break
        try:
            if box and goes_in_box(submission.caller, question):
                outcomes.append(to_json(box.accept(submission)).decode())
            else:
                outcomes.append(ledger.accept(submission))
        except HammerrankError as refusal:
            outcomes.append(refusal)
    ledger.write()
    if box:
        box.write()
    return outcomes


class _Ledger:
    def __init__(
        self,
        connection: Connection,
        question: Question,
        submissions: Sequence[Submission],
        context: Context,
    ) -> None:
        self._connection, self._question, self._context = connection, question, context
        self._settings = context.settings
        self._items = items.load(connection, question)
        self._answers = stored_answers.find(
            connection, question, [one.key_hash for one in submissions if one.key_hash]
        )
        self._replaces = question.repeat == "replace"
        # A visitor who showed no token has just been given one, and can have no earlier vote.
        known = (one for one in submissions if one.caller.token_hash or one.caller.is_admin)
        voters = [voter for one in known for voter in one.voters if voter]
        self._earlier = votes.replaceable_votes(connection, question, voters if self._replaces else [])
        if self._replaces:  # this spares most commits a statement
            voters = [
                voter for voter, own in self._earlier.items() if any(vote.status in EXCLUDED for vote in own)
            ]
        self._excluded = votes.excluded_voters(connection, question, voters)
        self._network_quota = NetworkQuota(connection, question, (one.caller for one in submissions))
        self._voter_quotas = VoterQuotas(connection, question, submissions) if question.limited else None
        self._cast_at = now()
        # A vote that arrived in time may be stored just after the deadline.
        if question.closes_at is not None:
            self._cast_at = min(self._cast_at, question.closes_at - 1)
        self._cast: list[StoredVote] = []
        self._replaced: list[VoteState] = []
        self._new_answers: list[StoredAnswer] = []

    def accept(self, submission: Submission) -> str:
        if submission.key_hash and (stored := self._answers.get(submission.key_hash)):
            if not stored.is_for(submission.body_hash):
                raise InvalidInput(
                    "idempotency_key_reused", "This Idempotency-Key came with another body before."
                )
            return stored.answer
        caller = submission.caller
        policy.require(caller, "vote", self._question)
        earlier = self._earlier.get(caller.voter or "", [])
        is_held = not self._network_quota.admits(caller, earlier)
        tags = vote_tags.to_store(submission, self._question)
        rankings, write_ins = self._check(submission, is_held)
        # Nothing from here on can refuse the submission.
        self._network_quota.use(caller, earlier)
        for vote, ranking, voter, text in zip(
            submission.votes, rankings, submission.voters, tags, strict=True
        ):
            self._add(submission, ranking, vote.weight or 1, voter, "held" if is_held else "counted", text)
        if self._voter_quotas:
            self._voter_quotas.use(submission, write_ins)
            if write_ins:
                self._cast[-1] = self._cast[-1]._replace(write_ins=write_ins)
        answer = to_json(self._answer(submission)).decode()
        if submission.key_hash:
            stored = self._answers[submission.key_hash] = StoredAnswer(
                submission.key_hash, submission.body_hash, answer
            )
            self._new_answers.append(stored)
        return answer

    def write(self) -> None:
        if not self._cast:
            return
        connection, question = self._connection, self._question
        delta, cast, replaced = Delta(question.unit, question.merges), self._cast, self._replaced
        delta.move(
            [vote.ranking for vote in cast] + [vote.ranking for vote in replaced],
            [vote.weight * question.unit for vote in cast] + [vote.weight for vote in replaced],
            [""] * len(cast) + [vote.status for vote in replaced],
            [vote.status for vote in cast] + [""] * len(replaced),
        )
        votes.insert(connection, question, bulk.columns_of(StoredVote._fields, self._cast))
        stored_answers.insert(connection, question, self._new_answers, self._cast_at)
        delta.save(connection, question, last_vote_id=self._cast[-1].id)
        for ids in bulk.in_chunks([vote.id for vote in self._replaced]):
            votes.mark(connection, question, Selection(ids=ids), "replaced")

    def _check(self, submission: Submission, is_held: bool) -> tuple[list[str], int]:
        """Checks a submission and saves its write-ins. Returns the rankings, and how many items are new."""
        if not submission.votes:
            raise InvalidInput("cannot_abstain", "Only an invited voter in a secret election can abstain.")
        if self._excluded and not submission.caller.manages(self._question):
            _require_not_excluded(submission, self._excluded)
        if self._replaces and submission.is_batch:
            _require_distinct_voters(submission)
        if (unit := self._question.unit) > 1:
            added = sum(vote.weight or 1 for vote in submission.votes)
            require_exact(self._question.total_weight + added * unit, unit)
        resolver = Resolver(
            self._question, self._items, self._settings, submission.caller.is_trusted, is_held
        )
        rankings = []
        for index, vote in enumerate(submission.votes):
            try:
                rankings.append(resolver.stored_ranking(vote))
            except InvalidInput as fault:
                if submission.is_batch:
                    raise located(fault, f"votes.{index}") from None
                raise
        if submission.pairs > self._settings.max_pairs:
            self._require_few_pair_rows(rankings, len(self._items) + len(resolver.write_ins.rows))
        if self._voter_quotas:
            self._voter_quotas.require_room(submission, resolver.new_items)
        if resolver.write_ins.rows:
            # No item may reach a sibling after its deadline. This vote beat any that is as late as its own.
            require_none_overdue(self._connection, self._question.topic_id, before=self._question.closes_at)
            self._save_write_ins(submission, resolver.write_ins.rows)
        return rankings, resolver.new_items

    def _save_write_ins(self, submission: Submission, rows: list[Item]) -> None:
        is_in_person = not submission.caller.is_trusted
        with journal.voters_own_write_ins(self._connection) if is_in_person else nullcontext():
            items.save(self._connection, self._question, rows)
        self._items = items.load(self._connection, questions.by_id(self._connection, self._question.id))

    def _require_few_pair_rows(self, rankings: list[str], item_count: int) -> None:
        if item_count * (item_count - 1) // 2 > self._settings.max_pairs:
            for some in (rankings[::16], rankings):  # a sample refuses the costliest batches cheaply
                table = PairTable.of(vote_text.decode_many(some, [1] * len(some)))
                if len(table.keys) > self._settings.max_pairs:
                    raise too_many_pairs(self._settings)

    def _add(
        self,
        submission: Submission,
        ranking: str,
        weight: int,
        voter: str | None,
        status: Status,
        tags: str | None,
    ) -> None:
        vote_id = self._question.last_vote_id + len(self._cast) + 1
        address = None if submission.caller.is_trusted else submission.caller.address
        replaces = None
        if voter and self._replaces:
            earlier = self._earlier.get(voter, [])
            self._replaced += earlier
            replaces = next((vote.id for vote in reversed(earlier) if vote.status in STANDING), None)
            self._earlier[voter] = [
                VoteState(vote_id, ranking, weight * self._question.unit, status, address)
            ]
        self._cast.append(
            StoredVote(
                vote_id,
                ranking,
                weight,
                status,
                submission.source,
                self._cast_at,
                voter,
                address,
                replaces,
                None,
                tags,
            )
        )

    def _answer(self, submission: Submission) -> VoteAnswer | BatchAnswer:
        question, caller = self._question, submission.caller
        first, revision = self._cast[-len(submission.votes)], question.revision + 1
        if submission.is_batch:
            return {"accepted": len(submission.votes), "revision": revision, "first_id": first.id}
        answer: VoteAnswer = {
            "id": shown_id(self._context, caller, question, first.id),
            "revision": revision if policy.may_see_results(caller, question) else None,
            "replaced": first.replaces and shown_id(self._context, caller, question, first.replaces),
            "status": first.status,
        }
        if question.publish_ballots:
            answer["code"] = ballot_code(self._context, question, first.id, first.voter)
        return answer


def _require_not_excluded(submission: Submission, excluded: set[str]) -> None:
    if refused := excluded.intersection(submission.voters):
        whose = f"The vote of {refused.pop()!r}" if submission.caller.is_trusted else "Your vote"
        raise voter_excluded(whose)


def voter_excluded(whose: str = "Your vote") -> Forbidden:
    return Forbidden("voter_excluded", f"{whose} was excluded by the organiser, and cannot be changed.")


def _require_distinct_voters(submission: Submission) -> None:
    counts = Counter(filter(None, submission.voters))
    if len(counts) < counts.total():
        voter = max(counts, key=counts.__getitem__)
        message = f"The batch names the voter {voter!r} twice. For many votes a voter, set repeat to 'add'."
        raise InvalidInput("repeated_voter", message)
