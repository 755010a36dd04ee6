"""Closing a question at its deadline, once every vote that arrived in time has been answered.

Such a vote may be waiting in any worker's queue. So each worker records in the database when it has none
left from before a deadline (see `deadline_watch.py`), and the close waits until all have done so.
"""

import time
from contextlib import suppress

from hammerrank.errors import NotFound
from hammerrank.service.access.overdue import Deadline
from hammerrank.service.catalogue.closing import apply_changes
from hammerrank.service.runtime.context import Context, let_others_write
from hammerrank.store import questions, topics, workers
from hammerrank.store.old_boxes import BoxEraser
from hammerrank.store.stamps import now

POLL_SECONDS = 0.05


def close_overdue(context: Context, slug: str | None) -> None:
    """Closes what is overdue in the topic of this slug, or with None in every topic. It is for commands."""
    with context.database.read() as connection:
        overdue = questions.overdue(connection)
        if slug:
            named = questions.find(connection, slug), topics.find(connection, slug)
            topic_ids = {owner.topic_id for owner in named if owner}
            overdue = [question for question in overdue if question.topic_id in topic_ids]
    for question in overdue:
        while not try_to_close(context, Deadline.of(question)):
            time.sleep(POLL_SECONDS)
    BoxEraser(context.database).erase()


def try_to_close(context: Context, deadline: Deadline) -> bool:
    """Returns False if a worker may still hold a vote that arrived in time."""
    # A vote waits only so long for its turn and for a lock. A worker that is silent for longer has died.
    longest_wait = 1000 * (context.settings.queue_seconds + context.settings.lock_seconds)
    with context.database.read() as connection:
        if now() < deadline.at + longest_wait and workers.behind(connection, deadline.at):
            return False
        due = [question for question in questions.overdue(connection) if Deadline.of(question) == deadline]
    for question in due:
        with suppress(NotFound), context.database.write() as connection:
            locked = topics.lock_again(connection, question)
            if locked.is_overdue and Deadline.of(locked) == deadline:
                apply_changes(connection, locked, {"closed": True}, context.settings)
                if silent := workers.behind(connection, deadline.at):
                    workers.remove(connection, silent)  # one that is alive after all adds itself again
        let_others_write()
    return True
