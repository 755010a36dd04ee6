"""Opening a database of the first schema that holds a million generated votes."""

import json
import time
from contextlib import closing

from sqlalchemy import text

from benchmarks.harness import Measured, Row
from benchmarks.load import databases
from hammerrank.store.database import Database
from hammerrank.store.database.migrate import migrate
from tests.faults import stored
from tests.support.server import sql

VOTES, REPLACED = 1_000_000, 200_000
FIRST_ID = 100
"""Past those of the stored database's own votes."""

ADD_VOTES = """
INSERT INTO votes (question_id, id, ranking, weight, status, source, cast_at, voter, import_id)
WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < :count)
SELECT 1, :first + n, '0>1>2', 1, :status, 'import', 0, 'voter ' || (:first_voter + n), :import_id
FROM numbers
"""


def rows(_):
    for name, new_database in databases():
        times = [_seconds_to_migrate(new_database(), replaced) for replaced in (REPLACED, 0)]
        size = f"{name}, {VOTES:,} votes, of which an import replaced {REPLACED:,}"
        yield Row(
            "Migrating from schema 0001", "command", size, Measured(times[0]), "none replaced", times[1]
        )


def _seconds_to_migrate(url, replaced):
    """The pair counts are left as they were, since no migration reads them."""
    stored.load("0001", url)
    with sql(url) as connection:
        runs = [(replaced, "replaced", 0, 1), (VOTES - 2 * replaced, "counted", replaced, 1)]
        runs.append((replaced, "counted", 0, 2))
        first = FIRST_ID
        for count, status, first_voter, import_id in runs:
            values = {"count": count, "status": status, "first_voter": first_voter, "import_id": import_id}
            if count:
                connection.execute(text(ADD_VOTES), {"first": first, **values})
            first += count
        effects = {"added_items": [], "replaced_votes": list(range(FIRST_ID, FIRST_ID + replaced))}
        connection.exec_driver_sql(
            f"UPDATE imports SET status = 'published', effects = '{json.dumps(effects)}' WHERE id = 2"
        )
    with closing(Database(url)) as database:
        started = time.perf_counter()
        migrate(database)
        return time.perf_counter() - started
