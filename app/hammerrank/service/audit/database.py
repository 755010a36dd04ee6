"""The database as use cases get it. No write of theirs can go round the freeze, the quotas or the log."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from hammerrank.service.audit import entries, freeze, storage
from hammerrank.service.audit.differences import QuestionDiff, find_differences, has_only_votes
from hammerrank.store import closings, journal, log, mailings
from hammerrank.store.closings import Closing
from hammerrank.store.database import Database


class AuditedDatabase(Database):
    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A refusal at the end of the block rolls the whole transaction back."""
        with super().write() as connection, journal.keeping(connection):
            yield connection
            if connection.in_transaction():  # a dry run has rolled it back already
                _audit(connection)


def _audit(connection: Connection) -> None:
    noted = journal.of(connection)
    if has_only_votes(noted):  # the rest would find nothing more, and would slow every vote
        sums = [
            (question_id, entry)
            for question_id, moves in noted.moves.items()
            for entry in entries.daily_sums(moves)
        ]
        log.add(connection, sums)
        return
    differences = find_differences(connection)
    for difference in differences:
        freeze.require_allowed(connection, difference)
        _keep_records(connection, difference)
    written = [(one.after.id, entry) for one in differences for entry in entries.describe(connection, one)]
    log.add(connection, written)
    storage.require_room(connection)
    # A full log stops neither voting nor closing. Other quotas bound what those can add to it.
    is_voting = any(one.has_new_votes and not one.closes for one in differences)
    if not is_voting:
        limited = {one.after.id for one in differences if one.after.limited and not one.closes}
        with_new_entries = {question_id for question_id, entry in written if not entry.votes}
        for question_id in limited & with_new_entries:
            storage.require_room_in_log(connection, question_id)


def _keep_records(connection: Connection, difference: QuestionDiff) -> None:
    """Stores what must outlast a close or a deletion."""
    before, after = difference.before, difference.after
    if difference.is_deleted and before.is_frozen:
        log.add_deletion(connection, before)
    if difference.reopens:
        closings.remove(connection, after)
    if difference.closes or (difference.is_deleted and not before.closed):
        mailings.note_closing(connection, after)
    elif difference.reopens or (difference.is_created and after.topic and not after.closed):
        mailings.note_opening(connection, after)
    elif after.closed and difference.may_change_result:
        mailings.announce_afresh(connection, after)
    if difference.closes and after.voting == "invite":
        write_ins = [change.after.id for change in difference.items if change.is_new]
        closings.add(connection, after, Closing(closings.count_turnout(connection, after), write_ins))
