"""The demo's election, judging round and leaderboard."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from hammerrank.service.catalogue import questions as question_changes
from hammerrank.service.catalogue.question_settings import QuestionChanges
from hammerrank.service.demo.votes import generated_vote, store
from hammerrank.settings import Settings
from hammerrank.store import questions


@dataclass(frozen=True, kw_only=True)
class Example:
    slug: str
    settings: QuestionChanges
    merits: dict[str, float]
    """Made up. A voter ranks the items by their merits, blurred by chance."""
    voters: int
    votes_each: int
    items_in_a_vote: int
    days: int
    is_closed: bool = False


TREES = {"Oak": 1.0, "Cherry": 0.8, "Lime": 0.6, "Birch": 0.5, "Maple": 0.2, "Rowan": 0.0, "Yew": -0.5}
BOTS = {"Heron": 1.0, "Kestrel": 0.9, "Magpie": 0.5, "Wren": 0.1, "Puffin": 0, "Swift": -0.4, "Dodo": -1.0}
EXAMPLES = [
    Example(
        slug="demo-election",
        settings=QuestionChanges(
            title="An election: three trees for the square (generated votes)",
            purpose="election",
            winners=3,
            proportional=True,
            publish_ballots=True,
        ),
        merits=TREES,
        voters=120,
        votes_each=1,
        items_in_a_vote=5,
        days=0,
        is_closed=True,
    ),
    Example(
        slug="demo-judging",
        settings=QuestionChanges(
            title="A judging round: choose 6 of 20 posters (generated votes)",
            purpose="judging",
            winners=6,
            ballot_size=4,
            results="public",
        ),
        merits={f"Poster {number}": number * 7 % 20 / 4 for number in range(1, 21)},
        voters=12,
        votes_each=10,
        items_in_a_vote=4,
        days=7,
    ),
    Example(
        slug="demo-leaderboard",
        settings=QuestionChanges(
            title="A leaderboard: which chess bot plays better? (generated votes)",
            purpose="leaderboard",
            ballot_size=2,
        ),
        merits=BOTS,
        voters=125,
        votes_each=8,
        items_in_a_vote=2,
        days=120,
    ),
]


def add_example(
    connection: Connection, example: Example, random: np.random.Generator, settings: Settings
) -> None:
    if questions.find(connection, example.slug):
        return
    given = {"items": list(example.merits), "listed": True, "write_ins": "off"}
    question_changes.create(connection, example.slug, example.settings.model_copy(update=given), settings)
    question = questions.get(connection, example.slug)
    merits = np.array(list(example.merits.values()))
    count = example.voters * example.votes_each
    cast = []
    for number in range(count):
        seen = random.choice(len(merits), example.items_in_a_vote, replace=False)
        liking = merits[seen] + random.gumbel(size=len(seen))
        places = [[item] for item in seen[np.argsort(-liking)].tolist()]
        days_ago = example.days * (1 - number / count)
        cast.append(generated_vote(question, number, places, number // example.votes_each, days_ago))
    store(connection, question, cast)
    if example.is_closed:
        question = questions.get(connection, example.slug)
        question_changes.update(connection, question, QuestionChanges(closed=True), settings)
