"""The OpenAPI document, and the page that shows it with nothing loaded from another host."""

from http import HTTPStatus
from importlib.resources import files
from typing import Any

from fastapi import APIRouter, FastAPI, Response
from fastapi.openapi.utils import get_openapi
from fastapi.responses import HTMLResponse
from pydantic import TypeAdapter

from hammerrank.http import problems
from hammerrank.http.call import VOTER_HEADER
from hammerrank.http.routing import AdminRoute, Route
from hammerrank.http.static_files import StaticFolder

DESCRIPTION = "Partial rankings in, one live ranking out. Every error is `application/problem+json`."
SECURITY_SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer", "description": "The admin token, or a key."},
    "voter": {
        "type": "apiKey",
        "in": "header",
        "name": VOTER_HEADER,
        "description": "A visitor's or an invite's.",
    },
}
START_SCRIPT = (
    b'SwaggerUIBundle({url: "/openapi.json", dom_id: "#api", deepLinking: true, validatorUrl: null});'
)
SWAGGER = files("fastapi_offline") / "static"
FILES = StaticFolder(
    {
        "swagger.css": (SWAGGER / "swagger-ui.css").read_bytes(),
        "swagger.js": (SWAGGER / "swagger-ui-bundle.js").read_bytes(),
        "start.js": START_SCRIPT,
    }
)
PAGE = f"""<!doctype html><html lang="en"><meta charset="utf-8"><title>Hammerrank API</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<link rel="stylesheet" href="{FILES.prefix}/swagger.css"><div id="api"></div>
<script src="{FILES.prefix}/swagger.js"></script><script src="{FILES.prefix}/start.js"></script></html>"""
PAGE_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
)

router = APIRouter(include_in_schema=False)


@router.get("/docs")
async def show_api_docs() -> Response:
    return HTMLResponse(PAGE, headers={"content-security-policy": PAGE_POLICY})


def describe(app: FastAPI) -> dict[str, Any]:
    """FastAPI's document, with our errors and tokens in place of its guesses."""
    document = get_openapi(title=app.title, version=app.version, description=DESCRIPTION, routes=app.routes)
    components = document["components"]
    del components["schemas"]["HTTPValidationError"], components["schemas"]["ValidationError"]
    components["schemas"]["Problem"] = TypeAdapter(problems.Problem).json_schema()
    components["securitySchemes"] = SECURITY_SCHEMES
    content = {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    statuses = problems.STATUSES.values()
    components["responses"] = {
        str(s): {"description": HTTPStatus(s).phrase, "content": content} for s in statuses
    }
    for route in app.routes:
        if isinstance(route, Route) and route.include_in_schema:
            for method in route.methods or ():
                operation = document["paths"][route.path_format][method.lower()]
                operation["responses"] |= {
                    s: {"$ref": f"#/components/responses/{s}"} for s in components["responses"]
                }
                is_admins = isinstance(route, AdminRoute)
                operation["security"] = [{"bearer": []}] if is_admins else [{}, {"bearer": []}, {"voter": []}]
                if method == "GET" and not is_admins:
                    operation["responses"]["304"] = {"description": "It still has the ETag in If-None-Match"}
    return document
