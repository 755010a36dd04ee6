"""A topic and a question of each other purpose, to look around in. Their votes are generated, and say so."""

import numpy as np

from hammerrank.service.demo.questions import EXAMPLES, add_example
from hammerrank.service.demo.topic import add_topic
from hammerrank.service.runtime.context import Context
from hammerrank.store.database import lock_catalogue


def add_demo(context: Context) -> None:
    """Adds each part of the demo whose slugs are free."""
    with context.database.write() as connection:
        lock_catalogue(connection)
        add_topic(connection, np.random.default_rng(0), context.settings)
        for example in EXAMPLES:
            add_example(connection, example, np.random.default_rng(0), context.settings)
