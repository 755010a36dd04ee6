"""Templates into answers, under a policy that lets a page load nothing but our own files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response

from hammerrank.engine.purposes import PURPOSES
from hammerrank.engine.rules import MOST_WINNERS
from hammerrank.formats import OPTIONS
from hammerrank.http.call import Call
from hammerrank.http.compression import CompressedResponse
from hammerrank.http.routing import Route
from hammerrank.http.subsets import file_stem, query
from hammerrank.markup.templating import environment
from hammerrank.service.access.callers import Caller
from hammerrank.service.audit.setting_words import SETTINGS
from hammerrank.times import as_time
from hammerrank.web import assets
from hammerrank.web.addresses import item_path
from hammerrank.web.forms import NAMED_RULES, has_unusual_smoothing, new_forms, offered_settings, rule_of
from hammerrank.web.layouts import is_early, shared_settings

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'"
)

_templates = environment(Path(__file__).parent / "templates")
_templates.globals |= {
    "static": assets.PREFIX,
    "SETTINGS": SETTINGS,
    "PURPOSES": PURPOSES,
    "NAMED_RULES": NAMED_RULES,
    "MOST_WINNERS": MOST_WINNERS,
    "zip": zip,
    "READING_OPTIONS": OPTIONS,
}
_templates.globals |= {
    helper.__name__: helper for helper in (as_time, file_stem, is_early, item_path, query, shared_settings)
}
_templates.globals |= {
    helper.__name__: helper for helper in (has_unusual_smoothing, new_forms, offered_settings, rule_of)
}
_templates.globals |= {"is_admin": False, "has_links": False, "home": "Admin"}  # for error pages


def use_branding(branding: assets.Branding) -> None:
    """Gives every template its `site`. A worker calls this once, as it starts."""
    _templates.globals["site"] = branding


def page_router(route_class: type[Route] = Route) -> APIRouter:
    return APIRouter(route_class=route_class, include_in_schema=False)


def as_public(call: Call) -> Caller:
    """Returns a visitor, for a page that others see. It must not show more because the admin opened it."""
    return Caller("visitor", call.caller.address)


def render(template: str, **context: object) -> str:
    return _templates.get_template(template).render(context)


def html(
    content: str, status: int = 200, headers: Mapping[str, str] | None = None, *, frameable: bool = False
) -> Response:
    policy = POLICY if frameable else f"{POLICY}; frame-ancestors 'none'"
    # The address of an unlisted question is its only secret, so no link passes it on.
    own = {"content-security-policy": policy, "referrer-policy": "same-origin"}
    return CompressedResponse(content, status, {**own, **(headers or {})}, "text/html")


async def page(call: Call, template: str, *, frameable: bool = False, **context: Any) -> Response:
    """Renders a page off the event loop, as a list may have thousands of rows."""
    caller, may_create = call.caller, call.service.may_create(call.caller)
    context |= {
        "is_admin": caller.is_admin,
        "has_links": bool(caller.links),
        "may_create": may_create,
        "home": "Organise" if (caller.links or may_create) and not caller.is_admin else "Admin",
        "base_address": call.base_address,
        "longest_vote": call.service.settings.max_visitor_items,
    }
    subject = context.get("question") or context.get("topic")
    is_listed = template == "home.html" or (isinstance(subject, dict) and subject["listed"])
    headers = {"x-robots-tag": "all"} if is_listed else {}  # by default, it asks not to be indexed
    content = await call.in_thread(lambda: render(template, **context))
    return html(content, headers=headers, frameable=frameable)
