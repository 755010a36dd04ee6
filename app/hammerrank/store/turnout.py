"""How far voters have come on some questions. Turnout, reminders and a voter's own progress all go by it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from hammerrank.store import ballot_boxes, items, votes
from hammerrank.store.ballot_boxes import BallotBox
from hammerrank.store.credentials import Credential
from hammerrank.store.questions import Question
from hammerrank.store.tables import EXCLUDED


class Progress(NamedTuple):
    """One voter's progress on one question."""

    ballots: int = 0
    """Their votes that stand, even if held or excluded. A used secret invite has one."""
    is_excluded: bool = False
    """Whether they have an excluded vote and none that counts, and so cannot vote again."""

    def is_finished(self, wanted: int | None) -> bool:
        return self.is_excluded or self.ballots >= (wanted or 1)


ByQuestion = dict[int, Progress]
"""Progress by question id. A question on which the voter has no vote is left out."""


class Roll(NamedTuple):
    invited: list[Credential]
    """The invites, less those that were revoked unused."""
    progress: Mapping[int, ByQuestion]
    """By invite id, for the invites that have voted."""


def ballots_wanted(connection: Connection, question: Question) -> int | None:
    """Returns how many ballots each judge is asked for, which is never more pairs than there are."""
    if question.ballots_per_judge is None or question.ballot_size != 2:
        return question.ballots_per_judge
    known = items.load(connection, question)
    dealt = len(known.shown) - len(known.passed_over(question))
    return min(question.ballots_per_judge, dealt * (dealt - 1) // 2) or None


def of_voter(
    connection: Connection, opened: Sequence[Question], voter: str, invite: Credential | None
) -> ByQuestion:
    progress = _from_votes(connection, opened, [voter])[voter]
    for question in opened:
        if invite and question.has_sealed_votes and BallotBox(connection, question).is_spent(invite.id):
            progress[question.id] = Progress(1)
    return progress


def of_invites(connection: Connection, opened: Sequence[Question], invites: Sequence[Credential]) -> Roll:
    """Returns who was invited to these questions of one topic, and who has voted on any of them."""
    by_voter = _from_votes(connection, opened, [invite.voter for invite in invites if invite.voter])
    spent = ballot_boxes.spent_invites(connection, opened[0].topic_id) if opened else {}
    progress = {}
    for invite in invites:
        sealed = {one.id: Progress(1) for one in opened if invite.id in spent.get(one.id, ())}
        if own := by_voter[invite.voter or ""] | sealed:
            progress[invite.id] = own
    return Roll([invite for invite in invites if invite.id in progress or not invite.revoked], progress)


def _from_votes(
    connection: Connection, opened: Sequence[Question], voters: Sequence[str]
) -> defaultdict[str, ByQuestion]:
    found: defaultdict[str, ByQuestion] = defaultdict(dict)
    question_ids = {question.id for question in opened}
    for (voter, question_id), by_status in votes.count_standing(connection, voters).items():
        if question_id in question_ids:
            is_excluded = "counted" not in by_status and any(status in by_status for status in EXCLUDED)
            found[voter][question_id] = Progress(sum(by_status.values()), is_excluded)
    return found
