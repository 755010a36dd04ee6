"""All the site's pages."""

from hammerrank.web import (
    admin,
    ballots,
    downloads,
    fit,
    home,
    indexing,
    parts,
    questions,
    segments,
    topics,
)

ROUTERS = [
    *(module.router for module in (parts, segments, questions, ballots, topics, fit)),
    *(module.router for module in (downloads, home, indexing, admin)),
    admin.admin_router,
]
