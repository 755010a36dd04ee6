"""An error as a page, where a person rather than a program asked."""

import re

from fastapi import Request, Response

from hammerrank.http import problems
from hammerrank.http.problems import Problem
from hammerrank.web.rendering import html, render

FOR_PROGRAMS = ("api", "healthz", "readyz", "metrics")
API_WORDS = re.compile(r" \([a-z_]+: [\w-]+\)")
"""As in "turn secrecy off (secret: false)"."""
SUBJECT = re.compile(r"/(topic|question)s/[\w-]+(?=/)")


async def answer(request: Request, error: Exception) -> Response:
    is_for_programs = request.scope["path"].removeprefix("/").partition("/")[0] in FOR_PROGRAMS
    # Browsers send this header when they follow a link, as to an export, and never with a script's request.
    is_followed_link = request.method == "GET" and "upgrade-insecure-requests" in request.headers
    if is_for_programs and not is_followed_link:
        return problems.response(error)
    problem, headers = problems.describe(error)
    if problem["code"] == "admin_only":
        return html(render("admin/sign_in.html", problem=problem), problem["status"], headers)
    path = request.scope["path"]
    heading, detail = _in_words(problem, is_public=not is_for_programs and not path.startswith("/admin"))
    way_back = None
    if (subject := SUBJECT.match(path)) and problem["code"] != f"unknown_{subject[1]}":
        way_back = {"path": subject[0], "noun": subject[1]}
    content = render("error.html", heading=heading, detail=detail, way_back=way_back)
    return html(content, problem["status"], headers)


def _in_words(problem: Problem, is_public: bool) -> tuple[str, str]:
    """A heading, and what happened. A visitor is not told of parameters, which they did not write."""
    if problem["status"] == 404:
        return "There is nothing here", "The link may be mistyped, or what it led to has been deleted."
    if problem["code"] == "invalid_request" and is_public:
        return "That cannot be shown", "Part of the link is missing or mistyped."
    heading = "That cannot be shown" if problem["status"] < 429 else "Please try again shortly"
    return heading, API_WORDS.sub("", problem["detail"])
