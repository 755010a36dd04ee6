"""The API with the site's pages beside it."""

from fastapi import FastAPI

from hammerrank.api.app import create_api
from hammerrank.http import problems
from hammerrank.settings import Settings
from hammerrank.web import admin, assets, ballots, errors, home, parts, pictures, questions, topics

ROUTERS = [
    *(module.router for module in (parts, questions, ballots, topics, pictures, home, assets, admin)),
    admin.admin_router,
]


def create_site(settings: Settings) -> FastAPI:
    app = create_api(settings, *ROUTERS)
    for kind in problems.HANDLERS:
        app.add_exception_handler(kind, errors.answer)
    return app
