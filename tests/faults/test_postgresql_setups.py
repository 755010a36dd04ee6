"""PostgreSQL as people set it up: pooled, with several hosts, or wrongly."""

import uuid
from contextlib import closing

import psycopg
import pytest

from hammerrank.errors import InvalidInput
from hammerrank.store.database import Database
from hammerrank.store.database.urls import parse_url
from tests.faults.journal import Journal
from tests.faults.load import statuses
from tests.faults.pgbouncer import pgbouncer
from tests.support.postgres import Postgres
from tests.support.question import Question, ok, refused
from tests.support.server import Server, hammerrank, refusal_at_start
from tests.support.waiting import wait_for


def run_sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)


def as_new_role(url):
    role = f"role_{uuid.uuid4().hex}"
    run_sql(url, f"CREATE ROLE {role} LOGIN")
    return role, url.replace("postgres@", f"{role}@")


def test_everything_works_behind_pgbouncer_in_transaction_mode(postgres):
    with pgbouncer(postgres) as url, Server(url) as server:
        journal, imported = Journal(server), Question(server).create()
        with journal.voting(connections=4) as answers:
            for number in range(1, 9):  # psycopg prepares a statement after five uses
                ok(imported.upload(f"A>B>Item {number}\n"), 201)
                imported.cast("B>A", voter="again")
                assert imported.total() == number + 1
                ok(server.admin.get("/readyz"))
            journal.wait_for_votes(20)
        assert statuses(answers) == {201}
        journal.check()
        server.verify()


def test_a_direct_connection_keeps_its_prepared_statements(postgres):
    with closing(Database(postgres.new_database())) as database, database.connect() as connection:
        count = "SELECT count(*) FROM pg_prepared_statements"
        assert [connection.exec_driver_sql(count).scalar() for _ in range(10)][-1] > 0


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_that_is_not_in_utf8_is_refused_at_start(postgres, encoding):
    url = postgres.new_database(f"ENCODING '{encoding}' TEMPLATE template0")
    assert f"encoding is {encoding}, and Hammerrank needs UTF8" in refusal_at_start(url)


@pytest.mark.parametrize(
    ("name", "cause"), [("none", '"none" does not exist'), ("postgres?sslmod=require", '"sslmod"')]
)
def test_a_mistake_in_the_url_is_named_at_start(postgres, name, cause):
    refusal = refusal_at_start(postgres.url(name))
    assert (cause in refusal, "Check HAMMERRANK_DATABASE_URL" in refusal) == (True, True), refusal


def test_a_default_client_encoding_does_not_limit_names(postgres):
    url = postgres.new_database()
    run_sql(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET client_encoding = 'LATIN1'")
    assert hammerrank(url, "import", "tea", "-", input="緑茶>紅茶\n").returncode == 0
    assert "緑茶" in hammerrank(url, "export", "tea").stdout


def test_a_role_is_told_at_start_which_right_it_lacks(postgres):
    url = postgres.new_database()
    role, limited = as_new_role(url)
    run_sql(url, "REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    assert "a role that has CREATE on the schema" in refusal_at_start(limited)

    assert hammerrank(url, "verify").returncode == 0  # the owner makes the tables
    assert "permission denied for table alembic_version" in refusal_at_start(limited)
    run_sql(url, f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}")
    assert "does not allow writing" in refusal_at_start(limited)
    assert hammerrank(limited, "verify").returncode == 0

    run_sql(url, f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}")
    run_sql(url, f"GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO {role}")
    with Server(limited) as server:
        question = Question(server).create()
        question.cast("A>B")
        run_sql(url, f"REVOKE INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public FROM {role}")
        refused(server.admin.get("/readyz"), 503, "database_read_only")
        refused(question.post("A>B"), 503, "database_read_only")


def test_another_programs_table_of_the_same_name_is_named_at_start(postgres):
    url = postgres.new_database()
    run_sql(url, "CREATE TABLE votes (id int)")
    assert '"votes" already exists' in refusal_at_start(url)


def test_of_several_hosts_the_one_that_takes_writes_is_used_also_after_a_failover(postgres):
    with Postgres() as other:
        url = postgres.new_database()
        name = url.rpartition("/")[2]

        def set_read_only(cluster, value):
            run_sql(
                cluster.url("postgres"), f"ALTER DATABASE {name} SET default_transaction_read_only = {value}"
            )
            ending = f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
            run_sql(cluster.url("postgres"), ending)

        run_sql(other.url("postgres"), f"CREATE DATABASE {name}")
        assert hammerrank(other.url(name), "import", "there", "-", input="A>B\n").returncode == 0
        set_read_only(other, "on")
        with Server(url.replace("@", f"@127.0.0.1:{other.port},")) as server:
            Question(server, "here").create().cast("A>B")
            set_read_only(postgres, "on")
            set_read_only(other, "off")
            wait_for(lambda: server.admin.get("/readyz").status_code == 200)
            Question(server, "there").cast("A>B")
        assert "here: 1 votes" in hammerrank(url, "verify").stdout
        assert "there: 2 votes" in hammerrank(other.url(name), "verify").stdout


@pytest.mark.parametrize(
    ("url", "hosts", "ports"),
    [
        ("postgresql://me:a,b@one,two/votes", "one,two", "5432,5432"),
        ("postgres://me:a,b@one:1,two,[::1]:3/votes?sslmode=require", "one,two,::1", "1,5432,3"),
        ("postgresql://me:a,b@%2Frun%2FOne,two:2/votes", "/run/One,two", "5432,2"),
        ("postgresql://me:a,b@/votes?host=one:1&host=two:2", "one,two", "1,2"),
    ],
)
def test_a_url_may_name_several_hosts(url, hosts, ports):
    with closing(Database(url)) as database:
        _, options = database.engine.dialect.create_connect_args(database.url)
    expected = {"host": hosts, "port": ports, "password": "a,b", "dbname": "votes"}
    assert {**expected, "target_session_attrs": "read-write"}.items() <= options.items()


def test_a_comma_in_a_password_does_not_make_several_hosts():
    url = parse_url("postgresql://me:a,b/c@one/votes")
    assert (url.password, url.host) == ("a,b/c", "one")


@pytest.mark.parametrize("hosts", ["one:x,two/votes", "/votes?host=one,two&port=1,2,3"])
def test_a_malformed_list_of_hosts_is_refused_without_its_password(hosts):
    with pytest.raises(InvalidInput, match="must look like") as refusal:
        Database(f"postgresql://me:secret@{hosts}")
    assert "secret" not in str(refusal.value)
