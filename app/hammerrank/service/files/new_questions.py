"""The question that an import creates. It has no slug until the import is published."""

from typing import Any

from pydantic import ValidationError
from sqlalchemy import Connection

from hammerrank.errors import Conflict, InvalidInput
from hammerrank.formats import Reading
from hammerrank.formats.exported_settings import chosen_settings
from hammerrank.formats.items import NO_ITEM
from hammerrank.service.access import log
from hammerrank.service.catalogue import questions as question_changes
from hammerrank.service.catalogue.question_settings import QuestionChanges
from hammerrank.service.files.import_plan import ImportOptions
from hammerrank.service.runtime.fields import describe_faults
from hammerrank.settings import Settings
from hammerrank.store import merges, questions
from hammerrank.store.questions import Question
from hammerrank.store.topics import Topic

NO_REASON = "The imported file gives no reason"


def closed_to_visitors(options: ImportOptions, is_archive: bool = False) -> dict[str, Any]:
    """Returns the settings of a question or topic that an import creates, unless its file has others."""
    settings = {"voting": "key", "write_ins": "off"}
    if options.purpose is None and not is_archive:  # nobody chose the purpose, so it hides no results
        settings["results"] = "public"
    return settings


def create(
    connection: Connection, reading: Reading, options: ImportOptions, topic: Topic | None, settings: Settings
) -> Question:
    """Creates a question with all of an archive's settings, or else with ones that keep visitors out."""
    given: dict[str, Any] = {
        **({} if topic else closed_to_visitors(options, reading.archive is not None)),  # or the topic's
        **({"secret": False} if reading.archive else {}),  # unless it says so: version 1 had no such setting
        **reading.defaults,
        "topic": topic and topic.slug,
        "items": None,
    }
    given |= chosen_settings(vars(options))
    if isinstance(title := given.get("title"), str) and reading.archive is None:
        given["title"] = "".join(filter(str.isprintable, " ".join(title.split())))[:500].strip() or None
    try:
        wanted = QuestionChanges.model_validate(given)
    except ValidationError as error:
        message = f"In the file's settings, {describe_faults(error.errors())}"
        raise InvalidInput("invalid_file", message) from None
    if topic:
        created = question_changes.create_in(connection, topic, None, wanted, settings, None)
    else:
        created = question_changes.create(connection, None, wanted, settings)
    return questions.by_id(connection, created)


def with_item_states(question: Question, reading: Reading, ids: list[int]) -> Question:
    """Returns the question with the file's merges and passed-over items, which `publish` will store."""
    if reading.merges:
        restored = {ids[item]: ids[target] for item, target in reading.merges.items()}
        question = question._replace(merges=merges.encode(restored))
    return question._replace(passed_over=questions.as_passed_over(passed_over_in(reading, ids)))


def passed_over_in(reading: Reading, ids: list[int]) -> dict[int, str]:
    """Returns the file's reasons, by the question's ids."""
    reasons = {ids[item]: reason or NO_REASON for item, reason in reading.passed_over().items()}
    return {item: reason for item, reason in reasons.items() if item != NO_ITEM}


def publish(connection: Connection, planned: Question, slug: str, reading: Reading) -> None:
    """Gives the question its slug, and an archive's log. The catalogue and the topic must be locked."""
    if questions.find(connection, slug):
        raise slug_taken(slug)
    question, title = questions.by_id(connection, planned.id), planned.title or slug
    questions.revise(
        connection, question, slug=slug, title=title, merges=planned.merges, passed_over=planned.passed_over
    )
    if reading.archive:
        log.restore(connection, questions.by_id(connection, question.id), reading.archive.get("log", []))


def slug_taken(slug: str) -> Conflict:
    return Conflict("slug_taken", f"{slug!r} was created meanwhile. Import the file again.")
