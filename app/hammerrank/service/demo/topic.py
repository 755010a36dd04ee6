"""The demo's topic: polls about programming languages, with votes generated from the numbers below."""

import numpy as np
from sqlalchemy import Connection

from hammerrank import tags
from hammerrank.service.catalogue import topics as topic_changes
from hammerrank.service.catalogue.topics import TopicChanges, TopicQuestion
from hammerrank.service.catalogue.voter_questions import VoterQuestion
from hammerrank.service.demo.votes import generated_vote, store
from hammerrank.settings import Settings
from hammerrank.store import questions, topics
from hammerrank.store.questions import Question
from hammerrank.store.votes import StoredVote

TOPIC = "languages"
TITLE = "Programming languages (a demo with generated votes)"
VOTERS = 400
NOISE = 2.0
TOO_CLOSE_TO_CALL = 0.15

# Made-up marks from 0 to 9: plainness, speed, safety, libraries, terseness. Then how widely it is known.
LANGUAGES = {
    "Python": ((9, 2, 4, 9, 7), 9),
    "JavaScript": ((5, 5, 2, 9, 6), 9),
    "TypeScript": ((6, 5, 6, 8, 5), 7),
    "Java": ((5, 7, 6, 8, 1), 8),
    "C": ((4, 9, 1, 5, 3), 7),
    "C++": ((2, 9, 3, 6, 3), 6),
    "C#": ((6, 7, 6, 7, 4), 5),
    "Go": ((8, 7, 6, 6, 3), 5),
    "Rust": ((4, 9, 9, 6, 4), 4),
    "Ruby": ((7, 1, 3, 6, 8), 4),
    "Haskell": ((3, 6, 9, 3, 9), 3),
    "Perl": ((1, 2, 1, 5, 9), 3),
}
# Each question weighs those marks in its own way. On some, camps of voters weigh them differently.
QUESTIONS: dict[str, tuple[str, list[tuple[float, ...]]]] = {
    "readable": (
        "Code in this language is easy to read",
        [(1.2, -0.3, -0.3, 0.1, 0.1), (0.5, 0.3, 0.9, 0, -0.4)],
    ),
    "enjoyable": ("I enjoy writing this language", [(0.6, -0.4, -0.2, 0.5, 0.3), (-0.2, 0.5, 1, -0.3, 0.2)]),
    "fast": ("Programs in this language run fast", [(0, 1, 0, 0, 0)]),
    "safe": ("This language catches my mistakes early", [(0, 0, 1, 0, 0)]),
    "libraries": ("There is a library for whatever I need", [(0, 0, 0, 1.2, 0)]),
    "first-language": ("I would teach this language first", [(0.8, 0, 0, 0.4, 0)]),
    "scripts": ("This language suits a quick script", [(0.3, -0.5, -0.2, 0.2, 0.5)]),
    "hard-to-learn": ("This language takes years to learn", [(-0.8, 0.3, 0.2, -0.1, 0)]),
}
WITH_WRITE_INS = ("enjoyable", "first-language")
# What share of each camp works in each field. Some do not say.
TAG, FIELDS = "field", {"Web": (0.45, 0.2), "Data": (0.35, 0.1), "Systems": (0.1, 0.6), "": (0.1, 0.1)}
ASKS_FOR_FIELD = "enjoyable"
# Where there are camps, tastes also move by this much over the days.
DAYS, DRIFT = 240, {"Rust": 6, "Java": -4}


def add_topic(connection: Connection, random: np.random.Generator, settings: Settings) -> None:
    if topics.find(connection, TOPIC) or questions.find_many(connection, QUESTIONS):
        return
    asked = VoterQuestion(tag=TAG, title="What do you mostly work on?", choices=list(filter(None, FIELDS)))
    changes = TopicChanges(
        title=TITLE,
        listed=True,
        items=list(LANGUAGES),
        questions=[
            TopicQuestion(
                slug=slug,
                title=title,
                write_ins="review" if slug in WITH_WRITE_INS else "off",
                published_tag=TAG,
                voter_questions=[asked] if slug == ASKS_FOR_FIELD else [],
            )
            for slug, (title, _) in QUESTIONS.items()
        ],
    )
    topic_changes.save(connection, TOPIC, changes, settings)
    for slug, (_, camps) in QUESTIONS.items():
        question = questions.get(connection, slug)
        store(connection, question, [_vote(question, random, camps, number) for number in range(VOTERS)])


def _vote(
    question: Question, random: np.random.Generator, camps: list[tuple[float, ...]], number: int
) -> StoredVote:
    marks, fame = (np.array(column) for column in zip(*LANGUAGES.values(), strict=True))
    known = random.choice(len(LANGUAGES), random.integers(4, 9), replace=False, p=fame / fame.sum())
    camp = 1 if number % 5 < 2 else 0  # two voters in five are in the second
    age = 1 - number / VOTERS
    if len(camps) > 1:
        drift = np.array([DRIFT.get(name, 0) for name in LANGUAGES]) * (0.5 - age)
        taste = marks @ camps[camp] + drift
    else:
        taste = marks @ camps[0]
    liking = taste[known] + random.normal(0, NOISE, len(known))
    order = np.argsort(-liking)
    places = np.split(known[order], np.flatnonzero(-np.diff(liking[order]) > TOO_CLOSE_TO_CALL) + 1)
    field = random.choice(list(FIELDS), p=[shares[camp] for shares in FIELDS.values()])
    vote = generated_vote(question, number, (place.tolist() for place in places), number, age * DAYS)
    return vote._replace(tags=tags.encode({TAG: field} if field else {}))
