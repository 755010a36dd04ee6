"""What a caller can say about an import, and whether that fits the question."""

from typing import Annotated, Any, TypeVar

from pydantic import Field, StringConstraints, create_model
from sqlalchemy import Connection

from hammerrank.engine.methods import Method
from hammerrank.engine.purposes import Purpose
from hammerrank.engine.rules import MOST_WINNERS, Unranked
from hammerrank.errors import Conflict, InvalidInput
from hammerrank.formats import OPTIONS, ReadOptions
from hammerrank.formats.options import SavedReading
from hammerrank.option_names import option
from hammerrank.service.access import policy
from hammerrank.service.runtime.fields import ONE_LINE_PATTERN, Identifier, Request
from hammerrank.settings import Settings
from hammerrank.store import imports
from hammerrank.store.questions import Question
from hammerrank.store.topics import Topic

UNZIPPED_PER_UPLOADED_BYTE = 2
SETTING_OPTIONS = ("purpose", "unranked", "method", "winners", "proportional")

_PARAMETER_TYPES: dict[type, Any] = {
    str: Annotated[str, StringConstraints(min_length=1, max_length=10_000, pattern=ONE_LINE_PATTERN)],
    int: Annotated[int, Field(ge=0, le=10**9)],
    bool: bool,
}

Model = TypeVar("Model", bound=Request)


def _with_reading_options(model: type[Model]) -> type[Model]:
    """Gives the model a field for each of `OPTIONS`. `ReadOptions` checks what they say."""
    added: dict[str, Any] = {}
    for name, declared in OPTIONS.items():
        choices = f" One of: {' '.join(declared.choices)}" if declared.choices else ""
        field = Field(None, description=f"{declared.help}.{choices}")
        added[name] = (_PARAMETER_TYPES[declared.given_as] | None, field)
    return create_model(model.__name__, __base__=model, **added)


@_with_reading_options
class ReadingOptions(Request):
    fresh: bool = False
    """Do not start from the reading of an earlier import."""

    def for_reading(
        self, connection: Connection, target: Question | Topic | None, settings: Settings
    ) -> ReadOptions:
        stated = {name: getattr(self, name) for name in OPTIONS}
        stated["times"] = stated["times"] or "auto"
        if target and target.exact_names:
            stated["exact_names"] = True
        return ReadOptions(
            **stated,
            earlier=() if self.fresh or target is None else _earlier_readings(connection, target),
            max_items=settings.max_items,
            max_weight=settings.max_weight,
            max_name_length=settings.max_name_length,
            max_bytes=UNZIPPED_PER_UPLOADED_BYTE * settings.max_upload_bytes,
        )


def _earlier_readings(
    connection: Connection, target: Question | Topic
) -> tuple[tuple[int, SavedReading], ...]:
    """Returns the distinct saved readings, the latest first. A topic takes none of a single question's."""
    latest: dict[str, tuple[int, SavedReading]] = {}
    for one in imports.published_in(connection, target):
        saved = one.report.get("reading")
        if saved and (isinstance(target, Question) or one.report["of_whole_topic"]):
            latest.setdefault(repr(saved), (one.id, saved))
    return tuple(latest.values())


class ImportOptions(ReadingOptions):
    purpose: Purpose | None = None
    unranked: Unranked | None = None
    winners: Annotated[int, Field(ge=1, le=MOST_WINNERS)] | None = None
    proportional: bool | None = None
    method: Method | None = None
    """This and the four before it are for a question that the import creates."""
    dry_run: bool = False
    again: bool = False
    """Import votes that this question has imported before."""
    only_new: bool = False
    """Leave those out, and import the rest."""
    replace: bool = False
    """Let each voter's latest row replace their earlier rows and their vote."""
    add_items: bool = False
    """Add unknown names as items, whatever `write_ins` says."""
    filename: Identifier = "upload"

    def require_fit(self, target: Question | None) -> None:
        if self.again and self.only_new:
            message = f"Use {option('again', True)} or {option('only_new', True)}, not both."
            raise InvalidInput("invalid_request", message)
        if target is None:
            return
        require_not_secret(target)
        policy.require_open(target)
        for name in SETTING_OPTIONS:
            if getattr(self, name) not in (None, getattr(target, name)):
                message = (
                    f"{target.slug!r} has {name}: {getattr(target, name)}. An import changes no setting."
                )
                raise Conflict("setting_differs", message)


def require_not_secret(question: Question) -> None:
    if question.secret:
        message = (
            "A secret election counts only its voters' own ballots, so no file can be imported into it. "
            "A question without secrecy (secret: false) takes imports."
        )
        raise Conflict("election_frozen", message)
