"""A stored question's report, with where its votes came from, as far as the caller may know."""

import time
from collections.abc import Sequence

from hammerrank.analysis.report import report
from hammerrank.formats.phrases import count_of
from hammerrank.markup.report import About, lines_for_others, report_page
from hammerrank.service.access import log
from hammerrank.service.results.answers import tags_to_compare_by
from hammerrank.service.results.stored_source import StoredSource
from hammerrank.service.results.views import View
from hammerrank.store import contents, imports, topics

REPORT_SECONDS = 45
"""A proxy commonly gives up after a minute."""
MOST_FILES = 5

_WHO = {
    "public": "Anyone with the link may vote",
    "invite": "Only invited voters may vote",
    "key": "Only applications with a key may send votes",
}
_REPEAT = {"replace": "a voter’s second vote replaces their first", "add": "each of a voter’s votes counts"}


async def read_report(view: View, by: Sequence[str], with_groups: bool) -> bytes:
    """`by` names the tags whose segments it holds. With none, it holds those that the caller may see."""
    tags = list(dict.fromkeys(map(view.allowed_tag, by))) or await tags_to_compare_by(view, fresh=True)
    # It states the minute in which it was made, so it is served no longer than that.
    minute = int(time.time() // 60)
    site_name = view.context.settings.site_name
    found = await view.get(
        report_file, tuple(tags), with_groups, view.is_organiser, minute, site_name, fresh=True
    )
    return found.value


def report_file(
    source: StoredSource,
    tags: Sequence[str],
    with_groups: bool,
    for_organiser: bool,
    minute: int,
    site_name: str,
) -> bytes:
    connection, question = source.snapshot.connection, source.question
    description = contents.texts(connection, question.topic_id, [question.description_hash])
    about = About(
        site_name=site_name,
        title=question.title,
        topic=topics.by_id(connection, question.topic_id).title if question.topic else None,
        description=description[question.description_hash],
        source="cast before voting closed" if question.closed else "cast so far",
        origin_heading="Where the votes came from",
        origin=_origin(source, for_organiser),
        log=[
            f"{entry['at'].day} {entry['at']:%b %Y, %H:%M} UTC: {entry['words']}"
            for entry in log.entries_of(connection, question)
        ],
    )
    return report_page(report(source, tags, with_groups=with_groups, seconds=REPORT_SECONDS), about)


def _origin(source: StoredSource, for_organiser: bool) -> list[str]:
    """Files' names and how they were read are the organiser's to know."""
    question = source.question
    who = _WHO[question.voting].replace("may", "could" if question.closed else "may")
    lines = [f"{who}, and {_REPEAT[question.repeat]}."]
    if question.secret:
        lines.append("The ballot was secret.")
    files = imports.of_question(source.snapshot.connection, question, "published") if for_organiser else []
    if len(files) > MOST_FILES:
        lines.append(f"The Files tab has {len(files) - MOST_FILES:,} more before these:")
    for file in files[-MOST_FILES:]:
        reading = " ".join(lines_for_others(file.report))
        lines.append(f"Import {file.id} is “{file.filename or 'unnamed'}”. {reading}")
    if question.held_votes:
        lines.append(f"Held for review, and not counted: {count_of(question.held_votes, 'vote')}.")
    if source.subset:
        lines.append("This list and the log are about the whole question, not only the votes in this report.")
    return lines
