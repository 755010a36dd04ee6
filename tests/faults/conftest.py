import pytest

from tests.faults.faulty import FaultyServer
from tests.faults.pressure import BEHIND_A_PROXY


@pytest.fixture(scope="session")
def faulty(new_database):
    """Shared by the tests that leave it running and its counts right."""
    settings = {**BEHIND_A_PROXY, "access_log": True}
    with FaultyServer(new_database(), **settings) as server:
        yield server
        server.verify()
