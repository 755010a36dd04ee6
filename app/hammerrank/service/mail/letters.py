"""The words of each mail. None holds a ballot or a receipt."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from typing_extensions import TypedDict

from hammerrank.settings import Settings
from hammerrank.store.mailings import Mailing
from hammerrank.store.outbox import MailKind
from hammerrank.store.questions import Question
from hammerrank.store.stamps import now
from hammerrank.store.topics import Topic
from hammerrank.times import as_time

# The start of the subject, and of the first sentence.
OPENINGS: dict[MailKind, tuple[str, str]] = {
    "invitation": ("Vote", "You are invited to vote on"),
    "reminder": ("Reminder", "There is still time to vote on"),
    "lost link": ("Your link", "Someone, probably you, asked for your link to vote on"),
}


class Letter(TypedDict):
    subject: str
    text: str


def page_of(settings: Settings, owner: Topic | Question) -> str:
    kind = "questions" if isinstance(owner, Question) else "topics"
    return f"{(settings.public_url or '').rstrip('/')}/{kind}/{owner.slug}"


def with_link(
    kind: MailKind,
    owner: Topic | Question,
    opened: Sequence[Question],
    mailing: Mailing,
    link: str,
    ballots_left: int = 0,
) -> Letter:
    """`opened` are the questions that the link opens."""
    subject, opening = OPENINGS[kind]
    advice = "The link is yours alone. Do not forward this mail: whoever has the link can vote as you."
    if kind != "invitation":
        advice += " Your earlier links still work, and all open the same ballot."
    first = f"{opening} “{owner.title}”."
    if ballots_left and any(question.ballots_per_judge for question in opened):
        first += f" Ballots that you have left to do: {ballots_left:,}."
    paragraphs = [
        first,
        mailing.message,
        _times([question for question in opened if not question.closed], ZoneInfo(mailing.time_zone)),
        f"Vote here:\n{link}",
        advice,
    ]
    return {"subject": f"{subject}: {owner.title}", "text": "\n\n".join(filter(None, paragraphs))}


def result(settings: Settings, owner: Topic | Question, verdicts: Sequence[tuple[Question, str]]) -> Letter:
    paragraphs = [f"Voting on “{owner.title}” has closed."]
    for question, verdict in verdicts:
        if isinstance(owner, Topic):
            paragraphs.append(f"{question.title}\n{verdict}")
        else:
            paragraphs.append(verdict)
    paragraphs.append(f"The full results:\n{page_of(settings, owner)}")
    return {"subject": f"Result: {owner.title}", "text": "\n\n".join(paragraphs)}


def _times(opened: Sequence[Question], zone: ZoneInfo) -> str:
    """A topic's questions may differ, and then the earliest times are given."""
    sentences = []
    if opened and (opens_at := min(question.opens_at or 0 for question in opened)) > now():
        sentences.append(f"Voting opens on {_spelled(opens_at, zone)}.")
    deadlines = {question.closes_at for question in opened}
    if closes_at := min(filter(None, deadlines), default=None):
        what = "Voting" if len(deadlines) == 1 else "The first of its questions"
        sentences.append(f"{what} closes on {_spelled(closes_at, zone)}.")
    return "\n".join(sentences)


def _spelled(milliseconds: int, zone: ZoneInfo) -> str:
    time = as_time(milliseconds).astimezone(zone)
    place = "" if zone.key == time.tzname() else f" ({zone.key})"
    return f"{time:%A} {time.day} {time:%B %Y at %H:%M %Z}{place}"
