"""What pages ask about the settings of a question, or of a whole topic."""

from datetime import UTC, datetime
from typing import Any

from hammerrank.service.catalogue.question_settings import QuestionSettings


def is_early(settings: dict[str, Any]) -> bool:
    """Whether voting has yet to open."""
    opens_at = settings.get("opens_at")
    return opens_at is not None and datetime.fromisoformat(opens_at) > datetime.now(UTC)


def shared_settings(subject: Any) -> dict[str, Any]:
    """The settings on which all its questions agree."""
    summaries = subject.get("questions", [subject])
    values = {name: [summary[name] for summary in summaries] for name in QuestionSettings.model_fields}
    return {name: own[0] for name, own in values.items() if own and own.count(own[0]) == len(own)}
