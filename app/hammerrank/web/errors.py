"""An error as a page, where a person rather than a program asked."""

from fastapi import Request, Response

from hammerrank.http import problems
from hammerrank.web.rendering import html, render

FOR_PROGRAMS = ("api", "healthz", "readyz", "metrics")


async def answer(request: Request, error: Exception) -> Response:
    is_for_programs = request.scope["path"].removeprefix("/").partition("/")[0] in FOR_PROGRAMS
    # Browsers send this header when they follow a link, as to an export, and never with a script's request.
    is_followed_link = request.method == "GET" and "upgrade-insecure-requests" in request.headers
    if is_for_programs and not is_followed_link:
        return problems.response(error)
    problem, headers = problems.describe(error)
    template = "admin/sign_in.html" if problem["code"] == "admin_only" else "error.html"
    return html(render(template, problem=problem), problem["status"], headers)
