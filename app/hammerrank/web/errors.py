"""An error as a page, where a person rather than a program asked."""

from fastapi import Request, Response

from hammerrank.http import problems
from hammerrank.web.rendering import html, render

FOR_PROGRAMS = ("api", "healthz", "readyz", "metrics")


async def answer(request: Request, error: Exception) -> Response:
    if request.scope["path"].removeprefix("/").partition("/")[0] in FOR_PROGRAMS:
        return problems.response(error)
    problem, headers = problems.describe(error)
    template = "admin/sign_in.html" if problem["code"] == "admin_only" else "error.html"
    return html(render(template, problem=problem, is_admin=False), problem["status"], headers)
