"""All the site's pages."""

from hammerrank.web import (
    admin,
    ballots,
    downloads,
    fit,
    home,
    parts,
    questions,
    segments,
    topics,
)

ROUTERS = [
    *(module.router for module in (parts, segments, questions, ballots, topics, fit)),
    *(module.router for module in (downloads, home, admin)),
    admin.admin_router,
]
