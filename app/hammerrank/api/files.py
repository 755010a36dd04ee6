"""Imports and exports."""

from collections.abc import Callable, Generator
from functools import partial
from typing import Annotated, Literal, TypeVar

from fastapi import Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send
from typing_extensions import TypedDict

from hammerrank.formats import EXPORT_TYPES, ROLES
from hammerrank.formats.preview import Preview
from hammerrank.http.call import Call
from hammerrank.http.problems import WrongMediaType
from hammerrank.http.routing import answers_in, as_download, routers
from hammerrank.service.access.owners import Owner, OwnerKind
from hammerrank.service.files import exports, import_history, imports
from hammerrank.service.files.import_history import ImportRecord
from hammerrank.service.files.import_plan import ImportOptions, ReadingOptions
from hammerrank.service.files.imports import TopicOutcome
from hammerrank.service.files.question_import import ImportOutcome
from hammerrank.service.runtime.fields import RowId, Slug

T = TypeVar("T")

FILE_BODY = {
    "requestBody": {
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    }
}
EXPORTS = answers_in(*(media_type.partition(";")[0] for media_type, _ in EXPORT_TYPES.values()))

_, admin_router = routers("Files")


class Imports(TypedDict):
    imports: list[ImportRecord]


class TablePreview(TypedDict):
    table: Preview | None
    """Null for a file that is no table."""
    roles: dict[str, str]
    """Each role that `columns` takes, and what it means."""


class _Export(StreamingResponse):
    """Lets go of its database snapshot even when the client leaves early."""

    pieces: Generator[bytes, None, None]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            await run_in_threadpool(self.pieces.close)


@admin_router.post(
    "/api/admin/questions/{slug}/imports",
    status_code=201,
    responses={200: {"model": ImportOutcome}},
    openapi_extra=FILE_BODY,
)
async def import_file(
    call: Call, response: Response, slug: Slug, options: Annotated[ImportOptions, Query()]
) -> ImportOutcome:
    """The file is the body. Creates the question if need be. It answers 200 if it stored nothing."""
    outcome = await with_file(call, partial(imports.import_file, slug=slug, options=options))
    response.status_code = 200 if outcome["id"] is None else 201
    return outcome


@admin_router.post(
    "/api/admin/topics/{slug}/imports",
    status_code=201,
    responses={200: {"model": TopicOutcome}},
    openapi_extra=FILE_BODY,
)
async def import_topic(
    call: Call, response: Response, slug: Slug, options: Annotated[ImportOptions, Query()]
) -> TopicOutcome:
    """Every question of the file, all or none. Creates the topic and the questions that it lacks."""
    outcome = await with_file(call, partial(imports.import_topic, slug=slug, options=options))
    response.status_code = 201 if any(one["id"] for one in outcome["questions"]) else 200
    return outcome


@admin_router.post("/api/admin/previews", openapi_extra=FILE_BODY)
async def preview_file(call: Call, options: Annotated[ReadingOptions, Query()]) -> TablePreview:
    """A table's first rows, and the role proposed for each column, also where an import is refused."""
    table = await with_file(call, partial(imports.preview, options=options))
    return {"table": table, "roles": ROLES}


@admin_router.post("/api/admin/{kind}/{slug}/previews", openapi_extra=FILE_BODY)
async def preview_later_file(
    call: Call, kind: OwnerKind, slug: Slug, options: Annotated[ReadingOptions, Query()]
) -> TablePreview:
    """Previews a table, starting from the reading of an earlier import into this question or topic."""
    table = await with_file(call, partial(imports.preview, options=options, owner=Owner(kind, slug)))
    return {"table": table, "roles": ROLES}


async def with_file(call: Call, work: Callable[..., T], limit: str = "max_upload_bytes") -> T:
    if call.fields.get("content-type", "").lower().startswith("multipart/"):
        raise WrongMediaType(
            "file_as_body", "Send the file itself as the body, as curl --data-binary @FILE does."
        )
    return await call.service.uploads.run(call.caller, call.limited_stream(limit), work)


@admin_router.get("/api/admin/questions/{slug}/imports")
async def list_imports(call: Call, slug: Slug) -> Imports:
    return {"imports": await call.run(import_history.list_imports, slug)}


@admin_router.delete("/api/admin/questions/{slug}/imports/{import_id}", status_code=204)
async def undo_import(call: Call, slug: Slug, import_id: RowId) -> None:
    """Retracts the import's votes. The file can then be imported again."""
    await call.run(import_history.undo_import, slug, import_id)


@admin_router.get("/api/admin/questions/{slug}/export", response_class=Response, responses=EXPORTS)
async def export_votes(
    call: Call, slug: Slug, format: Literal["jsonl", "csv", "tsv", "preflib", "abif"] = "jsonl"
) -> Response:
    """`jsonl` holds everything; the others hold the votes that count."""
    pieces = await call.run(exports.export_votes, slug, format)
    media_type, suffix = EXPORT_TYPES[format]
    response = _Export(pieces, 200, as_download(slug + suffix), media_type)
    response.pieces = pieces
    return response
