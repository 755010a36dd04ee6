"""Vote ids count up, so where results are hidden a voter is shown an alias that tells nothing."""

import hashlib

from hammerrank.service.access import policy
from hammerrank.service.access.callers import Caller
from hammerrank.service.runtime.context import Context
from hammerrank.store.questions import Question

FIRST_ALIAS = 2**52
"""Above every real id, and still exact in JavaScript."""


def shown_id(context: Context, caller: Caller, question: Question, vote_id: int) -> int:
    return vote_id if policy.may_see_results(caller, question) else alias(context, question, vote_id)


def alias(context: Context, question: Question, vote_id: int) -> int:
    digest = hashlib.blake2b(
        f"{question.id}:{vote_id}".encode(), key=context.secret, digest_size=6, person=b"vote"
    )
    return FIRST_ALIAS + int.from_bytes(digest.digest())
