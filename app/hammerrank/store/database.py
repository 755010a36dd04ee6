"""Connections and transactions, for SQLite and PostgreSQL."""

import logging
import math
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, exc, func, make_url, select
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.pool import ConnectionPoolEntry

from hammerrank.errors import InvalidInput, Unavailable

log = logging.getLogger("hammerrank")

CATALOGUE_LOCK = 0x48616D6D  # any number that other programs on the database do not use
IDLE_SECONDS = 0.1
LOCK_NOT_AVAILABLE = "55P03"
LOCK_POLL_SECONDS = 0.001
BUGS = (exc.IntegrityError, exc.DataError, exc.ProgrammingError)
WAL_BYTES_KEPT = 64_000_000  # a long reader makes the log grow, and by default it never shrinks


class LockTimeout(Unavailable):
    """PostgreSQL gave up waiting for a lock, and rolled the transaction back."""


class Database:
    def __init__(self, url: str, lock_seconds: float = 3) -> None:
        self.url = _parse(url)
        self.is_sqlite = self.url.drivername == "sqlite"
        self.lock_seconds = lock_seconds
        # We send BEGIN ourselves: the SQLite driver sends none for a read, and the wrong kind for a write.
        self.engine = create_engine(
            self.url,
            isolation_level="AUTOCOMMIT",
            pool_size=8,
            max_overflow=16,
            pool_timeout=lock_seconds,
            pool_use_lifo=True,
            hide_parameters=True,
            connect_args={"timeout": lock_seconds} if self.is_sqlite else {},
        )
        if self.is_sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)
            self._write_lock = FileLock(f"{self.url.database}.lock", poll_interval=LOCK_POLL_SECONDS)
        else:
            event.listen(self.engine, "checkout", self._ping_if_idle)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """For reads of one statement. A database that fails raises `Unavailable`."""
        try:
            with self.engine.begin() as connection:
                yield connection
        except (exc.DBAPIError, exc.TimeoutError) as error:
            if isinstance(error, BUGS):
                raise
            cause = getattr(error, "orig", error)
            log.warning("The database failed: %s", str(cause).partition("\n")[0])
            is_lock = getattr(cause, "sqlstate", None) == LOCK_NOT_AVAILABLE
            raise unavailable(LockTimeout if is_lock else Unavailable) from error

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One snapshot for every statement."""
        with self.connect() as connection:
            connection.exec_driver_sql(
                "BEGIN"
                if self.is_sqlite
                else f"BEGIN ISOLATION LEVEL REPEATABLE READ; {_lock_timeout(self.lock_seconds)}"
            )
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends. Lock a topic before changing what it holds."""
        with self.write_lock(self.lock_seconds), self.connect() as connection:
            self.begin_write(connection, self.lock_seconds)
            yield connection

    def begin_write(self, connection: Connection, timeout: float) -> None:
        connection.exec_driver_sql(
            "BEGIN IMMEDIATE"
            if self.is_sqlite
            # A server that freezes in mid-transaction must not keep its locks for ever.
            else f"BEGIN ISOLATION LEVEL READ COMMITTED; {_lock_timeout(timeout)}; "
            "SET LOCAL idle_in_transaction_session_timeout = '60s'"
        )

    def _ping_if_idle(self, connection: DBAPIConnection, record: ConnectionPoolEntry, _: object) -> None:
        """Makes the pool replace connections that a restart has cut.

        `pool_pre_ping` pings busy ones too, which takes 13% more CPU for a lone vote and 18% for a ranking.
        """
        now = time.monotonic()
        used_at, record.info["used_at"] = record.info.get("used_at", now), now
        if now - used_at > IDLE_SECONDS:
            try:
                self.engine.dialect.do_ping(connection)
            except self.engine.dialect.loaded_dbapi.Error as error:
                raise exc.InvalidatePoolError from error

    def write_lock(self, timeout: float) -> AbstractContextManager[object]:
        """Returns a context manager that releases the lock.

        One SQLite writer at a time: before 3.51.3, a write during another's checkpoint can corrupt the file.
        """
        try:
            return self._write_lock.acquire(timeout) if self.is_sqlite else nullcontext()
        except OSError as error:
            log.warning("The database failed: %s", error)
            raise unavailable() from error


def lock_catalogue(connection: Connection) -> None:
    """Serialises migrations and the choice of slugs. Always taken before any topic's lock."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(CATALOGUE_LOCK)))


def unavailable(kind: type[Unavailable] = Unavailable) -> Unavailable:
    return kind("database_unavailable", "The database is busy or out of reach. Try again shortly.")


def _lock_timeout(seconds: float) -> str:
    return f"SET LOCAL lock_timeout = {math.ceil(seconds * 1000)}"


def _parse(text: str) -> URL:
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        url = URL.create("unknown")
    backend = url.get_backend_name()
    if backend in ("postgres", "postgresql"):
        timeouts = {"connect_timeout": "3", "tcp_user_timeout": "10000", "keepalives_idle": "5"}
        return url.set(drivername="postgresql+psycopg", query={**timeouts, **url.query})
    if backend == "sqlite" and url.database and url.database != ":memory:":
        return URL.create("sqlite", database=str(Path(url.database).resolve()))
    message = "HAMMERRANK_DATABASE_URL must look like sqlite:///votes.db or postgresql://user@host/name."
    raise InvalidInput("invalid_setting", message)


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.executescript(
        "PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON; "
        f"PRAGMA journal_size_limit={WAL_BYTES_KEPT}"
    )
