"""A topic to look around in. Its votes are generated from the numbers below, and say so."""

import numpy as np

from hammerrank.service.access.callers import LOCAL_ADMIN
from hammerrank.service.catalogue import topics as topic_changes
from hammerrank.service.catalogue.topics import TopicChanges, TopicQuestion
from hammerrank.service.runtime.context import Context
from hammerrank.service.voting import ledger, submissions
from hammerrank.service.voting.submissions import Vote, VoteBatch
from hammerrank.store import questions, topics
from hammerrank.store.database import lock_catalogue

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


def add_demo(context: Context) -> None:
    """Once, and only where its slugs are free."""
    random = np.random.default_rng(0)
    changes = TopicChanges(
        title=TITLE,
        listed=True,
        items=list(LANGUAGES),
        questions=[
            TopicQuestion(slug=slug, title=title, write_ins="review" if slug in WITH_WRITE_INS else "off")
            for slug, (title, _) in QUESTIONS.items()
        ],
    )
    with context.database.write() as connection:
        lock_catalogue(connection)
        if topics.find(connection, TOPIC) or questions.find_many(connection, QUESTIONS):
            return
        topic_changes.save(connection, TOPIC, changes, context.settings)
        for slug, (_, camps) in QUESTIONS.items():
            batch = VoteBatch(votes=[_vote(random, camps, number) for number in range(VOTERS)])
            submission = submissions.check(LOCAL_ADMIN, slug, batch, None, context.settings)
            submission.source = "generated"
            ledger.record(connection, questions.get(connection, slug), [submission], context)


def _vote(random: np.random.Generator, camps: list[tuple[float, ...]], number: int) -> Vote:
    names = list(LANGUAGES)
    marks, fame = (np.array(column) for column in zip(*LANGUAGES.values(), strict=True))
    known = random.choice(len(names), random.integers(4, 9), replace=False, p=fame / fame.sum())
    taste = camps[-1] if number % 5 < 2 else camps[0]
    liking = marks[known] @ taste + random.normal(0, NOISE, len(known))
    order = np.argsort(-liking)
    places = np.split(known[order], np.flatnonzero(-np.diff(liking[order]) > TOO_CLOSE_TO_CALL) + 1)
    return Vote(ranking=[[names[item] for item in place] for place in places], voter=f"generated-{number}")
