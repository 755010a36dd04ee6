"""All the site's pages."""

from hammerrank.web import admin, assets, ballots, fit, home, parts, pictures, questions, states, topics

ROUTERS = [
    *(module.router for module in (states, parts, questions, ballots, topics, fit)),
    *(module.router for module in (pictures, home, assets, admin)),
    admin.admin_router,
]
