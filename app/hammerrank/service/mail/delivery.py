"""One try at one mail: the transaction before it is sent, and the one after.

A link's hash is stored before the link is sent, and the mail is marked only afterwards. So a crash between
the two repeats the mail, and the links of both work.
"""

import re
from typing import NamedTuple

from sqlalchemy import Connection

from hammerrank.service.access import addresses, tokens
from hammerrank.service.mail import letters, results
from hammerrank.service.mail.letters import Letter
from hammerrank.service.mail.organising import takes_votes
from hammerrank.service.mail.results import Announcement
from hammerrank.service.mail.smtp import Refusal
from hammerrank.settings import Settings
from hammerrank.store import credentials, mailings, outbox, topics, turnout
from hammerrank.store.credentials import Credential
from hammerrank.store.outbox import Mail
from hammerrank.store.questions import Question
from hammerrank.store.stamps import now
from hammerrank.store.turnout import Progress

FIRST_RETRY = 5_000
LONGEST_RETRY = 3_600_000
MOST_ATTEMPTS = 100  # nearly four days
MOST_ATTEMPTS_HELD = 6
"""A result that may not go out is looked at again about every five minutes, and is never given up."""
TOKEN = re.compile(r"invite_\w+")


class Prepared(NamedTuple):
    address: str
    letter: Letter
    link_hash: str | None = None


def prepare(
    connection: Connection, settings: Settings, mail: Mail, result: Announcement | None
) -> Prepared | None:
    """Sets the time of the next try, and returns what to send. None means that nothing is to be sent now."""
    invite = credentials.lock_invite(connection, mail.invite_id)
    next_try = now() + min(FIRST_RETRY * 2**mail.attempts, LONGEST_RETRY)
    if invite is None or not outbox.change(connection, mail, due_at=next_try, attempts=mail.attempts + 1):
        return None
    owner = credentials.owner_of(connection, invite.scope)
    if owner is None or invite.email is None or invite.revoked:
        outbox.remove(connection, [mail])
        return None
    if mail.attempts >= MOST_ATTEMPTS:
        _give_up(connection, mail, mail.reason or "The mail server never took it.")
        return None
    if mail.kind == "result":
        if result and result.stamps == results.stamps_of(connection, owner):
            return Prepared(invite.email, result.letter)
        outbox.change(connection, mail, attempts=min(mail.attempts + 1, MOST_ATTEMPTS_HELD))
        return None
    opened = topics.questions_of(connection, owner)
    left = _ballots_left(connection, invite, opened) if mail.kind == "reminder" else 0
    if mail.kind == "reminder" and not left:
        _give_up(connection, mail, None)
        return None
    if addresses.is_over(connection, owner):
        _give_up(connection, mail, "Voting closed before it could be sent.")
        return None
    token = tokens.new_token("invite")
    credentials.add_link(connection, invite.id, tokens.digest(token))
    link = f"{letters.page_of(settings, owner)}/vote#invite={token}"
    letter = letters.with_link(mail.kind, owner, opened, mailings.get(connection, invite.scope), link, left)
    return Prepared(invite.email, letter, tokens.digest(token))


def note_sent(connection: Connection, mail: Mail) -> None:
    if mail.kind == "reminder":
        outbox.remove(connection, [mail])
    else:
        due_at = now() if mail.kind == "lost link" else None
        outbox.change(connection, mail, state="sent", reason=None, due_at=due_at)


def note_refused(connection: Connection, mail: Mail, prepared: Prepared, refusal: Refusal) -> None:
    """A spam filter may quote the link that it refuses. So the link is ended, and taken out of the reason."""
    if credentials.lock_invite(connection, mail.invite_id) is None:
        return
    if prepared.link_hash:
        credentials.remove_link(connection, prepared.link_hash)
    reason = TOKEN.sub("…", refusal.reason)
    if refusal.is_final:
        _give_up(connection, mail, reason)
    else:
        outbox.change(connection, mail, reason=reason)


def undo_try(connection: Connection, mail: Mail, prepared: Prepared) -> None:
    """The server takes no mail at all. That is not held against this one, whose link was not sent."""
    if prepared.link_hash:
        credentials.remove_link(connection, prepared.link_hash)
    outbox.change(connection, mail, attempts=mail.attempts, due_at=mail.due_at)


def _give_up(connection: Connection, mail: Mail, reason: str | None) -> None:
    if mail.kind != "reminder":
        due_at = now() if mail.kind == "lost link" else None
        outbox.change(connection, mail, state="refused", reason=reason, due_at=due_at)
        return
    # It leaves what a sent one leaves. Else the number of an invite's links would tell when it voted.
    credentials.add_link(connection, mail.invite_id, tokens.new_hash())
    outbox.remove(connection, [mail])


def _ballots_left(connection: Connection, invite: Credential, opened: list[Question]) -> int:
    """Counts the ballots that the invite has yet to do, on the questions that take votes now."""
    progress = turnout.of_voter(connection, opened, invite.voter or "", invite)
    left = 0
    for question in filter(takes_votes, opened):
        own, wanted = progress.get(question.id, Progress()), turnout.ballots_wanted(connection, question)
        if not own.is_finished(wanted):
            left += (wanted or 1) - own.ballots
    return left
