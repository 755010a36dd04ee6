"""All the site's pages."""

from hammerrank.web import (
    admin,
    assets,
    ballots,
    fit,
    handouts,
    home,
    parts,
    questions,
    segments,
    states,
    topics,
)

ROUTERS = [
    *(module.router for module in (states, parts, segments, questions, ballots, topics, fit)),
    *(module.router for module in (handouts, home, assets, admin)),
    admin.admin_router,
]
