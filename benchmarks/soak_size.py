"""What a vote takes on disk, indexes included."""

import random

from hammerrank.service.access.tokens import new_token
from tests.faults.load import repeating, statuses, wait_for_more
from tests.support.question import Question, ok
from tests.support.server import Server, sql

ITEMS = [f"item {number}" for number in range(50)]
LIVE_VOTES = 20_000
IMPORTED_VOTES = 200_000


def bytes_per_vote(new_database, seed):
    """For votes of 2 to 15 items out of 50."""
    chance = random.Random(seed)

    def ranking():
        return chance.sample(ITEMS, chance.randint(2, 15))

    def imported(question):
        ok(question.upload("\n".join(",".join(ranking()) for _ in range(IMPORTED_VOTES))), 201)

    def from_visitors(question, **headers):
        def cast(line):
            own = {"voter-token": new_token("voter"), **headers}
            return line.call("POST", f"{question.path}/votes", {"ranking": ranking()}, own)

        with repeating(question.server, cast, connections=32) as answers:
            wait_for_more(answers, LIVE_VOTES)
        assert statuses(answers) == {201}

    for kind, fill in {
        "imported": imported,
        "from a visitor": from_visitors,
        "from a visitor with an Idempotency-Key": lambda one: from_visitors(one, **{"idempotency-key": "k"}),
    }.items():
        with Server(new_database(), rate_limit="1000000000/minute") as server:
            question = Question(server).create(items=ITEMS)
            before = _stored_bytes(server.database_url)
            fill(question)
            yield kind, (_stored_bytes(server.database_url) - before) / question.total()


def _stored_bytes(database_url):
    """PostgreSQL's pair rows are left out: their number is fixed, and vacuuming reuses their old versions."""
    with sql(database_url) as connection:
        return connection.exec_driver_sql(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            if database_url.startswith("sqlite")
            else "SELECT pg_total_relation_size('votes') + pg_total_relation_size('receipts')"
        ).scalar()
