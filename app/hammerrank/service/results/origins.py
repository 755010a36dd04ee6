"""Where a question's votes came from, in sentences, as far as the caller may know."""

from sqlalchemy import Connection

from hammerrank.formats.phrases import count_of
from hammerrank.formats.report_lines import lines_for_others
from hammerrank.service.access import log
from hammerrank.service.access.callers import Caller
from hammerrank.store import imports
from hammerrank.store.questions import Question

MOST_ENTRIES, MOST_FILES = 15, 5

_WHO = {
    "public": "Anyone with the link may vote",
    "invite": "Only invited voters may vote",
    "key": "Only applications with a key may send votes",
}
_REPEAT = {"replace": "a voter’s second vote replaces their first", "add": "each of a voter’s votes counts"}


def origin_lines(connection: Connection, question: Question, caller: Caller) -> list[str]:
    """The log is open to whoever sees the results. Files' names and readings are the organiser's."""
    who = _WHO[question.voting].replace("may", "could" if question.closed else "may")
    lines = [f"{who}, and {_REPEAT[question.repeat]}.{' The ballot was secret.' * question.secret}"]
    entries = [
        f"{entry['at'].day} {entry['at']:%b %Y}: {entry['words']}"
        for entry in log.entries_of(connection, question)
        if entry["kind"] in ("votes", "import", "moderation", "closed", "reopened")
    ]
    lines += _latest(entries, MOST_ENTRIES, "The question’s log has {} more before these:")
    if caller.manages(question):
        files = [
            f"Import {one.id} is “{one.filename or 'unnamed'}”. {' '.join(lines_for_others(one.report))}"
            for one in imports.of_question(connection, question, "published")
        ]
        lines += _latest(files, MOST_FILES, "The Files tab has {} more before these:")
    if question.held_votes:
        lines.append(f"Held for review, and not counted: {count_of(question.held_votes, 'vote')}.")
    if question.subset:
        lines.append("This list is about the whole question, and not only the votes in this report.")
    return lines


def _latest(lines: list[str], most: int, rest: str) -> list[str]:
    return [rest.format(f"{len(lines) - most:,}")] * (len(lines) > most) + lines[-most:]
