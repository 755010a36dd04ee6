import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support import processes
from tests.support.databases import is_repetition
from tests.support.exhaustive import EXHAUSTIVE
from tests.support.mail import MailServer
from tests.support.postgres import Postgres, find_binaries
from tests.support.question import Question
from tests.support.required import missing
from tests.support.server import Server

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
    max_examples=100 if EXHAUSTIVE else 50,
)
settings.load_profile("seeded")
processes.use_forks()
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on cores that other tests need
gc.set_threshold(20_000)


def pytest_xdist_auto_num_workers():
    return (os.cpu_count() or 1) + 1  # tests also wait, for time-outs and for browsers


def pytest_collection_finish():
    gc.freeze()  # the modules and tests need not be searched for garbage again


def pytest_collection_modifyitems(items):
    """Drops the runs on PostgreSQL of the tests that are marked `on_sqlite`."""
    if not EXHAUSTIVE:
        items[:] = [item for item in items if not is_repetition(item)]


@pytest.fixture(scope="session")
def postgres():
    if find_binaries() is None:
        missing("PostgreSQL")
    with Postgres() as cluster:
        yield cluster


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request, tmp_path_factory):
    """Makes the URL of an empty database. Whatever uses this runs on both kinds."""
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").new_database
    return lambda: f"sqlite:///{tmp_path_factory.mktemp('database')}/hammerrank.db"


@pytest.fixture(scope="session")
def server(new_database):
    """Shared by many tests, each on questions of its own. At the end, all their counts must be right."""
    with Server(new_database(), event_seconds=0.1, rate_limit="1000000000/minute") as running:
        yield running
        running.verify()


@pytest.fixture(scope="session")
def new_question(server):
    return lambda **settings: Question(server).create(**settings)


@pytest.fixture(scope="module")
def post(tmp_path_factory):
    with MailServer(tmp_path_factory.mktemp("mail")) as running:
        yield running


@pytest.fixture(scope="module")
def mailer(post, new_database):
    """A server that sends its mail to `post`."""
    with post.hammerrank(new_database(), who_may_create="anyone") as server:
        yield server
